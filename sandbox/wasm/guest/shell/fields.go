package shell

import (
	"strings"
	"unicode/utf8"
)

func (e *expander) write(text string) {
	if e.size+len(e.text)+len(text) > maxText {
		e.sh.check(errTooLong)
		return
	}
	e.text, e.started = append(e.text, text...), true
}

// add adds text that is not split, but may be a pattern.
func (e *expander) add(text string) {
	if text != "" {
		e.write(text)
		e.wild = e.wild || e.splits && strings.ContainsAny(text, "*?[(")
	}
}

func (e *expander) addQuoted(text string) {
	start := len(e.text)
	e.write(text)
	e.quoted = append(e.quoted, [2]int{start, len(e.text)})
}

// addValue adds the result of an expansion.
func (e *expander) addValue(text string, q quoting) {
	if q == inQuotes {
		e.addQuoted(text)
		return
	}
	separators := ""
	if e.splits {
		separators = e.sh.separators()
	}
	for at := strings.IndexAny(text, separators); at >= 0; at = strings.IndexAny(text, separators) {
		e.add(text[:at])
		if isBlank(text[at]) {
			e.afterBlank = e.afterBlank || e.started
		} else {
			e.started, e.afterBlank = e.started || !e.afterBlank, false
		}
		e.endField()
		_, size := utf8.DecodeRuneInString(text[at:])
		text = text[at+size:]
	}
	e.add(text)
}

// addList adds the elements of an array, or the positional parameters.
func (e *expander) addList(values []string, star bool, q quoting) {
	joiner := e.sh.joiner()
	switch {
	case !e.splits && !star:
		e.addValue(strings.Join(values, " "), q)
	case !e.splits, q == inQuotes && star, q != inQuotes && joiner != "":
		e.addValue(strings.Join(values, joiner), q)
	default:
		for i, value := range values {
			if i > 0 {
				e.endField()
			}
			e.addValue(value, q)
		}
	}
}

func (e *expander) endField() {
	var names []string
	if e.wild && !e.sh.has(noGlob) {
		if shape := e.escaped(patternCharacters); e.sh.isPattern(shape) {
			names = e.sh.glob(shape)
			if e.started = names == nil && !e.sh.has(nullGlob); names == nil && e.sh.has(failGlob) {
				e.sh.failf("no match: %s", e.text)
			}
		}
	}
	if e.fields = append(e.fields, names...); e.started {
		e.fields = append(e.fields, string(e.text))
	}
	if e.size += len(e.text); len(e.fields) > maxFields {
		e.fields = nil
		e.sh.check(errTooLong)
	}
	e.text, e.quoted, e.started, e.wild = e.text[:0], e.quoted[:0], false, false
}

func (e *expander) escaped(special string) string {
	var text strings.Builder
	done := 0
	for _, span := range e.quoted {
		text.Write(e.text[done:span[0]])
		text.WriteString(escapeAny(string(e.text[span[0]:span[1]]), special))
		done = span[1]
	}
	text.Write(e.text[done:])
	return text.String()
}
