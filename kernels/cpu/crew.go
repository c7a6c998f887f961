package cpu

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"skillslate/kernels"
)

const (
	minShare = 12_000                 // cycles of work that are worth handing to another core
	patience = 100 * time.Microsecond // of spinning before a goroutine parks
)

// A scratch is one core's working memory.
type scratch struct {
	buffers [6][]float32
	ranks   []rank
	sums    []float64
}

// floats returns a buffer of undefined values. Its capacity is a power of two, so the allocator aligns it to a cache line.
func (s *scratch) floats(buffer, n int) []float32 {
	if cap(s.buffers[buffer]) < n {
		s.buffers[buffer] = make([]float32, 1<<bits.Len(uint(n-1)))
	}
	return s.buffers[buffer][:n]
}

// A crew shares loops between its caller and a goroutine for each other core. Whoever is running takes the next items, so
// nobody waits for a goroutine that has not started.
type crew struct {
	own     scratch
	helpers int
	current atomic.Pointer[job]
	parked  atomic.Int64
	wake    chan struct{}
	done    chan struct{} // tells the caller that a helper has finished a job's last items
	stop    func()
}

type job struct {
	count, grain, shares int
	run                  func(s *scratch, from, to int)
	taken, finished      atomic.Int64
}

func newCrew(cores int) *crew {
	c := &crew{helpers: cores - 1, wake: make(chan struct{}, cores), done: make(chan struct{}, 1)}
	c.stop = sync.OnceFunc(func() { close(c.wake) })
	for range c.helpers {
		go c.help()
	}
	return c
}

func (c *crew) size() int { return c.helpers + 1 }

// each runs count items that take about so many cycles each.
func (c *crew) each(count, cycles int, run func(s *scratch, i int)) {
	c.split(count, cycles, func(s *scratch, from, to int) {
		for i := from; i < to; i++ {
			run(s, i)
		}
	})
}

// split is each for stretches of items. Their ends vary from call to call.
func (c *crew) split(count, cycles int, run func(s *scratch, from, to int)) {
	grain := kernels.CeilDiv(minShare, max(cycles, 1))
	if c.helpers == 0 || count < 2*grain {
		run(&c.own, 0, count)
		return
	}
	j := &job{count: count, grain: grain, shares: 2 * c.size(), run: run}
	c.current.Store(j)
	for range min(int(c.parked.Load()), count/grain-1) - len(c.wake) {
		c.wake <- struct{}{}
	}
	if !j.work(&c.own) {
		spinUntil(func() bool { return len(c.done) > 0 })
		<-c.done
	}
}

// work takes ever shorter stretches until none is left, and reports whether it finished the job.
func (j *job) work(s *scratch) (last bool) {
	for {
		from := int(j.taken.Load())
		if from == j.count {
			return last
		}
		to := min(from+max(j.grain, (j.count-from)/j.shares), j.count)
		if j.taken.CompareAndSwap(int64(from), int64(to)) {
			j.run(s, from, to)
			last = j.finished.Add(int64(to-from)) == int64(j.count)
		}
	}
}

func (c *crew) help() {
	var (
		own  scratch
		seen *job
	)
	fresh := func() bool { return c.current.Load() != seen }
	for open := true; open; {
		if spinUntil(fresh) {
			if seen = c.current.Load(); seen.work(&own) {
				c.done <- struct{}{}
			}
			continue
		}
		c.parked.Add(1)
		if !fresh() {
			_, open = <-c.wake
		}
		c.parked.Add(-1)
	}
}

func spinUntil(ready func() bool) bool {
	for start := time.Now(); !ready(); {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}
