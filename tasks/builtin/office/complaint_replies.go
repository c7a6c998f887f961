package office

import (
	"slices"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var complaintReplies = &family.Family{
	Name: "complaint-replies",
	Command: family.Knob{
		{Key: "owner", Alias: "rep", Says: "copying the account's owner", Asks: []string{
			"Put the account owner in cc",
			"Whoever looks after that client in sales should see each answer",
			"Keep the account owner in the loop, and spare the support lead",
		}},
		{Key: "lead", Alias: "supervisor", Says: "copying the support team's lead", Asks: []string{
			"Put the support lead in cc",
			"Whoever runs our helpdesk should see each answer",
			"It is not the account owner who goes in cc but the support lead",
		}},
	},
	Output: family.Knob{
		{Key: "send", Alias: "deliver", Says: "Sends the replies at once", Vars: family.Vars{"box": "/mail/outbox"},
			Asks: []string{
				"Send the answers at once",
				"They should hear from us straight away; nobody needs to check your wording",
				"No drafts, please: send the answers at once",
			}},
		{Key: "draft", Alias: "prepare", Says: "Saves the replies as drafts", Vars: family.Vars{"box": "/mail/drafts"},
			Asks: []string{
				"Leave the answers as drafts",
				"Nothing may leave the building until I have read it over",
				"Save the answers as drafts rather than send them at once",
			}},
	},
	Order: family.Hidden("earliest", "latest"),
	Rule:  family.Hidden("4", "6", "8", "12", "18", "24", "36", "48", "72"),
	Scope: family.Knob{
		{Key: "premium", Alias: "top", Says: "premium-tier customers",
			Asks: []string{
				"clients on the premium plan",
				"clients on the dearer of our two plans",
				"premium clients, not standard ones",
			}},
		{Key: "standard", Alias: "basic", Says: "standard-tier customers",
			Asks: []string{
				"clients on the standard plan",
				"clients on the cheaper of our two plans",
				"standard clients, as the premium ones get a phone call instead",
			}},
	},

	Describe: "Acknowledge complaints that {{.scope}} have mailed to support, {{.command}}. {{.output}}. Use when unhappy mail has piled up.",
	Ask: []string{
		"Complaints have come in by mail. Acknowledge, in our usual terms, those from {{.scope}}. {{.command}}. {{.output}}.",
		"Please acknowledge the complaints in the mail, by the house procedure, but only for {{.scope}}. {{.output}}. {{.command}}.",
	},
	Title:  "Acknowledging {{.scope}} customers' complaints",
	Inputs: []family.Input{{Name: "complaints", About: "ids of the messages that are complaints, separated by spaces"}},
	Steps: []family.Step{
		{
			Text: "Find each complaint's CRM account by the domain of its sender. Keep the complaints whose account has the tier `{{.scope}}`.",
			Script: shellList + shellCreate + shellUpdate + `list '/crm/accounts?tier={{.scope}}' > /tmp/accounts.json
list /mail/messages | jq --arg ids "$complaints" --slurpfile accounts /tmp/accounts.json '
  INDEX($accounts[0][]; .domain) as $by_domain
  | map(select(.id | IN($ids | split(" ")[])) | .account = $by_domain[.from | split("@")[1]] | select(.account))' > /tmp/complaints.json`,
		},
		{
			Text:   "A sender gets one reply, however often they complained: to the {{.order}} of their complaints, by `received`.",
			Script: `jq 'group_by(.from)[] | {{if eq .order "earliest"}}min_by{{else}}max_by{{end}}(.received)' /tmp/complaints.json > /tmp/answer.json`,
		},
		{
			Text: "Create each reply in `{{.box}}`: `to` the sender, `cc` {{if eq .command \"owner\"}}the account's `owner`" +
				"{{else}}the address of the `team lead` of the team `support` in the directory{{end}}, `in_reply_to` the complaint's id, " +
				"and as `subject` the complaint's with `Re: ` before it. The body apologises in your own words. " +
				"It must have the account's name, and promise a full answer with the phrase `within {{.rule}} hours`.",
			Script: `{{if eq .command "lead"}}lead=$(list '/directory/people?team=support&role=team+lead' | jq -r '.[0].email')
{{end}}jq {{if eq .command "lead"}}--arg lead "$lead" {{end}}'{to: [.from], cc: [{{if eq .command "lead"}}$lead{{else}}.account.owner{{end}}], in_reply_to: .id, subject: "Re: \(.subject)",
  body: "We are sorry to have let \(.account.name) down. You will have a full answer within {{.rule}} hours."}' /tmp/answer.json | create {{.box}}`,
		},
		{
			Text:   "Set `flagged` on every complaint kept in step 1, with a reply of its own or not. Change nothing else in the mailbox.",
			Script: `jq '.[] | {id, flagged: true}' /tmp/complaints.json | update /mail/messages`,
		},
	},
	Generate: generateComplaints,
}

// A complaintWriter is a customer who has written to support.
type complaintWriter struct {
	account    service.Record
	complaints []int // indexes into the world's mail
}

func generateComplaints(r *family.Rand, v family.Variant) family.Case {
	office, people := newOffice(), r.People(13)
	support, sales, customers := people[:3], people[3:7], people[7:]
	hire(r, office, "support", support)
	hire(r, office, "sales", sales)
	addNoise(r, office, people[:7], service.Events, service.Issues)

	texts := map[bool]func() passage{true: dealer(r, complaintTexts), false: dealer(r, complaintLookalikes)}
	// In each tier one customer complains twice, one once and one never.
	runs := [][]bool{{true, true, false}, {true, false}, {false, false}}
	var mail []service.Record
	var writers []complaintWriter
	firms := r.Companies(len(customers))
	for _, i := range r.Perm(len(customers)) {
		writer := complaintWriter{account: office.Add(service.Accounts, service.Record{
			"name": firms[i].Name, "domain": firms[i].Domain, "tier": []string{"premium", "standard"}[i%2], "owner": address(family.Pick(r, sales...)),
		})}
		for n, complains := range family.Shuffled(r, runs[i/2]) {
			if complains {
				writer.complaints = append(writer.complaints, len(mail))
			}
			mail = append(mail, texts[complains]().mailed(customers[i].Email(firms[i].Domain), "support@"+family.HomeDomain, during(r, 5-n)))
		}
		writers = append(writers, writer)
	}
	stored := deliver(office, mail...)

	want := office.Clone()
	var ids []string
	for _, writer := range writers {
		var complaints []service.Record
		for _, i := range writer.complaints {
			complaints, ids = append(complaints, stored[i]), append(ids, stored[i].ID())
		}
		if len(complaints) > 0 && writer.account.Text("tier") == v["scope"] {
			acknowledgeComplaints(want, complaints, writer.account, address(support[0]), v)
		}
	}
	return family.Case{Office: office, Want: family.Want{Office: want}, Values: map[string]family.Value{
		"complaints": {Is: family.List(ids), Clue: "the messages whose writers are unhappy with something that our company did or failed to do"},
	}}
}

// acknowledgeComplaints answers one sender, whose complaints come oldest first.
func acknowledgeComplaints(want *service.State, complaints []service.Record, account service.Record, lead string, v family.Variant) {
	if v["order"] == "latest" {
		slices.Reverse(complaints)
	}
	box, copied, answered := service.Outbox, lead, complaints[0]
	if v["output"] == "draft" {
		box = service.Drafts
	}
	if v["command"] == "owner" {
		copied = account.Text("owner")
	}
	want.Add(box, service.Record{
		"to": []string{answered.Text("from")}, "cc": []string{copied}, "in_reply_to": answered.ID(), "subject": "Re: " + answered.Text("subject"),
		"body": service.Mentions{account.Text("name"), "within " + v["rule"] + " hours"},
	})
	for _, complaint := range complaints {
		want.Patch(service.Messages, complaint.ID(), service.Record{"flagged": true})
	}
}

var complaintTexts = []passage{
	{"Tuesday's delivery", "Two of my staff stood at the dock for four hours and your van never came. Nobody even rang."},
	{"Well done", "Three invoices this year, and you have managed to get our name wrong on all three. Quite an achievement."},
	{"February statement", "You have taken the monthly fee twice. I should not have to audit your books for you."},
	{"Your engineer's visit", "He left the cabinet open and mud across our reception. We expect better from a supplier."},
	{"Thanks for nothing", "I held for fifty minutes and then your line cut me off."},
	{"Renewal", "We were promised in writing that the price would hold, and now it is up by a fifth. That is no way to treat us."},
	{"The replacement", "The unit you sent to replace the cracked one is cracked as well. My patience is running out."},
	{"A small thing", "I dislike making a fuss, but the way your agent spoke to my colleague yesterday was not all right."},
	{"Portal", "Since your update our orders vanish at checkout. It has cost us two days, and you gave no warning."},
	{"Still waiting", "The credit note was going to take a week, you said. That was in January."},
	{"Training day", "We paid for a full day. Your trainer came late, read out the slides and was gone by two."},
	{"Our address list", "You put all our branch managers on your marketing list after we expressly told you not to."},
	{"Order 5512", "Forty ordered, forty billed, thirty-one in the box. This keeps happening and I am tired of counting."},
	{"Looking elsewhere", "After a third outage on your side this month, my board has asked me why we stay. I had no answer."},
}

var complaintLookalikes = []passage{
	{"No complaints", "I was braced for a terrible migration and it went without a hitch. Please thank the team."},
	{"Complaints policy", "Our auditor collects every supplier's complaints procedure as a matter of routine. Could you send yours?"},
	{"Damaged crate", "Our own forklift went through one of the crates, entirely our fault. What would another one cost?"},
	{"Awful week", "Our landlord has let us down badly and the warehouse is flooded. Please deliver to the shop until April."},
	{"Late payment", "I am sorry that we paid late. The mistake was in our accounts office and will not recur."},
	{"Unacceptable!", "That is what I told my boss when he suggested trying another supplier. We are delighted with you."},
	{"Refund received", "The deposit came back sooner than you had promised. Much appreciated."},
	{"Wrong address", "I typed the wrong postcode on this morning's order. Can you still change it?"},
	{"Frustrated with our bank", "They have frozen our card for no reason, so we will pay you by transfer this time."},
	{"An idea", "The portal suits us very well. If you are ever short of things to build, a dark theme would be fun."},
	{"Cancelling a seat", "One colleague retires in May, so we will need one licence fewer. The rest of us are staying happily."},
	{"Problem solved", "The errors that we saw came from our own firewall. Your side was fine all along."},
	{"Poor service", "That is why we are leaving our other courier. Could you quote for taking on their routes too?"},
	{"Disappointed", "I am so sorry to miss your open day, which clashes with a wedding. Do invite me next year."},
	{"Escalation contact", "We are updating our supplier sheet. Whom should we list in case anything ever goes wrong?"},
}
