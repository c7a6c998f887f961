package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/results/store"
)

// An AuditReport tells how much credit the choice of a skill got in some training runs, and what that choice was worth.
type AuditReport struct {
	PaperBins bool          `json:"paper_bins"` // or else quantiles; either way, all methods have the same
	Methods   []MethodAudit `json:"methods"`    // in the order of their first folders
	Notes     []string      `json:"notes"`
}

// A MethodAudit pools the runs of one method.
type MethodAudit struct {
	Method  string      `json:"method"`
	Runs    []string    `json:"runs"`
	Errors  int         `json:"errors"` // rollouts that are in no figure
	Overall Figures     `json:"overall"`
	Bins    []LengthBin `json:"bins"` // without those that have nothing of this method's
}

// A LengthBin is the trajectories of From to To tokens, both included.
type LengthBin struct {
	From int `json:"from"`
	To   int `json:"to"`
	Figures
}

// A rollout is what the audit keeps of a trial.
type rollout struct {
	group, length           int
	share                   float64
	reads, negative         int32 // of the oracle, by name
	trained, named          bool
	passed, oracle, errored bool
}

// A sample is the graded rollouts of some runs, and their groups that can be compared.
type sample struct {
	rollouts  []rollout
	contrasts []contrast
	errors    int
}

// Audit computes the paper's three figures from the rollouts of train runs.
func Audit(folders []*store.Folder) (AuditReport, error) {
	report := AuditReport{Methods: []MethodAudit{}, Notes: []string{}}
	var samples []sample
	for _, runs := range byMethod(folders) {
		method, s := MethodAudit{}, sample{}
		for i, folder := range runs {
			if err := cmp.Or(requireTrain(folder), requireNew(folder, runs[:i])); err != nil {
				return AuditReport{}, err
			}
			if err := s.add(folder); err != nil {
				return AuditReport{}, err
			}
			method.Method, method.Runs = folder.Run.Training.Method, append(method.Runs, folder.Dir)
			if differences := beyondSeed(runs[0].Run, folder.Run); len(differences) > 0 {
				report.Notes = append(report.Notes, fmt.Sprintf("%s and %s are pooled, but differ in more than their seeds; the first has %s.",
					runs[0].Dir, folder.Dir, strings.Join(differences, "; ")))
			}
		}
		method.Errors, method.Overall = s.errors, s.figures()
		report.Methods, samples = append(report.Methods, method), append(samples, s)
	}
	var ends []int
	ends, report.PaperBins = binEnds(samples)
	for i, s := range samples {
		report.Methods[i].Bins = s.bins(ends)
	}
	return report, nil
}

func byMethod(folders []*store.Folder) (sets [][]*store.Folder) {
	method := func(f *store.Folder) string { return cmp.Or(f.Run.Training, &record.Training{}).Method }
	for _, folder := range folders {
		at := slices.IndexFunc(sets, func(set []*store.Folder) bool { return method(set[0]) == method(folder) })
		if at < 0 {
			at, sets = len(sets), append(sets, nil)
		}
		sets[at] = append(sets[at], folder)
	}
	return sets
}

func unfit(folder *store.Folder, why string) error {
	return fmt.Errorf("%s %s; audit needs the graded rollouts of a run that harness train made", folder.Dir, why)
}

func requireTrain(folder *store.Folder) error {
	switch {
	case folder.Run.Evolution != nil:
		return unfit(folder, "is an evolve run")
	case folder.Run.Training == nil:
		return unfit(folder, "is an eval run")
	case folder.Run.IsSFT():
		return unfit(folder, "is an sft run")
	}
	return nil
}

func requireNew(folder *store.Folder, earlier []*store.Folder) error {
	for _, other := range earlier {
		if len(other.Run.Differences(folder.Run)) == 0 {
			return fmt.Errorf("%s and %s have the same settings and seed, so their rollouts would count twice", other.Dir, folder.Dir)
		}
	}
	return nil
}

func beyondSeed(this, that *record.Run) record.Differences {
	reseeded := *that
	reseeded.Settings.Seed = this.Settings.Seed
	return this.Differences(&reseeded)
}

// add reads one run. Its groups are its own, though another run numbers its groups alike.
func (s *sample) add(folder *store.Folder) error {
	byNumber := map[int]rollout{} // a later record replaces an earlier
	for trial, err := range folder.Trials() {
		if err != nil {
			return err
		}
		byNumber[trial.Repeat] = keep(trial)
	}
	rollouts := slices.DeleteFunc(slices.Collect(maps.Values(byNumber)), func(r rollout) bool { return r.errored })
	switch {
	case len(byNumber) == 0:
		return unfit(folder, "has no rollouts")
	case len(rollouts) == 0:
		return unfit(folder, "has only rollouts that ended in errors")
	}
	s.errors += len(byNumber) - len(rollouts)
	s.rollouts, s.contrasts = append(s.rollouts, rollouts...), append(s.contrasts, contrasts(rollouts)...)
	return nil
}

func keep(trial record.Trial) rollout {
	r, o := trial.Rollout, summarise(trial)
	kept := rollout{group: r.Group, length: r.Length, trained: r.Trained, passed: o.status == record.Passed, oracle: o.oracle, errored: !o.graded()}
	if !r.Trained {
		return kept
	}
	if r.IdentityShare != nil {
		kept.named, kept.share = true, *r.IdentityShare
	}
	for _, advantage := range r.OracleAdvantages {
		if kept.reads++; advantage < 0 {
			kept.negative++
		}
	}
	return kept
}
