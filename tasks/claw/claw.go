// Package claw loads and runs the tasks of a Claw-Eval repository.
//
// The agent's container has the task's files and nothing else. The mock services run in a second one, behind a gateway
// on the host that records each call. Checks of the workspace, and grader.py, each get a new container afterwards.
package claw

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"skillslate/tasks"
)

// Benchmark is the protocol's key for these tasks.
const Benchmark = "claw"

const (
	workdir  = "/workspace"
	passMark = 0.75

	// The folders of a repository.
	tasksFolder    = "tasks"
	servicesFolder = "mock_services"
	packageFolder  = "src/claw_eval"
)

// Options are the user's.
type Options struct {
	Judge     Judge  // nil for none
	JudgeName string // of its model
	Image     string // in place of the one that is built
	// OwnGraders grades every task by its grader.py, as Claw-Eval does.
	// Otherwise that is for tasks with no scoring components, as in the protocol.
	OwnGraders bool
}

// A Repository is a folder with tasks/, mock_services/ and src/claw_eval/. It is for one goroutine; its tasks are for all.
type Repository struct {
	dir     string
	options Options
	ids     []string // sorted
	folders map[string]*folder
}

// Holds reports whether dir is a repository, its folder of tasks, or one task.
func Holds(dir string) bool {
	_, _, found := locate(dir)
	return found
}

// locate returns the repository that dir belongs to, and the task if it is one.
func locate(dir string) (root, id string, found bool) {
	dir, err := filepath.Abs(dir)
	switch {
	case err != nil:
	case isTask(dir):
		return filepath.Dir(filepath.Dir(dir)), filepath.Base(dir), true
	case len(tasksIn(filepath.Join(dir, tasksFolder))) > 0:
		return dir, "", true
	case len(tasksIn(dir)) > 0:
		return filepath.Dir(dir), "", true
	}
	return "", "", false
}

// isTask asks for the grader too, since other formats have a task.yaml.
func isTask(dir string) bool {
	_, noManifest := os.Stat(filepath.Join(dir, manifestName))
	_, noGrader := os.Stat(filepath.Join(dir, graderName))
	return noManifest == nil && noGrader == nil
}

// tasksIn lists the folders with a task.yaml, if any of them is a whole task.
func tasksIn(dir string) (ids []string) {
	manifests, _ := fs.Glob(os.DirFS(dir), "*/"+manifestName) // its only error is a bad pattern
	for _, name := range manifests {
		ids = append(ids, path.Dir(name))
	}
	if !slices.ContainsFunc(ids, func(id string) bool { return isTask(filepath.Join(dir, id)) }) {
		return nil
	}
	return ids
}

// Open opens the repository in dir.
func Open(dir string, options Options) (*Repository, error) {
	ids := tasksIn(filepath.Join(dir, tasksFolder))
	if len(ids) == 0 {
		return nil, fmt.Errorf("%s is no Claw-Eval repository: it has no %s/NAME/ with a %s and a %s", dir, tasksFolder, manifestName, graderName)
	}
	slices.Sort(ids)
	return &Repository{dir: dir, options: options, ids: ids, folders: map[string]*folder{}}, nil
}

// Load returns the tasks of a folder that [Holds] some.
func Load(dir string, options Options) (all []*tasks.Task, err error) {
	root, only, found := locate(dir)
	if !found {
		root = dir
	}
	r, err := Open(root, options)
	if err != nil {
		return nil, err
	}
	ids := r.ids
	if only != "" {
		ids = []string{only}
	}
	for _, id := range ids {
		task, err := r.Task(id)
		if err != nil {
			return nil, err
		}
		all = append(all, task)
	}
	return all, nil
}

// Task loads one task, without a slate. What it lacks in order to run is in its Obstacles.
func (r *Repository) Task(id string) (*tasks.Task, error) {
	file := filepath.Join(r.dir, tasksFolder, id, manifestName)
	if !r.has(id) {
		return nil, fmt.Errorf("%s: %w", file, fs.ErrNotExist)
	}
	m, err := readManifest(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	d := &driver{id: id, manifest: m, options: r.options, python: r.options.OwnGraders || len(m.Components) == 0}
	task := &tasks.Task{
		Benchmark: Benchmark, ID: id, Family: m.Category, Level: m.Difficulty,
		Prompt: m.Prompt.Text, Notes: m.notes(), Workdir: workdir, Driver: d,
		Limits: tasks.Limits{
			Turns: m.Environment.Turns, Time: time.Duration(m.Environment.Seconds) * time.Second,
			MaxTokens: 8192, CallsPerTurn: 5, ResultChars: 16000,
		},
	}
	for _, feature := range m.unsupported() {
		task.Obstacles = append(task.Obstacles, "it needs "+feature+", which is not supported")
	}
	if len(task.Obstacles) > 0 {
		return task, nil
	}
	err = r.gather(d)
	if _, lacks := errors.AsType[missing](err); lacks {
		task.Obstacles = append(task.Obstacles, err.Error())
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Dir(file), err)
	}
	if NeedsJudge(task) && r.options.Judge == nil {
		task.Obstacles = append(task.Obstacles, "it needs a judge; name one with --judge")
	}
	return task, nil
}

func (r *Repository) has(id string) bool {
	_, found := slices.BinarySearch(r.ids, id)
	return found
}

// NeedsJudge reports whether a task is one of this package's whose score rests on a judge.
func NeedsJudge(task *tasks.Task) bool {
	d, ours := task.Driver.(*driver)
	return ours && d.needsJudge()
}
