package office

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var accountHandover = &family.Family{
	Name: "account-handover",
	Command: family.Knob{
		{Key: "swap", Alias: "instead", Says: "replacing the old owner in its meetings", Asks: []string{
			"The incoming rep is replacing the outgoing one at customer visits",
			"The outgoing rep will not be attending any more; the incoming one goes instead",
			"For appointments, we are replacing one rep with the other, not seating both",
		}},
		{Key: "join", Alias: "together", Says: "seating both owners in its meetings", Asks: []string{
			"Both reps should attend the appointments",
			"The two reps will see the client together for now",
			"We are not replacing anyone in the calendar: both reps attend",
		}},
	},
	Output: family.Knob{
		{Key: "introduce", Alias: "outward", Says: "mail an introduction to the customer", Asks: []string{
			"The customer should get an introduction",
			"Our main people at that company should hear who looks after them",
			"The successor needs no briefing, but the customer does need an introduction",
		}},
		{Key: "brief", Alias: "inward", Says: "mail a briefing to the successor", Asks: []string{
			"The successor should get a briefing",
			"Write to the incoming rep with a list of what they inherit",
			"Send the successor a briefing; an introduction to the customer can wait",
		}},
	},
	Order: family.Hidden("confirmed", "tentative"),
	Rule:  family.Hidden("handover", "transferred", "new-owner", "in-transition", "reassigned", "handed-over", "owner-change", "inherited", "moved", "watch"),
	Scope: family.Knob{
		{Key: "deals", Alias: "sales", Says: "its open deals", Asks: []string{
			"The open deals go with it",
			"Sales still in play go with it, while to-dos stay where they are",
			"The pending follow-ups do not move, but the open deals do",
		}},
		{Key: "follow-ups", Alias: "todos", Says: "its pending follow-ups", Asks: []string{
			"The pending follow-ups go with it",
			"Unfinished to-dos go with it, while sales in play stay where they are",
			"Move the pending follow-ups, not the open deals",
		}},
	},

	Describe: "Hand a CRM account over to a new owner with {{.scope}}, {{.command}}, and {{.output}}.",
	Ask: []string{
		"One of our accounts is getting a new owner. Please hand it over by the sales team's procedure. {{.scope}}. {{.command}}. {{.output}}.",
		"Sales has agreed to hand an account over to another owner; see to the CRM, the calendar and the mail as usual. {{.command}}. {{.scope}}. {{.output}}.",
	},
	Title: "Handing over an account",
	Inputs: []family.Input{
		{Name: "account", About: "the id of the account"},
		{Name: "successor", About: "the mail address of its new owner"},
		{Name: "effective", About: "the day when the new owner starts, as YYYY-MM-DD"},
	},
	Steps: []family.Step{
		{
			Text: "Note the account's present owner, the predecessor. Then set its `owner` to the successor, and add `{{.rule}}` to its tags. Here and below, change only the fields named.",
			Script: shellList + shellUpdate + shellCreate + `list "/crm/accounts?id=$account" | jq '.[0]' > /tmp/account.json
predecessor=$(jq -r .owner /tmp/account.json)
jq --arg successor "$successor" '{id, owner: $successor, tags: (.tags + ["{{.rule}}"])}' /tmp/account.json | update /crm/accounts`,
		},
		{
			Text: "Set `owner` to the successor on the predecessor's " + `{{if eq .scope "deals"}}` + "deals with this account that are neither `won` nor `lost`. Activities" +
				"{{else}}activities that are `about` the account itself and not done. Deals{{end}} stay as they are, and so does whatever a third person owns.",
			Script: `{{if eq .scope "deals"}}list "/crm/deals?account=$account&owner=$predecessor" | jq 'map(select(.stage != "won" and .stage != "lost"))'
{{- else}}list "/crm/activities?about=$account&owner=$predecessor&done=false"{{end}} > /tmp/moved.json
jq --arg successor "$successor" '.[] | {id, owner: $successor}' /tmp/moved.json | update /crm/{{if eq .scope "deals"}}deals{{else}}activities{{end}}`,
		},
		{
			Text: "Take the events with the status `confirmed`" + `{{if eq .order "tentative"}}` + " or `tentative`{{end}} that start on or after the effective day, " +
				"and whose attendees include both the predecessor and someone with an address at the account's domain. " +
				`Add the successor to their attendees{{if eq .command "swap"}} and take the predecessor out{{else}}, and keep the predecessor{{end}}. The organizer stays.`,
			Script: `list "/calendar/events?attendees=$predecessor" | jq --arg effective "$effective" --arg domain "$(jq -r .domain /tmp/account.json)" '
  map(select({{if eq .order "tentative"}}.status != "cancelled"{{else}}.status == "confirmed"{{end}} and .start >= $effective and any(.attendees[]; endswith("@" + $domain))))' > /tmp/meetings.json
jq --arg successor "$successor"{{if eq .command "swap"}} --arg predecessor "$predecessor"{{end}} '.[] | {id, attendees: (.attendees{{if eq .command "swap"}} - [$predecessor]{{end}} + [$successor])}' /tmp/meetings.json |
  update /calendar/events`,
		},
		{
			Text: `Send one mail, {{if eq .output "introduce"}}` + "to all the account's contacts that are tagged `primary`, with the successor alone in copy. " +
				"Its subject is `Your new account manager`, and its body gives the successor's full name and the effective day as YYYY-MM-DD." +
				"{{else}}to the successor, with the predecessor alone in copy. Its subject is `Handover: NAME`, with the account's name, " +
				"and its body gives the id of each record changed in steps 2 and 3.{{end}}",
			Script: `{{if eq .output "introduce"}}name=$(list "/directory/people?email=$successor" | jq -r '.[0].name')
list "/crm/contacts?account=$account&tags=primary" | jq --arg successor "$successor" --arg name "$name" --arg effective "$effective" '
  {to: map(.email), cc: [$successor], subject: "Your new account manager", body: "From \($effective), \($name) will look after you."}'
{{- else}}jq -s --arg successor "$successor" --arg predecessor "$predecessor" --arg name "$(jq -r .name /tmp/account.json)" '
  {to: [$successor], cc: [$predecessor], subject: "Handover: \($name)", body: "Now yours: \(add | map(.id) | join(", "))"}' /tmp/moved.json /tmp/meetings.json
{{- end}} | create /mail/outbox`,
		},
	},
	Generate: generateHandover,
}

