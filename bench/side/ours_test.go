package side

import (
	"testing"

	"skillslate/trainer/model/modeltest"
)

// A job that skips a step ends the process, so this fails if the trainer no longer takes the jobs' rollouts.
func TestTheTrainingJobsTakeTheirSteps(t *testing.T) {
	j := Job{
		Config: map[string]any{"model_type": "llama", "num_hidden_layers": 1, "vocab_size": 64, "hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2},
		Steps:  1, Prompts: 1, Reply: 2, Sequences: [][]int32{{1, 2, 3}, {4, 5, 6}},
	}.WithPaperSettings()
	for _, name := range []string{"grpo", "sft"} {
		if o := j.Do(name, modeltest.CPU(t)); len(o.Seconds) != j.Steps {
			t.Errorf("%s: %+v", name, o)
		}
	}
}
