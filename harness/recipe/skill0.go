package main

import (
	"fmt"
	"log"
	"slices"
	"strconv"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/harness/policy/local"
	"skillslate/harness/skill0"
	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
	"skillslate/tasks"
	"skillslate/trainer/model"
	"skillslate/trainer/shipped"
)

const (
	skill0Page  = "docs/skill0.md"
	skill0Seeds = 3
)

// A tested model has its trials of the evaluation split, with their transcripts.
type tested struct {
	with, without      trials
	trained, validated int // rollouts
}

// An arm is one way of training, tested for each seed.
type arm struct {
	name, flags string
	seeds       []tested
}

func makeSkill0Table() {
	start := arm{name: "start", seeds: []tested{testSkills("start", shipped.Follower)}}
	if own := start.seeds[0]; own.with.rate() <= own.without.rate() {
		log.Fatal("the start does no better with skills than without, so the comparison would say nothing")
	}
	plain, always, curriculum := &arm{name: "plain", flags: "--budgets 0,0,0"}, &arm{name: "always", flags: "--budgets 6,6,6 --no-filter"}, &arm{name: "curriculum"}
	for seed := range skill0Seeds {
		for _, a := range []*arm{plain, always, curriculum} {
			a.seeds = append(a.seeds, a.train(seed))
		}
	}
	all := []arm{start, *plain, *always, *curriculum}
	publish(skill0Page, "arms", grids(successGrid(all), tokenGrid(all), targetGrid(*plain, *always, *curriculum)))
}

// train plays no groups in place of silent ones, so that all arms have the same rollouts.
func (a arm) train(seed int) tested {
	name := fmt.Sprintf("%s-%d", a.name, seed)
	dir := harness("skill0/"+name, fmt.Sprintf("train --method skill0 --oversample 1 --seed %d %s", seed, a.flags))
	t := testSkills(name, dir+"/model")
	for _, step := range must(must(store.Open(dir)).AllSteps()) {
		t.trained += step.Trials
		for _, c := range step.Checks {
			t.validated += c.Rollouts
		}
	}
	return t
}

func testSkills(name, policy string) (t tested) {
	folder := must(store.Open(harness("skill0/"+name+"-test", "eval --policy "+policy)))
	for trial, err := range folder.Trials() {
		check(err)
		if trial.Messages = must(folder.Transcript(trial)); trial.Condition == string(eval.WithSkills) {
			t.with = append(t.with, trial)
		} else {
			t.without = append(t.without, trial)
		}
	}
	return t
}

func (all trials) rate() float64 { return 100 * score.Behaviour(all).Reward }

func withSkills(t tested) trials    { return t.with }
func withoutSkills(t tested) trials { return t.without }

func (a arm) pooled(side func(tested) trials) (all trials) {
	for _, t := range a.seeds {
		all = append(all, side(t)...)
	}
	return all
}

func (a arm) meanAndRange(side func(tested) trials) string {
	var rates []float64
	for _, t := range a.seeds {
		rates = append(rates, side(t).rate())
	}
	return fmt.Sprintf("%.1f (%.1f to %.1f)", a.pooled(side).rate(), slices.Min(rates), slices.Max(rates))
}

func successGrid(all []arm) table.Grid {
	grid := table.Grid{
		Caption: "Success on the evaluation split, %. A model has its 95% interval over tasks, and a mean the range of the seeds", Labels: 1,
		Head: []string{"model", "tested with skills", "tested without", "training rollouts", "validation rollouts"},
	}
	for _, a := range all {
		for seed, t := range a.seeds {
			name := a.name
			if len(a.seeds) > 1 {
				name += ", seed " + strconv.Itoa(seed)
			}
			grid.Rows = append(grid.Rows, []string{name, t.with.withInterval(success), t.without.withInterval(success), strconv.Itoa(t.trained), strconv.Itoa(t.validated)})
		}
		if len(a.seeds) > 1 {
			grid.Rows = append(grid.Rows, []string{a.name + ", mean", a.meanAndRange(withSkills), a.meanAndRange(withoutSkills), "", ""})
		}
	}
	return grid
}

func tokenGrid(all []arm) table.Grid {
	folder, _ := shipped.Folder(shipped.Follower)
	format := must(local.NewFormat(must(model.Open(folder, nil))))
	grid := table.Grid{Caption: "Prompt tokens per turn of those tests", Head: []string{"model", "tested", "whole", "skills", "history", "the rest"}, Labels: 2}
	for _, a := range all {
		grid.Rows = append(grid.Rows,
			append([]string{a.name, "with skills"}, promptParts(format, a.pooled(withSkills))...),
			append([]string{a.name, "without"}, promptParts(format, a.pooled(withoutSkills))...))
	}
	return grid
}

// promptParts splits the mean prompt by counting each trial's opening twice: as it was, and with no skill in it.
func promptParts(format *local.Format, all trials) (cells []string) {
	bare := record.Message{Role: record.System, Content: agent.TersePrompt.Render(&tasks.Task{}, agent.Offer{})}
	var opening, rest, turns float64
	for _, trial := range all {
		opening += float64(trial.Turns * must(format.PromptTokens(trial.Messages[:2], agent.Tools)))
		rest += float64(trial.Turns * must(format.PromptTokens([]record.Message{bare, trial.Messages[1]}, agent.Tools)))
		turns += float64(trial.Turns)
	}
	whole := skill0.PromptPerTurn(all)
	for _, part := range []float64{whole, (opening - rest) / turns, whole - opening/turns, rest / turns} {
		cells = append(cells, fmt.Sprintf("%.0f", part))
	}
	return cells
}

func targetGrid(plain, always, curriculum arm) table.Grid {
	grid := table.Grid{
		Caption: "The curriculum, tested without skills", Labels: 1,
		Head: []string{"seed", "success less plain's, points (target: +8)", "prompt over always's with skills (target: under 0.5)"},
	}
	add := func(name string, own, base, keeping trials) {
		ratio := skill0.PromptPerTurn(own) / skill0.PromptPerTurn(keeping)
		grid.Rows = append(grid.Rows, []string{name, fmt.Sprintf("%+.1f", own.rate()-base.rate()), fmt.Sprintf("%.3f", ratio)})
	}
	for seed, t := range curriculum.seeds {
		add(strconv.Itoa(seed), t.without, plain.seeds[seed].without, always.seeds[seed].with)
	}
	add("all", curriculum.pooled(withoutSkills), plain.pooled(withoutSkills), always.pooled(withSkills))
	return grid
}
