package office

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var absenceCover = &family.Family{
	Name: "absence-cover",
	Command: family.Knob{
		{Key: "cancel", Alias: "scrap", Says: "cancelling those that they organise", Asks: []string{
			"Whatever they were to chair needs cancelling",
			"Nobody else can run their own sessions, so those will not take place",
			"For the sessions that they chair, I want cancelling, not handing to a deputy",
		}},
		{Key: "transfer", Alias: "delegate", Says: "handing those that they organise to a deputy", Asks: []string{
			"Whatever they were to chair goes to their deputy",
			"Whatever they were to chair goes ahead under their stand-in",
			"Rather than cancelling the sessions that they chair, put a deputy in charge",
		}},
	},
	Output: family.Knob{
		{Key: "meeting", Alias: "grouped", Says: "one notice for each meeting", Asks: []string{
			"Put out a notice per meeting",
			"Every affected event gets a mail of its own",
			"Send a notice per meeting, not a summary per attendee",
		}},
		{Key: "person", Alias: "summary", Says: "one summary for each attendee", Asks: []string{
			"Every attendee should get a summary",
			"Nobody should get more than a single mail, however many of their sessions are hit",
			"Instead of a notice per meeting, send a summary per attendee",
		}},
	},
	Order: family.Hidden("withdraw", "substitute"),
	Rule:  family.Hidden("AB-11", "AB-24", "AB-37", "LV-12", "LV-45", "LV-58", "OO-16", "OO-63", "OO-79"),
	Scope: family.Knob{
		{Key: "internal", Alias: "staff", Says: "internal meetings", Asks: []string{
			"the internal appointments",
			"what involves only our own people",
			"the internal appointments, as sales will see to the external ones",
		}},
		{Key: "external", Alias: "visitors", Says: "meetings with external guests", Asks: []string{
			"the appointments that have external guests",
			"what involves someone from another company",
			"the external appointments, as the team will see to the internal ones",
		}},
	},

	Describe: "Clear a colleague's calendar of {{.scope}} during an absence, {{.command}}, and send {{.output}}. Use when someone will be away.",
	Ask: []string{
		"A colleague will be away, and their calendar needs clearing by our usual procedure. Deal only with {{.scope}}. {{.command}}. {{.output}}.",
		"Please sort out a colleague's calendar for an absence, as the office always does, but just {{.scope}}. {{.output}}. {{.command}}.",
	},
	Title: "Clearing {{.scope}} meetings for an absence",
	Inputs: []family.Input{
		{Name: "person", About: "the address of the colleague who will be away"},
		{Name: "dates", About: "the first and the last day of the absence, as YYYY-MM-DD YYYY-MM-DD"},
		{Name: "deputy", About: "the address of the colleague who covers"},
	},
	Steps: []family.Step{
		{
			Text: "Take the events that start on a day of the absence, its first and last included, are not cancelled, and " +
				"{{if eq .scope \"internal\"}}have no attendee{{else}}have an attendee{{end}} outside corp.example.",
			Script: shellList + shellCreate + shellUpdate + `list /calendar/events | jq --arg first "${dates% *}" --arg last "${dates#* }" '
  map(select(.start[:10] >= $first and .start[:10] <= $last and .status != "cancelled")
    | select(.attendees | all(endswith("@corp.example")){{if eq .scope "external"}} | not{{end}}))' > /tmp/events.json`,
		},
		{
			Text: "Where the person is among the `attendees` of one, take them off the list{{if eq .order \"substitute\"}} and put the deputy on it" +
				"{{else}}; the deputy does not go in their place{{end}}. Nobody is told of this.",
			Script: `jq --arg person "$person" {{if eq .order "substitute"}}--arg deputy "$deputy" {{end}}'.[] | select(.attendees | index($person))
  | {id, attendees: (.attendees - [$person]{{if eq .order "substitute"}} + [$deputy] | unique{{end}})}' /tmp/events.json | update /calendar/events`,
		},
		{
			Text: "Where the person is the `organizer` of one, {{if eq .command \"cancel\"}}set its `status` to `cancelled`{{else}}make the deputy its `organizer`{{end}}, " +
				"and add the absence code `{{.rule}}` to its `notes`, keeping what they say. Its other fields stay as they are.",
			Script: `jq --arg person "$person" 'map(select(.organizer == $person))' /tmp/events.json > /tmp/own.json
jq {{if eq .command "transfer"}}--arg deputy "$deputy" {{end}}'.[] | {id, {{if eq .command "cancel"}}status: "cancelled"{{else}}organizer: $deputy{{end}}, notes: (.notes + " {{.rule}}" | ltrimstr(" "))}' /tmp/own.json | update /calendar/events`,
		},
		{
			Text: "Tell the attendees of the events of step 3, without copies. {{if eq .output \"meeting\"}}Send one mail for each event, to all its attendees, " +
				"with the subject `Change: TITLE`. Its body{{else}}Send one mail to each attendee, with the subject `Changes to your meetings`. " +
				"Its body has the title of each of those events that they attend, and{{end}} gives the deputy's address for questions.",
			Script: `jq --arg deputy "$deputy" '"{{if eq .command "cancel"}}Cancelled{{else}}Going ahead with a new organiser{{end}}" as $news
{{- if eq .output "meeting"}}
  | .[] | {to: .attendees, subject: "Change: \(.title)", body: "\($news). Questions to \($deputy)."}
{{- else}}
  | map({title, guest: .attendees[]}) | group_by(.guest)[]
  | {to: [.[0].guest], subject: "Changes to your meetings", body: "\($news): \(map(.title) | join("; ")). Questions to \($deputy)."}
{{- end}}' /tmp/own.json | create /mail/outbox`,
		},
	},
	Generate: generateAbsence,
}

