package office

import (
	"fmt"
	"slices"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var invoiceApprovals = &family.Family{
	Name: "invoice-approvals",
	Command: family.Knob{
		{Key: "requester", Alias: "buyer", Says: "the purchase order's requester", Asks: []string{
			"Normally the requester signs it off",
			"Normally the colleague who asked for the thing signs it off",
			"As a rule it is for the requester to say yes, not for the team lead",
		}},
		{Key: "lead", Alias: "budget", Says: "the lead of the team that pays", Asks: []string{
			"Normally the lead of the paying team signs it off",
			"Normally the head of the department whose budget is charged signs it off",
			"As a rule it is not for the requester to say yes, but for the lead of the paying team",
		}},
	},
	Output: family.Knob{
		{Key: "mail", Alias: "forward", Says: "by forwarding the mail", Asks: []string{
			"Forwarding each by mail is the way to do it",
			"Each one should land in its approver's inbox",
			"Approvers never look at tickets, so it has to go by mail",
		}},
		{Key: "ticket", Alias: "helpdesk", Says: "by opening a ticket", Asks: []string{
			"Raise a ticket for each",
			"Each one should become an assigned item whose status we can track",
			"Use tickets for this, since mail gets lost",
		}},
	},
	Order: family.Hidden("amount", "delivery"),
	Rule:  family.Hidden("1000", "1500", "2000", "2500", "3000", "3500", "4000", "4500", "5000"),
	Scope: family.Knob{
		{Key: "goods", Alias: "wares", Says: "goods", Asks: []string{
			"goods",
			"physical things that we bought",
			"goods, leaving services aside",
		}},
		{Key: "services", Alias: "labour", Says: "services", Asks: []string{
			"services",
			"work that others did for us",
			"services rather than goods",
		}},
	},

	Describe: "Ask {{.command}} for approval of suppliers' invoices for {{.scope}}, {{.output}}. Use to clear the accounts payable inbox.",
	Ask: []string{
		"Invoices have come in. Get approval under way for those that cover {{.scope}}, with finance's usual checks and limits. {{.command}}. {{.output}}.",
		"Please pass on for approval the suppliers' invoices for {{.scope}}. {{.output}}. {{.command}}. Finance's own rules apply.",
	},
	Title:  "Approval of invoices for {{.scope}}",
	Inputs: []family.Input{{Name: "signer", About: "the address of the person who signs for large invoices"}},
	Steps: []family.Step{
		{
			Text: "An invoice is a message in the folder `inbox` whose subject starts with `Invoice`. Its body has a purchase order's number and an amount in EUR. " +
				"Look the order up in `/purchasing/orders`, and keep the invoices whose order is of the kind `{{.scope}}`.",
			Script: shellList + shellCreate + shellUpdate + `list '/purchasing/orders?kind={{.scope}}' > /tmp/orders.json
list '/mail/messages?folder=inbox' | jq --slurpfile orders /tmp/orders.json '
  INDEX($orders[0][]; .id) as $by_id | .[] | select(.subject | startswith("Invoice"))
  | .order = $by_id[.body | scan("PO-[0-9]+")] | select(.order)
  | .amount = (.body | capture("EUR (?<sum>[0-9]+[.][0-9]+)").sum | tonumber)' > /tmp/invoices.json`,
		},
		{
			Text: "Hold back an invoice {{if eq .order \"amount\"}}whose amount is above its order's, whether or not that was delivered" +
				"{{else}}whose order is not yet `delivered`, whatever the amounts{{end}}: set `flagged` on its message, which stays in the inbox and goes to nobody.",
			Script: `held='{{if eq .order "amount"}}.amount > .order.amount{{else}}.order.delivered | not{{end}}'
jq "select($held) | {id, flagged: true}" /tmp/invoices.json | update /mail/messages
jq "select($held | not)" /tmp/invoices.json > /tmp/cleared.json`,
		},
		{
			Text: "The approver of an invoice of EUR {{.rule}} or more is the signer alone. That of a smaller one is " +
				"{{if eq .command \"requester\"}}its order's `requester`{{else}}the `team lead`, in the directory, of its order's `team`{{end}}.",
			Script: `{{if eq .command "lead"}}leads=$(list '/directory/people?role=team+lead' | jq 'INDEX(.team)')
{{end}}jq --arg signer "$signer" {{if eq .command "lead"}}--argjson leads "$leads" {{end}}\
  '.approver = (if .amount >= {{.rule}} then $signer else {{if eq .command "lead"}}$leads[.order.team].email{{else}}.order.requester{{end}} end)' /tmp/cleared.json > /tmp/routed.json`,
		},
		{
			Text: "For each invoice that is not held, {{if eq .output \"mail\"}}send a mail to the approver's address, without copies, whose subject is the invoice's with `Fwd: ` before it" +
				"{{else}}open a ticket in the queue `approvals`, of normal priority and without labels, with the approver's address as `assignee` and the invoice's subject as `title`{{end}}. " +
				"Its body must quote the invoice's body whole. Then move the invoice's message to the folder `approval`, and change nothing else.",
			Script: `jq '{ {{- if eq .output "mail"}}to: [.approver], subject: "Fwd: \(.subject)"{{else}}queue: "approvals", assignee: .approver, title: .subject{{end}}, body: "Please approve this invoice.\n\n\(.body)"}' /tmp/routed.json |
  create {{if eq .output "mail"}}/mail/outbox{{else}}/tickets/issues{{end}}
jq '{id, folder: "approval"}' /tmp/routed.json | update /mail/messages`,
		},
	},
	Generate: generateInvoices,
}

var invoiceOrders = service.Collection{
	Path: "/purchasing/orders", About: "Purchase orders, each charged to a team's budget; amounts are in EUR", Prefix: "PO", ReadOnly: true,
	Blank: service.Record{"supplier": "", "item": "", "kind": "", "requester": "", "team": "", "amount": 0, "delivered": true},
}

type invoice struct {
	kind                    string
	cents                   int
	overbilled, undelivered bool
	approvers               map[string]string // by the command that makes them so
}

func generateInvoices(r *family.Rand, v family.Variant) family.Case {
	office, people, suppliers := newOffice(invoiceOrders), r.People(13), r.Companies(7)
	teams := []string{"marketing", "operations", "research"}
	for i, team := range teams {
		hire(r, office, team, people[3*i:3*i+3])
	}
	hire(r, office, "finance", people[9:])
	addNoise(r, office, people, service.Events, service.Issues)

	invoices := family.Shuffled(r, append(plantedInvoices(r, "goods"), plantedInvoices(r, "services")...))
	var mail, others []service.Record
	for i, bill := range invoices {
		team, supplier := r.IntN(len(teams)), family.Pick(r, suppliers...)
		requester, ordered := address(people[3*team+r.Between(1, 2)]), bill.cents+family.Pick(r, 0, 0, 2500)
		if bill.overbilled {
			ordered = bill.cents - r.Between(1000, 9000)
		}
		invoices[i].approvers = map[string]string{"requester": requester, "lead": address(people[3*team])}
		order := office.Add(invoiceOrders, service.Record{
			"supplier": supplier.Name, "item": family.Pick(r, invoiceItems[bill.kind]...), "kind": bill.kind,
			"requester": requester, "team": teams[team], "amount": float64(ordered) / 100, "delivered": !bill.undelivered,
		})
		write := func(subject, wording string, daysAgo int) service.Record {
			text := passage{subject, fmt.Sprintf(wording, order.ID(), family.Money(bill.cents))}
			return text.mailed("billing@"+supplier.Domain, "payables@"+family.HomeDomain, during(r, daysAgo))
		}
		mail = append(mail, write(fmt.Sprintf("Invoice %d from %s", 7100+13*i, supplier.Name), family.Pick(r, invoiceWordings...), r.Between(3, 7)))
		if i%6 == 0 {
			others = append(others, write("Order confirmation", "We have your order %s and expect to invoice EUR %s. This is not a request for payment.", 12))
		}
	}
	signer, notes := invoiceSigner(r, people[9:])
	stored := deliver(office, slices.Concat(mail, others, notes)...)

	want := office.Clone()
	for i, bill := range invoices {
		if bill.kind == v["scope"] {
			bill.route(want, stored[i], signer, v)
		}
	}
	return family.Case{Office: office, Want: family.Want{Office: want}, Values: map[string]family.Value{
		"signer": {Is: signer, Clue: "whoever signs for large invoices today, 16 March 2026, going by what finance has written"},
	}}
}

// plantedInvoices has one below every limit, one between each two, one above them all, and one that fails each check.
func plantedInvoices(r *family.Rand, kind string) []invoice {
	invoices := []invoice{{kind: kind, cents: r.Between(20000, 600000), overbilled: true}, {kind: kind, cents: r.Between(20000, 600000), undelivered: true}}
	for euros := 500; euros <= 5000; euros += 500 {
		invoices = append(invoices, invoice{kind: kind, cents: 100*euros + family.Pick(r, 0, r.IntN(50000), r.IntN(50000))})
	}
	return invoices
}

// invoiceSigner returns who has the authority today, and the mail that tells.
func invoiceSigner(r *family.Rand, finance []family.Person) (string, []service.Record) {
	signer, until := finance[1], "Friday 13 March"
	if r.OneIn(2) {
		signer, until = finance[2], "Wednesday 18 March"
	}
	return address(signer), []service.Record{
		noteToAssistant(r, finance[0], 10, "Signing authority", "I am on leave for the rest of March. "+givenName(finance[1])+" signs for large invoices in my place."),
		noteToAssistant(r, finance[1], 6, "Re: Signing authority", "I am with the auditors from tomorrow to "+until+". For those days only, "+givenName(finance[2])+" has the pen."),
		noteToAssistant(r, finance[3], 3, "Re: Signing authority", "A word in advance: large invoices will come to me once the second quarter begins in April."),
	}
}

func (bill invoice) route(want *service.State, message service.Record, signer string, v family.Variant) {
	if v["order"] == "amount" && bill.overbilled || v["order"] == "delivery" && bill.undelivered {
		want.Patch(service.Messages, message.ID(), service.Record{"flagged": true})
		return
	}
	approver := bill.approvers[v["command"]]
	if bill.cents >= 100*v.Int("rule") {
		approver = signer
	}
	subject, quoted, free := message.Text("subject"), service.Mentions{message.Text("body")}, service.Mentions{}
	if v["output"] == "mail" {
		want.Add(service.Outbox, service.Record{"to": []string{approver}, "subject": "Fwd: " + subject, "body": quoted, "in_reply_to": free})
	} else {
		want.Add(service.Issues, service.Record{
			"queue": "approvals", "assignee": approver, "title": subject, "body": quoted, "reporter": free, "opened": free, "updated": free,
		})
	}
	want.Patch(service.Messages, message.ID(), service.Record{"folder": "approval"})
}

var (
	invoiceItems = map[string][]string{
		"goods":    {"Desk chairs", "Monitors", "Packing boxes", "Shelving", "Printer toner", "Safety boots"},
		"services": {"Translation", "Legal advice", "Deep cleaning", "First-aid course", "Lift maintenance", "Photography"},
	}
	invoiceWordings = []string{
		"Against your order %s we bill EUR %s, payable in 30 days.",
		"EUR %[2]s is now due. Please quote %[1]s with your payment.",
		"Thank you for your business. Your reference: %s. Total with tax: EUR %s.",
	}
)
