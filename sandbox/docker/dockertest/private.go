package dockertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"
)

// A Private engine is one test's own, to fill or to kill. It has Docker's default settings, in a network
// namespace of its own, and the image busybox.
type Private struct {
	Host    string
	t       testing.TB
	dir     string
	dockerd *exec.Cmd
	api     *client.Client // for what is asked often, since the docker command is slow to start
}

// NewPrivate starts one, which is stopped as the test ends.
func NewPrivate(t testing.TB) *Private {
	t.Helper()
	dir, err := os.MkdirTemp("", "engine") //nolint:usetesting // a test's own folder is too long a path for sockets
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "daemon.json"), []byte("{}"), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	p := &Private{Host: "unix://" + filepath.Join(dir, "docker.sock"), t: t, dir: dir}
	if p.api, err = client.NewClientWithOpts(client.WithHost(p.Host), client.WithAPIVersionNegotiation()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.api.Close()
		p.stop(syscall.SIGTERM)
		// It leaves its namespace mounted, and after a kill its data too.
		_ = exec.Command("umount", "--lazy", filepath.Join(dir, "exec/netns/default"), filepath.Join(dir, "data")).Run()
		os.RemoveAll(dir)
	})
	p.Start()
	saved := filepath.Join(dir, "busybox.tar")
	if out, err := exec.Command("docker", "save", "--output", saved, "busybox").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	p.Docker("load", "--input", saved)
	return p
}

// Start starts it again after Kill.
func (p *Private) Start() {
	p.t.Helper()
	in := func(name string) string { return filepath.Join(p.dir, name) }
	log, err := os.Create(in("log"))
	if err != nil {
		p.t.Fatal(err)
	}
	defer log.Close()
	// An init that is slow to reap can keep the old number in use.
	os.Remove(in("exec/containerd/containerd.pid"))
	p.dockerd = exec.Command("unshare", "--net", "dockerd", "--host", p.Host, "--config-file", in("daemon.json"),
		"--data-root", in("data"), "--exec-root", in("exec"), "--pidfile", in("pid"))
	p.dockerd.Stderr = log
	if err := p.dockerd.Start(); err != nil {
		p.t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); !p.answers(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			said, _ := os.ReadFile(in("log"))
			p.t.Fatalf("the engine did not start:\n%s", said)
		}
	}
}

func (p *Private) answers() bool {
	_, err := p.api.Ping(p.t.Context())
	return err == nil
}

// Running counts its containers that are.
func (p *Private) Running() int {
	p.t.Helper()
	containers, err := p.api.ContainerList(p.t.Context(), container.ListOptions{})
	if err != nil {
		p.t.Fatal(err)
	}
	return len(containers)
}

// Kill ends it with no warning.
func (p *Private) Kill() { p.stop(os.Kill) }

func (p *Private) stop(signal os.Signal) {
	if p.dockerd != nil && p.dockerd.Process != nil && p.dockerd.Process.Signal(signal) == nil {
		_ = p.dockerd.Wait() // its status is the signal's
	}
}

// Docker runs the docker command on it, and returns the words that it prints.
func (p *Private) Docker(args ...string) []string {
	p.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("docker", append([]string{"--host", p.Host}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("docker %s: %v: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.Fields(string(out))
}

// Holdings names its containers, its volumes, and the networks that it did not start with.
func (p *Private) Holdings() []string {
	p.t.Helper()
	names := p.Docker("ps", "--all", "--format", "{{.Names}}")
	names = append(names, p.Docker("volume", "ls", "--quiet")...)
	return append(names, p.Docker("network", "ls", "--filter", "type=custom", "--format", "{{.Name}}")...)
}