// A handover is what the sales team's mail settles on.
type handover struct {
	account   service.Record
	successor family.Person
	effective time.Time
}

func generateHandover(r *family.Rand, v family.Variant) family.Case {
	office, people := newOffice(), r.People(14)
	hire(r, office, "sales", people[:5])
	lead, reps := people[0], family.Shuffled(r, people[1:5])
	predecessor, successor, decliner, bystander := reps[0], reps[1], reps[2], reps[3]
	effective := family.DaysAgo(-r.Between(8, 10))
	var accounts, meetings []service.Record
	for i, company := range r.Companies(3) {
		account := signUp(r, office, company, family.Pick(r, tiers...), address(predecessor))
		guests := people[5+3*i:][:3]
		fillAccount(r, office, account, guests, address(bystander))
		accounts, meetings = append(accounts, account), append(meetings, accountMeetings(r, account, guests, address(bystander), effective)...)
	}
	addInOrder(office, service.Events, "start", meetings)
	accounts = family.Shuffled(r, accounts)

	for i, post := range []struct {
		author family.Person
		body   string
	}{
		{lead, fmt.Sprintf("%s has too much on. I suggest that %s takes either %s or %s, from %s.",
			givenName(predecessor), givenName(decliner), accounts[1].Text("name"), accounts[0].Text("name"), effective.AddDate(0, 0, -7).Format(spokenDay))},
		{predecessor, fmt.Sprintf("I should like to keep %s, as we are in the middle of a tender. The other can go.", accounts[1].Text("name"))},
		{decliner, "Sorry, I have no room before the summer."},
		{successor, fmt.Sprintf("I could take it, and so perhaps could %s, but I could not start until a week later than you suggested.", givenName(bystander))},
		{lead, fmt.Sprintf("Agreed on all points. It goes to our volunteer, a week later then; %s has enough to do.", givenName(bystander))},
	} {
		subject := strings.Repeat("Re: ", min(i, 1)) + "Sharing out the accounts"
		office.Add(service.Messages, passage{subject, post.body}.mailed(address(post.author), mailbox("sales"), during(r, 14-i)))
	}
	addNoise(r, office, people[:5], service.Messages, service.Issues)

	return family.Case{
		Office: office,
		Values: map[string]family.Value{
			"account":   {Is: accounts[0].ID(), Clue: "the one that the sales team's mail thread settles on"},
			"successor": {Is: address(successor), Clue: "whoever takes it in the end"},
			"effective": {Is: dayOf(effective), Clue: "the start that was finally agreed"},
		},
		Want: family.Want{Office: handover{accounts[0], successor, effective}.carriedOut(office, v)},
	}
}

