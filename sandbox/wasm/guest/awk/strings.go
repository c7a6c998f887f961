package awk

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/awk/syntax"
	"skillslate/sandbox/wasm/guest/regex"
)

// isASCII remembers its last long find, so that a loop over a string's characters takes linear time.
func (m *machine) isASCII(s string) bool {
	const long = 64
	if s == m.ascii {
		return true
	}
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	if len(s) >= long {
		m.ascii = s
	}
	return true
}

// runeOffset returns the length in bytes of the first count characters of s.
func runeOffset(s string, count int) int {
	for offset := range s {
		if count <= 0 {
			return offset
		}
		count--
	}
	return len(s)
}

func (c *call) length() operand {
	m, arg := c.machine, c.cellOrValue(c.argOr(0, wholeRecord))
	return m.fromNumber(func() float64 {
		v := arg()
		if v.isArray() {
			return float64(v.array.length)
		}
		s := m.toString(v.value)
		if m.isASCII(s) {
			return float64(len(s))
		}
		return float64(utf8.RuneCountInString(s))
	})
}

func (c *call) substr() operand {
	m, text, start, length := c.machine, c.text(0), c.number(1), c.expr(c.argOr(2, syntax.Number(math.Inf(1)))).number
	return m.fromText(func() string {
		s, skip, take := text(), max(toInt(start())-1, 0), max(toInt(length()), 0)
		// A short way into a string, counting is cheaper than checking all of it.
		if skip > utf8.UTFMax && m.isASCII(s) {
			return s[min(skip, len(s)):min(skip+take, len(s))]
		}
		s = s[runeOffset(s, skip):]
		if take >= len(s) {
			return s
		}
		return s[:runeOffset(s, take)]
	})
}

func (c *call) index() operand {
	m, text, sought := c.machine, c.text(0), c.text(1)
	return m.fromNumber(func() float64 {
		before, _, found := strings.Cut(m.fold(text()), m.fold(sought()))
		if !found {
			return 0
		}
		return float64(utf8.RuneCountInString(before) + 1)
	})
}

func (c *call) split() operand {
	separator := c.argOr(2, syntax.Variable("FS"))
	if literal, ok := separator.(syntax.Regex); ok {
		split := c.splitAtPattern(c.pattern(string(literal)))
		return c.splitWith(func() splitter { return split })
	}
	fs := c.expr(separator).text
	return c.splitWith(func() splitter { return c.splitAt(fs()) })
}

func (c *call) patsplit() operand {
	content := c.argOr(2, syntax.Variable("FPAT"))
	if literal, ok := content.(syntax.Regex); ok {
		content = syntax.String(literal)
	}
	source := c.expr(content).text
	return c.splitWith(func() splitter { return c.splitByContent(c.pattern(source())) })
}

func (c *call) splitWith(choose func() splitter) operand {
	m, text, fields, separators := c.machine, c.text(0), c.array(c.args[1]), c.optionalArray(3)
	return m.fromNumber(func() float64 {
		s, split, dest, gaps := text(), choose(), fields(), separators()
		m.spans = split.into(m.spans, s)
		elements := dest.reset(len(m.spans))
		for i, field := range m.spans {
			elements[i].value = inputValue(field.of(s))
		}
		if gaps != nil {
			storeGaps(gaps, s, m.spans, c.name == "patsplit")
		}
		return float64(len(elements))
	})
}

func (c *call) optionalArray(i int) func() *array {
	if i < len(c.args) {
		return c.array(c.args[i])
	}
	return func() *array { return nil }
}

// storeGaps stores what follows each field, and at 0 what precedes the first.
func storeGaps(gaps *array, s string, fields []span, keepEmptyEnds bool) {
	gaps.clear()
	start := 0
	for i, field := range append(fields, span{len(s), len(s)}) {
		if gap := s[start:field.start]; gap != "" || keepEmptyEnds || i > 0 && i < len(fields) {
			gaps.at(intKey(i)).value = inputValue(gap)
		}
		start = field.end
	}
}

func (c *call) match() operand {
	m, text, re, groups := c.machine, c.text(0), c.regex(c.args[1]), c.optionalArray(2)
	rstart, rlength := m.global("RSTART"), m.global("RLENGTH")
	return m.fromNumber(func() float64 {
		s := text()
		match := re().FindAt(view(s), 0)
		if dest := groups(); dest != nil {
			m.storeGroups(dest, s, match)
		}
		rstart.value, rlength.value = intValue(0), intValue(-1)
		if match != nil {
			rstart.value, rlength.value = span{match[0], match[1]}.position(s)
		}
		return rstart.n
	})
}

