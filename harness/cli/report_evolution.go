package cli

import (
	"fmt"
	"os"

	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
)

// printEvolution prints how a skill's text evolved. A wide view has each step's diff.
func printEvolution(folder *store.Folder, v view) error {
	evolution, err := score.LoadEvolution(folder)
	if err == nil {
		err = table.WriteEvolution(os.Stdout, evolution, v.format, v.wide)
	}
	if err == nil && evolution.Result == nil {
		return exit{statusNotRun, fmt.Errorf("%s is not finished; the evolve command that made it resumes it", folder.Dir)}
	}
	return err
}

// reportEvolution is report, for one run of evolve.
func reportEvolution(folder *store.Folder, v view, page *pageFlags) error {
	if err := page.writeUnranked(folder); err != nil {
		return err
	}
	v.wide = true
	return printEvolution(folder, v)
}
