package skill0

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/harness/policy"
	"skillslate/harness/policy/scripted"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/sandbox"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/skill"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func validationTasks(t *testing.T) []*tasks.Task {
	return must(builtin.Generate(builtin.Options{Recurring: true, Terse: true, Split: builtin.Validation}))(t).Tasks()
}

func newRunner(t *testing.T) *eval.Runner {
	return &eval.Runner{Sandbox: wasmtest.Start, Jobs: 2, Logf: t.Logf, Settings: agent.Settings{Prompt: agent.DefaultPrompt}}
}

// marked is a skill each of whose parts can be told by its words.
func marked(name string) *skill.Skill {
	return skill.New(name, "marked-"+name+"-description", "marked-"+name+"-body", sandbox.Tree{"notes.txt": {Data: "marked-" + name + "-notes\n"}})
}

// servedBy returns a copy of a task that has these oracles.
func servedBy(task *tasks.Task, id string, skills ...*skill.Skill) *tasks.Task {
	served := offering(task)
	served.ID = id
	for _, s := range skills {
		served.Slate.Entries = append(served.Slate.Entries, tasks.Entry{Skill: s, Category: record.Oracle})
	}
	return served
}

func TestEachFileIsMeasuredAloneAgainstNone(t *testing.T) {
	all, general := validationTasks(t)[:4], marked("general")
	for i, task := range all {
		all[i] = servedBy(task, task.ID, task.Slate.Entries[0].Skill, general)
	}
	bank := must(BankOf(all))(t)
	measurement := bank.Plan(&eval.Player{Policy: scripted.Lexical}, 1)
	var got []record.Helpfulness
	for i, pairs := range must(measurement.Run(t.Context(), newRunner(t)))(t) {
		got = append(got, Count(bank[i].ID, pairs))
	}
	if fmt.Sprint(got) != "[{bank-reconciliation 2 2 0} {general 4 0 0} {ledger-totals 1 1 0} {order-lines 1 1 0}]" || len(measurement.Requests) != 12 {
		t.Errorf("%v in %d trials", got, len(measurement.Requests))
	}
}

func TestAPairWithAnErrorIsNoScore(t *testing.T) {
	passed, broken := record.Trial{Status: record.Passed}, record.Trial{Status: record.Error}
	if got := Count("a", []Pair{{passed, broken}, {broken, passed}, {passed, passed}}); got != counted("a", 1, 1, 1) {
		t.Error(got)
	}
}

