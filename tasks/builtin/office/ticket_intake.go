package office

import (
	"slices"
	"strings"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var ticketIntake = &family.Family{
	Name: "ticket-intake",
	Command: family.Knob{
		{Key: "contact", Alias: "person", Says: "the sender's contact record", Asks: []string{
			"Tell which company it is by the contact record",
			"Consultants write on behalf of other firms, so go by where we have each person filed",
			"Go by the contact record; the domain of an address proves nothing",
		}},
		{Key: "domain", Alias: "suffix", Says: "the sender's mail domain", Asks: []string{
			"Tell which company it is by the domain",
			"Tell which company it is by what follows the @",
			"Our contact records are unreliable, so go by the domain",
		}},
	},
	Output: family.Knob{
		{Key: "sent", Alias: "immediately", Says: "send acknowledgements", Vars: family.Vars{"box": "outbox"}, Asks: []string{
			"Send the replies as you go",
			"They should hear back from us straight away",
			"No drafts, please: send our answers unchecked",
		}},
		{Key: "draft", Alias: "review", Says: "draft acknowledgements", Vars: family.Vars{"box": "drafts"}, Asks: []string{
			"Leave the replies as drafts",
			"Get our answers ready, but I want to read them before they go",
			"Draft the replies, and send nothing yet",
		}},
	},
	Order: family.Hidden("flag", "unverified"),
	Rule: intakePriorities(
		"urgent high normal", "urgent high low", "urgent normal low", "high normal low", "urgent urgent normal",
		"urgent normal normal", "high high normal", "high normal normal", "high high low", "urgent high high",
	),
	Scope: family.Knob{
		{Key: "faults", Alias: "broken", Says: "product faults", Vars: family.Vars{"queue": "technical"}, Asks: []string{
			"report a fault in the product",
			"say that something in our software is not working",
			"report a product fault (billing disputes are for another day)",
		}},
		{Key: "disputes", Alias: "overcharged", Says: "billing disputes", Vars: family.Vars{"queue": "billing"}, Asks: []string{
			"dispute our billing",
			"say that we have charged them wrongly",
			"write not about a product fault but about a billing dispute",
		}},
	},

	Describe: "Open helpdesk tickets for customer mail about {{.scope}}, prioritised by the CRM tier of the account found from {{.command}}, and {{.output}}.",
	Ask: []string{
		"Please open tickets for the customers whose mail is waiting, where they {{.scope}}. Priority follows the CRM tier, as always. {{.command}}. {{.output}}.",
		"The support inbox has piled up. Turn customer mail into tickets by our intake procedure, with the tier from the CRM, for those who {{.scope}}. {{.output}}. {{.command}}.",
	},
	Title:  "Opening {{.queue}} tickets from mail",
	Inputs: []family.Input{{Name: "messages", About: "the ids of the messages that need a ticket, separated by spaces"}},
	Steps: []family.Step{
		{
			Text: "Find each message's account in the CRM: " +
				`{{if eq .command "contact"}}` + "the `account` of the contact whose `email` is the sender's address{{else}}the one whose `domain` is that of the sender's address{{end}}. Try no other way. " +
				"Its tier sets the priority: `{{.premier}}` for premier, `{{.plus}}` for plus, `{{.standard}}` for standard.",
			Script: shellList + shellUpdate + shellCreate + `list /mail/messages | jq --arg messages "$messages" --argjson accounts "$(list /crm/accounts)"{{if eq .command "contact"}} --argjson contacts "$(list /crm/contacts)"{{end}} '
  map(select(.id | IN($messages | split(" ")[]))
  | {{if eq .command "contact"}}INDEX($accounts[]; .id)[INDEX($contacts[]; .email)[.from].account // ""]{{else}}INDEX($accounts[]; .domain)[.from | split("@")[1]]{{end}} as $account
  | .account = $account.id
  | .priority = {premier: "{{.premier}}", plus: "{{.plus}}", standard: "{{.standard}}"}[$account.tier // ""])' > /tmp/found.json`,
		},
		{
			Text: `A message with no account {{if eq .order "flag"}}` + "gets no ticket and no reply: set its `flagged` to true, and do nothing else with it." +
				"{{else}}is handled like the others, with the priority `low` and the word `unverified` in place of an account's id.{{end}}",
			Script: `{{if eq .order "flag"}}jq '.[] | select(.account == null) | {id, flagged: true}' /tmp/found.json | update /mail/messages
jq '.[] | select(.account)' /tmp/found.json{{else}}jq '.[] | .account //= "unverified" | .priority //= "low"' /tmp/found.json{{end}} > /tmp/intake.json`,
		},
		{
			Text: "For each message that gets a ticket, open one in the queue `{{.queue}}`, unassigned, with that priority. Its `title` and `body` are the message's subject and body, " +
				"its `reporter` is the sender, `opened` and `updated` are the time received, and its only label is the account's id. " +
				"Then set the message's `folder` to `ticketed`, and change nothing else of it.",
			Script: `jq '{title: .subject, body, reporter: .from, queue: "{{.queue}}", priority, labels: [.account], opened: .received, updated: .received}' /tmp/intake.json |
  create /tickets/issues
jq '{id, folder: "ticketed"}' /tmp/intake.json | update /mail/messages`,
		},
		{
			Text: "For each message that got a ticket, create one reply in `/mail/{{.box}}`, to the sender alone. `in_reply_to` is the message's id, " +
				"the subject is `Re: ` and the message's subject, and the body has the words `priority LEVEL`, with the ticket's priority.",
			Script: `jq '{to: [.from], in_reply_to: .id, subject: "Re: \(.subject)", body: "Thank you. We have opened a ticket with priority \(.priority)."}' /tmp/intake.json |
  create /mail/{{.box}}`,
		},
	},
	Generate: generateIntake,
}

// intakePriorities makes a hidden knob of lists that give a priority for each tier.
func intakePriorities(lists ...string) family.Knob {
	knob := family.Hidden(lists...)
	for i, list := range lists {
		knob[i].Vars = family.Vars{}
		for rank, priority := range strings.Fields(list) {
			knob[i].Vars[tiers[rank]] = priority
		}
	}
	return knob
}

func generateIntake(r *family.Rand, v family.Variant) family.Case {
	office, people, companies := newOffice(), r.People(12), r.Companies(6)
	hire(r, office, "support", people[:3])
	var accounts []service.Record
	var senders []string
	for i, tier := range append(family.Shuffled(r, tiers), family.Pick(r, tiers...), family.Pick(r, tiers...)) {
		accounts = append(accounts, signUp(r, office, companies[i], tier, address(people[0])))
		senders = append(senders, office.Add(service.Contacts, contactAt(r, accounts[i], people[3+i])).Text("email"))
	}
	// Planted, so that every knob changes the result: besides a sender of each tier, one who is filed under another
	// firm's account, a newcomer at a known firm, and a stranger.
	consultant := office.Add(service.Contacts, amended(contactAt(r, accounts[3], people[8]), service.Record{"account": accounts[4].ID(), "role": "consultant"}))
	planted := slices.Concat(senders[:len(tiers)], []string{consultant.Text("email"), people[9].Email(companies[4].Domain), people[10].Email(companies[5].Domain)})

	var drafts []service.Record
	for i, words := range family.Sample(r, len(planted), intakeMail[v["scope"]]) {
		drafts = append(drafts, words.mailed(planted[i], mailbox("support"), during(r, r.Between(1, 4))))
	}
	other := map[string]string{"faults": "disputes", "disputes": "faults"}[v["scope"]]
	for _, words := range slices.Concat(family.Sample(r, 3, intakeMail[other]), family.Sample(r, 5, intakeMail["neither"])) {
		drafts = append(drafts, words.mailed(family.Pick(r, senders...), mailbox("support"), during(r, r.Between(1, 4))))
	}
	messages := deliver(office, drafts...)[:len(planted)]
	addNoise(r, office, people[:3], service.Issues, service.Events)

	want := office.Clone()
	for _, message := range messages {
		intakeHandle(want, message, v)
	}
	return family.Case{
		Office: office,
		Values: map[string]family.Value{"messages": {Is: family.List(idsOf(messages)), Clue: "all those in the inbox that are of this kind and still need our help"}},
		Want:   family.Want{Office: want},
	}
}

func intakeHandle(want *service.State, message service.Record, v family.Variant) {
	sender, label, priority := message.Text("from"), "unverified", "low"
	if account := intakeAccount(want, sender, v); account != nil {
		label, priority = account.ID(), v[account.Text("tier")]
	} else if v["order"] == "flag" {
		want.Patch(service.Messages, message.ID(), service.Record{"flagged": true})
		return
	}
	want.Add(service.Issues, service.Record{
		"title": message["subject"], "body": message["body"], "reporter": sender, "queue": v["queue"], "priority": priority,
		"labels": []string{label}, "opened": message["received"], "updated": message["received"],
	})
	want.Patch(service.Messages, message.ID(), service.Record{"folder": "ticketed"})
	box := service.Outbox
	if v["output"] == "draft" {
		box = service.Drafts
	}
	want.Add(box, service.Record{
		"to": []string{sender}, "in_reply_to": message.ID(), "subject": "Re: " + message.Text("subject"), "body": service.Mentions{"priority " + priority},
	})
}

// intakeAccount returns nil for a sender whom the CRM does not know.
func intakeAccount(office *service.State, sender string, v family.Variant) service.Record {
	if v["command"] == "domain" {
		_, domain, _ := strings.Cut(sender, "@")
		if found := having(office.All(service.Accounts), "domain", domain); len(found) > 0 {
			return found[0]
		}
	} else if found := having(office.All(service.Contacts), "email", sender); len(found) > 0 {
		return office.Get(service.Accounts, found[0].Text("account"))
	}
	return nil
}

var intakeMail = map[string][]passage{
	"faults": {
		{"Quick question", "Is the Save button meant to do nothing? Since Thursday we lose every edit."},
		{"Invoices page", "The page goes white as soon as I click on it, in two browsers. The amounts themselves are fine."},
		{"Thanks for the update", "We like the new look, but search now finds nothing, even for names that we can see in the list."},
		{"Monday reports", "They used to arrive by themselves at six. The schedule is still on, and none has come for a fortnight."},
		{"Phones", "The app shuts itself whenever one of our drivers takes a photo."},
		{"Odd dates", "Everything that we upload shows up dated 1970."},
		{"Still stuck", "I said that it had cleared up, but I spoke too soon. Signing in takes us round in a circle again."},
		{"Our stock figures", "Each row now appears twice in the download, though only once on the screen."},
	},
	"disputes": {
		{"March", "We have forty seats, and you have asked us to pay for fifty-five."},
		{"Something has gone wrong", "The same sum left our bank twice on the 2nd, both times to you."},
		{"Our agreement", "We shook hands on fifteen per cent off. I see no sign of that on what you sent."},
		{"Analytics module", "It ran perfectly, but we gave it up in December and are still paying for it."},
		{"Surprised", "We settled a week before the due date, so we shall not be paying this late fee."},
		{"A small thing", "As a charity we are exempt, yet you have added tax. Please take it off."},
		{"Free trial?", "You said that the first month would cost nothing. My card statement says otherwise."},
		{"Error", "The contract fixes our rate until 2027, and this quarter's demand is a tenth higher."},
	},
	"neither": {
		{"Export broken", "Please ignore this. It was our own firewall, and all is well now."},
		{"Wrong charge", "I take back what I said on the phone: I misread the statement, and your figure is right."},
		{"Invoice copy", "It is correct and paid, but I have mislaid it. Could you send another for our auditors?"},
		{"Bug bash", "Our testers spent a day trying to make it crash and could not. Well done."},
		{"Dark mode", "Everything works as it should. It would just be nice to have a darker theme one day."},
		{"Price of more seats", "What would we be charged if we added ten people in the summer?"},
		{"Outage on our side", "Our office has no power on Friday, so please do not ring that day."},
		{"Refund received", "The money is back with us and the matter is closed. Thank you."},
	},
}
