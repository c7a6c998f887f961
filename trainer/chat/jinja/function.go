package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// A call holds the arguments of a function, method, filter or test.
type call struct {
	positional []any
	named      Dict
}

// absent stands for an argument that was not given.
var absent any = undefined{"an argument"}

// bind returns the arguments in the order of their parameters.
func (c call) bind(parameters ...string) []any {
	if len(c.positional) > len(parameters) {
		fail("a call has %d arguments, and at most %d are supported", len(c.positional), len(parameters))
	}
	values := slices.Repeat([]any{absent}, len(parameters))
	copy(values, c.positional)
	for _, name := range c.named.keys {
		index := slices.Index(parameters, name)
		if index < len(c.positional) {
			fail("the argument %q is repeated or not supported", name)
		}
		values[index] = c.named.values[name]
	}
	return values
}

func optional(v, fallback any) any {
	if v == nil || v == absent {
		return fallback
	}
	return v
}

func (r *run) call(callee any, c call) any {
	switch f := callee.(type) {
	case function:
		return f(r, c)
	case Func:
		text := mustString(c.bind("text")[0])
		r.spend(len(text), 256) // A date format can ask for wide padding.
		return f(text)
	}
	return fail("cannot call %s", describe(callee))
}

var globals = map[string]any{
	"raise_exception": function(func(r *run, c call) any { return fail("%s", r.str(c.bind("message")[0])) }),
	"namespace":       function(func(_ *run, c call) any { return &namespace{*c.keywords()} }),
	"dict":            function(func(_ *run, c call) any { return c.keywords() }),
	"range":           function(integerRange),
}

func (c call) keywords() *Dict {
	call{positional: c.positional}.bind()
	return &c.named
}

func integerRange(r *run, c call) any {
	a := c.bind("start", "stop", "step")
	if a[1] == absent {
		a[0], a[1] = 0, a[0]
	}
	stop, step := mustInt(a[1]), mustInt(optional(a[2], 1))
	if step == 0 {
		fail("a range's step is zero")
	}
	var items []any
	for i := mustInt(a[0]); step > 0 && i < stop || step < 0 && i > stop; i += step {
		if len(items) == maxRange {
			fail("a range has over %d items", maxRange)
		}
		r.spend(1, stepCost)
		items = append(items, i)
	}
	return items
}

// maxRange is the limit of Jinja's own sandbox.
const maxRange = 100_000

var dictMethods = map[string]func(*run, *Dict, call) any{
	"items":  func(r *run, d *Dict, _ call) any { r.spend(len(d.keys), 4*itemCost); return d.pairs() },
	"keys":   func(_ *run, d *Dict, _ call) any { return stringList(d.keys) },
	"values": func(_ *run, d *Dict, _ call) any { return collect(d.keys, d.Get) },
	"get": func(r *run, d *Dict, c call) any {
		a := c.bind("key", "default")
		if r.contains(d, a[0]) {
			return d.Get(mustString(a[0]))
		}
		return optional(a[1], nil)
	},
}

type stringMethod func(*run, string, call) any

var stringMethods = map[string]stringMethod{
	"strip":      stripper(strings.TrimFunc),
	"lstrip":     stripper(strings.TrimLeftFunc),
	"rstrip":     stripper(strings.TrimRightFunc),
	"startswith": affixTest(strings.HasPrefix),
	"endswith":   affixTest(strings.HasSuffix),
	"upper":      func(_ *run, s string, _ call) any { return cases.Upper(language.Und).String(s) },
	"lower":      func(_ *run, s string, _ call) any { return lower(s) },
	"capitalize": func(_ *run, s string, _ call) any { //nolint:misspell // Python's name
		_, width := utf8.DecodeRuneInString(s)
		return cases.Title(language.Und).String(s[:width]) + lower(s[width:])
	},
	"count": func(_ *run, s string, c call) any { return strings.Count(s, mustString(c.bind("sub")[0])) },
	"find": func(_ *run, s string, c call) any {
		if before, _, found := strings.Cut(s, mustString(c.bind("sub")[0])); found {
			return length(before)
		}
		return -1
	},
	"join":    func(r *run, s string, c call) any { return r.join(r.iterate(c.bind("items")[0]), s, mustString) },
	"replace": replace,
	"split":   split,
}

func lower(s string) string { return cases.Lower(language.Und).String(s) }

func stripper(trim func(string, func(rune) bool) string) stringMethod {
	return func(r *run, s string, c call) any {
		given := optional(c.bind("chars")[0], nil)
		if given == nil {
			return trim(s, isSpace)
		}
		chars := mustString(given)
		return trim(s, func(char rune) bool {
			r.spend(len(chars), 1)
			return strings.ContainsRune(chars, char)
		})
	}
}

func affixTest(has func(s, affix string) bool) stringMethod {
	return func(r *run, s string, c call) any {
		affixes := c.bind("affix")
		if several, ok := affixes[0].(tuple); ok {
			affixes = several
		}
		return slices.ContainsFunc(affixes, func(affix any) bool {
			r.spend(1, itemCost)
			return has(s, mustString(r.handle(affix)))
		})
	}
}

func replace(r *run, s string, c call) any {
	a := c.bind("old", "new", "count")
	old, with := mustString(a[0]), mustString(a[1])
	r.spend(strings.Count(s, old), len(with))
	return strings.Replace(s, old, with, mustInt(optional(a[2], -1)))
}

func split(r *run, s string, c call) any {
	a := c.bind("sep", "maxsplit")
	limit := min(mustInt(optional(a[1], -1)), len(s))
	if optional(a[0], nil) == nil {
		if limit >= 0 {
			fail("split with maxsplit but no separator is not supported")
		}
		r.spend(len(s), itemCost)
		return stringList(strings.FieldsFunc(s, isSpace))
	}
	separator := mustString(a[0])
	if separator == "" {
		fail("split has an empty separator")
	}
	r.spend(strings.Count(s, separator), 2*itemCost)
	if limit >= 0 {
		limit++
	}
	return stringList(strings.SplitN(s, separator, limit))
}

func (r *run) join(items []any, separator string, text func(any) string) string {
	return r.capture(func() {
		for i, item := range items {
			if i > 0 {
				r.write(separator)
			}
			r.write(text(item))
		}
	})
}
