package main

import (
	"errors"
	"fmt"
	"os"

	"skillslate/results/store"
)

const (
	suiteSeeds             = 6
	drills, demonstrations = 48_000, 10_000
)

// makeStart trains in two stages. The drills teach copying and what words mean, and the demonstrations a careless way of working.
func makeStart() {
	c := must(gather(suiteSeeds))
	check(c.writeBlank(workDir + "blank"))
	check(store.WriteDir(workDir+"lessons", func(create store.Create) error {
		return errors.Join(writeLessons(create, "drills.jsonl", drills, c.drill), writeLessons(create, "demonstrations.jsonl", demonstrations, c.demonstration))
	}))
	const stage = "sft --epochs 1 --muon --weight-decay 0.02 --policy %s --data " + workDir + "lessons/%s"
	drilled := harness("drilled", fmt.Sprintf(stage+" --batch 32 --rate 6e-3", workDir+"blank", "drills.jsonl"))
	install("sft", harness("start", fmt.Sprintf(stage+" --batch 16 --rate 2e-3 --save-type bfloat16", drilled+"/model", "demonstrations.jsonl")))
}

func makeModels() {
	makeStart()
	for _, method := range []string{"outcome", "skillgate"} {
		install(method, reinforce(method, 0))
	}
}

// reinforce trains builtin:sft with the command's defaults. The model is rounded as a shipped one is, so the table's seed 0 is what ships.
func reinforce(method string, seed int) (dir string) {
	return harness(fmt.Sprintf("%s-%d", method, seed), fmt.Sprintf("train --method %s --seed %d --validate-every 0 --save-type bfloat16", method, seed))
}

func install(name, run string) {
	dir := "trainer/shipped/models/" + name
	check(os.RemoveAll(dir))
	check(os.CopyFS(dir, os.DirFS(run+"/"+store.ModelDir)))
}
