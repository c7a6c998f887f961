package feedback

import (
	"crypto/sha256"
	"iter"
	"slices"

	"skillslate/harness/evolve"
)

// rounds yields records to label, until a [Log.Split] would have the very sample that it would have with all labelled.
// Each round is labelled before the next is chosen.
func (l *Log) rounds(salt string, partSize int) iter.Seq[[]*Record] {
	if partSize == 0 {
		return slices.Values([][]*Record{awaiting(l.Records)})
	}
	return func(yield func([]*Record) bool) {
		queues, copiesOf := l.candidates(salt)
		lacking := [...]int{partSize, partSize, partSize}
		for {
			var drawn [len(queues)][]*Record
			for part, queue := range queues {
				n := min(lacking[part], len(queue))
				drawn[part], queues[part] = queue[:n], queue[n:]
			}
			all := slices.Concat(drawn[:]...)
			if len(all) == 0 {
				return
			}
			var due []*Record
			for _, r := range all {
				due = append(due, copiesOf[r].open()...)
			}
			if len(due) > 0 && !yield(due) {
				return
			}
			for part, records := range drawn {
				for _, r := range records {
					if slices.Contains(copiesOf[r].kept(), r) {
						lacking[part]--
					}
				}
			}
		}
	}
}

// A copySet is records that are alike. Whether cleaning keeps one depends on the labels of them all.
type copySet struct {
	records         []*Record
	opened, cleaned bool
}

// open returns those that need a label, the first time only.
func (c *copySet) open() []*Record {
	if c.opened {
		return nil
	}
	c.opened = true
	return awaiting(c.records)
}

// kept returns the one that cleaning keeps, if any, once they are labelled.
func (c *copySet) kept() []*Record {
	if !c.cleaned {
		c.records, _ = clean(c.records)
		c.cleaned = true
	}
	return c.records
}

// candidates returns the records that cleaning may keep, by part and in the order in which a sample takes them, and the copies of each.
func (l *Log) candidates(salt string) (queues [3][]*Record, copiesOf map[*Record]*copySet) {
	copiesOf, sets := make(map[*Record]*copySet, len(l.Records)), make(map[[sha256.Size]byte]*copySet, len(l.Records))
	var hash [sha256.Size]byte
	var scratch []byte
	for _, r := range evolve.Rank(salt, l.Records, (*Record).item) {
		if r.flaw() >= 0 && !r.awaits() {
			continue
		}
		if hash, scratch = r.likeness(scratch); sets[hash] == nil {
			sets[hash] = &copySet{}
		}
		part, set := evolve.PartOf(salt, r.Group), sets[hash]
		queues[part], copiesOf[r], set.records = append(queues[part], r), set, append(set.records, r)
	}
	return queues, copiesOf
}
