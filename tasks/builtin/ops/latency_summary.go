package ops

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var latencySummary = &family.Family{
	Name: "latency-summary",
	Command: family.Knob{
		{Key: "total", Alias: "felt", Says: "total request time", Vars: family.Vars{"timer": "total_ms", "field": "7"},
			Asks: []string{
				"Go by the total time of each request",
				"Go by how long the customer waited from start to finish",
				"Measure the total time, not just the upstream's part"}},
		{Key: "upstream", Alias: "inner", Says: "upstream response time", Vars: family.Vars{"timer": "upstream_ms", "field": "8"},
			Asks: []string{
				"Go by the upstream's response time",
				"Go by how long our application took to answer the proxy",
				"Slow phones are not our fault, so ignore the total and measure the upstream's part"}},
	},
	Output: family.Knob{
		{Key: "csv", Alias: "sheet", Says: "as a CSV table", Asks: []string{
			"The reviewers want it as CSV", "The reviewers will sort it in a spreadsheet", "It is going into Excel, so CSV and no JSON"}},
		{Key: "json", Alias: "feed", Says: "as a JSON document", Asks: []string{
			"The reviewers want it as JSON", "A bot will pick the result apart with jq", "The status page's script cannot read CSV, and needs JSON"}},
	},
	Order: family.Hidden("drop", "error"),
	Rule:  family.Hidden("200", "300", "400", "500", "600", "700", "800", "900", "1000"),
	Scope: family.Knob{
		{Key: "route", Alias: "endpoint", Says: "for each route", Asks: []string{
			"how each route fared", "which API endpoints suffered", "how each route fared (whichever backend served it)"}},
		{Key: "backend", Alias: "machine", Says: "for each backend", Asks: []string{
			"how each backend fared", "which machines in the pool suffered", "how, regardless of route, each backend fared"}},
	},

	Describe: "Summarise errors and latency during one release from the proxy's access logs, {{.scope}}, by {{.command}}, {{.output}}. Use for release reviews.",
	Ask: []string{
		"For a release review, we need the standard summary of errors and latency from the access logs, to see {{.scope}}. {{.command}}. {{.output}}.",
		"Use the access logs in logs/ to show {{.scope}} while one release was live: errors and latency, as the reliability team counts them. {{.output}}. {{.command}}.",
	},
	Title:  "Errors and latency by {{.scope}}",
	Inputs: []family.Input{{Name: "release", About: "the release to review, as deploys.csv names it"}},
	Steps: []family.Step{
		{
			Text: "The release was live from its time in `deploys.csv`, included, to the time of the next row, excluded. Take that period's requests from every `logs/access.log*`, compressed or not. " +
				"A line has the time, client, method, URL, status, backend and two timers.",
			Script: `read -r from until < <(awk -F, -v release="$release" 'from { print from, $1; exit } $2 == release { from = $1 }' deploys.csv)
gzip -cdf logs/access.log* | awk -v from="$from" -v until="$until" '$1 >= from && $1 < until' > /tmp/period`,
		},
		{
			Text: "Leave out requests for `/healthz`. {{if eq .order \"drop\"}}Leave out those with status 499 too, as the client gave up. A status of 500 or more is an error." +
				"{{else}}A status of 499 or more is an error, so a client that gave up counts against us.{{end}} " +
				`Group the rest by {{if eq .scope "route"}}route: the URL without its query string, and with each segment that is all digits replaced by ":id".{{else}}backend.{{end}} ` +
				"A request's latency is its `{{.timer}}`.",
			Script: `awk '$4 != "/healthz"{{if eq .order "drop"}} && $5 != 499{{end}} {
  {{if eq .scope "route"}}group = $4; sub(/\?.*/, "", group); gsub(/\/[0-9]+/, "/:id", group){{else}}group = $6{{end}}
  split(${{.field}}, timer, "=")
  print group, timer[2], ($5 >= {{if eq .order "drop"}}500{{else}}499{{end}})
}' /tmp/period | LC_ALL=C sort -k1,1 -k2,2n > /tmp/requests`,
		},
		{
			Text: "For each group find `requests`, their number; `errors`; `slow`, the number with a latency above {{.rule}} ms, errors among them; " +
				"and `median_ms`, the middle latency of all its requests, or the lower of the middle two.",
			Script: `awk '{ latency[$1, ++n[$1]] = $2; errors[$1] += $3; slow[$1] += ($2 > {{.rule}}) }
  END { for (g in n) print g "," n[g] "," errors[g] "," slow[g] "," latency[g, int((n[g] + 1) / 2)] }' /tmp/requests | LC_ALL=C sort -t, -k1,1 > /tmp/summary`,
		},
		{
			Text: "{{if eq .output \"csv\"}}Write `reviews/RELEASE.csv` with the header `{{.scope}},requests,errors,slow,median_ms` and a row for each group, sorted by name, byte by byte." +
				"{{else}}Write `reviews/RELEASE.json`: one object that maps each group's name to an object of those four numbers.{{end}} Leave the logs as they are, compressed ones too.",
			Script: `mkdir -p reviews
{{if eq .output "csv"}}{ echo {{.scope}},requests,errors,slow,median_ms; cat /tmp/summary; }
{{- else}}jq -Rn '[inputs | split(",") | {(.[0]): (.[1:] | map(tonumber) | {requests: .[0], errors: .[1], slow: .[2], median_ms: .[3]})}] | add' /tmp/summary{{end}} > "reviews/$release.{{.output}}"`,
		},
	},
	Generate: generateLatency,
}

