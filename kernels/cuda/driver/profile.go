//go:build cuda

package driver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gorgonia.org/cu"
)

// A Timing is what the commands of one kernel, or the products of one shape, took between them.
type Timing struct {
	Name       string
	Calls      int
	Seconds    float64
	Operations float64 // of products
}

type profile struct {
	commands []command
	events   []cu.Event // before and after each
}

// Profile times each command that work queues, the slowest kind first. Commands are launched one by one meanwhile, so the
// times of the shortest are mostly the gaps between them.
func (s *Stream) Profile(work func()) ([]Timing, error) {
	s.flush()
	p := &profile{}
	s.profile = p
	work()
	_ = s.Wait()
	s.profile = nil
	timings := map[string]Timing{}
	err := s.call(func() error {
		for i, c := range p.commands {
			name, operations := s.name(&c), 0.0
			if product := c.product(); c.kernel == aProduct {
				name, operations = product.String(), 2*float64(product.Rows)*float64(product.Cols)*float64(product.Depth)
			}
			milliseconds, err := p.events[2*i].Elapsed(p.events[2*i+1])
			if err := cmp.Or(err, cu.DestroyEvent(&p.events[2*i]), cu.DestroyEvent(&p.events[2*i+1])); err != nil {
				return err
			}
			t := timings[name]
			timings[name] = Timing{name, t.Calls + 1, t.Seconds + milliseconds/1e3, t.Operations + operations}
		}
		return nil
	})
	return slices.SortedFunc(maps.Values(timings), func(a, b Timing) int { return cmp.Compare(b.Seconds, a.Seconds) }), err
}

func (s *Stream) sendTimed() error {
	mark := func() error {
		event, err := cu.MakeEvent(cu.DefaultEvent)
		s.profile.events = append(s.profile.events, event)
		return cmp.Or(err, event.Record(s.stream))
	}
	for _, c := range s.queue.commands {
		s.profile.commands = append(s.profile.commands, c)
		if err := cmp.Or(mark(), s.issue(&c), mark()); err != nil {
			return err
		}
	}
	return nil
}

func (p Product) String() string {
	turned := map[bool]string{true: "ᵀ"}
	return fmt.Sprintf("cuBLAS %d×%d%s by %d×%d%s", p.Rows, p.Depth, turned[p.TransposedA], p.Depth, p.Cols, turned[p.TransposedB])
}
