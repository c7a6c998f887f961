package docker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/pkg/stdcopy"
	"github.com/hashicorp/yamux"

	"skillslate/sandbox/docker/wire"
)

// A link is the connection to a keeper.
type link struct {
	*yamux.Session
	patience time.Duration
	said     tail // on the keeper's stderr
}

// connect makes a link of the streams that attach returns.
func (e *Engine) connect(ctx context.Context, attach func() (types.HijackedResponse, error)) (*link, error) {
	// The client does not watch the context while it waits for the engine to hand over the connection.
	var streams types.HijackedResponse
	attached := make(chan error, 1)
	go func() {
		var err error
		streams, err = attach()
		attached <- err
	}()
	select {
	case err := <-attached:
		if err != nil {
			return nil, err
		}
	case <-ctx.Done():
		return nil, ctx.Err()
	}

	l := &link{patience: e.options.Patience}
	stdout, demultiplexed := io.Pipe()
	go func() {
		_, err := stdcopy.StdCopy(demultiplexed, &l.said, streams.Reader)
		demultiplexed.CloseWithError(err)
	}()
	var err error
	if l.Session, err = yamux.Client(duplex{stdout, streams.Conn}, wire.Config()); err != nil {
		return nil, err
	}
	go func() {
		select {
		case <-e.closing.Done():
			l.Close()
		case <-l.CloseChan():
		}
	}()
	return l, nil
}

type duplex struct {
	io.ReadCloser
	io.WriteCloser
}

func (d duplex) Close() error { return errors.Join(d.ReadCloser.Close(), d.WriteCloser.Close()) }

// A call is a request on its way.
type call struct {
	wire.Request
	input io.Reader
	takes time.Duration    // at most, if all is well
	each  func(wire.Reply) // is given every reply
}

// slowestCopy is the time that a byte is allowed, which is that of a poor remote connection.
const slowestCopy = 500 * time.Nanosecond

// do returns a call's last reply. A keeper that is late with it is given up for good.
func (l *link) do(ctx context.Context, c call) (last wire.Reply, err error) {
	if err := ctx.Err(); err != nil {
		return last, err
	}
	watchdog := time.AfterFunc(c.takes+l.patience, func() { l.Close() })
	last, err = l.exchange(ctx, c)
	switch late := !watchdog.Stop(); {
	case ctx.Err() != nil:
		return last, ctx.Err()
	case late:
		return last, fmt.Errorf("the container did not answer within %v", c.takes+l.patience)
	case err != nil:
		return last, errors.New(strings.TrimSpace(fmt.Sprintf("lost the container or its engine (%v) %s", err, &l.said)))
	case last.Error != "":
		return last, errors.New(last.Error)
	}
	return last, nil
}

func (l *link) exchange(ctx context.Context, c call) (wire.Reply, error) {
	stream, err := l.OpenStream()
	if err != nil {
		return wire.Reply{}, err
	}
	defer stream.Close()
	defer func() { _ = stream.SetDeadline(time.Now()) }() // ends the copy of any input that was not read
	defer context.AfterFunc(ctx, func() {
		_ = stream.SetDeadline(time.Now())
		_, _ = l.exchange(context.Background(), call{Request: wire.Request{Interrupt: stream.StreamID()}})
	})()
	if err := gob.NewEncoder(stream).Encode(c.Request); err != nil {
		return wire.Reply{}, err
	}
	if c.input != nil {
		go func() {
			defer stream.Close() // for writing
			_, _ = io.Copy(stream, c.input)
		}()
	}
	for replies := gob.NewDecoder(stream); ; {
		var reply wire.Reply
		if err := replies.Decode(&reply); err != nil {
			return reply, err
		}
		if c.each != nil {
			c.each(reply)
		}
		if reply.Done {
			return reply, nil
		}
	}
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 600
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(len(t.kept)-most, 0):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), ""))
}
