//go:build linux

package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/chromedp"

	"skillslate/bench/side"
	"skillslate/results/page/pagetest"
)

// reportPage times the page of two policies under four conditions in headless Chromium, which must be on the PATH.
func reportPage(scratch string) []row {
	// Within these, a person keeps their train of thought, and feels no delay.
	const openLimit, filterLimit = 1000, 100
	run, file := filepath.Join(scratch, "paged"), filepath.Join(scratch, "report.html")
	args := []string{"eval", "--suite", "builtin", "--protocol", "385", "--policy", "builtin:lexical", "--policy", "builtin:solution", "--out", run}
	if *small {
		args = append(args, "--shard", "0/40")
	}
	harness(args...)
	made := harness("report", run, "--html", file)
	info, err := os.Stat(file)
	check(err)

	tab, stop := pagetest.Start(context.Background())
	defer stop()
	check(chromedp.Do(tab, chromedp.EmulateViewport(1280, 800)))
	var opens, filters []float64
	for range 5 {
		check(chromedp.Do(tab, chromedp.Navigate("about:blank")))
		started := time.Now()
		check(pagetest.Open(tab, file))
		opens = append(opens, 1000*time.Since(started).Seconds())
	}
	check(chromedp.Do(tab, chromedp.ScrollIntoView(chromedp.CSS("#panes"))))
	for _, change := range [][2]string{
		{"#search", "e"}, {"#search", "ledger total"}, {"#search", "in-no-transcript"}, {"#search", ""}, {"#right", "7"}, {"#outcome", "Any failed"},
	} {
		took, err := pagetest.Choose(tab, change[0], change[1])
		check(err)
		filters = append(filters, took)
	}
	return []row{
		alone("page of 3,080 trials: report --html, s", made.seconds), alone("page of 3,080 trials, MB", float64(info.Size())/1e6),
		against("page opens and shows a trial, ms; a second", side.Median(opens), openLimit, 1),
		against("page's slowest filter, ms; a tenth of a second", slices.Max(filters), filterLimit, 1),
	}
}
