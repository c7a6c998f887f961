package page

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"skillslate/results/store"
)

// A provenance is what decided one folder's results, as names and values.
type provenance struct {
	Name     string
	Settings [][2]string
}

func provenances(from Source) (all []provenance) {
	for _, folder := range slices.Concat(from.Evals, from.Training, from.Measured, from.Evolved) {
		all = append(all, provenanceOf(folder))
	}
	return all
}

func provenanceOf(folder *store.Folder) provenance {
	run, p := folder.Run, provenance{Name: filepath.Base(folder.Dir)}
	note := func(name string, value any, matters bool) {
		if matters {
			p.Settings = append(p.Settings, [2]string{name, fmt.Sprint(value)})
		}
	}
	note("suite", fmt.Sprintf("%s, %s split, seed %d, %d tasks", run.Suite, run.Split, run.SuiteSeed, len(run.Tasks)), !run.IsSFT() && len(run.Tasks) > 0)
	note("shard", run.Shard, run.Shard.Count > 1)
	note("seed", run.Settings.Seed, true)
	note("sandbox", run.Settings.Sandbox, run.Settings.Sandbox != "")
	note("reshuffled", "for each repeat", run.Settings.Reshuffle)
	note("most turns", run.Settings.MaxTurns, run.Settings.MaxTurns > 0)
	note("most tokens", run.Settings.MaxTokens, run.Settings.MaxTokens > 0)
	for _, policy := range run.Policies {
		note(policy.Name, listed(policy.Settings), policy.Skill == "")
	}
	if run.Training != nil {
		note(run.Training.Method, listed(run.Training.Settings), true)
	}
	if run.Evolution != nil {
		note("evolve "+run.Evolution.Target, listed(run.Evolution.Settings), true)
	}
	return p
}

func listed(settings map[string]string) string {
	if len(settings) == 0 {
		return "no settings"
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		pairs = append(pairs, name+" "+settings[name])
	}
	return strings.Join(pairs, "; ")
}
