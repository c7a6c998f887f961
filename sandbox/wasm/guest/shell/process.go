package shell

import (
	"context"
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

const (
	maxShells = 1024 // alive at once, subshells included
	firstPID  = 100
)

// A processTable is shared by a first shell and all that descend from it.
type processTable struct {
	first  *shell
	live   atomic.Int32
	purges atomic.Int64 // how often there were too many shells

	mu        sync.Mutex
	processes map[int]*process
	started   int
}

// A process is a shell that kill can reach: a job, or a run of bash.
type process struct {
	pid     int
	owner   *shell
	parent  *process
	shells  atomic.Int32 // alive in it or below it
	cancel  context.CancelCauseFunc
	trapped atomic.Uint64 // a bit for each signal that has a trap
	pending atomic.Uint64
}

func (sh *shell) becomeProcess() {
	p := &process{owner: sh, parent: sh.process}
	p.shells.Store(1)
	sh.proc.Ctx, p.cancel = context.WithCancelCause(sh.proc.Ctx)
	sh.process = p
	t := sh.table
	t.mu.Lock()
	defer t.mu.Unlock()
	p.pid = firstPID + t.started
	t.processes[p.pid] = p
	t.started++
}

// countShell frees the context of each process in which no shell is left, since its parent's would keep it for ever.
func (p *process) countShell(change int32) {
	for ; p != nil; p = p.parent {
		if p.shells.Add(change) == 0 {
			p.cancel(nil)
		}
	}
}

func (t *processTable) find(pid int) *process {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.processes[pid]
}

func (t *processTable) leave(sh *shell) {
	t.live.Add(-1)
	sh.process.countShell(-1)
	if sh.process.owner == sh {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.processes, sh.process.pid)
	}
}

// limitProcesses stops a fork bomb. Merely refusing to fork would let the survivors refill the table for ever,
// so all shells but the first die at their next command.
func (sh *shell) limitProcesses() {
	sh.dieIfKilled()
	if sh.table.live.Load() < maxShells && sh.nesting < 2*maxNesting {
		return
	}
	sh.warnf("fork: %v", posix.ErrAgain)
	sh.table.purges.Add(1)
	panic(proc.SigKill)
}

func (sh *shell) dieIfKilled() {
	if purges := sh.table.purges.Load(); sh == sh.table.first {
		sh.purges = purges
	} else if purges != sh.purges {
		panic(proc.SigKill)
	}
	if sh.proc.Ctx.Err() == nil {
		return
	}
	if signal, ok := errors.AsType[proc.Signal](context.Cause(sh.proc.Ctx)); ok {
		panic(signal)
	}
	panic(proc.SigTerm)
}

// checkpoint comes between commands: it lets others run and takes the signals that have arrived.
func (sh *shell) checkpoint() {
	sh.proc.Checkpoint()
	sh.dieIfKilled()
	if sh.process.owner != sh || sh.inTrap {
		return
	}
	for pending := sh.process.pending.Swap(0); pending != 0; pending &= pending - 1 {
		sh.runTrap(proc.Signal(bits.TrailingZeros64(pending)))
	}
}

func (p *process) signal(signal proc.Signal) {
	switch {
	case signal == 0:
	case p.trapped.Load()&(1<<signal) != 0:
		p.pending.Or(1 << signal)
		p.owner.notify()
	case !isHarmless(signal):
		p.cancel(signal)
	}
}

// notify tells wait of a pending signal or of a job's end.
func (sh *shell) notify() {
	select {
	case sh.wake <- struct{}{}:
	default:
	}
}
