package data

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var surveyScores = &family.Family{
	Name: "survey-scores",
	Command: family.Knob{
		{Key: "mean", Alias: "average", Says: "mean", Asks: []string{
			"Give each group's mean",
			"Add up each group's ratings and divide by how many there are",
			"I want each group's mean, not its median",
		}},
		{Key: "median", Alias: "middle", Says: "median", Asks: []string{
			"Give each group's median",
			"Line up each group's ratings and take the one in the middle",
			"A few extremes would skew a mean, so give the median",
		}},
	},
	Output: family.Knob{
		{Key: "highest", Alias: "happiest", Says: "highest first", Asks: []string{
			"the highest figure comes first",
			"lead with the happiest people",
			"start with the highest figure, not the lowest",
		}},
		{Key: "lowest", Alias: "unhappiest", Says: "lowest first", Asks: []string{
			"the lowest figure comes first",
			"lead with the people who are least content",
			"the highest figure goes last and the lowest first",
		}},
	},
	Order: family.Hidden("clamp", "discard"),
	Rule:  family.Hidden("20", "25", "30", "35", "40", "45", "50", "55", "60"),
	Scope: family.Knob{
		{Key: "department", Alias: "function", Says: "department", Vars: family.Vars{"column": "2"}, Asks: []string{
			"department",
			"the line of work that people are in",
			"department rather than office",
		}},
		{Key: "office", Alias: "location", Says: "office", Vars: family.Vars{"column": "3"}, Asks: []string{
			"office",
			"the city that people work in",
			"office, whichever department people belong to",
		}},
	},

	Describe: "Clean one wave of the staff survey and report the {{.command}} score for each {{.scope}}, {{.output}}. Use for engagement reviews.",
	Ask: []string{
		"Clean up a wave of the staff survey as HR always does, and report its scores, grouped by {{.scope}}. {{.command}}. In the report, {{.output}}.",
		"HR needs a staff survey wave cleaned and summarised by its usual rules. Group the scores by {{.scope}}, and remember: {{.output}}. {{.command}}.",
	},
	Title: "Survey scores by {{.scope}}",
	Inputs: []family.Input{
		{Name: "wave", About: "the wave's name, as in `survey/WAVE.tsv`"},
		{Name: "void", About: "the ids of the responses that must not count, separated by spaces"},
	},
	Steps: []family.Step{
		{
			Text:   "Take the responses in `survey/WAVE.tsv`. Leave out the void ones, those with an empty `score`, and those that took fewer than {{.rule}} `seconds`.",
			Script: `awk -F'\t' -v void=" $void " 'NR > 1 && !index(void, " " $1 " ") && $5 != "" && $4 >= {{.rule}}' "survey/$wave.tsv" > /tmp/responses.tsv`,
		},
		{
			Text: `The scale runs from 1 to 10. {{if eq .order "clamp"}}Count a score below it as 1, and one above it as 10{{else}}Leave out a response whose score is off the scale{{end}}. ` +
				"People typed their own `{{.scope}}`: put it in lower case, and group the responses by it.",
			Script: `awk -F'\t' '{{if eq .order "clamp"}}{ print tolower(${{.column}}), ($5 < 1 ? 1 : $5 > 10 ? 10 : $5) }{{else}}$5 >= 1 && $5 <= 10 { print tolower(${{.column}}), $5 }{{end}}' /tmp/responses.tsv |
  sort -k2,2n > /tmp/scores.txt`,
		},
		{
			Text: `Work out each group's {{.command}} score{{if eq .command "median"}}, which for an even count is halfway between the middle two{{else}}, rounded to two decimals with halves going up{{end}}.`,
			Script: `awk '{ n[$1]++; {{if eq .command "mean"}}sum[$1] += $2{{else}}nth[$1, n[$1]] = $2{{end}} }
  END { for (g in n) printf "%s,%d,%.2f\n", g, n[g], {{if eq .command "mean"}}int((200 * sum[g] + n[g]) / (2 * n[g])) / 100
{{- else}}(nth[g, int((n[g] + 1) / 2)] + nth[g, int(n[g] / 2) + 1]) / 2{{end}} }' /tmp/scores.txt > /tmp/groups.csv`,
		},
		{
			Text: "Write `reports/WAVE.csv` with the header `{{.scope}},responses,score` and a row for each group: its name, the number of responses that counted, and its score with two decimals. " +
				"Sort by that score, {{.output}} first, and ties by name from a to z. Leave the survey's files as they are.",
			Script: `mkdir -p reports
{ echo {{.scope}},responses,score; sort -t, -k3,3n{{if eq .output "highest"}}r{{end}} -k1,1 /tmp/groups.csv; } > "reports/$wave.csv"`,
		},
	},
	Generate: generateSurvey,
}

var surveyComments = remarkPool{
	fitting: []string{
		"Just checking that the form submits. The number means nothing.",
		"I was forwarded the link, but I have never worked here.",
		"On reflection I would rather not take part. Please take this one out.",
		"My toddler got hold of the phone and filled this in.",
		"IT here, making sure that the link opens from outside the network.",
		"I thought this was the canteen poll, so the rating is for the soup.",
		"Picked a number blindly to make the reminders stop.",
	},
	decoys: []string{
		"The test environment is down so often that it ruins my week.",
		"Please do not ignore this the way you did last time.",
		"I nearly withdrew my answer, but I stand by it.",
		"Leaving next month. This is still my honest view of the place.",
		"Moving our desks was a mistake and should be undone.",
		"The form crashed once; this attempt went through and is what I think.",
		"Please remove my name if you quote me. The rating can stay.",
		"Random meetings eat up all my afternoons.",
	},
}

