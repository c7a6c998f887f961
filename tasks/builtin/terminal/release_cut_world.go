package terminal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

// How review threads end. Each side borrows the other's keywords.
var (
	clearedReviews = [][]string{
		{"I would reject this without a test.", "There is one already, in the smoke suite.", "So there is. Objection withdrawn, take it."},
		{"Should this wait for the release after?", "Two customers are stuck without it.", "Then it must not wait. In it goes."},
		{"I cannot find anything wrong with this.", "Is that a yes for this release?", "It is."},
		{"Hold this until the soak run is back.", "It came back clean last night.", "Good, that was my only condition."},
		{"The name is ugly, but that is no blocker.", "Shall I rework it first?", "No, ship it as it is and tidy up later."},
		{"NAK, this breaks the nightly job.", "That job fails without the patch too.", "My mistake, sorry. Fine for this release."},
	}
	heldReviews = [][]string{
		{"LGTM, approved.", "It has just hung on the staging box.", "Then I take that back. Not until we know why."},
		{"Nice work, and I am happy with the code.", "So it can go in?", "Yes, into the release after this one."},
		{"Approved, provided that the soak run passes.", "It failed twice overnight.", "Pity. You know what that means."},
		{"Ship it!", "Did you mean to post that here?", "No, wrong thread. I have not read this one and will not before the release."},
		{"This looks ready to merge.", "Thanks, but I am withdrawing it: I found a better way.", "Understood."},
		{"The idea is accepted.", "And the patch?", "It needs another round before anyone gets it."},
	}
)

var releaseChanges = []struct{ area, fragment, title string }{
	{"cache", "Stale totals are no longer served after an import", "Invalidate totals on import"},
	{"cli", "An unknown flag now ends with status 2", "Wrong exit status for bad flags"},
	{"config", "Comments may follow a value", "Trailing comment read as part of value"},
	{"export", "Empty columns are kept", "Blank columns vanish from output"},
	{"locale", "Decimal commas are understood", "German amounts misread"},
	{"logging", "Warnings go to standard error", "Warnings pollute piped output"},
	{"network", "A dropped connection is retried", "Fetch gives up on first reset"},
	{"parser", "The last line needs no line end", "Final record lost without newline"},
	{"plugins", "Hooks run in order of name", "Hook order differs between hosts"},
}

func generateRelease(r *family.Rand, v family.Variant) family.Case {
	major, minor, point := r.Between(1, 4), r.Between(7, 11), r.Between(7, 11)
	old, version := fmt.Sprintf("%d.%d.%d", major, minor, point), fmt.Sprintf("%d.%d.%d", major, minor, point+1)
	if v["scope"] == "minor" {
		version = fmt.Sprintf("%d.%d.0", major, minor+1)
	}
	const title, launcher = "# Changelog\n\n", "#!/bin/sh\n# Reads the file format of %s and later.\nTALLY_VERSION=%s\nfor part in \"${0%%/*}\"/../lib/*.sh; do . \"$part\"; done\n"
	history := fmt.Sprintf("## %s (%s)\n\n- Totals no longer overflow (#41)\n", old, family.DaysAgo(r.Between(30, 60)).Format(time.DateOnly))
	oldName, oldTarball := "tally-"+old+".tar.gz", family.Gzipped(family.Tarred(sandbox.Tree{"tally-" + old + "/VERSION": {Data: old + "\n"}}))
	planned, slip := family.DaysAgo(-r.Between(1, 2)), r.Between(1, 2)
	day := planned.AddDate(0, 0, slip)
	c := family.Case{
		Files: sandbox.Tree{
			"project/VERSION":        {Data: old + "\n"},
			"project/CHANGELOG.md":   {Data: title + history},
			"project/bin/tally":      {Data: fmt.Sprintf(launcher, old, old), Mode: 0o755},
			"project/docs/manual.md": {Data: "# tally\n\nAdds up columns. Since " + old + ", totals may exceed 32 bits.\n"},
			"project/tests/smoke.sh": {Data: "sh bin/tally < /dev/null\n"},
			"project/local.env":      {Data: "TALLY_DEBUG=1\n"},
			"changes/README":         {Data: "One file for each change, named after its issue.\n"},
			"dist/" + oldName:        {Data: oldTarball},
			"dist/SHA256SUMS":        {Data: checksumLine(oldName, oldTarball)},
			"planning.txt": conversation(r.People(3), "I propose that we release on "+planned.Format("Monday 2006-01-02")+".",
				"Support is short-handed then. Could it be the Monday after?", "Too late for our customers. What about the "+day.Weekday().String()+" of the same week as the first proposal?",
				"That suits me.", "And support. Agreed."),
		},
		Want: family.Want{Exact: []string{"project", "dist"}, Files: map[string]family.Check{}},
	}
	c.Values = map[string]family.Value{
		"patches": {Is: queuePatches(r, &c), Clue: "those whose threads in reviews/ leave them cleared for this release"},
		"day":     {Is: day.Format(time.DateOnly), Clue: "the date that was settled on in planning.txt"},
	}
	entries := addPendingChanges(r, v, &c, old, version)
	c.Want.Files["project/VERSION"] = family.Text(version)
	c.Want.Files["project/bin/tally"] = family.WithMode{Mode: 0o755, Check: family.Text(fmt.Sprintf(launcher, old, version))}
	c.Want.Files["project/CHANGELOG.md"] = family.Text(fmt.Sprintf("%s## %s (%s)\n\n%s\n%s", title, version, c.Values["day"].Is, entries, history))

	name := "tally-" + version + ".tar.gz"
	c.Want.Files["dist/"+name], c.Want.Files["dist/SHA256SUMS"] = family.Gzip{Check: releaseTarball(c, v, version)}, family.Anything
	c.Want.Probes = []family.Probe{{Name: "checksums", Script: "cd dist && sha256sum -c SHA256SUMS", Stdout: family.Unordered(oldName + ": OK\n" + name + ": OK")}}
	return c
}

