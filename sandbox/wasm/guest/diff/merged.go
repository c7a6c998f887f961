package diff

import (
	"strconv"
	"strings"
)

// The options that say how each kind of line is printed.
const (
	oldFormat       = "old-line-format"
	newFormat       = "new-line-format"
	unchangedFormat = "unchanged-line-format"
)

// merged prints every line of both documents by the format for its kind.
func (p *printer) merged(changes []change) {
	at := 0
	for _, c := range changes {
		if p.counts(c) {
			p.formatted(unchangedFormat, p.a, span{at, c.old.start})
			p.formatted(oldFormat, p.a, c.old)
			p.formatted(newFormat, p.b, c.new)
			at = c.old.end
		}
	}
	p.formatted(unchangedFormat, p.a, span{at, len(p.a.lines)})
}

func (p *printer) formatted(option string, doc *document, s span) {
	format := p.opts.Value(option, "%l\n")
	for i, line := range doc.in(s) {
		text, _ := expandLineFormat(format, line, s.start+i+1)
		p.Print(text)
	}
}

func isLineFormat(format string) bool {
	_, ok := expandLineFormat(format, "", 0)
	return ok
}

// expandLineFormat knows %L, %l, %dn and %%.
func expandLineFormat(format, line string, number int) (text string, ok bool) {
	for {
		plain, rest, found := strings.Cut(format, "%")
		switch text += plain; {
		case !found:
			return text, true
		case strings.HasPrefix(rest, "L"):
			text, format = text+line, rest[1:]
		case strings.HasPrefix(rest, "l"):
			text, format = text+strings.TrimSuffix(line, "\n"), rest[1:]
		case strings.HasPrefix(rest, "dn"):
			text, format = text+strconv.Itoa(number), rest[2:]
		case strings.HasPrefix(rest, "%"):
			text, format = text+"%", rest[1:]
		default:
			return "", false
		}
	}
}
