package office

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var roomClashes = &family.Family{
	Name: "room-clashes",
	Command: family.Knob{
		{Key: "size", Alias: "crowd", Says: "the larger meeting",
			Vars: family.Vars{"keeper": "with more attendees", "loser": "min_by(.attendees | length)"},
			Asks: []string{
				"The larger group stays put",
				"Uproot as few people as you can",
				"The larger group stays put, no matter whose reservation was made first",
			}},
		{Key: "seniority", Alias: "reserved", Says: "the booking that was made first",
			Vars: family.Vars{"keeper": "with the lower id, which was booked first,", "loser": "max_by(.id)"},
			Asks: []string{
				"The reservation made first stands",
				"The newer entry in the system has to go elsewhere",
				"Never mind which starts earlier: the reservation made first stands",
			}},
		{Key: "start", Alias: "sitting", Says: "the meeting that starts earlier",
			Vars: family.Vars{"keeper": "that starts earlier", "loser": "max_by(.start)"},
			Asks: []string{
				"Whichever starts earlier stays put",
				"Whoever would already be sitting there on the day stays put",
				"It is not the larger group that stays put but whichever starts earlier",
			}},
	},
	Output: family.Knob{
		{Key: "mail", Alias: "write", Says: "mail the organiser of each moved meeting", Asks: []string{
			"Let the organisers who lose a room know by mail",
			"Whoever called a displaced session should get a message about it",
			"Facilities need no ticket, but do mail the organisers who are affected",
		}},
		{Key: "ticket", Alias: "helpdesk", Says: "open a facilities ticket for each move", Asks: []string{
			"Raise a facilities ticket per change",
			"Log every change with the helpdesk, so that the door signs get redone",
			"Raise a facilities ticket per change, and spare the organisers any mail",
		}},
	},
	Order: family.Hidden("fewest", "most"),
	Rule:  family.Hidden("5", "10", "15", "20", "25", "30", "35", "40", "45"),
	Scope: family.Knob{
		{Key: "confirmed", Alias: "firm", Says: "confirmed bookings only", Asks: []string{
			"Only confirmed entries count",
			"Pay no heed to anything that is merely pencilled in",
			"Count only confirmed entries, not tentative ones",
		}},
		{Key: "all", Alias: "provisional", Says: "confirmed and tentative bookings alike", Asks: []string{
			"Tentative entries count too",
			"Something that is merely pencilled in counts as much as the rest",
			"Do not count only confirmed entries: tentative ones matter as well",
		}},
	},

	Describe: "Resolve a week's double-booked rooms, for {{.scope}}: {{.command}} keeps the room and the other is moved. Then {{.output}}.",
	Ask: []string{
		"Some rooms are double-booked. Please resolve a week's clashes by the building's rules. {{.command}}. {{.scope}}. {{.output}}.",
		"Go through a week's room bookings and fix the clashes, the way that the office manager does. {{.scope}}. {{.command}}. {{.output}}.",
	},
	Title: "Double-booked rooms",
	Inputs: []family.Input{
		{Name: "monday", About: "the week's first day, as YYYY-MM-DD"},
		{Name: "closed", About: "the names of the rooms that are out of use that week, separated by spaces"},
	},
	Steps: []family.Step{
		{
			Text: "The bookings are the week's events that have a room and the status `confirmed`{{if eq .scope \"all\"}} or `tentative`{{end}}. Other events neither move nor block a room.",
			Script: shellList + shellCreate + shellUpdate + `list /calendar/events | jq --arg from "$monday" --arg until "$(date -ud "$monday +7 days" +%F)" '
  map(select(.start >= $from and .start < $until and .room != "" and (.status == "confirmed"{{if eq .scope "all"}} or .status == "tentative"{{end}}))
    | .from = (.start | fromdate) | .until = (.end | fromdate))' > /tmp/bookings.json`,
		},
		{
			Text: "A room takes {{.rule}} minutes to reset, so two bookings of it clash if they overlap or have less than that between them. " +
				"The one {{.keeper}} keeps the room, and the other has to move.",
			Script: `clash='def clash($other): .from < $other.until + {{.rule}} * 60 and $other.from < .until + {{.rule}} * 60;'
jq "$clash"'[group_by(.room)[] | .[] as $a | .[] | select(.id > $a.id and clash($a)) | [$a, .] | {{.loser}}]
  | unique_by(.start, .id)' /tmp/bookings.json > /tmp/losers.json`,
		},
		{
			Text: "Move these in the order of their starts, changing only `room`. Of the rooms in `/calendar/rooms` that are not closed, seat the attendees and the organiser, " +
				"and have no booking that would clash, take the one with the {{.order}} seats.",
			Script: `list /calendar/rooms | jq --arg closed "$closed" --slurpfile bookings /tmp/bookings.json --slurpfile losers /tmp/losers.json "$clash"'
  map(select(.name | IN($closed | split(" ")[]) | not)) as $rooms
  | reduce $losers[0][] as $event ([]; ($bookings[0] + . | map(select(clash($event)).room)) as $taken
    | ($rooms | map(select(.seats > ($event.attendees | length) and (.name | IN($taken[]) | not)))) as $free
    | . + [$event + {room: ($free | {{if eq .order "fewest"}}min_by{{else}}max_by{{end}}(.seats).name)}]) | .[]' > /tmp/moves.json
jq '{id, room}' /tmp/moves.json | update /calendar/events`,
		},
		{
			Text: "For each move, {{if eq .output \"mail\"}}send a mail to the event's organiser alone, with the subject" +
				"{{else}}open an unassigned ticket in the queue `facilities`, of normal priority and without labels, with the title{{end}} " +
				"`Room change: ID`, where ID is the event's. The body names the new room.",
			Script: `jq '{ {{- if eq .output "mail"}}to: [.organizer], subject{{else}}queue: "facilities", title{{end}}: "Room change: \(.id)", body: "\(.title) at \(.start) is now in \(.room)."}' /tmp/moves.json |
  create {{if eq .output "mail"}}/mail/outbox{{else}}/tickets/issues{{end}}`,
		},
	},
	Generate: generateClashes,
}

