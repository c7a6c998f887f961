package skill

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"skillslate/tasks/search"
)

// Limits of a library, well above any real one.
const (
	maxTextBytes = 1 << 20
	maxDepth     = 16
	maxFolders   = 500_000
)

// A Library is a set of skills with distinct IDs.
type Library struct {
	Skills []*Skill
	Broken []Broken

	index    func() *search.Index
	breaking sync.Mutex
}

// Broken is a SKILL.md that could not be loaded, or a folder that could not be searched.
type Broken struct {
	Path string
	Err  error
}

// Folder is the name of the folder that holds the SKILL.md.
func (b Broken) Folder() string { return filepath.Base(filepath.Dir(b.Path)) }

// NewLibrary gathers skills whose IDs are distinct.
func NewLibrary(skills []*Skill) *Library {
	return &Library{Skills: skills, index: sync.OnceValue(func() *search.Index {
		texts := make([]string, len(skills))
		for i, s := range skills {
			texts[i] = s.Summary()
		}
		return search.NewIndex(texts)
	})}
}

// Usable reports whether all of a skill's folder can be read. One that cannot joins Broken.
func (l *Library) Usable(s *Skill) bool {
	err := s.fault()
	if err == nil {
		return true
	}
	l.breaking.Lock()
	defer l.breaking.Unlock()
	if !slices.ContainsFunc(l.Broken, func(b Broken) bool { return b.Path == s.Path }) {
		l.Broken = append(l.Broken, Broken{s.Path, err})
	}
	return false
}

// AllUsable returns the skills that are [Library.Usable].
func (l *Library) AllUsable() []*Skill {
	iter.ForEach(l.Skills, func(s **Skill) { _ = (*s).fault() }) // on all cores; each is then asked again, so that Broken is in order
	return slices.DeleteFunc(slices.Clone(l.Skills), func(s *Skill) bool { return !l.Usable(s) })
}

// A Match is a skill and its BM25 score.
type Match struct {
	*Skill
	Score float64
}

// Search returns the n skills whose names and descriptions best match the query.
func (l *Library) Search(query string, n int) []Match {
	var matches []Match
	for _, hit := range l.index().Top(query, n) {
		matches = append(matches, Match{l.Skills[hit.Text], hit.Score})
	}
	return matches
}

// Best is Search without the scores.
func (l *Library) Best(query string, n int) (best []*Skill) {
	for _, match := range l.Search(query, n) {
		best = append(best, match.Skill)
	}
	return best
}

// Load reads every SKILL.md under dir, at any depth, in the order of their paths. A broken one stops nothing.
func Load(dir string) (*Library, error) {
	library, err := (&walk{parse: parseWhole}).load(dir)
	for i := 0; err == nil && i < len(library.Skills); i++ {
		library.Skills[i].attachFolder()
	}
	return library, err
}

func (w *walk) load(dir string) (*Library, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("skills: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("skills: %s is a file; name the folder that holds it", dir)
	}
	w.enter(filepath.Clean(dir), 0)
	if w.folders.Load() > maxFolders {
		return nil, fmt.Errorf("skills: %s has over %d folders", dir, maxFolders)
	}
	if len(w.skills)+len(w.broken) == 0 {
		return nil, fmt.Errorf("skills: no %s under %s", FileName, dir)
	}
	qualifyDuplicates(w.skills, dir)
	library := NewLibrary(w.skills)
	library.Broken = w.broken
	return library, nil
}

// LoadFolder reads the one skill whose folder is dir.
func LoadFolder(dir string) (*Skill, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	opened, err := openDirectory(nil, "", filepath.Clean(dir))
	if err != nil {
		return nil, err
	}
	defer opened.close()
	main, found := mainFile(opened.entries)
	if !found {
		return nil, fmt.Errorf("%s has no %s", dir, FileName)
	}
	s, err := opened.readSkill(main, filepath.Base(absolute), parseWhole)
	if err != nil {
		return nil, &fs.PathError{Op: "load", Path: filepath.Join(dir, main.name), Err: err}
	}
	s.attachFolder()
	return s, nil
}

// qualifyDuplicates renames the skills whose folders have one name after their paths within the library.
func qualifyDuplicates(skills []*Skill, root string) {
	holders := make(map[string]int, len(skills))
	for _, s := range skills {
		holders[s.ID]++
	}
	if len(holders) == len(skills) {
		return
	}
	taken := map[string]bool{}
	for _, s := range skills {
		if holders[s.ID] == 1 {
			continue
		}
		relative, _ := filepath.Rel(root, filepath.Dir(s.Path)) // the path was joined to root
		base := strings.TrimLeft(strings.ReplaceAll(filepath.ToSlash(relative), "/", "-"), ".")
		if base == "" {
			base = s.ID
		}
		id := base
		for n := 2; taken[id] || holders[id] == 1; n++ {
			id = fmt.Sprintf("%s-%d", base, n)
		}
		s.notef("%d folders are named %q; this one is offered as %q", holders[s.ID], s.ID, id)
		s.ID, taken[id] = id, true
	}
}