// position gives a span in characters, counting from 1.
func (s span) position(text string) (start, length value) {
	return intValue(utf8.RuneCountInString(text[:s.start]) + 1), intValue(utf8.RuneCountInString(s.of(text)))
}

func (m *machine) storeGroups(dest *array, s string, match []int) {
	dest.clear()
	subsep := m.toString(m.global("SUBSEP").value)
	for i := range len(match) / 2 {
		if group := (span{match[2*i], match[2*i+1]}); group.start >= 0 {
			prefix := strconv.Itoa(i) + subsep
			dest.at(intKey(i)).value = inputValue(group.of(s))
			dest.at(stringKey(prefix + "start")).value, dest.at(stringKey(prefix + "length")).value = group.position(s)
		}
	}
}

// An expander appends what a replacement means for one match in s.
type expander func(dst []byte, replacement, s string, match []int) []byte

// everyMatch is the ordinal with which replace replaces them all.
const everyMatch = 0

// replace replaces the match of s with that ordinal, and says how many matches it went through.
func (m *machine) replace(re *regex.Regexp, s, replacement string, ordinal int, expand expander) (result string, count int) {
	out, copied := m.scratch[:0], 0
	for match := range re.All(view(s)) {
		m.proc.Checkpoint()
		if count++; count < ordinal {
			continue
		}
		out, copied = expand(append(out, s[copied:match[0]]...), replacement, s, match), match[1]
		m.checkLength(len(out))
		if count == ordinal {
			break
		}
	}
	if count == 0 {
		return s, 0
	}
	m.scratch = out
	return string(out) + s[copied:], count
}

// expandAmpersand follows gawk's rules for sub and gsub, where most backslashes stand for themselves.
func expandAmpersand(dst []byte, replacement, s string, match []int) []byte {
	for i := 0; i < len(replacement); i++ {
		switch rest := replacement[i:]; {
		case rest[0] == '&':
			dst = append(dst, s[match[0]:match[1]]...)
		case strings.HasPrefix(rest, `\\\&`), strings.HasPrefix(rest, `\\\\`):
			dst = append(dst, rest[2:4]...)
			i += 3
		case strings.HasPrefix(rest, `\\&`), strings.HasPrefix(rest, `\&`):
			dst = append(dst, rest[1])
			i++
		default:
			dst = append(dst, rest[0])
		}
	}
	return dst
}

// expandGroups follows the rules for gensub, where \N is a group.
func expandGroups(dst []byte, replacement, s string, match []int) []byte {
	for i := 0; i < len(replacement); i++ {
		c, group := replacement[i], -1
		if c == '&' {
			group = 0
		} else if c == '\\' && i+1 < len(replacement) {
			i++
			if c = replacement[i]; c-'0' <= 9 {
				group = int(c - '0')
			}
		}
		if group < 0 {
			dst = append(dst, c)
		} else if 2*group < len(match) && match[2*group] >= 0 {
			dst = append(dst, s[match[2*group]:match[2*group+1]]...)
		}
	}
	return dst
}

func (c *call) substitute() operand {
	m, re, replacement, ordinal := c.machine, c.regex(c.args[0]), c.text(1), 1
	if c.name == "gsub" {
		ordinal = everyMatch
	}
	var target place
	switch subject := c.argOr(2, wholeRecord); subject.(type) {
	case syntax.String:
		target.locate = c.cellOrValue(subject)
	case syntax.Variable, syntax.Field, syntax.Element:
		target = c.place(subject)
	default:
		m.failf("%s third parameter is not a changeable object", c.name)
	}
	return m.fromNumber(func() float64 {
		pattern, with, subject := re(), replacement(), target.locate()
		result, count := m.replace(pattern, m.toString(subject.value), with, ordinal, expandAmpersand)
		if count > 0 {
			target.fill(subject, stringValue(result))
		}
		return float64(count)
	})
}

func (c *call) gensub() operand {
	m, re, replacement, which := c.machine, c.regex(c.args[0]), c.text(1), c.expr(c.args[2]).value
	text := c.expr(c.argOr(3, wholeRecord)).text
	return m.fromText(func() string {
		pattern, with, how, s := re(), replacement(), which(), text()
		ordinal := max(toInt(how.number()), 1)
		if how.s != "" && how.s[0]|0x20 == 'g' {
			ordinal = everyMatch
		}
		result, _ := m.replace(pattern, s, with, ordinal, expandGroups)
		return result
	})
}
