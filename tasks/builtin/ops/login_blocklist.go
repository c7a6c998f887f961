package ops

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var loginBlocklist = &family.Family{
	Name: "login-blocklist",
	Command: family.Knob{
		{Key: "ssh", Alias: "shell", Says: "the SSH daemon's log", Asks: []string{
			"the SSH logins", "the bastion, where engineers get a remote shell", "SSH, not the web portal"}},
		{Key: "portal", Alias: "browser", Says: "the web portal's log", Asks: []string{
			"the web portal", "the sign-in page that people open in a browser", "the web portal rather than SSH"}},
	},
	Output: family.Knob{
		{Key: "rules", Alias: "enforce", Says: "as firewall rules", Asks: []string{
			"We want it as firewall rules", "The list will be fed to iptables just as it is", "The packet filter takes no CSV, only firewall rules"}},
		{Key: "csv", Alias: "sheet", Says: "as a CSV table", Asks: []string{
			"We want it as a CSV table", "Security will go through it in a spreadsheet", "It is for review, so CSV and no firewall rules yet"}},
	},
	Order: family.Hidden("reset", "exempt"),
	Rule:  family.Hidden("3", "4", "5", "6", "7", "8", "9", "10", "11"),
	Scope: family.Knob{
		{Key: "attempts", Alias: "volume", Says: "the number of failed attempts", Asks: []string{
			"count its failed attempts",
			"every wrong password counts, even if all were for the same user",
			"count its failed attempts, however few distinct accounts were hit"}},
		{Key: "accounts", Alias: "spraying", Says: "the number of distinct accounts tried", Asks: []string{
			"count the distinct accounts that it tried",
			"we are after password spraying, so hammering a single user counts just once",
			"what matters is not how many attempts failed, but how many distinct accounts were hit"}},
	},

	Describe: "Build a block list from one day's bad logins in {{.command}}, scoring each address by {{.scope}}, {{.output}}. Use after a password-guessing alert.",
	Ask: []string{
		"Someone has been guessing logins, and we need a block list. This one is about {{.command}}. In judging an address, {{.scope}}. {{.output}}. Apply the security team's policy.",
		"From the logins under logs/, draw up the usual block list for {{.command}}. {{.output}}. As for scoring an address: {{.scope}}.",
	},
	Title: "Block list from {{.command}} logins",
	Inputs: []family.Input{
		{Name: "day", About: "the day to examine, as YYYY-MM-DD"},
		{Name: "scanner", About: "the address of our own scanner, which is never blocked"},
	},
	Steps: []family.Step{
		{
			Text: `{{if eq .command "ssh"}}Take the day's logins from logs/auth.log, which is in order of time: "Failed password" is a failure and "Accepted password" a success. ` +
				`The account is the word before "from", whether or not it is a valid user, and the address is the word after. Ignore other lines.` +
				`{{else}}Take the day's logins from logs/portal.jsonl, which is in order of time: the event "denied" is a failure and "granted" a success. ` +
				`The account is "user" and the address is "ip". Ignore other events.{{end}}`,
			Script: `{{if eq .command "ssh"}}sed -nE "s/^$day.* (Failed|Accepted) password for (invalid user )?([^ ]+) from ([^ ]+) .*/\4 \3 \1/p" logs/auth.log
{{- else}}jq -r --arg day "$day" 'select(.at | startswith($day)) | {denied: "Failed", granted: "Accepted"}[.event] as $result
  | select($result) | "\(.ip) \(.user) \($result)"' logs/portal.jsonl{{end}} > /tmp/logins`,
		},
		{
			Text: `{{if eq .order "reset"}}A success wipes out the earlier failures of its address, but later ones still count.` +
				`{{else}}An address with a success at any time that day is trusted: none of its failures count.{{end}} Nor do the scanner's failures count.`,
			Script: `awk -v scanner="$scanner" 'NR == FNR { if ($3 == "Accepted") success[$1] = FNR; next }
  $3 == "Failed" && $1 != scanner && {{if eq .order "reset"}}FNR > success[$1] + 0{{else}}!($1 in success){{end}} { print $1, $2 }' /tmp/logins /tmp/logins > /tmp/failures`,
		},
		{
			Text:   `An address's score is the number of {{if eq .scope "accounts"}}different accounts in {{end}}its failures that count. Block those that score {{.rule}} or more.`,
			Script: `sort {{if eq .scope "accounts"}}-u {{end}}/tmp/failures | cut -d' ' -f1 | uniq -c | awk '$1 >= {{.rule}} { print $2 "," $1 }' > /tmp/blocked`,
		},
		{
			Text: "{{if eq .output \"rules\"}}Write `blocklists/DAY.rules` with just the line `-A INPUT -s ADDRESS -j DROP` for each blocked address, in any order." +
				"{{else}}Write `blocklists/DAY.csv` with the header `address,score` and a row for each blocked address, sorted by address as text, byte by byte.{{end}} Leave the logs as they are.",
			Script: `{{if eq .output "rules"}}sed -E 's/(.*),.*/-A INPUT -s \1 -j DROP/' /tmp/blocked
{{- else}}{ echo address,score; LC_ALL=C sort -t, -k1,1 /tmp/blocked; }{{end}} > "blocklists/$day.{{.output}}"`,
		},
	},
	Generate: generateBlocklist,
}

// A blocklistEvent is a line of the portal's log, and stands for one of the SSH log too.
type blocklistEvent struct {
	At    string `json:"at"`
	Event string `json:"event"`
	User  string `json:"user"`
	IP    string `json:"ip"`
}

