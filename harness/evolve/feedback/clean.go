package feedback

import (
	"crypto/sha256"
	"strings"

	"skillslate/results/record"
)

const (
	leastConfidence = 0.8
	awaitsLabel     = "no label from the labeller"
)

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// flaws are the reasons to drop a record by itself. It is counted under the first that holds.
var flaws = []struct {
	reason string
	holds  func(*Record) bool
}{
	{"ambiguous", func(r *Record) bool { return r.Label == Ambiguous }},
	{"low confidence", func(r *Record) bool { return r.Label != "" && r.Confidence < leastConfidence }},
	{"proactive", func(r *Record) bool { return r.Proactive }},
	{"empty request or answer", func(r *Record) bool { return blank(r.Request) || blank(r.Answer) }},
	{"no label and no next message", func(r *Record) bool { return r.Label == "" && blank(r.Next) }},
	{awaitsLabel, func(r *Record) bool { return r.Label == "" }},
}

// flaw returns a place in flaws, or -1.
func (r *Record) flaw() int {
	for i, flaw := range flaws {
		if flaw.holds(r) {
			return i
		}
	}
	return -1
}

// likeness is the same for turns that differ only in case and in white space.
func (t *Turn) likeness(scratch []byte) (hash [sha256.Size]byte, _ []byte) {
	const end = 0xff // a byte that UTF-8 never has
	scratch = scratch[:0]
	add := func(text string) {
		for word := range strings.FieldsSeq(strings.ToLower(text)) {
			scratch = append(append(scratch, word...), ' ')
		}
		scratch = append(scratch, end)
	}
	for _, text := range [...]string{t.Context, t.Tools, t.Request, t.Answer} {
		add(text)
	}
	for _, m := range t.History {
		add(m.Content)
	}
	return sha256.Sum256(scratch), scratch
}

// clean returns the records that are fit to use, in their order, and counts the rest.
func clean(records []*Record) (kept []*Record, dropped []record.Dropped) {
	for _, flaw := range flaws {
		dropped = append(dropped, record.Dropped{Reason: flaw.reason})
	}
	for _, r := range records {
		if at := r.flaw(); at >= 0 {
			dropped[at].Records++
		} else {
			kept = append(kept, r)
		}
	}
	kept, copies, disputed := dropCopies(kept)
	return kept, append(dropped, record.Dropped{Reason: "duplicate", Records: copies}, record.Dropped{Reason: "duplicates whose labels disagree", Records: disputed})
}

// dropCopies keeps the smallest id among records that are alike, or none of them if their labels disagree.
func dropCopies(records []*Record) (kept []*Record, copies, disputed int) {
	type alike struct {
		first    *Record
		count    int
		disagree bool
	}
	sets, setOf := make([]alike, len(records)), make(map[[sha256.Size]byte]*alike, len(records))
	var hash [sha256.Size]byte
	var scratch []byte
	for i, r := range records {
		hash, scratch = r.likeness(scratch)
		set := setOf[hash]
		if set == nil {
			sets[i].first = r
			set, setOf[hash] = &sets[i], &sets[i]
		}
		if set.count, set.disagree = set.count+1, set.disagree || r.Label != set.first.Label; r.ID < set.first.ID {
			set.first = r
		}
	}
	for _, set := range sets {
		if set.disagree {
			disputed += set.count
		} else if set.count > 0 {
			kept, copies = append(kept, set.first), copies+set.count-1
		}
	}
	return kept, copies, disputed
}
