package table

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillslate/results/score"
)

// A finding is one of the gate's tests, in words.
type finding struct {
	name, text string
	failed     bool
}

// figure shows a share as a percentage, and an amount to a few digits.
func figure(value float64, share bool) string {
	switch {
	case share:
		return percent(&value)
	case value <= -1000 || value >= 1000:
		return whole(&value)
	}
	return fmt.Sprintf("%.4g", value)
}

func signed(value float64, share bool) string {
	if text := figure(value, share); !strings.HasPrefix(text, "-") {
		return "+" + text
	}
	return figure(value, share)
}

func span(s score.Shift) string {
	if s.Interval == nil {
		return absent
	}
	return signed(s.Interval[0], s.Share) + "\nto " + signed(s.Interval[1], s.Share)
}

func unit(share bool) string {
	if share {
		return "%"
	}
	return ""
}

func findings(pair score.Pair) (all []finding) {
	for _, s := range append([]score.Shift{pair.Shift}, pair.Gates...) {
		text := fmt.Sprintf("%s went from %s%s to %s%[3]s (95%% interval of the change: %[5]s).",
			s.Metric, figure(s.Base, s.Share), unit(s.Share), figure(s.New, s.Share), oneLine(span(s)))
		all = append(all, finding{s.Metric, text, s.Worse})
	}
	for _, b := range pair.Bounds {
		kind := "floor"
		if b.Ceiling {
			kind = "ceiling"
		}
		text := fmt.Sprintf("%s is %s%s, against a %s of %s%[3]s.", b.Metric, figure(b.New, b.Share), unit(b.Share), kind, figure(b.Limit, b.Share))
		all = append(all, finding{kind + " of " + b.Metric, text, b.Broken})
	}
	for _, test := range pair.Skills {
		all = append(all, finding{fmt.Sprintf("skill %s: %s", test.Skill, test.Metric), skillText(test), test.Regressed})
	}
	return all
}

func skillText(test score.SkillTest) string {
	text := fmt.Sprintf("%s on the cases that want %s went from %d to %d of %d trials (p = %.2g).",
		test.Metric, test.Skill, test.Base, test.New, test.Trials, test.Chance)
	var instead, suspects []string
	for _, c := range test.Instead {
		instead = append(instead, fmt.Sprintf("%s in %d", c.Chosen, c.Trials))
	}
	for _, edit := range test.Suspects {
		suspects = append(suspects, edit.String())
	}
	if instead != nil {
		text += " Read instead: " + strings.Join(instead, ", ") + "."
	}
	if suspects != nil {
		text += " Likely cause: " + strings.Join(suspects, "; ") + "."
	}
	if command := repairCommand(test); command != "" {
		text += " To repair it, add this run's --suite, --skills and --policy to: " + command
	}
	return text
}

// repairCommand evolves the first suspect that is still there or, where no edit explains a confusion, the description that lost.
func repairCommand(test score.SkillTest) string {
	part, skill := score.DescriptionEdited, ""
	if at := slices.IndexFunc(test.Suspects, func(c score.SkillChange) bool { return c.Edit != score.SkillRemoved }); at >= 0 {
		if skill = test.Suspects[at].Skill; test.Suspects[at].Edit == score.BodyEdited {
			part = score.BodyEdited
		}
	} else if test.Instead != nil && test.Skill == score.NoSkill {
		skill = test.Instead[0].Chosen
	} else if test.Instead != nil {
		skill, _, _ = strings.Cut(test.Skill, " or ")
	}
	quoted, err := syntax.Quote(skill, syntax.LangPOSIX)
	if skill == "" || err != nil {
		return ""
	}
	return fmt.Sprintf("harness evolve %s --skill %s", part, quoted)
}

// changeLines say what was done between the runs.
func changeLines(c score.Changes, wide bool) (lines []string) {
	edited := map[score.Edit][]string{}
	for _, change := range c.Skills {
		edited[change.Edit] = append(edited[change.Edit], change.Skill)
	}
	add := func(heading string, names []string) {
		if names != nil {
			lines = append(lines, heading+": "+listed(names, wide))
		}
	}
	add("Descriptions edited", edited[score.DescriptionEdited])
	add("Bodies edited", edited[score.BodyEdited])
	add("Skills added", edited[score.SkillAdded])
	add("Skills removed", edited[score.SkillRemoved])
	for _, setting := range c.Settings {
		lines = append(lines, "Changed "+setting)
	}
	add("Cases added, and not compared", c.Added)
	add("Cases removed", c.Removed)
	add("Cases edited, and not compared", c.Edited)
	return lines
}
