package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"skillslate/harness/agent"
	"skillslate/harness/policy/scripted"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/sandbox"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
)

var sharedSuite = sync.OnceValues(func() (*tasks.Suite, error) { return builtin.Generate(builtin.Options{Split: builtin.Eval}) })

// plan has the first tasks of the suite.
func plan(t *testing.T, size, repeats int, conditions ...Condition) Plan {
	t.Helper()
	suite, err := sharedSuite()
	if err != nil {
		t.Fatal(err)
	}
	all, err := suite.Plan(tasks.ProtocolAll, repeats)
	if err != nil {
		t.Fatal(err)
	}
	return Plan{Tasks: all[:size], Shard: record.Shard{Count: 1}, Conditions: conditions}
}

func run(t *testing.T, start sandbox.Start, jobs int, requests []Request) (trials []record.Trial, stopped error) {
	runner := &Runner{Sandbox: start, Jobs: jobs, Logf: t.Logf, Settings: agent.Settings{Prompt: agent.DefaultPrompt}}
	for trial, err := range runner.Run(t.Context(), requests) {
		if err != nil {
			return trials, err
		}
		trials = append(trials, trial)
	}
	return trials, nil
}

// restless chooses another skill each time that it is asked.
type restless struct{ asked atomic.Int32 }

func (r *restless) Route(context.Context, string, []tasks.Entry) (int, error) {
	return int(r.asked.Add(1)), nil
}

func TestConditions(t *testing.T) {
	var mounted []string
	lister := func(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
		mounted = append(mounted, fmt.Sprint(len(spec.ReadOnly[tasks.SkillsRoot])))
		return wasmtest.Start(ctx, spec)
	}
	player := &Player{Policy: scripted.Lexical, Router: &restless{}, Reranker: &restless{}}
	trials, _ := run(t, lister, 1, plan(t, 1, 1, Conditions...).Requests(player))
	var got []string
	for i, trial := range trials {
		system := trial.Messages[0].Content
		hasOracle := slices.ContainsFunc(trial.Slate, func(o record.Offer) bool { return o.Category == record.Oracle })
		got = append(got, fmt.Sprintln(trial.Condition, strings.Count(system, "<skill>"), mounted[i], hasOracle && trial.Routed == nil,
			strings.Contains(system, "<skill_selection_instruction>"), strings.Contains(system, "## Step 1"), len(trial.Reads)))
	}
	// advertised, mounted, with the oracle, told to read one, inlined, reads
	const want = `mixed 16 16 true false false 1
read-one 16 16 true true false 1
router 1 1 false false false 1
oracle 1 1 true false false 1
reranker 1 1 false false false 1
preload 0 0 true false true 0
no-skill 0 0 false false false 0
no-oracle 15 15 false false false 1
with-skills 0 0 true false true 0
`
	if strings.Join(got, "") != want {
		t.Errorf("got\n%s", strings.Join(got, ""))
	}
	if trials[3].Status != record.Passed || trials[5].Status != record.Passed {
		t.Errorf("with the oracle advertised: %s; preloaded: %s", trials[3].Status, trials[5].Status)
	}
}

func TestRouterChoosesOnceForEachOrder(t *testing.T) {
	for reshuffle, want := range map[bool]int32{false: 2, true: 8} {
		p, router := plan(t, 2, 4, Router), &restless{}
		p.Reshuffle = reshuffle
		if _, err := run(t, wasmtest.Start, 8, p.Requests(&Player{Policy: scripted.Nop, Router: router})); err != nil || router.asked.Load() != want {
			t.Errorf("reshuffle %v: asked %d times, %v", reshuffle, router.asked.Load(), err)
		}
	}
}

func TestErrorsAreRetriedAndFailuresAreNot(t *testing.T) {
	for _, test := range []struct {
		outage, trials, starts int
		status                 record.Status
	}{{0, 1, 1, record.Failed}, {2, 1, 3, record.Failed}, {3, 1, 3, record.Error}} {
		starts := 0
		flaky := func(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
			if starts++; starts <= test.outage {
				return nil, errors.New("no engine")
			}
			return wasmtest.Start(ctx, spec)
		}
		trials, err := run(t, flaky, 1, plan(t, 1, 1, Mixed).Requests(&Player{Policy: scripted.Nop}))
		if err != nil || starts != test.starts || trials[0].Status != test.status || (trials[0].Reward == nil) != (test.status == record.Error) {
			t.Errorf("%+v: %d starts, %s, %v", test, starts, trials[0].Status, err)
		}
	}
}

func TestOutageStopsTheRun(t *testing.T) {
	down := func(context.Context, sandbox.Spec) (sandbox.Sandbox, error) { return nil, errors.New("no engine") }
	trials, err := run(t, down, 4, plan(t, 100, 1, Mixed).Requests(&Player{Policy: scripted.Nop}))
	if len(trials) < errorStreak || len(trials) > errorStreak+3*4 || err == nil || !strings.Contains(err.Error(), "no engine") {
		t.Errorf("%d trials, then %v", len(trials), err)
	}
}

func TestOneBadTaskDoesNotStopTheRun(t *testing.T) {
	p := plan(t, 2, 2*errorStreak, Mixed)
	bad := *p.Tasks[0].Task
	bad.Setup, p.Tasks[0].Task = "exit 1", &bad
	if trials, err := run(t, wasmtest.Start, 1, p.Requests(&Player{Policy: scripted.Nop})); err != nil || len(trials) != 4*errorStreak {
		t.Errorf("%d trials, then %v", len(trials), err)
	}
}

type cache func()

func (c *cache) Reset() { (*c)() }

func TestACacheIsEmptiedAfterItsLastTrial(t *testing.T) {
	p, stored, emptied := plan(t, 1, 2, NoSkill), 0, []int{}
	note := func() { emptied = append(emptied, stored+1) }
	shared, own := new(cache(note)), new(cache(note))
	var requests []Request
	for i, c := range []Cache{shared, nil, shared, own} {
		requests = append(requests, p.Requests(&Player{Name: fmt.Sprint(i), Policy: scripted.Nop, Cache: c})...)
	}
	folder, err := store.Begin(t.TempDir(), &record.Run{Format: record.Format, Shard: p.Shard})
	if err != nil {
		t.Fatal(err)
	}
	runner := &Runner{Sandbox: wasmtest.Start, Jobs: 1, Logf: t.Logf}
	err = runner.Record(t.Context(), folder, requests, func(record.Trial) { stored++ })
	if err = errors.Join(err, folder.Close()); err != nil || !slices.Equal(emptied, []int{6, 8}) {
		t.Error(emptied, err)
	}
}
