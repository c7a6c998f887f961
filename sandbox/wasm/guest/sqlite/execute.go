package sqlite

import (
	"errors"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// An sqlFailure is a statement that did not compile, or did not run to its end.
type sqlFailure struct {
	err     error
	sql     string
	running bool
}

// resultCode returns SQLite's number for err, which is the exit status when the command line caused it.
func resultCode(err error) int {
	code, _ := errors.AsType[sqlite3.ErrorCode](err)
	return max(1, int(code))
}

func (f *sqlFailure) describe() string {
	text := message(f.err)
	if code := resultCode(f.err); code > 1 {
		text += " (" + strconv.Itoa(code) + ")"
	}
	detail, ok := errors.AsType[*sqlite3.Error](f.err)
	if !ok || f.running || detail.SQL() == "" {
		return text
	}
	offset := len(f.sql) - len(detail.SQL())
	from := max(0, offset-50)
	excerpt := strings.ToValidUTF8(f.sql[from:min(len(f.sql), from+78)], "")
	text += "\n  " + strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(excerpt) + "\n  "
	if offset -= from; offset >= 25 {
		return text + strings.Repeat(" ", offset-14) + "error here ---^"
	}
	return text + strings.Repeat(" ", offset) + "^--- error here"
}

// execute runs each statement of sql and prints its rows, up to the first failure.
func (s *shell) execute(sql string) *sqlFailure {
	for sql = strings.TrimSpace(sql); sql != ""; {
		s.p.Checkpoint()
		stmt, rest, err := s.db.Prepare(sql)
		if err != nil {
			return &sqlFailure{err: err, sql: sql}
		} else if stmt == nil {
			break
		}
		s.style.print(s.out, stmt)
		if err := stmt.Close(); err != nil {
			return &sqlFailure{err: err, running: true}
		}
		sql = strings.TrimSpace(rest)
	}
	return nil
}
