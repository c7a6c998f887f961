package sqlite

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
)

// matching returns the condition that a column is like any of patterns, or true if there is none.
func matching(column string, patterns []string) string {
	var terms []string
	for _, pattern := range patterns {
		terms = append(terms, column+" LIKE "+sqlite3.Quote(pattern))
	}
	return "(" + cmp.Or(strings.Join(terms, " OR "), "1") + ")"
}

func (s *shell) databases([]string) error {
	rows, err := s.db.rows("PRAGMA database_list")
	for _, row := range rows {
		access := "r/w"
		if readOnly, _ := s.db.ReadOnly(row[1]); readOnly {
			access = "r/o"
		}
		s.out.Print(row[1], ": ", cmp.Or(row[2], `""`), " ", access, "\n")
	}
	return err
}

func (s *shell) tables(patterns []string) error {
	return s.listNames("type IN ('table', 'view') AND name NOT LIKE 'sqlite_%' AND " + matching("name", patterns))
}

func (s *shell) indexes(patterns []string) error {
	return s.listNames("type = 'index' AND " + matching("tbl_name", patterns))
}

// catalog returns a subquery for the schema tables of all databases, with the prefix that each one's names take.
func (s *shell) catalog() string {
	var selects []string
	for i := 0; s.db.DBName(i) != ""; i++ {
		name, prefix := s.db.DBName(i), ""
		if i > 0 {
			prefix = name + "."
		}
		selects = append(selects, fmt.Sprintf("SELECT *, %s AS prefix FROM %s.sqlite_schema",
			sqlite3.Quote(prefix), sqlite3.QuoteIdentifier(name)))
	}
	return "(" + strings.Join(selects, " UNION ALL ") + ")"
}

// listNames prints names down as many columns as fit in 80 characters.
func (s *shell) listNames(condition string) error {
	names, err := s.db.column("SELECT prefix || name FROM " + s.catalog() + " WHERE " + condition + " ORDER BY 1")
	width := 0
	for _, name := range names {
		width = max(width, utf8.RuneCountInString(name))
	}
	columns := max(1, 80/(width+2))
	height := (len(names) + columns - 1) / columns
	for line := range height {
		for i, gap := line, ""; i < len(names); i, gap = i+height, "  " {
			s.out.Print(gap, pad(names[i], width))
		}
		s.out.Print("\n")
	}
	return err
}

func (s *shell) schema(patterns []string) error {
	rows, err := s.db.rows("SELECT type, name, sql, prefix FROM " + s.catalog() +
		" WHERE sql NOT NULL AND " + matching("tbl_name", patterns))
	for _, row := range rows {
		kind, name, sql, prefix := row[0], row[1], row[2], row[3]
		keyword := strings.ToUpper(kind) + " "
		sql = strings.Replace(sql, keyword, keyword+prefix, 1)
		if kind == "view" {
			if columns, err := s.columns(name); err == nil {
				sql += "\n/* " + prefix + identifier(name) + "(" + identifiers(columns) + ") */"
			}
		}
		s.printDefinition(sql)
	}
	return err
}

// columns returns the names of the columns of a table that an INSERT fills.
func (s *shell) columns(table string) ([]string, error) {
	return s.db.column("SELECT name FROM pragma_table_info(" + sqlite3.Quote(table) + ")")
}

func (s *shell) printDefinition(sql string) {
	const create = "CREATE TABLE "
	if rest, ok := strings.CutPrefix(sql, create); ok && strings.IndexAny(rest, `"'`) == 0 {
		sql = create + "IF NOT EXISTS " + rest
	}
	var scanned statement
	for line := range strings.Lines(sql + ";") {
		scanned.add([]byte(line))
	}
	if !scanned.complete() {
		sql += "\n" // it ends in a comment
	}
	s.out.Print(sql, ";\n")
}

func (s *shell) dump(patterns []string) error {
	rows, err := s.db.rows("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'sqlite_stat%' AND " +
		matching("name", patterns) + " ORDER BY type <> 'table', name = 'sqlite_sequence', rowid")
	if err != nil {
		return err
	}
	s.out.Print("PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n")
	for _, row := range rows {
		kind, name, sql := row[0], row[1], row[2]
		if name == "sqlite_sequence" {
			sql = "DELETE FROM sqlite_sequence"
		}
		if s.printDefinition(sql); kind == "table" {
			if err := s.dumpRows(name); err != nil {
				return err
			}
		}
	}
	s.out.Print("COMMIT;\n")
	return nil
}

func (s *shell) dumpRows(table string) error {
	columns, err := s.columns(table)
	if err != nil {
		return err
	}
	stmt, _, err := s.db.Prepare("SELECT " + identifiers(columns) + " FROM main." + identifier(table))
	if err != nil {
		return err
	}
	if stmt.Step() {
		(&style{table: table}).printInserts(s.out, stmt, columns)
	}
	return stmt.Close()
}
