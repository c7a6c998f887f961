package data

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var bankReconciliation = &family.Family{
	Name: "bank-reconciliation",
	Command: family.Knob{
		{Key: "reference", Alias: "quoted", Says: "matching on the payment reference", Vars: family.Vars{"column": "1"}, Asks: []string{
			"Match each transfer by its reference",
			"Firms sometimes pay for one another, so go by the number that they quote",
			"Go by the reference on each transfer, not the account that it came from",
		}},
		{Key: "account", Alias: "sender", Says: "matching on the payer's account", Vars: family.Vars{"column": "3"}, Asks: []string{
			"Match each transfer by the payer's account",
			"Trust who sent each transfer, whatever they wrote on it",
			"Customers mistype the reference, so ignore it and go by the payer's account",
		}},
	},
	Output: family.Knob{
		{Key: "register", Alias: "inplace", Says: "updating the invoice register", Asks: []string{
			"update the register with the outcome",
			"mark the outcome in invoices.csv itself",
			"nobody reads a separate report, so the findings belong in the register",
		}},
		{Key: "report", Alias: "aside", Says: "writing a separate report", Asks: []string{
			"put the outcome in a separate report",
			"give me the outcome in a new file, and leave invoices.csv alone",
			"the findings go in a report, not in the register, which the auditors have frozen",
		}},
	},
	Order: family.Hidden("net", "gross"),
	Rule:  family.Hidden("1", "2", "3", "4", "5", "6", "7", "8", "9"),
	Scope: family.Knob{
		{Key: "punctual", Alias: "timely", Says: "payments made by the due date", Asks: []string{
			"Count only what was paid by the due date",
			"Disregard anything that arrived after its deadline",
			"Only money that was in by the due date counts, rather than payments of any date",
		}},
		{Key: "all", Alias: "whenever", Says: "payments of any date", Asks: []string{
			"Payments of any date count",
			"I only care whether we have been paid, however late",
			"Do not stop at the due date: count payments of any date",
		}},
	},

	Describe: "Reconcile a bank statement with the open invoices, {{.command}}, counting {{.scope}} and {{.output}}. Use for credit control.",
	Ask: []string{
		"Reconcile our invoices with a bank statement by credit control's rules; {{.output}}. {{.command}}. {{.scope}}.",
		"Which invoices does the bank statement settle? Reconcile them as credit control always does. {{.scope}}. {{.command}}. Also, {{.output}}.",
	},
	Title: "Reconciling invoices with the bank",
	Inputs: []family.Input{
		{Name: "statement", About: "the path of the bank statement"},
		{Name: "recalled", About: "the ids of the transactions whose money the bank took back, separated by spaces"},
	},
	Steps: []family.Step{
		{
			Text: "Take the statement's rows with a positive `amount`, less the recalled ones. A row pays the invoice in `invoices.csv` " +
				"{{if eq .command \"reference\"}}whose four digits stand in its `reference`, however the rest is written{{else}}that has the same `account`{{end}}. Ignore a row that pays no invoice.",
			Script: `awk -F, -v recalled=" $recalled " 'NR > 1 && $5 > 0 && !index(recalled, " " $1 " ") {
  {{if eq .command "reference"}}if (match($4, /[0-9][0-9][0-9][0-9]/)) print "INV-" substr($4, RSTART, 4){{else}}print $3{{end}} "," $2 "," $5 }' "$statement" > /tmp/payments.csv`,
		},
		{
			Text: "Add up each invoice's payments, {{if eq .scope \"all\"}}whatever their dates{{else}}but only those whose `date` is on or before its `due` date{{end}}. What it asks is its `amount`" +
				"{{if eq .order \"net\"}} less its `credit`{{else}} in full, as its `credit` is refunded separately{{end}}. " +
				"Its status is `unpaid` if no payment counts, `short` if they come to more than {{.rule}}.00 below what it asks, and else `paid`.",
			Script: `awk -F, -v OFS=, 'function cents(amount) { return int(amount * 100 + 0.5) }
  NR == FNR { key[NR] = $1; day[NR] = $2; paid[NR] = cents($3); next }
  FNR > 1 {
    received = 0
    for (i in key) if (key[i] == ${{.column}}{{if eq .scope "punctual"}} && day[i] <= $4{{end}}) received += paid[i]
    shortfall = cents($5){{if eq .order "net"}} - cents($6){{end}} - received
    $7 = received == 0 ? "unpaid" : shortfall <= {{.rule}}00 ? "paid" : "short"
  }
  { print }' /tmp/payments.csv invoices.csv > /tmp/reconciled.csv`,
		},
		{
			Text: "{{if eq .output \"register\"}}Put each invoice's status in the `status` column of `invoices.csv`, and change nothing else in it." +
				"{{else}}Write `reconciliation.csv` with the header `invoice,status` and a row for each invoice, in the order of `invoices.csv`, which stays as it is.{{end}} Leave the bank's files alone.",
			Script: `{{if eq .output "register"}}cp /tmp/reconciled.csv invoices.csv{{else}}cut -d, -f1,7 /tmp/reconciled.csv > reconciliation.csv{{end}}`,
		},
	},
	Generate: generateBankFiles,
}

