package table

import (
	"fmt"
	"strconv"
	"strings"

	"skillslate/results/score"
)

// entriesShown is how long a list of tasks or skills may be, unless the view is wide.
const entriesShown = 10

// skillWidth lets two skills' names stand side by side.
const skillWidth = 36

// shortened keeps the first rows of a grid that has its worst first.
func (g Grid) shortened(wide bool) Grid {
	if !wide && len(g.Rows) > entriesShown {
		g.Rows, g.Caption = g.Rows[:entriesShown], g.Caption+fmt.Sprintf("; the worst %d (--wide lists all)", entriesShown)
	}
	return g
}

// listed joins names, of which only a wide view has all.
func listed(names []string, wide bool) string {
	if wide || len(names) <= entriesShown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more (--wide lists all)", strings.Join(names[:entriesShown], ", "), len(names)-entriesShown)
}

// WithConfusions adds the wrong choices of a leaderboard's rows to its document.
func (d Document) WithConfusions(rows []score.Confusions, wide bool) Document {
	var notes []string
	for _, row := range rows {
		who := row.Policy + " under " + row.Condition
		add := func(caption string, confusions []score.Confusion) {
			g := Grid{Caption: caption + ", for " + who, Head: []string{"wanted", "read", "trials", "of"}, Labels: 2, Widths: []int{skillWidth, skillWidth}}
			for _, c := range confusions {
				g.Rows = append(g.Rows, []string{c.Wanted, c.Chosen, strconv.Itoa(c.Trials), strconv.Itoa(c.Of)})
			}
			if len(g.Rows) > 0 {
				d.Grids = append(d.Grids, g.shortened(wide))
			}
		}
		add("Skills taken for another", row.Taken)
		add("Skills that fired on unrelated prompts", row.Unrelated)
		unchosen := map[bool][]string{}
		for _, skill := range row.NeverChosen {
			unchosen[skill.Wanted > 0] = append(unchosen[skill.Wanted > 0], skill.Skill)
		}
		if names := unchosen[true]; names != nil {
			notes = append(notes, fmt.Sprintf("Never chosen by %s, though a case wants them: %s.", who, listed(names, wide)))
		}
		if names := unchosen[false]; names != nil {
			notes = append(notes, fmt.Sprintf("Never chosen by %s, and no case wants them: %s.", who, listed(names, wide)))
		}
	}
	d.Notes = append(notes, d.Notes...)
	return d
}
