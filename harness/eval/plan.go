package eval

import (
	"context"
	"fmt"

	"github.com/sourcegraph/conc/iter"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/tasks"
)

// A Plan is the trials that each player of a run has.
type Plan struct {
	Tasks      []tasks.Planned
	Shard      record.Shard
	Conditions []Condition
	Reshuffle  bool
}

// Requests lists a player's trials. A task's are together, so that its prompts find a server's cache warm.
func (p Plan) Requests(player *Player) []Request {
	var requests []Request
	for position, planned := range p.Tasks {
		if !p.Shard.Has(position) {
			continue
		}
		for _, condition := range p.Conditions {
			for repeat := range planned.Repeats {
				request := Request{Player: player, Task: planned.Task, Condition: condition, Repeat: repeat}
				if p.Reshuffle {
					request.Draw = repeat
				}
				requests = append(requests, request)
			}
		}
	}
	return requests
}

// TaskInfos describes the tasks for run.json.
func (p Plan) TaskInfos() ([]record.TaskInfo, error) {
	return iter.MapErr(p.Tasks, func(planned *tasks.Planned) (info record.TaskInfo, err error) {
		info = record.TaskInfo{Benchmark: planned.Benchmark, Task: planned.ID, Repeats: planned.Repeats}
		if info.Content, err = planned.Digest(); err == nil {
			info.Slate, err = planned.Slate.Digest()
		}
		return info, err
	})
}

// Pending returns the requests that a folder has no graded trial for, and takes over its routers' choices.
// Those that ended in errors come last, so that they cannot hold up the rest again.
func (r *Runner) Pending(folder *store.Folder, requests []Request) ([]Request, error) {
	positions := positionsOf(requests)
	statuses := make([]record.Status, len(requests))
	for trial, err := range folder.Trials() {
		if err != nil {
			return nil, err
		}
		at := positions[trial.Key] // the folder holds only trials of this very run
		statuses[at] = trial.Status
		if trial.Routed != nil {
			r.routes.of(requests[at]).choice = trial.Routed
		}
	}
	var pending []Request
	for _, wanted := range []record.Status{"", record.Error} {
		for i, request := range requests {
			if statuses[i] == wanted {
				pending = append(pending, request)
			}
		}
	}
	return pending, nil
}

// Record runs the requests into a folder, calling done as each trial is stored. It empties each cache after the last trial that uses it.
func (r *Runner) Record(ctx context.Context, folder *store.Writer, requests []Request, done func(record.Trial)) error {
	caches, uses := map[string]Cache{}, map[Cache]int{}
	for _, request := range requests {
		caches[request.Player.Name] = request.Player.Cache
		uses[request.Player.Cache]++
	}
	for trial, err := range r.Run(ctx, requests) {
		if err != nil {
			return err
		}
		if err := folder.Append(trial); err != nil {
			return fmt.Errorf("storing a trial: %w", err)
		}
		cache := caches[trial.Policy]
		if uses[cache]--; uses[cache] == 0 && cache != nil {
			cache.Reset()
		}
		done(trial)
	}
	return nil
}
