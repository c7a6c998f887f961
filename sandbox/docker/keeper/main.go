//go:build linux

// The keeper is a container's first process. It runs the host's commands there, holds them to their
// limits and sees what they read, and needs nothing of the image but a shell. `make guest` builds it.
package main

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
	"golang.org/x/sys/unix"

	"skillslate/sandbox/docker/wire"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 {
		become(os.Args[1], os.Args[2], os.Args[3:])
	}
	if err := harden(); err != nil {
		log.Fatal(err)
	}
	host, err := yamux.Server(struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout}, wire.Config())
	if err != nil {
		log.Fatal(err)
	}
	k := &keeper{host: host, children: newChildren(), accounts: accounts{}}
	// The container ends with the connection, so that a host that is killed leaves nothing running.
	for {
		stream, err := host.AcceptStream()
		if err != nil {
			return
		}
		ctx, cancel := context.WithCancel(context.Background())
		k.interrupts.Store(stream.StreamID(), cancel)
		go k.serve(ctx, stream)
	}
}

// harden puts the keeper out of reach of the container's other processes, root's among them.
func harden() error {
	signal.Notify(make(chan os.Signal, 1)) // and the kernel keeps SIGKILL and SIGSTOP from a first process
	// The runtime dies if it cannot make a thread, as at the limit on processes, so all are made now.
	const threads = 12
	runtime.GOMAXPROCS(1)
	var held, freed sync.WaitGroup
	held.Add(threads)
	for range threads {
		freed.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			held.Done()
			held.Wait()
		})
	}
	freed.Wait()
	return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // closes its streams and memory in /proc
}

type keeper struct {
	host       *yamux.Session
	children   *children
	interrupts sync.Map // a context.CancelFunc for each stream
	quota      quota

	turn     sync.Mutex // guards the rest
	setup    wire.Begin
	accounts accounts
	reads    *reads
	entry    *child
	shell    *shell
	paused   []int
}

func (k *keeper) serve(ctx context.Context, stream *yamux.Stream) {
	defer stream.Close()
	defer k.interrupts.Delete(stream.StreamID())
	context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) })

	input, replies := bufio.NewReader(stream), gob.NewEncoder(stream)
	var request wire.Request
	var last wire.Reply
	err := gob.NewDecoder(input).Decode(&request)
	if err == nil {
		last, err = k.answer(ctx, request, input, func(reply wire.Reply) error { return replies.Encode(reply) })
	}
	if last.Done = true; err != nil {
		last.Error = err.Error()
	}
	_ = replies.Encode(last) // if this fails, the host has stopped listening
}

type sender func(wire.Reply) error

func (k *keeper) answer(ctx context.Context, request wire.Request, input io.Reader, send sender) (none wire.Reply, err error) {
	if request.Interrupt != 0 {
		if cancel, ok := k.interrupts.Load(request.Interrupt); ok {
			cancel.(context.CancelFunc)()
		}
		return none, nil
	}
	k.turn.Lock()
	defer k.turn.Unlock()
	switch {
	case request.Begin != nil:
		return none, k.begin(*request.Begin)
	case request.Exec != nil:
		return k.exec(ctx, *request.Exec, input, send)
	case request.Put != nil:
		return none, put(*request.Put, input)
	case request.Get != "":
		return none, get(request.Get, send)
	case request.Freeze:
		k.freeze()
		return none, nil
	}
	return none, errors.New("an empty request")
}
