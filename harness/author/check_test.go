package author

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/skill"
)

var generate = sync.OnceValues(func() (*tasks.Suite, error) { return builtin.Generate(builtin.Options{Split: builtin.Eval}) })

// suiteTasks returns copies, whose slates a test may change.
func suiteTasks(t *testing.T) (all []*tasks.Task) {
	t.Helper()
	suite, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range suite.Tasks() {
		own := *task
		own.Slate.Entries, all = slices.Clone(task.Slate.Entries), append(all, &own)
	}
	return all
}

func TestCuesFindWhatIsPlanted(t *testing.T) {
	t.Parallel()
	rewrite := func(entry *tasks.Entry, name, description string) {
		entry.Skill = skill.New(name, description, "", nil)
	}
	for cue, plant := range map[string]func(task *tasks.Task, oracle *tasks.Entry){
		"":                       func(*tasks.Task, *tasks.Entry) {},
		"longest description":    func(_ *tasks.Task, o *tasks.Entry) { rewrite(o, o.ID, o.Description+strings.Repeat(".", 200)) },
		"shortest body":          func(_ *tasks.Task, o *tasks.Entry) { rewrite(o, o.ID, o.Description) },
		"most parts in the name": func(_ *tasks.Task, o *tasks.Entry) { rewrite(o, o.ID+"-v2", o.Description) },
		"shown first": func(task *tasks.Task, _ *tasks.Entry) {
			for task.Slate.Shuffled(0)[0].Category != record.Oracle {
				task.Slate.Key += "x"
			}
		},
		"description most like the others": func(task *tasks.Task, o *tasks.Entry) {
			for i := 1; i <= tasks.PerCategory; i++ {
				sibling := &task.Slate.Entries[i]
				rewrite(sibling, sibling.ID, o.Description+" "+sibling.Fault+"ish")
			}
		},
		"most words shared with the task (BM25)": func(task *tasks.Task, o *tasks.Entry) { rewrite(o, o.ID, task.Prompt) },
	} {
		all := suiteTasks(t)
		if cue != "" {
			all = all[:20] // enough for what is planted in every task
		}
		for _, task := range all {
			plant(task, &task.Slate.Entries[0])
		}
		var failed []string
		for _, measured := range MeasureCues(all) {
			if measured.Failed() && (cue == "" || measured.Rate > 0.6) { // more than a few tasks give by chance
				failed = append(failed, measured.Name)
			}
		}
		if cue == "" && failed != nil || cue != "" && !slices.Contains(failed, cue) {
			t.Errorf("planted %q, found %q", cue, failed)
		}
	}
}

func TestProofsFindUnsoundTasks(t *testing.T) {
	t.Parallel()
	all := suiteTasks(t)[:3]
	all[1].Solution = "true"
	all[2].Slate.Entries[4].Script = all[2].Solution
	runner := &eval.Runner{Sandbox: wasmtest.Start, Jobs: 2, Logf: t.Logf, Settings: agent.Settings{Prompt: agent.DefaultPrompt}}
	report, err := PlanProofs(all).Check(t.Context(), runner, func(record.Trial) {})
	if p := report.Problems; err != nil || report.Sound() || report.Trials != 24 || len(p) != 2 ||
		p[0].Task != all[1].ID || !strings.HasPrefix(p[0].Problem, "the solution fails") ||
		p[1].Task != all[2].ID || !strings.HasSuffix(p[1].Problem, "(fault: rule) passes") {
		t.Errorf("%v, %+v", err, report.Problems)
	}
}
