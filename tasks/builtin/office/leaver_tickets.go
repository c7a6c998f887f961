package office

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var leaverTickets = &family.Family{
	Name: "leaver-tickets",
	Command: family.Knob{
		{Key: "load", Alias: "lightest", Says: "by current workload", Asks: []string{
			"Share them out according to workload",
			"Each should go to whoever has least on their plate",
			"Do not simply go round in rotation: go by workload",
		}},
		{Key: "rotation", Alias: "turns", Says: "in strict rotation", Asks: []string{
			"Share them out in rotation",
			"Deal them out like cards, one each and round again",
			"Keep to a rotation, whatever anyone's workload",
		}},
	},
	Output: family.Knob{
		{Key: "comment", Alias: "customers", Says: "tell the reporters by comment", Asks: []string{
			"Let the reporters know in a comment",
			"Each customer should be able to see who looks after them now",
			"The assignees need no mail, but the reporters should get a comment",
		}},
		{Key: "mail", Alias: "agents", Says: "tell the new assignees by mail", Asks: []string{
			"Let the assignees know by mail",
			"Whoever inherits work should find a list of it in their inbox",
			"Send mail to the assignees rather than a comment to the reporters",
		}},
	},
	Order: family.Hidden("oldest", "newest"),
	Rule:  family.Hidden("4", "5", "6", "7", "8", "9", "10", "11", "12"),
	Scope: family.Knob{
		{Key: "team", Alias: "unit", Says: "the same team", Asks: []string{
			"the people in the leaver's team",
			"those who answer to the leaver's lead, wherever they sit",
			"the leaver's own team, at whatever site",
		}},
		{Key: "site", Alias: "building", Says: "the same site", Asks: []string{
			"the people at the leaver's site",
			"those who work in the leaver's building, whoever they answer to",
			"people at the leaver's site, in whatever team",
		}},
	},

	Describe: "Reassign a leaver's helpdesk tickets to colleagues of {{.scope}}, {{.command}}, and {{.output}}. Use when a support agent has left.",
	Ask: []string{
		"A support agent has left with tickets unfinished. Reassign them, as the helpdesk does for any leaver, among {{.scope}}. {{.command}}. {{.output}}.",
		"Some tickets are still in a leaver's name. Please reassign them by the house procedure. They are for {{.scope}}. {{.output}}. {{.command}}.",
	},
	Title:  "Sharing out a leaver's tickets",
	Inputs: []family.Input{{Name: "leaver", About: "the address of the agent who has left"}},
	Steps: []family.Step{
		{
			Text: "The takers are the people in the directory with the same `{{.scope}}` as the leaver, other than the leaver, " +
				"anyone who is away and anyone whose role is `team lead`. Put them in alphabetical order of address.",
			Script: shellList + shellUpdate + shellCreate + `list /directory/people > /tmp/staff.json
jq --arg leaver "$leaver" 'INDEX(.email)[$leaver] as $gone
  | map(select(.{{.scope}} == $gone.{{.scope}} and .email != $leaver and (.away | not) and .role != "team lead").email) | sort' /tmp/staff.json > /tmp/takers.json`,
		},
		{
			Text: "Take the leaver's tickets that are not `closed`, the {{.order}} first by `opened`. Only the first {{.rule}} are shared out. " +
				`{{if eq .command "load"}}One at a time, each goes to the taker who then holds the fewest tickets that are not closed, counting those just given; in a tie, to the first in alphabetical order.` +
				"{{else}}The first goes to the first taker, the second to the second, and so on, round and round.{{end}} All the rest go to the leaver's manager.",
			Script: `manager=$(jq -r --arg leaver "$leaver" 'INDEX(.email)[$leaver].manager' /tmp/staff.json)
list /tickets/issues | jq --arg leaver "$leaver" --arg manager "$manager" --argjson takers "$(cat /tmp/takers.json)" '
  map(select(.status != "closed")) as $live
  | ($live | map(select(.assignee == $leaver)) | sort_by(.opened){{if eq .order "newest"}} | reverse{{end}}) as $left
  | reduce $left[:{{.rule}}][] as $ticket ([];
{{- if eq .command "load"}}
      ($live + .) as $held | ($takers | sort_by(. as $taker | $held | map(select(.assignee == $taker)) | length)[0]) as $taker
{{- else}}
      $takers[length % ($takers | length)] as $taker
{{- end}}
      | . + [{id: $ticket.id, assignee: $taker}])
  | . + ($left[{{.rule}}:] | map({id, assignee: $manager}))' > /tmp/moves.json`,
		},
		{
			Text:   "Set the `assignee` of each of these tickets to the address of the person who gets it. Change no other field.",
			Script: `jq '.[]' /tmp/moves.json | update /tickets/issues`,
		},
		{
			Text: `{{if eq .output "comment"}}Put one comment, not internal, on each ticket that has moved, the manager's too, that gives the new assignee's full name. Send no mail.` +
				"{{else}}Send one mail to each person who got tickets, the manager too, with nobody in copy. " +
				"Its subject is `Tickets passed to you: N`, where N is how many they got, and its body gives the id of each.{{end}}",
			Script: `{{if eq .output "comment"}}jq --slurpfile staff /tmp/staff.json '($staff[0] | INDEX(.email)) as $people | .[]
  | {issue: .id, body: "\($people[.assignee].name) is looking after this now."}' /tmp/moves.json | create /tickets/comments
{{- else}}jq 'group_by(.assignee)[] | {to: [.[0].assignee], subject: "Tickets passed to you: \(length)", body: "Now yours: \(map(.id) | join(", "))"}' /tmp/moves.json |
  create /mail/outbox{{end}}`,
		},
	},
	Generate: generateLeaver,
}

