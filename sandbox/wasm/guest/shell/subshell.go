package shell

import (
	"io"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

func isPipeline(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}

type stage struct {
	stmt       *syntax.Stmt
	pipesError bool // |& follows
}

func appendStages(stages []stage, stmt *syntax.Stmt, pipesError bool) []stage {
	if pair, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && isPipeline(pair) && !stmt.Negated && len(stmt.Redirs) == 0 {
		return appendStages(appendStages(stages, pair.X, pair.Op == syntax.PipeAll), pair.Y, pipesError)
	}
	return append(stages, stage{stmt, pipesError})
}

func (sh *shell) runPipeline(pipeline *syntax.BinaryCmd) {
	stages := appendStages(nil, &syntax.Stmt{Cmd: pipeline}, false)
	statuses := make([]int, len(stages))
	last := len(stages) - 1
	var running sync.WaitGroup
	mark := len(sh.saved)
	for i, stage := range stages[:last] {
		sub := sh.fork()
		input, output := proc.NewPipe()
		if sub.setFile(1, output); stage.pipesError {
			sub.setFile(2, output.Hold())
		}
		running.Go(func() { statuses[i] = sub.live(func() { sub.redirected(stage.stmt) }) })
		sh.restoreFiles(mark)
		sh.pushFile(0, input, nil) // for the next stage to inherit
	}
	if sh.has(lastPipe) {
		sh.redirected(stages[last].stmt)
		statuses[last] = sh.status
	} else {
		sub := sh.fork()
		statuses[last] = sub.live(func() { sub.redirected(stages[last].stmt) })
	}
	sh.restoreFiles(mark)
	running.Wait()
	sh.pipeline, sh.status = statuses, statuses[last]
	if sh.has(pipeFail) {
		for _, status := range slices.Backward(statuses) {
			if sh.status = status; status != 0 {
				break
			}
		}
	}
}

// A boundedCapture ends its writers as a closed pipe would once it is full.
type boundedCapture struct {
	mu   sync.Mutex
	text strings.Builder
}

func (c *boundedCapture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.text.Len() > maxText {
		return 0, posix.ErrBrokenPipe
	}
	return c.text.Write(data)
}

// capture is $(...).
func (sh *shell) capture(stmts []*syntax.Stmt) string {
	sub := sh.fork()
	if !sh.has(inheritErrExit) {
		sub.options &^= errExit
	}
	closed, result := make(chan struct{}), &boundedCapture{}
	sub.setFile(1, proc.NewFile(nil, result, func() { close(closed) }))
	sh.substatus = sub.live(func() {
		if len(stmts) == 1 && stmts[0].Cmd == nil && len(stmts[0].Redirs) == 1 && stmts[0].Redirs[0].Op == syntax.RdrIn {
			sub.conclude(sub.copyInput(stmts[0].Redirs))
		} else if sub.list(stmts); len(stmts) == 0 {
			sub.status = 0
		}
	})
	sh.await(closed) // a job may still be writing
	if sh.conclude(sh.substatus); result.text.Len() > maxText {
		sh.check(errTooLong)
	}
	return strings.TrimRight(strings.ReplaceAll(result.text.String(), "\x00", ""), "\n")
}

// copyInput is $(<file).
func (sh *shell) copyInput(redirects []*syntax.Redirect) (status int) {
	if !sh.redirect(redirects) {
		return 1
	}
	_, err := io.Copy(sh.proc.File(1), sh.proc.Stdin())
	return sh.report("read error", err)
}

// substituteProcess starts <(...) or >(...), and returns the descriptor that leads to it until the statement ends.
func (sh *shell) substituteProcess(substitution *syntax.ProcSubst) (fd int) {
	sub := sh.fork()
	reader, writer := proc.NewPipe()
	var j *job
	ours, after := reader, func() {}
	if substitution.Op == syntax.CmdIn {
		sub.setFile(1, writer)
	} else {
		sub.setFile(0, reader)
		closed := make(chan struct{})
		ours = proc.NewFile(nil, writer, func() {
			writer.Close()
			close(closed)
		})
		// Bash does not wait, but its processes run side by side, so the output seldom comes late.
		after = func() {
			if isClosed(closed) {
				<-j.done
			}
		}
	}
	j = sh.spawn(sub, func() { sub.list(substitution.Stmts) })
	fd = sh.freeDescriptor(63, -1)
	sh.pushFile(fd, ours, after)
	return fd
}

func isClosed(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}

// await waits for an event, unless the shell is killed first.
func (sh *shell) await(event <-chan struct{}) {
	select {
	case <-event:
	case <-sh.proc.Ctx.Done():
	}
	sh.dieIfKilled()
}