const blocklistNotes = `Security desk, hand-over

%[1]s  Alert: a flood of bad logins. It was a drill, with made-up figures.
%[1]s  Our scanner moves from %[4]s to %[5]s tonight, for good.
%[2]s  Alert: a flood of bad logins again. Looking into it.
%[3]s  Alert: a flood of bad logins. The monitor had replayed old data; closed.
%[3]s  Yesterday's flood did come from outside, and nobody has acted on it yet.
%[3]s  Correction: the address I gave for the move was the VPN's. The scanner went to %[6]s.
`

func generateBlocklist(r *family.Rand, v family.Variant) family.Case {
	ago := r.Between(2, 20)
	date := func(offset int) string { return logMidnight(ago - offset).Format(time.DateOnly) }
	addresses := logAddresses(r, 31)
	scanner := addresses[0]
	events := map[string][]blocklistEvent{
		"ssh":    blocklistEvents(r, ago, scanner, addresses[3:17]),
		"portal": blocklistEvents(r, ago, scanner, addresses[17:]),
	}
	return family.Case{
		Files: sandbox.Tree{
			"logs/auth.log":     {Data: blocklistAuthLog(r, events["ssh"])},
			"logs/portal.jsonl": {Data: family.JSONLines(events["portal"])},
			"handover.txt":      {Data: fmt.Sprintf(blocklistNotes, date(-1), date(0), date(1), addresses[1], addresses[2], scanner)},
			"blocklists/README": {Data: "One list for each day on which we were attacked.\n"},
		},
		Values: map[string]family.Value{
			"day":     {Is: date(0), Clue: "that of the alert in handover.txt that was a real attack"},
			"scanner": {Is: scanner, Clue: "the address that our own scanner had by that day"},
		},
		Want: family.Want{Files: map[string]family.Check{
			"blocklists/" + date(0) + "." + v["output"]: blocklistCheck(blocklistScores(events[v["command"]], date(0), scanner, v), v),
		}},
	}
}

// blocklistEvents makes three days of one log, from the scanner and 14 other addresses.
func blocklistEvents(r *family.Rand, ago int, scanner string, addresses []string) []blocklistEvent {
	people := r.People(12)
	failures := func(address string, attempts, accounts int) []blocklistEvent {
		events := make([]blocklistEvent, attempts)
		for i := range events {
			events[i] = blocklistEvent{Event: "denied", User: people[i%accounts].Login, IP: address}
		}
		return events
	}
	staff := func(event, address string) []blocklistEvent {
		return []blocklistEvent{{Event: event, User: family.Pick(r, people...).Login, IP: address}}
	}
	// Planted: one address that hammers few accounts, and one with each score from 2 to 11.
	attack := slices.Concat(failures(scanner, 11, 11), failures(addresses[0], 12, 2), failures(addresses[1], 11, 11), failures(addresses[2], 5, 5), staff("logout", addresses[3]))
	for i, address := range addresses[4:] {
		attack = append(attack, failures(address, i+2, i+2)...)
	}
	days := [][]blocklistEvent{
		slices.Concat(failures(addresses[3], 3, 3), staff("granted", addresses[13])),
		slices.Concat(staff("granted", addresses[1]), family.Shuffled(r, attack), staff("granted", addresses[2])),
		slices.Concat(failures(addresses[12], 2, 1), staff("granted", addresses[3]), staff("logout", addresses[3])),
	}
	for day, events := range days {
		for i, at := range logTimes(r, len(events), logMidnight(ago+1-day), 24*time.Hour) {
			events[i].At = at.Format(time.RFC3339)
		}
	}
	return slices.Concat(days...)
}

func blocklistAuthLog(r *family.Rand, events []blocklistEvent) string {
	phrases := map[string]string{"denied": "Failed password for", "granted": "Accepted password for", "logout": "Session closed for"}
	known := map[string]bool{}
	for _, e := range events {
		known[e.User] = known[e.User] || e.Event != "denied"
	}
	var lines []string
	for _, e := range events {
		if !known[e.User] {
			e.User = "invalid user " + e.User
		}
		lines = append(lines, fmt.Sprintf("%s sshd[%d]: %s %s from %s port %d", e.At, r.Between(300, 9999), phrases[e.Event], e.User, e.IP, r.Between(32768, 60999)))
	}
	return family.LinesText(lines)
}

func blocklistScores(events []blocklistEvent, day, scanner string, v family.Variant) map[string]int {
	tried, trusted := map[string][]string{}, map[string]bool{scanner: true}
	for _, e := range events {
		switch {
		case e.At[:len(day)] != day || trusted[e.IP]:
		case e.Event == "granted":
			delete(tried, e.IP)
			trusted[e.IP] = v["order"] == "exempt"
		case e.Event == "denied" && (v["scope"] == "attempts" || !slices.Contains(tried[e.IP], e.User)):
			tried[e.IP] = append(tried[e.IP], e.User)
		}
	}
	scores := map[string]int{}
	for address, accounts := range tried {
		if len(accounts) >= v.Int("rule") {
			scores[address] = len(accounts)
		}
	}
	return scores
}

func blocklistCheck(scores map[string]int, v family.Variant) family.Check {
	table, rules := family.CSV{{"address", "score"}}, []string{}
	for _, address := range slices.Sorted(maps.Keys(scores)) {
		table = append(table, []string{address, strconv.Itoa(scores[address])})
		rules = append(rules, "-A INPUT -s "+address+" -j DROP")
	}
	if v["output"] == "csv" {
		return table
	}
	return family.Unordered(family.LinesText(rules))
}
