package cases

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// Offered returns the skills that an agent may choose, in the library's order and with their descriptions uncut.
func Offered(library *skill.Library) ([]*skill.Skill, error) {
	var offered []*skill.Skill
	for _, s := range library.AllUsable() {
		if !s.Manual {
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
	places         map[string]int // of those offered, by ID
}

func newShelf(library *skill.Library) (*shelf, error) {
	offered, err := Offered(library)
	s := &shelf{whole: library, offered: skill.NewLibrary(offered), places: make(map[string]int, len(offered))}
	for place, each := range offered {
		s.places[each.ID] = place
	}
	return s, err
}

// wanted checks a case's skills, and returns them sorted.
func (s *shelf) wanted(names []value) (ids []string, err error) {
	for _, name := range names {
		switch _, offered := s.places[name.text]; {
		case strings.EqualFold(name.text, None) && len(names) > 1:
			return nil, name.errorf("%s cannot be one of several alternatives", None)
		case strings.EqualFold(name.text, None):
		case !offered:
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
	return name.errorf("no skill %.80q in the library; the nearest is %q", name.text, nearest(name.text, append(slices.Sorted(maps.Keys(s.places)), None)))
}

// slate shows skills in the library's order, which an edit to one of them does not disturb. Any that is not wanted is misleading.
func (s *shelf) slate(task *tasks.Task, wanted []string, size int) tasks.Slate {
	shown := s.offered.Skills
	if size > 0 {
		shown = s.narrowed(task.Prompt, wanted, size)
	}
	slate := tasks.Slate{Key: task.OrderKey(), Entries: make([]tasks.Entry, len(wanted), len(shown)), Order: make([]int, len(shown))}
	for position, each := range shown {
		if at := slices.Index(wanted, each.ID); at >= 0 {
			slate.Order[position], slate.Entries[at] = at, tasks.Entry{Skill: each, Category: record.Oracle}
		} else {
			slate.Order[position], slate.Entries = len(slate.Entries), append(slate.Entries, tasks.Entry{Skill: each, Category: record.Misleading})
		}
	}
	return slate
}

// narrowed returns the skills that are wanted and the best matches for the prompt, so many in all.
func (s *shelf) narrowed(prompt string, wanted []string, size int) (shown []*skill.Skill) {
	kept := map[int]bool{}
	for _, id := range wanted {
		kept[s.places[id]] = true
	}
	for _, near := range s.offered.Best(prompt, size) {
		if len(kept) < size {
			kept[s.places[near.ID]] = true
		}
	}
	for _, place := range slices.Sorted(maps.Keys(kept)) {
		shown = append(shown, s.offered.Skills[place])
	}
	return shown
}
