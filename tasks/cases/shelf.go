package cases

import (
	"errors"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// Offered returns the skills that an agent may choose, in the library's order and with their descriptions uncut.
func Offered(library *skill.Library) ([]*skill.Skill, error) {
	var offered []*skill.Skill
	for _, s := range library.Skills {
		if !s.Manual && library.Usable(s) {
			whole := *s
			whole.Uncut, offered = true, append(offered, &whole)
		}
	}
	if offered == nil {
		return nil, errors.New("nothing to run: each skill of the library is broken or marked disable-model-invocation")
	}
	return offered, nil
}

// A shelf is a library as a team's own agent sees it.
type shelf struct {
	whole, offered *skill.Library
	ids            []string // of those offered
}

func newShelf(library *skill.Library) (*shelf, error) {
	offered, err := Offered(library)
	s := &shelf{whole: library, offered: skill.NewLibrary(offered)}
	for _, each := range offered {
		s.ids = append(s.ids, each.ID)
	}
	return s, err
}

// wanted checks a case's skills, and returns them sorted.
func (s *shelf) wanted(names []value) (ids []string, err error) {
	for _, name := range names {
		switch {
		case strings.EqualFold(name.text, None) && len(names) > 1:
			return nil, name.errorf("%s cannot be one of several alternatives", None)
		case strings.EqualFold(name.text, None):
		case !slices.Contains(s.ids, name.text):
			return nil, s.whyNot(name)
		default:
			ids = append(ids, name.text)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

func (s *shelf) whyNot(name value) error {
	for _, known := range s.whole.Skills {
		if known.ID == name.text && known.Manual {
			return name.errorf("%s is marked disable-model-invocation, so it is not offered", known.ID)
		}
		if known.Name == name.text && known.ID != name.text {
			return name.errorf("no skill %q; an agent knows that one by its folder, as %q", name.text, known.ID)
		}
	}
	for _, broken := range s.whole.Broken {
		if broken.Folder() == name.text {
			return name.errorf("%s cannot be used: %w", broken.Path, broken.Err)
		}
	}
	return name.errorf("no skill %.80q in the library; the nearest is %q", name.text, nearest(name.text, append(slices.Clip(s.ids), None)))
}

// slate shows skills in the library's order, which an edit to one of them does not disturb. Any that is not wanted is misleading.
// A size narrows it to those wanted and the best matches for the prompt.
func (s *shelf) slate(task *tasks.Task, wanted []string, size int) tasks.Slate {
	kept := map[string]bool{}
	for _, id := range wanted {
		kept[id] = true
	}
	if size > 0 {
		for _, near := range s.offered.Best(task.Prompt, size) {
			if len(kept) < size {
				kept[near.ID] = true
			}
		}
	}
	slate := tasks.Slate{Key: tasks.ShuffleKey(false, task.Benchmark, task.ID), Entries: make([]tasks.Entry, len(wanted))}
	for _, each := range s.offered.Skills {
		if at := slices.Index(wanted, each.ID); at >= 0 {
			slate.Order, slate.Entries[at] = append(slate.Order, at), tasks.Entry{Skill: each, Category: record.Oracle}
		} else if size == 0 || kept[each.ID] {
			slate.Order = append(slate.Order, len(slate.Entries))
			slate.Entries = append(slate.Entries, tasks.Entry{Skill: each, Category: record.Misleading})
		}
	}
	return slate
}
