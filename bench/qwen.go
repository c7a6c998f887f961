//go:build linux

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"runtime"

	"skillslate/bench/side"
	"skillslate/kernels/cpu"
	"skillslate/results/store"
	"skillslate/trainer/model"
	"skillslate/trainer/safetensors"
)

// qwenSixth is Qwen3.5-0.8B with a sixth of its layers and of its vocabulary, so that each part keeps its share of the work.
var qwenSixth = map[string]any{
	"model_type": "qwen3_5_text", "num_hidden_layers": 4, "vocab_size": 248320 / 6, "tie_word_embeddings": true,
	"hidden_size": 1024, "intermediate_size": 3584, "num_attention_heads": 8, "num_key_value_heads": 2, "linear_num_value_heads": 16,
}

// randomTokens are within any vocabulary here, and begin with no other's.
func randomTokens(count, length int) (sequences [][]int32) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		tokens := []int32{int32(i)}
		for len(tokens) < length {
			tokens = append(tokens, random.Int32N(256))
		}
		sequences = append(sequences, tokens)
	}
	return sequences
}

// saveRandom writes the weights that both sides load.
func saveRandom(config map[string]any, dir string) {
	device, err := cpu.New(cpu.Options{})
	check(err)
	defer device.Close()
	m := side.Job{Config: config}.Load(device, model.Options{})
	check(store.WriteDir(dir, func(create store.Create) error { return m.Save(safetensors.F32, create) }))
}

func qwenSteps(scratch string) []row {
	j := side.Job{Model: filepath.Join(scratch, "qwen"), Cores: runtime.GOMAXPROCS(0), Prompts: 1}.WithPaperSettings()
	saveRandom(qwenSixth, j.Model)

	prompts := randomTokens(2, sized(512))
	j.Steps, j.Reply, j.Together, j.Sequences = 1, sized(32), 2, [][]int32{prompts[0][:16], prompts[1]}
	ours, peer := byUs(j, "grpo"), byPyTorch(j, "plain-grpo")
	name := fmt.Sprintf("Qwen3.5 GRPO step, %d replies of %d to %d tokens, s; transformers", j.Group, j.Reply, len(prompts[1]))
	grpo := against(name, ours.Seconds[0], peer.Seconds[0], 3)

	length := sized(1024)
	j.Steps, j.Reply, j.Sequences = 3, length/2, randomTokens(1, length)
	ours, peer = sftByBoth(j)
	name = fmt.Sprintf("Qwen3.5 SFT step of %d tokens, s; transformers", length)
	return []row{grpo, against(name, side.Median(ours.Seconds), side.Median(peer.Seconds), 3)}
}

// recurrentScaling trains one recurrent layer on all of a sequence, with next to no vocabulary, so that no fixed cost hides its growth.
func recurrentScaling(string) []row {
	config, short := maps.Clone(qwenSixth), sized(2048)
	config["num_hidden_layers"], config["vocab_size"] = 1, 256
	step := func(length int) float64 {
		j := side.Job{Config: config, Steps: 1, Reply: length - 1, Sequences: randomTokens(1, length)}
		return byUs(j.WithPaperSettings(), "sft").Seconds[0]
	}
	return []row{against(fmt.Sprintf("step of a recurrent layer on %d tokens, s; 9 times %d", 8*short, short), step(8*short), 9*step(short), 1)}
}
