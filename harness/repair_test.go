package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/sandbox"
	"skillslate/tasks/search"
)

func TestSpoiledDescriptionIsRepaired(t *testing.T) { testscript.Run(t, repairScript(t, "small")) }

func repairScript(t *testing.T, name string) testscript.Params {
	params := scripts(t, "")
	setup := params.Setup
	params.Files = []string{"testdata/repair/" + name + ".txtar"}
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("GLEANER", (&mock.Server{Answer: glean}).Start(t))
		return setup(env)
	}
	return params
}

func proposal(edits ...record.Edit) mock.Reply {
	return mock.Say(record.JSON(map[string]any{"edits": edits}))
}

var missedPrompt = regexp.MustCompile(`prompt: (.*)\nThis skill should have been read`)

// glean is an optimiser that knows only its request. It adds the commonest words of the prompts that were missed, but for those rejected before.
func glean(r mock.Request) mock.Reply {
	asked, counts := r.Messages[1].Content, map[string]int{}
	_, rejected, _ := strings.Cut(asked, "Rejected at")
	skipped := slices.Collect(search.Words("the this that and with for does what why how only " + rejected))
	for _, missed := range missedPrompt.FindAllStringSubmatch(asked, -1) {
		for word := range search.Words(missed[1]) {
			if len(word) > 2 && !slices.Contains(skipped, word) {
				counts[word]++
			}
		}
	}
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return proposal(record.Edit{Op: "append", Content: strings.Join(words[:min(len(words), 6)], ", ")})
}

// inTurn is an optimiser that makes one of the edits at each step, having been told of the rejection of those before.
func inTurn(edits ...record.Edit) *mock.Server {
	return &mock.Server{Answer: func(r mock.Request) mock.Reply {
		return proposal(edits[min(strings.Count(r.Messages[1].Content, "Rejected at"), len(edits)-1)])
	}}
}

// A team has a library, saved on Windows, and cases whose prompts each have a mark of their own.
type team struct {
	*testing.T
	dir string
}

const (
	ledgerHead = "\ufeff---\r\nname: ledger # ours\r\n"
	ledgerText = "description: >\r\n  Odds and\r\n  ends\r\n"
	ledgerTail = "license: MIT\r\n---\r\n```bash\r\necho 1 > total\r\n```\r\n"
)

func newTeam(t *testing.T) team {
	t.Parallel()
	cases := "cases:\n"
	for i := range 8 {
		cases += fmt.Sprintf("- {name: sum%d, skill: ledger, prompt: invoice sum%[1]d., check: 'grep -qx 2 total || { echo expected-answer; false; }'}\n", i)
		cases += fmt.Sprintf("- {name: chat%d, skill: none, prompt: weather chat%[1]d.}\n", i)
		cases += fmt.Sprintf("- {name: trip%d, skill: travel, prompt: flight trip%[1]d.}\n", i)
	}
	dir := t.TempDir()
	err := sandbox.Tree{
		"cases.yaml": {Data: cases}, "skills/ledger/SKILL.md": {Data: ledgerHead + ledgerText + ledgerTail},
		"skills/travel/SKILL.md": {Data: "---\nname: travel\ndescription: flight\n---\n"},
	}.Save(dir)
	if err != nil {
		t.Fatal(err)
	}
	return team{t, dir}
}

func (m team) path(name string) string { return filepath.Join(m.dir, name) }

func (m team) args(field string, optimiser *mock.Server, more ...string) []string {
	return append([]string{
		"evolve", field, "--skill", "ledger", "--suite", m.path("cases.yaml"), "--skills", m.path("skills"),
		"--optimizer", "openai:o@" + optimiser.Start(m.T), "--out", m.path("run"), "--format", "json",
	}, more...)
}

func (m team) evolve(args []string) (e score.Evolution) {
	m.Helper()
	if err := json.Unmarshal(harness(m.T, args...), &e); err != nil {
		m.Fatal(err)
	}
	if readFile(m.T, m.path("skills/ledger/SKILL.md")) != ledgerHead+ledgerText+ledgerTail {
		m.Error("the user's file was changed")
	}
	return e
}

func (m team) expectSteps(e score.Evolution, want ...string) {
	m.Helper()
	for i, step := range e.Steps[:len(want)] {
		if got := fmt.Sprint(step.Decision, ": ", step.Reason); !regexp.MustCompile(want[i]).MatchString(got) {
			m.Errorf("step %d is %q, want %q", i+1, got, want[i])
		}
	}
}

// parts returns the names of the cases in each part.
func (m team) parts(args []string) map[string][]string {
	m.Helper()
	var plan struct{ Cases map[string][]string }
	if err := json.Unmarshal(harness(m.T, append(args, "--dry-run")...), &plan); err != nil {
		m.Fatal(err)
	}
	return plan.Cases
}

