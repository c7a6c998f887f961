package wasm

import (
	"time"

	"skillslate/sandbox"
)

// A clock counts the guest's work and its sleeps, not the host's time. So a command sees the same times
// and meets its limit at the same point on any machine under any load, and sleeping is free.
type clock struct {
	elapsed  time.Duration
	deadline time.Duration
}

const (
	// startUp is where a sandbox's clock begins: past any reading kept in the guest's snapshot.
	startUp = time.Minute

	// What work costs, set to about what it takes on a server's core.
	turnCost    = 30 * time.Nanosecond // a function call or a turn of a loop
	syscallCost = 500 * time.Nanosecond
)

func (c *clock) now() time.Time { return sandbox.Epoch.Add(c.elapsed - startUp) }

// advance reports whether the deadline is still ahead. The clock stops there.
func (c *clock) advance(d time.Duration) bool {
	c.elapsed += min(d, c.deadline-c.elapsed)
	return c.elapsed < c.deadline
}
