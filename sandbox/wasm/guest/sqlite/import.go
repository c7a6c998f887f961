package sqlite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"skillslate/sandbox/wasm/guest/proc"
)

// A csvReader reads records as .import does. Unlike that of encoding/csv it keeps empty lines,
// and the carriage returns within quotes.
type csvReader struct {
	file      *proc.File
	separator byte
	line      int
	text      []byte // the fields of the current record, end to end
	ends      []int
}

func (r *csvReader) field(i int) []byte {
	if i == 0 {
		return r.text[:r.ends[0]]
	}
	return r.text[r.ends[i-1]:r.ends[i]]
}

func (r *csvReader) nextLine() ([]byte, bool) {
	line, _, ok := r.file.ReadLine('\n')
	if r.line++; r.line == 1 {
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
	}
	return line, ok
}

// next reads a record, and reports whether there was one.
func (r *csvReader) next() bool {
	r.text, r.ends = r.text[:0], r.ends[:0]
	line, ok := r.nextLine()
	for more := ok; more; {
		if len(line) > 0 && line[0] == '"' {
			line = r.quoted(line[1:])
		}
		var plain []byte
		if plain, line, more = bytes.Cut(line, []byte{r.separator}); !more {
			plain = bytes.TrimSuffix(plain, []byte("\r"))
		}
		r.text = append(r.text, plain...)
		r.ends = append(r.ends, len(r.text))
	}
	return ok
}

// quoted takes in a field up to its closing quote, and returns the rest of the line that has that.
func (r *csvReader) quoted(line []byte) []byte {
	for {
		text, rest, found := bytes.Cut(line, []byte{'"'})
		r.text = append(r.text, text...)
		switch {
		case !found:
			r.text = append(r.text, '\n')
			if line, found = r.nextLine(); !found {
				return nil
			}
		case len(rest) == 0 || rest[0] == r.separator || string(rest) == "\r":
			return rest
		default:
			r.text, line = append(r.text, '"'), bytes.TrimPrefix(rest, []byte{'"'})
		}
	}
}

func (s *shell) importFile(args []string) error {
	const importSpec = "csv skip:"
	opts, err := proc.ParseOptions(importSpec, doubleDashes(importSpec, args))
	if err != nil {
		return err
	}
	skip, err := parseNumber(opts.Value("skip", "0"))
	separator := s.style.separator
	if opts.Has("csv") {
		separator = ","
	}
	switch {
	case err != nil:
		return err
	case len(opts.Operands) != 2:
		return errors.New(".import takes a FILE and a TABLE")
	case len(separator) != 1:
		return errors.New("the column separator must be one character for import")
	}
	name, table := opts.Operands[0], opts.Operands[1]
	file, err := s.p.Open(name)
	if err != nil {
		return fmt.Errorf("cannot open %q", name)
	}
	defer file.Close()
	records := &csvReader{file: file, separator: separator[0]}
	for ; skip > 0 && records.next(); skip-- {
		s.p.Checkpoint()
	}
	count, err := s.ensureTable(table, records)
	if err != nil {
		return err
	}
	return cmp.Or(s.insertRecords(name, table, count, records), file.Err())
}

// ensureTable returns the number of columns in table, which it makes from the next record if need be.
func (s *shell) ensureTable(table string, records *csvReader) (int, error) {
	if columns, err := s.columns(table); err != nil || len(columns) > 0 {
		return len(columns), err
	}
	if !records.next() {
		return 0, errors.New("empty file")
	}
	sql := "CREATE TABLE " + sqlite3.QuoteIdentifier(table) + "(\n"
	for i := range records.ends {
		if i > 0 && i%4 == 0 {
			sql += ",\n "
		} else if i > 0 {
			sql += ", "
		}
		name, _, _ := bytes.Cut(records.field(i), []byte{0})
		sql += sqlite3.QuoteIdentifier(cmp.Or(string(name), "?")) + " TEXT"
	}
	return len(records.ends), s.db.Exec(sql + ")")
}

// insertRecords warns of the records that do not fit, and goes on. The last one decides the outcome.
func (s *shell) insertRecords(name, table string, count int, records *csvReader) (err error) {
	insert, _, err := s.db.Prepare("INSERT INTO " + identifier(table) + " VALUES(?" + strings.Repeat(",?", count-1) + ")")
	if err != nil {
		return err
	}
	defer insert.Close()
	if s.db.GetAutocommit() {
		if err := s.db.Exec("BEGIN"); err != nil {
			return err
		}
		defer func() { err = cmp.Or(s.db.Exec("COMMIT"), err) }()
	}
	for line := records.line + 1; records.next(); line = records.line + 1 {
		s.p.Checkpoint()
		if found := len(records.ends); found != count {
			remedy := "extras ignored"
			if found < count {
				remedy = "filling the rest with NULL"
			}
			s.complain(fmt.Sprintf("%s:%d: expected %d columns but found %d - %s", name, line, count, found, remedy))
		}
		if err = insertRecord(insert, count, records); err != nil {
			s.complain(fmt.Sprintf("%s:%d: INSERT failed: %s", name, line, message(err)))
			err = proc.Exit(resultCode(err))
		}
	}
	return err
}

func insertRecord(insert *sqlite3.Stmt, count int, record *csvReader) (err error) {
	for i := 0; i < count && err == nil; i++ {
		if i < len(record.ends) {
			err = insert.BindRawText(i+1, record.field(i))
		} else {
			err = insert.BindNull(i + 1)
		}
	}
	if err != nil {
		return err
	}
	return insert.Exec()
}
