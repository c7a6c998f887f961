package data

import (
	"fmt"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var stockReorder = &family.Family{
	Name: "stock-reorder",
	Command: family.Knob{
		{Key: "book", Alias: "computed", Says: "from book quantities", Asks: []string{
			"Go by the book quantities",
			"Go by the running balance that the system keeps, whatever the last physical check found",
			"The last stocktake was rushed, so trust the book figures instead",
		}},
		{Key: "counted", Alias: "shelf", Says: "from stocktake quantities", Asks: []string{
			"Go by the stocktake quantities",
			"Go by what staff really found on the shelves when they last went round",
			"Trust the stocktake, not the book figures, which have drifted",
		}},
	},
	Output: family.Knob{
		{Key: "combined", Alias: "single", Says: "as one combined list", Asks: []string{
			"the buyer wants a combined list",
			"the buyer will upload it in a single go, so do not split it up",
			"the buyer wants a combined list, not a file for each supplier",
		}},
		{Key: "split", Alias: "separate", Says: "as a file for each supplier", Asks: []string{
			"the buyer wants a file for each supplier",
			"every vendor gets its own attachment, and must not see the others' lines",
			"a combined list is no use to the buyer, who needs a file for each supplier",
		}},
	},
	Order: family.Hidden("before", "after"),
	Rule:  family.Hidden("10", "11", "12", "13", "14", "15", "16", "17", "18"),
	Scope: family.Knob{
		{Key: "chilled", Alias: "fridge", Says: "chilled goods", Asks: []string{
			"the chilled products",
			"whatever has to be kept refrigerated",
			"the chilled products, leaving the ambient aisles aside",
		}},
		{Key: "ambient", Alias: "pantry", Says: "ambient goods", Asks: []string{
			"the ambient products",
			"whatever keeps at room temperature",
			"the ambient lines rather than the chilled ones",
		}},
	},

	Describe: "Work out which {{.scope}} a depot must reorder, {{.command}} in the database, {{.output}}. Use for purchasing runs.",
	Ask: []string{
		"A depot is running low. From stock.db, work out what to reorder, for {{.scope}}; {{.output}}. {{.command}}. Follow purchasing's usual method.",
		"Please do the reorder run in stock.db for {{.scope}}, as purchasing always does it. {{.command}}. As for the result, {{.output}}.",
	},
	Title: "Reordering {{.scope}} stock",
	Inputs: []family.Input{
		{Name: "depot", About: "the depot's name, as the `stock` table has it"},
		{Name: "delisted", About: "the SKUs that are never to be bought again, separated by spaces"},
	},
	Steps: []family.Step{
		{
			Text: "In `stock.db`, take the `products` whose `storage` is `{{.scope}}`, less the delisted ones. A product's level is the `{{.command}}` column of its `stock` row at the depot. " +
				"Its incoming units are the sum of its `purchases` for that depot whose `state` is `open`. Its floor is {{.rule}} times its `daily_use` there. Change nothing in the database.",
			Script: `cat > /tmp/reorder.sql <<SQL
CREATE TEMP TABLE position AS
SELECT supplier, sku, pack, {{.command}} AS level, {{.rule}} * daily_use AS floor,
  (SELECT coalesce(sum(units), 0) FROM purchases p WHERE p.sku = s.sku AND p.depot = s.depot AND state = 'open') AS incoming
FROM stock s JOIN products USING (sku)
WHERE depot = '$depot' AND storage = '{{.scope}}' AND instr(' $delisted ', ' ' || sku || ' ') = 0;
SQL`,
		},
		{
			Text: `Reorder a product when its level {{if eq .order "before"}}plus its incoming units{{else}}alone, without its incoming units,{{end}} is strictly below its floor. ` +
				"The units to buy are twice the floor, less the level and the incoming units, rounded up to a multiple of `pack`. Leave out a product for which that is not above zero.",
			Script: `cat >> /tmp/reorder.sql <<'SQL'
SELECT supplier, sku, (2 * floor - level - incoming + pack - 1) / pack * pack AS units FROM position
WHERE level{{if eq .order "before"}} + incoming{{end}} < floor AND units > 0 ORDER BY sku;
SQL
sqlite3 -separator , stock.db < /tmp/reorder.sql > /tmp/reorder.csv`,
		},
		{
			Text: "{{if eq .output \"combined\"}}Write `reorder/DEPOT.csv` with the header `supplier,sku,units`" +
				"{{else}}For each supplier with something to buy, write `reorder/DEPOT-SUPPLIER.csv`, with the supplier spelt as in `products`. It has the header `sku,units`{{end}}" +
				" and a row for each product, in order of SKU. Put nothing else in `reorder`.",
			Script: `mkdir -p reorder
{{if eq .output "combined"}}{ echo supplier,sku,units; cat /tmp/reorder.csv; } > "reorder/$depot.csv"
{{- else}}awk -F, -v depot="$depot" '{ file = "reorder/" depot "-" $1 ".csv" }
  !seen[$1]++ { print "sku,units" > file }
  { print $2 "," $3 > file }' /tmp/reorder.csv{{end}}`,
		},
	},
	Generate: generateStock,
}

var buyerNotes = remarkPool{
	fitting: []string{
		"Sell through what is left and let the slot go to something else.",
		"The range review went against this one. No further orders.",
		"The maker has shut the line for good and we will not seek another source.",
		"Last delivery was the final one; we are moving customers to other products.",
		"We meant to keep it, but the board has now dropped it from the catalogue.",
		"Too much waste. Once the shelf is empty it stays empty.",
		"Our only customer for it has left, so we have stopped carrying it.",
	},
	decoys: []string{
		"Was down to be discontinued, but won a reprieve at the range review.",
		"The old label is discontinued; same product and code, order as usual.",
		"A rival has delisted it, so expect more demand here.",
		"Do not order by phone any more, the supplier wants everything in writing.",
		"Dropped last spring, brought back in autumn and here to stay.",
		"The promotion has ended for good. Back to the normal price.",
		"Never let this one run out again.",
		"Sales asked whether we would stop carrying it. We will not.",
	},
}

// groceries alternate between the two kinds of storage.
var groceries = strings.Split("Butter,Rice,Yoghurt,Flour,Cheddar,Lentils,Cream,Oats,Tofu,Honey,Milk,Pasta,"+
	"Ham,Tea,Feta,Sugar,Hummus,Salt,Kefir,Coffee,Fresh salmon,Vinegar,Ricotta,Crackers", ",")

type stockLine struct {
	sku, storage, supplier   string
	pack, dailyUse, incoming int
	levels                   map[string]int
	note                     remark
}

func drawStockLines(r *family.Rand) []stockLine {
	suppliers, numbers := r.Companies(4), serials(r, r.Between(1000, 9000), len(groceries))
	lines := make([]stockLine, len(groceries))
	for i, note := range buyerNotes.draw(r, 4, 6, len(lines)) {
		use := r.Between(2, 14)
		book := use * r.Between(4, 26)
		if note.text != "" {
			book = use * r.Between(4, 8) // low, so that misreading the note shows
		}
		lines[i] = stockLine{
			sku: fmt.Sprint("P", numbers[i]), storage: []string{"chilled", "ambient"}[i%2], note: note,
			supplier: strings.TrimSuffix(family.Pick(r, suppliers...).Domain, ".example"),
			pack:     family.Pick(r, 6, 10, 12, 24), dailyUse: use, incoming: family.Pick(r, 0, 0, use),
			levels: map[string]int{"book": book, "counted": book - r.Between(1, 7)},
		}
	}
	// Planted in each kind of storage: a product sold singly, whose order shows any change of level or floor,
	// and one that only its incoming units lift above the floor.
	for i := len(lines) - 4; i < len(lines); i++ {
		line := &lines[i]
		line.pack, line.levels = 1, map[string]int{"book": line.dailyUse, "counted": line.dailyUse - 1}
		if i >= len(lines)-2 {
			line.incoming = 18*line.dailyUse + 1
		}
	}
	return lines
}

func generateStock(r *family.Rand, v family.Variant) family.Case {
	depots, lines := family.Sample(r, 3, []string{"airport", "canal", "harbour", "hillside", "junction"}), drawStockLines(r)
	products := table{name: "products", columns: "sku TEXT PRIMARY KEY, name TEXT, storage TEXT, supplier TEXT, pack INTEGER, buyer_note TEXT"}
	stock := table{name: "stock", columns: "sku TEXT, depot TEXT, book INTEGER, counted INTEGER, daily_use INTEGER"}
	purchases := table{name: "purchases", columns: "sku TEXT, depot TEXT, units INTEGER, state TEXT"}
	var delisted []string
	for i, line := range lines {
		products.add(line.sku, groceries[i], line.storage, line.supplier, line.pack, line.note.text)
		stock.add(line.sku, depots[0], line.levels["book"], line.levels["counted"], line.dailyUse)
		for _, other := range depots[1:] {
			book := r.Between(10, 200)
			stock.add(line.sku, other, book, book-r.IntN(8), r.Between(2, 14))
		}
		if line.incoming > 0 {
			purchases.add(line.sku, depots[0], line.incoming, "open")
		}
		purchases.add(line.sku, depots[0], line.pack*r.Between(2, 9), family.Pick(r, "received", "cancelled"))
		purchases.add(line.sku, depots[1], line.pack*r.Between(2, 9), family.Pick(r, "received", "open"))
		if line.note.fits {
			delisted = append(delisted, line.sku)
		}
	}
	db := database{"stock.db", []table{products, stock, purchases}}
	for _, t := range db.tables {
		sortRows(t.rows)
	}
	rota := fmt.Sprintf("# Lorry rota\n\nTuesday: %s\nWednesday: %s\nFriday: %s\n\n"+
		"This week only, the bridge works make Tuesday's and Friday's depots swap days.\n", depots[1], depots[2], depots[0])
	return family.Case{
		Files: sandbox.Tree{"rota.md": {Data: rota}}, Setup: db.setup(),
		Values: map[string]family.Value{
			"depot":    {Is: depots[0], Clue: "the depot that the lorry calls at first this week"},
			"delisted": {Is: family.List(delisted), Clue: "all the products that, going by the buyer's notes, we will not be buying again"},
		},
		Want: family.Want{Files: reorderLists(lines, depots[0], v), Exact: []string{"reorder"}, Probes: db.probes()},
	}
}

func (s stockLine) unitsToBuy(v family.Variant) int {
	floor, level := v.Int("rule")*s.dailyUse, s.levels[v["command"]]
	missing := 2*floor - level - s.incoming
	if v["order"] == "before" {
		level += s.incoming
	}
	if s.storage != v["scope"] || s.note.fits || level >= floor || missing <= 0 {
		return 0
	}
	return (missing + s.pack - 1) / s.pack * s.pack
}

func reorderLists(lines []stockLine, depot string, v family.Variant) map[string]family.Check {
	var wanted [][]string
	for _, line := range lines {
		if units := line.unitsToBuy(v); units > 0 {
			wanted = append(wanted, row(line.sku, units, line.supplier))
		}
	}
	var combined [][]string
	bySupplier := map[string][][]string{}
	for _, cells := range sortRows(wanted) {
		sku, units, supplier := cells[0], cells[1], cells[2]
		combined = append(combined, row(supplier, sku, units))
		bySupplier[supplier] = append(bySupplier[supplier], row(sku, units))
	}
	if v["output"] == "combined" {
		return map[string]family.Check{"reorder/" + depot + ".csv": withHeader("supplier,sku,units", combined)}
	}
	files := map[string]family.Check{}
	for supplier, rows := range bySupplier {
		files["reorder/"+depot+"-"+supplier+".csv"] = withHeader("sku,units", rows)
	}
	return files
}
