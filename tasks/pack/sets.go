package pack

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillslate/tasks/dataset"
)

const (
	librariesDir = "skill_libraries"
	setsDir      = librariesDir + "/snapshots/rl"
)

// A part is one of the authors' splits, and the set that the paper took it from.
type part struct{ split, paperSet string }

// parts are by our split. The tasks of protocol 280 come first.
var parts = map[string][]part{
	Eval:  {{"eval70", "eval70_final_v8prod_fixed4"}, {"eval_claw_147", "eval_claw_147"}},
	Train: {{"train", "slate_skills_final_hybrid_train"}},
}

// A set is a folder of slates, as far as one part goes.
type set struct {
	part
	dir      string
	listings map[string][]*listing // by benchmark, sorted
	frozen   map[string]string     // the folders of skills, by name, where they are named otherwise
}

// A listing is a line of a manifest.
type listing struct {
	Bench string       `json:"bench"`
	ID    dataset.Text `json:"task_id"`

	Oracle, Misleading, Relevant, Irrelevant []struct{ Name, Path string }

	hasOrderFile bool
	shown        []placed // from that file
}

// placed is a skill in an order file.
type placed struct {
	Name string `json:"skill_name"`
	Path string `json:"skill_path"`
}

func setNames(sets []*set) (names []string) {
	for _, s := range sets {
		name := filepath.Base(s.dir)
		if name != s.paperSet {
			name += " (not the paper's " + s.paperSet + ")"
		}
		names = append(names, name)
	}
	return names
}

// findSets reads the sets of a split, and names the manifests that are absent.
// Where the paper's set is not there it takes the last by name, since their names start with their dates.
func findSets(dir, split string) (sets []*set, absent []string, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, setsDir))
	if err != nil {
		return nil, nil, fmt.Errorf("the pack has no slates: %w", err)
	}
	listed := map[[2]string]bool{}
	for _, p := range parts[split] {
		names := []string{p.paperSet}
		for _, entry := range slices.Backward(entries) {
			names = append(names, entry.Name())
		}
		s, manifest := p.first(dir, names)
		if s == nil {
			absent = append(absent, fmt.Sprintf("no set in %s has a %s", filepath.Join(dir, setsDir), p.manifest()))
			continue
		}
		if err := s.read(manifest, listed); err != nil {
			return nil, nil, err
		}
		sets = append(sets, s)
	}
	return sets, absent, nil
}

func (p part) manifest() string { return "slate_manifest_" + p.split + ".jsonl" }

// first returns the first of the named sets that has the part's manifest.
func (p part) first(dir string, names []string) (_ *set, manifest string) {
	for _, name := range names {
		for _, within := range []string{".", "manifest"} {
			manifest = filepath.Join(dir, setsDir, name, within, p.manifest())
			if _, err := os.Stat(manifest); err == nil {
				return &set{part: p, dir: filepath.Join(dir, setsDir, name), listings: map[string][]*listing{}, frozen: map[string]string{}}, manifest
			}
		}
	}
	return nil, ""
}

// isName reports whether a name from the pack is one part of a path.
func isName(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.ContainsAny(name, `/\`)
}

// read fills the set, and adds its tasks to those that are listed.
func (s *set) read(manifest string, listed map[[2]string]bool) error {
	err := dataset.Each(manifest, func(l listing) error {
		key := [2]string{l.Bench, string(l.ID)}
		switch {
		case !slices.ContainsFunc(benchmarks, func(b benchmark) bool { return b.name == l.Bench }):
			return fmt.Errorf("the bench %q is none of the pack's five", l.Bench)
		case !isName(key[1]):
			return fmt.Errorf("%q is no task_id", l.ID)
		case listed[key]:
			return fmt.Errorf("%s/%s has a slate already", l.Bench, l.ID)
		}
		s.listings[l.Bench], listed[key] = append(s.listings[l.Bench], &l), true
		return nil
	})
	for _, b := range benchmarks {
		err = cmp.Or(err, s.readOrder(b.name))
	}
	return cmp.Or(err, s.readFrozen())
}

func (s *set) readOrder(benchmark string) error {
	type line struct {
		ID    dataset.Text `json:"task_id"`
		Shown []placed     `json:"reranked_top10"` // all sixteen, whatever its name
	}
	listings := s.listings[benchmark]
	slices.SortFunc(listings, func(a, b *listing) int { return cmp.Compare(a.ID, b.ID) })
	err := dataset.Each(filepath.Join(s.dir, "snapshot_"+s.split, benchmark+".jsonl"), func(l line) error {
		if at, found := slices.BinarySearchFunc(listings, l.ID, func(a *listing, id dataset.Text) int { return cmp.Compare(a.ID, id) }); found {
			listings[at].shown = l.Shown
		}
		return nil
	})
	for _, l := range listings {
		l.hasOrderFile = err == nil
	}
	return optional(err)
}

func (s *set) readFrozen() error {
	type line struct {
		Name string `json:"logical_name"`
		Path string `json:"frozen_path"`
	}
	return optional(dataset.Each(filepath.Join(s.dir, "source_to_frozen.jsonl"), func(l line) error {
		s.frozen[l.Name] = l.Path
		return nil
	}))
}

// optional forgives a file for not being there.
func optional(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