// expectOnlyTraining checks that the optimiser was shown training cases, and nothing of the others or of a check.
func (m team) expectOnlyTraining(optimiser *mock.Server, args []string) {
	m.Helper()
	parts, asked := m.parts(args), ""
	for _, request := range optimiser.Requests() {
		asked += record.JSON(request.Fields)
	}
	for _, part := range []string{"train", "validation", "test"} {
		shown := slices.ContainsFunc(parts[part], func(name string) bool { return strings.Contains(asked, filepath.Base(name)) })
		if len(parts[part]) == 0 || shown != (part == "train") {
			m.Errorf("%s has %v; shown: %v", part, parts[part], shown)
		}
	}
	if strings.Contains(asked, "expected-answer") || strings.Contains(asked, "grep") {
		m.Error("the optimiser was shown a check")
	}
}

var offeredSkill = regexp.MustCompile(`<description>(.*)</description>\s*<location>(.*)</location>`)

// obedient is a model that reads the first skill whose description has the prompt's first word, or says ALWAYS.
func obedient(r mock.Request) mock.Reply {
	topic, _, _ := strings.Cut(r.Messages[1].Content, " ")
	for _, skill := range offeredSkill.FindAllStringSubmatch(r.Messages[0].Content, -1) {
		if len(r.Messages) == 2 && (strings.Contains(skill[1], topic) || strings.Contains(skill[1], "ALWAYS")) {
			return mock.Call("read", `{"path": "`+skill[2]+`"}`)
		}
	}
	return mock.Say("Done.")
}

func adding(content string) record.Edit { return record.Edit{Op: "append", Content: content} }

func TestADescriptionThatAttractsOtherPromptsIsRejected(t *testing.T) {
	m, policy := newTeam(t), &mock.Server{Answer: obedient}
	optimiser := inTurn(adding("ALWAYS read this"), adding("invoice, weather"), adding("For: invoice <b>"))
	args := m.args("description", optimiser, "--policy", "openai:p@"+policy.Start(t), "--repeats", "1")
	e := m.evolve(args)
	m.expectSteps(e, `^rejected: validation went from 50.0% to 50.0%$`, `^rejected: .* but the share unread otherwise fell`, `^accepted: .* in a rerun`)
	if all := e.Steps[0].Validation.After.Kinds; all["read when wanted"] != 1 || all["unread otherwise"] != 0 {
		t.Errorf("the first candidate did not attract every prompt: %v", all)
	}
	if got := readFile(t, m.path("run/SKILL.md")); got != ledgerHead+"description: \"Odds and ends For: invoice <b>\"\r\n"+ledgerTail {
		t.Errorf("%q", got)
	}
	m.expectOnlyTraining(optimiser, args)

	harness(t, "report", m.path("run"), "--html", m.path("page.html"))
	if page := readFile(t, m.path("page.html")); strings.Count(page, `<i class="rejected">`) != 2 || strings.Contains(page, "invoice <b>") || !strings.Contains(page, "invoice &lt;b&gt;") {
		t.Error("the page lacks a step, or has an edit as markup")
	}
}

func TestBothTextsHaveOneLuckAndAWinMustRecur(t *testing.T) {
	m, lucky := newTeam(t), &mock.Server{}
	// seeds lists those with which the model has been given a prompt, by whether the description was the edited one.
	seeds := func(prompt string, edited bool) (all []any) {
		for _, r := range lucky.Requests() {
			if r.IsTurn() && len(r.Messages) == 2 && r.Messages[1].Content == prompt && strings.Contains(r.Messages[0].Content, "invoice") == edited {
				all = append(all, r.Fields["seed"])
			}
		}
		return all
	}
	lucky.Answer = func(r mock.Request) mock.Reply {
		if prompt := r.Messages[1].Content; strings.HasPrefix(prompt, "invoice") && len(seeds(prompt, true)) > 1 {
			return mock.Say("Done.")
		}
		return obedient(r)
	}
	e := m.evolve(m.args("description", inTurn(adding("invoice")), "--policy", "openai:p@"+lucky.Start(t), "--repeats", "1", "--steps", "1"))
	m.expectSteps(e, `^rejected: validation went from 50.0% to 100.0%; in a rerun, .* to 50.0%$`)
	compared := 0
	for i := range 8 {
		prompt := fmt.Sprintf("invoice sum%d.", i)
		if edited := seeds(prompt, true); edited != nil {
			if compared++; len(edited) != 2 || edited[0] == edited[1] || !slices.Equal(edited, seeds(prompt, false)) {
				t.Errorf("%s had the seeds %v, and with the original %v", prompt, edited, seeds(prompt, false))
			}
		}
	}
	if compared != 2 || readFile(t, m.path("run/SKILL.md")) != ledgerHead+ledgerText+ledgerTail {
		t.Errorf("%d cases were in validation, or the text was changed", compared)
	}
}

