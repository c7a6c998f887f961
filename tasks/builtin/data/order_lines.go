package data

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var orderLines = &family.Family{
	Name: "order-lines",
	Command: family.Knob{
		{Key: "shipping", Alias: "destination", Says: "with the shipping country", Asks: []string{
			"Each row should have the shipping country",
			"Each row should say which country the parcel went to",
			"Place each sale by its shipping address, not its billing address",
		}},
		{Key: "billing", Alias: "payer", Says: "with the billing country", Asks: []string{
			"Each row should have the billing country",
			"Each row should say which country the invoice was addressed to",
			"Never mind the shipping address: place each sale by the billing one",
		}},
	},
	Output: family.Knob{
		{Key: "csv", Alias: "sheet", Says: "into a CSV file", Asks: []string{
			"the analyst wants CSV",
			"the analyst works in a spreadsheet",
			"the importer takes CSV, and no JSON Lines",
		}},
		{Key: "jsonl", Alias: "stream", Says: "into a JSON Lines file", Asks: []string{
			"the analyst wants JSON Lines",
			"the loader parses each row as an object with named fields",
			"the importer cannot take CSV, only JSON Lines",
		}},
	},
	Order: family.Hidden("item", "order"),
	Rule:  family.Hidden("OL", "LN", "ITM", "ROW", "POS", "SL", "DET", "ART", "REC"),
	Scope: family.Knob{
		{Key: "expanded", Alias: "parts", Says: "breaking bundles into their components", Asks: []string{
			"Break each bundle into its components",
			"A gift set should appear as the separate things inside it",
			"No bundle is to be kept whole, as we want its components",
		}},
		{Key: "whole", Alias: "sold", Says: "keeping bundles whole", Asks: []string{
			"Keep each bundle whole",
			"A gift set should appear once, under its own code",
			"We want each bundle whole, not broken into its components",
		}},
	},

	Describe: "Flatten a shop export's nested orders {{.output}} of order lines, {{.command}}, {{.scope}}. Use to prepare orders for analysis.",
	Ask: []string{
		"Flatten the nested orders of a shop export under exports/ by the data team's conventions; {{.output}}. {{.command}}. {{.scope}}.",
		"The shop's orders in exports/ are too nested to analyse. Flatten one export in our usual way. {{.scope}}. {{.command}}. Bear in mind that {{.output}}.",
	},
	Title:  "Flattening shop orders",
	Inputs: []family.Input{{Name: "batch", About: "the name of the export's folder under `exports`"}},
	Steps: []family.Step{
		{
			Text: "Read the `orders` of every `page-*.json` in `exports/BATCH`, and leave out those whose `state` is `cancelled`. An item whose `sku` is null cannot be loaded: " +
				`{{if eq .order "item"}}leave out that item and keep the rest of its order{{else}}leave out the whole of its order{{end}}.`,
			Script: `jq -s '[.[].orders[] | select(.state != "cancelled")
  | {{if eq .order "item"}}.items |= map(select(.sku != null)){{else}}select(all(.items[]; .sku != null)){{end}}]' "exports/$batch"/page-*.json > /tmp/orders.json`,
		},
		{
			Text: "Each item is one line, with its `sku` and `quantity`. {{if eq .scope \"whole\"}}That holds for a bundle too: ignore its `components`." +
				"{{else}}A bundle, which is an item with `components`, is instead a line for each component in turn, with the component's `sku`, and its `quantity` times the bundle's.{{end}}",
			Script: `jq 'map(.lines = [.items[]{{if eq .scope "expanded"}}
  | if .components then .quantity as $sets | .components[] | .quantity *= $sets else . end{{end}} | {sku, quantity}])' /tmp/orders.json > /tmp/lined.json`,
		},
		{
			Text: "Sort the orders by `id`, and number the lines of each from 1 as they come. A line's `ref` is `{{.rule}}-ID-NUMBER`, such as `{{.rule}}-1234-2`. " +
				"Its `country` is that of the order's `{{.command}}` address. Where that address is null, use the other one.",
			Script: `jq -c 'sort_by(.id)[] | .id as $id | (.addresses | .{{.command}} // .{{if eq .command "shipping"}}billing{{else}}shipping{{end}}).country as $country
  | .lines | to_entries[] | {ref: "{{.rule}}-\($id)-\(.key + 1)", country: $country} + .value' /tmp/lined.json > /tmp/lines.jsonl`,
		},
		{
			Text: "Write the lines in that order to `flat/BATCH.{{.output}}`, {{if eq .output \"csv\"}}under the header `ref,country,sku,quantity`" +
				"{{else}}one object to a line, with just the keys `ref`, `country`, `sku` and `quantity`, which is a number{{end}}. Leave the exports as they are.",
			Script: `mkdir -p flat
{{if eq .output "csv"}}{ echo ref,country,sku,quantity; jq -r '[.ref, .country, .sku, .quantity] | @csv' /tmp/lines.jsonl; } > "flat/$batch.csv"
{{- else}}cp /tmp/lines.jsonl "flat/$batch.jsonl"{{end}}`,
		},
	},
	Generate: generateExports,
}

type shopOrder struct {
	ID        int                 `json:"id"`
	State     string              `json:"state"`
	Customer  string              `json:"customer"`
	Addresses map[string]*address `json:"addresses"`
	Items     []shopItem          `json:"items"`
}

