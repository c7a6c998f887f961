package harbor

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"skillslate/tasks"
)

// maxDepth is how far below a dataset's folder its tasks are looked for.
const maxDepth = 4

// Holds reports whether a path is a task's folder, or has any below it.
func Holds(dir string) bool {
	found, _ := find(dir, maxDepth)
	return len(found) > 0
}

func isTask(f folder) bool {
	return f.has(manifestFile) || f.has(documentFile) && (f.has(environmentDir) || isDocument(f))
}

// find returns the folders of tasks, in order.
func find(dir string, depth int) (found []string, err error) {
	if isTask(folder(dir)) {
		return []string{dir}, nil
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || depth == 0 {
		return nil, nil //nolint:nilerr // a link to nothing is no task
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err == nil && !strings.HasPrefix(entry.Name(), ".") {
			var below []string
			below, err = find(filepath.Join(dir, entry.Name()), depth-1)
			found = append(found, below...)
		}
	}
	return found, err
}

// Load reads a dataset, or one task. Their benchmark is named after the dataset's folder.
// A task that cannot be read has the cause as its obstacle, unless that goes for them all.
func Load(dir string) ([]*tasks.Task, error) {
	dirs, err := find(dir, maxDepth)
	if err != nil {
		return nil, err
	}
	dataset, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if isTask(folder(dir)) {
		dataset = filepath.Dir(dataset)
	}
	all, errs := make([]*tasks.Task, len(dirs)), make([]error, len(dirs))
	iter.ForEachIdx(dirs, func(i int, dir *string) {
		if all[i], errs[i] = LoadTask(*dir); errs[i] != nil {
			all[i] = &tasks.Task{ID: filepath.Base(*dir), Limits: tasks.ShellLimits, Driver: &plan{Folder: folder(*dir)}, Obstacles: []string{errs[i].Error()}}
		}
	})
	if !slices.Contains(errs, nil) {
		return nil, cmp.Or(append(errs, fmt.Errorf("%s has no %s or %s", dir, manifestFile, documentFile))...)
	}
	return all, name(all, dir, dirs, filepath.Base(dataset))
}

// name puts the tasks in a benchmark, and tells those whose folders share a name apart by their paths.
func name(all []*tasks.Task, top string, dirs []string, benchmark string) error {
	uses := map[string]int{}
	for _, task := range all {
		uses[task.ID]++
	}
	for i, task := range all {
		if uses[task.ID] > 1 {
			relative, err := filepath.Rel(top, dirs[i])
			if err != nil {
				return err
			}
			task.ID = strings.ReplaceAll(filepath.ToSlash(relative), "/", "__")
		}
		task.Benchmark = cmp.Or(task.Benchmark, benchmark)
		task.Slate.Key = task.OrderKey()
	}
	return nil
}

// LoadTask reads the task in a folder, whose name is its ID.
func LoadTask(dir string) (*tasks.Task, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p, err := readPlan(folder(dir))
	if err != nil {
		return nil, err
	}
	first := p.stages[0]
	task := &tasks.Task{
		ID: filepath.Base(absolute), Prompt: first.prompt, Workdir: p.machine.Workdir, Limits: tasks.ShellLimits,
		Driver: p, DriverSolves: p.solved(), Obstacles: p.obstacles(),
	}
	task.Limits.Time = first.Agent.Timeout.duration()
	task.Family, _ = p.manifest.Metadata["category"].(string)
	task.Level, _ = p.manifest.Metadata["difficulty"].(string)
	if task.DriverSolves {
		task.SolutionText, _, _ = p.Folder.read(path.Join(p.solutionDir(first), solveScript), maxTextBytes) // a longer one is of no use to a writer
	}
	own, err := p.loadSkills()
	if err != nil {
		return nil, err
	}
	return task, p.place(task, own)
}
