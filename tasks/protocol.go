package tasks

import "fmt"

// A Suite is a set of tasks.
type Suite struct {
	Name       string
	Note       string // printed under its tables
	Terse      bool   // worded for very small models
	Benchmarks []Benchmark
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

// Tasks returns all the suite's tasks.
func (s *Suite) Tasks() []*Task {
	var all []*Task
	for _, benchmark := range s.Benchmarks {
		all = append(all, benchmark.Tasks...)
	}
	return all
}
