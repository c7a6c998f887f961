//go:build real

package builtin

import (
	"flag"
	"strings"
	"testing"
	"time"

	"skillslate/sandbox"
	"skillslate/sandbox/docker/dockertest"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks"
)

var offices = flag.Int("offices", 1, "families whose exported office TestRealExportedOfficesJudgeAsGradersDo plays")

// startOffice runs a task's exported service in a container.
func startOffice(t *testing.T, start sandbox.Start, task *tasks.Task) sandbox.Sandbox {
	t.Helper()
	box, err := start(t.Context(), sandbox.Spec{Workdir: task.Workdir, Limits: sandbox.DefaultLimits, Container: &sandbox.Container{Image: "debian:bookworm-slim"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { box.Close() })
	scripts := task.Grader.(tasks.Portable).Scripts()
	for dir, files := range map[string]sandbox.Tree{task.Workdir: task.Files, tasks.ServiceDir: scripts.Service} {
		if err := box.Put(t.Context(), dir, files); err != nil {
			t.Fatal(err)
		}
	}
	run(t, box, "(cd "+tasks.ServiceDir+" && exec ./"+tasks.ServiceScript+") >/dev/null 2>&1 &")
	if err := (sandbox.Health{Script: scripts.Ready, Retries: 100, Interval: 50 * time.Millisecond}).Await(t.Context(), box); err != nil {
		t.Fatal(err)
	}
	return box
}

func run(t *testing.T, box sandbox.Sandbox, script string) (output string, succeeded bool) {
	t.Helper()
	var said strings.Builder
	result, err := box.Exec(t.Context(), sandbox.Command{Script: script, Stdout: &said, Stderr: &said})
	if err != nil {
		t.Fatal(err)
	}
	return said.String(), result.ExitCode == 0
}

func TestRealExportedOfficeAnswersAsOursDoes(t *testing.T) {
	task := firstOfEachFamily(t)[0]
	ours, err := task.Begin(t.Context(), wasmtest.Start, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer ours.Close()
	exported := startOffice(t, dockertest.Start(t), task)
	const messages = "/mail/messages"
	for _, request := range [][2]string{
		{"GET", "/"}, {"GET", "/nowhere"}, {"GET", messages}, {"PUT", messages}, {"GET", messages + "/M-1"},
		{`POST -d '{"subject": "Café <b> 100%", "to": ["a@b.example"], "read": true}'`, messages},
		{`POST -d '{"subject": 1}'`, messages}, {`POST -d '{"colour": "red"}'`, messages},
		{`PATCH -d '{"id": "x", "labels": ["one two"]}'`, messages + "/M-1001"},
		{"GET", messages + "?labels=one+two"}, {"GET", messages + "/?q=CAF%C3%A9%20100%25&read=true"}, {"GET", messages + "?colour=red"},
		{"DELETE", messages + "/M-1001"}, {"GET", messages + "/M-1001"},
	} {
		script := "curl -s -w '%{http_code}' -X " + request[0] + " 'http://localhost:8080" + request[1] + "'"
		want, _ := run(t, ours, script)
		if got, _ := run(t, exported, script); got != want {
			t.Errorf("%s:\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestRealExportedOfficesJudgeAsGradersDo(t *testing.T) {
	start := dockertest.Start(t)
	for _, task := range firstOfEachFamily(t)[:*offices] {
		for i, entry := range task.Slate.Entries[:2] {
			box := startOffice(t, start, task)
			run(t, box, entry.Script)
			if said, passed := run(t, box, "("+task.Grader.(tasks.Portable).Scripts().Test+")"); passed != (i == 0) {
				t.Errorf("%s after its %s skill: passed is %v\n%s", task.ID, entry.Category, passed, said)
			}
		}
	}
}
