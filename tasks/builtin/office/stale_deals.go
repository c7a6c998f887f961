package office

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var staleDeals = &family.Family{
	Name: "stale-deals",
	Command: family.Knob{
		{Key: "quiet", Alias: "silent", Says: "with no recent activity", Asks: []string{
			"I mean those that lack recent activity",
			"I mean those where nobody has spoken to the customer for weeks",
			"Never mind the close date: it is the lack of recent activity that worries me",
		}},
		{Key: "slipped", Alias: "late", Says: "that are past their close date", Asks: []string{
			"I mean those whose close date has gone by",
			"I mean those that should have been signed by now",
			"Go by a missed close date, not by a lack of recent activity",
		}},
	},
	Output: family.Knob{
		{Key: "task", Alias: "todo", Says: "a follow-up task on each deal", Asks: []string{
			"Give every one a follow-up task",
			"The reps work from their to-do lists in the CRM, so it should show up there",
			"Nobody wants a digest by mail, so put a follow-up task against every one",
		}},
		{Key: "digest", Alias: "inbox", Says: "one mail digest for each owner", Asks: []string{
			"Send the owners a digest by mail",
			"Every rep concerned should find a single list in their inbox",
			"Mail the owners a digest, as they ignore follow-up tasks",
		}},
	},
	Order: family.Hidden("manager", "account"),
	Rule:  family.Hidden("5000", "10000", "15000", "20000", "25000", "30000", "35000", "40000", "45000"),
	Scope: family.Knob{
		{Key: "early", Alias: "unquoted", Says: "early-stage", Vars: family.Vars{"first": "lead", "second": "qualified"}, Asks: []string{
			"the early-stage ones",
			"the top of the funnel, before any proposal",
			"the early-stage prospects, not the late-stage ones",
		}},
		{Key: "advanced", Alias: "quoted", Says: "late-stage", Vars: family.Vars{"first": "proposal", "second": "negotiation"}, Asks: []string{
			"the late-stage ones",
			"the bottom of the funnel, where an offer is on the table",
			"the late-stage prospects, leaving the early-stage ones aside",
		}},
	},

	Describe: "Chase stale {{.scope}} deals in the CRM, those {{.command}}, with {{.output}}. Use ahead of a pipeline review.",
	Ask: []string{
		"Before the pipeline review, have the stale deals chased as sales always does. {{.command}}. Look only at {{.scope}}. {{.output}}.",
		"Too many deals in the CRM have gone stale. Please chase them by the usual rules, for {{.scope}}. {{.command}}. {{.output}}.",
	},
	Title: "Chasing stale deals",
	Inputs: []family.Input{
		{Name: "today", About: "the day of the check, as YYYY-MM-DD"},
		{Name: "review", About: "the day of the pipeline review, as YYYY-MM-DD"},
	},
	Steps: []family.Step{
		{
			Text: "Take the deals at the stage `{{.first}}` or `{{.second}}` whose amount is {{.rule}} or more. Smaller ones are not chased.",
			Script: shellList + shellCreate + `list /crm/deals |
  jq 'map(select((.stage == "{{.first}}" or .stage == "{{.second}}") and .amount >= {{.rule}}))' > /tmp/deals.json`,
		},
		{
			Text: `One of these is stale {{if eq .command "slipped"}}` + "if its `closes` date is before today. One that closes today is not." +
				"{{else}}unless an activity `about` the deal itself is `done` and has a `due` date no more than 30 days before today. Activities that are not done do not count.{{end}}",
			Script: `{{if eq .command "slipped"}}jq --arg today "$today" 'map(select(.closes < $today))' /tmp/deals.json
{{- else}}since=$(date -u -d "$today 30 days ago" +%F)
list '/crm/activities?done=true' | jq --arg since "$since" --slurpfile deals /tmp/deals.json '
  map(select(.due >= $since).about) as $active | $deals[0] | map(select(.id | IN($active[]) | not))'{{end}} > /tmp/stale.json`,
		},
		{
			Text: "A stale deal is chased by its owner. If the directory has the owner as away, it is chased by " +
				`{{if eq .order "manager"}}the owner's manager{{else}}the owner of the deal's account{{end}} instead. The deals themselves stay as they are.`,
			Script: `jq --argjson staff "$(list /directory/people)"{{if eq .order "account"}} --argjson accounts "$(list /crm/accounts)"{{end}} 'map(INDEX($staff[]; .email)[.owner] as $owner
  | .chaser = if $owner.away then {{if eq .order "manager"}}$owner.manager{{else}}INDEX($accounts[]; .id)[.account].owner{{end}} else .owner end)' /tmp/stale.json > /tmp/chases.json`,
		},
		{
			Text: `{{if eq .output "task"}}` + "For each stale deal create one activity, not done: `about` is the deal's id, `kind` is `follow-up`, " +
				"`owner` is the chaser's address, `due` is the day of the review, and `text` has the deal's title. Send no mail." +
				"{{else}}Send one mail to each chaser, with nobody in copy. Its subject is `Stale deals for DATE: N`, " +
				"with the day of the review as YYYY-MM-DD and the number of their deals, and its body gives the id of each.{{end}}",
			Script: `jq --arg review "$review" '{{if eq .output "task"}}.[]
  | {about: .id, kind: "follow-up", owner: .chaser, due: $review, text: "Chase \(.title)"}' /tmp/chases.json | create /crm/activities
{{- else}}group_by(.chaser)[]
  | {to: [.[0].chaser], subject: "Stale deals for \($review): \(length)", body: (map("\(.id) \(.title)") | join("\n"))}' /tmp/chases.json | create /mail/outbox{{end}}`,
		},
	},
	Generate: generateStaleDeals,
}