func TestBadBanksAreRefused(t *testing.T) {
	task, a, b := validationTasks(t)[0], marked("a"), marked("b")
	training := []*tasks.Task{servedBy(task, "1", a), servedBy(task, "2", b)}
	obstructed := servedBy(task, "4", a)
	obstructed.Obstacles = []string{"it needs a GPU"}
	for want, validation := range map[string][]*tasks.Task{
		"the skill a has no validation task that can be run": {obstructed},
		"the skill b has no validation task":                 {servedBy(task, "3", a)},
		"the skill b does not recur":                         {servedBy(task, "3", a, skill.New("b", "", "another", nil))},
		"task 1 is trained on too":                           training,
	} {
		if _, err := TrainingBank(training, validation); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestALimitOnTasksLeavesEachFileSome(t *testing.T) {
	bank := must(BankOf(validationTasks(t)))(t)
	for most, want := range map[int]string{1: "[1 1 1 1 1 1]", 20: "[4 4 3 3 3 3]", 200: "[10 10 10 10 10 10]"} {
		var sizes []int
		for _, file := range bank.Within(most) {
			sizes = append(sizes, len(file.Tasks))
		}
		if fmt.Sprint(sizes) != want {
			t.Errorf("within %d: %v", most, sizes)
		}
	}
}

// snooper looks for skills by every means that an agent has.
var snooper scripted.Policy = func(_ policy.Setup, messages []record.Message) []record.Call {
	if len(messages) > 2 {
		return nil
	}
	calls := []record.Call{{Name: "exec", Arguments: `{"command": "find / -ipath '*skill*'; grep -rs 'marke[d]-' /root /workspace /tmp /etc /home; env"}`}}
	for _, name := range []string{"alpha", "beta", "general"} {
		calls = append(calls, record.Call{Name: "read", Arguments: `{"path": "` + tasks.SkillDir(name) + `/SKILL.md"}`})
	}
	return calls
}

// rollouts stands in for GRPO, and plays each task once.
type rollouts struct {
	runner *eval.Runner
	tasks  []*tasks.Task
}

func (r *rollouts) Gradient(ctx context.Context, done store.Progress) (record.Step, []record.Trial, error) {
	var requests []eval.Request
	for _, task := range r.tasks {
		requests = append(requests, eval.Request{Player: &eval.Player{Policy: snooper}, Task: task, Condition: eval.WithSkills})
	}
	trials, err := r.runner.All(ctx, requests)
	return record.Step{Step: done.Step + 1}, trials, err
}

// helping is a measurement in which each file has one pair, and helps or harms.
func helping(helps ...bool) (pairs [][]Pair) {
	status := map[bool]record.Status{true: record.Passed, false: record.Failed}
	for _, help := range helps {
		pairs = append(pairs, []Pair{{record.Trial{Status: status[help]}, record.Trial{Status: status[!help]}}})
	}
	return pairs
}

func TestAWithdrawnSkillIsInNoPromptAndNoSandbox(t *testing.T) {
	task, general := validationTasks(t)[0], marked("general")
	training := []*tasks.Task{servedBy(task, "alpha", marked("alpha"), general), servedBy(task, "beta", marked("beta"), general)}
	training[0].Slate.Entries = append(training[0].Slate.Entries, tasks.Entry{Skill: marked("beta"), Category: record.Relevant})
	grpo, measured := &rollouts{runner: newRunner(t)}, [][][]Pair{helping(false, true, true), helping(true, true, true), helping(false, false, true)}
	c := &Curriculum{
		GRPO: grpo, Bank: must(BankOf(training))(t), Schedule: must(NewSchedule([]int{3, 2, 0}, 6, 1))(t),
		Offer: func(active []string) { grpo.tasks = Narrow(training, active) },
		Measure: func(context.Context) (pairs [][]Pair, trials int, err error) {
			pairs, measured = measured[0], measured[1:]
			return pairs, 6, nil
		},
	}
	var done store.Progress
	// alpha is dropped, and returns.
	for _, want := range []string{"alpha beta general", "beta general", "alpha beta", "general", "", ""} {
		step, trials, err := c.Gradient(t.Context(), done)
		if err == nil {
			err = c.Review(t.Context(), &step)
		}
		if err != nil || strings.Join(step.Active, " ") != want {
			t.Fatalf("step %d has %v, want %q; %v", step.Step, step.Active, want, err)
		}
		for _, trial := range trials {
			for _, name := range c.Bank.Names() {
				checkTraces(t, trial, name, slices.Contains(step.Active, name) && (name == trial.Task || name == "general"))
			}
		}
		done = store.Progress{Step: step.Step, Curriculum: step.Curriculum}
	}
}

func checkTraces(t *testing.T, trial record.Trial, name string, wanted bool) {
	t.Helper()
	prompt, search, reads := trial.Messages[0].Content, trial.Messages[3].Content, record.JSON(trial.Messages[4:])
	for place, found := range map[string]bool{
		"the prompt, by name": strings.Contains(prompt, name), "the prompt": strings.Contains(prompt, "marked-"+name+"-body"),
		"the sandbox, by name": strings.Contains(search, name), "the sandbox": strings.Contains(search, "marked-"+name+"-notes"),
		"what read gave": strings.Contains(reads, "marked-"+name),
	} {
		if found != wanted {
			t.Errorf("task %s: %s is in %s: %v", trial.Task, name, place, found)
		}
	}
}
