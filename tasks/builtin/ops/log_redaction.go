package ops

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var logRedaction = &family.Family{
	Name: "log-redaction",
	Command: family.Knob{
		{Key: "mask", Alias: "uniform", Says: "one fixed mask", Asks: []string{
			"Put one fixed mask in place of each address",
			"They must not even be able to tell whether two blanked-out values were the same",
			"Numbered pseudonyms would give too much away, so use a fixed mask"}},
		{Key: "pseudonym", Alias: "traceable", Says: "numbered pseudonyms", Asks: []string{
			"Give the hidden values numbered pseudonyms",
			"They must still be able to see when a blanked-out value comes up again",
			"Use pseudonyms for the hidden values, as a fixed mask will not do"}},
	},
	Output: family.Knob{
		{Key: "merged", Alias: "timeline", Says: "merged into a single file", Asks: []string{
			"they want the logs merged", "they want to read everything as one timeline", "they want the logs merged, not separate"}},
		{Key: "separate", Alias: "apart", Says: "in a separate file per service", Asks: []string{
			"they want each service's log kept separate",
			"each log goes to a different team of theirs, so keep them apart",
			"their parser cannot cope with merged logs, so keep them separate"}},
	},
	Order: family.Hidden("DEBUG", "AUDIT"),
	Rule:  family.Hidden("REDACTED", "MASKED", "HIDDEN", "WITHHELD", "PRIVATE", "SCRUBBED", "OMITTED", "ELIDED", "REMOVED"),
	Scope: family.Knob{
		{Key: "email", Alias: "mailbox", Says: "email addresses",
			Vars: family.Vars{"what": "email address", "kept": "IP addresses", "pattern": `[a-z0-9._+-]+@[a-z0-9.-]+[a-z]`},
			Asks: []string{
				"our customers' email addresses", "how to write to our customers", "our customers' email addresses, though IPs may stay"}},
		{Key: "ip", Alias: "network", Says: "IP addresses",
			Vars: family.Vars{"what": "IPv4 address", "kept": "Email addresses", "pattern": `[0-9]+\.[0-9]+\.[0-9]+\.[0-9]+`},
			Asks: []string{
				"our customers' IP addresses", "where on the network our customers connect from", "our customers' IP addresses, though email may stay"}},
	},

	Describe: "Redact logs for a vendor's support case: strip secrets, replace {{.scope}} with {{.command}}, and deliver the lines {{.output}}.",
	Ask: []string{
		"Our vendor wants some of the logs in logs/. Redact them the way that our privacy policy demands. Besides secrets, they must not learn {{.scope}}. {{.command}}. Also, {{.output}}.",
		"Prepare redacted logs for the vendor by the house procedure; {{.output}}. Keep our secrets from them, and also {{.scope}}. {{.command}}.",
	},
	Title: "Redact logs for a vendor",
	Inputs: []family.Input{
		{Name: "ticket", About: "the vendor's case number"},
		{Name: "services", About: "the services whose logs are sent, separated by spaces"},
	},
	Steps: []family.Step{
		{
			Text:   "Gather the lines of `logs/SERVICE.log` for all the services, in order of time; no two share a time. Lines whose level, the third field, is `{{.order}}` never leave the company: drop them first.",
			Script: `for service in $services; do cat "logs/$service.log"; done | awk '$3 != "{{.order}}"' | sort > /tmp/gathered`,
		},
		{
			Text:   "A secret follows `token=`, `password=` or `Bearer `, and runs to the next space, `&` or end of line. Replace each secret with `***`, keeping what precedes it.",
			Script: `sed -E 's/(token=|password=|Bearer )[^ &]+/\1***/g' /tmp/gathered > /tmp/stripped`,
		},
		{
			Text: "Replace every {{.what}} with {{if eq .command \"mask\"}}`[{{.rule}}]`.{{else}}`[{{.rule}}-N]`, where N numbers the different ones from 1, " +
				"by first appearance in the gathered lines of all the services together, left to right within a line.{{end}} {{.kept}} and all other text stay as they are.",
			Script: `{{if eq .command "mask"}}sed -E 's/{{.pattern}}/[{{.rule}}]/g'{{else}}awk '{
  while (match($0, /{{.pattern}}/)) {
    value = substr($0, RSTART, RLENGTH)
    if (!(value in number)) number[value] = ++count
    $0 = substr($0, 1, RSTART - 1) "[{{.rule}}-" number[value] "]" substr($0, RSTART + RLENGTH)
  }
  print
}'{{end}} /tmp/stripped > /tmp/redacted`,
		},
		{
			Text: "Write {{if eq .output \"merged\"}}all the lines to `outbox/TICKET/combined.log`{{else}}each service's lines to `outbox/TICKET/SERVICE.log`{{end}}, in order of time. " +
				"Put nothing else in `outbox/`, and leave the original logs untouched.",
			Script: `mkdir -p "outbox/$ticket"
{{if eq .output "merged"}}cp /tmp/redacted "outbox/$ticket/combined.log"
{{- else}}awk -v dir="outbox/$ticket" '{ print > (dir "/" $2 ".log") }' /tmp/redacted{{end}}`,
		},
	},
	Generate: generateRedaction,
}

