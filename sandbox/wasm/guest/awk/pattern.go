package awk

import (
	"strings"
	"unsafe"

	"skillslate/sandbox/wasm/guest/awk/syntax"
	"skillslate/sandbox/wasm/guest/regex"
)

// maxPatterns bounds the cache of regular expressions that a program builds as it runs.
const maxPatterns = 1000

// A pattern is a regular expression, compiled on demand for each setting of IGNORECASE.
type pattern struct {
	source        string
	exact, folded *regex.Regexp
	splitter      splitter
}

func (m *machine) pattern(source string) *pattern {
	p := m.patterns[source]
	if p == nil {
		if len(m.patterns) == maxPatterns {
			clear(m.patterns)
		}
		p = &pattern{source: source}
		m.patterns[source] = p
	}
	return p
}

func (m *machine) regexp(p *pattern) *regex.Regexp {
	compiled, flags := &p.exact, regex.Extended
	if m.ignoreCase {
		compiled, flags = &p.folded, flags|regex.IgnoreCase
	}
	if *compiled == nil {
		re, err := regex.Compile(m.translate(p.source), flags)
		if err != nil {
			m.failf("%v: /%s/", err, p.source)
		}
		*compiled = re
	}
	return *compiled
}

// translate rewrites awk's escapes, which work in brackets too, for a POSIX matcher.
func (m *machine) translate(source string) string {
	var out []byte
	bracketEnd := 0
	for i := 0; i < len(source); i++ {
		c, inBracket := source[i], i < bracketEnd
		if c == '[' && !inBracket {
			bracketEnd = i + syntax.BracketLength(source[i:])
		}
		if c != '\\' || i+1 == len(source) {
			out = append(out, c)
			continue
		}
		c, length := syntax.Escape(source[i+1:])
		if length == 0 {
			c = source[i+1]
		}
		i += max(length, 1)
		switch {
		case inBracket && strings.IndexByte("[]^-", c) >= 0:
			out = append(out, '[', '.', c, '.', ']')
		case inBracket:
			out = append(out, c)
		case strings.IndexByte(`\^$.[]|(){}*+?`, c) >= 0, length == 0 && strings.IndexByte("sSwWB<>`'", c) >= 0:
			out = append(out, '\\', c)
		case length == 0 && c == 'y':
			out = append(out, `\b`...)
		case length == 0 && c|0x20 == 'd':
			m.warnf("regexp escape sequence `\\%c' is not a known regexp operator", c)
			fallthrough
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

// view lends a string to the matcher, which only reads, without the cost of a copy for each match.
func view(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
