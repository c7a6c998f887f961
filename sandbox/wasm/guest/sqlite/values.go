package sqlite

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// The significant digits of a real number, for a reader and for a parser.
const (
	displayDigits = 15
	exactDigits   = -1
)

// appendReal writes f as %g does, but always with a decimal point.
func appendReal(out []byte, f float64, digits int) []byte {
	if math.IsInf(f, 0) {
		return append(out, strings.TrimPrefix(strconv.FormatFloat(f, 'g', 0, 64), "+")...)
	}
	format := byte('g')
	if size := math.Abs(f); size == 0 {
		f = 0 // no sign
	} else if digits == exactDigits && 1e-4 <= size && size < 1e20 {
		format = 'f'
	}
	start := len(out)
	out = strconv.AppendFloat(out, f, format, digits, 64)
	if mantissa, _, _ := bytes.Cut(out[start:], []byte("e")); !bytes.Contains(mantissa, []byte(".")) {
		out = slices.Insert(out, start+len(mantissa), '.', '0')
	}
	return out
}

// text returns a column of the current row, valid until the next call.
func (s *style) text(stmt *sqlite3.Stmt, column int) []byte {
	switch stmt.ColumnType(column) {
	case sqlite3.NULL:
		s.scratch = append(s.scratch[:0], s.null...)
	case sqlite3.FLOAT:
		s.scratch = appendReal(s.scratch[:0], stmt.ColumnFloat(column), displayDigits)
	default:
		text, _, _ := bytes.Cut(stmt.ColumnRawText(column), []byte{0})
		return text
	}
	return s.scratch
}

// exactNumber spells an integer or a real so that it reads back the same.
func exactNumber(stmt *sqlite3.Stmt, column int) string {
	if stmt.ColumnType(column) == sqlite3.INTEGER {
		return stmt.ColumnText(column)
	}
	return strings.Replace(string(appendReal(nil, stmt.ColumnFloat(column), exactDigits)), "Inf", "1e999", 1)
}

func sqlLiteral(stmt *sqlite3.Stmt, column int) string {
	switch stmt.ColumnType(column) {
	case sqlite3.NULL:
		return "NULL"
	case sqlite3.TEXT:
		return sqlite3.Quote(stmt.ColumnText(column))
	case sqlite3.BLOB:
		return "X'" + hex.EncodeToString(stmt.ColumnRawBlob(column)) + "'"
	}
	return exactNumber(stmt, column)
}

// oneLineLiteral is sqlLiteral with the line breaks of a text spelled out.
func oneLineLiteral(stmt *sqlite3.Stmt, column int) string {
	literal := sqlLiteral(stmt, column)
	for _, escape := range []struct{ char, marker string }{{"\r", `\r`}, {"\n", `\n`}} {
		if !strings.Contains(literal, escape.char) {
			continue
		}
		marker := escape.marker
		for n := 0; strings.Contains(literal, marker); n++ {
			marker = fmt.Sprintf("(%s%d)", escape.marker, n)
		}
		literal = fmt.Sprintf("replace(%s,'%s',char(%d))", strings.ReplaceAll(literal, escape.char, marker), marker, escape.char[0])
	}
	return literal
}

func appendJSONValue(out []byte, stmt *sqlite3.Stmt, column int) []byte {
	switch stmt.ColumnType(column) {
	case sqlite3.NULL:
		return append(out, "null"...)
	case sqlite3.TEXT, sqlite3.BLOB:
		return appendJSONString(out, stmt.ColumnRawText(column))
	}
	return append(out, exactNumber(stmt, column)...)
}

func appendJSONString(out, text []byte) []byte {
	out = append(out, '"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case '\b' <= c && c <= '\r' && c != '\v':
			out = append(out, '\\', "btnvfr"[c-'\b'])
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}

func appendCSVField(out, text []byte, separator string) []byte {
	special := func(c byte) bool { return c <= ' ' || c >= 0x7f || c == '"' || c == '\'' }
	if len(text) > 0 && !slices.ContainsFunc(text, special) && !bytes.Contains(text, []byte(separator)) {
		return append(out, text...)
	}
	out = append(out, '"')
	for _, c := range text {
		if out = append(out, c); c == '"' {
			out = append(out, c)
		}
	}
	return append(out, '"')
}

// keywords are those of SQL that the command quotes when they name a table or a column.
const keywords = ` abort action add after all alter always analyze and as asc attach autoincrement before begin between
 by cascade case cast check collate column commit conflict constraint create cross current current_date current_time
 current_timestamp database default deferrable deferred delete desc detach distinct do drop each else end escape except
 exclude exclusive exists explain fail filter first following for foreign from full generated glob group groups having
 if ignore immediate in index indexed initially inner insert instead intersect into is isnull join key last left like
 limit match materialized natural no not nothing notnull null nulls of offset on or order others outer over partition
 plan pragma preceding primary query raise range recursive references regexp reindex release rename replace restrict
 returning right rollback row rows savepoint select set table temp temporary then ties to transaction trigger unbounded
 union unique update using vacuum values view virtual when where window with without`

// identifier quotes name if it has to be.
func identifier(name string) string {
	odd := func(c byte) bool { return !isWordByte(c) || c >= 0x80 }
	if name == "" || name[0] <= '9' || slices.ContainsFunc([]byte(name), odd) ||
		slices.Contains(strings.Fields(keywords), strings.ToLower(name)) {
		return sqlite3.QuoteIdentifier(name)
	}
	return name
}

func identifiers(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = identifier(name)
	}
	return strings.Join(quoted, ",")
}
