//go:build wasip1

// The guest is the shell and all its commands, as one WebAssembly program. `make guest` builds it.
package main

import (
	"context"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unsafe"

	"skillslate/sandbox/wasm/abi"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/programs"
	"skillslate/sandbox/wasm/guest/shell"
)

//go:wasmimport host syscall
//go:noescape
func hostSyscall(op uint32, x, y int64, s, t string, buf unsafe.Pointer, size uint32) int64

// tick is called from every loop, by code that the build adds.
//
//go:wasmimport host tick
func tick()

var (
	machine = &proc.Machine{
		Programs: programs.All(),
		Syscall: func(op abi.Op, x, y int64, s, t string, buf []byte) int64 {
			return hostSyscall(uint32(op), x, y, s, t, unsafe.Pointer(unsafe.SliceData(buf)), uint32(len(buf)))
		},
	}
	session *shell.Session
)

func main() {}

func init() {
	tick() // keeps the import
	// Near the limit the collector must run sooner, or data of half its size would reach it.
	debug.SetMemoryLimit(machine.Syscall(abi.Memory, 0, 0, "", "", nil) / 4 * 3)
	// With a timer pending, processes that wait for each other run into the time limit, as they
	// would on Linux, where the runtime would otherwise report a deadlock.
	time.AfterFunc(100*365*24*time.Hour, func() {})
}

func ask(op abi.Op) string {
	answer, _ := machine.Ask(op, 0, "") // the questions asked here cannot fail
	return string(answer)
}

// settle lets the processes that a script left behind catch up, such as the tee of `exec > >(tee log)`.
// On Linux they would have run beside it. The wait is free once they are all blocked.
func settle() { time.Sleep(5 * time.Millisecond) }

//go:wasmexport programs
func listPrograms() {
	names := strings.Join(slices.Sorted(maps.Keys(machine.Programs)), " ")
	_, _ = machine.Stream(1).Write([]byte(names))
}

//go:wasmexport runFresh
func runFresh() int32 {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	p := machine.Login(ctx, ask(abi.Workdir), abi.FreshStreams).Child("bash", "-c", ask(abi.Script))
	defer settle()
	return int32(p.Run(machine.Programs["bash"]))
}

//go:wasmexport runInSession
func runInSession() int32 {
	if session == nil {
		session = shell.NewSession(machine.Login(context.Background(), ask(abi.Workdir), abi.SessionStreams))
	}
	status, exited := session.Run(ask(abi.Script))
	settle()
	if exited {
		status |= abi.ShellExited
	}
	return int32(status)
}
