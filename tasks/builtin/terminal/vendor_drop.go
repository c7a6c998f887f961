package terminal

import "skillslate/tasks/builtin/family"

var vendorDrop = &family.Family{
	Name: "vendor-drop",
	Command: family.Knob{
		{Key: "manifest", Alias: "enclosed", Says: "the enclosed manifest", Vars: family.Vars{"sums": "incoming/DROP/MANIFEST", "file": "incoming/$drop/MANIFEST"}, Asks: []string{
			"Trust the hashes in the enclosed manifest",
			"Trust the hashes that travelled in the same folder as the data",
			"Their portal is unreliable this week, so go by the enclosed manifest"}},
		{Key: "portal", Alias: "published", Says: "the checksums on the vendor's portal", Vars: family.Vars{"sums": "portal/DROP.sha256", "file": "portal/$drop.sha256"}, Asks: []string{
			"Trust the checksums from their portal",
			"Trust the hashes that we fetched separately from their website",
			"Go by the checksums from their portal, since the enclosed manifest could have been altered in transit"}},
	},
	Output: family.Knob{
		{Key: "json", Alias: "machine", Says: "a JSON receipt", Asks: []string{
			"should be in JSON", "is parsed by a program at their end", "must be JSON, as nobody there reads email"}},
		{Key: "email", Alias: "letter", Says: "an email receipt", Asks: []string{
			"should be an email", "is read by their account manager in her inbox", "cannot be JSON, and has to be an email"}},
	},
	Order: family.Hidden("before", "after"),
	Rule:  family.Hidden("10", "15", "20", "25", "30", "35", "40", "45", "50"),
	Scope: family.Knob{
		{Key: "existing", Alias: "frozen", Says: "updating existing products only", Asks: []string{
			"We are updating existing products only",
			"Our range is frozen: nothing that we do not already sell may get in",
			"Buying has not agreed to adding new lines, so just reprice the existing ones"}},
		{Key: "all", Alias: "growing", Says: "adding new products as well", Asks: []string{
			"We are adding their new products as well",
			"Our range is growing: items that we have never sold should get in too",
			"We are adding the new lines too, not just repricing the existing ones"}},
	},

	Describe: "Take in a vendor's drop of prices: verify it against {{.command}}, quarantine rejects, load the catalogue database ({{.scope}}) and write {{.output}}. Use for supplier deliveries.",
	Ask: []string{
		"Our supplier has delivered prices for the catalogue. Take the drop in by the usual intake procedure. {{.command}}. {{.scope}}. The acknowledgement {{.output}}.",
		"Please verify a vendor's delivery in incoming/ and load it into catalogue.db, as the data team does. {{.scope}}. {{.command}}. What we send back {{.output}}.",
	},
	Title:  "Taking in a vendor's drop",
	Inputs: []family.Input{{Name: "drop", About: "the name of the delivery's folder in incoming/"}},
	Steps: []family.Step{
		{
			Text: "Check each `part-N.csv.gz` in `incoming/DROP/` against `{{.sums}}`. Move a part that does not match to `quarantine/DROP/`, and use none of its rows.",
			Script: `mkdir -p "quarantine/$drop"
bad_parts=$( (cd "incoming/$drop" && sha256sum -c 2> /dev/null) < "{{.file}}" | sed -n 's/: FAILED$//p')
for part in $bad_parts; do mv "incoming/$drop/$part" "quarantine/$drop/"; done`,
		},
		{
			Text:   "Read the rows of the other parts, in order of N. Each has the header `sku,name,cents` and DOS line ends. Put every SKU in upper case, here and in all that follows.",
			Script: `gzip -dc "incoming/$drop"/part-*.csv.gz | tr -d '\r' | awk -F, -v OFS=, '$1 != "sku" { $1 = toupper($1); print }' > /tmp/rows.csv`,
		},
		{
			Text: "{{if eq .order `before`}}Before validating, keep only the last row of each SKU. The earlier ones are dropped, and count as neither loaded nor rejected.{{end}}",
			Script: `tac /tmp/rows.csv | awk -F, '!seen[$1]++' > /tmp/latest.csv
mv /tmp/latest.csv /tmp/rows.csv`,
		},
		{
			Text: "Validate each row against the table `products` of `catalogue.db`, as it was before this drop. Reject it for the first reason that applies: " +
				"`price` if `cents` is not a whole number above zero, written in digits alone; {{if eq .scope `existing`}}`unknown` if its SKU is not in the table; {{end}}" +
				"`jump` if the SKU is in the table and `cents` differs from the present price, up or down, by more than {{.rule}}% of that price.",
			Script: `sqlite3 -csv catalogue.db 'SELECT sku, cents FROM products' | tr -d '\r' > /tmp/present.csv
awk -F, 'NR == FNR { present[$1] = $2; next }
  $3 !~ /^[0-9]+$/ || $3 == 0 { print $0 ",price"; next }
  !($1 in present) { print $0 ",{{if eq .scope "existing"}}unknown{{else}}ok{{end}}"; next }
  { change = $3 - present[$1]; if (change < 0) change = -change
    print $0 "," (100 * change > {{.rule}} * present[$1] ? "jump" : "ok") }' /tmp/present.csv /tmp/rows.csv > /tmp/judged.csv
grep ',ok$' /tmp/judged.csv > /tmp/valid.csv`,
		},
		{
			Text: "{{if eq .order `after`}}Of the rows that passed, keep only the last of each SKU. The earlier ones are dropped, and count as neither loaded nor rejected.{{end}}",
			Script: `tac /tmp/valid.csv | awk -F, '!seen[$1]++' > /tmp/latest.csv
mv /tmp/latest.csv /tmp/valid.csv`,
		},
		{
			Text: "Load the rows that remain into `products`. For a known SKU set `cents`, and set `source` to DROP, but keep our own `name`." +
				"{{if eq .scope `all`}} Insert a new SKU with the vendor's name and price, and the same `source`.{{end}} Change nothing else.",
			Script: `awk -F, -v drop="$drop" -v q="'" 'BEGIN { print "BEGIN;" } END { print "COMMIT;" }
  { gsub(q, q q, $2)
    print "INSERT INTO products VALUES (" q $1 q ", " q $2 q ", " $3 ", " q drop q ")"
    print "  ON CONFLICT (sku) DO UPDATE SET cents = excluded.cents, source = excluded.source;" }' /tmp/valid.csv | sqlite3 catalogue.db`,
		},
		{
			Text: "Write the rejected rows, in any order, to `quarantine/DROP/rejects.csv`, unquoted, under the header `sku,name,cents,reason`. " +
				"Then move the folder `incoming/DROP`, with its remaining files as they came, to `processed/DROP`. Other deliveries stay where they are.",
			Script: `{ echo sku,name,cents,reason; grep -v ',ok$' /tmp/judged.csv; } > "quarantine/$drop/rejects.csv"
mkdir -p processed && mv "incoming/$drop" processed/`,
		},
		{
			Text: "{{if eq .output `json`}}Write `receipts/DROP.json`, an object of just `loaded` and `rejected` (numbers of rows) and `resend` (a sorted array of the quarantined parts' file names)." +
				"{{else}}Write `receipts/DROP.eml` with just these lines: `Subject: Receipt for DROP`, a blank one, `Loaded: N` and `Rejected: N` (numbers of rows), " +
				"and `Resend: FILE` for each quarantined part, by bare file name in sorted order.{{end}}",
			Script: `mkdir -p receipts
loaded=$(grep -c . /tmp/valid.csv) rejected=$(grep -vc ',ok$' /tmp/judged.csv)
{{if eq .output "json"}}jq -n --argjson loaded "$loaded" --argjson rejected "$rejected" --arg parts "$bad_parts" \
  '{loaded: $loaded, rejected: $rejected, resend: ($parts | split("\n"))}' > "receipts/$drop.json"
{{- else}}{ printf 'Subject: Receipt for %s\n\nLoaded: %s\nRejected: %s\n' "$drop" "$loaded" "$rejected"
  for part in $bad_parts; do echo "Resend: $part"; done; } > "receipts/$drop.eml"{{end}}`,
		},
	},
	Generate: generateDrop,
}