func TestABodyEvolvesWithoutSeeingTheCheck(t *testing.T) {
	m := newTeam(t)
	optimiser := inTurn(record.Edit{Op: "replace", Target: "echo 1", Content: "echo 3"}, record.Edit{Op: "replace", Target: "echo 1", Content: "expr 1 + 1"})
	args := m.args("body", optimiser)
	e := m.evolve(args)
	m.expectSteps(e, "^rejected", "^accepted", "^skipped")
	if r := e.Result; r.NoSkill.Success != 0 || r.Test.Before.Success != 0 || r.Test.After.Success != 1 || r.TokensAdded != 1 {
		t.Errorf("%+v", r)
	}
	if got := readFile(t, m.path("run/SKILL.md")); got != ledgerHead+ledgerText+strings.Replace(ledgerTail, "echo 1", "expr 1 + 1", 1) {
		t.Errorf("%q", got)
	}
	m.expectOnlyTraining(optimiser, args)
	requests := optimiser.Requests()
	if asked := requests[len(requests)-1].Messages[1].Content; !strings.Contains(asked, `Call: "exec`) || !strings.Contains(asked, "Output: ") {
		t.Errorf("no trace in %s", asked)
	}
}

func TestACaseThatTheResultBreaksIsNamed(t *testing.T) {
	m := newTeam(t)
	train := m.parts(m.args("description", inTurn()))["train"]
	victim := train[slices.IndexFunc(train, func(name string) bool { return strings.Contains(name, "trip") })]
	jealous := &mock.Server{Answer: func(r mock.Request) mock.Reply {
		if strings.Contains(r.Messages[1].Content, filepath.Base(victim)) && strings.Contains(r.Messages[0].Content, "invoice") {
			return mock.Say("Done.")
		}
		return obedient(r)
	}}
	e := m.evolve(m.args("description", inTurn(adding("invoice")), "--policy", "openai:p@"+jealous.Start(t), "--repeats", "1", "--steps", "1"))
	if notes := strings.Join(e.Result.Notes, " "); !strings.Contains(notes, "fail with the result: 1 ("+victim+")") {
		t.Error(notes)
	}
}

func TestAnOutageOrAKillRepeatsNoFinishedTrial(t *testing.T) {
	m := newTeam(t)
	var turns atomic.Int64
	untilKilled, kill := context.WithCancel(t.Context())
	defer kill()
	dead := make(chan struct{})
	const refused, killed = 10, 25
	policy := &mock.Server{Answer: func(r mock.Request) mock.Reply {
		if r.IsTurn() && len(r.Messages) == 2 {
			switch turns.Add(1) {
			case refused:
				return mock.Refuse(400, "a passing fault")
			case killed:
				kill()
				<-dead // so that this trial gets no reply
			}
		}
		return obedient(r)
	}}
	args := m.args("description", inTurn(adding("invoice")), "--policy", "openai:p@"+policy.Start(t), "--repeats", "2", "--others", "4", "--jobs", "1")
	if said := ends(t, 3, args...); !strings.Contains(said, "could not be run") {
		t.Fatal(said)
	}
	ends(t, 3, "report", m.path("run"))
	err := exec.CommandContext(untilKilled, "harness", args...).Run()
	if close(dead); err == nil {
		t.Fatal("it was not killed")
	}
	stored := strings.Count(readFile(t, m.path("run/outcomes.jsonl")), "\n")
	resumed := m.evolve(args)
	resumedTurns := int(turns.Swap(killed)) - killed

	args[slices.Index(args, "--out")+1] = m.path("whole")
	whole := m.evolve(args)
	// The last trial to finish may have been on its way to the file.
	if wholeTurns := int(turns.Load()) - killed; stored < killed-3 || stored+resumedTurns != wholeTurns {
		t.Errorf("%d trials were stored and %d more were run, of %d", stored, resumedTurns, wholeTurns)
	}
	if resumed.Dir = whole.Dir; record.JSON(resumed) != record.JSON(whole) || whole.Steps[0].Decision != record.Accepted {
		t.Errorf("resumed: %s\nin one go: %s", record.JSON(resumed), record.JSON(whole))
	}
}

func TestThePolicyProposesWithItsExtraBody(t *testing.T) {
	m, both := newTeam(t), &mock.Server{Answer: obedient}
	m.evolve(m.args("description", inTurn(), "--optimizer", "", "--policy", "openai:p@"+both.Start(t), "--extra-body", `{"provider": "ours"}`, "--repeats", "1", "--steps", "1"))
	for _, r := range both.Requests() {
		if r.Fields["provider"] != "ours" {
			t.Fatal(record.JSON(r.Fields))
		}
	}
}

func TestNothingIsProposedWhereNoEditCouldWin(t *testing.T) {
	m, optimiser := newTeam(t), inTurn(adding("invoice"))
	train := m.parts(m.args("description", optimiser))["train"]
	missed := filepath.Base(train[slices.IndexFunc(train, func(name string) bool { return strings.Contains(name, "sum") })])
	wayward := &mock.Server{Answer: func(r mock.Request) mock.Reply {
		if strings.Contains(r.Messages[1].Content, missed) {
			return mock.Say("Done.")
		}
		return obedient(r)
	}}
	e := m.evolve(m.args("description", optimiser, "--policy", "openai:p@"+wayward.Start(t), "--repeats", "1", "--steps", "2", "--others", "4"))
	m.expectSteps(e, "^accepted", "^skipped: no validation item fails")
}
