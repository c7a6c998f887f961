package ops

import (
	"fmt"
	"slices"

	"skillslate/tasks/builtin/family"
)

// verdicts are sentences, each with a %s for its subject, that settle a question one way or the other.
// The two sides share their words, so that only reading tells them apart.
type verdicts struct{ yes, no []string }

// draw returns a yes for each of the chosen and a no for each of the others, in a random order.
func (v verdicts) draw(r *family.Rand, chosen, others []string) []string {
	sentences := slices.Concat(family.Sample(r, len(chosen), v.yes), family.Sample(r, len(others), v.no))
	for i, subject := range slices.Concat(chosen, others) {
		sentences[i] = fmt.Sprintf(sentences[i], subject)
	}
	return family.Shuffled(r, sentences)
}

// chat has one person remark on each subject.
func (v verdicts) chat(r *family.Rand, chosen, others []string) string {
	remarks := v.draw(r, chosen, others)
	for i, person := range r.People(len(remarks)) {
		remarks[i] = person.Name + ": " + remarks[i]
	}
	return family.LinesText(remarks)
}

// thread gives each subject a dated message. The first n get a yes, and are returned as an input's value.
func (v verdicts) thread(r *family.Rand, subjects []string, n int) (thread, chosen string) {
	return fleetThread(r, v.draw(r, subjects[:n], subjects[n:])...), family.List(subjects[:n])
}
