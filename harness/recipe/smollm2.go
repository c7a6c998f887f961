package main

import (
	"fmt"
	"time"

	"skillslate/results/store"
	"skillslate/results/table"
)

// trainSmolLM2 has a real model imitate the trials that the word-matching baseline passes, and then learn by SkillGate.
func trainSmolLM2() {
	const (
		base    = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
		episode = " --suite builtin:mini --max-turns 2 --max-tokens 96"
	)
	teacher := harness("smollm2/teacher", "eval --suite builtin:mini --split train --protocol all --condition mixed --policy builtin:lexical")
	imitated := harness("smollm2/sft", "sft --activations 4 --lora 16 --rate 1e-3 --batch 3 --steps 40 --checkpoint-every 5 --policy "+base+" --data "+teacher)
	reinforced := harness("smollm2/skillgate", "train --activations 4 --rate 1e-4 --prompts 2 --oversample 1 --steps 10 --checkpoint-every 1 --validate-every 0 --policy "+imitated+"/model"+episode)

	grid := table.Grid{Head: []string{"model", "training", "tasks", "clean single-oracle", "oracle", "misleading", "success"}, Labels: 1}
	var results []trials
	for i, stage := range [][3]string{{"before", base, ""}, {"after SFT", imitated + "/model", imitated}, {"after SkillGate", reinforced + "/model", reinforced}} {
		all := evaluate(fmt.Sprint("smollm2/eval-", i), stage[1], "--protocol all --shard 0/5"+episode)
		results, grid.Rows = append(results, all), append(grid.Rows, []string{
			stage[0], trainingTime(stage[2]), fmt.Sprint(len(all)), all.withInterval(clean), all.percent(oracle), all.percent(misleading), all.withInterval(success),
		})
	}
	grid.Caption = "Rates in %, with 95% intervals. SkillGate changed clean single-oracle by " + results[2].over(results[1], clean) + " points, paired over tasks."
	publish("docs/training.md", "smollm2", grids(grid))
}

func trainingTime(dir string) string {
	if dir == "" {
		return ""
	}
	var took time.Duration
	for step, err := range must(store.Open(dir)).Steps() {
		took += time.Duration(must(step, err).Seconds * float64(time.Second))
	}
	return fmt.Sprintf("%.0f min", took.Minutes())
}
