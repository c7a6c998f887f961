package shell

import (
	"strings"
	"unicode/utf8"
)

const blanks = " \t\n"

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// separators is IFS.
func (sh *shell) separators() string {
	if ifs, ok := sh.vars["IFS"].get(place{}); ok {
		return ifs
	}
	return blanks
}

// joiner is what "$*" puts between parameters.
func (sh *shell) joiner() string {
	separators := sh.separators()
	_, size := utf8.DecodeRuneInString(separators)
	return separators[:size]
}

// A splitter cuts the input of read into fields at the characters of IFS.
type splitter struct {
	rest       string
	separators string
	escapes    bool // a backslash makes the next character ordinary
}

func (sh *shell) newSplitter(text string, escapes bool) *splitter {
	return &splitter{rest: text, separators: sh.separators(), escapes: escapes}
}

func (s *splitter) isBlank(c rune) bool {
	return (c == ' ' || c == '\t' || c == '\n') && strings.ContainsRune(s.separators, c)
}

func (s *splitter) skipBlanks() { s.rest = strings.TrimLeftFunc(s.rest, s.isBlank) }

// separatorAt returns the length of the separator at an offset, or 0.
func (s *splitter) separatorAt(offset int) int {
	if c, size := utf8.DecodeRuneInString(s.rest[offset:]); strings.ContainsRune(s.separators, c) {
		return size
	}
	return 0
}

// next cuts off a field and the separator after it, with the blanks around both.
func (s *splitter) next() string {
	s.skipBlanks()
	end := 0
	for end < len(s.rest) && s.separatorAt(end) == 0 {
		if s.escapes && s.rest[end] == '\\' {
			end++
		}
		end = min(end+1, len(s.rest))
	}
	field := s.rest[:end]
	s.rest = s.rest[end:]
	s.skipBlanks()
	s.rest = s.rest[s.separatorAt(0):]
	s.skipBlanks()
	return s.unescape(field)
}

// remainder returns what is left as one field.
func (s *splitter) remainder() string {
	s.skipBlanks()
	whole := s.rest
	if field := s.next(); s.rest == "" {
		return field
	}
	return s.unescape(strings.TrimRightFunc(whole, s.isBlank))
}

func (s *splitter) all() (fields []string) {
	for s.skipBlanks(); s.rest != ""; {
		fields = append(fields, s.next())
	}
	return fields
}

var withoutBackslashes = strings.NewReplacer(`\\`, `\`, `\`, "")

func (s *splitter) unescape(field string) string {
	if s.escapes && strings.Contains(field, `\`) {
		return withoutBackslashes.Replace(field)
	}
	return field
}
