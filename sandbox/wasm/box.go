package wasm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/abi"
	"skillslate/sandbox/wasm/kernel"
)

// A box is one sandbox. Its guest starts with the first command, and again after one that ended it.
type box struct {
	engine  *Engine
	workdir string
	limits  sandbox.Limits
	kernel  *kernel.Kernel
	clock   clock
	random  *rand.ChaCha8

	guest    api.Module
	memory   *memory
	exports  map[string]api.Function // each owns a stack, so they are kept
	aborted  sandbox.Limit
	inKernel bool // still set after a call, it means that the kernel or a service panicked
}

func (e *Engine) start(spec sandbox.Spec) (_ *box, err error) {
	if spec.Container != nil {
		return nil, needsDocker("a task with an image")
	}
	b := &box{engine: e, workdir: spec.Workdir, limits: spec.Limits, clock: clock{elapsed: startUp}, random: rand.NewChaCha8([32]byte{})}
	b.kernel, err = kernel.New(spec, e.programs, b.clock.now)
	return b, err
}

func (b *box) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	if cmd.Daemon || cmd.User != "" && cmd.User != "root" && cmd.User != "0" {
		return sandbox.Result{}, needsDocker("a daemon, or a user other than root,")
	}
	if cmd.Fresh {
		env, err := cmd.Env.Resolve(nil)
		if err != nil {
			return sandbox.Result{}, err
		}
		for _, variable := range env {
			cmd.Script = "export " + sandbox.Quote(variable) + "; " + cmd.Script
		}
		return b.call(ctx, "runFresh", cmd)
	}
	cmd.Stdin = nil
	return b.call(ctx, "runInSession", cmd)
}

// realTimeFactor sets the deadline on the host's clock, for work that the guest's clock underprices.
const realTimeFactor = 2

func (b *box) call(ctx context.Context, export string, cmd sandbox.Command) (sandbox.Result, error) {
	if b.guest == nil {
		if err := b.boot(ctx); err != nil {
			return sandbox.Result{}, err
		}
	}
	if b.exports[export] == nil {
		b.exports[export] = b.guest.ExportedFunction(export)
	}
	timeout := cmp.Or(cmd.Timeout, sandbox.DefaultTimeout)
	b.clock.deadline, b.aborted = b.clock.elapsed+timeout, ""
	callCtx, cancel := context.WithTimeout(context.WithValue(ctx, boxKey{}, b), realTimeFactor*timeout+time.Second)
	defer cancel()
	if cmd.Stdin != nil {
		cmd.Stdin = untilDone(callCtx, cmd.Stdin)
	}
	b.kernel.Begin(cmd)

	var status [1]uint64
	err := b.exports[export].CallWithStack(callCtx, status[:])
	if b.inKernel {
		return sandbox.Result{}, errors.Join(fmt.Errorf("a fault on the host: %.300s", err.Error()), b.halt())
	}
	result := sandbox.Result{Opened: b.kernel.Opened()}
	if err == nil {
		result.ExitCode, result.NewShell = int(status[0]&0xff), status[0]&abi.ShellExited != 0
	} else {
		result.ExitCode, result.NewShell, result.Limit = -1, true, b.causeOf(err)
	}
	if result.NewShell {
		return result, errors.Join(ctx.Err(), b.halt())
	}
	return result, nil
}

func (b *box) causeOf(trap error) sandbox.Limit {
	switch {
	case b.aborted != "":
		return b.aborted
	case b.memory.refused, strings.Contains(trap.Error(), "stack overflow"):
		return sandbox.MemoryLimit
	}
	return sandbox.Crashed
}

// boot makes a guest in the state of the engine's snapshot.
func (b *box) boot(ctx context.Context) (err error) {
	if b.memory, err = newMemory(b.engine.memory, b.limits.Memory); err != nil {
		return err
	}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithRandSource(b.random).
		WithWalltime(func() (int64, int32) {
			now := b.clock.now()
			return now.Unix(), int32(now.Nanosecond())
		}, 1).
		WithNanotime(func() int64 {
			b.clock.advance(1) // Go's runtime needs readings that differ
			return int64(b.clock.elapsed)
		}, 1).
		WithNanosleep(func(ns int64) { b.spend(time.Duration(ns)) })
	allocate := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return b.memory })
	b.guest, err = b.engine.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, allocate), b.engine.module, config)
	if err != nil {
		return errors.Join(err, b.memory.release())
	}
	const pageSize = 64 << 10
	if missing := b.engine.memory.size - len(b.memory.bytes()); missing > 0 {
		b.guest.Memory().Grow(uint32(missing / pageSize))
	}
	for index, value := range b.engine.globals {
		b.guest.ExportedGlobal(abi.GlobalPrefix + strconv.Itoa(index)).(api.MutableGlobal).Set(value)
	}
	b.exports = map[string]api.Function{}
	return nil
}

// halt ends the guest and with it every process. The files stay.
func (b *box) halt() error {
	if b.guest == nil {
		return nil
	}
	b.kernel.CloseAll()
	err := errors.Join(b.guest.Close(context.Background()), b.memory.release())
	b.guest, b.memory, b.exports = nil, nil, nil
	return err
}

func (b *box) Put(_ context.Context, dir string, files sandbox.Tree) error {
	return b.kernel.FS.Put(dir, files)
}

func (b *box) Get(_ context.Context, dir string) (sandbox.Tree, error) {
	return b.kernel.FS.Get(dir), nil
}

func (b *box) Freeze(context.Context) error { return b.halt() }

func (b *box) SetOnline(_ context.Context, online bool) error {
	if online {
		return needsDocker("the network")
	}
	return nil
}

func (b *box) Sidecar(_ context.Context, service string) (sandbox.Sandbox, error) {
	return nil, needsDocker("the service " + service)
}

func needsDocker(what string) error {
	return fmt.Errorf("%w in wazero: %s needs --sandbox docker", sandbox.ErrUnsupported, what)
}

func (b *box) Info() sandbox.Info { return sandbox.Info{Backend: sandbox.Wasm, Workdir: b.workdir} }

func (b *box) Close() error { return b.halt() }
