package office

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var meetingBooking = &family.Family{
	Name: "meeting-booking",
	Command: family.Knob{
		{Key: "respect", Alias: "cautious", Says: "treating tentative events as busy", Asks: []string{
			"Someone with a tentative entry counts as busy",
			"Steer clear even of things that are only pencilled in",
			"A tentative entry means busy, not available",
		}},
		{Key: "override", Alias: "bold", Says: "treating tentative events as available time", Asks: []string{
			"Someone with a tentative entry counts as available",
			"Things that are only pencilled in can give way",
			"A tentative entry does not make anyone busy: they are still available",
		}},
	},
	Output: family.Knob{
		{Key: "event", Alias: "book", Says: "put it in the calendar", Asks: []string{
			"Enter it straight in the calendar",
			"They have agreed to take whatever you find, so make it official",
			"Enter it in the calendar; there is no need to propose it by mail",
		}},
		{Key: "proposal", Alias: "suggest", Says: "propose it by mail", Asks: []string{
			"Just propose the slot by mail",
			"They want to be asked before anything is booked",
			"Leave the calendar alone for now, and propose the slot by mail",
		}},
	},
	Order: family.Hidden("before", "after"),
	Rule:  family.Hidden("20", "25", "30", "35", "40", "45", "50", "55", "60"),
	Scope: family.Knob{
		{Key: "morning", Alias: "early", Says: "morning", Vars: family.Vars{"opens": "9", "closes": "12"},
			Asks: []string{
				"It has to be in the morning",
				"It has to be over by lunch",
				"Afternoons are no good for this group, so make it a morning",
			}},
		{Key: "afternoon", Alias: "late", Says: "afternoon", Vars: family.Vars{"opens": "14", "closes": "17"},
			Asks: []string{
				"It has to be in the afternoon",
				"It has to come after lunch",
				"Make it an afternoon, as mornings are no good for this group",
			}},
	},

	Describe: "Find a week's first {{.scope}} slot that is free for everyone in a meeting, {{.command}}, and {{.output}}. Use to schedule a group.",
	Ask: []string{
		"A meeting of our standard length needs the first slot that works for everyone. {{.scope}}. {{.command}}. {{.output}}.",
		"Please schedule a meeting by the house rules, in the first slot of its week that everyone can make. {{.command}}. {{.scope}}. {{.output}}.",
	},
	Title: "The first free {{.scope}} slot",
	Inputs: []family.Input{
		{Name: "topic", About: "the meeting's title"},
		{Name: "people", About: "the addresses of all who take part, the organiser first, separated by spaces"},
		{Name: "monday", About: "the first day of the meeting's week, as YYYY-MM-DD"},
	},
	Steps: []family.Step{
		{
			Text: "Someone is busy during an event that they organise or attend, if its status is `confirmed`" +
				"{{if eq .command \"respect\"}} or `tentative`{{end}}. Other events do not count.",
			Script: shellList + shellCreate + `list /calendar/events | jq --arg people "$people" '
  map(select(.status == "confirmed"{{if eq .command "respect"}} or .status == "tentative"{{end}})
    | select(any(.organizer, .attendees[]; IN($people | split(" ")[])))
    | {from: (.start | fromdate), until: (.end | fromdate)})' > /tmp/busy.json`,
		},
		{
			Text: "The meeting lasts {{.rule}} minutes, and everyone needs 15 more free minutes right {{.order}} it. The two together must lie between " +
				"{{.opens}}:00 and {{.closes}}:00 UTC on a day from Monday to Friday of the week. They may touch an event but not overlap it. " +
				"Take the earliest start, on a quarter of an hour, that allows this.",
			Script: `jq --arg monday "$monday" '(({{.rule}} + 15) * 60) as $needed | . as $busy
  | first(range(5) as $day | (($monday + "T00:00:00Z" | fromdate) + $day * 86400) as $midnight
    | range($midnight + {{.opens}} * 3600; $midnight + {{.closes}} * 3600 - $needed + 1; 900) as $from
    | select($busy | all(.until <= $from or .from >= $from + $needed)) | $from{{if eq .order "before"}} + 900{{end}})
  | {start: todate, "end": (. + {{.rule}} * 60 | todate)}' /tmp/busy.json > /tmp/slot.json`,
		},
		{
			Text: "{{if eq .output \"event\"}}Create one confirmed event without a room: the topic as `title`, the first of the people as `organizer` and only the others as `attendees`. Send no mail." +
				"{{else}}Send one mail to all the people, the organiser too, without copies. Its subject is `Proposed: TOPIC`, and its body gives the start and the end. Create no event.{{end}} " +
				"Write times as in 2026-01-05T10:15:00Z. They are those of the meeting itself, without the 15 minutes.",
			Script: `jq --arg topic "$topic" --arg people "$people" '($people | split(" ")) as $all
{{- if eq .output "event"}}
  | . + {title: $topic, organizer: $all[0], attendees: $all[1:]}' /tmp/slot.json | create /calendar/events
{{- else}}
  | {to: $all, subject: "Proposed: \($topic)", body: "Would \(.start) to \(.end) suit you all?"}' /tmp/slot.json | create /mail/outbox{{end}}`,
		},
	},
	Generate: generateBooking,
}

const (
	bookingWindow = 180 // minutes in a morning or an afternoon
	bookingMargin = 15
	bookingAmple  = 90 // holds the longest meeting and its margin
)

// A bookingGap is a time in which nobody of the group has a confirmed event.
type bookingGap struct {
	start     time.Time
	minutes   int
	tentative bool // someone has pencilled something in
}

