//go:build cuda

package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"

	"skillslate/bench/figures"
	"skillslate/bench/side"
	"skillslate/kernels/contract"
)

func checks() []part {
	large := side.Job{Steps: sized(int(contract.Large), int(contract.Tiny))}
	compared := side.Job{
		Config: qwen3(sized(4, 2), sized(512, 32), sized(1024, 48), sized(8, 2), sized(2, 1), sized(128, 16), sized(5000, 99), true),
		Group:  sized(8, 2), Reply: sized(40, 5), Own: sized(100, 3), Sequences: randomTokens(2, sized(1500, 70)),
	}
	hybrid := side.Job{
		Config: qwen35(sized(4, 2), sized(512, 32), sized(1024, 48), sized(4, 2), sized(2, 1), sized(2, 1), sized(5000, 99)),
		Group:  sized(4, 2), Reply: sized(40, 5), Own: sized(100, 3), Sequences: randomTokens(1, sized(1500, 70)),
	}
	hybrid.Config["full_attention_interval"] = sized(4, 2)
	adapted := func(j side.Job) side.Job {
		j.Rank = 8
		return j
	}
	return []part{
		{"Device", opening},
		{"Kernels", noted(large, "kernels")},
		{"Kernels of other cards", noted(large, portable+"kernels")},
		{"Agreement with the CPU", noted(compared, "agreement")},
		{"Agreement with the CPU, with LoRA and other cards' kernels", noted(adapted(compared), portable+"agreement")},
		{"Agreement of Qwen3.5 with the CPU", noted(hybrid, "agreement")},
		{"Agreement of Qwen3.5 with the CPU, with LoRA", noted(adapted(hybrid), "agreement")},
		{"Commands on the shipped model", shippedModel},
	}
}

func noted(j side.Job, name string) func(context.Context, *section) error {
	return func(ctx context.Context, w *section) error {
		o, err := byUs(ctx, j, name)
		fmt.Fprint(w, o.Notes)
		return err
	}
}

// opening opens the device twice, since the first time on a machine has the driver compile the kernels.
func opening(ctx context.Context, w *section) (err error) {
	var o side.Outcome
	for range 2 {
		if o, err = byUs(ctx, side.Job{}, "open"); err != nil {
			return err
		}
		fmt.Fprint(w, "- ", o.Notes)
	}
	return w.hold(o, figures.Against("self-check, s; a second", o.Seconds[0], 1, 1))
}

func qwen3(layers, width, inner, heads, keyHeads, headSize, vocabulary int, tied bool) map[string]any {
	return map[string]any{
		"model_type": "qwen3", "num_hidden_layers": layers, "hidden_size": width, "intermediate_size": inner, "num_attention_heads": heads,
		"num_key_value_heads": keyHeads, "head_dim": headSize, "vocab_size": vocabulary, "tie_word_embeddings": tied,
		"max_position_embeddings": 40960, "rope_theta": 1e6,
	}
}

// qwen35 has the heads of the published models, with two of values for each of the delta rule's keys.
func qwen35(layers, width, inner, heads, keyHeads, deltaKeyHeads, vocabulary int) map[string]any {
	config := qwen3(layers, width, inner, heads, keyHeads, 256, vocabulary, false)
	maps.Copy(config, map[string]any{
		"model_type": "qwen3_5_text", "max_position_embeddings": 262144, "rope_theta": 1e7, "partial_rotary_factor": 0.25,
		"full_attention_interval": 4, "linear_num_key_heads": deltaKeyHeads, "linear_num_value_heads": 2 * deltaKeyHeads,
		"linear_key_head_dim": 128, "linear_value_head_dim": 128, "linear_conv_kernel_dim": 4,
	})
	return config
}

// randomTokens returns sequences that share no prefix.
func randomTokens(count, length int) (sequences [][]int32) {
	random := rand.New(rand.NewPCG(1, 2))
	for first := range int32(count) {
		tokens := []int32{first}
		for len(tokens) < length {
			tokens = append(tokens, random.Int32N(int32(sized(5000, 99))))
		}
		sequences = append(sequences, tokens)
	}
	return sequences
}
