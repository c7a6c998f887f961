package ops

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/tasks/builtin/family"
)

var (
	fleetServices = strings.Fields("accounts billing catalog checkout gateway invoicing loyalty notifier payouts pricing search shipping")
	fleetRegions  = []string{"dublin", "osaka", "oregon", "sydney"}
)

// fleetThread signs and dates messages, oldest first.
func fleetThread(r *family.Rand, messages ...string) string {
	var thread strings.Builder
	for i, person := range r.People(len(messages)) {
		fmt.Fprintf(&thread, "%s, %s:\n  %s\n\n", person.Name, family.DaysAgo(len(messages)-i).Format("2 Jan"), messages[i])
	}
	return thread.String()
}

// fleetVerdicts are sentences, each with a %s for its subject, that settle a question one way or the other.
// The two sides share their words, so that only reading tells them apart.
type fleetVerdicts struct{ yes, no []string }

// thread gives each subject a message, in a random order. The first n get a yes, and are returned as an input's value.
func (f fleetVerdicts) thread(r *family.Rand, subjects []string, n int) (thread, chosen string) {
	messages := slices.Concat(family.Sample(r, n, f.yes), family.Sample(r, len(subjects)-n, f.no))
	for i, subject := range subjects {
		messages[i] = fmt.Sprintf(messages[i], subject)
	}
	return fleetThread(r, family.Shuffled(r, messages)...), fleetList(subjects[:n])
}

// fleetList writes names as an input's value. Sorting hides which part each was drawn to play.
func fleetList(names []string) string { return strings.Join(slices.Sorted(slices.Values(names)), " ") }

// fleetToken is a random run of hexadecimal digits, to stand for a key or for ciphertext.
func fleetToken(r *family.Rand) string { return fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64()) }
