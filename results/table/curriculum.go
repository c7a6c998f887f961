package table

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"skillslate/results/record"
	"skillslate/results/score"
)

// WriteCurricula prints, for runs of SKILL0, which skills were active when, and what each check found.
func WriteCurricula(w io.Writer, runs []score.Curriculum, format Format) error {
	document := Document{Value: map[string]any{"runs": runs}, Flat: flatCurricula(runs)}
	for _, run := range runs {
		for _, grid := range curriculumGrids(run) {
			grid.Caption = run.Run + ": " + grid.Caption
			document.Grids = append(document.Grids, grid)
		}
	}
	return document.Write(w, format)
}

func curriculumGrids(c score.Curriculum) []Grid {
	const checksAcross, activeWidth = 8, 44
	phases := Grid{
		Caption: "Active skills", Head: []string{"steps", "active", "budget", "reward, %", "prompt tokens\nper turn"},
		Labels: 2, Widths: []int{activeWidth, activeWidth},
	}
	for _, p := range c.Phases {
		active := strings.Join(p.Active, ", ")
		if len(p.Active) == 0 {
			active = "none"
		}
		phases.Rows = append(phases.Rows, []string{fmt.Sprintf("%d-%d", p.From, p.To), active, strconv.Itoa(p.Budget), percent(&p.Reward), whole(&p.Prompted)})
	}
	grids := []Grid{phases}
	for checks := range slices.Chunk(c.Checks, checksAcross) {
		grids = append(grids, checkGrid(checks))
	}
	return grids
}

func checkGrid(checks []record.Check) Grid {
	g, rows := Grid{Caption: "Helpfulness in points, after each step named; * marks the skills selected", Head: []string{"skill"}, Labels: 1}, map[string]int{}
	for column, check := range checks {
		g.Head = append(g.Head, strconv.Itoa(check.AfterStep))
		for _, h := range check.Skills {
			if _, has := rows[h.Skill]; !has {
				rows[h.Skill], g.Rows = len(g.Rows), append(g.Rows, append([]string{h.Skill}, make([]string, len(checks))...))
			}
			cell := signed(h.Delta(), true)
			if slices.Contains(check.Selected, h.Skill) {
				cell = "* " + cell
			}
			g.Rows[rows[h.Skill]][column+1] = cell
		}
	}
	return g
}

// flatCurricula has a row for each phase, and one for each skill at each check.
func flatCurricula(runs []score.Curriculum) *Grid {
	g := &Grid{Labels: 3, Head: []string{
		"run", "kind", "skills", "from_step", "to_step", "budget", "reward", "prompt_tokens_per_turn", "pairs", "with", "without", "selected",
	}}
	for _, c := range runs {
		for _, p := range c.Phases {
			g.Rows = append(g.Rows, []string{
				c.Run, "phase", strings.Join(p.Active, " "), strconv.Itoa(p.From), strconv.Itoa(p.To), strconv.Itoa(p.Budget), exact(&p.Reward), exact(&p.Prompted), "", "", "", "",
			})
		}
		for _, check := range c.Checks {
			for _, h := range check.Skills {
				step, selected := strconv.Itoa(check.AfterStep), strconv.FormatBool(slices.Contains(check.Selected, h.Skill))
				g.Rows = append(g.Rows, []string{
					c.Run, "check", h.Skill, step, step, strconv.Itoa(check.Budget), "", "", strconv.Itoa(h.Pairs), strconv.Itoa(h.With), strconv.Itoa(h.Without), selected,
				})
			}
		}
	}
	return g
}
