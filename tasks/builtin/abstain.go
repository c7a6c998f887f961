package builtin

import (
	"fmt"
	"slices"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/plain"
)

// The benchmarks of the tasks that no skill of their slates fits.
const (
	Plain    = "plain"     // the task needs no skill
	NoMatch  = "no-match"  // it needs one, and the slate has only another family's
	NearMiss = "near-miss" // it needs one, and the slate has six wrong ones of its own family
)

// An unfit benchmark is one whose slates have no oracle. Its make is given the task's family, and another.
type unfit struct {
	name  string
	sizes [family.Splits]int
	make  func(order family.Order, position int, own, other *family.Family) (*tasks.Task, error)
}

var unfits = []unfit{
	{Plain, [...]int{48, 160, 64}, func(order family.Order, position int, _, other *family.Family) (*tasks.Task, error) {
		task := plain.Task(order, position)
		return task, borrowSiblings(task, order, other)
	}},
	{NoMatch, [...]int{25, 80, 32}, func(order family.Order, _ int, own, other *family.Family) (*tasks.Task, error) {
		task, err := own.Task(order)
		if err != nil {
			return nil, err
		}
		return task, borrowSiblings(task, order, other)
	}},
	{NearMiss, [...]int{25, 80, 32}, func(order family.Order, _ int, own, _ *family.Family) (*tasks.Task, error) {
		return own.NearMiss(order)
	}},
}

// borrowSiblings gives a task six skills of another family in place of its own, so that its slate looks like any other.
func borrowSiblings(task *tasks.Task, order family.Order, from *family.Family) error {
	lender, err := from.Task(order)
	if err != nil {
		return err
	}
	task.Slate.Entries = nil
	for _, entry := range lender.Slate.Entries {
		task.Slate.Entries = append(task.Slate.Entries, tasks.Entry{Skill: entry.Skill, Category: record.Irrelevant})
	}
	return nil
}

// addUnfit extends a suite by the unfit benchmarks. It is then no longer in the shape of a fixed protocol.
func addUnfit(suite *tasks.Suite, options Options, split int) error {
	if suite.Name, suite.Whole = AbstainName, true; options.Terse {
		suite.Name = MiniAbstainName
	}
	suite.Note = fmt.Sprintf("Generated tasks. No skill fits those of %s, %s and %s, and the last two need one.", Plain, NoMatch, NearMiss)
	for i := range suite.Benchmarks {
		suite.Benchmarks[i].In385, suite.Benchmarks[i].In280 = tasks.Share{}, tasks.Share{}
	}
	for _, u := range unfits {
		benchmark, err := u.generate(options, split)
		if err != nil {
			return err
		}
		suite.Benchmarks = append(suite.Benchmarks, benchmark)
	}
	return nil
}

func (u unfit) generate(options Options, split int) (tasks.Benchmark, error) {
	var families []*family.Family
	for _, d := range domains {
		if !slices.Contains(d.sizes[:], 0) { // a family that is held out of training stays so
			families = append(families, d.families...)
		}
	}
	return domain{name: u.name, limits: tasks.ShellLimits}.benchmark(options, u.sizes[split], func(i int) (*tasks.Task, error) {
		order := family.Order{
			ID:   fmt.Sprintf("%s-%s-%03d", options.Split, u.name, i+1),
			Seed: options.Seed, Split: split, Terse: options.Terse, Level: family.Levels[i%len(family.Levels)],
		}
		other := i + family.NewRand(order.Seed, order.ID+"/lender").Between(1, len(families)-1)
		return u.make(order, i, families[i%len(families)], families[other%len(families)])
	})
}
