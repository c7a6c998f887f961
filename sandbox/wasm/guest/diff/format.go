package diff

import (
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// A printer shows the changes between two documents.
type printer struct {
	*proc.Output
	*differ
	a, b *document
}

func (doc *document) in(s span) []string { return doc.lines[s.start:s.end] }

// counts reports whether a change has a line that the options do not ignore.
func (p *printer) counts(c change) bool {
	counts := func(line string) bool { return !p.ignored.Match([]byte(strings.TrimSuffix(line, "\n"))) }
	return p.ignored == nil || slices.ContainsFunc(p.a.in(c.old), counts) || slices.ContainsFunc(p.b.in(c.new), counts)
}

func (p *printer) lines(mark string, lines []string) {
	for _, line := range lines {
		p.Print(mark, line)
		if !strings.HasSuffix(line, "\n") {
			p.Print("\n\\ No newline at end of file\n")
		}
	}
}

// firstAndLast names an empty span by the line before it.
func (s span) firstAndLast() string {
	if s.len() <= 1 {
		return strconv.Itoa(s.end)
	}
	return strconv.Itoa(s.start+1) + "," + strconv.Itoa(s.end)
}

func (s span) firstAndCount() string {
	if s.len() == 1 {
		return strconv.Itoa(s.end)
	}
	return strconv.Itoa(min(s.start+1, s.end)) + "," + strconv.Itoa(s.len())
}

func (p *printer) normal(changes []change) {
	for _, c := range changes {
		if !p.counts(c) {
			continue
		}
		verb, divider := "c", "---\n"
		if c.old.len() == 0 {
			verb, divider = "a", ""
		} else if c.new.len() == 0 {
			verb, divider = "d", ""
		}
		p.Print(c.old.firstAndLast(), verb, c.new.firstAndLast(), "\n")
		p.lines("< ", p.a.in(c.old))
		p.Print(divider)
		p.lines("> ", p.b.in(c.new))
	}
}

// A hunk is changes close enough to share their context. Its own spans include that context.
type hunk struct {
	change
	changes []change
}

func (p *printer) hunks(changes []change) (hunks []hunk) {
	for len(changes) > 0 {
		n := 1
		for ; n < len(changes); n++ {
			gap := changes[n].old.start - changes[n-1].old.end
			if gap > 2*p.context || gap >= p.context && !p.counts(changes[n]) {
				break
			}
		}
		if slices.ContainsFunc(changes[:n], p.counts) {
			first, last := changes[0], changes[n-1]
			hunks = append(hunks, hunk{change{p.widen(p.a, first.old, last.old), p.widen(p.b, first.new, last.new)}, changes[:n]})
		}
		changes = changes[n:]
	}
	return hunks
}

func (p *printer) widen(doc *document, first, last span) span {
	return span{max(first.start-p.context, 0), min(last.end+p.context, len(doc.lines))}
}

func (p *printer) header(mark string, doc *document) {
	const layout = "2006-01-02 15:04:05.000000000 -0700"
	if doc.label != "" {
		p.Print(mark, doc.label, "\n")
	} else {
		p.Print(mark, quoteName(doc.path), "\t", doc.ModTime.In(p.zone).Format(layout), "\n")
	}
}

func (p *printer) unified(changes []change) {
	p.header("--- ", p.a)
	p.header("+++ ", p.b)
	for _, h := range p.hunks(changes) {
		p.Print("@@ -", h.old.firstAndCount(), " +", h.new.firstAndCount(), " @@\n")
		at := h.old.start
		for _, c := range h.changes {
			p.lines(" ", p.a.lines[at:c.old.start])
			p.lines("-", p.a.in(c.old))
			p.lines("+", p.b.in(c.new))
			at = c.old.end
		}
		p.lines(" ", p.a.lines[at:h.old.end])
	}
}

// copied is the format of -c, which shows each side with its own copy of the context.
func (p *printer) copied(changes []change) {
	p.header("*** ", p.a)
	p.header("--- ", p.b)
	for _, h := range p.hunks(changes) {
		p.Print("***************\n*** ", h.old.firstAndLast(), " ****\n")
		p.copiedSide(p.a, h, "- ", func(c change) span { return c.old })
		p.Print("--- ", h.new.firstAndLast(), " ----\n")
		p.copiedSide(p.b, h, "+ ", func(c change) span { return c.new })
	}
}

func (p *printer) copiedSide(doc *document, h hunk, mark string, side func(change) span) {
	if !slices.ContainsFunc(h.changes, func(c change) bool { return side(c).len() > 0 }) {
		return
	}
	rest := side(h.change)
	for _, c := range h.changes {
		p.lines("  ", doc.lines[rest.start:side(c).start])
		if c.old.len() > 0 && c.new.len() > 0 {
			p.lines("! ", doc.in(side(c)))
		} else {
			p.lines(mark, doc.in(side(c)))
		}
		rest.start = side(c).end
	}
	p.lines("  ", doc.in(rest))
}
