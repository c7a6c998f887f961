package skill0

import (
	"context"

	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/tasks"
)

// A Pair is two trials of one task with the same luck: one with a single skill in the prompt, and one with none.
type Pair struct{ With, Without record.Trial }

// Graded reports whether neither trial ended in an error.
func (p Pair) Graded() bool { return p.With.Status != record.Error && p.Without.Status != record.Error }

// A Measurement is the trials that tell what each file of a bank is worth.
type Measurement struct {
	// Requests play each task once without skills, however many files it is measured for.
	// A trial with a file is under a player whose name ends in "+" and the skill's.
	Requests []eval.Request

	pairs [][][2]record.Key // by file
}

// Plan returns the measurement that has so many pairs for each task of each file.
func (b Bank) Plan(player *eval.Player, repeats int) Measurement {
	m, asked := Measurement{pairs: make([][][2]record.Key, len(b))}, map[record.Key]bool{}
	for i, file := range b {
		helped := *player
		helped.Name += "+" + file.ID
		for _, task := range file.Tasks {
			given := offering(task, tasks.Entry{Skill: file.Skill, Category: record.Oracle})
			for repeat := range repeats {
				with := eval.Request{Player: &helped, Task: given, Condition: eval.WithSkills, Repeat: repeat}
				without := eval.Request{Player: player, Task: task, Condition: eval.NoSkill, Repeat: repeat}
				if m.Requests = append(m.Requests, with); !asked[without.Key()] {
					m.Requests, asked[without.Key()] = append(m.Requests, without), true
				}
				m.pairs[i] = append(m.pairs[i], [2]record.Key{with.Key(), without.Key()})
			}
		}
	}
	return m
}

// Pairs sorts trials, in any order, into each file's pairs. It leaves out a pair that lacks a trial.
func (m Measurement) Pairs(trials []record.Trial) [][]Pair {
	byKey := make(map[record.Key]record.Trial, len(trials))
	for _, trial := range trials {
		byKey[trial.Key] = trial
	}
	pairs := make([][]Pair, len(m.pairs))
	for i, keys := range m.pairs {
		for _, key := range keys {
			with, hasWith := byKey[key[0]]
			if without, hasWithout := byKey[key[1]]; hasWith && hasWithout {
				pairs[i] = append(pairs[i], Pair{with, without})
			}
		}
	}
	return pairs
}

// Run plays the measurement, and returns each file's pairs.
func (m Measurement) Run(ctx context.Context, runner *eval.Runner) ([][]Pair, error) {
	trials, err := runner.All(ctx, m.Requests)
	return m.Pairs(trials), err
}

// Count sums up a skill's pairs. An error is no score, so a pair that has one is left out.
func Count(name string, pairs []Pair) record.Helpfulness {
	counts := record.Helpfulness{Skill: name}
	for _, pair := range pairs {
		if !pair.Graded() {
			continue
		}
		if counts.Pairs++; pair.With.Status == record.Passed {
			counts.With++
		}
		if pair.Without.Status == record.Passed {
			counts.Without++
		}
	}
	return counts
}
