// Package wasm is the sandbox that needs nothing installed: a shell and its commands, run by wazero.
//
// The guest is started once. Each sandbox is then a copy-on-write image of its memory, over a file
// system and a clock of its own.
package wasm

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"skillslate/sandbox"
	"skillslate/sandbox/internal/embedded"
	"skillslate/sandbox/wasm/abi"
	"skillslate/sandbox/wasm/kernel"
)

var (
	//go:embed image/code.wasm.zst
	packedCode []byte
	//go:embed image/data.zst
	packedData []byte
)

// Version is a hash of the guest, which decides what commands do.
var Version = sync.OnceValue(func() string { return fmt.Sprintf("%.6x", sha256.Sum256(slices.Concat(packedCode, packedData))) })

// An Engine starts sandboxes. It is safe for concurrent use, and meant to last as long as the program.
type Engine struct {
	runtime  wazero.Runtime
	module   wazero.CompiledModule
	memory   *image
	globals  []uint64
	programs sandbox.Tree
}

// NewEngine compiles the guest and starts it. Compiling takes seconds unless cacheDir, which may be empty, has the result.
func NewEngine(ctx context.Context, cacheDir string) (*Engine, error) {
	e := &Engine{}
	err := e.compile(ctx, cacheDir)
	if err == nil {
		err = e.load(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("starting the wazero sandbox: %w", err)
	}
	return e, nil
}

func (e *Engine) load(ctx context.Context) error {
	// WASI gives the guest's runtime a clock and random bytes. It is configured with no files, variables or sockets.
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, e.runtime); err != nil {
		return err
	}
	if err := instantiateHost(ctx, e.runtime); err != nil {
		return err
	}
	data, err := embedded.Unpack(packedData)
	if err != nil {
		return err
	}
	if e.memory, err = newImage(data); err != nil {
		return err
	}
	return e.snapshot(ctx)
}

// warmUp has the guest build, once for all sandboxes, the tables that it builds on first use.
const warmUp = `for i in 1 2; do echo "{\"a\": [$i]}"; done | jq -c '.a | map(. + 1)' | sed -E 's/[0-9]+/x/' | awk '{print $1}' | sort`

// snapshot runs the guest's start-up and keeps the state that it leaves.
func (e *Engine) snapshot(ctx context.Context) (err error) {
	box, err := e.start(sandbox.Spec{Workdir: "/", Limits: sandbox.DefaultLimits})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	box.clock.elapsed = 0

	var names strings.Builder
	for _, step := range []struct {
		export  string
		command sandbox.Command
	}{
		{"_initialize", sandbox.Command{}},
		{"programs", sandbox.Command{Stdout: &names}},
		{"runFresh", sandbox.Command{Script: warmUp}},
	} {
		if result, err := box.call(ctx, step.export, step.command); err != nil {
			return err
		} else if result.Limit != "" {
			return errors.New(result.Limit.Explain())
		}
	}
	e.programs = kernel.Programs(strings.Fields(names.String()))
	for {
		global := box.guest.ExportedGlobal(abi.GlobalPrefix + strconv.Itoa(len(e.globals)))
		if global == nil {
			break
		}
		e.globals = append(e.globals, global.Get())
	}
	started, err := newImage(box.memory.bytes())
	if err != nil {
		return err
	}
	e.memory, started = started, e.memory
	return started.close()
}

// Start is a [sandbox.Start].
func (e *Engine) Start(_ context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	box, err := e.start(spec)
	if err != nil {
		return nil, err
	}
	return box, nil
}
