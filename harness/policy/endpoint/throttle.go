package endpoint

import (
	"context"
	"slices"
	"sync"
)

// A throttle bounds the requests that a server has at once. There is no bound until the server says that they are too many.
// Each such answer halves it, and answers that are not raise it again, slowly.
type throttle struct {
	mu       sync.Mutex
	limit    int // 0 for none
	active   int
	cuts     int
	accepted int             // since the limit last changed
	waiting  []chan struct{} // first come, first served
}

// roundsPerRaise is how often the server must take a full load before it is tried with one request more.
const roundsPerRaise = 8

// A ticket is a request's place among those under way.
type ticket struct {
	cuts    int
	crowded bool
}

// enter waits for a place, which [throttle.leave] gives up. If the context ends first, it takes one beyond the limit.
func (t *throttle) enter(ctx context.Context) ticket {
	place := make(chan struct{})
	t.mu.Lock()
	t.waiting = append(t.waiting, place)
	t.admit()
	t.mu.Unlock()
	select {
	case <-place:
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := slices.Index(t.waiting, place); at >= 0 {
		t.waiting, t.active = slices.Delete(t.waiting, at, at+1), t.active+1
	}
	return ticket{cuts: t.cuts, crowded: t.active > 1}
}

func (t *throttle) admit() {
	for len(t.waiting) > 0 && (t.limit == 0 || t.active < t.limit) {
		close(t.waiting[0])
		t.waiting, t.active = t.waiting[1:], t.active+1
	}
}

func (t *throttle) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.active--
	t.admit()
}

func (t *throttle) accept() {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A limit that is not being used says nothing of what the server would take.
	if t.accepted++; t.limit > 0 && len(t.waiting) > 0 && t.accepted >= roundsPerRaise*t.limit {
		t.limit, t.accepted = t.limit+1, 0
	}
}

// refuse takes note of a 429. It returns the limit, and whether our own other requests may be to blame.
// Requests that were sent before the latest cut do not cut again.
func (t *throttle) refuse(sent ticket) (limit int, crowded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if sent.cuts == t.cuts {
		t.limit, t.accepted, t.cuts = max(t.active/2, 1), 0, t.cuts+1
	}
	return t.limit, sent.crowded || t.active > 1
}
