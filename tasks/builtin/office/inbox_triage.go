package office

import (
	"fmt"
	"slices"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var inboxTriage = &family.Family{
	Name: "inbox-triage",
	Command: family.Knob{
		{Key: "domain", Alias: "company", Says: "recognising customers by their account's domain", Asks: []string{
			"Tell who is a client by the sender's domain",
			"To spot a client, look only at what follows the @ sign",
			"The domain is what makes someone a client, whether or not we have a contact record for them",
		}},
		{Key: "contact", Alias: "person", Says: "recognising customers by their CRM contact record", Asks: []string{
			"A client is someone who has a contact record",
			"To spot a client, match the whole address against the people we know; working at the right firm is not enough",
			"Never mind the domain: only those with a contact record count as clients",
		}},
	},
	Output: family.Knob{
		{Key: "folder", Alias: "move", Says: "moving each message to a folder", Asks: []string{
			"File things in folders",
			"Whatever you sort should be out of the inbox afterwards",
			"I never look at labels, so put things away in folders",
		}},
		{Key: "label", Alias: "tag", Says: "giving each message a label", Asks: []string{
			"Mark things with labels",
			"Everything has to stay in the inbox, only tagged",
			"Use labels, as nobody here opens folders",
		}},
	},
	Order: family.Hidden("sender", "content"),
	Rule:  family.Hidden("action", "todo", "respond", "pending", "owed", "follow-up", "answer", "open-loop", "our-turn"),
	Scope: family.Knob{
		{Key: "unread", Alias: "fresh", Says: "unread mail", Vars: family.Vars{"read": "false"},
			Asks: []string{
				"what is unread",
				"what nobody has opened yet",
				"the unread items, leaving alone those already read",
			}},
		{Key: "read", Alias: "seen", Says: "mail that has been read", Vars: family.Vars{"read": "true"},
			Asks: []string{
				"what is already read",
				"what people have opened and left lying",
				"the items already read, leaving the unread alone",
			}},
	},

	Describe: "Triage the {{.scope}} in a shared mailbox by sender and content, {{.command}} and {{.output}}. Use to sort a team inbox.",
	Ask: []string{
		"A shared mailbox needs triage, in the front office's usual categories. Sort {{.scope}}. {{.command}}. {{.output}}.",
		"Please triage one of our shared mailboxes the way that we always do: just {{.scope}}. {{.output}}. {{.command}}.",
	},
	Title: "Triage of {{.scope}} mail",
	Inputs: []family.Input{
		{Name: "mailbox", About: "the shared mailbox's address"},
		{Name: "waiting", About: "ids of the messages whose writers expect an answer, separated by spaces"},
	},
	Steps: []family.Step{
		{
			Text:   "Take the messages to the mailbox that are in the folder `inbox` and have `read` {{.read}}.",
			Script: shellList + shellUpdate + `list "/mail/messages?to=$mailbox&folder=inbox&read={{.read}}" > /tmp/messages.json`,
		},
		{
			Text: "A sender is a customer if {{if eq .command \"domain\"}}the part of the address after the @ is the `domain` of a CRM account" +
				"{{else}}the address is the `email` of a CRM contact{{end}}. A sender at corp.example is a colleague.",
			Script: `list {{if eq .command "domain"}}/crm/accounts | jq 'map(.domain)'{{else}}/crm/contacts | jq 'map(.email)'{{end}} > /tmp/customers.json`,
		},
		{
			Text: "A customer's message has the category `customers`, a colleague's `internal`, and one whose writer expects an answer `{{.rule}}`. " +
				"Where two fit, the {{.order}} decides: {{if eq .order \"sender\"}}`{{.rule}}` is for other senders only{{else}}`{{.rule}}` comes first{{end}}. " +
				"What fits none has the category `other`.",
			Script: `jq --arg waiting "$waiting" --slurpfile customers /tmp/customers.json '
  def domain: .from | split("@")[1];
  def by_sender: if {{if eq .command "domain"}}domain{{else}}.from{{end}} | IN($customers[0][]) then "customers" elif domain == "corp.example" then "internal" else null end;
  def by_content: if .id | IN($waiting | split(" ")[]) then "{{.rule}}" else null end;
  .[] | .category = ({{if eq .order "sender"}}by_sender // by_content{{else}}by_content // by_sender{{end}} // "other")' /tmp/messages.json > /tmp/sorted.json`,
		},
		{
			Text: "{{if eq .output \"folder\"}}Set each message's `folder` to its category.{{else}}Add each message's category to the `labels` that it has.{{end}} " +
				"Change nothing else, and answer none of them.",
			Script: `jq '{id, {{if eq .output "folder"}}folder: .category{{else}}labels: (.labels + [.category]){{end}} }' /tmp/sorted.json | update /mail/messages`,
		},
	},
	Generate: generateTriage,
}

// A triageSender has the category that each way of recognising customers gives it, if any.
type triageSender struct{ address, byDomain, byContact string }

type triageMessage struct {
	sender  triageSender
	waiting bool
}

func generateTriage(r *family.Rand, v family.Variant) family.Case {
	office, people, firms := newOffice(), r.People(10), r.Companies(4)
	staff := people[:5]
	hire(r, office, "front office", staff)
	addNoise(r, office, staff, service.Events, service.Issues)
	known := triageSender{people[5].Email(firms[0].Domain), "customers", "customers"}
	unlisted := triageSender{address: people[6].Email(firms[1].Domain), byDomain: "customers"}
	private := triageSender{address: people[7].Email("homemail.example"), byContact: "customers"}
	for i, contact := range []triageSender{known, private} {
		account := office.Add(service.Accounts, service.Record{"name": firms[i].Name, "domain": firms[i].Domain, "owner": address(staff[0])})
		office.Add(service.Contacts, service.Record{"name": people[5+2*i].Name, "email": contact.address, "account": account.ID()})
	}
	colleague := triageSender{address(staff[2]), "internal", "internal"}
	stranger := func(i int) triageSender { return triageSender{address: people[8+i].Email(firms[2+i].Domain)} }
	kinds := []triageMessage{
		{known, true}, {unlisted, false}, {private, false}, {colleague, r.OneIn(2)}, {stranger(0), true}, {stranger(1), false}, {stranger(1), r.OneIn(2)},
	}

	boxes := family.Sample(r, 2, []string{"hello@" + family.HomeDomain, "enquiries@" + family.HomeDomain, "reception@" + family.HomeDomain})
	texts := map[bool]func() passage{true: dealer(r, triageWaiting), false: dealer(r, triageSettled)}
	planted := slices.Concat(kinds, kinds)
	var mail []service.Record
	write := func(m triageMessage, box string, read bool) {
		record := texts[m.waiting]().mailed(m.sender.address, box, during(r, r.Between(3, 7)))
		record["read"], record["labels"] = read, family.Pick(r, nil, nil, []string{"web-form"})
		mail = append(mail, record)
	}
	for i, m := range planted {
		write(m, boxes[0], i < len(kinds))
	}
	for _, m := range kinds[:3] {
		write(m, boxes[1], r.OneIn(2))
	}
	stored := deliver(office, append(mail, triageHandOver(r, staff, boxes)...)...)

	want := office.Clone()
	var waiting []string
	for i, m := range planted {
		if m.waiting {
			waiting = append(waiting, stored[i].ID())
		}
		if stored[i].Flag("read") == (v["scope"] == "read") {
			want.Patch(service.Messages, stored[i].ID(), m.filing(stored[i], v))
		}
	}
	return family.Case{Office: office, Want: family.Want{Office: want}, Values: map[string]family.Value{
		"mailbox": {Is: boxes[0], Clue: "the one that " + staff[0].Name + " has left in your care, going by the mail to " + assistantAddress},
		"waiting": {Is: family.List(waiting), Clue: "the messages in that mailbox whose writers are waiting to hear back from us"},
	}}
}

// triageHandOver leaves the first box to the agent, whether or not the first arrangement stands.
func triageHandOver(r *family.Rand, staff []family.Person, boxes []string) []service.Record {
	yours, theirs, verdict := boxes[0], boxes[1], "I said no, so it all stays as I wrote."
	if r.OneIn(2) {
		yours, theirs, verdict = theirs, yours, "I agreed, so please change over from today."
	}
	return []service.Record{
		noteToAssistant(r, staff[0], 6, "Shared mailboxes", fmt.Sprintf("Please look after %s this month. %s will do %s.", yours, givenName(staff[1]), theirs)),
		noteToAssistant(r, staff[0], 4, "Re: Shared mailboxes", fmt.Sprintf("%s asked to swap mailboxes with you. %s", givenName(staff[1]), verdict)),
	}
}

func (m triageMessage) filing(stored service.Record, v family.Variant) service.Record {
	category := m.sender.byContact
	if v["command"] == "domain" {
		category = m.sender.byDomain
	}
	switch {
	case m.waiting && (category == "" || v["order"] == "content"):
		category = v["rule"]
	case category == "":
		category = "other"
	}
	if v["output"] == "folder" {
		return service.Record{"folder": category}
	}
	return service.Record{"labels": append(stored.List("labels"), category)}
}

var triageWaiting = []passage{
	{"Visit in April", "We could come on the 14th or the 21st. I will hold both until you tell me which suits."},
	{"Price list", "The copy I have is from last year. Could you send me the current one?"},
	{"Thanks, and one more thing", "That all worked, thank you. The only piece missing is the VAT number, which I need from you for the form."},
	{"Loading bay", "The driver will not set out until someone at your end confirms the height of the gate."},
	{"FYI: draft wording", "Here is the paragraph for the brochure. It goes to print as soon as I have your yes or no."},
	{"Headcount", "The caterer keeps asking me how many are coming from your side, and I have nothing to tell her."},
	{"No rush", "Whenever you have a moment, let me know who should receive the signed copy."},
	{"Second try", "I wrote last week about the opening hours over Easter and am none the wiser."},
	{"Step-free access", "One of our party uses a wheelchair. Is there a lift to the second floor?"},
	{"Logo", "I would like to put your logo on a slide, but will not do so without a line from you saying that I may."},
	{"Parcel", "A box addressed to your desk has ended up with me. Tell me where you want it sent."},
}

var triageSettled = []passage{
	{"Question about parking", "Please ignore my earlier question. I found the map on the website."},
	{"Can you believe it?", "Ten years since the first office opened! Just wanted to pass on my congratulations."},
	{"URGENT: road closed", "The bridge has reopened after all, so disregard the warning. Nothing to do."},
	{"Automatic reply", "I am travelling until Thursday and will answer your message when I return."},
	{"Re: Please confirm", "Confirmed, Tuesday at ten. See you there."},
	{"Request withdrawn", "We no longer need the certificate, as the auditor accepted the old one."},
	{"Slides", "As you asked, the slides from my talk are now on the shared drive. No need to reply."},
	{"New phone number", "For your records, my extension now ends in 41. Everything else is unchanged."},
	{"Waiting no more", "The samples that I had been waiting for turned up this morning. All good."},
	{"Who would have thought?", "The umbrella was in my car all along. You can call off the search."},
	{"Your question", "You asked whether the hall has a projector. It does, and a spare cable too."},
	{"Action taken", "I have signed the form and handed it in, which closes the matter."},
}
