//go:build real

package docker_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"skillslate/sandbox"
	"skillslate/sandbox/docker"
	"skillslate/sandbox/docker/dockertest"
)

func TestRealImageKeepsItsUserFolderAndEntryPoint(t *testing.T) {
	t.Parallel()
	dir := folder(t, sandbox.Tree{
		"Dockerfile":    {Data: "FROM " + debian + "\nRUN useradd -m -G audio ann\nCOPY . /app\nWORKDIR /app\nENV OWN=image\nUSER ann\nENTRYPOINT [\"/app/enter\"]\n"},
		"enter":         {Data: "#!/bin/sh\necho \"$(id -un) $*\" > /tmp/entered; exec \"$@\"\n", Mode: 0o755},
		".dockerignore": {Data: "private*\nDockerfile\n"}, "private/key": {},
	})
	engine := dockertest.Open(t, docker.Options{Passed: map[string]string{"TOKEN": "passed", "OTHER": "unasked"}})
	m := openSpec(t, engine.Start, sandbox.Spec{
		Container: &sandbox.Container{Dir: dir, Env: sandbox.Env{"A": "${TOKEN}", "B": "${HOME:-default}"}},
		ReadOnly:  map[string]sandbox.Tree{"/root/.skills": {"a/SKILL.md": {Data: "steps\n"}}},
	})
	if info := m.Info(); info != (sandbox.Info{Backend: sandbox.Docker, Workdir: "/app", ImageUser: "ann"}) {
		t.Error(info)
	}
	must(t, sandbox.Health{Script: "test -s /tmp/entered", Retries: 100, Interval: 50 * time.Millisecond}.Await(t.Context(), m))
	m.want(`id -Gn; echo $HOME $PWD $OWN $A $B ${OTHER-none} > /dev/stdout; ls; cat /tmp/entered`,
		"ann audio\n/home/ann /app image passed default none\nenter\nann sh -c sleep infinity\n")
	if result := m.want("cat /root/.skills/a/*", "steps\n"); !slices.Equal(result.Opened, []string{"/root/.skills/a/SKILL.md"}) {
		t.Error(result)
	}
	m.wantOf(sandbox.Command{Script: "id -un; echo $HOME $A", Fresh: true, User: "root", Env: sandbox.Env{"A": "own"}}, "root\n/root own\n")
	_, err := m.Exec(t.Context(), sandbox.Command{Fresh: true, User: "nobody-here"})
	wantError(t, err, "nobody-here")
	wantError(t, sandbox.Health{Script: "echo not yet; false", Retries: 2}.Await(t.Context(), m), "failed 2 times, last with exit status 1: not yet")

	_, err = engine.Start(t.Context(), sandbox.Spec{Container: &sandbox.Container{Dir: dir, LaterEnv: []sandbox.Env{{"KEY": "${PATH}"}}}})
	wantError(t, err, "--pass-env PATH")
}

func TestRealBuildsAreCachedByContent(t *testing.T) {
	t.Parallel()
	files := sandbox.Tree{
		"Dockerfile": {Data: "FROM busybox\nCOPY --chmod=700 data /\nRUN cat /proc/sys/kernel/random/uuid > /built\n"}, "data": {Data: "one\n"},
	}
	build := func(dir string) string {
		built, err := open(t, dockertest.Start(t), sandbox.Container{Dir: dir}).Get(t.Context(), "/built")
		must(t, err)
		return built["."].Data
	}
	first, moved := build(folder(t, files)), folder(t, files)
	if again := build(moved); again != first || first == "" {
		t.Errorf("built twice: %q and %q", first, again)
	}
	must(t, os.WriteFile(filepath.Join(moved, "data"), []byte("two\n"), 0o644))
	open(t, common.Start, sandbox.Container{Dir: moved}).want("cat /data; stat -c %a /data", "two\n700\n")
}

