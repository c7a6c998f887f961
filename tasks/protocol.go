package tasks

import (
	"fmt"
	"slices"
)

// A Suite is a set of tasks.
type Suite struct {
	Name       string
	Note       string // printed under its tables
	Terse      bool   // worded for very small models
	Benchmarks []Benchmark

	Splits bool // its format has other splits than the one for evaluation
	// Recurring means that its splits are new instances for the same skills, so they share their oracles on purpose.
	Recurring bool
	// Whole means that it is run whole, and has no part in a fixed protocol.
	Whole bool
	// AsPublished has its trials run and counted as the paper's were.
	AsPublished bool
	// Missing names each task that is left out, and what it lacks.
	Missing []string
	// Short says, for each fixed protocol that the suite ought to have and does not have whole, what it lacks.
	Short map[string]string
}

// A Benchmark is one column of the leaderboard.
type Benchmark struct {
	Name  string
	Tasks []*Task
	// How many of the first tasks each fixed protocol takes, and how often. A suite may have neither.
	In385, In280 Share
}

// A Share is a benchmark's part in a protocol.
type Share struct{ Tasks, Repeats int }

// The protocols.
const (
	Protocol385 = "385"
	Protocol280 = "280"
	ProtocolAll = "all"
)

// Planned is a task and the number of its trials.
type Planned struct {
	*Task
	Repeats int
}

// Plan lists the tasks of a protocol. Only ProtocolAll uses repeats.
func (s *Suite) Plan(protocol string, repeats int) ([]Planned, error) {
	if lacks, short := s.Short[protocol]; short {
		return nil, fmt.Errorf("%s is not protocol %s: %s; tasks check names what is missing, and --protocol all runs what is there", s.Name, protocol, lacks)
	}
	var plan []Planned
	for _, benchmark := range s.Benchmarks {
		share, known := map[string]Share{
			Protocol385: benchmark.In385,
			Protocol280: benchmark.In280,
			ProtocolAll: {len(benchmark.Tasks), repeats},
		}[protocol]
		if !known {
			return nil, fmt.Errorf("no protocol %q: use 385, 280 or all", protocol)
		}
		for _, task := range benchmark.Tasks[:share.Tasks] {
			plan = append(plan, Planned{task, share.Repeats})
		}
	}
	if len(plan) == 0 {
		return nil, fmt.Errorf("nothing to run: %s has no tasks in protocol %s; use --protocol all", s.Name, protocol)
	}
	return plan, nil
}

// DefaultProtocol is 385, unless the suite has no part in it and either has no splits, or is recurring or run whole.
func (s *Suite) DefaultProtocol() string {
	if s.Splits && !s.Recurring && !s.Whole || slices.ContainsFunc(s.Benchmarks, func(b Benchmark) bool { return b.In385.Tasks > 0 }) {
		return Protocol385
	}
	return ProtocolAll
}

// Add puts tasks into their benchmarks. One that is new goes after the others.
func (s *Suite) Add(all ...*Task) {
	for _, task := range all {
		at := slices.IndexFunc(s.Benchmarks, func(b Benchmark) bool { return b.Name == task.Benchmark })
		if at < 0 {
			at, s.Benchmarks = len(s.Benchmarks), append(s.Benchmarks, Benchmark{Name: task.Benchmark})
		}
		s.Benchmarks[at].Tasks = append(s.Benchmarks[at].Tasks, task)
	}
}

// Tasks returns all the suite's tasks.
func (s *Suite) Tasks() []*Task {
	var all []*Task
	for _, benchmark := range s.Benchmarks {
		all = append(all, benchmark.Tasks...)
	}
	return all
}
