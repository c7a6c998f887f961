package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"skillslate/harness/evolve"
	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/trainer/model"
	"skillslate/trainer/model/modeltest"
	"skillslate/trainer/safetensors"
)

const (
	harmfulRule = "Distrust numbers."
	usefulRule  = "Advice to wait settles nothing."
)

// supportLog writes 60 conversations of three turns, in which no text comes twice but that a turn's next message is the next turn's request.
// A third of the answers resolve a request, a third are apologies, and a third advise waiting.
func supportLog(t *testing.T, labelled bool) string {
	var log strings.Builder
	for c := range 60 {
		var history []map[string]string
		for turn := range 3 {
			kind, asks := (c+turn)%3, func(turn int) string { return fmt.Sprintf("Question <%d.%d>", c, turn) }
			answer := fmt.Sprintf("%s [%d.%d]", []string{"Set it to 40.", "Sorry.", "Just wait."}[kind], c, turn)
			fields := map[string]any{
				"id": fmt.Sprint("id-", c, "-", turn), "conversation": fmt.Sprint("talk-", c), "history": history,
				"request": asks(turn), "answer": answer, "next": asks(turn + 1),
			}
			if labelled {
				fields["label"] = []string{"resolved", "unresolved", "unresolved"}[kind]
			}
			fmt.Fprintln(&log, record.JSON(fields))
			history = append(history, map[string]string{"role": "user", "content": asks(turn)}, map[string]string{"role": "assistant", "content": answer})
		}
	}
	path := filepath.Join(t.TempDir(), "log.jsonl")
	writeFile(t, path, log.String())
	return path
}

var judgedAnswer = regexp.MustCompile(`(?m)^Answer: "(.*) \[(\d+)\.(\d)\]"$`)

func sayVerdict(unresolved bool, why string) mock.Reply {
	return mock.Say(record.JSON(map[string]any{"rationale": why, "label": map[bool]string{false: "resolved", true: "unresolved"}[unresolved], "confidence": 0.9}))
}

// foresee is a predictor that knows an apology by itself, and follows the two rules if its skill has them.
func foresee(r mock.Request) mock.Reply {
	found := judgedAnswer.FindStringSubmatch(r.Messages[1].Content)
	if found == nil {
		return mock.Say("Hello.")
	}
	told := func(rule string) bool { return strings.Contains(r.Messages[0].Content, rule) }
	return sayVerdict(map[string]bool{"Sorry.": true, "Just wait.": told(usefulRule), "Set it to 40.": told(harmfulRule)}[found[1]], "It says "+found[1])
}

// learnFromRejection is an optimiser that proposes the harmful rule until it is reminded of it.
func learnFromRejection(r mock.Request) mock.Reply {
	rule := harmfulRule
	if strings.Contains(r.Messages[1].Content, harmfulRule) {
		rule = usefulRule
	}
	return mock.Say(`{"edits": [{"op": "append", "content": "` + rule + `"}]}`)
}

func feedbackArgs(t *testing.T, log string, predictor, optimiser *mock.Server, more ...string) []string {
	return append([]string{
		"evolve", "feedback", "--data", log, "--policy", "openai:p@" + predictor.Start(t), "--optimizer", "openai:o@" + optimiser.Start(t), "--steps", "3",
	}, more...)
}

func evolution(t *testing.T, args ...string) (e score.Evolution) {
	t.Helper()
	if err := json.Unmarshal(harness(t, append(slices.Clone(args), "--format", "json")...), &e); err != nil {
		t.Fatal(err)
	}
	return e
}

// withRecords leaves out the probes, and the checks that a prompt was read whole.
func withRecords(requests ...mock.Request) []mock.Request {
	return slices.DeleteFunc(requests, func(r mock.Request) bool {
		return r.Fields["max_tokens"] == 16.0 || !judgedAnswer.MatchString(r.Messages[1].Content)
	})
}

