package code

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"skillslate/tasks/builtin/family"
)

var eventProject = project{
	language: jq, tool: "intake",
	about: "Normalises the events that clients' devices send us. A line is a JSON object with an `id`, the Unix times `sent` and `received`, " +
		"and perhaps a `level`, a `severity` and a `user`. Old firmware and new differ in what they fill in, and how.",
	files:     []string{"events", "feeds", "shapes", "records", "telemetry"},
	functions: []string{"normalise", "clean_event", "canonical", "reshape", "to_record", "tidy"},
	sample:    `{"id":"e-100","sent":1767225600000,"received":1767225604,"severity":"WARN"}`,
	smoke: [2]testCase{
		{`{"id":"e-1","sent":1767225600,"received":1767225601,"level":"info"}`, "info"},
		{`{"id":"e-2","sent":1767225700,"received":1767225709,"level":"error"}`, "e-2"},
	},
	drafts: [3]draft{
		{gives: `{"id":"e-100","at":1767225600000,"level":null}`, body: `
  {id, at: .sent, level}`},
		{gives: `{"id":"e-100","at":1767225,"level":"WARN"}`, body: `
  {id, at: (.received / 1000 | floor), level: (.level // .severity)}`},
		{gives: `{"id":"e-100","level":"","at":1767225600000}`, body: `
  .level = (.level // "" | ascii_downcase)
  | .at = ([.sent, .received] | max)
  | del(.sent, .received, .severity)`},
	},
}

var eventNormaliser = &family.Family{
	Name: "event-normaliser",
	Command: family.Knob{
		{Key: "sent", Alias: "device", Says: "when they were sent", Asks: []string{
			"Go by when a message was sent",
			"What counts is the moment that a message left the device",
			"Go by when a message was sent, not when it was received",
		}},
		{Key: "received", Alias: "server", Says: "when they were received", Asks: []string{
			"Go by when a message was received",
			"What counts is the moment that a message reached us",
			"Do not go by when a message was sent, but by when it was received",
		}},
	},
	Output: family.Knob{
		{Key: "iso", Alias: "readable", Says: "ISO 8601 strings", Asks: []string{
			"they want times in ISO 8601",
			"people read the times as they come, so year, month and day must show",
			"their warehouse takes ISO 8601 times, and no Unix seconds",
		}},
		{Key: "epoch", Alias: "numeric", Says: "Unix seconds", Asks: []string{
			"they want times in Unix seconds",
			"their warehouse stores times in an integer column",
			"their charts cannot parse ISO 8601, only Unix seconds",
		}},
	},
	Order: family.Hidden("level", "severity"),
	Rule:  family.Hidden("unrated", "notice", "routine", "unset", "plain", "default", "ungraded", "other", "baseline"),
	Scope: family.Knob{
		{Key: "mask", Alias: "anonymous", Says: "masks user addresses", Asks: []string{
			"user addresses must be masked",
			"their analysts may learn which company a person is from, but never who it is",
			"we are to mask user addresses rather than keep them",
		}},
		{Key: "retain", Alias: "named", Says: "keeps user addresses", Asks: []string{
			"we are to keep user addresses in the records",
			"their support desk must be able to write to the person concerned",
			"their auditors need us not to mask user addresses, but to keep them",
		}},
	},

	Describe: "Repair a client's jq event normalising function in intake, so that it times events by {{.command}}, gives times as {{.output}}, and {{.scope}}.",
	Ask: []string{
		"intake gives one client events with absurd times and odd levels. Repair their jq function to our event schema. {{.command}}. Note that {{.output}}, and that {{.scope}}.",
		"Since a firmware update, a client's events are normalised wrongly. Please fix their function by the house specification: {{.scope}}, and {{.output}}. {{.command}}.",
	},
	Title:  "Repair event normalising",
	Inputs: repairInputs,
	Steps: eventProject.steps(
		family.Step{
			Text: "An event's time is its `{{.command}}`: Unix seconds, or milliseconds if it is above 100000000000, which are rounded down to seconds. " +
				`Write it as {{if eq .output "iso"}}a string in UTC, such as 2026-01-31T08:05:00Z{{else}}a number of seconds{{end}}.`,
			Script: `
  (.{{.command}} | if . > 100000000000 then . / 1000 | floor else . end{{if eq .output "iso"}} | todate{{end}}) as $at`,
		},
		family.Step{
			Text: "Its level is in the field `level` or `severity`; one that is missing or empty does not count. If both count, `{{.order}}` wins, and if neither does, the level is `{{.rule}}`. " +
				"Put it in lower case, and write `warn` as `warning`.",
			Script: `
  | ([.{{.order}}, .{{if eq .order "level"}}severity{{else}}level{{end}}, "{{.rule}}"] | map(select(. != null and . != "")) | .[0]
    | ascii_downcase | if . == "warn" then "warning" else . end) as $level`,
		},
		family.Step{
			Text: "Give an object with just the event's `id`, the time as `at`, the `level`, and, only if the event has one, the `user`: a mail address, which is put in lower case" +
				"{{if eq .scope \"mask\"}}, with all that comes before the `@` replaced by `***`{{end}}.",
			Script: `
  | {id, at: $at, level: $level}
    + if .user then {user: (.user | ascii_downcase{{if eq .scope "mask"}} | "***@" + split("@")[1]{{end}})} else {} end`,
		},
	),
	Generate: generateEvents,
}

type event map[string]any

func generateEvents(r *family.Rand, v family.Variant) family.Case {
	shapes := []event{
		{"level": "info"}, {"level": "WARN"}, {"level": "Warning"}, {"severity": "Error"}, {"severity": "warn"}, {}, {"level": ""},
		{"level": "debug", "severity": "CRITICAL"}, {"level": "", "severity": "info"}, {"level": "Error", "severity": ""},
	}
	stamp := func(seconds int64) int64 { return family.Pick(r, seconds, 1000*seconds+r.Int64N(1000)) }
	events, people := family.Shuffled(r, shapes), r.People(len(shapes))
	for i, e := range events {
		sent := family.DaysAgo(r.Between(1, 60)).Unix() + r.Int64N(80000)
		e["id"], e["firmware"] = fmt.Sprintf("e-%d", 7000+i), r.Between(2, 5)
		e["sent"], e["received"] = stamp(sent), stamp(sent+int64(r.Between(2, 900)))
		if i%3 != 0 {
			address := people[i].Email(family.HomeDomain)
			e["user"] = family.Pick(r, address, strings.ToUpper(address))
		}
	}
	return repair(r, eventProject, events, jsonLine, func(e event) string { return jsonLine(e.normalised(v)) })
}

func (e event) text(field string) string {
	text, _ := e[field].(string) // a missing field is as good as an empty one
	return strings.ToLower(text)
}

func (e event) normalised(v family.Variant) event {
	seconds := e[v["command"]].(int64)
	if seconds > 1e11 {
		seconds /= 1000
	}
	level := cmp.Or(e.text(v["order"]), e.text("level"), e.text("severity"), v["rule"])
	if level == "warn" {
		level = "warning"
	}
	result := event{"id": e["id"], "at": seconds, "level": level}
	if v["output"] == "iso" {
		result["at"] = time.Unix(seconds, 0).UTC().Format(time.RFC3339)
	}
	if _, domain, given := strings.Cut(e.text("user"), "@"); given && v["scope"] == "mask" {
		result["user"] = "***@" + domain
	} else if given {
		result["user"] = e.text("user")
	}
	return result
}
