package page

import (
	"fmt"
	"slices"

	"skillslate/results/score"
	"skillslate/results/stats"
)

// mostConfusions is how many of a row's are listed.
const mostConfusions = 100

var confusionColumns = []column[score.Confusion]{
	{"Wanted", "The right skill, or none", func(c score.Confusion) cell { return cell{Text: c.Wanted} }},
	{"Read", "The wrong skill that was read, or none", func(c score.Confusion) cell { return cell{Text: c.Chosen} }},
	{"Share, %", "Of the trials that wanted that skill", func(c score.Confusion) cell {
		part := percent(share(c.Trials, c.Of))
		part.Class, part.Bar = "main", newBar(*part.Value, stats.Interval{0, *part.Value}, 0, 1, "#d9574a")
		return part
	}},
	{"Trials", "With this mistake", func(c score.Confusion) cell { return integer(c.Trials) }},
	{"Of", "Graded trials that wanted that skill", func(c score.Confusion) cell { return integer(c.Of) }},
}

func confusions(from Source) (s section, err error) {
	rows, ownLibrary := from.Board.Confusions, from.Board.Confusions != nil
	if !ownLibrary && from.Tally != nil {
		rows, err = from.Tally.Confusions(from.Evals)
	}
	s = section{ID: "confusions", Title: "Confusions", Picker: "Row", Lead: "Which skill was taken for which, where the agent had the choice. The commonest come first."}
	for _, row := range rows {
		s.Sheets = append(s.Sheets, confusionSheet(row, ownLibrary))
	}
	return s, err
}

// confusionSheet names every unread skill of a team's own library, and otherwise only those that a task wanted.
func confusionSheet(row score.Confusions, ownLibrary bool) sheet {
	all := slices.Concat(row.Taken, row.Unrelated)
	slices.SortStableFunc(all, func(a, b score.Confusion) int { return b.Trials - a.Trials })
	s := sheet{Notes: []string{"No trial chose wrongly."}}
	if len(all) > 0 {
		s = tabulate(all[:min(len(all), mostConfusions)], confusionColumns)[0]
	}
	if s.Caption = rowName(row.Policy, row.Condition); len(all) > mostConfusions {
		s.Notes = append(s.Notes, fmt.Sprintf("These are the first %d of %d.", mostConfusions, len(all)))
	}
	for _, skill := range row.NeverChosen {
		if ownLibrary || skill.Wanted > 0 {
			s.Unread = append(s.Unread, skill.Skill)
		}
	}
	return s
}