func TestRealImageThatCannotBeHadIsAnError(t *testing.T) {
	t.Parallel()
	for words, c := range map[string]sandbox.Container{
		"pulling localhost:1/none": {Image: "localhost:1/none"},
		"it broke":                 {Dockerfile: "FROM busybox\nRUN echo it br''oke; false"},
		"not done within 1s":       {Dockerfile: "FROM busybox\nRUN sleep 100", BuildTimeout: time.Second},
	} {
		_, err := common.Start(t.Context(), sandbox.Spec{Container: &c})
		wantError(t, err, words)
	}
}

func TestRealImageWithLittleInIt(t *testing.T) {
	t.Parallel()
	hello := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("hello\n")) })
	m := openSpec(t, common.Start, sandbox.Spec{
		Workdir: "/new", Container: &sandbox.Container{Image: busybox}, Services: map[string]http.Handler{"80": hello},
	})
	m.want("x='it is'; cd /bin; echo 1; echo 2 >&2; echo 3", "1\n2\n3\n")
	if result, err := m.Exec(t.Context(), sandbox.Command{Script: "if"}); err != nil || result.ExitCode != 2 || result.NewShell {
		t.Errorf("a syntax error gives %+v, %v", result, err)
	}
	m.want("echo $x $PWD; wget -qO- http://127.0.0.1/", "it is /bin\nhello\n")
	m.wantFresh("# "+strings.Repeat("long ", 60_000)+"\necho $# $PWD", "0 /new\n")
	m.want("rm -r /bin", "")
	if result, err := m.Exec(t.Context(), sandbox.Command{Fresh: true}); err != nil || result.ExitCode != 127 {
		t.Errorf("with no shell left: %+v, %v", result, err)
	}
}

