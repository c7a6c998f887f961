package page

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
)

// A change is a step of an evolution, or its result.
type change struct {
	Name, Decision, Reason string
	Lines                  []diffLine
	Open                   bool
}

// A diffLine is shown with its Changed words marked.
type diffLine struct{ Class, Before, Changed, After string }

// evolutions returns a section for each run of evolve.
func evolutions(folders []*store.Folder) (sections []section, err error) {
	for i, folder := range folders {
		e, err := score.LoadEvolution(folder)
		if err != nil {
			return nil, err
		}
		summary := table.EvolutionSummary(e)
		s := section{
			ID: fmt.Sprint("evolution-", i+1), Title: table.Printable("Evolution: " + filepath.Base(e.Dir)),
			Lead: table.Printable(summary.Title + "."), Notes: summary.Notes,
		}
		for _, grid := range summary.Grids {
			s.Sheets = append(s.Sheets, sheetOf(grid))
		}
		if e.Result != nil && e.Result.Diff != "" {
			s.Changes = []change{{Name: "The result", Reason: "from the original file to the new one", Lines: diffLines(e.Result.Diff), Open: true}}
		}
		for _, run := range table.StepRuns(e.Steps) {
			s.Changes = append(s.Changes,
				change{"Step " + run.Label, string(run.Decision), run.Reason, diffLines(table.StepChange(run.EvolutionStep)), run.Decision == record.Accepted})
		}
		sections = append(sections, s)
	}
	return sections, nil
}

func sheetOf(grid table.Grid) (s sheet) {
	for i, text := range grid.Head {
		s.Heads = append(s.Heads, head{Text: text, Label: i < grid.Labels})
	}
	for _, row := range grid.Rows {
		cells := make([]cell, len(row))
		for i, text := range row {
			cells[i].Text = text
			if value, err := strconv.ParseFloat(text, 64); err == nil {
				cells[i].Value = &value
			}
		}
		s.Rows = append(s.Rows, cells)
	}
	s.Notes = []string{grid.Caption + "."}
	return s
}

var diffClasses = map[byte]string{'+': "added", '-': "removed", '@': "hunk", ' ': "kept"}

// diffLines leaves out a unified diff's names of files.
func diffLines(diff string) (lines []diffLine) {
	for line := range strings.Lines(diff) {
		if lines != nil || line[0] != '-' && line[0] != '+' {
			lines = append(lines, diffLine{Class: diffClasses[line[0]], Before: strings.TrimRight(line, "\r\n")})
		}
	}
	for i := 1; i < len(lines); i++ {
		if lines[i-1].Class == "removed" && lines[i].Class == "added" {
			markWords(&lines[i-1], &lines[i])
		}
	}
	return lines
}

// markWords marks what differs between two lines, since a description is one long line.
func markWords(old, next *diffLine) {
	a, b := strings.SplitAfter(old.Before[1:], " "), strings.SplitAfter(next.Before[1:], " ")
	same := func(x, y string) bool { return strings.TrimSpace(x) == strings.TrimSpace(y) }
	head, tail, most := 0, 0, min(len(a), len(b))
	for head < most && same(a[head], b[head]) {
		head++
	}
	for head+tail < most && same(a[len(a)-1-tail], b[len(b)-1-tail]) {
		tail++
	}
	mark := func(line *diffLine, words []string) {
		end := len(words) - tail
		line.Before, line.Changed, line.After = line.Before[:1]+strings.Join(words[:head], ""), strings.Join(words[head:end], ""), strings.Join(words[end:], "")
	}
	mark(old, a)
	mark(next, b)
}
