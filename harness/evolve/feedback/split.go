package feedback

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/evolve"
	"skillslate/harness/policy"
	"skillslate/results/record"
)

// A Split is a log's clean records, by [evolve.Part].
type Split struct {
	record.Census
	All, Balanced [3][]*Record
}

// Split cleans the records, divides them by group, and balances each part. It refuses a log that leaves a part without both classes.
// If most is not 0, a part with more records than that is first cut down to a sample.
func (l *Log) Split(salt string, most int) (*Split, error) {
	kept, dropped := clean(l.Records)
	s := &Split{Census: record.Census{Records: len(l.Records) + l.unasked, Dropped: dropped}}
	for _, r := range kept {
		part := evolve.PartOf(salt, r.Group)
		s.All[part] = append(s.All[part], r)
	}
	if most > 0 {
		s.sample(salt, most, l.unasked)
	}
	for part, records := range s.All {
		s.Balanced[part] = evolve.Balance(salt, records, (*Record).item)
		resolved := count(records, Resolved)
		s.Parts = append(s.Parts, record.PartSize{
			Part: evolve.Part(part).String(), Conversations: conversations(records),
			Resolved: resolved, Unresolved: len(records) - resolved, Balanced: len(s.Balanced[part]),
		})
	}
	if slices.ContainsFunc(s.Parts, func(p record.PartSize) bool { return p.Resolved == 0 || p.Unresolved == 0 }) {
		return nil, s.refusal()
	}
	return s, nil
}

func (s *Split) sample(salt string, most, unasked int) {
	spare := record.Dropped{Reason: "not in the sample", Records: unasked}
	for part, records := range s.All {
		s.All[part] = evolve.Sample(salt, records, func(r *Record) evolve.Item { return evolve.Item{ID: r.ID} }, most)
		spare.Records += len(records) - len(s.All[part])
	}
	s.Dropped = append(s.Dropped, spare)
}

func (s *Split) refusal() error {
	counts := []string{fmt.Sprintf("of %d records", s.Records)}
	for _, d := range s.Dropped {
		if d.Records > 0 {
			counts = append(counts, fmt.Sprintf("%d dropped (%s)", d.Records, d.Reason))
		}
	}
	for _, p := range s.Parts {
		counts = append(counts, fmt.Sprintf("%s has %d resolved and %d unresolved", p.Part, p.Resolved, p.Unresolved))
	}
	return policy.Refusef("each part needs records of both classes, so the log needs more conversations: %s", strings.Join(counts, ", "))
}

func count(records []*Record, label Label) (n int) {
	for _, r := range records {
		if r.Label == label {
			n++
		}
	}
	return n
}

func conversations(records []*Record) int {
	seen := map[string]bool{}
	for i, r := range records {
		if i == 0 || r.Conversation != records[i-1].Conversation {
			seen[r.Conversation] = true
		}
	}
	return len(seen)
}
