//go:build linux

package main

import (
	"fmt"

	"skillslate/bench/side"
)

// longModel has the shipped models' layers, but two of their five, and the context for a long trajectory.
var longModel = map[string]any{
	"model_type": "qwen3", "num_hidden_layers": 2, "vocab_size": 2048, "tie_word_embeddings": true, "max_position_embeddings": 32768,
	"hidden_size": 160, "intermediate_size": 320, "num_attention_heads": 5, "num_key_value_heads": 5, "head_dim": 32,
}

// longTrajectory holds a trajectory to an eighth of it. Its memory may grow as its length does, and its time as attention's square.
// Every token is trained on, and the last eighth is sampled.
func longTrajectory(string) (rows []row) {
	const times = 8
	short := sized(2048)
	for _, kind := range []struct {
		name string
		run  func(length int) outcome
	}{
		{"training step", func(length int) outcome {
			j := side.Job{Config: longModel, Steps: 1, Reply: length - 1, Sequences: randomTokens(1, length)}
			return byUs(j.WithPaperSettings(), "sft")
		}},
		{"sampling", func(length int) outcome {
			return byUs(side.Job{Config: longModel, Reply: length / 8, Sequences: randomTokens(1, length-length/8)}, "reply")
		}},
	} {
		long, part, name := kind.run(times*short), kind.run(short), fmt.Sprintf("%s, %d tokens", kind.name, times*short)
		rows = append(rows,
			against(fmt.Sprintf("%s, s; %d times %d", name, times*times, short), long.Seconds[0], times*times*part.Seconds[0], 1),
			against(fmt.Sprintf("%s, MB; %d times %d", name, times, short), long.megabytes, times*part.megabytes, 1))
	}
	return rows
}