type absence struct {
	person, deputy family.Person
	first, last    time.Time // at midnight, with a weekend between them
}

func generateAbsence(r *family.Rand, v family.Variant) family.Case {
	office, people, firms := newOffice(), r.People(10), r.Companies(2)
	staff, week := people[:8], r.Between(1, 3)
	hire(r, office, "partnerships", family.Shuffled(r, staff))
	addNoise(r, office, staff, service.Messages, service.Issues)
	away := absence{staff[0], staff[1], weekStart(week).AddDate(0, 0, r.Between(1, 3)), weekStart(week+1).AddDate(0, 0, r.Between(0, 3))}
	deliver(office, away.announcement(r, staff[2], staff[3])...)

	affected := map[string][]service.Record{}
	plans, titles := away.plans(), dealer(r, meetingTitles)
	for n, i := range r.Perm(2 * len(plans)) {
		plan, scope := plans[i/2], []string{"internal", "external"}[i%2]
		party := addressesOf(family.Sample(r, r.Between(3, 4), staff[2:]))
		if plan.seat >= 0 {
			party[plan.seat] = address(away.person)
		}
		if guest := r.IntN(2); scope == "external" {
			party = append(party, people[8+guest].Email(firms[guest].Domain))
		}
		event := meeting(titles(), plan.day.Add(9*time.Hour+time.Duration(n)*30*time.Minute), 30*time.Minute, party...)
		event["status"], event["notes"] = plan.status, family.Pick(r, "", "Agenda on the wiki.", "Bring last month's figures.")
		stored := office.Add(service.Events, event)
		if plan.seat >= 0 && plan.status != "cancelled" && !plan.day.Before(away.first) && !plan.day.After(away.last) {
			affected[scope] = append(affected[scope], stored)
		}
	}

	want := office.Clone()
	away.notify(want, away.clear(want, affected[v["scope"]], v), v)
	return family.Case{Office: office, Want: family.Want{Office: want}, Values: map[string]family.Value{
		"person": {Is: address(away.person), Clue: "the colleague who has written about jury service"},
		"dates":  {Is: dayOf(away.first) + " " + dayOf(away.last), Clue: "the first and the last day away, as things now stand"},
		"deputy": {Is: address(away.deputy), Clue: "whoever is covering in the end"},
	}}
}

type absencePlan struct {
	day    time.Time
	seat   int // the person's place in the party: 0 to organise, 1 to attend, -1 for none
	status string
}

// plans has events on both sides of each end of the absence.
func (a absence) plans() []absencePlan {
	second := a.first.AddDate(0, 0, 1)
	return []absencePlan{
		{a.first.AddDate(0, 0, -1), 0, "confirmed"}, {a.first, 0, "confirmed"}, {a.first, 1, "confirmed"},
		{second, 0, "tentative"}, {second, 0, "cancelled"}, {second, -1, "confirmed"},
		{a.last, 0, "confirmed"}, {a.last, 1, "confirmed"}, {a.last.AddDate(0, 0, 1), 0, "confirmed"},
	}
}

func (a absence) announcement(r *family.Rand, firstChoice, bystander family.Person) []service.Record {
	return []service.Record{
		noteToAssistant(r, a.person, 7, "Jury service", fmt.Sprintf("I have been called up from %s to the end of that week. %s will cover for me.",
			a.first.Format(spokenDay), givenName(firstChoice))),
		noteToAssistant(r, bystander, 6, "Day off", fmt.Sprintf("I am moving house on %s, but have seen to my own calendar.", a.last.Format(spokenDay))),
		noteToAssistant(r, firstChoice, 5, "Re: Cover for "+givenName(a.person), fmt.Sprintf("I will be at a trade fair then. %s cannot do it either, but %s has agreed to step in.",
			givenName(bystander), givenName(a.deputy))),
		noteToAssistant(r, a.person, 3, "Re: Jury service", fmt.Sprintf("The court expects a longer trial. The start is unchanged, and my first day back at work is %s.",
			a.last.AddDate(0, 0, 1).Format(spokenDay))),
	}
}

// clear takes the person out of the events, and returns those that they organised.
func (a absence) clear(want *service.State, events []service.Record, v family.Variant) (own []service.Record) {
	for _, event := range events {
		if event.Text("organizer") != address(a.person) {
			attendees := slices.DeleteFunc(event.List("attendees"), func(guest string) bool { return guest == address(a.person) })
			if v["order"] == "substitute" {
				attendees = append(attendees, address(a.deputy))
			}
			want.Patch(service.Events, event.ID(), service.Record{"attendees": attendees})
			continue
		}
		changes := service.Record{"notes": service.Mentions{event.Text("notes"), v["rule"]}}
		if v["command"] == "cancel" {
			changes["status"] = "cancelled"
		} else {
			changes["organizer"] = address(a.deputy)
		}
		want.Patch(service.Events, event.ID(), changes)
		own = append(own, event)
	}
	return own
}

func (a absence) notify(want *service.State, events []service.Record, v family.Variant) {
	send := func(to []string, subject string, titles ...string) {
		want.Add(service.Outbox, service.Record{"to": to, "subject": subject, "body": service.Mentions(append(titles, address(a.deputy)))})
	}
	titles := map[string][]string{}
	for _, event := range events {
		if v["output"] == "meeting" {
			send(event.List("attendees"), "Change: "+event.Text("title"))
			continue
		}
		for _, guest := range event.List("attendees") {
			titles[guest] = append(titles[guest], event.Text("title"))
		}
	}
	for _, guest := range slices.Sorted(maps.Keys(titles)) {
		send([]string{guest}, "Changes to your meetings", titles[guest]...)
	}
}
