package jinja

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

func (r *run) filter(name string, v any, c call) any {
	r.enter()
	defer r.leave()
	switch name {
	case "default", "d":
		a := c.bind("default_value", "boolean")
		if !is[undefined](v) && (truthy(v) || !truthy(a[1])) {
			return v
		}
		if a[0] == absent {
			return ""
		}
		return a[0]
	case "length", "count":
		if text, ok := asString(v); ok {
			r.spend(len(text), 1)
		}
		return length(v)
	case "string":
		if is[markup](v) {
			return v
		}
		return r.str(v)
	case "safe":
		return markup(r.str(v))
	case "int":
		return toInt(r.handle(v), optional(c.bind("default")[0], 0))
	case "tojson":
		return r.toJSON(v, c)
	case "trim":
		return stringMethods["strip"](r, r.str(r.handle(v)), c)
	case "upper", "lower", "capitalize", "replace": //nolint:misspell // Jinja's name
		return r.handle(stringMethods[name](r, r.str(r.handle(v)), c))
	case "items":
		if is[undefined](v) {
			return generator{}
		}
		return generator(r.iterate(dictMethods["items"](r, as[*Dict](v, "a mapping"), c)))
	case "dictsort":
		c.bind()
		pairs := r.iterate(dictMethods["items"](r, as[*Dict](v, "a mapping"), c))
		return r.sorted(pairs, func(pair any) any { return pair.(tuple)[0] })
	}
	return r.sequenceFilter(name, v, c)
}

func (r *run) sequenceFilter(name string, v any, c call) any {
	switch name {
	case "list":
		return r.iterate(v)
	case "first":
		return r.item(r.iterate(v), 0)
	case "last":
		return r.item(r.iterate(v), -1)
	case "reverse":
		if _, ok := asString(v); ok {
			return r.slice(v, nil, nil, -1)
		}
		return generator(sliceOf(r.iterate(v), nil, nil, -1))
	case "sort":
		path := call{named: *c.keywords()}.bind("attribute")[0]
		return r.sorted(r.iterate(v), func(item any) any { return r.follow(item, path) })
	case "join":
		a := c.bind("d", "attribute")
		return r.join(r.iterate(v), r.str(a[0]), func(item any) string { return r.str(r.follow(item, a[1])) })
	case "map":
		return generator(collect(r.iterateIfTrue(v), r.mapper(c)))
	case "select", "reject", "selectattr", "rejectattr":
		return r.choose(r.iterateIfTrue(v), c, strings.HasPrefix(name, "select"), strings.HasSuffix(name, "attr"))
	}
	return fail("the filter %q is not supported", name)
}

// iterateIfTrue takes none for empty, as map and select do.
func (r *run) iterateIfTrue(v any) []any {
	if !truthy(v) {
		return nil
	}
	return r.iterate(v)
}

// follow looks up a dotted path of keys and indices, if one is given.
func (r *run) follow(v, path any) any {
	r.spend(1, stepCost)
	if optional(path, nil) == nil {
		return v
	}
	for part := range strings.SplitSeq(r.str(path), ".") {
		r.spend(1, stepCost+len(part))
		if index, err := strconv.Atoi(part); err == nil {
			v = r.item(v, index)
		} else {
			v = r.item(v, part)
		}
	}
	return v
}

// sorted ignores case, as Jinja does.
func (r *run) sorted(items []any, key func(any) any) []any {
	folded := func(item any) any {
		r.spend(4, stepCost)
		v := r.handle(key(item))
		if text, ok := asString(v); ok {
			return lower(text)
		}
		return v
	}
	return slices.SortedStableFunc(slices.Values(items), func(a, b any) int { return r.compare(folded(a), folded(b)) })
}

func (r *run) mapper(c call) func(any) any {
	if len(c.positional) > 0 {
		name, rest := mustString(c.positional[0]), call{c.positional[1:], c.named}
		return func(item any) any { return r.filter(name, item, rest) }
	}
	a := c.bind("attribute", "default")
	return func(item any) any {
		v := r.follow(item, a[0])
		if is[undefined](v) {
			return optional(a[1], v)
		}
		return v
	}
}

func (r *run) choose(items []any, c call, keep, byAttribute bool) generator {
	var path any
	arguments := c.positional
	if byAttribute {
		if len(arguments) == 0 {
			fail("selectattr and rejectattr need an attribute")
		}
		path, arguments = arguments[0], arguments[1:]
	}
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool {
		v := r.follow(item, path)
		if len(arguments) == 0 {
			return truthy(v) != keep
		}
		return r.test(mustString(arguments[0]), v, call{arguments[1:], c.named}) != keep
	})
}

func toInt(v, fallback any) any {
	if text, ok := asString(v); ok {
		if number, err := strconv.ParseFloat(strings.TrimFunc(text, isSpace), 64); err == nil {
			v = number
		}
	}
	if number, ok := asNumber(v); ok && math.Abs(number) < 1<<53 {
		return int(number)
	} else if ok || is[undefined](v) || is[bigInt](v) {
		fail("cannot make an integer of %s", describe(v))
	}
	return fallback
}