func TestRealTimeoutEndsTheCommandAndItsChildren(t *testing.T) {
	t.Parallel()
	m := open(t, common.Start, sandbox.Container{Image: debian})
	const slow = "trap '' TERM; sleep 201 & setsid sleep 202 & (setsid nohup sleep 203 >/dev/null 2>&1 &); sleep 204"
	m.want("sleep 100 &", "")
	for _, fresh := range []bool{true, false} {
		result := m.wantOf(sandbox.Command{Script: slow, Fresh: fresh, Timeout: 500 * time.Millisecond}, "")
		if result.Limit != sandbox.TimeLimit || result.NewShell == fresh {
			t.Error(result)
		}
		m.want("ps -C sleep -o args=", "sleep 100\n")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if _, err := m.Exec(ctx, sandbox.Command{Script: slow, Fresh: true}); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
	m.want("ps -C sleep -o args=", "sleep 100\n")
}

func TestRealPromptsEnd(t *testing.T) {
	t.Parallel()
	m := open(t, common.Start, sandbox.Container{Image: debian})
	m.want("python3 -c 'input()' 2>&1 | tail -1; cat; echo done", "EOFError: EOF when reading a line\ndone\n")
	if result := m.wantOf(sandbox.Command{Script: "until read -r answer; do :; done", Timeout: 200 * time.Millisecond}, ""); result.Limit != sandbox.TimeLimit {
		t.Error(result)
	}
}

func TestRealLimitsAndPrivileges(t *testing.T) {
	t.Parallel()
	m := open(t, common.Start, sandbox.Container{Image: debian, CPUs: 0.5, Processes: 60})
	m.want("cd /sys/fs/cgroup; cat cpu.max cpu/cpu.cfs_quota_us pids.max pids/pids.max 2>/dev/null | cut -d' ' -f1; ls /sys/class/net | grep -c eth", "50000\n60\n0\n")
	m.want("awk '/CapBnd/ { print $2 }' /proc/self/status", "00000000a80425fb\n") // the engine's defaults

	// What an agent does to its own machine is a result, and the next command works.
	for _, script := range []string{"kill -9 -1; kill 1; kill -STOP 1", "for i in $(seq 100); do sleep 100 & done; wait", "truncate -s 1T /tmp/hole; mkfifo /tmp/pipe"} {
		_, err := m.Exec(t.Context(), sandbox.Command{Script: script, Timeout: time.Second})
		must(t, err)
		m.want("echo alive", "alive\n")
	}
	files, err := m.Get(t.Context(), "/tmp")
	if err != nil || len(files) != 2 || files["hole"].Mode.IsRegular() || files["pipe"].Mode.IsRegular() {
		t.Errorf("%v, %v", files, err)
	}
	must(t, m.Put(t.Context(), "/tmp", sandbox.Tree{"pipe": {Data: "a file\n"}}))
	m.want("cat /tmp/pipe", "a file\n")
}

func TestRealDiskHasAQuota(t *testing.T) {
	t.Parallel()
	m := open(t, dockertest.Open(t, docker.Options{Disk: 4 << 20}).Start, sandbox.Container{Image: busybox})
	m.want("mkdir /w; cd /w; echo work > small; truncate -s 1G sparse; sleep 1000 &", "")
	result := m.wantOf(sandbox.Command{Script: "while sleep 0.02; do head -c 1048576 /dev/zero >> endless; done", Timeout: 20 * time.Second}, "")
	if result.Limit != sandbox.DiskLimit || !result.NewShell {
		t.Error(result)
	}
	m.want("cd /w; stat -c '%n %s' *; pidof sleep", "endless 0\nsmall 5\nsparse 1073741824\n")
}

func TestRealFilesLargerThanMemoryGoInAndOut(t *testing.T) {
	t.Parallel()
	m := openSpec(t, common.Start, sandbox.Spec{Container: &sandbox.Container{Image: busybox}, Limits: sandbox.Limits{Memory: 32 << 20}})
	big := strings.Repeat("0123456789", 4<<20)
	must(t, m.Put(t.Context(), "/data", sandbox.Tree{"big": {Data: big}, "empty": {}, "small": {Data: "s"}}))
	if files, err := m.Get(t.Context(), "/data"); err != nil || len(files) != 3 || files["big"].Data != big || files["empty"].Data+files["small"].Data != "s" {
		t.Errorf("%d files, %v", len(files), err)
	}
}

func TestRealFreezeSparesTheTasksOwnProcesses(t *testing.T) {
	t.Parallel()
	m := open(t, common.Start, sandbox.Container{Image: debian})
	m.wantOf(sandbox.Command{Script: "setsid sleep 100 &", Fresh: true, Daemon: true}, "")
	m.want("(env -i setsid sleep 200 &); sleep 300 &", "")
	must(t, m.Freeze(t.Context()))
	m.wantFresh("ps -C sleep -o args=", "sleep 100\n")
}

func TestRealFreezeCanKeepServers(t *testing.T) {
	t.Parallel()
	for _, user := range []string{"root", "nobody"} {
		m := open(t, common.Start, sandbox.Container{Image: debian, KeepServers: true, User: user})
		m.want(`cd /tmp; echo served > page; (while :; do echo 1 > reward; sleep 0.05; done) & python3 -m http.server 8000 &> log &
			until curl -so /dev/null localhost:8000; do sleep 0.1; done`, "")
		must(t, m.Freeze(t.Context()))
		m.wantFresh("cd /tmp; echo 0 > reward; sleep 0.3; curl -s localhost:8000/page; cat reward", "served\n0\n")
		m.want("cd /tmp; until grep -q 1 reward; do sleep 0.05; done", "")
	}
}

func TestRealFaultOnTheHostIsOurError(t *testing.T) {
	t.Parallel()
	faulty := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("a fault") })
	m := openSpec(t, common.Start, sandbox.Spec{Workdir: "/", Limits: sandbox.DefaultLimits, Services: map[string]http.Handler{"80": faulty}})
	_, err := m.Exec(t.Context(), sandbox.Command{Script: "curl localhost"})
	wantError(t, err, "a fault")
}
