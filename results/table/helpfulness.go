package table

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"skillslate/results/score"
)

// WriteHelpfulness prints what each skill is worth, in a table for each policy.
func WriteHelpfulness(w io.Writer, h score.Helpfulness, format Format) error {
	const skillWidth, mostNames = 20, 20
	document := Document{Title: h.Title, Notes: h.Notes, Flat: flatHelpfulness(h), Value: h}
	for i, s := range h.Skills {
		if i == 0 || s.Policy != h.Skills[i-1].Policy {
			document.Grids = append(document.Grids, Grid{
				Caption: s.Policy + ": success, %, with the skill in the prompt and with none, and the gain with a paired 95% interval",
				Head:    []string{"skill", "verdict", "with", "none", "gain", "interval", "pairs", "skill\ntokens", "extra\ntokens"},
				Labels:  2, Widths: []int{skillWidth},
			})
		}
		grid, gain, interval := &document.Grids[len(document.Grids)-1], absent, absent
		if s.Delta != nil {
			gain, interval = signed(*s.Delta, true), span(score.Shift{Share: true, Interval: s.Interval})
		}
		grid.Rows = append(grid.Rows, []string{
			s.Skill, fmt.Sprintf("%s:\n%s", s.Verdict, s.Reason), percent(s.With), percent(s.Without), gain, interval,
			strconv.Itoa(s.Pairs), whole(s.SkillTokens), whole(s.ExtraTokens),
		})
	}
	if count := len(h.Unmeasured); count > 0 {
		names := h.Unmeasured
		if count > mostNames {
			names = append(names[:mostNames:mostNames], fmt.Sprintf("and %d more", count-mostNames))
		}
		document.Notes = append(slices.Clip(h.Notes), "Not measured: "+strings.Join(names, ", ")+". Give a skill a case with a check, or name it with --skill.")
	}
	return document.Write(w, format)
}

func flatHelpfulness(h score.Helpfulness) *Grid {
	g := &Grid{Labels: 4, Head: []string{
		"policy", "skill", "verdict", "reason", "tasks", "pairs", "missing", "success_with", "success_without", "delta", "low", "high", "skill_tokens", "extra_tokens",
	}}
	for _, s := range h.Skills {
		g.Rows = append(g.Rows, slices.Concat(
			[]string{s.Policy, s.Skill, string(s.Verdict), s.Reason, strconv.Itoa(s.Tasks), strconv.Itoa(s.Pairs), strconv.Itoa(s.Missing)},
			[]string{exact(s.With), exact(s.Without), exact(s.Delta)}, exactBounds(s.Interval), []string{exact(s.SkillTokens), exact(s.ExtraTokens)}))
	}
	return g
}
