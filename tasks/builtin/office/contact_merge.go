package office

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var contactMerge = &family.Family{
	Name: "contact-merge",
	Command: family.Knob{
		{Key: "email", Alias: "mailbox", Says: "email address", Asks: []string{
			"Match them on email",
			"Two entries are one person if writing to either reaches the same inbox",
			"Pay no heed to phone numbers: the email address is what makes a match",
		}},
		{Key: "phone", Alias: "dialled", Says: "phone number", Asks: []string{
			"Match them on phone number",
			"Two entries are one person if ringing either reaches the same line",
			"Match on phone number, not on email address",
		}},
	},
	Output: family.Knob{
		{Key: "delete", Alias: "gone", Says: "deleting the rest", Asks: []string{
			"The spare ones need deleting",
			"The spare ones should be gone for good",
			"The spare ones are for deleting, not archiving",
		}},
		{Key: "archive", Alias: "retained", Says: "archiving the rest", Asks: []string{
			"The spare ones need archiving",
			"The spare ones must still be there to look up afterwards",
			"The auditors forbid deleting anything, so it is archiving for the spare ones",
		}},
	},
	Order: family.Knob{
		{Key: "original", Alias: "first", Says: "the original record", Asks: []string{
			"The original lives on",
			"Other systems link to whichever was entered first, so that one lives on",
			"The original stays, even if another was updated more recently",
		}},
		{Key: "latest", Alias: "freshest", Says: "the most recently updated record", Asks: []string{
			"The most recently updated one lives on",
			"Whichever was edited last lives on",
			"Never mind which is the original: the most recently updated one stays",
		}},
	},
	Rule:  family.Hidden("golden", "master", "merged", "deduped", "canonical", "survivor", "reconciled", "unified", "consolidated", "cleaned"),
	Scope: family.Hidden("all", "unfinished"),

	Describe: "Merge one account's duplicate CRM contacts, matched by {{.command}}, keeping {{.order}} and {{.output}}. Use after a bad import.",
	Ask: []string{
		"An import has left duplicate contacts in the CRM. Please merge them for one account, by our data rules. {{.command}}. {{.order}}. {{.output}}.",
		"One customer's contacts are full of duplicates; merge them as we always do in the CRM. {{.order}}. {{.output}}. {{.command}}.",
	},
	Title:  "Merging duplicate contacts",
	Inputs: []family.Input{{Name: "account", About: "the id of the account to clean"}},
	Steps: []family.Step{
		{
			Text: "Group the account's contacts by " + `{{if eq .command "email"}}` + "`email`, ignoring case{{else}}the digits of `phone`, ignoring all other characters{{end}}. " +
				"A blank matches nothing. Contacts that match no other, and those of other accounts, stay as they are. " +
				`In each group the keeper is the one with {{if eq .order "original"}}the lowest id{{else}}` + "the latest `updated`{{end}}, and the others are spares.",
			Script: shellList + shellUpdate + `{{if eq .output "delete"}}` + shellRemove + `{{end}}list "/crm/contacts?account=$account" | jq 'map(select(.{{.command}} != ""))
  | group_by({{if eq .command "email"}}.email | ascii_downcase{{else}}.phone | gsub("[^0-9]"; ""){{end}})
  | map(select(length > 1) | {{if eq .order "original"}}sort_by(.id){{else}}sort_by(.updated) | reverse{{end}})' > /tmp/groups.json`,
		},
		{
			Text: "Add the spares' tags, and the tag `{{.rule}}`, to the keeper's own. Where the keeper's `email`, `phone` or `role` is blank, it takes that of a spare that has one. " +
				"Change no other field, not even `updated`.",
			Script: `jq 'def filled(field): map(field | select(. != ""))[0] // "";
  .[] | {id: .[0].id, tags: (map(.tags[]) + ["{{.rule}}"] | unique), email: filled(.email), phone: filled(.phone), role: filled(.role)}' /tmp/groups.json |
  update /crm/contacts`,
		},
		{
			Text: "Where an activity is `about` a spare, " + `{{if eq .scope "all"}}done or not, {{else}}and is not done, {{end}}` + "set `about` to the keeper's id." +
				`{{if eq .scope "unfinished"}} Those that are done are history, and stay as they are.{{end}}`,
			Script: `list '/crm/activities{{if eq .scope "unfinished"}}?done=false{{end}}' | jq --slurpfile groups /tmp/groups.json '
  ([$groups[0][] | .[0].id as $keeper | .[1:][] | {(.id): $keeper}] | add) as $keepers
  | .[] | {id, about: $keepers[.about]} | select(.about)' | update /crm/activities`,
		},
		{
			Text:   `{{if eq .output "delete"}}Delete the spares.{{else}}` + "Add `archived` to each spare's tags, and change nothing else of it.{{end}}",
			Script: `jq '.[][1:][]{{if eq .output "delete"}}' /tmp/groups.json | remove{{else}} | {id, tags: (.tags + ["archived"])}' /tmp/groups.json | update{{end}} /crm/contacts`,
		},
	},
	Generate: generateContacts,
}