type address struct {
	City    string `json:"city"`
	Country string `json:"country"`
}

type shopItem struct {
	SKU        *string    `json:"sku"`
	Quantity   int        `json:"quantity"`
	Components []shopItem `json:"components,omitempty"`
}

func (i shopItem) lacksSKU() bool { return i.SKU == nil }

var addresses = []address{{"Lyon", "FR"}, {"Porto", "PT"}, {"Ghent", "BE"}, {"Graz", "AT"}, {"Turku", "FI"}, {"Cork", "IE"}}

func drawItems(r *family.Rand, n int) []shopItem {
	items := make([]shopItem, n)
	for i, sku := range family.Sample(r, n, []string{"MUG-01", "TEA-14", "TIN-03", "POT-22", "JAM-08", "CUP-05", "TRAY-11"}) {
		items[i] = shopItem{SKU: &sku, Quantity: r.Between(1, 4)}
	}
	return items
}

func drawShopOrders(r *family.Rand, firstID, n int) []shopOrder {
	orders, ids := make([]shopOrder, n), serials(r, firstID, n)
	for i, customer := range r.People(n) {
		home := family.Pick(r, addresses...)
		orders[i] = shopOrder{ids[i], "paid", customer.Name, map[string]*address{"billing": &home, "shipping": &home}, drawItems(r, r.Between(1, 3))}
	}
	// Each of these goes to an order of its own, so that no knob can hide another's effect.
	apart := family.Sample(r, 2, addresses)
	orders[0].Addresses = map[string]*address{"billing": &apart[0], "shipping": &apart[1]}
	orders[1].Addresses["shipping"] = nil
	orders[2].Addresses["billing"] = nil
	orders[3].State = "cancelled"
	orders[4].Items = slices.Insert(orders[4].Items, 0, shopItem{Quantity: 1})
	for i := 5; i < 7; i++ {
		bundle := shopItem{new(fmt.Sprint("SET-", r.Between(10, 99))), r.Between(2, 3), drawItems(r, 2)}
		orders[i].Items = family.Shuffled(r, append(orders[i].Items, bundle))
	}
	return family.Shuffled(r, orders)
}

func generateExports(r *family.Rand, v family.Variant) family.Case {
	const batches, pages, perPage = 4, 3, 4
	world := family.Case{Files: sandbox.Tree{}}
	newest, firstID, wanted := r.Between(1, 20), r.Between(2000, 8000), r.Between(1, 2)
	for age := range batches {
		batch, orders := family.DaysAgo(newest+7*age).Format(time.DateOnly), drawShopOrders(r, firstID-50*age, pages*perPage)
		fetched := slices.Collect(slices.Chunk(orders, perPage))
		// The newest export lacks an order, which only counting shows. Any other after the wanted one lacks a page.
		switch {
		case age == wanted:
			world.Values = map[string]family.Value{"batch": {Is: batch, Clue: "the newest export that holds all the orders that its manifest promises"}}
			world.Want = flatOrders(orders, "flat/"+batch+"."+v["output"], v)
		case age == 0:
			fetched[1] = fetched[1][1:]
		case age < wanted:
			fetched = fetched[:pages-1]
		}
		world.Files["exports/"+batch+"/manifest.json"] = sandbox.File{Data: family.JSONText(map[string]int{"pages": pages, "orders": len(orders)})}
		for i, page := range fetched {
			world.Files[fmt.Sprintf("exports/%s/page-%d.json", batch, i+1)] = sandbox.File{Data: family.JSONLines([]map[string]any{{"page": i + 1, "orders": page}})}
		}
	}
	return world
}

func (o shopOrder) lines(v family.Variant) []shopItem {
	if o.State == "cancelled" || v["order"] == "order" && slices.ContainsFunc(o.Items, shopItem.lacksSKU) {
		return nil
	}
	var lines []shopItem
	for _, item := range o.Items {
		if item.Components == nil || v["scope"] == "whole" {
			lines = append(lines, item)
			continue
		}
		for _, part := range item.Components {
			lines = append(lines, shopItem{SKU: part.SKU, Quantity: part.Quantity * item.Quantity})
		}
	}
	return slices.DeleteFunc(lines, shopItem.lacksSKU)
}

func flatOrders(orders []shopOrder, file string, v family.Variant) family.Want {
	var rows [][]string
	var objects []map[string]any
	for _, o := range slices.SortedFunc(slices.Values(orders), func(a, b shopOrder) int { return a.ID - b.ID }) {
		country := cmp.Or(o.Addresses[v["command"]], o.Addresses["billing"], o.Addresses["shipping"]).Country
		for i, line := range o.lines(v) {
			ref := fmt.Sprintf("%s-%d-%d", v["rule"], o.ID, i+1)
			rows = append(rows, row(ref, country, *line.SKU, line.Quantity))
			objects = append(objects, map[string]any{"ref": ref, "country": country, "sku": *line.SKU, "quantity": line.Quantity})
		}
	}
	if v["output"] == "csv" {
		return family.Want{Files: map[string]family.Check{file: withHeader("ref,country,sku,quantity", rows)}}
	}
	return family.Want{Probes: []family.Probe{{
		Name: "each line of " + file, Script: `jq -Rn '[inputs | select(. != "") | fromjson]' ` + file, Stdout: family.JSON{Value: objects},
	}}}
}
