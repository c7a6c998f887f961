//go:build cuda

package driver

import (
	"cmp"
	"unsafe"
)

const (
	// A batch is short enough that the device starts on a step while the host is still describing it.
	batchCommands = 96
	// Capturing a graph costs about as much as launching its commands so many times.
	sightings  = 3
	maxBatches = 4096
)

// A queue gathers commands into batches, and replays as a graph any batch that it has seen often. Each step of decoding
// has the same commands as the last, since all that changes is in the lists that they read.
type queue struct {
	commands []command
	seen     map[string]*batch // by its commands' bytes
	replays  int
}

type batch struct {
	sightings int
	graph     uintptr
}

// Replays counts the graphs that have been launched.
func (s *Stream) Replays() int { return s.queue.replays }

func (s *Stream) push(c command) {
	if s.queue.commands = append(s.queue.commands, c); len(s.queue.commands) == batchCommands {
		s.flush()
	}
}

func (s *Stream) flush() {
	if len(s.queue.commands) > 0 {
		_ = s.call(s.send)
		s.queue.commands = s.queue.commands[:0]
	}
}

func (s *Stream) send() error {
	if s.profile != nil {
		return s.sendTimed()
	}
	if len(s.queue.seen) == maxBatches {
		if err := s.queue.forget(); err != nil {
			return err
		}
	}
	b := s.queue.sight()
	if b.sightings < sightings {
		return s.issueAll()
	}
	if b.graph == 0 {
		if err := s.capture(b); err != nil {
			return named("capturing a graph", err)
		}
	}
	s.queue.replays++
	return api.Replay(b.graph, handle(s.stream)).err()
}

func (q *queue) sight() *batch {
	key := unsafe.Slice((*byte)(unsafe.Pointer(&q.commands[0])), len(q.commands)*int(unsafe.Sizeof(command{})))
	b := q.seen[string(key)]
	if b == nil {
		if b = (&batch{}); q.seen == nil {
			q.seen = map[string]*batch{}
		}
		q.seen[string(key)] = b
	}
	b.sightings++
	return b
}

func (s *Stream) issueAll() (err error) {
	for i := 0; err == nil && i < len(s.queue.commands); i++ {
		err = s.issue(&s.queue.commands[i])
	}
	return err
}

func (s *Stream) capture(b *batch) error {
	if err := api.BeginCapture(handle(s.stream), captureThreadLocal).err(); err != nil {
		return err
	}
	var graph uintptr
	if err := cmp.Or(s.issueAll(), api.EndCapture(handle(s.stream), &graph).err()); err != nil {
		return err
	}
	return cmp.Or(api.Instantiate(&b.graph, graph, 0).err(), api.DestroyGraph(graph).err())
}

// forget ends the graphs. The driver lets one that is running finish.
func (q *queue) forget() (err error) {
	for _, b := range q.seen {
		if b.graph != 0 {
			err = cmp.Or(err, api.DestroyGraphExec(b.graph).err())
		}
	}
	clear(q.seen)
	return err
}
