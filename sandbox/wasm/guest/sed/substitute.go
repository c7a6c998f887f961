package sed

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/regex"
)

type substitution struct {
	re            *regex.Regexp // nil for the last one used
	replacement   []part
	occurrence    int
	global, print bool
}

// A part of a replacement is a change of case, a group, or else plain text.
type part struct {
	casing byte // one of U, L, E, u and l
	group  int  // -1 for none
	text   []byte
}

func (p *parser) substitution(c *command) error {
	pattern, replacement, err := p.operands(c)
	if err != nil {
		return err
	}
	s := &substitution{replacement: parseReplacement(replacement), occurrence: 1}
	c.subst = s
	flags, err := p.substitutionFlags(c)
	if err != nil {
		return err
	}
	if s.re, err = compile(pattern, flags); err != nil {
		return err
	}
	for _, part := range s.replacement {
		if s.re != nil && part.group > s.re.Groups() {
			return fmt.Errorf("invalid reference \\%d on `s' command's RHS", part.group)
		}
	}
	return nil
}

func (p *parser) substitutionFlags(c *command) (regex.Flags, error) {
	flags := p.flags
	for !p.atEnd() {
		if n := p.number(); n == 0 {
			return 0, errors.New("number option to `s' command may not be zero")
		} else if n > 0 {
			c.subst.occurrence = n
			continue
		}
		switch p.next() {
		case 'g':
			c.subst.global = true
		case 'p':
			c.subst.print = true
		case 'i', 'I':
			flags |= regex.IgnoreCase
		case 'm', 'M':
			flags |= regex.Multiline
		case 'w':
			return flags, p.fileName(c)
		default:
			return 0, errors.New("unknown option to `s'")
		}
	}
	return flags, nil
}

func parseReplacement(text string) (parts []part) {
	plain := func(c byte) {
		if last := len(parts) - 1; last >= 0 && parts[last].text != nil {
			parts[last].text = append(parts[last].text, c)
		} else {
			parts = append(parts, part{group: -1, text: []byte{c}})
		}
	}
	for text != "" {
		c := text[0]
		text = text[1:]
		switch escaped, rest, isEscape := cutEscape(text); {
		case c == '&':
			parts = append(parts, part{group: 0})
		case c != '\\' || text == "":
			plain(c)
		case isEscape:
			plain(escaped)
			text = rest
		case '0' <= text[0] && text[0] <= '9':
			parts, text = append(parts, part{group: int(text[0] - '0')}), text[1:]
		case strings.IndexByte("ULEul", text[0]) >= 0:
			parts, text = append(parts, part{casing: text[0], group: -1}), text[1:]
		default:
			plain(text[0])
			text = text[1:]
		}
	}
	return parts
}

func (e *editor) substitute(c *command) {
	s, text := c.subst, e.pattern.text
	out, copied, seen := e.scratch[:0], 0, 0
	for match := range e.use(s.re).All(text) {
		e.p.Checkpoint()
		if seen++; seen < s.occurrence {
			continue
		}
		out = s.expand(append(out, text[copied:match[0]]...), text, match)
		copied = match[1]
		if !s.global {
			break
		}
	}
	if seen < s.occurrence {
		return
	}
	out = append(out, text[copied:]...)
	e.pattern.text, e.scratch, e.replaced = out, text, true
	if s.print {
		e.print()
	}
	if c.sink != nil {
		e.write(c.sink, e.pattern)
	}
}

// expand appends the replacement for one match.
func (s *substitution) expand(out, subject []byte, match []int) []byte {
	var lasting, once byte
	for _, part := range s.replacement {
		text := part.text
		switch at := 2 * part.group; {
		case part.casing == 'u', part.casing == 'l':
			once = part.casing
		case part.casing != 0:
			lasting = part.casing
		case at >= 0 && at < len(match) && match[at] >= 0:
			text = subject[match[at]:match[at+1]]
		}
		if once != 0 && len(text) > 0 {
			size := characterSize(text, false)
			out, text, once = appendCased(out, text[:size], once), text[size:], 0
		}
		out = appendCased(out, text, lasting)
	}
	return out
}

func appendCased(out, text []byte, casing byte) []byte {
	convert := unicode.ToLower
	switch casing {
	case 0, 'E':
		return append(out, text...)
	case 'U', 'u':
		convert = unicode.ToUpper
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError {
			out = append(out, text[:size]...)
		} else {
			out = utf8.AppendRune(out, convert(r))
		}
		text = text[size:]
	}
	return out
}