var bankNotices = remarkPool{
	fitting: []string{
		"The sender had no funds to cover this, and we have taken the sum off your balance.",
		"This was credited to you in error and has gone back where it came from.",
		"We first rejected the payer's claim, but have now upheld it and given them their money.",
		"The cheque behind this credit was not honoured, so the credit no longer stands.",
		"Our fraud team has undone this transfer.",
		"At the paying bank's request, and with your consent, the funds have been sent home.",
	},
	decoys: []string{
		"The payer asked us to recall this transfer. We declined, and the matter is closed.",
		"Our earlier letter said that this had bounced. That was wrong: the money is yours.",
		"We have reversed the fee that we charged for handling this payment.",
		"This was held for a fraud check and has been released to you in full.",
		"The remittance slip was returned as undeliverable. The funds are not affected.",
		"The sender has withdrawn their dispute over this payment.",
	},
}

type invoice struct {
	number, cents, credit int
	customer, account     string
	due                   time.Time
}

type transfer struct {
	id, account   string
	quotes, cents int // quotes is an invoice's number, or 0
	date          time.Time
	notice        remark
}

// drawTransfers pays each invoice in full and on time, and then gives most of them a flaw of their own.
func drawTransfers(r *family.Rand, invoices []invoice) []transfer {
	transfers := make([]transfer, len(invoices))
	for i, notice := range bankNotices.draw(r, 2, 3, len(invoices)) {
		bill := invoices[i]
		transfers[i] = transfer{"", bill.account, bill.number, bill.cents - bill.credit, bill.due.AddDate(0, 0, -r.IntN(6)), notice}
	}
	plain := transfers[5:]
	for i := range 8 {
		plain[i].cents -= 100*(i+1) + r.Between(1, 100) // between each two tolerances
	}
	plain[8].date = plain[8].date.AddDate(0, 0, 8)
	plain[9].quotes = 0
	plain[10].account = fmt.Sprint("AC", r.Between(100000, 199999))
	instalment := plain[11]
	instalment.cents /= 3
	plain[11].cents -= instalment.cents
	transfers = append(transfers, instalment)
	for range 5 {
		transfers = append(transfers, transfer{account: family.Pick(r, invoices...).account, cents: -r.Between(900, 40000), date: family.Pick(r, invoices...).due})
	}
	transfers = family.Shuffled(r, transfers)
	slices.SortStableFunc(transfers, func(a, b transfer) int { return a.date.Compare(b.date) })
	for i := range transfers {
		transfers[i].id = fmt.Sprint("T", 501+i)
	}
	return transfers
}

