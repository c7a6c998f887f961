package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"skillslate/sandbox"
	"skillslate/sandbox/docker"
	"skillslate/sandbox/wasm"
	"skillslate/tasks"
)

const autoSandbox = "auto"

// sandboxFlag chooses where tool calls run.
type sandboxFlag struct {
	kind, image string
	passEnv     []string

	cmd    *cobra.Command  // nil if the flags are no command's
	needed map[string]bool // the backends that a suite is known to need
	docker *docker.Engine
}

func (s *sandboxFlag) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	s.cmd = cmd
	flags.StringVar(&s.kind, "sandbox", autoSandbox, "wasm, docker, or auto for wasm wherever a task can run there")
	flags.StringVar(&s.image, "image", "", "with --sandbox docker, the image `NAME` for tasks that have none (default: Debian with the usual tools)")
	flags.StringSliceVar(&s.passEnv, "pass-env", nil, "a variable of yours, by `NAME`, that a task in Docker gets where it asks for it; can be repeated")
}

func (s *sandboxFlag) check() error {
	if !slices.Contains([]string{autoSandbox, sandbox.Wasm, sandbox.Docker}, s.kind) {
		return fmt.Errorf("no sandbox %q: use auto, wasm or docker", s.kind)
	}
	if s.image != "" && s.kind != sandbox.Docker {
		return errors.New("--image needs --sandbox docker")
	}
	for _, given := range s.passEnv {
		if name, _, hasValue := strings.Cut(given, "="); hasValue {
			return fmt.Errorf("--pass-env takes a name alone: set %s in the environment", name)
		} else if _, set := os.LookupEnv(name); !set {
			return fmt.Errorf("--pass-env: the variable %q is not set", name)
		}
	}
	return nil
}

// backend returns the one for a task, which may need a container.
func (s *sandboxFlag) backend(needsContainer bool) string {
	switch {
	case s.kind != autoSandbox:
		return s.kind
	case needsContainer:
		return sandbox.Docker
	}
	return sandbox.Wasm
}

// describe names a backend with what decides its results.
func (s *sandboxFlag) describe(backend string) string {
	if backend == sandbox.Wasm {
		return backend + " " + wasm.Version()
	}
	return strings.TrimSpace(backend + " " + s.image)
}

// resolve describes the backends that the flag comes to for a suite.
func (s *sandboxFlag) resolve(suite *tasks.Suite) (string, error) {
	s.needed = map[string]bool{}
	for _, task := range suite.Tasks() {
		s.needed[s.backend(task.Driver != nil)] = true
	}
	var used []string
	for _, backend := range []string{sandbox.Wasm, sandbox.Docker} {
		if s.needed[backend] {
			used = append(used, s.describe(backend))
		}
	}
	return strings.Join(used, ", "), s.check()
}

// open returns a way to start sandboxes, which lasts until the command ends. A backend that
// is known to be needed is opened at once, so that its absence costs no trial.
func (s *sandboxFlag) open(ctx context.Context) (sandbox.Start, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	backends := map[string]func() (sandbox.Start, error){
		sandbox.Wasm: sync.OnceValues(func() (sandbox.Start, error) {
			engine, err := openWasm(ctx)
			return engine.Start, err
		}),
		sandbox.Docker: sync.OnceValues(func() (sandbox.Start, error) {
			engine, err := s.openDocker(ctx)
			return engine.Start, err
		}),
	}
	for name, open := range backends {
		if s.needed[name] || s.kind == name {
			if _, err := open(); err != nil {
				return nil, exit{statusNotRun, err}
			}
		}
	}
	return func(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
		start, err := backends[s.backend(spec.Container != nil)]()
		if err != nil {
			return nil, err
		}
		return start(ctx, spec)
	}, nil
}

func openWasm(ctx context.Context) (*wasm.Engine, error) {
	if isWatched() { // otherwise stderr may be a script's own
		defer time.AfterFunc(2*time.Second, func() { logf("compiling the sandbox; later runs find it in the cache") }).Stop()
	}
	return wasm.NewEngine(ctx, wasm.CacheDir())
}

// openDocker connects once. All that the engine has made is removed as the command ends.
func (s *sandboxFlag) openDocker(ctx context.Context) (_ *docker.Engine, err error) {
	if s.docker != nil {
		return s.docker, nil
	}
	pins := &imagePins{dir: s.runDir}
	options := docker.Options{Image: s.image, Passed: map[string]string{}, Admit: pins.admit, Logf: logf}
	for _, name := range s.passEnv {
		options.Passed[name] = os.Getenv(name)
	}
	if s.docker, err = docker.Open(ctx, options); err != nil {
		return nil, err
	}
	cobra.OnFinalize(sync.OnceFunc(func() {
		if err := s.docker.Close(); err != nil {
			logf("warning: %v", err)
		}
	}))
	return s.docker, nil
}

// runDir is the command's --out, if it has one.
func (s *sandboxFlag) runDir() string {
	if s.cmd == nil {
		return ""
	}
	dir, _ := s.cmd.Flags().GetString("out")
	return dir
}

// hasImage reports whether the engine has an image, without pulling it.
func (s *sandboxFlag) hasImage(ctx context.Context, name string) (bool, error) {
	engine, err := s.openDocker(ctx)
	if err != nil {
		return false, err
	}
	return engine.HasImage(ctx, name)
}