// This is a test of the mechanism, and says nothing of what a real model would gain.
func TestAUsefulRuleIsAcceptedAndAHarmfulOneRemembered(t *testing.T) {
	t.Parallel()
	const own = "---\r\nname: own\r\ndescription: Judges.\r\n---\r\nJudge the answer.\r\n"
	predictor, optimiser, dir := &mock.Server{Answer: foresee}, &mock.Server{Answer: learnFromRejection}, t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	writeFile(t, in("SKILL.md"), own)
	args := feedbackArgs(t, supportLog(t, true), predictor, optimiser, "--skill", in("SKILL.md"), "--out", in("run"))

	var plan evolve.Plan
	if err := json.Unmarshal(harness(t, append(args, "--dry-run", "--format", "json")...), &plan); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(in("run")); err == nil || len(predictor.Requests())+len(optimiser.Requests()) > 0 {
		t.Fatal("a dry run made a folder or a request")
	}
	e := evolution(t, args...)
	if len(e.Steps) != 3 || e.Steps[0].Decision != record.Rejected || e.Steps[1].Decision != record.Accepted || e.Steps[2].Decision != record.Skipped {
		t.Fatal(record.JSON(e.Steps))
	}
	if r := e.Result; r.Test.Before.Score > 0.9 || r.Test.After.Score != 1 || r.Gain[0] <= 0 || r.Feedback.Rows[7].Accuracy != 1 || r.Feedback.Rows[4].Accuracy != 0.5 {
		t.Error(record.JSON(r))
	}
	if sent := len(withRecords(predictor.Requests()...)) + len(withRecords(optimiser.Requests()...)); sent != e.Result.Calls || sent > plan.Calls {
		t.Errorf("%d calls were sent, %d counted and %d planned", sent, e.Result.Calls, plan.Calls)
	}
	if readFile(t, in("SKILL.md")) != own || readFile(t, in("run/SKILL.md")) != own+usefulRule+"\r\n" ||
		!strings.HasSuffix(readFile(t, in("run/SKILL.diff")), " Judge the answer.\r\n+"+usefulRule+"\r\n") {
		t.Error(readFile(t, in("run/SKILL.diff")))
	}
	if report := string(harness(t, "report", in("run"))); !strings.Contains(report, "bag of words") || !strings.Contains(report, "+"+harmfulRule) {
		t.Error(report)
	}
	for flags, want := range map[string]string{
		"--salt 1": "salt: 0, not 1", "--part-size 30": "part-size: none, not 30", "--out " + dir: "SKILL.md of its own", "--predict logprobs": "needs a local model",
	} {
		if said := ends(t, 2, append(args, strings.SplitN(flags, " ", 2)...)...); !strings.Contains(said, want) {
			t.Error(said)
		}
	}
}

func TestNothingLeaksToThePredictorOrTheOptimiser(t *testing.T) {
	t.Parallel()
	predictor, optimiser := &mock.Server{Answer: foresee}, &mock.Server{Answer: learnFromRejection}
	harness(t, feedbackArgs(t, supportLog(t, true), predictor, optimiser, "--out", t.TempDir())...)
	marks, skills, tested := regexp.MustCompile(`[<\[](\d+)\.(\d)[>\]]`), map[string]bool{}, map[string]int{}
	partOf := func(conversation string) evolve.Part { return evolve.PartOf("0", "talk-"+conversation) }
	for _, r := range predictor.Requests() {
		whole, shown := record.JSON(r.Fields), r.Messages[1].Content
		judged := judgedAnswer.FindStringSubmatch(shown)
		for _, mark := range marks.FindAllStringSubmatch(whole, -1) {
			if judged == nil || mark[1] != judged[2] || mark[2] > judged[3] {
				t.Fatalf("a prediction saw a later message, or another conversation: %s", whole)
			}
		}
		if strings.Contains(shown, "resolved") || strings.Contains(whole, "id-") || strings.Contains(whole, "talk-") || r.Fields["temperature"] != 0.0 {
			t.Fatalf("a prediction saw a label or an id, or was sampled: %s", whole)
		}
		if len(withRecords(r)) > 0 {
			if r.Messages = r.Messages[:1]; partOf(judged[2]) == evolve.Test {
				tested[judged[0]]++
			} else if len(tested) > 0 {
				t.Fatal("the test part was scored before the last step")
			}
			delete(r.Fields, "messages")
			skills[record.JSON([]any{r.Messages, r.Fields})] = true
		}
	}
	// All but the turn itself is the same whatever the record, so it cannot carry a label.
	if len(skills) != 3 || len(tested) == 0 {
		t.Errorf("%d kinds of request for three skills, and %d records tested", len(skills), len(tested))
	}
	for answer, times := range tested {
		if times != 2 {
			t.Errorf("%s was tested %d times with two skills", answer, times)
		}
	}
	for _, r := range optimiser.Requests() {
		for _, mark := range marks.FindAllStringSubmatch(record.JSON(r.Fields), -1) {
			if partOf(mark[1]) != evolve.Train {
				t.Fatalf("the optimiser saw %s, of the %s part", mark[0], partOf(mark[1]))
			}
		}
	}
	if first := withRecords(optimiser.Requests()...)[0].Messages[1].Content; !strings.Contains(first, "next message: \"Question") ||
		!strings.Contains(first, "It says Just wait.") || !strings.Contains(first, "The true label is unresolved") {
		t.Error(first)
	}
}

