package main

import (
	"fmt"
	"os"

	"skillslate/results/store"
	"skillslate/tasks/builtin/family"
)

const suiteSeeds = 6

// makeStart trains in three stages. The first two teach copying and what words mean, and the demonstrations a careless way of working.
func makeStart() {
	c, model := must(gather(suiteSeeds)), workDir+"blank"
	check(c.writeBlank(model))
	for _, stage := range []struct {
		name    string
		lessons int
		draw    func(*family.Rand) lesson
		flags   string
	}{
		{"matches", 9600, c.match, "--epochs 1 --batch 24 --rate 4e-3"},
		{"drills", 14_000, c.drill, "--epochs 1 --batch 20 --rate 3e-3"},
		{"demonstrations", 6400, c.demonstration, "--epochs 1 --batch 16 --rate 1.5e-3 --save-type bfloat16"},
	} {
		file := stage.name + ".jsonl"
		check(store.WriteDir(workDir+"lessons", func(create store.Create) error { return writeLessons(create, file, stage.lessons, stage.draw) }))
		model = harness(stage.name, fmt.Sprintf("sft --muon --weight-decay 0.02 --policy %s --data %slessons/%s %s", model, workDir, file, stage.flags)) + "/model"
	}
	install("sft", model)
}

func makeModels() {
	makeStart()
	for _, method := range []string{"outcome", "skillgate"} {
		install(method, reinforce(method, 0)+"/model")
	}
}

// reinforce trains builtin:sft with the command's defaults. The model is rounded as a shipped one is, so the table's seed 0 is what ships.
func reinforce(method string, seed int) (dir string) {
	return harness(fmt.Sprintf("%s-%d", method, seed), fmt.Sprintf("train --method %s --seed %d --validate-every 0 --save-type bfloat16", method, seed))
}

func install(name, model string) {
	dir := "trainer/shipped/models/" + name
	check(os.RemoveAll(dir))
	check(os.CopyFS(dir, os.DirFS(model)))
}
