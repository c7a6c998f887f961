// Package slates makes the slates of any suite, and checks them for near-copies and give-aways.
package slates

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/conc/iter"

	"skillslate/harness/policy"
	"skillslate/harness/policy/endpoint"
	"skillslate/results/store"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// cacheFolder has the lock and the retrievers' answers. Only a build reads it.
const cacheFolder = ".cache"

// Options say how slates are made. Whatever they do not replace of a task's own slate is kept.
type Options struct {
	Library            *skill.Library      // of the relevant and irrelevant skills
	Embedder, Reranker *endpoint.Retriever // either may be nil; BM25 stands in for the first
	QueryPrefix        string              // goes before a task for the embedder
	Seed               uint64              // of the irrelevant skills

	Writer                           *Writer
	RewriteOracle, RewriteMisleading bool

	Jobs int
	Logf func(format string, args ...any)
}

// A Status is what has become of a task's slate.
type Status string

// The statuses.
const (
	Built   Status = "built"
	Kept    Status = "kept"    // it was there already
	Failed  Status = "failed"  // for a reason of the task's own
	Pending Status = "pending" // the build stopped first
	Sound   Status = "sound"
	Flawed  Status = "flawed"
)

// An Outcome is one task's part of a build or a check.
type Outcome struct {
	Benchmark string   `json:"benchmark"`
	Task      string   `json:"task"`
	Status    Status   `json:"status"`
	Oracle    string   `json:"oracle,omitempty"`
	Problems  []string `json:"problems,omitempty"`
}

// A Build holds a folder of slates locked. Its user closes it.
type Build struct {
	Options
	folder    *slateFolder
	tasks     []*tasks.Task
	pending   []*tasks.Task
	retrieval *retrieval
	pin       func() error // writes build.json, once
	unlock    func() error
}

// Begin checks all that can be checked without calling a model.
func Begin(dir string, all []*tasks.Task, options Options) (_ *Build, err error) {
	b := &Build{Options: options, folder: &slateFolder{dir: dir}, tasks: all}
	b.pending = slices.DeleteFunc(slices.Clone(all), b.folder.has)
	settings := options.settings()
	if err := settings.agree(dir); err != nil {
		return nil, err
	}
	if b.Library != nil {
		// A library gathered from many sources has many copies, which would crowd out the rest.
		b.Library = skill.NewLibrary(distinct(b.Library.Skills, func(s *skill.Skill) string { return s.Description }))
		b.Library.Broken = options.Library.Broken
	}
	if err := b.checkMeans(); err != nil {
		return nil, err
	}
	b.pin = sync.OnceValue(func() error { return settings.save(dir) })
	cache := filepath.Join(dir, cacheFolder)
	lock, err := store.Lock(cache)
	if err != nil {
		return nil, err
	}
	b.unlock = lock.Unlock
	if err := os.WriteFile(filepath.Join(cache, ".gitignore"), []byte("*\n"), 0o644); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close frees the folder.
func (b *Build) Close() error { return b.unlock() }

// distinct keeps the first of the skills that have one key.
func distinct(skills []*skill.Skill, key func(*skill.Skill) string) (kept []*skill.Skill) {
	seen := map[string]bool{}
	for _, s := range skills {
		if !seen[key(s)] {
			kept, seen[key(s)] = append(kept, s), true
		}
	}
	return kept
}

func (b *Build) checkMeans() error {
	if b.Library != nil && len(b.Library.Skills) < 2*tasks.PerCategory {
		return fmt.Errorf("a slate needs %d skills from the library, which has %d with different descriptions", 2*tasks.PerCategory, len(b.Library.Skills))
	}
	for _, task := range b.pending {
		if b.Library == nil && len(fillers(task)) == 0 {
			return fmt.Errorf("%s/%s needs relevant and irrelevant skills: name a library with --skills DIR", task.Benchmark, task.ID)
		}
		if b.Writer == nil && b.needsWriter(task) {
			return fmt.Errorf("%s/%s needs skills to be written: name a model with --writer %sMODEL", task.Benchmark, task.ID, endpoint.Prefix)
		}
	}
	return nil
}

// Run makes the slates that the folder lacks, and gives every task the slate that it has there.
// An error is a fault of no one task; slates under way are finished first, since their calls are paid for.
func (b *Build) Run(ctx context.Context) (outcomes []Outcome, err error) {
	outcomes = make([]Outcome, len(b.tasks))
	for i, task := range b.tasks {
		outcomes[i] = Outcome{Benchmark: task.Benchmark, Task: task.ID, Status: Pending}
		if b.folder.has(task) {
			b.adopt(task, &outcomes[i], Kept)
		}
	}
	if len(b.pending) == 0 {
		return outcomes, nil
	}
	b.Logf("building %d of %d slates into %s", len(b.pending), len(b.tasks), b.folder.dir)
	if slices.ContainsFunc(b.pending, b.needsWriter) {
		if err := b.Writer.probe(ctx); err != nil {
			return outcomes, fmt.Errorf("the writer: %w", err)
		}
	}
	if b.Library != nil {
		b.retrieval = &retrieval{Options: b.Options}
		defer func() { err = errors.Join(err, b.retrieval.close()) }()
		if err := b.retrieval.open(ctx, filepath.Join(b.folder.dir, cacheFolder), b.pending); err != nil {
			return outcomes, err
		}
	}
	var done atomic.Int64
	return outcomes, untilError(b.Jobs, b.tasks, func(i int, task *tasks.Task) error {
		if outcomes[i].Status != Pending {
			return nil
		}
		if err := b.build(ctx, task, &outcomes[i]); err != nil {
			return fmt.Errorf("%s/%s: %w", task.Benchmark, task.ID, err)
		}
		b.Logf("%d/%d %s/%s: %s", done.Add(1), len(b.pending), task.Benchmark, task.ID, outcomes[i].Status)
		return nil
	})
}

func (b *Build) build(ctx context.Context, task *tasks.Task, outcome *Outcome) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	d := &draft{Build: b, task: task}
	err := errors.Join(d.compose(ctx), d.close())
	if _, own := errors.AsType[rejection](err); own || errors.Is(err, policy.ErrOverflow) {
		outcome.Status, outcome.Problems = Failed, []string{err.Error()}
		return nil
	}
	if err == nil {
		err = b.pin()
	}
	if err == nil {
		err = b.folder.save(task, d.slate.Entries, d.notes)
	}
	if err == nil {
		b.adopt(task, outcome, Built)
	}
	return err
}

// adopt gives a task its slate as the folder has it.
func (b *Build) adopt(task *tasks.Task, outcome *Outcome, status Status) {
	_, slate, err := b.folder.load(task)
	if err != nil {
		outcome.Status, outcome.Problems = Failed, []string{err.Error()}
		return
	}
	task.Slate, outcome.Status, outcome.Oracle = slate, status, slate.Entries[0].ID
}

// untilError does the items, jobs at a time. After an error it starts no more, and cancels none.
func untilError[T any](jobs int, items []T, do func(i int, item T) error) error {
	var first atomic.Pointer[error]
	iter.Iterator[T]{MaxGoroutines: jobs}.ForEachIdx(items, func(i int, item *T) {
		if first.Load() != nil {
			return
		}
		if err := do(i, *item); err != nil {
			first.CompareAndSwap(nil, &err)
		}
	})
	if err := first.Load(); err != nil {
		return *err
	}
	return nil
}
