package terminal

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

// dropThreads are what a vendor and a buyer say of three deliveries. The first argument is the one to load.
var dropThreads = [][]string{
	{"Please load %[2]s.", "Will do tomorrow. And %[1]s?", "Wait, I had them the wrong way round: the one that I named is a draft, and the one that you ask about is final. %[3]s was a connection test."},
	{"%[1]s has the agreed prices.", "We also got %[3]s and %[2]s. Do they replace it?", "No. One is for another customer, and the other is next quarter's proposal."},
	{"We sent %[3]s, then %[2]s to correct it.", "The correction is in dollars, and our contract is in euros.", "Apologies. Forget both, and use the remaining one of our three uploads."},
	{"%[3]s is approved for loading, and %[1]s is on hold.", "The approved one lacks our discount.", "True, I withdraw it. The hold on the other is lifted. Do not touch %[2]s."},
}

type priceRow struct{ sku, name, cents string }

type product struct {
	name, source string
	cents        int
}

const dropParts = 4

func generateDrop(r *family.Rand, v family.Variant) family.Case {
	stem, number := strings.TrimSuffix(r.Companies(1)[0].Domain, ".example"), r.Between(120, 880)
	var drops []string
	for _, i := range r.Perm(3) {
		drops = append(drops, fmt.Sprintf("%s-%d", stem, number+i))
	}
	drop := drops[0]
	thread := conversation(r.People(2), family.Pick(r, dropThreads...)...)
	thread.Data = fmt.Sprintf(thread.Data, drop, drops[1], drops[2])
	catalogue := drawCatalogue(r)
	c := family.Case{
		Files:  sandbox.Tree{"vendor-chat.txt": thread},
		Setup:  "sqlite3 catalogue.db <<'SQL'\nCREATE TABLE products (sku TEXT PRIMARY KEY, name TEXT, cents INTEGER, source TEXT);\nINSERT INTO products VALUES\n" + strings.Join(productRows("('%s', '%s', %d, '%s')", catalogue), ",\n") + ";\nSQL",
		Values: map[string]family.Value{"drop": {Is: drop, Clue: "the delivery that vendor-chat.txt ends up telling us to load"}},
		Want:   family.Want{Files: map[string]family.Check{}},
	}
	for _, other := range drops[1:] {
		addDelivery(r, v, c.Files, other, catalogue)
	}
	rows, badPart := addDelivery(r, v, c.Files, drop, catalogue)
	for name := range c.Files {
		if base, inDrop := strings.CutPrefix(name, "incoming/"+drop+"/"); base == badPart {
			wantMoved(&c, name, "quarantine/"+drop+"/"+base)
		} else if inDrop {
			wantMoved(&c, name, "processed/"+drop+"/"+base)
		}
	}
	valid, rejects := judgeRows(v, rows, catalogue)
	for _, row := range valid {
		p, known := catalogue[row.sku]
		if !known {
			p.name = row.name
		}
		p.cents, _ = strconv.Atoi(row.cents) // it passed validation
		catalogue[row.sku] = product{p.name, drop, p.cents}
	}
	c.Want.Probes = []family.Probe{queryProbe("products", "catalogue.db", "SELECT sku, name, cents, source FROM products", productRows("%s|%s|%d|%s", catalogue))}
	c.Want.Files["quarantine/"+drop+"/rejects.csv"] = family.Unordered("sku,name,cents,reason\n" + family.LinesText(rejects))
	if v["output"] == "json" {
		c.Want.Files["receipts/"+drop+".json"] = family.JSON{Value: map[string]any{"loaded": len(valid), "rejected": len(rejects), "resend": []string{badPart}}}
	} else {
		c.Want.Files["receipts/"+drop+".eml"] = family.Text(fmt.Sprintf("Subject: Receipt for %s\n\nLoaded: %d\nRejected: %d\nResend: %s", drop, len(valid), len(rejects), badPart))
	}
	return c
}

func drawCatalogue(r *family.Rand) map[string]product {
	catalogue := map[string]product{}
	for i := range 28 {
		name := family.Pick(r, "Brass", "Steel", "Nylon", "Oak", "Zinc") + " " + family.Pick(r, "hinge", "bracket", "castor", "handle", "latch", "hook")
		catalogue[fmt.Sprint("HW-", 1000+10*i+r.IntN(10))] = product{name, "opening", 100 * r.Between(4, 90)}
	}
	return catalogue
}

