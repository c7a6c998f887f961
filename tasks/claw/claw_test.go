package claw

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"skillslate/tasks"
)

const sample = "testdata/repo"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func saying(reply string) Judge {
	return func(context.Context, string, string) (string, error) { return reply, nil }
}

func load(dir, id string, options Options) *tasks.Task {
	return must(must(Open(dir, options)).Task(id))
}

// changed returns a copy of the sample in which a function has rewritten one file.
func changed(t *testing.T, name string, change func(string) string) string {
	dir := t.TempDir()
	file := filepath.Join(dir, name)
	if err := os.CopyFS(dir, os.DirFS(sample)); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(change(string(must(os.ReadFile(file))))), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func replacing(old, with string) func(string) string {
	return strings.NewReplacer(old, with).Replace
}

const orderManifest = "tasks/refund_order/task.yaml"

func TestLoad(t *testing.T) {
	for dir, want := range map[string]int{sample: 3, sample + "/tasks": 3, sample + "/tasks/refund_total": 1} {
		if all := must(Load(dir, Options{})); !Holds(dir) || len(all) != want {
			t.Errorf("%s has %d tasks, want %d", dir, len(all), want)
		}
	}
	if _, err := Load(sample+"/src", Options{}); err == nil || Holds(sample+"/src") {
		t.Error("a folder with no tasks loads")
	}
	task := load(sample, "refund_order", Options{})
	if want := (tasks.Limits{Turns: 8, Time: 2 * time.Minute, MaxTokens: 8192, CallsPerTurn: 5, ResultChars: 16000}); task.Limits != want {
		t.Errorf("limits %+v, want %+v", task.Limits, want)
	}
	for _, want := range []string{"/workspace/fixtures/policy.txt", "- refund: Refund an order\n  POST http://localhost:9100/desk/refund {order, method}"} {
		if !strings.Contains(task.Notes, want) {
			t.Errorf("the notes lack %q:\n%s", want, task.Notes)
		}
	}
}

func TestAManifestAsWindowsSavesIt(t *testing.T) {
	dir := changed(t, orderManifest, func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n") })
	if got, want := load(dir, "refund_order", Options{}), load(sample, "refund_order", Options{}); got.Notes != want.Notes || got.Prompt != want.Prompt {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBadManifests(t *testing.T) {
	for _, c := range [][3]string{
		{"  text:", "  txt:", "prompt.text is missing"},
		{"max_turns: 8", "max_turns: many", "many"},
		{"max_turns: 8", "max_turns: 0", "at least 1"},
		{"sandbox_files: [", "sandbox_files: [../../key, ", `"../../key" is not inside`},
		{"    port: 9100\n", "", "service 1 needs"},
		{"localhost:9100/desk/delete", "example.com:9100/desk/delete", "tool delete_order"},
		{"desk/delete", "desk/refund/", "two tools are at"},
		{"weight: 0.6", "weight: .nan", "NaN is no weight"},
		{"category: shop", "#" + strings.Repeat("x", maxManifestBytes), "over the limit"},
	} {
		_, err := Load(changed(t, orderManifest, replacing(c[0], c[1])), Options{})
		if err == nil || !strings.Contains(err.Error(), c[2]) || !strings.Contains(err.Error(), filepath.FromSlash(orderManifest)) {
			t.Errorf("with %.40q: %v, want %q and the file's name", c[1], err, c[2])
		}
	}
}

func TestObstacles(t *testing.T) {
	for _, c := range [][3]string{
		{"category: shop", "user_agent: {enabled: true}", "a simulated user"},
		{"category: shop", "tags: [multimodal]", "images and video"},
		{"category: shop", "env_snapshot_files: [out.png]", "env_snapshot_files"},
		{"keywords_present", "pattern_present", `the check type "pattern_present"`},
		{"keywords_present", "llm_judge", "--judge"},
		{"sandbox_files: [", "sandbox_files: [fixtures/scan.pdf, ", "fixtures/scan.pdf is missing"},
	} {
		task := load(changed(t, orderManifest, replacing(c[0], c[1])), "refund_order", Options{})
		if len(task.Obstacles) != 1 || !strings.Contains(task.Obstacles[0], c[2]) {
			t.Errorf("with %q: %q, want %q", c[1], task.Obstacles, c[2])
		}
	}
	inherits := changed(t, "tasks/refund_order/grader.py", func(string) string { return `load_peer_grader("refund_letter")` })
	if !NeedsJudge(load(inherits, "refund_order", Options{OwnGraders: true})) || NeedsJudge(load(inherits, "refund_order", Options{})) {
		t.Error("the judge of an inherited grader must be needed just when that grader runs")
	}
}

func TestNoLinkLeadsOutOfTheRepository(t *testing.T) {
	dir := changed(t, orderManifest, strings.Clone)
	if err := os.Symlink(must(filepath.Abs("claw.go")), filepath.Join(dir, "tasks/refund_order/fixtures/link")); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(dir, Options{}); err == nil || !strings.Contains(err.Error(), "fixtures/link") {
		t.Errorf("got %v, want an error that names the link", err)
	}
}

func TestAFolderHasALimitOfSize(t *testing.T) {
	dir := changed(t, orderManifest, strings.Clone)
	if err := os.Truncate(filepath.Join(dir, "tasks/refund_order/fixtures/policy.txt"), maxFolderBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(dir, Options{}); err == nil || !strings.Contains(err.Error(), "over the limit of 128 MiB") {
		t.Error(err)
	}
}

func TestTheDigestHasWhatDecidesAResult(t *testing.T) {
	digest := func(dir, id string, options Options) string { return must(load(dir, id, options).Digest()) }
	first := digest(sample, "refund_total", Options{})
	if digest(changed(t, orderManifest, strings.Clone), "refund_total", Options{Judge: saying(""), JudgeName: "unused"}) != first {
		t.Error("the digest depends on the repository's place, or on a judge that the task does not use")
	}
	digests := []string{
		first, digest(sample, "refund_total", Options{Image: "other"}),
		digest(sample, "refund_order", Options{}), digest(sample, "refund_order", Options{OwnGraders: true}),
		digest(sample, "refund_letter", Options{JudgeName: "one"}), digest(sample, "refund_letter", Options{JudgeName: "another"}),
	}
	for _, name := range []string{
		"tasks/refund_total/grader.py", "tasks/refund_order/fixtures/orders.json", "mock_services/desk/server.py", "src/claw_eval/models/scoring.py",
	} {
		digests = append(digests, digest(changed(t, name, func(text string) string { return text + "\n" }), "refund_total", Options{}))
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(digests))); len(distinct) != len(digests) {
		t.Errorf("some digests are the same: %v", digests)
	}
}

func FuzzParseManifest(f *testing.F) {
	for _, id := range tasksIn(sample + "/tasks") {
		f.Add(must(os.ReadFile(filepath.Join(sample, "tasks", id, manifestName))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := parseManifest(data)
		if err != nil || len(m.unsupported()) > 0 || len(m.Components) == 0 {
			return
		}
		verdict, err := m.scoreComponents(t.Context(), saying(`{"score": 1}`), conduct{messages: replies(m.notes())})
		if err != nil || !(verdict.Reward >= 0 && verdict.Reward <= 1) {
			t.Errorf("a score of %v, %v", verdict.Reward, err)
		}
	})
}