var clashRooms = service.Collection{
	Path: "/calendar/rooms", About: "Meeting rooms", Prefix: "R", ReadOnly: true, Blank: service.Record{"name": "", "seats": 0},
}

// clashSeats leaves two rooms or more for any party of up to six, with two closed and two taken.
var clashSeats = []int{4, 6, 8, 10, 12, 14, 20}

// A clashPair is two bookings of one room, far in time from all other pairs.
type clashPair struct {
	gap       int               // minutes between them; negative for an overlap
	status    string            // of the second to start, unless it is confirmed
	secondWin string            // the command, if any, by which that one keeps the room
	events    [2]service.Record // by start
	neighbour string            // another room, which is booked throughout
}

func generateClashes(r *family.Rand, v family.Variant) family.Case {
	office, staff := newOffice(clashRooms), r.People(10)
	hire(r, office, "facilities", staff[:2])
	hire(r, office, "consulting", staff[2:])
	addNoise(r, office, staff, service.Messages, service.Accounts)
	rooms := family.Sample(r, len(clashSeats), []string{"Atlas", "Baltic", "Cairn", "Delta", "Etna", "Fjord", "Gobi", "Harbour", "Isle"})
	for _, i := range r.Perm(len(rooms)) {
		office.Add(clashRooms, service.Record{"name": rooms[i], "seats": clashSeats[i]})
	}
	monday, closed := weekStart(r.Between(1, 3)), []string{rooms[r.Between(1, 2)], rooms[6]}
	deliver(office, clashNotices(r, staff[0], monday, closed, rooms[5])...)
	usable := slices.DeleteFunc(slices.Clone(rooms[1:]), func(room string) bool { return slices.Contains(closed, room) })

	// The first two overlaps tell the three commands apart. A gap lies between each two reset times.
	pairs := []clashPair{{gap: -30, secondWin: "size"}, {gap: -15, secondWin: "seniority"}, {gap: -30, status: "tentative"}, {gap: -30, status: "cancelled"}}
	for gap := 5; gap < 45; gap += 5 {
		pairs = append(pairs, clashPair{gap: gap, secondWin: family.Pick(r, "", "size", "seniority")})
	}
	pairs = family.Shuffled(r, pairs)
	for i, block := range slices.Sorted(slices.Values(r.Perm(15)[:len(pairs)])) {
		pairs[i].book(r, office, monday.AddDate(0, 0, block/3).Add(time.Duration(9+3*(block%3))*time.Hour), usable, staff)
	}
	weekAfter := clashPair{gap: -30}
	weekAfter.book(r, office, monday.AddDate(0, 0, 7).Add(10*time.Hour), usable, staff)

	want := office.Clone()
	for _, pair := range pairs {
		if pair.gap < v.Int("rule") && (pair.status == "" || pair.status == "tentative" && v["scope"] == "all") {
			pair.resolve(want, rooms, closed, v)
		}
	}
	return family.Case{Office: office, Want: family.Want{Office: want}, Values: map[string]family.Value{
		"monday": {Is: dayOf(monday), Clue: "that of the week in which the decorators come"},
		"closed": {Is: family.List(closed), Clue: "the rooms that cannot be used in that week, going by what " + staff[0].Name + " has written"},
	}}
}

