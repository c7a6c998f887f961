package page

import (
	"fmt"
	"slices"
	"strconv"

	"skillslate/results/page/plot"
	"skillslate/results/stats"
)

// A sheet is a sortable table, with what goes with it. The first cell of a row names it.
type sheet struct {
	Caption string // in its section's menu
	Heads   []head
	Rows    [][]cell
	Notes   []string
	Plot    *Plot    // beside it
	Unread  []string // skills
}

type head struct {
	Text, Help string
	Label      bool // its column is text
}

type cell struct {
	Text, Under string
	Value       *float64 // what it sorts by, if not by its text
	Colour      string   // of the dot before a row's name
	Class       string
	Bar         *bar
}

// A bar is an interval on a track, in percentages of the track's length.
type bar struct {
	Low, Point, High, Zero float64
	Colour                 string
}

func newBar(point float64, interval stats.Interval, from, to float64, colour string) *bar {
	at := func(value float64) float64 { return float64(int(1000*(value-from)/(to-from))) / 10 }
	return &bar{at(interval[0]), at(point), at(interval[1]), at(0), colour}
}

const absent = "–"

func number(value *float64, scale float64, format string) cell {
	if value == nil {
		return cell{Text: absent, Class: "absent"}
	}
	return cell{Text: fmt.Sprintf(format, *value*scale), Value: value}
}

func percent(value *float64) cell { return number(value, 100, "%.1f") }

func integer(n int) cell { return cell{Text: strconv.Itoa(n), Value: new(float64(n))} }

// estimate is a share in points, with its interval below.
func estimate(value *float64, interval *stats.Interval, format string) cell {
	c := number(value, 100, format)
	if interval != nil {
		c.Under = fmt.Sprintf(format+" to "+format, 100*interval[0], 100*interval[1])
	}
	return c
}

// point is a share in points.
func point(x, share float64, interval *stats.Interval) plot.Point {
	p := plot.Point{X: x, Y: 100 * share}
	if interval != nil {
		p.Interval = &[2]float64{100 * interval[0], 100 * interval[1]}
	}
	return p
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

// A column says how to show one figure of a T.
type column[T any] struct {
	text, help string
	cell       func(T) cell
}

// tabulate leaves out the columns that no row has a figure for. It gives one sheet, or none if there are no rows.
func tabulate[T any](rows []T, columns []column[T]) []sheet {
	if len(rows) == 0 {
		return nil
	}
	s := sheet{Rows: make([][]cell, len(rows))}
	for _, col := range columns {
		cells := make([]cell, len(rows))
		for i, row := range rows {
			cells[i] = col.cell(row)
		}
		if !slices.ContainsFunc(cells, func(c cell) bool { return c.Class != "absent" }) {
			continue
		}
		isText := !slices.ContainsFunc(cells, func(c cell) bool { return c.Value != nil })
		s.Heads = append(s.Heads, head{col.text, col.help, isText})
		for i, c := range cells {
			s.Rows[i] = append(s.Rows[i], c)
		}
	}
	return []sheet{s}
}
