package jq

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxDepth  = 256 // as in jq
	chunkSize = 4 << 10
	endOfText = -1
)

// A decoder reads a stream of JSON values. Unlike that of encoding/json it notes the order of keys,
// and it is several times faster.
type decoder struct {
	note   func(m object, keys []string)
	source io.Reader // nil once it has ended
	err    error     // why it ended
	buf    []byte
	pos    int
	line   int        // newlines read
	shapes [][]string // the keys of the last object at each depth, which the next one tends to share
}

// decodeAll returns each value in text.
func decodeAll(o *order, text string) ([]any, error) {
	d := decoder{note: o.set, buf: []byte(text)}
	values := []any{}
	for {
		v, err := d.next()
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
}

// decodeOne returns the only value in text.
func decodeOne(o *order, text string) (any, error) {
	values, err := decodeAll(o, text)
	if err == nil && len(values) != 1 {
		err = errors.New("expected one JSON value")
	}
	if err != nil {
		return nil, fmt.Errorf("%w (while parsing '%s')", err, text)
	}
	return values[0], nil
}

// next returns the next value, or io.EOF.
func (d *decoder) next() (any, error) {
	const byteOrderMark = "\ufeff"
	if d.peek() == int(byteOrderMark[0]) && d.ensure(3) && string(d.buf[d.pos:d.pos+3]) == byteOrderMark {
		d.pos += 3
	}
	if d.peek() != endOfText {
		return d.value(0)
	}
	if d.err != nil {
		return nil, d.err
	}
	return nil, io.EOF
}

// ensure reports whether n more bytes exist, and reads until the buffer has them.
func (d *decoder) ensure(n int) bool { return len(d.buf)-d.pos >= n || d.fill(n) }

func (d *decoder) fill(n int) bool {
	if d.pos > 0 {
		d.buf, d.pos = d.buf[:copy(d.buf, d.buf[d.pos:])], 0
	}
	for len(d.buf) < n && d.source != nil {
		d.buf = slices.Grow(d.buf, chunkSize)
		count, err := d.source.Read(d.buf[len(d.buf):cap(d.buf)])
		if d.buf = d.buf[:len(d.buf)+count]; err != nil {
			d.source, d.err = nil, err
		}
	}
	return len(d.buf) >= n
}

// peek skips white space and returns the byte after it.
func (d *decoder) peek() int {
	for ; d.ensure(1); d.pos++ {
		switch c := d.buf[d.pos]; c {
		case '\n':
			d.line++
		case ' ', '\t', '\r':
		default:
			return int(c)
		}
	}
	return endOfText
}

func (d *decoder) accept(c int) bool {
	if d.peek() != c {
		return false
	}
	d.pos++
	return true
}

func (d *decoder) fail(problem string) error {
	if !d.ensure(1) {
		problem = "Unfinished JSON term at EOF"
	}
	return fmt.Errorf("%s at line %d", problem, d.line+1)
}

func (d *decoder) value(depth int) (any, error) {
	switch c := d.peek(); {
	case c == '"':
		return d.text("")
	case c != '{' && c != '[':
		return d.literal()
	case depth == maxDepth:
		return nil, d.fail("Exceeds depth limit for parsing")
	case c == '{':
		return d.object(depth)
	}
	return d.array(depth)
}

func (d *decoder) array(depth int) (any, error) {
	d.pos++
	values := make([]any, 0, 2)
	for !d.accept(']') {
		if len(values) > 0 && !d.accept(',') {
			return nil, d.fail("Expected separator between values")
		}
		v, err := d.value(depth + 1)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

func (d *decoder) object(depth int) (any, error) {
	d.pos++
	for len(d.shapes) <= depth {
		d.shapes = append(d.shapes, nil)
	}
	m, shape := object{}, d.shapes[depth]
	var keys []string // a prefix of shape for as long as they agree
	for !d.accept('}') {
		if len(m) > 0 && !d.accept(',') {
			return nil, d.fail("Expected separator between values")
		}
		count, likely := len(m), ""
		if count < len(shape) {
			likely = shape[count]
		}
		key, err := d.member(m, likely, depth)
		switch {
		case err != nil:
			return nil, err
		case len(m) == count: // a repeated key keeps its first place
		case count < len(shape) && key == likely:
			keys = shape[: count+1 : count+1]
		default:
			keys, shape = append(keys, key), nil
		}
	}
	d.shapes[depth] = keys
	d.note(m, keys)
	return m, nil
}

func (d *decoder) member(m object, likelyKey string, depth int) (key string, err error) {
	if d.peek() != '"' {
		return "", d.fail("Object keys must be strings")
	}
	if key, err = d.text(likelyKey); err != nil {
		return "", err
	}
	if !d.accept(':') {
		return "", d.fail("Objects must consist of key:value pairs")
	}
	m[key], err = d.value(depth + 1)
	return key, err
}

// text reads a string, without allocating if it equals likely.
func (d *decoder) text(likely string) (string, error) {
	escaped, seen := false, byte(0)
	for n := 1; d.ensure(n + 1); {
		rest := d.buf[d.pos:]
		for ; n < len(rest) && rest[n] != '"' && rest[n] != '\\' && rest[n] >= ' '; n++ {
			seen |= rest[n]
		}
		switch {
		case n == len(rest):
		case rest[n] == '\\':
			escaped, n = true, n+2
		case rest[n] != '"':
			return "", d.fail("Invalid string: control characters from U+0000 through U+001F must be escaped")
		default:
			d.pos += n + 1
			if escaped || seen >= utf8.RuneSelf && !utf8.Valid(rest[:n]) {
				return d.unescape(rest[:n+1])
			} else if string(rest[1:n]) == likely {
				return likely, nil
			}
			return string(rest[1:n]), nil
		}
	}
	return "", fmt.Errorf("unfinished string at EOF at line %d", d.line+1)
}

func (d *decoder) unescape(quoted []byte) (text string, err error) {
	if json.Unmarshal(quoted, &text) != nil {
		err = fmt.Errorf("invalid escape at line %d", d.line+1)
	}
	return text, err
}

func endsLiteral(c byte) bool {
	switch c {
	case ' ', '\t', '\r', '\n', '"', ',', ':', '[', ']', '{', '}':
		return true
	}
	return false
}

func (d *decoder) literal() (any, error) {
	n := 0
	for d.ensure(n+1) && !endsLiteral(d.buf[d.pos+n]) {
		n++
	}
	v, ok := parseLiteral(d.buf[d.pos : d.pos+n])
	if !ok {
		return nil, d.fail("Invalid literal")
	}
	d.pos += n
	return v, nil
}

func parseLiteral(token []byte) (v any, ok bool) {
	switch string(token) {
	case "null":
		return nil, true
	case "true":
		return true, true
	case "false":
		return false, true
	case "-0":
		return math.Copysign(0, -1), true
	}
	text := string(token)
	if !strings.Contains(text, ".") {
		if n, err := strconv.Atoi(text); err == nil {
			return n, true
		} else if isInteger(text) && json.Valid(token) {
			return json.Number(token), true
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	goOnly := func(c byte) bool { return c|0x20 == 'x' || c == '_' }
	return f, (err == nil || errors.Is(err, strconv.ErrRange)) && !slices.ContainsFunc(token, goOnly)
}

func isInteger(text string) bool { return strings.Trim(text, "-0123456789") == "" }