func generateLeaver(r *family.Rand, v family.Variant) family.Case {
	office, people := newOffice(), r.People(18)
	first := family.Shuffled(r, hire(r, office, "first line", people[:6])[1:])
	second := family.Shuffled(r, hire(r, office, "second line", people[6:10])[1:])
	reporters, sites := customerAddresses(r, people[10:]), family.Sample(r, 2, []string{"Leeds", "Lisbon", "Tallinn"})
	leaver, absent, stayer := first[0], first[1], second[0]
	office.Patch(service.People, absent.ID(), service.Record{"away": true})

	// The leaver has a ticket more than any rule shares out. The one colleague of both team and site holds
	// two fewer than the other takers, so that workload and rotation part ways at once.
	var drafts []service.Record
	for _, seat := range []struct {
		agent        service.Record
		site         string
		live, closed int
	}{
		{leaver, sites[0], 13, 2}, {absent, sites[0], 0, 1}, {stayer, sites[1], 2, 0}, {first[2], sites[0], 0, 3},
		{first[3], sites[1], 2, 0}, {first[4], sites[1], r.Between(2, 4), 0}, {second[1], sites[0], 2, 0}, {second[2], sites[0], r.Between(2, 4), 0},
	} {
		office.Patch(service.People, seat.agent.ID(), service.Record{"site": seat.site})
		for i, age := range r.Perm(30)[:seat.live+seat.closed] {
			ticket := routineTicket(r, family.Pick(r, "billing", "technical"), family.Pick(r, reporters...), seat.agent.Text("email"), 3+age, 3+r.IntN(age+1))
			if ticket["status"] = "closed"; i < seat.live {
				ticket["status"] = family.Pick(r, "open", "open", "pending")
			}
			drafts = append(drafts, ticket)
		}
	}
	addInOrder(office, service.Issues, "opened", drafts)
	announceLeaver(r, office, leaver.Text("name"), stayer.Text("name"), absent.Text("name"))
	addNoise(r, office, people[:10], service.Messages, service.Events)

	return family.Case{
		Office: office,
		Values: map[string]family.Value{"leaver": {Is: leaver.Text("email"), Clue: "the one who has now gone for good, going by what HR has written"}},
		Want:   family.Want{Office: leaverReassigned(office, office.Get(service.People, leaver.ID()), v)},
	}
}

func announceLeaver(r *family.Rand, office *service.State, leaver, stayer, absent string) {
	both := family.Shuffled(r, []string{leaver, stayer})
	for i, words := range []passage{
		{"Farewells", fmt.Sprintf("%s and %s both finish with us on Friday 13 March. There are cards to sign at reception.", both[0], both[1])},
		{"Leaving us for a while", absent + " starts a sabbatical on 13 March, and is back in June."},
		{"Re: Farewells", fmt.Sprintf(family.Pick(r,
			"Good news: %s has thought better of it and is staying. The other departure goes ahead.",
			"One change only: %s has agreed to work on until the end of May.",
		), stayer)},
	} {
		office.Add(service.Messages, words.mailed(mailbox("hr"), mailbox("support"), during(r, 12-i)))
	}
}

func leaverReassigned(office *service.State, leaver service.Record, v family.Variant) *service.State {
	want, shares := office.Clone(), leaverShares(office, leaver, v)
	for _, email := range slices.Sorted(maps.Keys(shares)) {
		ids := shares[email]
		for _, id := range ids {
			want.Patch(service.Issues, id, service.Record{"assignee": email})
			if v["output"] == "comment" {
				want.Add(service.Comments, service.Record{"issue": id, "body": service.Mentions{staffMember(office, email).Text("name")}})
			}
		}
		if v["output"] == "mail" {
			want.Add(service.Outbox, service.Record{
				"to": []string{email}, "subject": fmt.Sprint("Tickets passed to you: ", len(ids)), "body": service.Mentions(ids),
			})
		}
	}
	return want
}

// leaverShares returns the ids of the tickets that each person gets, by address.
func leaverShares(office *service.State, leaver service.Record, v family.Variant) map[string][]string {
	var takers []string
	for _, person := range having(office.All(service.People), v["scope"], leaver.Text(v["scope"])) {
		if person.ID() != leaver.ID() && !person.Flag("away") && person.Text("role") != "team lead" {
			takers = append(takers, person.Text("email"))
		}
	}
	slices.Sort(takers)
	live := having(office.All(service.Issues), "status", "open", "pending")
	left := having(live, "assignee", leaver.Text("email")) // oldest first, as they were added
	if v["order"] == "newest" {
		slices.Reverse(left)
	}
	shares := map[string][]string{leaver.Text("manager"): idsOf(left[v.Int("rule"):])}
	load := func(taker string) int { return len(having(live, "assignee", taker)) + len(shares[taker]) }
	for i, ticket := range left[:v.Int("rule")] {
		taker := takers[i%len(takers)]
		if v["command"] == "load" {
			taker = slices.MinFunc(takers, func(a, b string) int { return cmp.Compare(load(a), load(b)) })
		}
		shares[taker] = append(shares[taker], ticket.ID())
	}
	return shares
}