type bookingDiary struct {
	r                *family.Rand
	office           *service.State
	group, outsiders []string
}

func generateBooking(r *family.Rand, v family.Variant) family.Case {
	office, staff := newOffice(), r.People(8)
	hire(r, office, "product", family.Shuffled(r, staff))
	addNoise(r, office, staff, service.Messages, service.Issues)
	monday, topic := weekStart(r.Between(2, 4)), family.Pick(r, "Warehouse move", "Brand refresh", "Summer release", "Supplier shortlist")
	firstAsked := monday.AddDate(0, 0, family.Pick(r, -7, 7))
	deliver(office, bookingRequest(r, staff, topic, firstAsked, monday)...)

	diary := bookingDiary{r, office, addressesOf(staff[:4]), addressesOf(staff[4:])}
	diary.fillWeek(firstAsked) // or the one full week would show which is meant
	gaps := diary.fillWeek(monday)[v["scope"]]
	start := gaps[slices.IndexFunc(gaps, func(gap bookingGap) bool {
		return gap.minutes >= v.Int("rule")+bookingMargin && (!gap.tentative || v["command"] == "override")
	})].start
	if v["order"] == "before" {
		start = start.Add(bookingMargin * time.Minute)
	}

	want, event := office.Clone(), meeting(topic, start, time.Duration(v.Int("rule"))*time.Minute, diary.group...)
	if v["output"] == "event" {
		event["notes"] = service.Mentions{}
		want.Add(service.Events, event)
	} else {
		want.Add(service.Outbox, service.Record{
			"to": diary.group, "subject": "Proposed: " + topic, "body": service.Mentions{event.Text("start"), event.Text("end")}, "in_reply_to": service.Mentions{},
		})
	}
	return family.Case{Office: office, Want: family.Want{Office: want}, Values: map[string]family.Value{
		"topic":  {Is: topic},
		"people": {Is: strings.Join(diary.group, " "), Clue: staff[0].Name + ", who organises it, and those who are to come, as the correspondence on the topic now stands"},
		"monday": {Is: dayOf(monday), Clue: "that of the week which the same correspondence settles on"},
	}}
}

// bookingRequest is a thread that ends with the first four of the staff meeting in the week of monday.
func bookingRequest(r *family.Rand, staff []family.Person, topic string, firstAsked, monday time.Time) []service.Record {
	name := func(i int) string { return givenName(staff[i]) }
	words := "a week later"
	if monday.Before(firstAsked) {
		words = "a week sooner"
	}
	return []service.Record{
		noteToAssistant(r, staff[0], 7, topic, fmt.Sprintf("Please find a time in the week of %s for me, %s, %s and %s.",
			firstAsked.Format(spokenDay), name(1), name(4), name(2))),
		noteToAssistant(r, staff[4], 5, "Re: "+topic, fmt.Sprintf("I have passed this work to %s, who should go instead of me. Might %s be useful too?", name(3), name(5))),
		noteToAssistant(r, staff[0], 3, "Re: "+topic, fmt.Sprintf("The swap is fine, but %s can just read the minutes. And make it %s than I first said.", name(5), words)),
	}
}

// fillWeek returns the gaps that it leaves, by scope.
func (d bookingDiary) fillWeek(monday time.Time) map[string][]bookingGap {
	return map[string][]bookingGap{"morning": d.fillHalfDays(monday.Add(9 * time.Hour)), "afternoon": d.fillHalfDays(monday.Add(14 * time.Hour))}
}

// fillHalfDays fills five mornings or afternoons but for one gap in each. The first gap that holds any meeting
// is pencilled in, and a later one holds them all, so that tentative events always matter.
func (d bookingDiary) fillHalfDays(opening time.Time) []bookingGap {
	pencilled, free := d.r.Between(0, 1), d.r.Between(3, 4)
	gaps := make([]bookingGap, 5)
	for day := range gaps {
		minutes := family.Pick(d.r, 30, 45, 60)
		switch {
		case day < pencilled:
			minutes = 30
		case day == pencilled, day == free:
			minutes = bookingAmple
		}
		opens, lead := opening.AddDate(0, 0, day), 30*d.r.IntN(4)
		gap := bookingGap{opens.Add(time.Duration(lead) * time.Minute), minutes, day == pencilled}
		d.fill(opens, lead)
		switch {
		case gap.tentative:
			d.add(gap.start, minutes, "tentative", d.group)
		case day == free:
			d.add(gap.start, minutes, "cancelled", d.group)
			d.add(gap.start, minutes, "confirmed", d.outsiders)
		}
		d.fill(gap.start.Add(time.Duration(minutes)*time.Minute), bookingWindow-lead-minutes)
		gaps[day] = gap
	}
	return gaps
}

// fill keeps someone of the group busy throughout.
func (d bookingDiary) fill(start time.Time, minutes int) {
	for minutes > 0 {
		length := min(minutes, family.Pick(d.r, 60, 90))
		d.add(start, length, "confirmed", d.group)
		start, minutes = start.Add(time.Duration(length)*time.Minute), minutes-length
	}
}

// add enters an event that one of those people organises or attends, with an outsider.
func (d bookingDiary) add(start time.Time, minutes int, status string, among []string) {
	pair := family.Sample(d.r, 2, d.outsiders)
	if one := family.Pick(d.r, among...); !slices.Contains(pair, one) {
		pair[d.r.IntN(2)] = one
	}
	event := meeting(family.Pick(d.r, meetingTitles...), start, time.Duration(minutes)*time.Minute, pair...)
	event["status"] = status
	d.office.Add(service.Events, event)
}
