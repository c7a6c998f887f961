//go:build linux

// Bench times the harness and the trainer beside their peers. Run it with `make bench`, on a quiet machine.
// `go run ./bench GROUP...` measures only those groups, and keeps the others' rows in bench/results.json.
package main

import (
	"flag"
	"log"
	"os"
	"slices"

	"skillslate/bench/figures"
	"skillslate/bench/side"
	"skillslate/results/table"
)

const resultsPath = "bench/results.json"

type row = figures.Row

var (
	alone       = figures.Alone
	against     = figures.Against
	rateAgainst = figures.RateAgainst
	check       = side.Check
)

var (
	small   = flag.Bool("small", false, "give the trainer's groups a few tokens, to see that they run, and save nothing")
	from    = flag.String("from", "", "leave out the groups before this `GROUP`, to resume a run that was stopped there")
	ourSide = flag.String("side", "", "be the child process that does our side of this job, which is on standard input")
)

func main() {
	if flag.Parse(); *ourSide != "" {
		doOurSide(*ourSide)
		return
	}
	chosen := choose(flag.Args(), *from)
	harness("sandbox", "exec", "true") // so that no group pays for compiling the guest
	var all []row
	for _, g := range chosen {
		log.Printf("measuring %[1]s; -from %[1]s resumes here", g.name)
		rows := g.measure()
		if all = append(all, rows...); !*small {
			check(figures.Save(resultsPath, g.name, rows))
		}
	}
	if show(all); !*small && slices.ContainsFunc(all, row.Missed) {
		os.Exit(1)
	}
}

func show(rows []row) {
	grid := table.Grid{Head: []string{"measure", "verdict", "ours", "peer or limit", "ratio", "target"}, Labels: 2}
	for _, r := range rows {
		verdict := ""
		if r.Missed() {
			verdict = "MISSED"
		} else if r.Target > 0 {
			verdict = "met"
		}
		grid.Rows = append(grid.Rows, []string{r.Name, verdict, r.Ours.String(), r.Peer.String(), r.Ratio.String(), r.Target.String()})
	}
	check(table.Document{Grids: []table.Grid{grid}}.Write(os.Stdout, table.Terminal))
}
