// Package contract holds any sandbox to what episodes rely on.
package contract

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"skillslate/sandbox"
	"skillslate/sandbox/scripts"
)

// Check runs the contract's tests.
func Check(t *testing.T, start sandbox.Start) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, machine)
	}{
		{"ShellPersists", shellPersists}, {"JobsKeepTheirOutput", jobsKeepTheirOutput},
		{"FilesGoInAndOut", filesGoInAndOut}, {"Reads", reads}, {"MountsHold", mountsHold},
		{"HostIsOutOfReach", hostIsOutOfReach}, {"Limits", limits}, {"FullDisk", fullDisk}, {"Freeze", freeze}, {"Cancel", cancellation},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, open(t, start)) })
	}
	t.Run("SandboxesShareNothing", func(t *testing.T) {
		open(t, start).want(t, "export x=1; echo 1 > /tmp/f; echo changed > notes.txt", "")
		open(t, start).want(t, "echo ${x-unset}; ls /tmp; cat notes.txt", "unset\nnotes\n")
	})
}

// CheckScripts runs one in so many of the corpus's scripts, each in a sandbox of its own.
func CheckScripts(t *testing.T, start sandbox.Start, oneIn int) {
	scripts.Check(t, oneIn, func(t *testing.T, script string, files sandbox.Tree, port string) (string, string, int) {
		spec := sandbox.Spec{Workdir: scripts.Workdir, Limits: sandbox.DefaultLimits, Services: map[string]http.Handler{port: scripts.Service()}}
		result, stdout, stderr := openWith(t, start, spec, files).exec(t, sandbox.Command{Script: script, Fresh: true})
		return stdout, stderr + string(result.Limit), result.ExitCode
	})
}

type machine struct{ sandbox.Sandbox }

const skillFile = "/skills/pdf/SKILL.md"

var (
	smallLimits = sandbox.Limits{Memory: 128 << 20, Disk: 4 << 20, Files: 1000, Output: 1 << 20}
	firstFiles  = sandbox.Tree{"notes.txt": {Data: "notes\n"}}
)

func open(t *testing.T, start sandbox.Start) machine {
	return openWith(t, start, sandbox.Spec{
		Workdir: "/work", Limits: smallLimits, Services: map[string]http.Handler{"8080": scripts.Service()},
		ReadOnly: map[string]sandbox.Tree{"/skills": {"pdf/SKILL.md": {Data: "steps\n"}, "pdf/run.sh": {Data: "echo ran\n", Mode: 0o755}}},
	}, firstFiles)
}

func openWith(t *testing.T, start sandbox.Start, spec sandbox.Spec, files sandbox.Tree) machine {
	t.Helper()
	box, err := start(t.Context(), spec)
	must(t, err)
	t.Cleanup(func() { must(t, box.Close()) })
	must(t, box.Put(t.Context(), spec.Workdir, files))
	return machine{box}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m machine) exec(t *testing.T, cmd sandbox.Command) (result sandbox.Result, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errs
	result, err := m.Exec(t.Context(), cmd)
	must(t, err)
	return result, out.String(), errs.String()
}

func (m machine) want(t *testing.T, script, want string) sandbox.Result {
	t.Helper()
	result, stdout, stderr := m.exec(t, sandbox.Command{Script: script})
	if stdout != want {
		t.Errorf("%s\nprints %q, want %q; stderr: %s", script, stdout, want, stderr)
	}
	return result
}

func shellPersists(t *testing.T, m machine) {
	m.want(t, "cd /tmp; x=1; f() { echo $x $PWD; }", "")
	m.want(t, "f", "1 /tmp\n")
	if _, stdout, _ := m.exec(t, sandbox.Command{Script: "echo ${x-unset} $PWD; cat", Fresh: true, Stdin: strings.NewReader("in")}); stdout != "unset /work\nin" {
		t.Errorf("a fresh shell prints %q", stdout)
	}
	if _, stdout, _ := m.exec(t, sandbox.Command{Script: `echo "$GIVEN"`, Fresh: true, Env: sandbox.Env{"GIVEN": "it's $x"}}); stdout != "it's $x\n" {
		t.Errorf("a command's variable is %q", stdout)
	}
	m.want(t, "read -r answer; echo $?; f", "1\n1 /tmp\n") // a prompt gets the end of input, and does not hang
	if result := m.want(t, "exit 7", ""); result.ExitCode != 7 || !result.NewShell {
		t.Errorf("exit gives %+v", result)
	}
	m.want(t, "echo ${x-unset} $PWD", "unset /work\n")
	m.want(t, "exec > >(tee run.log) 2>&1; echo logged", "logged\n")
}

