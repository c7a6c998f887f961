package office

import (
	"slices"
	"time"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var outageDuplicates = &family.Family{
	Name: "outage-duplicates",
	Command: family.Knob{
		{Key: "earliest", Alias: "first", Says: "the earliest one", Asks: []string{
			"The earliest is the main ticket",
			"Whoever spoke up first keeps the live ticket",
			"Carry on in the earliest, not in whichever has the most comments",
		}},
		{Key: "busiest", Alias: "discussed", Says: "the one with the most comments", Asks: []string{
			"The main ticket is whichever has the most comments",
			"Carry on wherever the conversation is longest",
			"The live ticket is not the earliest but whichever has the most comments",
		}},
	},
	Output: family.Knob{
		{Key: "public", Alias: "visible", Says: "a public pointer", Vars: family.Vars{"internal": "false"}, Asks: []string{
			"Make the cross-reference public",
			"Those who wrote in should be able to see where the work goes on",
			"The cross-reference should be public, not internal",
		}},
		{Key: "internal", Alias: "private", Says: "an internal pointer", Vars: family.Vars{"internal": "true"}, Asks: []string{
			"Make the cross-reference internal",
			"Only helpdesk staff should be able to see the cross-reference",
			"Nothing public, please: keep the cross-reference internal",
		}},
	},
	Order: family.Hidden("labels", "priority"),
	Rule:  family.Hidden("dup", "duplicate", "merged", "folded", "linked", "same-cause", "child", "rolled-up", "repeat", "see-main"),
	Scope: family.Knob{
		{Key: "close", Alias: "finish", Says: "closing the others", Vars: family.Vars{"state": "closed"}, Asks: []string{
			"The duplicates need closing",
			"The duplicates are over and done with, and nobody will come back to them",
			"Do not keep the duplicates on hold: they need closing",
		}},
		{Key: "hold", Alias: "park", Says: "putting the others on hold", Vars: family.Vars{"state": "on-hold"}, Asks: []string{
			"The duplicates go on hold",
			"Park the duplicates, as we shall come back to each once the fix is in",
			"The duplicates go on hold, with no closing yet",
		}},
	},

	Describe: "Merge duplicate tickets about one outage into {{.command}}, {{.scope}} with {{.output}} to it. Use when an incident floods the helpdesk.",
	Ask: []string{
		"This morning's outage has filled the helpdesk with duplicate tickets. Merge them by our usual procedure. {{.command}}. {{.scope}}. {{.output}}.",
		"Several people have filed tickets about the same outage; please merge the duplicates the way that the helpdesk does. {{.scope}}. {{.command}}. {{.output}}.",
	},
	Title:  "Merging the tickets of an outage",
	Inputs: []family.Input{{Name: "reports", About: "the ids of all the tickets about the outage, separated by spaces"}},
	Steps: []family.Step{
		{
			Text: "Of the reports, the main ticket is the one with " +
				`{{if eq .command "earliest"}}` + "the earliest `opened` time{{else}}the most comments, internal or not{{end}}. The others are its duplicates.",
			Script: shellList + shellUpdate + shellCreate + `list /tickets/issues | jq --arg reports "$reports" 'map(select(.id | IN($reports | split(" ")[])))' > /tmp/reports.json
main=$({{if eq .command "earliest"}}jq -r 'min_by(.opened).id' /tmp/reports.json
{{- else}}list /tickets/comments | jq -r --arg reports "$reports" 'map(.issue | select(IN($reports | split(" ")[]))) | group_by(.) | max_by(length)[0]'{{end}})`,
		},
		{
			Text: `{{if eq .order "labels"}}Before any duplicate is changed, add all of their labels to the main ticket's own.` +
				"{{else}}Give the main ticket the highest priority that any of the reports has (from the lowest: `low`, `normal`, `high`, `urgent`).{{end}} Change nothing else of it.",
			Script: `jq --arg main "$main" '{id: $main, {{if eq .order "labels"}}labels: (map(.labels[]) | unique)
{{- else}}priority: (map(.priority) | max_by({low: 0, normal: 1, high: 2, urgent: 3}[.])){{end}}}' /tmp/reports.json | update /tickets/issues`,
		},
		{
			Text: "Set each duplicate's status to `{{.state}}` and add `{{.rule}}` to its labels. Change no other field, and no other ticket.",
			Script: `jq --arg main "$main" '.[] | select(.id != $main)' /tmp/reports.json > /tmp/duplicates.json
jq '{id, status: "{{.state}}", labels: (.labels + ["{{.rule}}"])}' /tmp/duplicates.json | update /tickets/issues`,
		},
		{
			Text:   "Put one comment on each duplicate, with `internal` set to {{.internal}}, that gives the main ticket's id. The main ticket gets no comment.",
			Script: `jq --arg main "$main" '{issue: .id, body: "This is being dealt with in \($main).", internal: {{.internal}}}' /tmp/duplicates.json | create /tickets/comments`,
		},
	},
	Generate: generateOutage,
}

// An outage has a notice, reports of it in many guises, and tickets that only sound like it.
type outage struct {
	notice              passage
	reports, lookalikes []passage
}

func generateOutage(r *family.Rand, v family.Variant) family.Case {
	office, people := newOffice(), r.People(13)
	hire(r, office, "operations", people[:2])
	hire(r, office, "commercial", people[2:])
	drawn := family.Sample(r, 2, outages)
	current, past := drawn[0], drawn[1]
	addNoise(r, office, people, service.Messages, service.Issues)
	allClear := passage{"Over: " + past.notice.subject, "This was put right on Thursday, and has not come back."}
	office.Add(service.Messages, allClear.mailed(address(people[0]), mailbox("all"), during(r, 3)))
	office.Add(service.Messages, current.notice.mailed(address(people[0]), mailbox("all"), family.DaysAgo(0).Add(-5*time.Minute)))

	count := r.Between(4, 6)
	minutes := r.Perm(100)
	var drafts []service.Record
	for i, words := range slices.Concat(family.Sample(r, count, current.reports), family.Sample(r, 3, current.lookalikes), family.Sample(r, 2, past.lookalikes)) {
		opened := stamp(family.DaysAgo(0).Add(-time.Duration(10+minutes[i]) * time.Minute))
		drafts = append(drafts, service.Record{
			"title": words.subject, "body": words.body, "reporter": address(people[2+i]), "queue": "it", "opened": opened, "updated": opened,
			"priority": family.Pick(r, priorities[:2]...), "labels": []string{family.Pick(r, "portal", "phone", "chat")},
		})
	}
	// The earliest report, the busiest and the most pressing are three different ones, so that every knob changes the result.
	slices.SortFunc(drafts[:count], byField("opened"))
	later := family.Sample(r, 2, []int{1, 2, 3})
	busiest, pressing := later[0], later[1]
	drafts[pressing] = amended(drafts[pressing], service.Record{"priority": family.Pick(r, priorities[2:]...), "labels": []string{"deadline"}})
	tickets := addInOrder(office, service.Issues, "opened", drafts)
	for _, i := range r.Perm(len(tickets)) {
		remarks := r.IntN(3)
		if i == busiest || i == count {
			remarks = 3
		}
		for _, remark := range family.Sample(r, remarks, outageRemarks) {
			office.Add(service.Comments, service.Record{"issue": tickets[i].ID(), "body": remark, "internal": r.OneIn(2)})
		}
	}

	main := tickets[0]
	if v["command"] == "busiest" {
		main = tickets[busiest]
	}
	return family.Case{
		Office: office,
		Values: map[string]family.Value{"reports": {
			Is: family.List(idsOf(tickets[:count])), Clue: "every ticket that is down to the fault which operations announced by mail today",
		}},
		Want: family.Want{Office: outageMerged(office, tickets[:count], main, v)},
	}
}

func outageMerged(office *service.State, reports []service.Record, main service.Record, v family.Variant) *service.State {
	want := office.Clone()
	var labels []string
	var level int
	for _, report := range reports {
		labels = append(labels, report.List("labels")...)
		level = max(level, slices.Index(priorities, report.Text("priority")))
		if report.ID() != main.ID() {
			want.Patch(service.Issues, report.ID(), service.Record{"status": v["state"], "labels": append(report.List("labels"), v["rule"])})
			want.Add(service.Comments, service.Record{"issue": report.ID(), "body": service.Mentions{main.ID()}, "internal": v["output"] == "internal"})
		}
	}
	inherited := service.Record{"labels": labels}
	if v["order"] == "priority" {
		inherited = service.Record{"priority": priorities[level]}
	}
	want.Patch(service.Issues, main.ID(), inherited)
	return want
}

var outageRemarks = []string{"Picked this up.", "Asked for more detail.", "Tried to ring; no answer.", "Reached them by chat.", "Waiting for a colleague to take a look."}

var outages = []outage{
	{
		notice: passage{"VPN gateway down", "Since 07:00 the VPN gateway has refused every connection, so nobody outside our buildings can reach internal systems. Work on site is not affected."},
		reports: []passage{
			{"Cannot work from home", "My broadband is fine, but the remote access client has said 'server refused' all morning."},
			{"Intranet unreachable", "I am at a customer's site and the tunnel will not come up. It did on Friday."},
			{"VPN", "Connecting, connecting, then an error. My teammate, also at home, gets the same."},
			{"Shared drive gone", "At the hotel today. The padlock icon that links me to the office stays red, so no drives."},
			{"Is my laptop broken?", "Public websites load here on the train, yet every try at dialling in to the company network is refused."},
			{"Payroll run at risk", "None of our remote clerks has been able to get onto the internal network since seven."},
		},
		lookalikes: []passage{
			{"VPN for a new starter", "She joins on 1 April and will need an account by then."},
			{"Cannot connect", "The network socket at my desk on the third floor has been dead since the refit. The next one works."},
			{"VPN guide is out of date", "The screenshots on page two of the printed guide show the old logo."},
			{"Working from home is impossible", "The hinge of my laptop snapped at the weekend and the screen is black."},
			{"Gateway down", "The barrier at the car park gateway is stuck down and people are queueing."},
		},
	},
	{
		notice: passage{"Print server down", "Since 07:00 the print server has accepted jobs but passed none on, so no shared printer gets any. Copying, scanning and printers plugged into a computer are not affected."},
		reports: []passage{
			{"Nothing comes out", "I sent the board papers to the big machine in the corridor three times. It just says Ready."},
			{"Contract stuck", "It has shown as queued for the second-floor printer since I got in, with twelve others."},
			{"No dispatch notes", "The shared machine in the warehouse copies happily, but gets nothing that we send from our desks today."},
			{"Badge release is empty", "I tap my card at the device and it lists no documents, though I have just sent two."},
			{"Printing", "Tried three different shared printers this morning. Each job is accepted and never appears."},
			{"Handouts for ten o'clock", "Word says that they went to the hallway LaserJet. The tray is empty and there is no error, for my neighbour too."},
		},
		lookalikes: []passage{
			{"Printer not printing", "The little USB one on my desk has chewed a sheet and I cannot pull it out."},
			{"Print quality", "Friday's brochures came out with a pink stripe. It may need a new drum."},
			{"Server down", "Our team's test database server was shut off last month. Could it be started again?"},
			{"Another printer for sales?", "We should like a quote for a shared colour model, for next quarter."},
			{"Job stuck in the queue", "The nightly stock import has shown as waiting in the scheduler since Saturday."},
		},
	},
	{
		notice: passage{"Outgoing mail delayed", "Since 07:00 the relay has held every mail addressed to anyone outside the company. Mail between colleagues, and mail coming in, are not affected."},
		reports: []passage{
			{"Customer has not had my quote", "It is in my Sent folder from this morning, but she has nothing, not even in spam."},
			{"Supplier says we are silent", "Their messages reach me. None of my three replies today has reached them."},
			{"Delivery delayed notice", "Each thing that I have written to our lawyers' firm since seven gets a 'still trying' warning."},
			{"Test to myself failed", "I have just sent a note from work to my private address, and it never turned up."},
			{"Candidates not getting invitations", "The panel here got their copies this morning. The applicants did not."},
			{"Email half working", "Colleagues hear from me today, and clients do not."},
		},
		lookalikes: []passage{
			{"Outgoing mail delayed", "The franking machine is out of ink, so the letters missed Friday's post."},
			{"Mail to a client bounced", "Last Tuesday's came back as 'no such user'. He has left them; please take him off our list."},
			{"Signature on external mail", "Mine still has my old job title. How do I change it?"},
			{"Not getting mail", "I moved to finance in February and have never been added to their internal list."},
			{"Relay clicking", "Something in the air conditioner of the server room clicks every few seconds."},
		},
	},
}