func TestFeedbackResumesAfterKillsAndOutages(t *testing.T) {
	t.Parallel()
	log := supportLog(t, true)
	want := evolution(t, feedbackArgs(t, log, &mock.Server{Answer: foresee}, &mock.Server{Answer: learnFromRejection}, "--out", t.TempDir())...)

	// A mishap befalls the call that follows so many answers: one is in each kind of work, and two are proposals.
	var mu sync.Mutex
	var victim atomic.Pointer[os.Process]
	answered, proposals, down := 0, 0, false
	mishaps := map[int]string{5: "kill", 45: "outage", 90: "kill", want.Result.Calls - 3: "kill"}
	unlucky := func(answer func(mock.Request) mock.Reply) *mock.Server {
		return &mock.Server{Answer: func(r mock.Request) mock.Reply {
			if len(withRecords(r)) == 0 {
				return answer(r)
			}
			mu.Lock()
			defer mu.Unlock()
			mishap := mishaps[answered]
			if delete(mishaps, answered); r.Fields["model"] == "o" {
				if proposals++; proposals%2 == 1 {
					mishap = "kill"
				}
			}
			if down = down || mishap == "outage"; down || mishap == "kill" && victim.Load().Kill() == nil {
				return mock.Refuse(503, "overloaded")
			}
			answered++
			return answer(r)
		}}
	}
	dir := t.TempDir()
	args := feedbackArgs(t, log, unlucky(foresee), unlucky(learnFromRejection), "--jobs", "1", "--out", dir)
	var endings []string
	for status := -1; status != 0 && len(endings) < 10; {
		var said bytes.Buffer
		cmd := exec.CommandContext(t.Context(), "harness", args...)
		cmd.Stderr = &said
		mu.Lock()
		if down = false; cmd.Start() == nil {
			victim.Store(cmd.Process)
		}
		mu.Unlock()
		endings, status = append(endings, fmt.Sprint(cmd.Wait())), cmd.ProcessState.ExitCode()
		if status == 3 && !strings.Contains(said.String(), "run the same command") {
			t.Error(&said)
		}
	}
	got := evolution(t, args...)
	if got.Dir = want.Dir; len(endings) != 7 || endings[1] != "exit status 3" || answered != want.Result.Calls || record.JSON(got) != record.JSON(want) {
		t.Errorf("%q; %d calls were answered, not %d:\n%s", endings, answered, want.Result.Calls, record.JSON(got))
	}
}

func TestAModelLabelsALogAndAnAnswerSkillIsProposed(t *testing.T) {
	t.Parallel()
	labeller := &mock.Server{Answer: func(r mock.Request) mock.Reply {
		shown := r.Messages[1].Content
		if strings.Contains(shown, "[0.0]") || !strings.Contains(shown, "next message") {
			return mock.Say("I cannot tell.")
		}
		return sayVerdict(!strings.Contains(shown, `Answer: "Set`), "")
	}}
	predictor, optimiser, dir := &mock.Server{Answer: foresee}, &mock.Server{Answer: learnFromRejection}, t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	args := feedbackArgs(t, supportLog(t, false), predictor, optimiser, "--out", in("run"))
	if said := ends(t, 2, args...); !strings.Contains(said, "log.jsonl: line 1: it has no label") {
		t.Error(said)
	}
	labelling := append(slices.Clone(args), "--labeller", "openai:l@"+labeller.Start(t))
	r := evolution(t, labelling...).Result
	again := evolution(t, append(args, "--data", in("run/labelled.jsonl"), "--out", in("again"))...).Result
	if notes := strings.Join(again.Notes, " "); r.Feedback.Dropped[5].Records != 3 || r.Calls != again.Calls+180 || r.Diff != again.Diff ||
		!slices.Equal(r.Notes, again.Notes) || !strings.Contains(notes, "177 of the records that were kept are model-labelled, by openai:l.") {
		t.Error(record.JSON(r), record.JSON(again))
	}

	writer := &mock.Server{Answer: func(mock.Request) mock.Reply {
		return mock.Say(`{"edits": [{"op": "replace", "target": "Be brief.", "content": "Give a value."}, {"op": "delete", "target": "absent"}]}`)
	}}
	writeFile(t, in("answer.md"), "Be brief.\n")
	answer := []string{"evolve", "answer", "--skill", in("answer.md"), "--optimizer", "openai:w@" + writer.Start(t), "--out", in("answer")}
	if said := string(harness(t, append(answer, in("run"))...)); !strings.Contains(said, "proposal, not verified offline") ||
		readFile(t, in("answer/SKILL.md")) != "Give a value.\n" || readFile(t, in("answer.md")) != "Be brief.\n" {
		t.Error(said)
	}
	asked := writer.Requests()[2].Messages[1].Content
	if !strings.Contains(asked, usefulRule) || !strings.Contains(asked, "It says Sorry.") || strings.Contains(asked, "It says Set") {
		t.Error(asked)
	}
	if said := ends(t, 2, append(answer, in("answer"))...); !strings.Contains(said, "not a finished run of evolve feedback") {
		t.Error(said)
	}
	writeFile(t, in("run/labelled.jsonl"), "corrected")
	if said := ends(t, 3, labelling...); !strings.Contains(said, "move it away") || readFile(t, in("run/labelled.jsonl")) != "corrected" {
		t.Error(said)
	}
}