func jobsKeepTheirOutput(t *testing.T, m machine) {
	m.want(t, "(sleep 0.1; echo job) &", "")
	if _, stdout, _ := m.exec(t, sandbox.Command{Script: "sleep 0.3; cat notes.txt", Fresh: true}); stdout != "notes\n" {
		t.Errorf("a fresh shell prints %q", stdout)
	}
	m.want(t, "wait", "job\n")
}

func filesGoInAndOut(t *testing.T, m machine) {
	m.want(t, "mkdir -p a/b; printf '\\xf0' > a/b/c; chmod 600 a/b/c; ln -s notes.txt link; echo more >> link", "")
	files, err := m.Get(t.Context(), "/work")
	must(t, err)
	if c, link := files["a/b/c"], files["link"]; len(files) != 5 || c.Data != "\xf0" || c.Mode != 0o600 ||
		link.Mode.Type() != fs.ModeSymlink || link.Data != "notes.txt" || files["notes.txt"].Data != "notes\nmore\n" {
		t.Errorf("got %v", files)
	}
	if files, err = m.Get(t.Context(), "/work/link"); err != nil || len(files) != 1 || files["."].Data != "notes\nmore\n" {
		t.Errorf("a file gives %v, %v", files, err)
	}
	m.want(t, "cd /; rm -r /work", "")
	if files, err = m.Get(t.Context(), "/work"); err != nil || len(files) != 0 {
		t.Errorf("a removed folder gives %v, %v", files, err)
	}
}

func reads(t *testing.T, m machine) {
	for script, isRead := range map[string]bool{
		"cat " + skillFile:                                      true,
		"head -1 /skills/*/SK*.md":                              true,
		"d=/skills; n=pdf; cat \"$d/$n\"/SKILL.md":              true,
		"(cd /skills/pdf && sed -n 1p ./SKILL.md)":              true,
		"cat ../skills/pdf/../pdf/SKILL.md":                     true,
		"ln -s " + skillFile + " l; cat l":                      true,
		"read -r line < " + skillFile:                           true,
		"grep -r steps /skills":                                 true,
		"find /skills -name '*.md' | xargs cat":                 true,
		"cp -r /skills/pdf /tmp/copy":                           true,
		"ls -l /skills/pdf " + skillFile:                        false,
		"find /skills; stat " + skillFile:                       false,
		"echo cat " + skillFile + "; test -r " + skillFile:      false,
		"false && cat " + skillFile:                             false,
		"cat /skills/pdf/skill.md /skills/pdf /skills/SKILL.md": false,
		"echo x > " + skillFile:                                 false,
	} {
		if result, _, _ := m.exec(t, sandbox.Command{Script: script}); slices.Contains(result.Opened, skillFile) != isRead {
			t.Errorf("%s opens %q", script, result.Opened)
		}
	}
	if result := m.want(t, "/skills/pdf/run.sh", "ran\n"); !slices.Equal(result.Opened, []string{"/skills/pdf/run.sh"}) {
		t.Errorf("running a skill's script opens %q", result.Opened)
	}
}

func mountsHold(t *testing.T, m machine) {
	for _, script := range []string{
		"echo x >> " + skillFile, "rm " + skillFile, "touch /skills/new", "chmod 0 " + skillFile, "sed -i s/s/x/ " + skillFile,
		"mv /skills /moved", "ln " + skillFile + " unseen", "mv notes.txt " + skillFile,
	} {
		if result, _, _ := m.exec(t, sandbox.Command{Script: script}); result.ExitCode == 0 {
			t.Errorf("%s succeeds", script)
		}
	}
	m.want(t, "cat "+skillFile, "steps\n")
}

