package builtin

import (
	"fmt"
	"slices"

	"skillslate/tasks"
	"skillslate/tasks/builtin/family"
)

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
		benchmark, err := d.instancesOf(houses, options, split)
		if err != nil {
			return nil, err
		}
		suite.Benchmarks = append(suite.Benchmarks, benchmark)
	}
	return suite, nil
}

// instancesOf has the houses take turns, so that any prefix is a fair mix.
func (d domain) instancesOf(houses []*family.House, options Options, split int) (tasks.Benchmark, error) {
	return d.benchmark(options, instances[split]*len(houses), func(position int) (*tasks.Task, error) {
		house, round := houses[position%len(houses)], position/len(houses)
		id := fmt.Sprintf("recurring-%s-%s-%02d", options.Split, house.Skill.ID, round+1)
		return house.Task(family.Order{ID: id, Seed: options.Seed, Level: []string{family.Easy, family.Medium}[round%2]})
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
