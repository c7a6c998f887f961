package ops

import (
	"fmt"
	"slices"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var logRotation = &family.Family{
	Name: "log-rotation",
	Command: family.Knob{
		{Key: "truncate", Alias: "blank", Says: "emptying each live file in place", Asks: []string{
			"Finish by emptying the current logs in place",
			"The daemons cannot create a log, so each must find its old one still there, at zero bytes",
			"Removing the current logs would upset the daemons, so finish by emptying them instead"}},
		{Key: "remove", Alias: "vanish", Says: "removing each live file", Asks: []string{
			"Finish by removing the current logs",
			"The daemons are stopped, and will only start a fresh log if nothing at all is at its path",
			"Finish by removing the current logs, as emptying them is not enough"}},
	},
	Output: family.Knob{
		{Key: "gzip", Alias: "packed", Says: "gzip-compressed copies", Vars: family.Vars{"suffix": ".log.gz", "filter": "gzip -c"},
			Asks: []string{
				"the new copies should be compressed with gzip",
				"what is set aside should take as little disk as it can",
				"the collector needs the new copies in gzip, and chokes on plain text"}},
		{Key: "plain", Alias: "readable", Says: "plain-text copies", Vars: family.Vars{"suffix": ".log", "filter": "cat"},
			Asks: []string{
				"the new copies should be plain text",
				"support must be able to open what is set aside without unpacking it",
				"the collector cannot read gzip, so the new copies must be plain text"}},
	},
	Order: family.Hidden("skip", "rotate"),
	Rule:  rotationRetentions,
	Scope: family.Knob{
		{Key: "access", Alias: "traffic", Says: "access logs", Asks: []string{
			"the access logs", "the logs with a line for every request served", "the access logs (not the error ones)"}},
		{Key: "error", Alias: "faults", Says: "error logs", Asks: []string{
			"the error logs", "the logs where failures and warnings land", "the error logs rather than the access ones"}},
	},

	Describe: "Rotate the {{.scope}} of chosen services into dated, {{.output}}, {{.command}}, and prune expired copies. Use for log housekeeping.",
	Ask: []string{
		"Some services under logs/ are due for rotation. Rotate {{.scope}}; {{.output}}. {{.command}}. Prune old copies as the platform team does.",
		"Please rotate {{.scope}} for a few of the services in logs/, with our usual pruning. {{.command}}. Also, {{.output}}.",
	},
	Title: "Rotate {{.scope}} logs",
	Inputs: []family.Input{
		{Name: "services", About: "the services to rotate, separated by spaces"},
		{Name: "day", About: "the date of the rotation, as YYYY-MM-DD"},
	},
	Steps: []family.Step{
		{
			Text: "The logs to rotate are `logs/SERVICE/{{.scope}}.log` for each of the services. " +
				`{{if eq .order "skip"}}A log that is empty is not rotated: it stays as it is, and gets no copy.{{else}}A log that is empty is rotated like any other.{{end}}`,
			Script: `due=()
for service in $services; do
  if [ {{if eq .order "skip"}}-s{{else}}-f{{end}} "logs/$service/{{.scope}}.log" ]; then due+=("logs/$service"); fi
done`,
		},
		{
			Text: "Save each log's contents as `logs/SERVICE/old/{{.scope}}-DAY{{.suffix}}`{{if eq .output \"gzip\"}}, compressed with gzip{{end}}. " +
				`Then {{if eq .command "truncate"}}cut the live log to zero bytes{{else}}delete the live log, and put nothing in its place{{end}}.`,
			Script: `for dir in "${due[@]}"; do
  {{.filter}} < "$dir/{{.scope}}.log" > "$dir/old/{{.scope}}-$day{{.suffix}}" && {{if eq .command "truncate"}}: >{{else}}rm{{end}} "$dir/{{.scope}}.log"
done`,
		},
		{
			Text: "In `old/` of every one of the services, whatever the size of its live log, delete each `{{.scope}}-*` copy, compressed or not, whose name has a date more than {{.rule}} days before the day. " +
				"Spare the paths that `legal-hold.txt` lists. Change nothing else under `logs/`, and leave no other file there.",
			Script: `oldest=$(date -u -d "$day {{.rule}} days ago" +%F)
for service in $services; do find "logs/$service/old" -name '{{.scope}}-*'; done |
  grep -vxFf legal-hold.txt |
  awk -F'/{{.scope}}-' -v oldest="$oldest" 'substr($2, 1, 10) < oldest' | xargs -r rm`,
		},
	},
	Generate: generateRotation,
}

var rotationRetentions = family.Hidden("7", "10", "14", "21", "28", "35", "45", "60", "90")

var rotationMessages = map[string][]string{
	"access": {"GET /v1/items/%d 200", "POST /v1/jobs/%d 202", "GET /v1/users/%d 404", "PUT /v1/items/%d 204"},
	"error":  {"WARN pool waited %d ms", "ERROR job %d timed out", "WARN retrying message %d", "ERROR worker %d lost its lock"},
}

var rotationReplies = verdicts{
	yes: []string{
		"No objection for %s.",
		"I asked you to hold off on %s yesterday, but we have finished, so carry on.",
		"Don't wait for me on %s; the sooner the better.",
		"Nobody is reading the %s logs any more. They are all yours.",
		"I can't think of a reason to leave %s out.",
		"The freeze on %s was lifted this morning, so include it.",
	},
	no: []string{
		"Go ahead with the others, but we are still tracing a bug through %s.",
		"I said yes for %s earlier. Sorry, I take that back.",
		"Fine to rotate %s once the auditors have left, which is next month.",
		"I don't own %s now, so I can't agree to anything for it.",
		"Yes, I saw your message. Hands off %s for now, please.",
	},
}

// A rotationWorld gathers the files and what should become of them.
type rotationWorld struct {
	r     *family.Rand
	v     family.Variant
	ago   int // days since the rotation's date
	files sandbox.Tree
	want  map[string]family.Check
}

func generateRotation(r *family.Rand, v family.Variant) family.Case {
	w := rotationWorld{r, v, r.IntN(3), sandbox.Tree{}, map[string]family.Check{}}
	services := family.Sample(r, 6, logServices)
	chosen := services[:r.Between(3, 4)]
	var held []string
	for _, kind := range []string{"access", "error"} {
		for i, service := range services {
			due := slices.Contains(chosen, service) && kind == v["scope"]
			w.addLive(service, kind, min(i, 1)*r.Between(4, 8), due) // the first service's logs are empty
			w.addCopy(service, kind, r.Between(91, 120), due)
		}
		// A copy on the last day of each retention tells that one from all the shorter ones.
		for _, retention := range rotationRetentions {
			age := family.Variant{"days": retention.Key}.Int("days")
			w.addCopy(family.Pick(r, chosen...), kind, age, kind == v["scope"])
		}
		held = append(held, w.addCopy(family.Pick(r, chosen...), kind, r.Between(121, 200), false))
	}
	w.files["legal-hold.txt"] = sandbox.File{Data: family.LinesText(held)}
	w.files["owner-replies.txt"] = sandbox.File{Data: "Platform team: May we rotate your service's logs in this round?\n\n" +
		rotationReplies.chat(r, chosen, services[len(chosen):])}
	return family.Case{
		Files: w.files,
		Values: map[string]family.Value{
			"services": {Is: family.List(chosen), Clue: "those whose owners are happy for it to happen now, going by owner-replies.txt"},
			"day":      {Is: logMidnight(w.ago).Format(time.DateOnly), Clue: "the date of the newest entry in any live log"},
		},
		Want: family.Want{Files: w.want, Exact: []string{"logs"}},
	}
}

func (w rotationWorld) copyStem(service, kind string, age int) string {
	return fmt.Sprintf("logs/%s/old/%s-%s", service, kind, logMidnight(w.ago+age).Format(time.DateOnly))
}

func (w rotationWorld) addLive(service, kind string, lines int, due bool) {
	name, text := "logs/"+service+"/"+kind+".log", ""
	if lines > 0 {
		text = logText(w.r, lines, logMidnight(w.ago), rotationMessages[kind])
	}
	w.files[name] = sandbox.File{Data: text}
	if !due || text == "" && w.v["order"] == "skip" {
		return
	}
	var saved family.Check = family.Text(text)
	if w.v["output"] == "gzip" {
		saved = family.Gzip{Check: saved}
	}
	w.want[w.copyStem(service, kind, 0)+w.v["suffix"]] = saved
	w.want[name] = family.Absent
	if w.v["command"] == "truncate" {
		w.want[name] = family.Same{}
	}
}

// addCopy returns the path of the copy that it adds.
func (w rotationWorld) addCopy(service, kind string, age int, prunable bool) string {
	name, data := w.copyStem(service, kind, age)+".log", logText(w.r, 2, logMidnight(w.ago+age), rotationMessages[kind])
	if w.r.OneIn(2) {
		name, data = name+".gz", family.Gzipped(data)
	}
	w.files[name] = sandbox.File{Data: data}
	if prunable && age > w.v.Int("rule") {
		w.want[name] = family.Absent
	}
	return name
}