var redactionRequests = verdicts{
	yes: []string{
		"We cannot get any further without the %s log.",
		"I told you that %s was irrelevant. I was wrong, so please include it.",
		"The %s log that you attached was cut off, and we need it afresh.",
		"It would be a mistake to leave out %s.",
		"Could you let us see what %s recorded that morning?",
	},
	no: []string{
		"Thank you for the %s log, which arrived complete. No need to repeat it.",
		"I asked for %s on the call, but we have since ruled it out.",
		"Please send only what my colleagues ask for; %s would just be noise.",
		"We may need %s at some later stage, but not in this batch.",
		"The errors in %s are a known and harmless thing, so skip that one.",
	},
}

// The messages name their sensitive values, so that a line can be written out both raw and redacted.
var redactionMessages = []string{
	"INFO login by {email} from {ip}",
	"WARN rate limit hit by {ip} (account <{email}>)",
	"INFO GET /v2/export?token={secret}&page=2 client={ip}",
	"ERROR upstream refused Authorization: Bearer {secret} for {email}",
	"INFO {email} shared a report with {email2}",
	"WARN session moved from {ip} to {ip2}:8443",
	"ERROR cannot connect with user=app password={secret} driver=4.12.1",
	"INFO token cache refreshed, DEBUG and AUDIT sinks ready",
}

type redactionLine struct {
	service, text string
	values        map[string]string
}

func generateRedaction(r *family.Rand, v family.Variant) family.Case {
	services := family.Sample(r, 5, logServices)
	chosen := services[:r.Between(2, 3)]
	lines := redactionLines(r, services)
	files := sandbox.Tree{}
	for _, line := range lines {
		name := "logs/" + line.service + ".log"
		files[name] = sandbox.File{Data: files[name].Data + line.fill(func(_, value string) string { return value })}
	}
	cases := family.Sample(r, 3, []string{"CS-20417", "CS-20471", "CS-21903", "CS-23058", "CS-24660", "CS-27184"})
	files["vendor-thread.txt"] = sandbox.File{Data: fmt.Sprintf("Subject: [%s] Requests time out\nFrom: %s support\n\n%s\n"+
		"Support desk: We have closed this case as a duplicate of %s, where the work goes on. It has nothing to do with %s, your licence query.\n",
		cases[1], r.Companies(1)[0].Name, redactionRequests.chat(r, chosen, services[len(chosen):]), cases[0], cases[2])}
	lines = slices.DeleteFunc(lines, func(line redactionLine) bool { return !slices.Contains(chosen, line.service) })
	return family.Case{
		Files: files,
		Values: map[string]family.Value{
			"ticket":   {Is: cases[0], Clue: "the case under which the vendor is now working on the timeouts"},
			"services": {Is: family.List(chosen), Clue: "those whose logs the vendor is waiting for, going by vendor-thread.txt"},
		},
		Want: family.Want{Files: redactionChecks(lines, "outbox/"+cases[0]+"/", v), Exact: []string{"outbox"}},
	}
}

// redactionLines gives every service every message, in order of time.
func redactionLines(r *family.Rand, services []string) []redactionLine {
	messages := slices.Concat(redactionMessages, family.Sample(r, 4, redactionMessages),
		[]string{"DEBUG cache miss for {email} at {ip}", "AUDIT {email} changed a role from {ip}"})
	people, companies, addresses := r.People(8), r.Companies(8), logAddresses(r, 8)
	var lines []redactionLine
	for _, service := range services {
		for _, message := range messages {
			who := r.Perm(len(people))
			lines = append(lines, redactionLine{service, message, map[string]string{
				"email": people[who[0]].Email(companies[who[0]].Domain), "ip": addresses[who[0]],
				"email2": people[who[1]].Email(companies[who[1]].Domain), "ip2": addresses[who[1]],
				"secret": fmt.Sprintf("%x-%X", r.Uint32(), r.Uint32()),
			}})
		}
	}
	lines = family.Shuffled(r, lines)
	for i, at := range logTimes(r, len(lines), logMidnight(r.Between(1, 9)), 10*time.Hour) {
		lines[i].text = at.Format(time.RFC3339) + " " + lines[i].service + " " + lines[i].text
	}
	return lines
}

// fill writes the line with each of its values, from left to right, as show puts it.
func (l redactionLine) fill(show func(kind, value string) string) string {
	parts := strings.Split(l.text, "{")
	for i, part := range parts[1:] {
		name, rest, _ := strings.Cut(part, "}")
		parts[i+1] = show(strings.TrimSuffix(name, "2"), l.values[name]) + rest
	}
	return strings.Join(parts, "") + "\n"
}

func redactionChecks(lines []redactionLine, dir string, v family.Variant) map[string]family.Check {
	var seen []string
	redact := func(kind, value string) string {
		switch {
		case kind == "secret":
			return "***"
		case kind != v["scope"]:
			return value
		case v["command"] == "mask":
			return "[" + v["rule"] + "]"
		case !slices.Contains(seen, value):
			seen = append(seen, value)
		}
		return fmt.Sprintf("[%s-%d]", v["rule"], slices.Index(seen, value)+1)
	}
	checks := map[string]family.Check{}
	for _, line := range lines {
		if strings.Fields(line.text)[2] == v["order"] {
			continue
		}
		name := dir + line.service + ".log"
		if v["output"] == "merged" {
			name = dir + "combined.log"
		}
		earlier, _ := checks[name].(family.Text)
		checks[name] = earlier + family.Text(line.fill(redact))
	}
	return checks
}