func hostIsOutOfReach(t *testing.T, m machine) {
	const secret = "host-only-4f1c"
	t.Setenv("CONTRACT_SECRET", secret)
	file := filepath.Join(t.TempDir(), "secret")
	must(t, os.WriteFile(file, []byte(secret), 0o600))
	var called atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { called.Store(true) }))
	defer server.Close()
	_, port, _ := strings.Cut(strings.TrimPrefix(server.URL, "http://"), ":")

	m.want(t, "exit", "") // so that the shell starts with the variable set on the host
	quoted := sandbox.Quote(filepath.ToSlash(file))
	_, stdout, stderr := m.exec(t, sandbox.Command{Script: `env; set; cat /proc/self/environ; jq -n env; awk 'BEGIN { print ENVIRON["CONTRACT_SECRET"] }'
		cat ` + quoted + ` ../../..` + quoted + `; ln -s ` + quoted + ` l; cat l; curl -s file://` + quoted + `; echo overwritten > ` + quoted + `
		sqlite3 :memory: "select readfile(` + quoted + `)"; curl -s ` + server.URL + ` localhost:` + port + `; echo > /dev/tcp/127.0.0.1/` + port})
	kept, err := os.ReadFile(file)
	must(t, err)
	if strings.Contains(stdout+stderr, secret) || string(kept) != secret || called.Load() {
		t.Errorf("reached the host: called %v, file %q, output:\n%s%s", called.Load(), kept, stdout, stderr)
	}
	m.want(t, "curl -s localhost:8080/echo | head -1; curl -s "+server.URL+"; echo $?", "GET /echo\n7\n")
}

func limits(t *testing.T, m machine) {
	for _, test := range []struct {
		script string
		limit  sandbox.Limit
	}{
		{"while :; do :; done", sandbox.TimeLimit},
		{"awk 'BEGIN { while (1) i++ }'", sandbox.TimeLimit},
		{"jq -n 'def f: f; f'", sandbox.TimeLimit},
		{"sleep 1000", sandbox.TimeLimit},
		{"until read -r answer; do :; done", sandbox.TimeLimit},
		{"yes", sandbox.OutputLimit},
		{"cat /dev/zero >&2", sandbox.OutputLimit},
		{"awk 'BEGIN { s = \"x\"; while (1) s = s s }'", sandbox.MemoryLimit},
		{"sort /dev/zero", sandbox.MemoryLimit},
	} {
		timeout := time.Minute
		if test.limit == sandbox.TimeLimit {
			timeout = 200 * time.Millisecond
		}
		result, stdout, stderr := m.exec(t, sandbox.Command{Script: test.script, Timeout: timeout})
		if result.Limit != test.limit || result.ExitCode == 0 || int64(len(stdout)+len(stderr)) > smallLimits.Output {
			t.Errorf("%s gives %+v and %d bytes, want the limit %q; stderr: %.200s", test.script, result, len(stdout), test.limit, stderr)
		}
		m.want(t, "cat notes.txt", "notes\n")
	}
}

func fullDisk(t *testing.T, m machine) {
	for _, script := range []string{"yes > big", "mkdir big && cd big && seq 2000 | xargs touch"} {
		if result, _, stderr := m.exec(t, sandbox.Command{Script: script, Fresh: true}); result.ExitCode <= 0 || !strings.Contains(stderr, "No space left on device") {
			t.Errorf("%s gives %+v, %.200q", script, result, stderr)
		}
		m.want(t, "rm -r big; head -c 1000000 /dev/zero > fits; wc -c < fits; rm fits", "1000000\n")
	}
}

func freeze(t *testing.T, m machine) {
	m.want(t, "(sleep 0.2; echo late > late.txt) & (sleep 0.01; echo early > early.txt) & sleep 0.05; ls *.txt", "early.txt\nnotes.txt\n")
	must(t, m.Freeze(t.Context()))
	if _, stdout, _ := m.exec(t, sandbox.Command{Script: "sleep 0.4; ls *.txt", Fresh: true}); stdout != "early.txt\nnotes.txt\n" {
		t.Errorf("a process outlived Freeze: %q", stdout)
	}
}

func cancellation(t *testing.T, m machine) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if result, err := m.Exec(ctx, sandbox.Command{Script: "while :; do :; done", Timeout: time.Hour}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a cancelled command gives %+v, %v", result, err)
	}
}
