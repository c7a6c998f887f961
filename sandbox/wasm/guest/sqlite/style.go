package sqlite

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"skillslate/sandbox/wasm/guest/proc"
)

// A style is how rows are printed.
type style struct {
	mode                string
	headers, headersSet bool
	separator, newline  string
	null                string
	table               string // for mode insert
	widths              []int  // least widths of columns; a negative one aligns to the right
	wrap                int    // the width at which other columns wrap, if not 0
	scratch             []byte
}

func newStyle(opts proc.Options) style {
	s := style{mode: "list", separator: "|", newline: "\n"}
	for _, option := range opts.List {
		switch option.Name {
		case "header", "noheader":
			s.headers, s.headersSet = option.Name == "header", true
		case "separator":
			s.separator = option.Value
		case "newline":
			s.newline = option.Value
		case "nullvalue":
			s.null = option.Value
		case "csv", "quote":
			s.mode, s.separator = option.Name, ","
		case "tabs":
			s.mode, s.separator = "list", "\t"
		case "json", "line", "column", "list", "table", "box", "markdown":
			s.mode = option.Name
		}
	}
	return s
}

// setMode is .mode, which changes more than the options of the same names do.
func (s *style) setMode(mode string) error {
	switch mode {
	case "csv":
		s.separator, s.newline = ",", "\r\n"
	case "quote":
		s.separator, s.newline = ",", "\n"
	case "list":
		s.separator, s.newline = "|", "\n"
	case "tabs", "tab":
		mode, s.separator = "list", "\t"
	case "line", "lines":
		mode, s.newline = "line", "\n"
	case "column", "columns", "col":
		mode, s.newline, s.headers = "column", "\n", s.headers || !s.headersSet
	case "table", "box", "markdown", "json", "insert":
	default:
		return fmt.Errorf("mode should be one of: box column csv insert json line list markdown quote table tabs, not %q", mode)
	}
	s.mode, s.wrap = mode, 60
	return nil
}

// print steps through stmt. A failure stays in stmt, for its Close to return.
func (s *style) print(out *proc.Output, stmt *sqlite3.Stmt) {
	if !stmt.Step() {
		return
	}
	names := make([]string, stmt.ColumnCount())
	for i := range names {
		names[i] = stmt.ColumnName(i)
	}
	switch frame, framed := frames[s.mode]; {
	case strings.Join(names, " ") == "id parent notused detail":
		printPlan(out, stmt)
	case framed:
		s.printGrid(out, stmt, names, frame)
	case s.mode == "json":
		printJSON(out, stmt, names)
	case s.mode == "line":
		s.printLines(out, stmt, names)
	case s.mode == "insert":
		s.printInserts(out, stmt, names)
	default:
		s.printSeparated(out, stmt, names)
	}
}

func (s *style) printSeparated(out *proc.Output, stmt *sqlite3.Stmt, names []string) {
	var line []byte
	printRow := func(appendField func(column int)) {
		line = line[:0]
		for i := range names {
			if i > 0 {
				line = append(line, s.separator...)
			}
			appendField(i)
		}
		line = append(line, s.newline...)
		out.Bytes(line)
	}
	if s.headers {
		printRow(func(i int) {
			switch s.mode {
			case "csv":
				line = appendCSVField(line, []byte(names[i]), s.separator)
			case "quote":
				line = append(line, sqlite3.Quote(names[i])...)
			default:
				line = append(line, names[i]...)
			}
		})
	}
	for more := true; more; more = stmt.Step() {
		printRow(func(i int) {
			switch {
			case s.mode == "csv" && stmt.ColumnType(i) != sqlite3.NULL:
				line = appendCSVField(line, s.text(stmt, i), s.separator)
			case s.mode == "quote":
				line = append(line, sqlLiteral(stmt, i)...)
			default:
				line = append(line, s.text(stmt, i)...)
			}
		})
	}
}

func printJSON(out *proc.Output, stmt *sqlite3.Stmt, names []string) {
	var line []byte
	for more, lead := true, "[{"; more; more, lead = stmt.Step(), ",\n{" {
		line = append(line[:0], lead...)
		for i, name := range names {
			line = append(appendJSONString(line, []byte(name)), ':')
			line = append(appendJSONValue(line, stmt, i), ',')
		}
		line[len(line)-1] = '}'
		out.Bytes(line)
	}
	out.Print("]\n")
}

func (s *style) printLines(out *proc.Output, stmt *sqlite3.Stmt, names []string) {
	width := 5
	for _, name := range names {
		width = max(width, utf8.RuneCountInString(name))
	}
	for more, gap := true, ""; more; more, gap = stmt.Step(), s.newline {
		out.Print(gap)
		for i, name := range names {
			out.Print(pad(name, -width), " = ", string(s.text(stmt, i)), s.newline)
		}
	}
}

func (s *style) printInserts(out *proc.Output, stmt *sqlite3.Stmt, names []string) {
	target := identifier(s.table)
	if s.headers {
		target += "(" + identifiers(names) + ")"
	}
	values := make([]string, len(names))
	for more := true; more; more = stmt.Step() {
		for i := range values {
			values[i] = oneLineLiteral(stmt, i)
		}
		out.Print("INSERT INTO ", target, " VALUES(", strings.Join(values, ","), ");\n")
	}
}

// printPlan draws the rows of EXPLAIN QUERY PLAN as a tree.
func printPlan(out *proc.Output, stmt *sqlite3.Stmt) {
	type step struct {
		id     int
		detail string
	}
	children := map[int][]step{}
	for more := true; more; more = stmt.Step() {
		parent := stmt.ColumnInt(1)
		children[parent] = append(children[parent], step{stmt.ColumnInt(0), stmt.ColumnText(3)})
	}
	var draw func(parent int, indent string)
	draw = func(parent int, indent string) {
		steps := children[parent]
		delete(children, parent)
		for i, step := range steps {
			branch, below := "|--", "|  "
			if i == len(steps)-1 {
				branch, below = "`--", "   "
			}
			out.Print(indent, branch, step.detail, "\n")
			draw(step.id, indent+below)
		}
	}
	out.Print("QUERY PLAN\n")
	draw(0, "")
}
