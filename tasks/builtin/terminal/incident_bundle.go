package terminal

import "skillslate/tasks/builtin/family"

var incidentBundle = &family.Family{
	Name: "incident-bundle",
	Command: family.Knob{
		{Key: "ntp", Alias: "survey", Says: "the NTP survey", Asks: []string{
			"Take each machine's clock error from the NTP survey",
			"For how far off each machine's time is, believe the table that the time service measured",
			"The beacon was delayed that day, so take each machine's clock error from the NTP survey"}},
		{Key: "beacon", Alias: "marker", Says: "the beacon line in each log", Asks: []string{
			"Take each machine's clock error from its beacon line",
			"For how far off each machine's time is, see when it recorded the broadcast that all of them received",
			"Work out each machine's clock error from the beacon, as the NTP figures are stale"}},
	},
	Output: family.Knob{
		{Key: "redacted", Alias: "external", Says: "with personal data redacted", Asks: []string{
			"a partner, who is to get it with personal details redacted",
			"an outside contractor, who must not learn who our customers are",
			"a public bug report, where addresses must be redacted, not left intact"}},
		{Key: "verbatim", Alias: "internal", Says: "with messages left intact", Asks: []string{
			"our own analysts, who want the messages intact",
			"our support staff, who need to see which customers were hit",
			"our own engineers, who need nothing redacted and every message intact"}},
	},
	Order: family.Knob{
		{Key: "info", Vars: family.Vars{"levels": "`INFO`, `WARN` or `ERROR`", "pattern": "INFO|WARN|ERROR"}},
		{Key: "warn", Vars: family.Vars{"levels": "`WARN` or `ERROR`", "pattern": "WARN|ERROR"}},
	},
	Rule: family.Hidden("10", "15", "20", "25", "30", "35", "40", "45", "50"),
	Scope: family.Knob{
		{Key: "tier", Alias: "role", Says: "service tier", Vars: family.Vars{"column": "2"}, Asks: []string{
			"every machine in the same tier as the one that raised it",
			"the machine that raised it and any other in the same role",
			"every machine in the same tier as the one that raised it, in whichever data centre"}},
		{Key: "site", Alias: "building", Says: "data centre", Vars: family.Vars{"column": "3"}, Asks: []string{
			"every machine in the same data centre as the one that raised it",
			"the machine that raised it and all that stand at the same location",
			"every machine, whatever its tier, in the same data centre as the one that raised it"}},
	},

	Describe: "Build an incident bundle for an alert from all hosts of its {{.scope}}: merge their logs into a timeline, correcting clocks by {{.command}}, list config drift, and pack it {{.output}}. Use for post-incident evidence.",
	Ask: []string{
		"Put together our standard incident bundle, with timeline and config drift, for one of yesterday's alerts. Cover {{.scope}}. {{.command}}. It is meant for {{.output}}.",
		"We need the logs and config evidence for an alert packed up the way that the on-call team does it, for {{.output}}. {{.command}}. Take in {{.scope}}.",
	},
	Title:  "Building an incident bundle",
	Inputs: []family.Input{{Name: "alert", About: "the alert's id in alerts.csv"}},
	Steps: []family.Step{
		{
			Text: "Find the alert in `alerts.csv`, whose times are true. The bundle covers its host, and every other with the same `{{.scope}}` in `inventory.csv`.",
			Script: `IFS=, read -r _ origin fired cleared _ <<< "$(grep "^$alert," alerts.csv)"
group=$(grep "^$origin," inventory.csv | cut -d, -f{{.column}})
hosts=$(awk -F, -v group="$group" '${{.column}} == group { print $1 }' inventory.csv | sort)
work=$(mktemp -d)`,
		},
		{
			Text: "Read all of each host's `hosts/HOST/app.log*`, rotated and compressed files included. A record is a line `TIME LEVEL MESSAGE`; indented lines are left out.",
			Script: `for host in $hosts; do
  { gzip -dc "hosts/$host"/app.log.*.gz; cat "hosts/$host/app.log.1" "hosts/$host/app.log"; } | grep -v '^ ' > "$work/$host.log"
done`,
		},
		{
			Text: "Correct each record's time by subtracting the seconds that its host's clock is ahead, which may be negative. That number is " +
				"{{if eq .command `ntp`}}the host's `ahead_seconds` in `ntp-survey.csv`{{else}}the time of the host's one `beacon` record minus the `sent=` time in it{{end}}.",
			Script: `for host in $hosts; do
{{- if eq .command "ntp"}}
  ahead=$(grep "^$host," ntp-survey.csv | cut -d, -f2)
{{- else}}
  read -r logged _ _ sent <<< "$(grep ' beacon sent=' "$work/$host.log")"
  ahead=$(( $(date -u -d "$logged" +%s) - $(date -u -d "${sent#sent=}" +%s) ))
{{- end}}
  TZ=UTC awk -v host="$host" -v ahead="$ahead" '{ gsub(/[-T:Z]/, " ", $1)
    $1 = strftime("%Y-%m-%dT%H:%M:%SZ", mktime($1) - ahead) " " host; print }' "$work/$host.log"
done > "$work/corrected"`,
		},
		{
			Text: "Make `timeline.log` of the records of level {{.levels}} whose corrected time is from {{.rule}} minutes before the alert fired until it cleared, both ends included. " +
				"Each is a line `TIME HOST LEVEL MESSAGE`, with the corrected time in the logs' format. Sort by time, then by host.",
			Script: `from=$(date -u -d "@$(( $(date -u -d "$fired" +%s) - {{.rule}} * 60 ))" +%Y-%m-%dT%H:%M:%SZ)
awk -v from="$from" -v to="$cleared" '$1 >= from && $1 <= to && $3 ~ /^({{.pattern}})$/' "$work/corrected" | LC_ALL=C sort > "$work/timeline.log"`,
		},
		{
			Text:   "{{if eq .output `redacted`}}In the timeline, replace each email address with `[email]` and each IPv4 address with `[ip]`.{{end}}",
			Script: `sed -E -i 's/[a-z0-9.]+@[a-z0-9.]+/[email]/g; s/([0-9]+\.){3}[0-9]+/[ip]/g' "$work/timeline.log"`,
		},
		{
			Text: "Compare each covered host's `app.conf` with `baseline.conf` by key, ignoring comments and order. Make `drift.csv`, with the header `host,key,baseline,actual` " +
				"and a row for each difference, sorted by host and then key. Write `unset` for the side that lacks a key.",
			Script: `echo host,key,baseline,actual > "$work/drift.csv"
for host in $hosts; do
  awk -F= -v host="$host" -v OFS=, '/^#/ { next } { keys[$1] } NR == FNR { base[$1] = $2; next } { actual[$1] = $2 }
    END { for (key in keys) {
      was = (key in base) ? base[key] : "unset"; now = (key in actual) ? actual[key] : "unset"
      if (was != now) print host, key, was, now } }' baseline.conf "hosts/$host/app.conf" | LC_ALL=C sort
done >> "$work/drift.csv"`,
		},
		{
			Text: "Make `errors.json`: an object that maps every covered host to its number of `ERROR` lines in the timeline, even if that is 0.",
			Script: `jq -Rn --arg hosts "$hosts" '[inputs | split(" ") | select(.[2] == "ERROR")[1]] as $errors
  | [$hosts | split("\n")[] | . as $host | {($host): ($errors | map(select(. == $host)) | length)}] | add' "$work/timeline.log" > "$work/errors.json"`,
		},
		{
			Text: "Pack just those three files, at the top level, into `bundles/ALERT.tar.gz`. Leave nothing else in `bundles/`, and the hosts' files as they are.",
			Script: `mkdir -p bundles
tar -czf "bundles/$alert.tar.gz" -C "$work" timeline.log drift.csv errors.json`,
		},
	},
	Generate: generateIncident,
}