// queuePatches adds modules with a patch and a review for each, and returns the numbers of the cleared patches.
func queuePatches(r *family.Rand, c *family.Case) string {
	const module = "# Limits of the %[1]s stage.\n%[1]s_limit=%[2]d\n%[1]s_allows() { [ \"$1\" -le \"$%[1]s_limit\" ]; }\n"
	stages, taken := family.Shuffled(r, []string{"fetch", "split", "merge", "round", "render", "store"}), r.Between(2, 4)
	reviews := slices.Concat(family.Sample(r, taken, clearedReviews), family.Sample(r, len(stages)-taken, heldReviews))
	var cleared []string
	for i, review := range r.Perm(len(stages)) {
		number, file, limit := strconv.Itoa(201+i), "lib/"+stages[i]+".sh", 10*r.Between(1, 9)
		before, after := fmt.Sprintf(module, stages[i], limit), fmt.Sprintf(module, stages[i], 2*limit)
		was, now := strings.SplitAfter(before, "\n"), strings.SplitAfter(after, "\n")
		c.Files["project/"+file] = sandbox.File{Data: before}
		c.Files["reviews/"+number+".txt"] = conversation(r.People(2), reviews[review]...)
		c.Files["patches/"+number+".patch"] = sandbox.File{Data: fmt.Sprintf("--- a/%[1]s\n+++ b/%[1]s\n@@ -1,3 +1,3 @@\n %s-%s+%s %s", file, was[0], was[1], now[1], was[2])}
		if review < taken {
			cleared = append(cleared, number)
			c.Want.Files["project/"+file] = family.Text(after)
			wantMoved(c, "patches/"+number+".patch", "patches/applied/"+number+".patch")
		}
	}
	return strings.Join(cleared, " ")
}

// addPendingChanges words a change to every area as both a fragment and a ticket, and returns the changelog's entries.
func addPendingChanges(r *family.Rand, v family.Variant, c *family.Case, old, version string) string {
	tracker := "issue,state,released,area,summary\n41,merged," + old + ",parser,Totals overflow\n58,open,,export,Offer a PDF\n63,declined,,cli,Rename every flag\n"
	var entries []string
	issue := r.Between(70, 88) // passes 100, so that sorting as text goes wrong
	for _, change := range family.Shuffled(r, releaseChanges) {
		issue += r.Between(4, 9)
		fragment, summary := fmt.Sprintf("changes/%d.txt", issue), change.title
		c.Files[fragment] = sandbox.File{Data: change.area + ": " + change.fragment + "\n"}
		tracker += fmt.Sprintf("%d,merged,,%s,%s\n", issue, change.area, change.title)
		if v["command"] == "fragments" {
			summary, c.Want.Files[fragment] = change.fragment, family.Absent
		}
		if change.area != v["rule"] {
			entries = append(entries, fmt.Sprintf("- %s: %s (#%d)", change.area, summary, issue))
		}
	}
	c.Files["tracker.csv"] = sandbox.File{Data: tracker}
	if v["command"] == "tracker" {
		c.Want.Files["tracker.csv"] = family.Text(strings.ReplaceAll(tracker, ",merged,,", ",merged,"+version+","))
	}
	if v["order"] == "descending" {
		slices.Reverse(entries)
	}
	return family.LinesText(entries)
}

func releaseTarball(c family.Case, v family.Variant, version string) family.Tar {
	members := family.Tar{}
	for name, file := range c.Files {
		inside, inProject := strings.CutPrefix(name, "project/")
		forDevelopers := strings.HasPrefix(inside, "docs/") || strings.HasPrefix(inside, "tests/")
		if !inProject || inside == "local.env" || forDevelopers && v["output"] == "runtime" {
			continue
		}
		check, changed := c.Want.Files[name]
		if !changed {
			check = family.Same(file)
		}
		members["tally-"+version+"/"+inside] = check
	}
	return members
}