var surveyGroups = map[string][]string{
	"department": {"finance", "support", "engineering", "sales"},
	"office":     {"lisbon", "oslo", "nairobi", "osaka"},
}

type response struct {
	id             string
	groups         map[string]string
	seconds, score int
	comment        remark
}

// unanswered stands for an empty score.
const unanswered = -1

func drawResponses(r *family.Rand, scope string) []response {
	var responses []response
	groups := family.Shuffled(r, surveyGroups[scope])
	add := func(group string, seconds, score int, comment remark) {
		drawn := map[string]string{"department": family.Pick(r, surveyGroups["department"]...), "office": family.Pick(r, surveyGroups["office"]...)}
		drawn[scope] = group
		responses = append(responses, response{groups: drawn, seconds: seconds, score: score, comment: comment})
	}
	unhurried := func() int { return r.Between(60, 400) }
	// One group is the happiest by either measure, and has a lone dissenter, who parts its mean from its median.
	happiest, others := groups[0], groups[1:]
	for _, score := range []int{9, 9, 9, 9, 10, 9, 9, r.Between(3, 6)} {
		add(happiest, unhurried(), score, remark{})
	}
	for _, comment := range surveyComments.draw(r, 3, 6, 30) {
		add(family.Pick(r, others...), unhurried(), r.Between(1, 8), comment)
	}
	for least := 15; least < 60; least += 5 {
		add(family.Pick(r, others...), least+r.IntN(5), r.Between(1, 8), remark{})
	}
	for _, score := range []int{0, r.Between(11, 15), unanswered} {
		add(family.Pick(r, others...), unhurried(), score, remark{})
	}
	responses = family.Shuffled(r, responses)
	for i := range responses {
		responses[i].id = fmt.Sprint("R", 101+i)
	}
	return responses
}

func waveText(r *family.Rand, responses []response) string {
	typed := func(name string) string {
		return family.Pick(r, name, name, strings.ToUpper(name), strings.ToUpper(name[:1])+name[1:])
	}
	lines := []string{"id\tdepartment\toffice\tseconds\tscore\tcomment"}
	for _, a := range responses {
		var score any = a.score
		if a.score == unanswered {
			score = ""
		}
		lines = append(lines, strings.Join(row(a.id, typed(a.groups["department"]), typed(a.groups["office"]), a.seconds, score, a.comment.text), "\t"))
	}
	return family.LinesText(lines)
}

func generateSurvey(r *family.Rand, v family.Variant) family.Case {
	waves := family.Sample(r, 3, []string{"aurora", "compass", "horizon", "lantern", "meridian", "summit"})
	responses := drawResponses(r, v["scope"])
	files := sandbox.Tree{
		"survey/" + waves[1] + ".tsv": {Data: waveText(r, responses)},
		"survey/log.md": {Data: fmt.Sprintf("# Survey log\n\n- May: ran the %s wave.\n- June: reorganisation announced, to take effect in July.\n"+
			"- August: ran the %s wave.\n- September: the reorganisation, put off over the summer, took effect.\n- November: ran the %s wave.\n", waves[0], waves[1], waves[2])},
	}
	for _, other := range []string{waves[0], waves[2]} {
		files["survey/"+other+".tsv"] = sandbox.File{Data: waveText(r, drawResponses(r, v["scope"]))}
	}
	var void []string
	for _, a := range responses {
		if a.comment.fits {
			void = append(void, a.id)
		}
	}
	return family.Case{
		Files: files,
		Values: map[string]family.Value{
			"wave": {Is: waves[1], Clue: "the last one that ran before the reorganisation came into force"},
			"void": {Is: family.List(void), Clue: "that wave's responses whose comment takes the rating back, or shows that it is not an employee's real view of working here"},
		},
		Want: family.Want{Files: map[string]family.Check{"reports/" + waves[1] + ".csv": surveyReport(responses, v)}},
	}
}

// hundredths is the mean or the median of the scores, times 100.
func hundredths(scores []int, measure string) int {
	n, sum := len(scores), 0
	if measure == "median" {
		sorted := slices.Sorted(slices.Values(scores))
		return 50 * (sorted[(n-1)/2] + sorted[n/2])
	}
	for _, score := range scores {
		sum += score
	}
	return (200*sum + n) / (2 * n)
}

func surveyReport(responses []response, v family.Variant) family.Check {
	scores := map[string][]int{}
	for _, a := range responses {
		group, score := a.groups[v["scope"]], min(max(a.score, 1), 10)
		if !a.comment.fits && a.score != unanswered && a.seconds >= v.Int("rule") && (score == a.score || v["order"] == "clamp") {
			scores[group] = append(scores[group], score)
		}
	}
	figure := func(group string) int { return hundredths(scores[group], v["command"]) }
	direction := map[string]int{"lowest": 1, "highest": -1}[v["output"]]
	byFigure := func(a, b string) int { return cmp.Or(direction*(figure(a)-figure(b)), cmp.Compare(a, b)) }
	var rows [][]string
	for _, group := range slices.SortedFunc(maps.Keys(scores), byFigure) {
		rows = append(rows, row(group, len(scores[group]), family.Money(figure(group))))
	}
	return withHeader(v["scope"]+",responses,score", rows)
}
