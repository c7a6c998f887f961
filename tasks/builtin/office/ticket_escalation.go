package office

import (
	"slices"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var ticketEscalation = &family.Family{
	Name: "ticket-escalation",
	Command: family.Knob{
		{Key: "age", Alias: "raised", Says: "by their age since opening", Vars: family.Vars{"clock": "opened"}, Asks: []string{
			"Go by a ticket's age",
			"What counts is how long ago the trouble was reported, however lately somebody worked on it",
			"Go by age since opening, not by the last update",
		}},
		{Key: "idle", Alias: "untouched", Says: "by the time since their last update", Vars: family.Vars{"clock": "updated"}, Asks: []string{
			"Count from the last update",
			"The clock starts afresh whenever somebody works on one",
			"Never mind age since opening: count from the last update",
		}},
	},
	Output: family.Knob{
		{Key: "mail", Alias: "boss", Says: "mail each assignee's manager", Asks: []string{
			"Let the managers know by mail",
			"The boss of whoever holds one should find it in their inbox",
			"Nobody reads internal comments, so mail the managers",
		}},
		{Key: "comment", Alias: "note", Says: "leave an internal comment on each", Asks: []string{
			"Record it in an internal comment",
			"Record it in the helpdesk itself, where the customer cannot see it",
			"An internal comment will do, as the managers want no more mail",
		}},
	},
	Order: family.Hidden("pending", "vendor"),
	Rule:  family.Hidden("3", "4", "5", "6", "7", "8", "9", "10", "11"),
	Scope: family.Knob{
		{Key: "billing", Alias: "money", Says: "billing", Vars: family.Vars{"other": "technical"}, Asks: []string{
			"in the billing queue",
			"about invoices and payments",
			"about billing matters, not technical ones",
		}},
		{Key: "technical", Alias: "product", Says: "technical", Vars: family.Vars{"other": "billing"}, Asks: []string{
			"in the technical queue",
			"about the product misbehaving",
			"not in the billing queue but in the technical one",
		}},
	},

	Describe: "Escalate the helpdesk's overdue {{.scope}} tickets, judged {{.command}}, and {{.output}}. Use for the service-level sweep.",
	Ask: []string{
		"Customers say that we are slow. Please escalate the overdue tickets {{.scope}}, as the helpdesk's rules have it. {{.command}}. {{.output}}.",
		"This week's sweep for overdue helpdesk tickets covers those {{.scope}}. Escalate them in the usual way. {{.output}}. {{.command}}.",
	},
	Title: "Escalating overdue {{.scope}} tickets",
	Inputs: []family.Input{
		{Name: "today", About: "the day of the sweep, as YYYY-MM-DD"},
		{Name: "excused", About: "the ids of the tickets whose reporters have agreed to wait, separated by spaces"},
	},
	Steps: []family.Step{
		{
			Text: "Take the tickets of the queue `{{.scope}}` whose status is `open`" +
				`{{if eq .order "pending"}}; a pending one is the customer's to answer{{else}}` + " or `pending`, but not those labelled `vendor`, which wait on a supplier{{end}}. " +
				"Leave out the excused ones, and those already labelled `escalated`.",
			Script: shellList + shellUpdate + shellCreate + `list '/tickets/issues?queue={{.scope}}' | jq --arg excused "$excused" 'map(
  select({{if eq .order "pending"}}.status == "open"{{else}}.status != "closed" and all(.labels[]; . != "vendor"){{end}})
  | select(all(.labels[]; . != "escalated") and (.id | IN($excused | split(" ")[]) | not)))' > /tmp/live.json`,
		},
		{
			Text: "One of these is overdue if the date of its `{{.clock}}` field is {{.rule}} or more calendar days before today. The time of day does not count.",
			Script: `limit=$(date -u -d "$today {{.rule}} days ago" +%F)
jq --arg limit "$limit" 'map(select(.{{.clock}}[:10] <= $limit))' /tmp/live.json > /tmp/overdue.json`,
		},
		{
			Text: "Raise each overdue ticket's priority by one level (`low`, `normal`, `high`, `urgent`; an urgent one stays so), " +
				"and add `escalated` to its labels. Change no other field.",
			Script: `jq '.[] | {id, priority: ({low: "normal", normal: "high"}[.priority] // "urgent"), labels: (.labels + ["escalated"])}' /tmp/overdue.json |
  update /tickets/issues`,
		},
		{
			Text: `{{if eq .output "mail"}}For each overdue ticket send one mail to its assignee's manager in the directory, and to nobody else. ` +
				"Its subject is `Escalated: ID`, with the ticket's id, and its body has the ticket's title." +
				"{{else}}Put one internal comment on each overdue ticket, with the words `Escalated on DATE`, where DATE is today as YYYY-MM-DD. Send no mail.{{end}}",
			Script: `{{if eq .output "mail"}}list /directory/people | jq --slurpfile overdue /tmp/overdue.json 'INDEX(.email) as $staff | $overdue[0][]
  | {to: [$staff[.assignee].manager], subject: "Escalated: \(.id)", body: "This ticket is overdue: \(.title)"}' | create /mail/outbox
{{- else}}jq --arg today "$today" '.[] | {issue: .id, body: "Escalated on \($today).", internal: true}' /tmp/overdue.json | create /tickets/comments{{end}}`,
		},
	},
	Generate: generateEscalation,
}

func generateEscalation(r *family.Rand, v family.Variant) family.Case {
	office, people := newOffice(), r.People(14)
	agents := slices.Concat(hire(r, office, "first line", people[:3])[1:], hire(r, office, "second line", people[3:6])[1:])
	reporters := customerAddresses(r, people[6:])
	ticket := func(opened, updated int) service.Record {
		return routineTicket(r, v["scope"], family.Pick(r, reporters...), family.Pick(r, agents...).Text("email"), opened, updated)
	}
	old := func() service.Record { return ticket(r.Between(15, 25), r.Between(12, 15)) }

	agreed := r.Between(2, 3)
	remarks := slices.Concat(family.Sample(r, agreed, escalationConsents), family.Sample(r, 3, escalationNonConsents))
	var drafts []service.Record
	for range remarks {
		drafts = append(drafts, old())
	}
	// Planted, so that every knob changes the result: a ticket at each threshold, one that is old but
	// busy, and one for each exemption.
	for days := 2; days <= 11; days++ {
		if v["clock"] == "opened" {
			drafts = append(drafts, ticket(days, r.Between(1, days)))
		} else {
			drafts = append(drafts, ticket(days+r.IntN(8), days))
		}
	}
	drafts = append(drafts, ticket(r.Between(12, 20), 1))
	for _, changes := range []service.Record{
		{"status": "pending"}, {"labels": []string{"vendor"}}, {"status": "closed"}, {"labels": []string{"escalated"}}, {"labels": []string{"phone"}},
	} {
		drafts = append(drafts, amended(old(), changes))
	}
	for range 4 {
		drafts = append(drafts, routineTicket(r, v["other"], family.Pick(r, reporters...), agents[0].Text("email"), r.Between(14, 25), r.Between(2, 14)))
	}
	tickets := addInOrder(office, service.Issues, "opened", drafts)
	for _, i := range r.Perm(len(remarks)) {
		office.Add(service.Comments, service.Record{"issue": tickets[i].ID(), "body": remarks[i], "internal": true})
	}
	addNoise(r, office, people[:6], service.Messages, service.Events)

	excused := idsOf(tickets[:agreed])
	return family.Case{
		Office: office,
		Values: map[string]family.Value{
			"today":   {Is: dayOf(family.DaysAgo(0))},
			"excused": {Is: family.List(excused), Clue: "those where the notes show that the customer is content to wait"},
		},
		Want: family.Want{Office: escalationDone(office, excused, v)},
	}
}

func escalationDone(office *service.State, excused []string, v family.Variant) *service.State {
	want := office.Clone()
	for _, ticket := range having(office.All(service.Issues), "queue", v["scope"]) {
		if slices.Contains(excused, ticket.ID()) || !escalationDue(ticket, v) {
			continue
		}
		level := min(slices.Index(priorities, ticket.Text("priority"))+1, len(priorities)-1)
		want.Patch(service.Issues, ticket.ID(), service.Record{"priority": priorities[level], "labels": append(ticket.List("labels"), "escalated")})
		if v["output"] == "mail" {
			want.Add(service.Outbox, service.Record{
				"to":      []string{staffMember(office, ticket.Text("assignee")).Text("manager")},
				"subject": "Escalated: " + ticket.ID(), "body": service.Mentions{ticket.Text("title")},
			})
		} else {
			want.Add(service.Comments, service.Record{"issue": ticket.ID(), "body": service.Mentions{"Escalated on " + dayOf(family.DaysAgo(0))}, "internal": true})
		}
	}
	return want
}

func escalationDue(ticket service.Record, v family.Variant) bool {
	labels, live := ticket.List("labels"), ticket.Text("status") == "open"
	if v["order"] == "vendor" {
		live = ticket.Text("status") != "closed" && !slices.Contains(labels, "vendor")
	}
	return live && !slices.Contains(labels, "escalated") && ticket.Text(v["clock"]) < dayOf(family.DaysAgo(v.Int("rule")-1))
}

var (
	escalationConsents = []string{
		"Rang the customer. They are in the middle of an audit and would rather we left this until April.",
		"They have a workaround, and told me to take as long as we need.",
		"It was urgent at first, but she now says that next month is perfectly all right.",
		"He is travelling until May and asked us to park it till he is back.",
		"Offered to push this up the list; they said not to bother, any time this spring suits them.",
		"Their project has been put back, so they are in no hurry and said that we may sit on it.",
	}
	escalationNonConsents = []string{
		"Asked whether they would be happy to wait until April. They would not.",
		"I think that this can wait, though I have not checked with the customer.",
		"She had said that there was no hurry, but rang again to say that she needs it at once.",
		"Our team lead agreed to put it on hold. The customer objects and wants it done.",
		"He says that he has waited patiently for long enough.",
		"Left a voicemail proposing that we postpone. No answer so far.",
	}
)
