package main

import (
	"fmt"
	"slices"

	"skillslate/results/record"
	"skillslate/results/table"
	"skillslate/tasks/builtin"
)

const (
	abstainPage  = "docs/abstain.md"
	abstainSuite = builtin.MiniAbstainName
	abstainSeeds = 3
)

// An abstainer is one way of training, with its trials for each seed.
type abstainer struct {
	name  string
	seeds [abstainSeeds]trials
}

func (a abstainer) pooled() trials { return slices.Concat(a.seeds[:]...) }

// compareAbstention scores each seed on the evaluation split of the suite seed with its number, which triples the tasks behind the intervals.
func compareAbstention() {
	start, arms := warmUp(), []abstainer{{name: "start"}, {name: "skillgate"}, {name: "skillgate-abstain"}}
	for seed := range abstainSeeds {
		for i, a := range arms {
			out, model := fmt.Sprintf("abstain/%s-%d", a.name, seed), start
			if i > 0 {
				model = harness(out, fmt.Sprintf("train --method %s --suite %s --policy %s --seed %d --steps 20 --validate-every 0", a.name, abstainSuite, start, seed)) + "/model"
			}
			arms[i].seeds[seed] = evaluate(out+"-eval", model, fmt.Sprintf("--suite %s --suite-seed %d", abstainSuite, seed))
		}
	}
	publish(abstainPage, "abstain", grids(abstainerGrid(arms), abstentionMargins(arms[1], arms[2])))
}

func needless(b record.Behaviour) float64 { return *b.NeedlessReads }

func (all trials) where(holds func(record.Trial) bool) trials {
	return slices.DeleteFunc(slices.Clone(all), func(t record.Trial) bool { return !holds(t) })
}

func inBenchmark(name string) func(record.Trial) bool {
	return func(t record.Trial) bool { return t.Benchmark == name }
}

func hasOracle(t record.Trial) bool { return !t.NothingFits() }

func trainedOracle(t record.Trial) bool { return hasOracle(t) && t.Benchmark != "office" }

// abstentionFigures are each a metric on some of the trials.
var abstentionFigures = []struct {
	name string
	on   func(record.Trial) bool
	metric
}{
	{"needless reads", record.Trial.NothingFits, needless},
	{"on plain", inBenchmark(builtin.Plain), needless},
	{"on no-match", inBenchmark(builtin.NoMatch), needless},
	{"on near-miss", inBenchmark(builtin.NearMiss), needless},
	{"success with an oracle", hasOracle, success},
	{"without office", trainedOracle, success},
	{"success on plain", inBenchmark(builtin.Plain), success},
}

func abstainerGrid(arms []abstainer) table.Grid {
	grid := table.Grid{Caption: "The evaluation split, %", Head: []string{"model"}, Labels: 1}
	for _, figure := range abstentionFigures {
		grid.Head = append(grid.Head, figure.name)
	}
	add := func(name string, all trials) {
		row := []string{name}
		for _, figure := range abstentionFigures {
			row = append(row, all.where(figure.on).percent(figure.metric))
		}
		grid.Rows = append(grid.Rows, row)
	}
	add(arms[0].name, arms[0].pooled())
	for _, a := range arms[1:] {
		for seed, own := range a.seeds {
			add(fmt.Sprintf("%s, seed %d", a.name, seed), own)
		}
		add(a.name+", all three", a.pooled())
	}
	return grid
}

func abstentionMargins(base, other abstainer) table.Grid {
	grid := table.Grid{
		Caption: fmt.Sprintf("%s less %s over the three seeds, in points, with 95%% intervals paired over tasks", other.name, base.name),
		Head:    []string{"figure", "difference"}, Labels: 1,
	}
	for _, figure := range abstentionFigures {
		grid.Rows = append(grid.Rows, []string{figure.name, other.pooled().where(figure.on).over(base.pooled().where(figure.on), figure.metric)})
	}
	return grid
}
