// Package eval turns requests into trials, in parallel.
package eval

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"slices"

	"github.com/sourcegraph/conc"
	"github.com/sourcegraph/conc/pool"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
)

// A Player is a policy under the name that its trials carry, and the routers that serve it.
type Player struct {
	Name     string
	Policy   policy.Policy
	Router   policy.Router
	Reranker policy.Router
	Cache    Cache // if the policy has one, which other players may share
}

// A Cache is memory that a policy keeps from trial to trial.
type Cache interface{ Reset() }

// A Request asks for one trial.
type Request struct {
	Player    *Player
	Task      *tasks.Task
	Condition Condition
	Repeat    int
	Draw      int // of the slate's order; 0 is the protocol's
}

// Key names the trial.
func (r Request) Key() record.Key {
	return record.Key{Policy: r.Player.Name, Condition: string(r.Condition), Benchmark: r.Task.Benchmark, Task: r.Task.ID, Repeat: r.Repeat}
}

// played is the task as the player gets it: only a reference policy has the solution.
func (r Request) played() *tasks.Task {
	if _, solves := r.Player.Policy.(Reference); !solves {
		return r.Task
	}
	task := *r.Task
	task.Reference = true
	return &task
}

// A Reference is a policy that plays a task's own solution.
type Reference interface{ PlaysSolution() }

// A Runner runs trials.
type Runner struct {
	Sandbox  sandbox.Start
	Settings agent.Settings
	Seed     uint64
	Jobs     int
	Budget   *policy.Budget                   // once it is spent no trial starts, and those under way finish
	Logf     func(format string, args ...any) // told of each error

	routes routes
}

const (
	// attempts is how often a trial that ends in an error is run. A graded one is never run again.
	attempts = 3
	// Nothing but errors on errorStreak tasks in a row stops a run: whatever is wrong is not the tasks' own.
	errorStreak = 5
)

// Run yields each trial as it ends, in no set order; one that could not be run has the status error.
// If it stops early, its last yield is the error that says why, and trials under way are dropped.
func (r *Runner) Run(ctx context.Context, requests []Request) iter.Seq2[record.Trial, error] {
	return func(yield func(record.Trial, error) bool) {
		ctx, stop := context.WithCancelCause(ctx)
		ended := make(chan record.Trial, r.Jobs)
		var feeder conc.WaitGroup
		feeder.Go(func() { r.feed(ctx, requests, ended) })
		defer feeder.Wait()
		defer stop(nil)

		failing, left, positions := streak{}, len(requests), positionsOf(requests)
		for trial := range ended {
			if !yield(trial, nil) {
				return
			}
			errorIsOwn := requests[positions[trial.Key]].played().Obstructed() != nil
			if left--; !errorIsOwn && failing.add(trial) == errorStreak {
				stop(fmt.Errorf("stopped after errors on %d tasks in a row; the last: %s", errorStreak, trial.Detail))
			}
		}
		if left > 0 && ctx.Err() != nil {
			yield(record.Trial{}, context.Cause(ctx))
		} else if left > 0 && r.Budget.Exhausted() {
			yield(record.Trial{}, fmt.Errorf("the token budget is spent (%d of %d), with %d trials left", r.Budget.Spent(), r.Budget.Limit, left))
		}
	}
}

// A streak is the tasks that have had errors since a trial was last graded.
type streak map[[2]string]bool

func (s streak) add(trial record.Trial) (length int) {
	if s[[2]string{trial.Benchmark, trial.Task}] = true; trial.Status != record.Error {
		clear(s)
	}
	return len(s)
}

// All returns the requests' trials, in their order. No two requests may have one key.
func (r *Runner) All(ctx context.Context, requests []Request) ([]record.Trial, error) {
	trials, positions := make([]record.Trial, len(requests)), positionsOf(requests)
	for trial, err := range r.Run(ctx, requests) {
		if err != nil {
			return nil, err
		}
		trials[positions[trial.Key]] = trial
	}
	return trials, nil
}

func positionsOf(requests []Request) map[record.Key]int {
	positions := make(map[record.Key]int, len(requests))
	for i, request := range requests {
		positions[request.Key()] = i
	}
	return positions
}

func (r *Runner) feed(ctx context.Context, requests []Request, ended chan<- record.Trial) {
	defer close(ended)
	workers := pool.New().WithMaxGoroutines(r.Jobs)
	defer workers.Wait()
	for _, request := range requests {
		if ctx.Err() != nil {
			return
		}
		workers.Go(func() {
			if r.Budget.Exhausted() {
				return
			}
			if trial := r.trial(ctx, request); ctx.Err() == nil {
				select {
				case ended <- trial:
				case <-ctx.Done():
				}
			}
		})
	}
}

func (r *Runner) trial(ctx context.Context, request Request) record.Trial {
	retries := 0
	for attempt := 1; ; attempt++ {
		trial, err := r.attempt(ctx, request)
		retries += trial.Retries
		trial.Key, trial.Retries = request.Key(), retries
		if err == nil || ctx.Err() != nil {
			return trial
		}
		if attempt == attempts || isLasting(err) {
			r.Logf("%s: error: %v", trial.Key, err)
			trial.Status, trial.Detail = record.Error, err.Error()
			return trial
		}
		r.Logf("%s: starting again (%d of %d): %v", trial.Key, attempt+1, attempts, err)
	}
}

// isLasting reports an error that trying again cannot mend. An overflow that comes this far is a router's or a judge's.
func isLasting(err error) bool {
	lasting := []error{policy.ErrRefused, policy.ErrOverflow, tasks.ErrCannotRun, sandbox.ErrUnsupported}
	return slices.ContainsFunc(lasting, func(kind error) bool { return errors.Is(err, kind) })
}

func (r *Runner) attempt(ctx context.Context, request Request) (record.Trial, error) {
	episode := r.Episode(request)
	if !request.Condition.routed() || episode.Task.Obstructed() != nil {
		return episode.Run(ctx, r.Sandbox)
	}
	choice, err := r.routes.choose(ctx, request, episode.Offer.Skills)
	if err != nil {
		return record.Trial{}, fmt.Errorf("the router: %w", err)
	}
	episode.Offer.Skills = slices.DeleteFunc(episode.Offer.Skills, func(entry tasks.Entry) bool { return entry.ID != choice.Skill })
	trial, err := episode.Run(ctx, r.Sandbox)
	trial.Routed = choice
	return trial, err
}

// Episode is what a request comes to, before any router has chosen.
func (r *Runner) Episode(request Request) agent.Episode {
	// The seed leaves out the policy and the condition, so that the trials to be compared share their luck.
	seed := fnv.New64a()
	fmt.Fprintf(seed, "%d/%s/%s/%d", r.Seed, request.Task.Benchmark, request.Task.ID, request.Repeat)
	return agent.Episode{
		Settings: r.Settings, Task: request.played(), Policy: request.Player.Policy, Seed: seed.Sum64(),
		Offer: request.Condition.offer(request.Task.Slate.Shuffled(request.Draw)),
	}
}

// LongestEpisode returns the episode whose opening messages are the longest. There must be a request.
func (r *Runner) LongestEpisode(requests []Request) (longest agent.Episode) {
	most := -1
	for _, request := range requests {
		if request.Repeat > 0 {
			continue
		}
		episode := r.Episode(request)
		if opening := episode.Opening(); len(opening[0].Content)+len(opening[1].Content) > most {
			longest, most = episode, len(opening[0].Content)+len(opening[1].Content)
		}
	}
	return longest
}
