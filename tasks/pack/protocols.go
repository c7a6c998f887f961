package pack

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"skillslate/tasks"
)

// A share is a benchmark's part in one of the paper's protocols. The pack's manifests name the tasks; the digest proves that they are the paper's.
type share struct {
	tasks, repeats int
	digest         string
}

// digest hashes ids, sorted, each on a line.
func digest(ids []string) string {
	hash := sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(ids)), "\n") + "\n"))
	return fmt.Sprintf("%x", hash[:8])
}

// fitProtocols gives the suite each protocol whose tasks can all be run, and says of any other what it lacks.
func fitProtocols(suite *tasks.Suite, sets []*set) {
	suite.Short = map[string]string{}
	var lacks280, lacks385 []string
	for _, b := range benchmarks {
		loaded := &tasks.Benchmark{}
		if at := slices.IndexFunc(suite.Benchmarks, func(other tasks.Benchmark) bool { return other.Name == b.name }); at >= 0 {
			loaded = &suite.Benchmarks[at]
		}
		var listed []string // those of 280 come first
		for _, set := range sets {
			for _, listing := range set.listings[b.name] {
				listed = append(listed, string(listing.ID))
			}
		}
		loaded.In280, lacks280 = b.in280.fit(b.name, listed, loaded.Tasks, lacks280)
		loaded.In385, lacks385 = b.in385.fit(b.name, listed, loaded.Tasks, lacks385)
	}
	for protocol, lacks := range map[string][]string{tasks.Protocol280: lacks280, tasks.Protocol385: lacks385} {
		if lacks != nil {
			suite.Short[protocol] = strings.Join(lacks, ", ")
		}
	}
}

// fit returns the share if its tasks are the first of those loaded, and otherwise adds to lacks why not.
func (s share) fit(benchmark string, listed []string, loaded []*tasks.Task, lacks []string) (tasks.Share, []string) {
	listed = listed[:min(s.tasks, len(listed))]
	ready := 0
	for _, task := range loaded {
		if slices.Contains(listed, task.ID) && task.Obstacles == nil {
			ready++
		}
	}
	switch {
	case len(listed) < s.tasks:
		lacks = append(lacks, fmt.Sprintf("%s has slates for %d of its %d tasks", benchmark, len(listed), s.tasks))
	case digest(listed) != s.digest:
		lacks = append(lacks, benchmark+" has other tasks than the paper's")
	case ready < s.tasks:
		lacks = append(lacks, fmt.Sprintf("%s can run %d of its %d tasks", benchmark, ready, s.tasks))
	default:
		return tasks.Share{Tasks: s.tasks, Repeats: s.repeats}, lacks
	}
	return tasks.Share{}, lacks
}
