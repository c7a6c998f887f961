package data

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/tasks/builtin/family"
)

// A table is one of a SQLite database. Its cells take their column's type, and an empty one is NULL.
type table struct {
	name, columns string
	rows          [][]string
}

func (t *table) add(cells ...any) { t.rows = append(t.rows, row(cells...)) }

func row(cells ...any) []string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = fmt.Sprint(cell)
	}
	return texts
}

// A database is made by a script, so it is not among the files that the grader compares: probes must guard it.
type database struct {
	file   string
	tables []table
}

func (d database) setup() string {
	var sql strings.Builder
	for _, t := range d.tables {
		tuples := make([]string, len(t.rows))
		for i, cells := range t.rows {
			tuples[i] = sqlTuple(cells)
		}
		fmt.Fprintf(&sql, "CREATE TABLE %s (%s);\nINSERT INTO %[1]s VALUES\n%[3]s;\n", t.name, t.columns, strings.Join(tuples, ",\n"))
	}
	return fmt.Sprintf("sqlite3 %s <<'SQL'\nBEGIN;\n%sCOMMIT;\nSQL\n", d.file, sql.String())
}

func sqlTuple(cells []string) string {
	literals := make([]string, len(cells))
	for i, cell := range cells {
		literals[i] = "'" + strings.ReplaceAll(cell, "'", "''") + "'"
		if cell == "" {
			literals[i] = "NULL"
		}
	}
	return "(" + strings.Join(literals, ", ") + ")"
}

// probes hold each table to its rows, in any order.
func (d database) probes() []family.Probe {
	var probes []family.Probe
	for _, t := range d.tables {
		lines := make([]string, len(t.rows))
		for i, cells := range t.rows {
			lines[i] = strings.Join(cells, "|")
		}
		probes = append(probes, family.Probe{
			Name:   "table " + t.name,
			Script: fmt.Sprintf("sqlite3 -list -noheader %s 'SELECT * FROM %s'", d.file, t.name),
			Stdout: family.Unordered(family.LinesText(lines)),
		})
	}
	return probes
}

// A remarkPool has free text that fits a clue, and decoys that only sound as if they did.
type remarkPool struct{ fitting, decoys []string }

type remark struct {
	text string
	fits bool
}

// draw returns a remark for each of n records: those that fit, then the decoys, then empty ones.
func (p remarkPool) draw(r *family.Rand, fitting, decoys, n int) []remark {
	remarks := make([]remark, n)
	for i, text := range slices.Concat(family.Sample(r, fitting, p.fitting), family.Sample(r, decoys, p.decoys)) {
		remarks[i] = remark{text, i < fitting}
	}
	return remarks
}

// serials returns n numbers from first up, in a random order, so that an id says nothing of what was planted.
func serials(r *family.Rand, first, n int) []int {
	numbers := r.Perm(n)
	for i := range numbers {
		numbers[i] += first
	}
	return numbers
}

// sortRows orders rows by their cells as text, from the left.
func sortRows(rows [][]string) [][]string {
	slices.SortFunc(rows, slices.Compare)
	return rows
}

func withHeader(header string, rows [][]string) family.CSV {
	return append(family.CSV{strings.Split(header, ",")}, rows...)
}