func clashNotices(r *family.Rand, from family.Person, monday time.Time, closed []string, spared string) []service.Record {
	return []service.Record{
		noteToAssistant(r, from, 7, "Decorators", fmt.Sprintf("They start on %s and need %s and %s to themselves until the Friday.", monday.Format(spokenDay), spared, closed[0])),
		noteToAssistant(r, from, 5, "Leak", fmt.Sprintf("Part of the ceiling has come down in %s. Nobody may go in before May.", closed[1])),
		noteToAssistant(r, from, 3, "Re: Decorators", fmt.Sprintf("The money only stretches to one room, so %s keeps its old paint. The dates stand.", spared)),
	}
}

// book enters the pair and its neighbour. All end within 135 minutes, which leaves the longest reset before the next block.
func (p *clashPair) book(r *family.Rand, office *service.State, start time.Time, usable []string, staff []family.Person) {
	const length = 45 * time.Minute
	rooms, heads, order := family.Sample(r, 2, usable), []int{r.Between(4, 6), r.Between(2, 3)}, []int{0, 1}
	switch p.secondWin {
	case "size":
		slices.Reverse(heads)
	case "seniority":
		slices.Reverse(order)
	}
	reserve := func(room string, start time.Time, length time.Duration, heads int, status string) service.Record {
		event := meeting(family.Pick(r, meetingTitles...), start, length, addressesOf(family.Sample(r, heads, staff))...)
		event["room"], event["status"] = room, cmp.Or(status, "confirmed")
		return office.Add(service.Events, event)
	}
	offset := length + time.Duration(p.gap)*time.Minute
	for _, i := range order {
		p.events[i] = reserve(rooms[0], start.Add(time.Duration(i)*offset), length, heads[i], []string{"", p.status}[i])
	}
	if r.OneIn(2) {
		p.neighbour = reserve(rooms[1], start, offset+length, 2, "").Text("room")
	}
}

// resolve moves the loser. The rooms come in the order of clashSeats.
func (p *clashPair) resolve(want *service.State, rooms, closed []string, v family.Variant) {
	loser := p.events[1]
	if p.secondWin == v["command"] {
		loser = p.events[0]
	}
	var free []string
	for i, room := range rooms {
		if clashSeats[i] > len(loser.List("attendees")) && room != loser.Text("room") && room != p.neighbour && !slices.Contains(closed, room) {
			free = append(free, room)
		}
	}
	if v["order"] == "most" {
		slices.Reverse(free)
	}
	want.Patch(service.Events, loser.ID(), service.Record{"room": free[0]})
	subject, body, open := "Room change: "+loser.ID(), service.Mentions{free[0]}, service.Mentions{}
	if v["output"] == "mail" {
		want.Add(service.Outbox, service.Record{"to": []string{loser.Text("organizer")}, "subject": subject, "body": body})
	} else {
		want.Add(service.Issues, service.Record{"queue": "facilities", "title": subject, "body": body, "reporter": open, "opened": open, "updated": open})
	}
}
