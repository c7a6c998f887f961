package code

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"skillslate/tasks/builtin/family"
)

var durationProject = project{
	language: shell, tool: "timespan",
	about:     "Turns the time limits that clients write in their job definitions into numbers for the scheduler. A line is one duration, such as `45s` or `1h30m`.",
	files:     []string{"durations", "units", "limits", "clock", "timeouts"},
	functions: []string{"parse_duration", "read_span", "time_limit", "span_value", "to_number", "timeout_of"},
	sample:    "2h15m",
	smoke:     [2]testCase{{"45s", "45"}, {"2m", "120"}},
	drafts: [3]draft{
		{gives: "7200", body: `
  local count=${1%%[a-z]*}
  case ${1#"$count"} in
    h*) echo $((count * 3600)) ;;
    m*) echo $((count * 60)) ;;
    *) echo "$count" ;;
  esac`},
		{gives: "12900", body: `
  local digits=${1//[^0-9]/} factor=1
  [[ $1 == *h ]] && factor=3600
  [[ $1 == *m ]] && factor=60
  echo $((digits * factor))`},
		{gives: "1020", body: `
  echo $(($(sed 's/[hm]/*60+/g; s/s/+/g' <<< "$1")0))`},
	},
}

var durationParser = &family.Family{
	Name: "duration-parser",
	Command: family.Knob{
		{Key: "seconds", Alias: "brief", Says: "reads bare numbers as seconds", Vars: family.Vars{"bare": "s"}, Asks: []string{
			"A bare number means seconds to them",
			"A plain 3600, with no unit, is an hour to them",
			"A number with no unit is in seconds, not minutes",
		}},
		{Key: "minutes", Alias: "lengthy", Says: "reads bare numbers as minutes", Vars: family.Vars{"bare": "m"}, Asks: []string{
			"A bare number means minutes to them",
			"A plain 30, with no unit, is half an hour to them",
			"They do not mean seconds by a number with no unit, but minutes",
		}},
	},
	Output: family.Knob{
		{Key: "whole", Alias: "sleep", Says: "whole seconds", Vars: family.Vars{"scale": "1"}, Asks: []string{
			"the result must be in whole seconds",
			"their scheduler expects 60 for 1m",
			"their scheduler takes whole seconds rather than milliseconds",
		}},
		{Key: "milliseconds", Alias: "timer", Says: "milliseconds", Vars: family.Vars{"scale": "1000"}, Asks: []string{
			"the result must be in milliseconds",
			"the result goes straight to JavaScript's setTimeout",
			"their scheduler does not take whole seconds, but milliseconds",
		}},
	},
	Order: family.Hidden("descending", "any"),
	Rule:  family.Hidden("200", "240", "300", "336", "400", "480", "500", "600", "720"),
	Scope: family.Knob{
		{Key: "calendar", Alias: "nonstop", Says: "calendar days and weeks", Vars: family.Vars{"day": "24", "week": "168"}, Asks: []string{
			"their days and weeks are calendar ones",
			"their jobs run round the clock, so nights and weekends count",
			"they count calendar days and weeks, not working ones",
		}},
		{Key: "working", Alias: "office", Says: "working days and weeks", Vars: family.Vars{"day": "8", "week": "40"}, Asks: []string{
			"their days and weeks are working ones",
			"their clock runs for only eight hours a day, and stands still at weekends",
			"their days and weeks are not calendar ones, but working ones",
		}},
	},

	Describe: "Repair a client's duration parsing function in timespan, so that it {{.command}}, counts in {{.scope}}, and prints {{.output}}.",
	Ask: []string{
		"timespan gets one client's compound durations wrong. Repair their function to our specification. {{.command}}. Remember that {{.scope}}, and that {{.output}}.",
		"A client's jobs get the wrong time limits, because durations with several units are misread. Fix their parsing function by the house rules: {{.output}}, and {{.scope}}. {{.command}}.",
	},
	Title:  "Repair duration parsing",
	Inputs: repairInputs,
	Steps: durationProject.steps(
		family.Step{
			Text: "A line is a duration. Ignore its spaces and the case of its letters. Digits alone are a number of {{.command}}. " +
				"Otherwise it must be one or more parts, each a whole number and then one of the units `w`, `d`, `h`, `m` and `s`, " +
				"{{if eq .order \"any\"}}in any order, and a unit may come again{{else}}in that order, and no unit may come twice{{end}}. For anything else, an empty line too, print `invalid`.",
			Script: `
  local text=${1// /} total=0 count unit
  local form='^{{if eq .order "any"}}([0-9]+[wdhms])+{{else}}([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?{{end}}$'
  text=${text,,}
  if [[ $text =~ ^[0-9]+$ ]]; then text+={{.bare}}; fi
  if [[ -z $text || ! $text =~ $form ]]; then echo invalid; return; fi`,
		},
		family.Step{
			Text: "Add up the parts. A day has {{.day}} hours and a week {{.week}}. Numbers are decimal, even with leading zeros.",
			Script: `
  while [ -n "$text" ]; do
    count=${text%%[wdhms]*}
    case ${text:${#count}:1} in
      w) unit=$(({{.week}} * 3600)) ;;
      d) unit=$(({{.day}} * 3600)) ;;
      h) unit=3600 ;;
      m) unit=60 ;;
      s) unit=1 ;;
    esac
    total=$((total + 10#$count * unit))
    text=${text#*[wdhms]}
  done`,
		},
		family.Step{
			Text: `A total above {{.rule}} hours is lowered to just that. Print the total in {{if eq .output "whole"}}seconds{{else}}milliseconds{{end}}, as digits alone.`,
			Script: `
  local ceiling=$(({{.rule}} * 3600))
  if [ "$total" -gt "$ceiling" ]; then total=$ceiling; fi
  echo {{if eq .output "whole"}}"$total"{{else}}$((total * {{.scale}})){{end}}`,
		},
	),
	Generate: generateDurations,
}