func generateContacts(r *family.Rand, v family.Variant) family.Case {
	office, people := newOffice(), r.People(16)
	sales := people[:3]
	hire(r, office, "sales", sales)
	var accounts []service.Record
	for _, company := range r.Companies(3) {
		accounts = append(accounts, signUp(r, office, company, family.Pick(r, tiers...), address(family.Pick(r, sales...))))
	}
	accounts = family.Shuffled(r, accounts)
	enterContacts(r, office, accounts[1], people[3:5], []string{"both", "both"})
	enterContacts(r, office, accounts[0], people[5:14], []string{"thrice", "email", "email", "phone", "phone", "both", "", "", ""})
	enterContacts(r, office, accounts[2], people[14:], []string{"both", ""})
	for _, contact := range office.All(service.Contacts) {
		// Whichever contacts turn out to be spares, they have a finished activity to move or to leave.
		office.Add(service.Activities, service.Record{"about": contact.ID(), "kind": "call", "text": "Introductory call.", "owner": address(sales[1]), "done": true})
		if r.OneIn(2) {
			office.Add(service.Activities, service.Record{
				"about": contact.ID(), "kind": "follow-up", "text": family.Pick(r, "Send the price list.", "Invite to the user day.", "Ask about the renewal."),
				"owner": address(sales[2]), "due": dayOf(family.DaysAgo(-r.Between(1, 20))),
			})
		}
	}
	wanted, dropped, later := accounts[0].Text("name"), accounts[1].Text("name"), accounts[2].Text("name")
	for i, words := range []passage{
		{"Doubled contacts", fmt.Sprintf("The trade fair import doubled people at several customers. Clean up %s first, ahead of their newsletter. %s can wait for summer.", dropped, later)},
		{"Re: Doubled contacts", fmt.Sprintf("Careful: legal wants the %s records frozen. And %s complained about getting everything twice.", dropped, wanted)},
		{"Re: Doubled contacts", "Then forget my first choice. Do the one that complained, and no other for now."},
	} {
		office.Add(service.Messages, words.mailed(address(sales[i%2]), mailbox("sales"), during(r, 12-i)))
	}
	addNoise(r, office, sales, service.Messages, service.Events)

	want := office.Clone()
	for _, group := range contactGroups(having(office.All(service.Contacts), "account", accounts[0].ID()), v) {
		mergeContacts(want, group, v)
	}
	return family.Case{
		Office: office,
		Values: map[string]family.Value{"account": {Is: accounts[0].ID(), Clue: "the customer that the sales lead settled on in the mail about this"}},
		Want:   family.Want{Office: want},
	}
}

// enterContacts enters each person, and then imported copies that share with the original what the person's
// likeness names: "email", "phone", "both", both "thrice" over, or "" for no copy.
func enterContacts(r *family.Rand, office *service.State, account service.Record, people []family.Person, likenesses []string) {
	var originals, copies []service.Record
	for i, line := range r.Perm(900)[:len(people)] {
		original := amended(contactAt(r, account, people[i]), service.Record{
			"phone": fmt.Sprintf("+44 20 7946 0%03d", line), "tags": []string{family.Pick(r, "newsletter", "primary", "events")},
		})
		copied := amended(original, service.Record{
			"email": strings.ToUpper(people[i].Login[:2]) + original.Text("email")[2:], "phone": fmt.Sprintf("+44-20-79460%03d", line),
			"role": "", "tags": []string{"trade-fair"}, "updated": stamp(during(r, r.Between(14, 20))),
		})
		switch likenesses[i] {
		case "thrice":
			copies = append(copies, copied, amended(copied, service.Record{"phone": fmt.Sprintf("44 (20) 7946 0%03d", line), "updated": stamp(during(r, 25))}))
		case "email":
			copies = append(copies, amended(copied, service.Record{"phone": ""}))
		case "phone":
			copies = append(copies, amended(copied, service.Record{"email": ""}))
		case "both":
			copies = append(copies, copied)
			original["updated"] = stamp(during(r, r.Between(3, 10)))
		}
		originals = append(originals, original)
	}
	for _, contact := range slices.Concat(family.Shuffled(r, originals), family.Shuffled(r, copies)) {
		office.Add(service.Contacts, contact)
	}
}

// contactGroups returns the sets of duplicates, each with its keeper first.
func contactGroups(contacts []service.Record, v family.Variant) [][]service.Record {
	if v["order"] == "latest" {
		slices.SortFunc(contacts, byField("updated"))
		slices.Reverse(contacts)
	}
	punctuation := strings.NewReplacer("+", "", "-", "", " ", "", "(", "", ")", "")
	byKey := map[string][]service.Record{}
	for _, contact := range contacts {
		key := punctuation.Replace(strings.ToLower(contact.Text(v["command"])))
		byKey[key] = append(byKey[key], contact)
	}
	var groups [][]service.Record
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if key != "" && len(byKey[key]) > 1 {
			groups = append(groups, byKey[key])
		}
	}
	return groups
}

func mergeContacts(want *service.State, group []service.Record, v family.Variant) {
	keeper := amended(group[0], service.Record{"tags": append(group[0].List("tags"), v["rule"])})
	for _, spare := range group[1:] {
		keeper["tags"] = append(keeper.List("tags"), spare.List("tags")...)
		for _, field := range []string{"email", "phone", "role"} {
			keeper[field] = cmp.Or(keeper.Text(field), spare.Text(field))
		}
		for _, activity := range having(want.All(service.Activities), "about", spare.ID()) {
			if v["scope"] == "all" || !activity.Flag("done") {
				want.Patch(service.Activities, activity.ID(), service.Record{"about": keeper.ID()})
			}
		}
		if v["output"] == "delete" {
			want.Delete(service.Contacts, spare.ID())
		} else {
			want.Patch(service.Contacts, spare.ID(), service.Record{"tags": append(spare.List("tags"), "archived")})
		}
	}
	want.Patch(service.Contacts, keeper.ID(), keeper)
}
