package slates

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// The names in a folder of slates, which holds all that its slates need:
//
//	tasks/BENCHMARK/TASK/slate.json
//	tasks/BENCHMARK/TASK/skills/NAME/    the oracle and the misleading skills
//	library/NAME/                        the relevant and the irrelevant, which tasks share
const (
	slateFileName = "slate.json"
	tasksFolder   = "tasks"
	ownFolder     = "skills"
	libraryFolder = "library"
)

// maxFileBytes is far above any real slate.json.
const maxFileBytes = 4 << 20

var categories = []record.Category{record.Oracle, record.Misleading, record.Relevant, record.Irrelevant}

// A File is a slate.json.
type File struct {
	Benchmark string        `json:"benchmark"`
	Task      string        `json:"task"`
	Prompt    string        `json:"prompt_hash,omitempty"` // of the prompt that the slate was made for
	Frozen    string        `json:"frozen,omitempty"`      // the hash that its skills must have
	Skills    []ListedSkill `json:"skills"`
	Notes     []string      `json:"notes,omitempty"` // for a reviewer
}

// A ListedSkill is a [tasks.Entry] as a file names it.
type ListedSkill struct {
	record.Offer
	Fault  string `json:"fault,omitempty"`
	Writer string `json:"writer,omitempty"`
}

// A slateFolder keeps slates as plain files. It is safe for concurrent use, on different tasks.
type slateFolder struct {
	dir    string
	loaded sync.Map // a func() (*skill.Skill, error) for each skill's folder, so that slates share their skills
	saving sync.Mutex
}

// Use gives each task its slate from a folder that `slate build` made. A task that has none there is an error.
func Use(dir string, all []*tasks.Task) error {
	folder := &slateFolder{dir: dir}
	if _, err := os.Stat(filepath.Join(dir, tasksFolder)); err != nil {
		return fmt.Errorf("%s is not a folder of slates: %w", dir, err)
	}
	if missing := slices.DeleteFunc(slices.Clone(all), folder.has); len(missing) > 0 {
		return fmt.Errorf("%d of %d tasks have no slate in %s, the first at %s; make them with harness slate build",
			len(missing), len(all), dir, folder.path(missing[0]))
	}
	for _, task := range all {
		_, slate, err := folder.load(task)
		if err != nil {
			return err
		}
		task.Slate = slate
	}
	return nil
}

// taskDir is the folder of a task's slate.
func (f *slateFolder) taskDir(task *tasks.Task) string {
	escape := func(name string) string {
		if name = url.QueryEscape(name); strings.HasPrefix(name, ".") {
			return "%2E" + name[1:]
		}
		return name
	}
	return filepath.Join(f.dir, tasksFolder, escape(task.Benchmark), escape(task.ID))
}

func (f *slateFolder) path(task *tasks.Task) string {
	return filepath.Join(f.taskDir(task), slateFileName)
}

func (f *slateFolder) skillDir(task *tasks.Task, offer record.Offer) string {
	if offer.Category == record.Oracle || offer.Category == record.Misleading {
		return filepath.Join(f.taskDir(task), ownFolder, offer.Skill)
	}
	return filepath.Join(f.dir, libraryFolder, offer.Skill)
}

// has reports whether the folder has a slate for the task, sound or not.
func (f *slateFolder) has(task *tasks.Task) bool {
	_, err := os.Stat(f.path(task))
	return !errors.Is(err, fs.ErrNotExist)
}

// load reads a task's slate. It refuses one that was made for another prompt, or has changed since it was frozen.
func (f *slateFolder) load(task *tasks.Task) (file File, slate tasks.Slate, err error) {
	data, err := skill.ReadBytes(f.path(task), maxFileBytes)
	if err == nil {
		file, err = parseFile(data)
	}
	if err == nil {
		slate.Entries, err = f.entries(task, file)
	}
	if err != nil {
		return file, slate, fmt.Errorf("%s: %w", f.path(task), err)
	}
	slate.Key = task.OrderKey()
	return file, slate, nil
}

func (f *slateFolder) entries(task *tasks.Task, file File) (entries []tasks.Entry, err error) {
	if file.Benchmark != task.Benchmark || file.Task != task.ID {
		return nil, fmt.Errorf("it is the slate of %s/%s, not of %s/%s", file.Benchmark, file.Task, task.Benchmark, task.ID)
	}
	if file.Prompt != "" && file.Prompt != task.PromptHash() {
		return nil, errors.New("it was made for another prompt than the task now has; build it again, or delete its prompt_hash if it still fits")
	}
	for _, listed := range file.Skills {
		dir := f.skillDir(task, listed.Offer)
		load, _ := f.loaded.LoadOrStore(dir, sync.OnceValues(func() (*skill.Skill, error) { return skill.LoadFolder(dir) }))
		s, err := load.(func() (*skill.Skill, error))()
		if err != nil {
			return nil, err
		}
		entries = append(entries, tasks.Entry{Skill: s, Category: listed.Category, Fault: listed.Fault, Writer: listed.Writer})
	}
	if file.Frozen == "" {
		return entries, nil
	}
	hash, err := tasks.Slate{Entries: entries}.Digest()
	if err == nil && hash != file.Frozen {
		err = errors.New("the slate or one of its skills has changed since it was frozen; undo that, or delete its frozen line")
	}
	return entries, err
}

// parseFile returns the skills by category, each in the file's order.
func parseFile(data []byte) (file File, err error) {
	text, err := skill.DecodeText(data)
	if err != nil {
		return file, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+strings.Count(text[:syntax.Offset], "\n"), err)
		}
		return file, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return file, errors.New("there is text after the slate's closing brace")
	}
	seen, oracles := map[string]bool{}, 0
	for i := range file.Skills {
		listed := &file.Skills[i]
		listed.Category = record.Category(strings.ToLower(string(listed.Category)))
		switch name := listed.Skill; {
		case !slices.Contains(categories, listed.Category):
			return file, fmt.Errorf("the category %q of %q is not one of %v", listed.Category, name, categories)
		case !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, `/\`):
			return file, fmt.Errorf("the skill %q is not the name of a folder", name)
		case seen[name]:
			return file, fmt.Errorf("the skill %q is listed twice", name)
		case listed.Category == record.Oracle:
			oracles++
		}
		seen[listed.Skill] = true
	}
	if oracles != 1 {
		return file, fmt.Errorf("a slate has one oracle, and this has %d", oracles)
	}
	slices.SortStableFunc(file.Skills, func(a, b ListedSkill) int {
		return slices.Index(categories, a.Category) - slices.Index(categories, b.Category)
	})
	return file, nil
}
