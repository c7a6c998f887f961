package sed

import (
	"errors"
	"strings"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/cformat"
	"skillslate/sandbox/wasm/guest/regex"
)

// delimited takes the text up to a delimiter, which a backslash makes plain, and so do a pattern's brackets.
func (p *parser) delimited(delimiter byte, isPattern bool) (string, bool) {
	var text []byte
	for p.rest != "" && p.rest[0] != '\n' {
		if size := bracketSize(p.rest); isPattern && size > 0 && delimiter != '[' {
			text, p.rest = append(text, p.rest[:size]...), p.rest[size:]
			continue
		}
		switch c := p.next(); c {
		case delimiter:
			return string(text), true
		case '\\':
			if c = p.next(); c != delimiter || c == '&' && !isPattern {
				text = append(text, '\\')
			}
			fallthrough
		default:
			text = append(text, c)
		}
	}
	return "", false
}

// bracketSize returns the length of the bracket expression that starts text, or 0.
func bracketSize(text string) int {
	rest, ok := strings.CutPrefix(text, "[")
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "^"), "]")
	for ok && rest != "" && rest[0] != '\n' {
		switch {
		case rest[0] == ']':
			return len(text) - len(rest) + 1
		case len(rest) > 1 && rest[0] == '[' && strings.IndexByte(":.=", rest[1]) >= 0:
			_, rest, ok = strings.Cut(rest[2:], rest[1:2]+"]")
		default:
			rest = rest[1:]
		}
	}
	return 0
}

// cutEscape reads the byte that the start of text stands for after a backslash, if it is such an escape.
func cutEscape(text string) (c byte, rest string, ok bool) {
	if text == "" {
		return 0, text, false
	}
	if control, ok := cformat.Control(text[0]); ok && text[0] != 'b' { // \b is a word boundary
		return control, text[1:], true
	}
	base, digits := 0, 3
	switch text[0] {
	case '\n':
		return '\n', text[1:], true
	case 'c':
		if len(text) > 1 {
			return text[1] & 0x1f, text[2:], true
		}
	case 'd':
		base = 10
	case 'o':
		base = 8
	case 'x':
		base, digits = 16, 2
	}
	if base > 0 {
		if n, length := cformat.LeadingNumber(text[1:], base, digits); length > 0 {
			return byte(n), text[1+length:], true
		}
	}
	return 0, text, false
}

// unescape turns each escape into its byte. other spells a backslash and a byte that make no such escape.
func unescape(text string, other func(c byte) string) string {
	var out []byte
	for {
		plain, rest, _ := strings.Cut(text, `\`)
		if rest == "" {
			return string(out) + text
		}
		out = append(out, plain...)
		if c, after, ok := cutEscape(rest); ok {
			out, text = append(out, c), after
		} else {
			out, text = append(out, other(rest[0])...), rest[1:]
		}
	}
}

func keepBackslash(c byte) string { return string([]byte{'\\', c}) }

func dropBackslash(c byte) string { return string([]byte{c}) }

// compile returns nil for the empty pattern, which means the last one used.
func compile(pattern string, flags regex.Flags) (*regex.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	return regex.Compile(unescape(pattern, keepBackslash), flags)
}

// text reads the argument of a, i or c.
func (p *parser) text(c *command) error {
	p.skipBlanks()
	if p.rest == "" {
		return errors.New("expected \\ after `a', `c' or `i'")
	}
	if p.accept(`\`) {
		if p.rest == "" {
			return nil // `$a\` adds only a missing final newline
		}
		p.rest = strings.TrimPrefix(p.rest, "\n")
	}
	end := 0
	for ; end < len(p.rest) && p.rest[end] != '\n'; end++ {
		if p.rest[end] == '\\' {
			end++
		}
	}
	text := p.rest[:min(end, len(p.rest))]
	p.rest = p.rest[len(text):]
	if end > len(text) {
		text = text[:len(text)-1] // a final backslash continues onto nothing
	}
	c.text = []byte(unescape(text, dropBackslash) + "\n")
	return nil
}

// operands reads the two parts of s or y.
func (p *parser) operands(c *command) (left, right string, err error) {
	delimiter := p.next()
	left, ok := p.delimited(delimiter, c.name == 's')
	if ok {
		right, ok = p.delimited(delimiter, false)
	}
	if !ok {
		return "", "", errors.New("unterminated `" + string(c.name) + "' command")
	}
	return left, right, nil
}

func (p *parser) transliteration(c *command) error {
	left, right, err := p.operands(c)
	if err != nil {
		return err
	}
	from, to := []byte(unescape(left, dropBackslash)), []byte(unescape(right, dropBackslash))
	c.table = map[string]string{}
	for singleBytes := p.flags&regex.Bytes != 0; len(from) > 0 && len(to) > 0; {
		m, n := characterSize(from, singleBytes), characterSize(to, singleBytes)
		if _, repeated := c.table[string(from[:m])]; !repeated {
			c.table[string(from[:m])] = string(to[:n])
		}
		from, to = from[m:], to[n:]
	}
	if len(from) != len(to) {
		return errors.New("strings for `y' command are different lengths")
	}
	return p.end()
}

func characterSize(text []byte, singleBytes bool) int {
	if singleBytes {
		return 1
	}
	_, size := utf8.DecodeRune(text)
	return size
}