func productRows(format string, catalogue map[string]product) []string {
	var rows []string
	for _, sku := range slices.Sorted(maps.Keys(catalogue)) {
		rows = append(rows, fmt.Sprintf(format, sku, catalogue[sku].name, catalogue[sku].cents, catalogue[sku].source))
	}
	return rows
}

// drawParts plants, in the first two parts, a change between each two limits, bad prices, new products and repeated SKUs.
func drawParts(r *family.Rand, catalogue map[string]product) (parts [dropParts][]priceRow) {
	skus := family.Shuffled(r, slices.Sorted(maps.Keys(catalogue)))
	changed := func(sku string, percent int) priceRow {
		p := catalogue[sku]
		return priceRow{sku, strings.ToUpper(p.name), strconv.Itoa(p.cents * (100 + family.Pick(r, percent, -percent)) / 100)}
	}
	for i, sku := range skus[:10] {
		parts[i%2] = append(parts[i%2], changed(sku, 10+5*i))
	}
	for i, sku := range skus[10:26] {
		parts[i%dropParts] = append(parts[i%dropParts], changed(sku, r.Between(1, 8)))
	}
	spoilt := changed(skus[10], 0)
	spoilt.cents = family.Pick(r, "", "0", "-450", "12.50", "TBD")
	parts[1] = append(parts[1], spoilt, changed(skus[14], 9), priceRow{fmt.Sprint("HW-", r.Between(2000, 2499)), "JOINER'S CLAMP", strconv.Itoa(r.Between(400, 9000))})
	parts[0] = append(parts[0], priceRow{fmt.Sprint("HW-", r.Between(2500, 2999)), "DOOR STOP", "n/a"})
	return parts
}

// addDelivery lets each list of checksums disagree with another of the last two parts. It returns what the variant's list accepts and refuses.
func addDelivery(r *family.Rand, v family.Variant, files sandbox.Tree, drop string, catalogue map[string]product) (rows []priceRow, badPart string) {
	odd, sums := r.IntN(2), map[string]string{}
	refused := map[string]int{"manifest": 2 + odd, "portal": 3 - odd}
	for i, part := range drawParts(r, catalogue) {
		name, text := fmt.Sprintf("part-%d.csv.gz", i+1), "sku,name,cents\r\n"
		for _, row := range family.Shuffled(r, part) {
			text += family.Pick(r, row.sku, row.sku, strings.ToLower(row.sku)) + "," + row.name + "," + row.cents + "\r\n"
		}
		data := family.Gzipped(text)
		files["incoming/"+drop+"/"+name] = sandbox.File{Data: data}
		for list, wrong := range refused {
			if i == wrong {
				sums[list] += checksumLine(name, text)
			} else {
				sums[list] += checksumLine(name, data)
			}
		}
		if i == refused[v["command"]] {
			badPart = name
		} else {
			rows = append(rows, part...)
		}
	}
	files["incoming/"+drop+"/MANIFEST"], files["portal/"+drop+".sha256"] = sandbox.File{Data: sums["manifest"]}, sandbox.File{Data: sums["portal"]}
	return rows, badPart
}

func judgeRows(v family.Variant, rows []priceRow, catalogue map[string]product) (valid map[string]priceRow, rejects []string) {
	valid = map[string]priceRow{}
	for i, row := range rows {
		if v["order"] == "before" && slices.ContainsFunc(rows[i+1:], func(later priceRow) bool { return later.sku == row.sku }) {
			continue
		}
		if reason := rejectionOf(v, row, catalogue); reason != "" {
			rejects = append(rejects, strings.Join([]string{row.sku, row.name, row.cents, reason}, ","))
		} else {
			valid[row.sku] = row
		}
	}
	return valid, rejects
}

func rejectionOf(v family.Variant, row priceRow, catalogue map[string]product) string {
	cents, err := strconv.Atoi(row.cents)
	switch present, known := catalogue[row.sku]; {
	case err != nil || cents <= 0:
		return "price"
	case !known && v["scope"] == "existing":
		return "unknown"
	case known && 100*max(cents-present.cents, present.cents-cents) > v.Int("rule")*present.cents:
		return "jump"
	}
	return ""
}
