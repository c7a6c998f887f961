package data

import (
	"fmt"
	"maps"
	"slices"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var ledgerTotals = &family.Family{
	Name: "ledger-totals",
	Command: family.Knob{
		{Key: "settlement", Alias: "cleared", Says: "by settlement date", Vars: family.Vars{"date": "settled", "column": "3"}, Asks: []string{
			"Go by each entry's settlement date",
			"What matters is the day that the money really moved",
			"Count an entry in the month of its settlement, not of its booking",
		}},
		{Key: "booking", Alias: "entered", Says: "by booking date", Vars: family.Vars{"date": "booked", "column": "2"}, Asks: []string{
			"Go by each entry's booking date",
			"What matters is the day that we recorded each entry",
			"It is not settlement but booking that decides an entry's month",
		}},
	},
	Output: family.Knob{
		{Key: "csv", Alias: "sheet", Says: "as a CSV table", Asks: []string{
			"she wants it in CSV",
			"she will open it in a spreadsheet",
			"she has no use for JSON, so make it CSV",
		}},
		{Key: "json", Alias: "feed", Says: "as a JSON document", Asks: []string{
			"she wants it in JSON",
			"it goes straight into a JavaScript chart",
			"her dashboard parses JSON, and cannot take CSV",
		}},
	},
	Order: family.Hidden("first", "last"),
	Rule:  family.Hidden("10", "15", "20", "25", "30", "35", "40", "45", "50"),
	Scope: family.Knob{
		{Key: "refund", Alias: "returned", Says: "refunds", Asks: []string{
			"our refunds",
			"what we chose to pay back to customers",
			"our refunds, leaving chargebacks aside",
		}},
		{Key: "chargeback", Alias: "disputed", Says: "chargebacks", Asks: []string{
			"our chargebacks",
			"what card issuers clawed back in disputes",
			"our chargebacks rather than our refunds",
		}},
	},

	Describe: "Total one month's {{.scope}} for each region from the payments ledger, {{.command}}, {{.output}}. Use for month-end finance reports.",
	Ask: []string{
		"Our controller needs a month's regional totals of {{.scope}}, from the payments ledger; {{.output}}. {{.command}}. Follow the finance team's conventions.",
		"Month end again. From the payments ledger, add up {{.scope}}, region by region, the way that finance always does. {{.command}}. It is for the controller: {{.output}}.",
	},
	Title:  "Monthly {{.scope}} totals",
	Inputs: []family.Input{{Name: "month", About: "the month to report, as YYYY-MM"}},
	Steps: []family.Step{
		{
			Text:   "The export repeats an entry when it is amended. Before anything else, keep only the {{.order}} row of each `id` in `ledger.csv`.",
			Script: `tail -n +2 ledger.csv {{if eq .order "last"}}| tac {{end}}| awk -F, '!seen[$1]++' > /tmp/entries.csv`,
		},
		{
			Text: "Take the rows of kind `{{.scope}}` whose `{{.date}}` date lies in the month. " +
				"An amount below {{.rule}}.00 is immaterial and is left out. Sum the rest by region.",
			Script: `awk -F, -v month="$month" '$4 == "{{.scope}}" && index(${{.column}}, month) == 1 && $6 >= {{.rule}} { sum[$5] += $6 }
  END { for (region in sum) printf "%s,%.2f\n", region, sum[region] }' /tmp/entries.csv | sort > /tmp/totals.csv`,
		},
		{
			Text: `{{if eq .output "csv"}}Write reports/MONTH.csv with the header region,total and a row for each region that has entries, in alphabetical order, with two decimals.
{{- else}}Write reports/MONTH.json: one object that maps each region that has entries to its total, as a number.{{end}} Leave the ledger as it is.`,
			Script: `mkdir -p reports
{{if eq .output "csv"}}{ echo region,total; cat /tmp/totals.csv; } > "reports/$month.csv"
{{- else}}jq -Rn '[inputs | split(",") | {(.[0]): (.[1] | tonumber)}] | add' /tmp/totals.csv > "reports/$month.json"{{end}}`,
		},
	},
	Generate: generateLedger,
}

type ledgerEntry struct {
	id, kind, region string
	dates            map[string]string
	cents            int
}

func generateLedger(r *family.Rand, v family.Variant) family.Case {
	month := family.DaysAgo(15).AddDate(0, -r.Between(2, 9), 0)
	var entries []ledgerEntry
	add := func(kind string, day, cents int) ledgerEntry {
		booked := month.AddDate(0, 0, day)
		entries = append(entries, ledgerEntry{
			id: fmt.Sprintf("TX%d", 40000+7*len(entries)), kind: kind, cents: cents,
			region: family.Pick(r, "americas", "apac", "benelux", "iberia", "nordics"),
			dates:  map[string]string{"booked": booked.Format("2006-01-02"), "settled": booked.AddDate(0, 0, 3).Format("2006-01-02")},
		})
		return entries[len(entries)-1]
	}
	for range r.Between(60, 90) {
		add(family.Pick(r, "sale", "sale", "fee", "refund", "chargeback"), r.Between(-35, 65), r.Between(300, 60000))
	}
	// Planted, so that every knob changes the result: an amount between each two floors, an entry that
	// settles across the month's start, and an amendment.
	for _, kind := range []string{"refund", "chargeback"} {
		for floor := 1000; floor < 5000; floor += 500 {
			add(kind, r.Between(0, 20), floor+r.IntN(500))
		}
		add(kind, -2, r.Between(6000, 9000))
		amended := add(kind, r.Between(0, 20), r.Between(6000, 9000))
		amended.cents += r.Between(100, 900)
		entries = append(entries, amended)
	}
	entries = family.Shuffled(r, entries)

	rows := [][]string{{"id", "booked", "settled", "kind", "region", "amount"}}
	for _, e := range entries {
		rows = append(rows, []string{e.id, e.dates["booked"], e.dates["settled"], e.kind, e.region, family.Money(e.cents)})
	}
	name := month.Format("2006-01")
	closing := fmt.Sprintf("month,status\n%s,signed off\n%s,signed off\n%s,in review\n",
		month.AddDate(0, -1, 0).Format("2006-01"), name, month.AddDate(0, 1, 0).Format("2006-01"))
	return family.Case{
		Files:  sandbox.Tree{"ledger.csv": {Data: family.CSVText(rows)}, "close-status.csv": {Data: closing}},
		Values: map[string]family.Value{"month": {Is: name, Clue: "the latest one whose close is final"}},
		Want:   family.Want{Files: map[string]family.Check{"reports/" + name + "." + v["output"]: ledgerReport(entries, name, v)}},
	}
}

func ledgerReport(entries []ledgerEntry, month string, v family.Variant) family.Check {
	kept := map[string]ledgerEntry{}
	for _, e := range entries {
		if _, seen := kept[e.id]; !seen || v["order"] == "last" {
			kept[e.id] = e
		}
	}
	cents := map[string]int{}
	for _, e := range kept {
		if e.kind == v["scope"] && e.dates[v["date"]][:7] == month && e.cents >= 100*v.Int("rule") {
			cents[e.region] += e.cents
		}
	}
	table, object := family.CSV{{"region", "total"}}, map[string]float64{}
	for _, region := range slices.Sorted(maps.Keys(cents)) {
		table = append(table, []string{region, family.Money(cents[region])})
		object[region] = float64(cents[region]) / 100
	}
	if v["output"] == "csv" {
		return table
	}
	return family.JSON{Value: object}
}
