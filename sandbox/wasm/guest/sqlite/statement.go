package sqlite

import (
	"bytes"
	"strings"
)

// A statement gathers lines of SQL until they can run. It does the work of sqlite3_complete,
// which the library leaves out.
type statement struct {
	text    []byte
	closer  string // what ends the string, quoted name or comment that is open
	started bool
	place   place
}

// A place is how far a statement has come, as far as that bears on the meaning of a semicolon.
type place int

const (
	atStart place = iota
	inPlain
	afterCreate
	inTrigger // whose body has semicolons, and ends at "; END;"
	afterTriggerSemicolon
)

func (s *statement) blank() bool { return !s.started && s.closer == "" }

func (s *statement) complete() bool { return s.started && s.closer == "" && s.place == atStart }

func (s *statement) add(line []byte) {
	s.text = append(append(s.text, line...), '\n')
	for len(line) > 0 {
		if s.closer == "" {
			line = line[s.scan(line):]
			continue
		}
		var closed bool
		if _, line, closed = bytes.Cut(line, []byte(s.closer)); closed {
			s.closer = ""
		}
	}
}

// scan takes in the token that starts text, and returns its length.
func (s *statement) scan(text []byte) int {
	length := 1
	switch c := text[0]; {
	case c <= ' ':
		return 1
	case bytes.HasPrefix(text, []byte("--")):
		return len(text)
	case bytes.HasPrefix(text, []byte("/*")):
		s.closer = "*/"
		return 2
	case c == '\'' || c == '"' || c == '`':
		s.closer = string(text[:1])
	case c == '[':
		s.closer = "]"
	case isWordByte(c):
		for length < len(text) && isWordByte(text[length]) {
			length++
		}
	}
	s.started, s.place = true, s.place.after(text[:length])
	return length
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c >= 0x80
}

func (p place) after(token []byte) place {
	is := func(word string) bool { return strings.EqualFold(string(token), word) }
	switch {
	case token[0] == ';' && p >= inTrigger:
		return afterTriggerSemicolon
	case token[0] == ';':
		return atStart
	case p == atStart && is("create"), p == afterCreate && (is("temp") || is("temporary")):
		return afterCreate
	case p == afterCreate && is("trigger"), p == inTrigger, p == afterTriggerSemicolon && !is("end"):
		return inTrigger
	}
	return inPlain
}
