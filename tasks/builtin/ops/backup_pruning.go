package ops

import (
	"fmt"
	"slices"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var backupPruning = &family.Family{
	Name: "backup-pruning",
	Command: family.Knob{
		{Key: "week", Alias: "sevenday", Says: "one a week", Vars: family.Vars{"format": "%G-%V"}, Asks: []string{
			"Beyond the recent ones, a single copy from every week is enough",
			"Further back, we need a restore point for each Monday-to-Sunday stretch",
			"Older restore points should be a week apart, not a month"}},
		{Key: "month", Alias: "calendar", Says: "one a month", Vars: family.Vars{"format": "%Y-%m"}, Asks: []string{
			"Beyond the recent ones, a single copy from every month is enough",
			"Further back, we need just a restore point for January, another for February, and so on",
			"A restore point per week is too many for the distant past: make it per month"}},
	},
	Output: family.Knob{
		{Key: "delete", Alias: "erase", Says: "deleting the rest", Asks: []string{
			"Free the space by deleting what is not needed",
			"The surplus should be gone for good",
			"Cold storage is full, so we are deleting the surplus instead"}},
		{Key: "move", Alias: "shelve", Says: "moving the rest to cold storage", Asks: []string{
			"What is not needed here goes to cold storage",
			"The surplus belongs on the slow, cheap tier",
			"Rather than deleting the surplus, put it in cold storage"}},
	},
	Order: family.Hidden("earliest", "latest"),
	// Three apart: of three days in a row, at most two stand for a period, so each count keeps a different set.
	Rule: family.Hidden("4", "7", "10", "13", "16", "19", "22", "25", "28"),
	Scope: family.Knob{
		{Key: "database", Alias: "sql", Says: "database dumps", Asks: []string{
			"the database dumps", "the copies of our SQL tables", "the database dumps, leaving the uploads alone"}},
		{Key: "uploads", Alias: "media", Says: "snapshots of uploads", Asks: []string{
			"the snapshots of customers' uploads",
			"the copies of the pictures and documents that customers send in",
			"the snapshots of uploads, leaving the database alone"}},
	},

	Describe: "Prune nightly backups by the retention policy: of the {{.scope}}, keep the newest and then {{.command}}, {{.output}}. Honours holds.",
	Ask: []string{
		"The backup volume is filling up. Apply our retention policy to {{.scope}}. {{.command}}. {{.output}}.",
		"Please prune the nightly backups as our retention policy has it, but only {{.scope}}. {{.output}}. {{.command}}.",
	},
	Title:  "Prune the {{.scope}} backups",
	Inputs: []family.Input{{Name: "holds", About: "the dates whose backups are on hold, as YYYY-MM-DD, separated by spaces"}},
	Steps: []family.Step{
		{
			Text: "The backups are the files `backups/{{.scope}}/YYYY-MM-DD.enc`. The name gives a backup's date, whatever its modification time. " +
				"Any other file, such as a `.partial`, is not counted and not touched. The newest {{.rule}} backups stay; call the others the older ones.",
			Script: `find backups/{{.scope}} -name '????-??-??.enc' | sed 's|.*/||; s|\.enc$||' | sort | head -n -{{.rule}} > /tmp/older`,
		},
		{
			Text: `Group the older ones by {{if eq .command "week"}}week, from Monday to Sunday{{else}}calendar month{{end}}. ` +
				`In each group the {{.order}} stays, whether or not the newest {{.rule}} reach into the same {{.command}}.`,
			Script: `date -f /tmp/older '+{{.format}} %F' | {{if eq .order "latest"}}tac | {{end}}awk 'seen[$1]++ { print $2 }' > /tmp/spare`,
		},
		{
			Text:   "A backup whose date is on hold stays as well. Holds make no difference to which other backups stay.",
			Script: `printf '%s\n' $holds | grep -vxFf - /tmp/spare | sed 's|.*|backups/{{.scope}}/&.enc|' > /tmp/surplus`,
		},
		{
			Text: "{{if eq .output \"delete\"}}Delete the remaining older backups, and add nothing to `backups` or `cold`." +
				"{{else}}Move the remaining older backups to `cold/{{.scope}}/`, under the same names. Add nothing else to `backups` or `cold`.{{end}}",
			Script: `{{if eq .output "delete"}}xargs -r rm < /tmp/surplus
{{- else}}mkdir -p cold/{{.scope}}
xargs -r mv -t cold/{{.scope}} < /tmp/surplus{{end}}`,
		},
	},
	Generate: generateBackups,
}

var pruningHolds = verdicts{
	yes: []string{
		"Counsel says that the backups of %s must stay where they are until the case is closed.",
		"I said that you could let %s go. Please do not: the auditors have come back.",
		"We have not finished comparing against %s, so hands off.",
		"The only clean copy from before the bad import is %s. Losing it would be a disaster.",
		"The hold on %s was due to be lifted today, but has been extended to June.",
		"The insurer may ask for %s at any time, and we promised to have it on the volume.",
	},
	no: []string{
		"The case that needed %s has settled, so its hold is lifted.",
		"I restored from %s yesterday and have all I need. Treat it like any other.",
		"Legal wondered whether to preserve %s, and decided that there is no need.",
		"Do not keep %s on my account any longer.",
		"For the record, the job of %s ran an hour late. Nothing follows from that.",
		"My request to hold %s was meant for the mail team's system, not for this one. Ignore it.",
	},
}

const (
	pruningNights = 80 // leaves two months or more beyond the longest run of newest backups
	pruningRecent = 30 // nights that have no gap and no hold, so that neither masks the rule
	pruningHeld   = 3
)

func generateBackups(r *family.Rand, v family.Variant) family.Case {
	// Among the older nights, the first drawn have a message about them, and the last two left only a partial file.
	var odd []string
	for _, age := range r.Perm(pruningNights - pruningRecent)[:9] {
		odd = append(odd, family.DaysAgo(pruningRecent+1+age).Format(time.DateOnly))
	}
	discussed, failed := odd[:7], odd[7:]
	requests, holds := pruningHolds.thread(r, discussed, pruningHeld)
	files := sandbox.Tree{
		"notes/requests.txt": {Data: requests},
		"backups/README":     {Data: "Written nightly and encrypted. A job that fails leaves a .partial file.\n"},
	}
	var nights []time.Time
	for age := 1; age <= pruningNights; age++ {
		night := family.DaysAgo(age)
		name := night.Format(time.DateOnly) + ".enc"
		if slices.Contains(failed, night.Format(time.DateOnly)) {
			name += ".partial"
		} else {
			nights = append(nights, night)
		}
		for _, kind := range []string{"database", "uploads"} {
			files["backups/"+kind+"/"+name] = sandbox.File{Data: fleetToken(r) + "\n"}
		}
	}

	want := map[string]family.Check{}
	for _, date := range pruningSurplus(nights, discussed[:pruningHeld], v) {
		name := v["scope"] + "/" + date + ".enc"
		want["backups/"+name] = family.Absent
		if v["output"] == "move" {
			want["cold/"+name] = family.Same(files["backups/"+name])
		}
	}
	return family.Case{
		Files: files, Want: family.Want{Files: want, Exact: []string{"backups", "cold"}},
		Values: map[string]family.Value{"holds": {Is: holds, Clue: "the dates that colleagues still need kept, going by notes/requests.txt"}},
	}
}

// pruningSurplus takes nights from the newest back, and returns the dates that nothing keeps.
func pruningSurplus(nights []time.Time, holds []string, v family.Variant) []string {
	older := slices.Clone(nights[v.Int("rule"):])
	if v["order"] == "earliest" {
		slices.Reverse(older)
	}
	var surplus []string
	seen := map[string]bool{}
	for _, night := range older {
		date, period := night.Format(time.DateOnly), night.Format("2006-01")
		if v["command"] == "week" {
			period = fmt.Sprint(night.ISOWeek())
		}
		if seen[period] && !slices.Contains(holds, date) {
			surplus = append(surplus, date)
		}
		seen[period] = true
	}
	return surplus
}