var latencyReleaseNotes = verdicts{
	yes: []string{
		"Pages took ages under %s, so we replaced it early.",
		"%s threw hardly any exceptions, but customers were left staring at spinners, and we had to pull it.",
		"We pulled %s. I blamed the new logo at first, but the real reason was that everything crawled.",
	},
	no: []string{
		"We pulled %s because it showed prices in the wrong currency. Speed was fine.",
		"%s was slow to build, but ran well until its planned successor.",
		"I feared that %s would be slow and had a rollback ready, but never needed it.",
		"%s had to come down over an expired licence key, nothing to do with latency.",
		"The slow dashboard during %s was the office wifi. The release stayed up as planned.",
	},
}

type latencyRequest struct {
	status int
	groups map[string]string // by scope
	timers map[string]int    // by command
}

const latencyReleaseSpan = 6 * time.Hour

func generateLatency(r *family.Rand, v family.Variant) family.Case {
	start, minor, reviewed := logMidnight(r.Between(2, 20)), r.Between(10, 60), r.Between(1, 2)
	deploys := [][]string{{"time", "release"}}
	var releases, lines []string
	var period []latencyRequest
	for i := range 4 {
		from := start.Add(time.Duration(i) * latencyReleaseSpan)
		releases = append(releases, fmt.Sprintf("v3.%d.%d", minor+i, r.IntN(4)))
		deploys = append(deploys, []string{from.Format(time.RFC3339), releases[i]})
		requests := latencyRequests(r, i == reviewed)
		times := logTimes(r, len(requests), from, latencyReleaseSpan)
		times[0] = from // on the boundary between two releases
		for j, request := range requests {
			lines = append(lines, request.line(r, times[j]))
		}
		if i == reviewed {
			period = requests
		}
	}
	release, third := releases[reviewed], len(lines)/3
	return family.Case{
		Files: sandbox.Tree{
			"deploys.csv":          {Data: family.CSVText(deploys)},
			"release-chat.txt":     {Data: latencyReleaseNotes.chat(r, []string{release}, slices.Concat(releases[:reviewed], releases[reviewed+1:len(releases)-1]))},
			"logs/access.log.2.gz": {Data: family.Gzipped(family.LinesText(lines[:third]))},
			"logs/access.log.1":    {Data: family.LinesText(lines[third : 2*third])},
			"logs/access.log":      {Data: family.LinesText(lines[2*third:])},
		},
		Values: map[string]family.Value{"release": {Is: release, Clue: "the one that was withdrawn for poor performance"}},
		Want:   family.Want{Files: map[string]family.Check{"reviews/" + release + "." + v["output"]: latencyCheck(period, v)}},
	}
}

func latencyRequests(r *family.Rand, troubled bool) []latencyRequest {
	var requests []latencyRequest
	add := func(route string, status, upstream, total int) {
		requests = append(requests, latencyRequest{status,
			map[string]string{"route": route, "backend": fmt.Sprint("app-", r.Between(1, 4))}, map[string]int{"upstream": upstream, "total": total}})
	}
	route := func() string {
		return family.Pick(r, "/v1/cart", "/v1/orders", "/v1/orders/:id", "/v1/search", "/v1/users/:id/cards")
	}
	for range r.Between(16, 24) {
		upstream := r.Between(20, 250)
		add(route(), family.Pick(r, 200, 200, 200, 200, 200, 201, 304, 404, 500), upstream, upstream+r.Between(5, 120))
	}
	for range 3 {
		add("/healthz", 200, 1, 2)
	}
	if troubled {
		// Planted: by either timer, a request on each threshold and one between each two.
		for threshold := 200; threshold <= 1000; threshold += 100 {
			add(route(), 200, threshold, threshold+r.Between(1, 99))
			add(route(), family.Pick(r, 200, 200, 502, 504), threshold-r.Between(1, 99), threshold)
		}
		for range r.Between(2, 4) {
			add(route(), 499, r.Between(1100, 2000), r.Between(2001, 3000))
		}
	}
	return family.Shuffled(r, requests)
}

func (q latencyRequest) line(r *family.Rand, at time.Time) string {
	url := strings.Replace(q.groups["route"], ":id", strconv.Itoa(r.Between(100, 9999)), 1)
	if url != "/healthz" && r.OneIn(3) {
		url += fmt.Sprint("?page=", r.Between(1, 9))
	}
	return fmt.Sprintf("%s 198.51.100.%d GET %s %d %s total_ms=%d upstream_ms=%d",
		at.Format(time.RFC3339), r.Between(2, 250), url, q.status, q.groups["backend"], q.timers["total"], q.timers["upstream"])
}

func latencyCheck(requests []latencyRequest, v family.Variant) family.Check {
	latencies, errors, slow := map[string][]int{}, map[string]int{}, map[string]int{}
	for _, q := range requests {
		if q.groups["route"] == "/healthz" || q.status == 499 && v["order"] == "drop" {
			continue
		}
		group, latency := q.groups[v["scope"]], q.timers[v["command"]]
		latencies[group] = append(latencies[group], latency)
		if q.status >= 499 {
			errors[group]++
		}
		if latency > v.Int("rule") {
			slow[group]++
		}
	}
	table, object := family.CSV{{v["scope"], "requests", "errors", "slow", "median_ms"}}, map[string]map[string]int{}
	for _, group := range slices.Sorted(maps.Keys(latencies)) {
		sorted := slices.Sorted(slices.Values(latencies[group]))
		row := []string{group}
		object[group] = map[string]int{}
		for i, figure := range []int{len(sorted), errors[group], slow[group], sorted[(len(sorted)-1)/2]} {
			row = append(row, strconv.Itoa(figure))
			object[group][table[0][i+1]] = figure
		}
		table = append(table, row)
	}
	if v["output"] == "csv" {
		return table
	}
	return family.JSON{Value: object}
}