func generateStaleDeals(r *family.Rand, v family.Variant) family.Case {
	office, people := newOffice(), r.People(6)
	reps := family.Shuffled(r, hire(r, office, "sales", people)[1:])
	absent, present := reps[0], reps[1:]
	office.Patch(service.People, absent.ID(), service.Record{"away": true})
	anyRep := func() string { return family.Pick(r, present...).Text("email") }
	var accounts []service.Record
	for _, company := range r.Companies(8) {
		accounts = append(accounts, signUp(r, office, company, family.Pick(r, tiers...), anyRep()))
	}

	var drafts []service.Record
	var silences []int
	plant := func(silence, late int, changes service.Record) {
		deal := dealWith(r, family.Pick(r, accounts...), anyRep(), family.Pick(r, v["first"], v["second"]))
		deal["closes"] = dayOf(family.DaysAgo(late))
		drafts, silences = append(drafts, amended(deal, changes)), append(silences, silence)
	}
	stale := func(changes service.Record) { plant(r.Between(32, 70), r.Between(2, 40), changes) }
	// Planted, so that every knob changes the result: an amount between each two floors, an absent owner,
	// every stage, and a deal just on either side of each meaning of stale.
	for floor := 0; floor < 45000; floor += 5000 {
		stale(service.Record{"amount": max(floor+500*r.IntN(10), 500)})
	}
	stale(service.Record{"owner": absent.Text("email")})
	for _, stage := range strings.Fields("lead qualified proposal negotiation won lost") {
		stale(service.Record{"stage": stage})
	}
	plant(31, 0, nil)
	plant(30, 1, nil)
	for range r.Between(3, 5) {
		plant(r.Between(3, 25), -r.Between(5, 60), nil)
	}
	var activities []service.Record
	for i, deal := range addInOrder(office, service.Deals, "updated", drafts) {
		call := service.Record{
			"about": deal.ID(), "kind": "call", "text": family.Pick(r, "Went over their needs.", "Spoke about timing.", "Answered questions on security."),
			"owner": deal["owner"], "due": dayOf(family.DaysAgo(silences[i])), "done": true,
		}
		if activities = append(activities, call); r.OneIn(4) {
			activities = append(activities, amended(call, service.Record{"text": "Ring them back.", "due": dayOf(family.DaysAgo(r.Between(1, 20))), "done": false}))
		}
	}
	addInOrder(office, service.Activities, "due", activities)
	review := scheduleReviews(r, office, address(people[0]))
	addNoise(r, office, people, service.Messages, service.Events)

	return family.Case{
		Office: office,
		Values: map[string]family.Value{
			"today":  {Is: dayOf(family.DaysAgo(0))},
			"review": {Is: review, Clue: "the day of the next sales pipeline review that is going ahead"},
		},
		Want: family.Want{Office: dealsChased(office, review, v)},
	}
}

// scheduleReviews fills the calendar, and returns the day of the next review that will be held.
func scheduleReviews(r *family.Rand, office *service.State, lead string) string {
	next := 7 + r.Between(1, 4)
	for _, slot := range []struct {
		title, status string
		daysAhead     int
	}{
		{"Sales pipeline review", "confirmed", next - 14}, {"Hiring pipeline review", "confirmed", 1}, {"Sales pipeline review", "cancelled", next - 7},
		{"Sales pipeline review", "confirmed", next}, {"Sales pipeline review", "confirmed", next + 7},
	} {
		start := family.DaysAgo(-slot.daysAhead).Add(2 * time.Hour)
		office.Add(service.Events, amended(meeting(slot.title, start, time.Hour, lead, mailbox("sales")), service.Record{"status": slot.status}))
	}
	return dayOf(family.DaysAgo(-next))
}

func dealsChased(office *service.State, review string, v family.Variant) *service.State {
	want, chases := office.Clone(), map[string][]service.Record{}
	for _, deal := range having(office.All(service.Deals), "stage", v["first"], v["second"]) {
		if int(deal.Number("amount")) >= v.Int("rule") && dealIsStale(office, deal, v) {
			chaser := dealChaser(office, deal, v)
			chases[chaser] = append(chases[chaser], deal)
		}
	}
	for _, chaser := range slices.Sorted(maps.Keys(chases)) {
		deals := chases[chaser]
		if v["output"] == "digest" {
			want.Add(service.Outbox, service.Record{
				"to": []string{chaser}, "subject": fmt.Sprintf("Stale deals for %s: %d", review, len(deals)), "body": service.Mentions(idsOf(deals)),
			})
			continue
		}
		for _, deal := range deals {
			want.Add(service.Activities, service.Record{
				"about": deal.ID(), "kind": "follow-up", "owner": chaser, "due": review, "text": service.Mentions{deal.Text("title")},
			})
		}
	}
	return want
}

func dealIsStale(office *service.State, deal service.Record, v family.Variant) bool {
	if v["command"] == "slipped" {
		return deal.Text("closes") < dayOf(family.DaysAgo(0))
	}
	return !slices.ContainsFunc(having(office.All(service.Activities), "about", deal.ID()), func(activity service.Record) bool {
		return activity.Flag("done") && activity.Text("due") >= dayOf(family.DaysAgo(30))
	})
}

func dealChaser(office *service.State, deal service.Record, v family.Variant) string {
	switch owner := staffMember(office, deal.Text("owner")); {
	case !owner.Flag("away"):
		return owner.Text("email")
	case v["order"] == "manager":
		return owner.Text("manager")
	}
	return office.Get(service.Accounts, deal.Text("account")).Text("owner")
}
