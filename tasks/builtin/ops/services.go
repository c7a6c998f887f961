package ops

import (
	"fmt"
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

// fleetToken is a random run of hexadecimal digits, to stand for a key or for ciphertext.
func fleetToken(r *family.Rand) string { return fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64()) }