// durationForms are hidden cases, with # for a digit that is not 0.
var durationForms = []string{
	"##s", "#m", "#h", "##", "0", "0##", "#h##m", "#d", "1w", "1w1d#h#m##s", "#H ##M", " # m ", "08m09s", "1##h", "8##h", "9#w",
	"##m#h", "#m#m", "#s1d", "", "h", "#x", "#.5h", "-#m", "#h##", "#ms", "soon",
}

func generateDurations(r *family.Rand, v family.Variant) family.Case {
	var durations []string
	for _, form := range durationForms {
		durations = append(durations, strings.Map(func(c rune) rune {
			if c == '#' {
				return rune('0' + r.Between(1, 9))
			}
			return c
		}, form))
	}
	return repair(r, durationProject, durations, verbatim, func(text string) string { return parseDuration(text, v) })
}

var (
	durationPart     = regexp.MustCompile(`(\d+)([wdhms])`)
	durationGrammars = map[string]*regexp.Regexp{
		"any":        regexp.MustCompile(`^(\d+[wdhms])+$`),
		"descending": regexp.MustCompile(`^(\d+w)?(\d+d)?(\d+h)?(\d+m)?(\d+s)?$`),
	}
)

func parseDuration(text string, v family.Variant) string {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if strings.Trim(text, "0123456789") == "" {
		text += v["bare"] // an empty line becomes a unit without a number, which no grammar takes
	}
	if !durationGrammars[v["order"]].MatchString(text) {
		return "invalid"
	}
	const hour = 3600
	units := map[string]int{"w": v.Int("week") * hour, "d": v.Int("day") * hour, "h": hour, "m": 60, "s": 1}
	total := 0
	for _, part := range durationPart.FindAllStringSubmatch(text, -1) {
		count, _ := strconv.Atoi(part[1]) // a few digits, by the pattern
		total += count * units[part[2]]
	}
	return fmt.Sprint(min(total, v.Int("rule")*hour) * v.Int("scale"))
}
