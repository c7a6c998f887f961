//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	"skillslate/sandbox/docker/wire"
)

func (k *keeper) exec(ctx context.Context, cmd wire.Exec, input io.Reader, send sender) (reply wire.Reply, err error) {
	// Under the engine alone, the container would have stopped.
	if k.entry != nil && k.entry.hasEnded() && k.entry.status != 0 && k.entry.status < 128 {
		return reply, fmt.Errorf("the image's entry point ended with status %d", k.entry.status)
	}
	earlier, kills, overruns := pids(), memoryKills(), k.quota.count()
	var sh *shell
	if cmd.Fresh {
		sh, err = k.runFresh(cmd, input)
	} else {
		sh, err = k.runInSession(cmd)
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		return wire.Reply{ExitCode: statusCannotRun, NewShell: !cmd.Fresh, Stderr: fmt.Appendf(nil, "sh: cannot start: %v\n", refused)}, nil
	} else if err != nil {
		return reply, err
	}

	ctx, cancel := context.WithTimeout(ctx, cmd.Timeout)
	defer cancel()
	overflow := sh.output.attach(send, cmd.MaxOutput)
	select {
	case reply.ExitCode = <-sh.statuses:
	case <-sh.ended:
		reply.ExitCode = sh.status
	case <-overflow:
		reply.Limit = wire.OutputLimit
	case <-ctx.Done():
		reply.Limit = wire.TimeLimit
	}
	if reply.Limit != "" {
		endCommand(sh.child, earlier)
	} else {
		// What the script left behind may have more to say, such as the tee of `exec > >(tee log)`.
		awaitIdle(100*time.Millisecond, func(p process) bool { return p.session == sh.pid && p.pid != sh.pid })
	}
	switch failed := reply.Limit == "" && reply.ExitCode != 0; {
	case sh.output.detach(!cmd.Fresh):
		reply.Limit = wire.OutputLimit
	case failed && k.quota.count() != overruns:
		reply.Limit = wire.DiskLimit
	case failed && memoryKills() != kills:
		reply.Limit = wire.MemoryLimit
	}
	if reply.Limit != "" {
		reply.ExitCode = -1
	}
	if reply.NewShell = !cmd.Fresh && sh.hasEnded(); reply.NewShell {
		k.endSession()
	}
	reply.Opened = k.reads.take()
	return reply, nil
}

var killCount = regexp.MustCompile(`oom_kill \d+`)

// memoryKills changes each time that the kernel ends one of the container's processes for want of memory.
func memoryKills() string {
	counters, err := os.ReadFile("/sys/fs/cgroup/memory.events")
	if err != nil {
		counters, _ = os.ReadFile("/sys/fs/cgroup/memory/memory.oom_control") // version 1 of cgroups
	}
	return string(killCount.Find(counters))
}
