// Package guesttest runs the guest's programs natively on the real kernel, which gives their tests
// coverage, fuzzing and a quick build. Only tests import it: the product runs them in WebAssembly alone.
package guesttest

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/abi"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/kernel"
)

// A Setup is a machine to run on. All but Programs may be left out.
type Setup struct {
	Programs map[string]proc.Program
	Files    sandbox.Tree // in the working directory, /workspace
	Stdin    string
	Spec     sandbox.Spec
	Timeout  time.Duration // ten seconds if zero
}

// Run runs one command line on a new machine.
func (s Setup) Run(t testing.TB, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	s.Spec.Workdir, s.Spec.Limits = "/workspace", sandbox.DefaultLimits
	var names []string
	for name := range s.Programs {
		names = append(names, name)
	}
	k, err := kernel.New(s.Spec, kernel.Programs(names), time.Now)
	if err == nil {
		err = k.FS.Put(s.Spec.Workdir, s.Files)
	}
	if err != nil {
		t.Fatal(err)
	}
	var out, errs strings.Builder
	k.Begin(sandbox.Command{Stdin: strings.NewReader(s.Stdin), Stdout: &out, Stderr: &errs})

	var mu sync.Mutex // here processes run in parallel; in the guest they take turns
	machine := &proc.Machine{Programs: s.Programs, Syscall: func(op abi.Op, x, y int64, s, t string, buf []byte) int64 {
		mu.Lock()
		defer mu.Unlock()
		return k.Syscall(op, x, y, s, t, buf)
	}}
	if s.Timeout == 0 {
		s.Timeout = 10 * time.Second
	}
	ctx, cancel := context.WithTimeout(t.Context(), s.Timeout)
	defer cancel()
	status, err = machine.Login(ctx, s.Spec.Workdir, abi.SessionStreams).Child(args...).Exec()
	if err != nil {
		t.Fatalf("%s: %v", args[0], err)
	}
	mu.Lock()
	defer mu.Unlock()
	return out.String(), errs.String(), status
}