func statementText(r *family.Rand, transfers []transfer) string {
	var rows [][]string
	for _, t := range transfers {
		reference := family.Pick(r, "transfer", "as agreed", "on account")
		if t.quotes != 0 {
			reference = fmt.Sprintf(family.Pick(r, "INV-%d", "inv %d", "Invoice no. %d", "%d thanks"), t.quotes)
		}
		rows = append(rows, row(t.id, t.date.Format(time.DateOnly), t.account, reference, family.Money(t.cents)))
	}
	return family.CSVText(withHeader("id,date,account,reference,amount", rows))
}

func generateBankFiles(r *family.Rand, v family.Variant) family.Case {
	invoices := make([]invoice, 19)
	numbers, accounts := serials(r, r.Between(3000, 9000), len(invoices)), serials(r, r.Between(2000, 9000), len(invoices))
	for i, company := range r.Companies(len(invoices)) {
		invoices[i] = invoice{
			number: numbers[i], cents: r.Between(30000, 400000), customer: company.Name,
			account: fmt.Sprintf("AC%d%d", accounts[i], r.Between(10, 99)), due: family.DaysAgo(r.Between(22, 38)),
		}
	}
	invoices[len(invoices)-1].credit = r.Between(2000, 9000)
	transfers := drawTransfers(r, invoices)

	var notices, recalled []string
	for _, t := range transfers {
		if t.notice.text != "" {
			notices = append(notices, fmt.Sprintf("Re %s: %s", t.id, t.notice.text))
		}
		if t.notice.fits {
			recalled = append(recalled, t.id)
		}
	}
	files := sandbox.Tree{
		"invoices.csv":     {Data: family.CSVText(invoiceRegister(invoices, func(invoice) string { return "open" }))},
		"bank/notices.txt": {Data: strings.Join(notices, "\n\n") + "\n"},
	}
	var downloads []string
	for i, number := range serials(r, 1, 3) {
		downloads = append(downloads, fmt.Sprintf("bank/download-%d.csv", number))
		files[downloads[i]] = sandbox.File{Data: statementText(r, transfers[4*(i%2):len(transfers)-6*(i/2)])}
	}
	return family.Case{
		Files: files,
		Values: map[string]family.Value{
			"statement": {Is: downloads[0], Clue: "the one download in bank/ that is not cut off at either end"},
			"recalled":  {Is: family.List(recalled), Clue: "the transactions whose money, going by the bank's notices, we no longer have"},
		},
		Want: family.Want{Files: reconciled(invoices, transfers, v)},
	}
}

func invoiceRegister(invoices []invoice, status func(invoice) string) family.CSV {
	var rows [][]string
	for _, bill := range invoices {
		rows = append(rows, row(fmt.Sprint("INV-", bill.number), bill.customer, bill.account,
			bill.due.Format(time.DateOnly), family.Money(bill.cents), family.Money(bill.credit), status(bill)))
	}
	return withHeader("invoice,customer,account,due,amount,credit,status", sortRows(rows))
}

func (bill invoice) status(transfers []transfer, v family.Variant) string {
	received, asked := 0, bill.cents
	for _, t := range transfers {
		matches := t.quotes == bill.number
		if v["command"] == "account" {
			matches = t.account == bill.account
		}
		if matches && t.cents > 0 && !t.notice.fits && (v["scope"] == "all" || !t.date.After(bill.due)) {
			received += t.cents
		}
	}
	if v["order"] == "net" {
		asked -= bill.credit
	}
	switch {
	case received == 0:
		return "unpaid"
	case asked-received <= 100*v.Int("rule"):
		return "paid"
	}
	return "short"
}

func reconciled(invoices []invoice, transfers []transfer, v family.Variant) map[string]family.Check {
	register := invoiceRegister(invoices, func(bill invoice) string { return bill.status(transfers, v) })
	if v["output"] == "register" {
		return map[string]family.Check{"invoices.csv": register}
	}
	var report family.CSV
	for _, cells := range register {
		report = append(report, row(cells[0], cells[len(cells)-1]))
	}
	return map[string]family.Check{"reconciliation.csv": report}
}
