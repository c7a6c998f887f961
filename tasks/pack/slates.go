package pack

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// slate loads a listing's sixteen skills, in the order that its order file gives or, without one, in the authors' shuffle.
func (s *sources) slate(set *set, l *listing) (tasks.Slate, error) {
	slate := tasks.Slate{Key: tasks.ShuffleKey(set.split == Train, l.Bench, string(l.ID))}
	var lacks []string
	for _, group := range []struct {
		category record.Category
		count    int
		skills   []struct{ Name, Path string }
	}{
		{record.Oracle, 1, l.Oracle},
		{record.Misleading, tasks.PerCategory, l.Misleading},
		{record.Relevant, tasks.PerCategory, l.Relevant},
		{record.Irrelevant, tasks.PerCategory, l.Irrelevant},
	} {
		if len(group.skills) != group.count {
			return slate, fmt.Errorf("its slate has %d %s skills, not %d", len(group.skills), group.category, group.count)
		}
		for _, listed := range group.skills {
			found, err := s.skill(listed.Name, set.folders(s.dir, l, listed.Name, listed.Path))
			if err == nil && indexOf(slate, listed.Name) >= 0 {
				err = errors.New("it is in the slate twice")
			}
			if err != nil {
				lacks = append(lacks, fmt.Sprintf("skill %s: %v", listed.Name, err))
				continue
			}
			slate.Entries = append(slate.Entries, tasks.Entry{Skill: found, Category: group.category})
		}
	}
	if lacks != nil {
		return slate, errors.New(strings.Join(lacks, "; "))
	}
	if l.hasOrderFile && len(l.shown) == 0 {
		return slate, errors.New("its benchmark's order file lacks it, and may be cut short")
	}
	for _, shown := range l.shown {
		slate.Order = append(slate.Order, indexOf(slate, shown.name()))
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(slate.Order))); distinct != nil &&
		(distinct[0] < 0 || len(distinct) != len(slate.Entries) || len(distinct) != len(slate.Order)) {
		return slate, errors.New("its order file has other skills than its manifest")
	}
	return slate, nil
}

func indexOf(slate tasks.Slate, name string) int {
	return slices.IndexFunc(slate.Entries, func(e tasks.Entry) bool { return e.ID == name })
}

func (p placed) name() string { return cmp.Or(p.Name, path.Base(p.Path)) }

// folders lists where a skill may be. The pack's paths are those of the authors' machine, so only their ends hold here.
func (s *set) folders(pack string, l *listing, name, written string) []string {
	var shown string
	if at := slices.IndexFunc(l.shown, func(p placed) bool { return p.name() == name }); at >= 0 {
		shown = l.shown[at].Path
	}
	folders := []string{filepath.Join(s.dir, "skills", name)}
	for _, theirs := range []string{shown, s.frozen[name]} {
		if base := path.Base(theirs); isName(base) {
			folders = append(folders, filepath.Join(s.dir, "skills", base))
		}
	}
	for _, theirs := range []string{shown, written} {
		if _, end, found := strings.Cut("/"+theirs, "/"+librariesDir+"/"); found && filepath.IsLocal(end) {
			folders = append(folders, filepath.Join(pack, librariesDir, end))
		}
	}
	return append(folders, filepath.Join(pack, librariesDir, "merged", name))
}

// skill loads the first of the folders that is there.
func (s *sources) skill(name string, folders []string) (*skill.Skill, error) {
	if !isName(name) {
		return nil, errors.New("that is no folder's name")
	}
	at := slices.IndexFunc(folders, isDir)
	if at < 0 {
		return nil, errors.New("the pack has no folder of it")
	}
	key := [2]string{folders[at], name}
	if s.skills[key] != nil {
		return s.skills[key], nil
	}
	loaded, err := skill.LoadFolder(folders[at])
	if err != nil {
		return nil, err
	}
	if loaded.ID = name; s.options.AsPublished {
		addReadme(loaded)
	}
	if _, err := loaded.Files(); err != nil {
		return nil, err
	}
	s.skills[key] = loaded
	return loaded, nil
}

// addReadme gives a skill with no README.md its own text under that name, which the paper's models have learnt to read.
func addReadme(s *skill.Skill) {
	own := s.Files
	s.Files = sync.OnceValues(func() (sandbox.Tree, error) {
		files, err := own()
		with := sandbox.Tree{"README.md": {Data: s.Text}}
		maps.Copy(with, files)
		return with, err
	})
}
