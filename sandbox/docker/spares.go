package docker

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

// spares are containers that are started ahead of need. Each trial of a shape that has been seen
// before starts one for the next, so a suite with an image for each trial wastes none.
type spares struct {
	mu      sync.Mutex
	seen    map[shape]bool
	waiting []*spare // oldest first
}

type spare struct {
	shape   shape
	ready   chan struct{}
	machine *machine // once ready; nil if it failed
}

// Past mostSpares, the oldest makes way.
const mostSpares = 16

// machineFor returns a spare if there is one, or else a new container.
func (e *Engine) machineFor(ctx context.Context, s shape) (*machine, error) {
	if taken := e.takeSpare(s); taken != nil {
		select {
		case <-taken.ready:
		case <-ctx.Done():
			e.dropSpare(taken)
			return nil, ctx.Err()
		}
		if m := taken.machine; m != nil && !m.link.IsClosed() {
			return m, nil
		}
		e.dropSpare(taken)
	}
	return e.boot(ctx, s)
}

func (e *Engine) takeSpare(s shape) (taken *spare) {
	all := &e.spares
	all.mu.Lock()
	defer all.mu.Unlock()
	if !all.seen[s] {
		all.seen[s] = true
		return nil
	}
	if at := slices.IndexFunc(all.waiting, func(w *spare) bool { return w.shape == s }); at >= 0 {
		taken = all.waiting[at]
		all.waiting = slices.Delete(all.waiting, at, at+1)
	}
	e.addSpare(s)
	// A trial that has to wait for its spare shows that there are too few.
	if taken != nil && !taken.isReady() && len(all.waiting) < runtime.NumCPU() {
		e.addSpare(s)
	}
	return taken
}

func (s *spare) isReady() bool {
	select {
	case <-s.ready:
		return true
	default:
		return false
	}
}

func (e *Engine) addSpare(s shape) {
	all := &e.spares
	if len(all.waiting) == mostSpares {
		e.dropSpare(all.waiting[0])
		all.waiting = all.waiting[1:]
	}
	next := &spare{shape: s, ready: make(chan struct{})}
	all.waiting = append(all.waiting, next)
	e.work.Go(func() {
		defer close(next.ready)
		next.machine, _ = e.boot(e.closing, s) // the trial that takes it meets the error for itself
	})
}

func (e *Engine) dropSpare(s *spare) {
	e.work.Go(func() {
		if <-s.ready; s.machine != nil {
			e.discard(holdings{}, s.machine)
		}
	})
}
