package main

import (
	"fmt"
	"io"
	"slices"

	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
	"skillslate/trainer/shipped"
)

const shippedPage = "docs/shipped.md"

// compared are the two methods that are tuned, and run with three seeds.
var compared = []string{"outcome", "skillgate"}

// tune gives both the same grid, and never looks at the evaluation split.
func tune() {
	grid := table.Grid{Head: []string{"method", "rate", "success", "oracle", "misleading", "clean"}, Labels: 2}
	add := func(name, rate, policy string) {
		all := evaluate("tune/"+name+rate+"-validation", policy, "--split validation --protocol all --repeats 2")
		grid.Rows = append(grid.Rows, []string{name, rate, all.withInterval(success), all.percent(oracle), all.percent(misleading), all.percent(clean)})
	}
	add("start", "", shipped.Start)
	for _, rate := range []string{"1e-4", "3e-4"} {
		for _, method := range compared {
			add(method, rate, harness("tune/"+method+rate, "train --seed 100 --validate-every 0 --method "+method+" --rate "+rate)+"/model")
		}
	}
	publish(shippedPage, "tuning", grids(grid))
}

// A contender is a model, with its trials on each protocol.
type contender struct {
	name         string
	on385, on280 trials
}

func contend(name, out, policy string) contender {
	return contender{name, evaluate(out+"-385", policy, "--protocol 385"), evaluate(out+"-280", policy, "--protocol 280")}
}

func makeTable() {
	all := []contender{contend("start", "start", shipped.Start)}
	for _, method := range []string{"bc", "dpo"} {
		all = append(all, contend(method, method, harness(method, "sft --save-type bfloat16 --method "+method)+"/model"))
	}
	for _, method := range []string{"no-skill", "task-only", "group-regret", "trajectory-bonus", "action-credit"} {
		all = append(all, contend(method, method+"-0", reinforce(method, 0)+"/model"))
	}
	var pooled []contender
	var runs []string
	for _, method := range compared {
		together := contender{name: method + ", all three"}
		for seed := range 3 {
			runs = append(runs, reinforce(method, seed))
			one := contend(fmt.Sprintf("%s, seed %d", method, seed), fmt.Sprintf("%s-%d", method, seed), runs[len(runs)-1]+"/model")
			all, together.on385, together.on280 = append(all, one), slices.Concat(together.on385, one.on385), slices.Concat(together.on280, one.on280)
		}
		all, pooled = append(all, together), append(pooled, together)
	}
	publish(shippedPage, "methods", grids(
		protocolGrid("Protocol 385", all, func(c contender) trials { return c.on385 }),
		protocolGrid("Protocol 280", all, func(c contender) trials { return c.on280 }),
		marginGrid(pooled[0], pooled[1])))
	audit := must(score.Audit(must(store.OpenAll(runs...))))
	publish(shippedPage, "audit", func(w io.Writer) error { return table.WriteAudit(w, audit, table.Markdown) })
}

func protocolGrid(protocol string, all []contender, of func(contender) trials) table.Grid {
	grid := table.Grid{
		Caption: protocol + ", %. The last five columns have all tasks, then the trained benchmarks, then office.", Labels: 1,
		Head: []string{"model", "success (95% interval)", "success", "oracle", "misleading", "clean", "reads"},
	}
	for _, c := range all {
		whole := of(c)
		apart := func(figure func(trials) string) string {
			return figure(whole) + " / " + figure(whole.office(false)) + " / " + figure(whole.office(true))
		}
		row := []string{c.name, whole.withInterval(success)}
		for _, m := range []metric{success, oracle, misleading, clean} {
			row = append(row, apart(func(some trials) string { return some.percent(m) }))
		}
		grid.Rows = append(grid.Rows, append(row, apart(func(some trials) string { return fmt.Sprintf("%.2f", score.Behaviour(some).ReadsPerTrial) })))
	}
	return grid
}

func marginGrid(outcome, skillgate contender) table.Grid {
	grid := table.Grid{
		Caption: "skillgate less outcome over the three seeds, in points, with 95% intervals paired over tasks",
		Head:    []string{"tasks", "success", "misleading", "clean"}, Labels: 1,
	}
	add := func(name string, base, other trials) {
		grid.Rows = append(grid.Rows, []string{name, other.over(base, success), other.over(base, misleading), other.over(base, clean)})
	}
	add("385", outcome.on385, skillgate.on385)
	add("385, trained benchmarks", outcome.on385.office(false), skillgate.on385.office(false))
	add("385, office", outcome.on385.office(true), skillgate.on385.office(true))
	add("280", outcome.on280, skillgate.on280)
	return grid
}
