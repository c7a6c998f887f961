package terminal

import "skillslate/tasks/builtin/family"

var databaseRecovery = &family.Family{
	Name: "database-recovery",
	Command: family.Knob{
		{Key: "onsite", Alias: "local", Says: "an on-site backup", Asks: []string{
			"Start from an on-site backup",
			"Start from a backup kept in our own machine room",
			"Fetching from the off-site vault is billed by the byte, so start from an on-site backup"}},
		{Key: "offsite", Alias: "remote", Says: "an off-site backup", Asks: []string{
			"Start from an off-site backup",
			"Start from a backup kept in the other city",
			"Start from an off-site backup, as the on-site shelf shares a disk controller with the failed server"}},
	},
	Output: family.Knob{
		{Key: "live", Alias: "swap", Says: "in place of the live file", Vars: family.Vars{"target": "data/wallets.db"}, Asks: []string{
			"the result takes the place of the live file",
			"the service should find the result at its usual path when it restarts",
			"there is no time for a separate copy: the result replaces the live file"}},
		{Key: "separate", Alias: "aside", Says: "as a separate copy for inspection", Vars: family.Vars{"target": "recovery/wallets.db"}, Asks: []string{
			"we want the result as a separate copy, for inspection",
			"nothing goes into production yet, since finance will look the result over first",
			"the result must be a separate copy, with the live file left just as it is"}},
	},
	Order: family.Hidden("seq", "time"),
	Rule:  family.Hidden("100", "200", "250", "400", "500", "750", "1000", "2500", "5000"),
	Scope: family.Knob{
		{Key: "rewind", Alias: "before", Says: "stopping at a bad transaction", Asks: []string{
			"Replay the journal, stopping where the mistake begins",
			"Whatever happened after the mistake was built on wrong balances, and has to go as well",
			"We are stopping the replay at the mistake, rather than merely skipping it"}},
		{Key: "skip", Alias: "around", Says: "skipping only a bad transaction", Asks: []string{
			"Replay the journal, skipping only the mistake",
			"Customers must keep all that they did after the mistake; just the mistake itself goes",
			"Instead of stopping the replay at the mistake, we are skipping it and carrying on"}},
	},

	Describe: "Recover a service's SQLite database from {{.command}} and its journal, {{.scope}}, and deliver the result {{.output}}. Use for restores after data loss.",
	Ask: []string{
		"A batch job was run in error against the wallets database, which a crash then ruined. Recover it from backup and journal by our runbook; {{.output}}. {{.command}}. {{.scope}}.",
		"The wallets database is unreadable, and its journal includes a batch that should never have run. Please restore it as the operations team does. {{.scope}}. {{.command}}. Note that {{.output}}.",
	},
	Title:  "Recovering the wallets database",
	Inputs: []family.Input{{Name: "culprit", About: "the `txn` of the bad transaction"}},
	Steps: []family.Step{
		{
			Text: "Gather the entries of all segments in `journal/`, compressed or not: one JSON object to a line. Segments overlap, so count each `seq` once, and ignore a line that the crash cut short. " +
				"The bad transaction is all the entries whose `txn` is the culprit.",
			Script: `{ gzip -dc journal/*.gz; cat journal/*.jsonl; } | grep '}$' | jq -s 'unique_by(.seq)' > /tmp/journal.json
first_bad=$(jq --arg txn "$culprit" 'map(select(.txn == $txn).seq) | min' /tmp/journal.json)`,
		},
		{
			Text: "Each backup is an SQL dump whose first line gives `last_seq`, the last entry that it includes. " +
				"From `backups/{{.command}}/`, choose the newest that both matches that folder's `SHA256SUMS` and includes nothing of the bad transaction. Load it into a new database.",
			Script: `for name in $(cd backups/{{.command}} && sha256sum -c SHA256SUMS 2> /dev/null | sed -n 's/: OK$//p' | sort); do
  included=$(gzip -dc "backups/{{.command}}/$name" | sed -n 's/^-- last_seq: //p')
  if [ "$included" -lt "$first_bad" ]; then backup=backups/{{.command}}/$name last_seq=$included; fi
done
work=$(mktemp -d)
gzip -dc "$backup" | sqlite3 "$work/wallets.db"`,
		},
		{
			Text: "Select the entries whose `seq` is above `last_seq`{{if eq .scope `rewind`}} and below the bad transaction's first{{else}}, except those of the bad transaction{{end}}. " +
				"Put them in ascending order of `{{.order}}`, even where `{{if eq .order `seq`}}time{{else}}seq{{end}}` disagrees.",
			Script: `jq --argjson last "$last_seq" {{if eq .scope "rewind"}}--argjson bad "$first_bad"{{else}}--arg bad "$culprit"{{end}} \
  'map(select(.seq > $last and {{if eq .scope "rewind"}}.seq < $bad{{else}}.txn != $bad{{end}})) | sort_by(.{{.order}})' /tmp/journal.json > /tmp/replay.json`,
		},
		{
			Text: "Replay them on the table `wallets`, by `id`. The op `put` creates the row or sets its `points`; `add` adds `points` to the row, if there is one; `drop` deletes it.",
			Script: `jq -r '"BEGIN;", (.[] |
  if .op == "put" then "INSERT OR REPLACE INTO wallets VALUES (\(.id), \(.points));"
  elif .op == "add" then "UPDATE wallets SET points = points + \(.points) WHERE id = \(.id);"
  else "DELETE FROM wallets WHERE id = \(.id);" end), "COMMIT;"' /tmp/replay.json | sqlite3 "$work/wallets.db"`,
		},
		{
			Text:   "Lost ids must never be issued again. In the table `settings`, set `next_id` to the highest id now in `wallets` plus {{.rule}}. The other settings stay as the backup has them.",
			Script: `sqlite3 "$work/wallets.db" "UPDATE settings SET value = (SELECT max(id) + {{.rule}} FROM wallets) WHERE name = 'next_id'"`,
		},
		{
			Text: "{{if eq .output `live`}}Move the ruined file to `recovery/wallets.damaged`{{else}}Leave `data/` as it is{{end}}, and install the new database as `{{.target}}` with mode 640.",
			Script: `mkdir -p recovery
{{if eq .output "live"}}mv data/wallets.db recovery/wallets.damaged
{{end}}mv "$work/wallets.db" {{.target}}
chmod 640 {{.target}}`,
		},
		{
			Text: "Write `recovery/report.json`, an object of just `backup` (its path, starting `backups/`), `replayed` (the number of entries selected) " +
				"and `points` (the sum over all recovered wallets, as a number). Backups and journal stay untouched.",
			Script: `jq --arg backup "$backup" --argjson points "$(sqlite3 {{.target}} 'SELECT sum(points) FROM wallets')" \
  '{backup: $backup, replayed: length, points: $points}' /tmp/replay.json > recovery/report.json`,
		},
	},
	Generate: generateRecovery,
}
