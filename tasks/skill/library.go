package skill

import (
	"errors"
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
	_, err := s.Files()
	l.breaking.Lock()
	defer l.breaking.Unlock()
	if err != nil && !slices.ContainsFunc(l.Broken, func(b Broken) bool { return b.Path == s.Path }) {
		l.Broken = append(l.Broken, Broken{s.Path, err})
	}
	return err == nil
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
	if info, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("skills: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("skills: %s is a file; name the folder that holds it", dir)
	}
	found := finder{seen: map[string]bool{}}
	found.walk(dir, 0)
	if len(found.seen) > maxFolders {
		return nil, fmt.Errorf("skills: %s has over %d folders", dir, maxFolders)
	}
	if len(found.paths)+len(found.broken) == 0 {
		return nil, fmt.Errorf("skills: no %s under %s", FileName, dir)
	}
	loaded := make([]*Skill, len(found.paths))
	errs := make([]error, len(found.paths))
	iter.ForEachIdx(found.paths, func(i int, path *string) { loaded[i], errs[i] = loadFile(*path) })
	for i, err := range errs {
		if err != nil {
			found.fail(found.paths[i], err)
		}
	}
	loaded = slices.DeleteFunc(loaded, func(s *Skill) bool { return s == nil })
	qualifyDuplicates(loaded, dir)
	library := NewLibrary(loaded)
	library.Broken = found.broken
	return library, nil
}

type finder struct {
	paths  []string
	broken []Broken
	seen   map[string]bool // real paths: libraries are often folders of links, which may loop
}

func (f *finder) fail(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	f.broken = append(f.broken, Broken{path, err})
}

func (f *finder) walk(dir string, depth int) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	if f.seen[resolved] || len(f.seen) > maxFolders {
		return
	}
	f.seen[resolved] = true
	entries, listErr := os.ReadDir(dir)
	if err = errors.Join(err, listErr); err == nil && depth > maxDepth {
		err = fmt.Errorf("nested over %d folders deep", maxDepth)
	}
	if err != nil {
		f.fail(dir, err)
		return
	}
	if main := mainFile(entries); main != "" {
		f.paths = append(f.paths, filepath.Join(dir, main))
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if isFolder(path, entry) && !slices.Contains([]string{".git", "node_modules", "__MACOSX"}, entry.Name()) {
			f.walk(path, depth+1)
		}
	}
}

func isFolder(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// mainFile returns a folder's SKILL.md in whatever case it is spelled. The listing's order puts capitals first.
func mainFile(entries []fs.DirEntry) string {
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), FileName) && !entry.IsDir() {
			return entry.Name()
		}
	}
	return ""
}

// LoadFolder reads the one skill whose folder is dir.
func LoadFolder(dir string) (*Skill, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	main := mainFile(entries)
	if main == "" {
		return nil, fmt.Errorf("%s has no %s", dir, FileName)
	}
	s, err := loadFile(filepath.Join(dir, main))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, main), err)
	}
	return s, nil
}

func loadFile(path string) (*Skill, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxTextBytes:
		return nil, fmt.Errorf("%d bytes, over the limit of %d", info.Size(), maxTextBytes)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	s, err := Parse(filepath.Base(dir), data)
	if err != nil {
		return nil, err
	}
	s.Path, s.Files = path, s.withText(folder(dir).read)
	return s, nil
}

// qualifyDuplicates renames the skills whose folders have one name after their paths within the library.
func qualifyDuplicates(skills []*Skill, root string) {
	holders := map[string]int{}
	for _, s := range skills {
		holders[s.ID]++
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
