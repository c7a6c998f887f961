package tasks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"skillslate/results/record"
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

var categories = []record.Category{record.Oracle, record.Misleading, record.Relevant, record.Irrelevant}

// A SlateFile is a slate.json.
type SlateFile struct {
	Benchmark string        `json:"benchmark"`
	Task      string        `json:"task"`
	Prompt    string        `json:"prompt_hash,omitempty"` // of the prompt that the slate was made for
	Frozen    string        `json:"frozen,omitempty"`      // the hash that its skills must have
	Skills    []ListedSkill `json:"skills"`
	Notes     []string      `json:"notes,omitempty"` // for a reviewer
}

// A ListedSkill is an [Entry] as a file names it.
type ListedSkill struct {
	record.Offer
	Fault  string `json:"fault,omitempty"`
	Writer string `json:"writer,omitempty"`
}

// A SlateFolder keeps slates as plain files. It is safe for concurrent use, on different tasks.
type SlateFolder struct {
	Dir    string
	loaded sync.Map // a func() (*skill.Skill, error) for each skill's folder, so that slates share their skills
	saving sync.Mutex
}

// UseSlates gives each task its slate from a folder that `slate build` made. A task that has none there is an error.
func UseSlates(dir string, all []*Task) error {
	folder := &SlateFolder{Dir: dir}
	if _, err := os.Stat(filepath.Join(dir, tasksFolder)); err != nil {
		return fmt.Errorf("%s is not a folder of slates: %w", dir, err)
	}
	if missing := slices.DeleteFunc(slices.Clone(all), folder.Has); len(missing) > 0 {
		return fmt.Errorf("%d of %d tasks have no slate in %s, the first at %s; make them with harness slate build",
			len(missing), len(all), dir, folder.path(missing[0]))
	}
	for _, task := range all {
		slate, err := folder.Load(task)
		if err != nil {
			return err
		}
		task.Slate = slate
	}
	return nil
}

// TaskDir is the folder of a task's slate.
func (f *SlateFolder) TaskDir(task *Task) string {
	escape := func(name string) string {
		if name = url.QueryEscape(name); strings.HasPrefix(name, ".") {
			return "%2E" + name[1:]
		}
		return name
	}
	return filepath.Join(f.Dir, tasksFolder, escape(task.Benchmark), escape(task.ID))
}

func (f *SlateFolder) path(task *Task) string { return filepath.Join(f.TaskDir(task), slateFileName) }

func (f *SlateFolder) skillDir(task *Task, offer record.Offer) string {
	if offer.Category == record.Oracle || offer.Category == record.Misleading {
		return filepath.Join(f.TaskDir(task), ownFolder, offer.Skill)
	}
	return filepath.Join(f.Dir, libraryFolder, offer.Skill)
}

// Has reports whether the folder has a slate for the task, sound or not.
func (f *SlateFolder) Has(task *Task) bool {
	_, err := os.Stat(f.path(task))
	return !errors.Is(err, fs.ErrNotExist)
}

// Load reads a task's slate. It refuses one that was made for another prompt, or has changed since it was frozen.
func (f *SlateFolder) Load(task *Task) (Slate, error) {
	_, slate, err := f.load(task)
	return slate, err
}

func (f *SlateFolder) load(task *Task) (file SlateFile, slate Slate, err error) {
	data, err := os.ReadFile(f.path(task))
	if err != nil {
		return file, slate, err
	}
	if file, err = parseSlateFile(data); err == nil {
		slate.Entries, err = f.entries(task, file)
	}
	if err != nil {
		return file, slate, fmt.Errorf("%s: %w", f.path(task), err)
	}
	slate.Key = task.OrderKey()
	return file, slate, nil
}

// OrderKey is the key of the task's slate, or for a task that has none, the protocol's.
func (t *Task) OrderKey() string { return cmp.Or(t.Slate.Key, ShuffleKey(false, t.Benchmark, t.ID)) }

func promptHash(task *Task) string {
	hash, _ := digest(strings.Fields(task.Prompt)) // strings always encode
	return hash
}

func (f *SlateFolder) entries(task *Task, file SlateFile) (entries []Entry, err error) {
	if file.Benchmark != task.Benchmark || file.Task != task.ID {
		return nil, fmt.Errorf("it is the slate of %s/%s, not of %s/%s", file.Benchmark, file.Task, task.Benchmark, task.ID)
	}
	if file.Prompt != "" && file.Prompt != promptHash(task) {
		return nil, errors.New("it was made for another prompt than the task now has; build it again, or delete its prompt_hash if it still fits")
	}
	for _, listed := range file.Skills {
		dir := f.skillDir(task, listed.Offer)
		load, _ := f.loaded.LoadOrStore(dir, sync.OnceValues(func() (*skill.Skill, error) { return skill.LoadFolder(dir) }))
		s, err := load.(func() (*skill.Skill, error))()
		if err != nil {
			return nil, err
		}
		entries = append(entries, Entry{Skill: s, Category: listed.Category, Fault: listed.Fault, Writer: listed.Writer})
	}
	if file.Frozen == "" {
		return entries, nil
	}
	hash, err := Slate{Entries: entries}.Digest()
	if err == nil && hash != file.Frozen {
		err = errors.New("the slate or one of its skills has changed since it was frozen; undo that, or delete its frozen line")
	}
	return entries, err
}

// parseSlateFile returns the skills by category, each in the file's order.
func parseSlateFile(data []byte) (file SlateFile, err error) {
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
	if decoder.More() {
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
