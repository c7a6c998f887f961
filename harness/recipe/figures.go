package main

import (
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/stats"
	"skillslate/results/store"
	"skillslate/results/table"
)

// trials are those of a finished run of one policy under one condition, or of several such runs.
type trials []record.Trial

// evaluate plays a policy under the mixed condition.
func evaluate(out, policy, flags string) trials {
	folder := must(store.Open(harness(out, "eval --condition mixed --policy "+policy+" "+flags)))
	return must(folder.Select(func(record.Trial) bool { return true }))
}

// office returns the trials of that benchmark, or those of all the others.
func (all trials) office(wanted bool) trials {
	return slices.DeleteFunc(slices.Clone(all), func(t record.Trial) bool { return (t.Benchmark == "office") != wanted })
}

// A metric is 0 or 1 for one trial.
type metric func(record.Behaviour) float64

func success(b record.Behaviour) float64    { return b.Reward }
func oracle(b record.Behaviour) float64     { return b.OracleExposure }
func misleading(b record.Behaviour) float64 { return b.MisleadingExposure }
func clean(b record.Behaviour) float64      { return b.CleanSingleOracle }

// byTask sums a metric over each task's trials, in the order of the tasks' names.
func (all trials) byTask(m metric) (clusters []stats.Cluster) {
	sums := map[string]stats.Cluster{}
	for _, t := range all {
		name := t.Benchmark + "/" + t.Task
		sums[name] = stats.Cluster{Sum: sums[name].Sum + m(score.Behaviour(trials{t})), Trials: sums[name].Trials + 1}
	}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		clusters = append(clusters, sums[name])
	}
	return clusters
}

func (all trials) percent(m metric) string { return fmt.Sprintf("%.1f", 100*m(score.Behaviour(all))) }

func (all trials) withInterval(m metric) string {
	share, interval := stats.Proportion(all.byTask(m))
	return fmt.Sprintf("%.1f (%.0f-%.0f)", 100*share, 100*interval[0], 100*interval[1])
}

// over is the difference from other trials of the same tasks, with its paired interval.
func (all trials) over(base trials, m metric) string {
	changes := all.byTask(m)
	for i, before := range base.byTask(m) {
		changes[i].Sum -= before.Sum / before.Trials * changes[i].Trials
	}
	d := stats.Paired(changes)
	return fmt.Sprintf("%+.1f (%+.1f to %+.1f)", 100*d.Change, 100*d.Interval[0], 100*d.Interval[1])
}

func grids(all ...table.Grid) func(io.Writer) error {
	return func(w io.Writer) error { return table.Document{Grids: all}.Write(w, table.Markdown) }
}

// publish rewrites the part of a page that lies between two comments with its name.
func publish(page, name string, write func(io.Writer) error) {
	mark := "<!-- " + name + " -->\n"
	parts := strings.Split(strings.ReplaceAll(string(must(os.ReadFile(page))), "\r\n", "\n"), mark)
	if len(parts) != 3 {
		log.Fatalf("%s must have the line %q twice", page, mark)
	}
	var text strings.Builder
	check(write(&text))
	parts[1] = "\n" + text.String() + "\n"
	check(os.WriteFile(page, []byte(strings.Join(parts, mark)), 0o644))
}
