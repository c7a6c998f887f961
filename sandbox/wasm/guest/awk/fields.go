package awk

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/awk/syntax"
	"skillslate/sandbox/wasm/guest/regex"
)

// A span is the offsets of a part of a string.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

// A splitter appends the spans of the fields of a text that is not empty.
type splitter func(spans []span, text string) []span

func (split splitter) into(spans []span, text string) []span {
	if text == "" {
		return spans[:0]
	}
	return split(spans[:0], text)
}

func isBlank(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t' || c == '\n') }

func splitBlanks(spans []span, text string) []span {
	for i := 0; i < len(text); i++ {
		if !isBlank(text[i]) {
			start := i
			for i < len(text) && !isBlank(text[i]) {
				i++
			}
			spans = append(spans, span{start, i})
		}
	}
	return spans
}

func splitCharacters(spans []span, text string) []span {
	for i := 0; i < len(text); {
		_, size := utf8.DecodeRuneInString(text[i:])
		spans = append(spans, span{i, i + size})
		i += size
	}
	return spans
}

func splitAtEither(a, b byte) splitter {
	return func(spans []span, text string) []span {
		start := 0
		for i := range len(text) {
			if c := text[i]; c == a || c == b {
				spans = append(spans, span{start, i})
				start = i + 1
			}
		}
		return append(spans, span{start, len(text)})
	}
}

func (m *machine) splitAtPattern(p *pattern) splitter {
	switch set, runs := strings.CutSuffix(p.source, "+"); {
	case p.splitter != nil:
	case p.source == "":
		p.splitter = splitCharacters
	case isPunctuationSet(set):
		p.splitter = splitAtSet(m.regexp(p), runs)
	default:
		p.splitter = m.splitAtMatches(p)
	}
	return p.splitter
}

// isPunctuationSet recognises the likes of [ :,], which are common and need no matcher.
func isPunctuationSet(s string) bool {
	return strings.HasPrefix(s, "[") && !strings.HasPrefix(s, "[^") && syntax.BracketLength(s) == len(s) &&
		!strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf || unicode.IsLetter(r) })
}

// splitAtSet splits at each ASCII character that set matches, or at each run of them.
func splitAtSet(set *regex.Regexp, runs bool) splitter {
	var member [256]bool
	for c := range byte(utf8.RuneSelf) {
		member[c] = set.Match([]byte{c})
	}
	return func(spans []span, text string) []span {
		start := 0
		for i := range len(text) {
			if member[text[i]] {
				if !runs || i == 0 || i > start {
					spans = append(spans, span{start, i})
				}
				start = i + 1
			}
		}
		return append(spans, span{start, len(text)})
	}
}

func (m *machine) splitAtMatches(p *pattern) splitter {
	return func(spans []span, text string) []span {
		start := 0
		for match := range m.regexp(p).All(view(text)) {
			if match[1] > match[0] {
				spans = append(spans, span{start, match[0]})
				start = match[1]
			}
		}
		return append(spans, span{start, len(text)})
	}
}

// splitByContent makes a field of each match, as FPAT does.
func (m *machine) splitByContent(p *pattern) splitter {
	return func(spans []span, text string) []span {
		for match := range m.regexp(p).All(view(text)) {
			spans = append(spans, span{match[0], match[1]})
		}
		return spans
	}
}

// splitByWidths follows FIELDWIDTHS, whose items are WIDTH, SKIP:WIDTH, or * for the rest.
func (m *machine) splitByWidths(list string) splitter {
	count := func(text string) int {
		n, err := strconv.ParseUint(text, 10, 31)
		if text == "*" {
			return maxString
		} else if err != nil {
			m.failf("invalid FIELDWIDTHS value, near `%s'", text)
		}
		return int(n)
	}
	var columns []struct{ skip, width int }
	for item := range strings.FieldsSeq(list) {
		skip, width, ok := strings.Cut(item, ":")
		if !ok {
			skip, width = "0", item
		}
		columns = append(columns, struct{ skip, width int }{count(skip), count(width)})
	}
	return func(spans []span, text string) []span {
		end := 0
		for _, column := range columns {
			if end == len(text) {
				break
			}
			start := end + runeOffset(text[end:], column.skip)
			end = start + runeOffset(text[start:], column.width)
			spans = append(spans, span{start, end})
		}
		return spans
	}
}

// splitAt gives a string the meaning that it has in FS.
func (m *machine) splitAt(fs string) splitter {
	switch {
	case fs == " ":
		return splitBlanks
	case len(fs) == 1:
		return splitAtEither(fs[0], fs[0])
	}
	return m.splitAtPattern(m.pattern(fs))
}

func (m *machine) chooseFields() {
	switch rule := m.toString(m.global(m.fieldRule).value); {
	case m.fieldRule == "FPAT":
		m.fields = m.splitByContent(m.pattern(rule))
	case m.fieldRule == "FIELDWIDTHS":
		m.fields = m.splitByWidths(rule)
	case m.records.paragraphs && len(rule) == 1 && rule != " ":
		m.fields = splitAtEither(rule[0], '\n')
	default:
		m.fields = m.splitAt(rule)
	}
}

// How far a record has been taken apart.
const (
	recordWhole  = iota
	recordSplit  // spans locate the fields in text
	recordEdited // values are the fields
)

// A record is $0 and its fields, either of which is worked out from the other only when needed.
type record struct {
	text     string
	splitter splitter
	state    int
	spans    []span
	values   []value
	stale    bool   // text lags behind values
	ofs      string // as of the last edit
}

func (m *machine) setRecord(text string) {
	r := &m.record
	r.text, r.splitter, r.state, r.stale = text, m.fields, recordWhole, false
}

func (m *machine) recordText() string {
	r := &m.record
	if r.stale {
		line := m.scratch[:0]
		for i, v := range r.values {
			if i > 0 {
				line = append(line, r.ofs...)
			}
			line = m.appendValue(line, v, m.convfmt)
		}
		r.text, r.stale, m.scratch = string(line), false, line
	}
	return r.text
}

func (r *record) count() int {
	switch r.state {
	case recordEdited:
		return len(r.values)
	case recordWhole:
		r.spans, r.state = r.splitter.into(r.spans, r.text), recordSplit
	}
	return len(r.spans)
}

func (m *machine) field(i int) value {
	switch r := &m.record; {
	case i == 0:
		return inputValue(m.recordText())
	case i < 0:
		m.failf("attempt to access field %d", i)
	case i > r.count():
	case r.state == recordEdited:
		return r.values[i-1]
	default:
		return inputValue(r.spans[i-1].of(r.text))
	}
	return inputValue("")
}

func (m *machine) setField(i int, v value) {
	if i == 0 {
		m.setRecord(m.toString(v))
		return
	}
	m.setFieldCount(max(i, m.record.count()))
	m.record.values[i-1] = v
}

func (m *machine) setFieldCount(n int) {
	r := &m.record
	if n < 0 || n > max(maxFields, r.count()) {
		m.failf("NF set to %d, which is out of range", n)
	}
	if r.state != recordEdited {
		r.values = r.values[:0]
		for _, s := range r.spans {
			r.values = append(r.values, inputValue(s.of(r.text)))
		}
	}
	for len(r.values) < n {
		r.values = append(r.values, inputValue(""))
	}
	r.values, r.state, r.stale, r.ofs = r.values[:n], recordEdited, true, m.toString(m.ofs.value)
}