// fillAccount gives an account contacts, and deals and activities of its owner's and of a colleague's.
func fillAccount(r *family.Rand, office *service.State, account service.Record, guests []family.Person, colleague string) {
	owner := account.Text("owner")
	for i, tag := range family.Shuffled(r, []string{"primary", "newsletter", family.Pick(r, "primary", "events")}) {
		office.Add(service.Contacts, amended(contactAt(r, account, guests[i]), service.Record{"tags": []string{tag}}))
	}
	for _, work := range family.Shuffled(r, []struct {
		owner string
		done  bool
	}{{owner, false}, {owner, false}, {owner, true}, {colleague, false}}) {
		stage, due := family.Pick(r, "lead", "qualified", "proposal", "negotiation"), family.DaysAgo(-r.Between(12, 40))
		if work.done {
			stage, due = family.Pick(r, "won", "lost"), family.DaysAgo(r.Between(5, 40))
		}
		office.Add(service.Deals, amended(dealWith(r, account, work.owner, stage), service.Record{"closes": dayOf(due)}))
		office.Add(service.Activities, service.Record{
			"about": account.ID(), "kind": "follow-up", "owner": work.owner, "due": dayOf(due), "done": work.done,
			"text": family.Pick(r, "Send the usage report.", "Ring about the survey.", "Book the yearly review.", "Return the security form."),
		})
	}
}

// accountMeetings returns meetings on either side of each condition for being handed over.
func accountMeetings(r *family.Rand, account service.Record, guests []family.Person, colleague string, effective time.Time) []service.Record {
	owner := account.Text("owner")
	guest := func() string { return family.Pick(r, guests...).Email(account.Text("domain")) }
	event := func(days int, status string, attendees ...string) service.Record {
		start := effective.AddDate(0, 0, days).Add(time.Duration(r.IntN(8)) * time.Hour)
		title := account.Text("name") + " " + family.Pick(r, "check-in", "planning", "review", "catch-up")
		return amended(meeting(title, start, time.Hour, attendees...), service.Record{"status": status, "attendees": attendees})
	}
	later := func() int { return 7*r.Between(1, 4) + r.Between(-1, 1) } // a weekday, as the effective day is in midweek
	return []service.Record{
		event(-1, "confirmed", owner, guest()), event(0, "confirmed", guest(), owner), event(later(), "confirmed", colleague, owner, guest()),
		event(later(), "tentative", owner, guest()), event(later(), "cancelled", owner, guest()),
		event(later(), "confirmed", owner, colleague), event(later(), "confirmed", colleague, guest()),
	}
}

func (h handover) carriedOut(office *service.State, v family.Variant) *service.State {
	want, successor := office.Clone(), address(h.successor)
	want.Patch(service.Accounts, h.account.ID(), service.Record{"owner": successor, "tags": append(h.account.List("tags"), v["rule"])})
	changed := slices.Concat(h.moveWork(want, v), h.moveMeetings(want, v))
	if v["output"] == "brief" {
		want.Add(service.Outbox, service.Record{
			"to": []string{successor}, "cc": []string{h.account.Text("owner")}, "subject": "Handover: " + h.account.Text("name"),
			"body": service.Mentions(changed), "in_reply_to": service.Mentions{},
		})
		return want
	}
	var primaries []string
	for _, contact := range having(office.All(service.Contacts), "account", h.account.ID()) {
		if slices.Contains(contact.List("tags"), "primary") {
			primaries = append(primaries, contact.Text("email"))
		}
	}
	want.Add(service.Outbox, service.Record{
		"to": primaries, "cc": []string{successor}, "subject": "Your new account manager", "body": service.Mentions{h.successor.Name, dayOf(h.effective)},
	})
	return want
}

// moveWork gives the successor the deals or the activities, and returns their ids.
func (h handover) moveWork(want *service.State, v family.Variant) []string {
	c, live := service.Deals, having(having(want.All(service.Deals), "account", h.account.ID()), "stage", "lead", "qualified", "proposal", "negotiation")
	if v["scope"] == "follow-ups" {
		c = service.Activities
		live = slices.DeleteFunc(having(want.All(c), "about", h.account.ID()), func(activity service.Record) bool { return activity.Flag("done") })
	}
	ids := idsOf(having(live, "owner", h.account.Text("owner")))
	for _, id := range ids {
		want.Patch(c, id, service.Record{"owner": address(h.successor)})
	}
	return ids
}

// moveMeetings seats the successor in the account's meetings, and returns their ids.
func (h handover) moveMeetings(want *service.State, v family.Variant) []string {
	isGuest := func(attendee string) bool { return strings.HasSuffix(attendee, "@"+h.account.Text("domain")) }
	var ids []string
	for _, event := range having(want.All(service.Events), "status", "confirmed", v["order"]) {
		attendees := event.List("attendees")
		seat := slices.Index(attendees, h.account.Text("owner"))
		if seat < 0 || event.Text("start") < dayOf(h.effective) || !slices.ContainsFunc(attendees, isGuest) {
			continue
		}
		if v["command"] == "swap" {
			attendees = slices.Delete(attendees, seat, seat+1)
		}
		want.Patch(service.Events, event.ID(), service.Record{"attendees": append(attendees, address(h.successor))})
		ids = append(ids, event.ID())
	}
	return ids
}
