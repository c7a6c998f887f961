package jinja

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"
)

// FromJSON reads JSON as Python does: an object is a *Dict in the order given, and integers differ from floats.
func FromJSON(data []byte) (any, error) {
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(any)) // for the reason
	}
	return fromValid(gjson.Parse(strings.ToValidUTF8(string(data), "\uFFFD")), maxJSONDepth)
}

// maxJSONDepth bounds the work too, since each level scans all that it holds.
const maxJSONDepth = 100

func fromValid(v gjson.Result, depth int) (_ any, err error) {
	switch {
	case v.Type == gjson.Number:
		return parseNumber(v.Raw), nil
	case v.Type != gjson.JSON:
		return v.Value(), nil
	case depth == 0:
		return nil, fmt.Errorf("JSON is nested over %d deep", maxJSONDepth)
	}
	items, fields := []any{}, &Dict{}
	for key, inner := range v.ForEach {
		var item any
		if item, err = fromValid(inner, depth-1); err != nil {
			return nil, err
		} else if v.IsArray() {
			items = append(items, item)
		} else {
			fields.Set(key.Str, item)
		}
	}
	if v.IsArray() {
		return items, nil
	}
	return fields, nil
}

func parseNumber(text string) any {
	if strings.ContainsAny(text, ".eE") {
		f, _ := strconv.ParseFloat(text, 64) // Out of range, it is infinite, as in Python.
		return f
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return bigInt(text)
}

// A jsonWriter is Python's json.dumps.
type jsonWriter struct {
	*run
	ascii, sortKeys      bool
	comma, colon, indent string
	newline              string // empty without indentation
}

func (r *run) toJSON(v any, c call) string {
	a := c.bind("ensure_ascii", "indent", "separators", "sort_keys")
	w := jsonWriter{run: r, ascii: truthy(a[0]), sortKeys: truthy(a[3]), comma: ", ", colon: ": "}
	if indent := optional(a[1], nil); indent != nil {
		var given bool
		if w.indent, given = asString(indent); !given {
			w.indent = r.repeat(" ", mustInt(indent))
		}
		w.comma, w.newline = ",", "\n"
	}
	if separators := optional(a[2], nil); separators != nil {
		w.comma, w.colon = mustString(r.item(separators, 0)), mustString(r.item(separators, 1))
	}
	return r.capture(func() { w.value(v) })
}

func (w jsonWriter) value(v any) {
	w.enter()
	defer w.leave()
	switch v := v.(type) {
	case nil:
		w.write("null")
	case bool:
		w.write(strconv.FormatBool(v))
	case int, bigInt, float64:
		w.repr(v)
	case string, markup:
		w.writeQuoted(mustString(v), '"', func(char rune) bool { return char >= ' ' && (!w.ascii || char <= '~') }, escapeJSON)
	case []any, tuple:
		w.items("[", w.iterate(v), "]", jsonWriter.value)
	case *Dict:
		keys := v.keys
		if w.sortKeys {
			keys = slices.Sorted(slices.Values(keys))
		}
		w.items("{", stringList(keys), "}", func(w jsonWriter, key any) {
			w.value(key)
			w.write(w.colon)
			w.value(v.Get(key.(string)))
		})
	default:
		fail("cannot write %s as JSON", describe(v))
	}
}

func (w jsonWriter) items(opener string, items []any, closer string, write func(jsonWriter, any)) {
	w.write(opener)
	if len(items) > 0 {
		inner := w
		inner.newline += w.indent
		for i, item := range items {
			if i > 0 {
				w.write(w.comma)
			}
			w.write(inner.newline)
			write(inner, item)
		}
		w.write(w.newline)
	}
	w.write(closer)
}

func escapeJSON(char rune) string {
	switch {
	case char == '\b':
		return `\b`
	case char == '\f':
		return `\f`
	case char > 0xFFFF:
		high, low := utf16.EncodeRune(char)
		return escapeJSON(high) + escapeJSON(low)
	}
	return fmt.Sprintf(`\u%04x`, char)
}
