// Package terminal has the families of its domain: long jobs of several steps.
package terminal

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

// Families lists the domain's families.
var Families = []*family.Family{releaseCut, databaseRecovery, vendorDrop, incidentBundle}

// checksumLine is what sha256sum prints for a file.
func checksumLine(name, data string) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(data)), name)
}

// queryProbe expects these rows from a database, in any order, with | between their columns.
func queryProbe(name, database, query string, rows []string) family.Probe {
	return family.Probe{
		Name: name, Script: "sqlite3 " + database + " " + sandbox.Quote(query),
		Stdout: family.Unordered(family.LinesText(rows)),
	}
}

// conversation has the people say the remarks in turn.
func conversation(people []family.Person, remarks ...string) sandbox.File {
	var text strings.Builder
	for i, remark := range remarks {
		fmt.Fprintf(&text, "%s: %s\n", people[i%len(people)].Name, remark)
	}
	return sandbox.File{Data: text.String()}
}

// wantMoved expects a file of the world to have another path, and to be otherwise as it was.
func wantMoved(c *family.Case, from, to string) {
	c.Want.Files[from], c.Want.Files[to] = family.Absent, family.Same(c.Files[from])
}
