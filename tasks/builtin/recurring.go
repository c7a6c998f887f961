package builtin

import (
	"fmt"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"skillslate/tasks"
	"skillslate/tasks/builtin/family"
)

// The names of the suite in which every split has new instances under the same house rules.
const (
	RecurringName     = "builtin:recurring"
	MiniRecurringName = "builtin:mini-recurring"
)

// Named returns the options that a suite's name stands for, if it is one of this package's.
func Named(name string) (_ Options, known bool) {
	options, known := map[string]Options{
		Name: {}, MiniName: {Terse: true}, RecurringName: {Recurring: true}, MiniRecurringName: {Recurring: true, Terse: true},
		AbstainName: {Abstain: true}, MiniAbstainName: {Abstain: true, Terse: true},
	}[name]
	return options, known
}

// recurringFamilies are as many as the files of SKILL0's larger bank.
var recurringFamilies = []string{"bank-reconciliation", "ledger-totals", "order-lines", "latency-summary", "log-rotation", "login-blocklist"}

// instances is the number of a house's tasks in each split.
var instances = [family.Splits]int{30, 40, 10}

func generateRecurring(options Options, split int) (*tasks.Suite, error) {
	suite := &tasks.Suite{
		Name: RecurringName, Terse: options.Terse, Splits: true, Recurring: true,
		Note: "Generated tasks whose splits share their house rules; not a published benchmark.",
	}
	if options.Terse {
		suite.Name = MiniRecurringName
	}
	for _, d := range domains {
		var houses []*family.House
		for _, f := range d.recurring() {
			house, err := f.House(options.Seed, options.Terse)
			if err != nil {
				return nil, err
			}
			houses = append(houses, house)
		}
		if houses == nil {
			continue
		}
		all, err := d.instancesOf(houses, options, split)
		if err != nil {
			return nil, err
		}
		suite.Benchmarks = append(suite.Benchmarks, tasks.Benchmark{Name: d.name, Tasks: all})
	}
	return suite, nil
}

// instancesOf has the houses take turns, so that any prefix is a fair mix.
func (d domain) instancesOf(houses []*family.House, options Options, split int) ([]*tasks.Task, error) {
	type instance struct {
		house *family.House
		order family.Order
	}
	var all []instance
	for round := range instances[split] {
		for _, house := range houses {
			id := fmt.Sprintf("recurring-%s-%s-%02d", options.Split, house.Skill.ID, round+1)
			all = append(all, instance{house, family.Order{ID: id, Seed: options.Seed, Level: []string{family.Easy, family.Medium}[round%2]}})
		}
	}
	return iter.MapErr(all, func(i *instance) (*tasks.Task, error) {
		task, err := i.house.Task(i.order)
		if err != nil {
			return nil, err
		}
		if d.adopt(task, options); options.Library == nil {
			return task, nil
		}
		return task, task.Slate.Fill(options.Library, task.Prompt)
	})
}

// RecurringFamilies returns the families that the recurring suite has a house of.
func RecurringFamilies() (all []*family.Family) {
	for _, d := range domains {
		all = append(all, d.recurring()...)
	}
	return all
}

func (d domain) recurring() []*family.Family {
	return slices.DeleteFunc(slices.Clone(d.families), func(f *family.Family) bool { return !slices.Contains(recurringFamilies, f.Name) })
}
