package sed

import (
	"errors"

	"skillslate/sandbox/wasm/guest/regex"
)

// use stands the last pattern in for an empty one.
func (e *editor) use(re *regex.Regexp) *regex.Regexp {
	if re != nil {
		e.lastUsed = re
	} else if e.lastUsed == nil {
		e.ending, e.quiet = errors.New("no previous regular expression"), true
		re, _ = regex.CompileAny(nil, 0)
		return re
	}
	return e.lastUsed
}

func (e *editor) matches(a *address) bool {
	switch a.kind {
	case atLine:
		return e.line == a.n
	case atStep:
		return e.line >= a.n && (e.line-a.n)%a.step == 0
	case atLast:
		return !e.in.more()
	case atMatch:
		return e.use(a.re).Match(e.pattern.text)
	}
	return true
}

func (e *editor) selects(c *command) bool {
	switch {
	case c.to.kind == noAddress:
		return e.matches(&c.from)
	case !c.active:
		return e.opensRange(c)
	case c.to.kind == atLine:
		c.active = e.line < c.endLine
		return e.line <= c.endLine
	case c.to.kind == afterLines, c.to.kind == atMultiple:
		c.active = e.line < c.endLine
	default:
		c.active = !e.matches(&c.to)
	}
	return true
}

func (e *editor) opensRange(c *command) bool {
	// A range still opens late if other commands consumed the line that it names.
	late := c.from.kind == atLine && !c.spent && e.line > c.from.n && (c.to.kind != atLine || e.line <= c.to.n)
	if !late && !e.matches(&c.from) {
		return false
	}
	switch c.to.kind {
	case atLine:
		c.endLine = c.to.n
	case afterLines:
		c.endLine = e.line + c.to.n
	case atMultiple:
		c.endLine = e.line + c.to.n - e.line%c.to.n
	default:
		c.spent, c.active = true, c.to.kind == atMatch || !e.matches(&c.to)
		return true
	}
	c.spent, c.active = true, e.line < c.endLine
	return true
}