func TestOnlyTheSampleIsLabelled(t *testing.T) {
	t.Parallel()
	labeller := &mock.Server{Answer: func(r mock.Request) mock.Reply {
		if shown := r.Messages[1].Content; !strings.Contains(shown, `Answer: "Sorry`) {
			return sayVerdict(!strings.Contains(shown, `Answer: "Set`), "")
		}
		return mock.Say("I cannot tell.")
	}}
	args := feedbackArgs(t, supportLog(t, false), &mock.Server{Answer: foresee}, &mock.Server{Answer: learnFromRejection},
		"--labeller", "openai:l@"+labeller.Start(t), "--part-size", "10", "--steps", "1", "--out", t.TempDir())
	for range 2 { // the second resumes
		census := evolution(t, args...).Result.Feedback.Census
		asked, unread, spare := len(withRecords(labeller.Requests()...)), census.Dropped[5].Records, census.Dropped[8].Records
		if unread == 0 || asked != 3*10+unread || census.Records != 180 || spare != 180-asked {
			t.Errorf("%d labels were asked for: %+v", asked, census)
		}
	}
	if said := ends(t, 2, append(args, "--max-calls", "31", "--out", t.TempDir())...); !strings.Contains(said, "the labels alone take at least") {
		t.Error(said)
	}
}

func TestALabellerThatCannotBeReadIsNotPaidForTheWholeLog(t *testing.T) {
	t.Parallel()
	mute := &mock.Server{Answer: func(mock.Request) mock.Reply { return mock.Say("<think>Let me see") }}
	said := ends(t, 2, feedbackArgs(t, supportLog(t, false), mute, mute, "--labeller", "openai:l@"+mute.Start(t), "--out", t.TempDir())...)
	if asked := len(withRecords(mute.Requests()...)); asked != 32 || !strings.Contains(said, "higher --max-tokens") {
		t.Errorf("after %d labels: %s", asked, said)
	}
}

// A model of random weights writes no JSON, and its context is too short for a whole record.
func TestALocalModelPredictsInBothWays(t *testing.T) {
	t.Parallel()
	files := modeltest.Files(t, map[string]any{"max_position_embeddings": 1500, "num_hidden_layers": 1})
	folder := modeltest.Save(t, modeltest.Random(t, modeltest.CPU(t), files, model.Options{}), safetensors.F32)
	log := supportLog(t, true)
	writeFile(t, log, strings.ReplaceAll(readFile(t, log), `"id":"id-1`, `"context":"`+strings.Repeat("x", 2000)+`","id":"id-1`))
	optimiser := &mock.Server{Answer: func(mock.Request) mock.Reply { return mock.Say("No.") }}
	for way, unparsable := range map[string]bool{"logprobs": false, "rationale": true} {
		e := evolution(t, "evolve", "feedback", "--data", log, "--policy", folder, "--predict", way, "--max-tokens", "2", "--part-size", "16",
			"--optimizer", "openai:o@"+optimiser.Start(t), "--steps", "1", "--batch", "8", "--out", t.TempDir())
		if row := e.Result.Feedback.Rows[6]; (row.Unparsable == row.Records) != unparsable || (row.Accuracy == 0) != unparsable || e.Result.Diff != "" {
			t.Errorf("%s: %+v", way, row)
		}
	}
}
