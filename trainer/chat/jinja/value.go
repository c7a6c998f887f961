package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Values are nil, bool, int, float64, string, []any, *Dict and the types below. Only a namespace can change.
type (
	undefined struct{ name string }
	tuple     []any
	generator []any  // what map and select give; it is true even when empty
	markup    string // what safe gives; + escapes the text that it joins to it
	bigInt    string // digits past the range of int, which can only be printed
	namespace struct{ Dict }
	function  func(*run, call) any
	loop      struct {
		items []any
		index int
	}
)

// A Dict is a mapping that keeps its keys in order. The zero value is empty.
type Dict struct {
	keys   []string
	values map[string]any
}

// Get returns the value of key, or nil.
func (d *Dict) Get(key string) any { return d.values[key] }

// Keys returns the keys in order, for reading only.
func (d *Dict) Keys() []string { return d.keys }

// Set adds key at the end, or changes its value in place.
func (d *Dict) Set(key string, v any) {
	if d.values == nil {
		d.values = map[string]any{}
	}
	if _, known := d.values[key]; !known {
		d.keys = append(d.keys, key)
	}
	d.values[key] = v
}

func (d *Dict) lookUp(key string) any {
	if v, ok := d.values[key]; ok {
		return v
	}
	return undefined{key}
}

func (d *Dict) pairs() []any {
	return collect(d.keys, func(key string) any { return tuple{key, d.values[key]} })
}

func collect[T any](items []T, convert func(T) any) []any {
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return values
}

func stringList(texts []string) []any { return collect(texts, func(s string) any { return s }) }

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func as[T any](v any, wanted string) T {
	if !is[T](v) {
		fail("expected %s, not %s", wanted, describe(v))
	}
	return v.(T)
}

func mustInt(v any) int { return as[int](promote(v), "an integer") }

func mustString(v any) string {
	if s, ok := v.(markup); ok {
		return string(s)
	}
	return as[string](v, "a string")
}

func asString(v any) (string, bool) {
	if is[string](v) || is[markup](v) {
		return mustString(v), true
	}
	return "", false
}

func asItems(v any) ([]any, bool) {
	switch v := v.(type) {
	case []any:
		return v, true
	case tuple:
		return v, true
	case generator:
		return v, true
	}
	return nil, false
}

func describe(v any) string {
	switch v := v.(type) {
	case nil:
		return "none"
	case undefined:
		return "the undefined '" + v.name + "'"
	case bool, int, float64, bigInt:
		return "a number"
	case string, markup:
		return "a string"
	case []any, tuple, generator:
		return "a sequence"
	case *Dict:
		return "a mapping"
	}
	return "an object"
}

func truthy(v any) bool {
	switch v := promote(v).(type) {
	case nil, undefined:
		return false
	case int:
		return v != 0
	case float64:
		return v != 0
	case string, markup:
		return mustString(v) != ""
	case []any, tuple, *Dict:
		return length(v) > 0
	}
	return true
}

func length(v any) int {
	if items, ok := asItems(v); ok {
		return len(items)
	}
	switch v := v.(type) {
	case undefined:
		return 0
	case *Dict:
		return len(v.keys)
	case string, markup:
		return utf8.RuneCountInString(mustString(v))
	}
	return fail("%s has no length", describe(v)).(int)
}

// iterate returns the items of v, for reading only.
func (r *run) iterate(v any) []any {
	if items, ok := asItems(r.handle(v)); ok {
		return items
	}
	switch v := v.(type) {
	case undefined:
		return nil
	case *Dict:
		return stringList(v.keys)
	case string, markup:
		r.spend(len(mustString(v)), 3*itemCost)
		return stringList(strings.Split(mustString(v), ""))
	}
	return fail("cannot loop over %s", describe(v)).([]any)
}

// attribute is v.name, in which a method comes before a key.
func attribute(v any, name string) any {
	switch v := v.(type) {
	case undefined:
		fail("'%s' is undefined", v.name)
	case *namespace:
		return v.lookUp(name)
	case *loop:
		return v.attribute(name)
	case *Dict:
		if method, ok := dictMethods[name]; ok {
			return function(func(r *run, c call) any { return method(r, v, c) })
		}
		return v.lookUp(name)
	case string, markup:
		if method, ok := stringMethods[name]; ok {
			return function(func(r *run, c call) any { return method(r, mustString(r.handle(v)), c) })
		}
	}
	return undefined{name}
}

func (l *loop) attribute(name string) any {
	left := len(l.items) - l.index
	switch {
	case name == "index0":
		return l.index
	case name == "index":
		return l.index + 1
	case name == "revindex0":
		return left - 1
	case name == "revindex":
		return left
	case name == "length":
		return len(l.items)
	case name == "first":
		return l.index == 0
	case name == "last":
		return left == 1
	case name == "previtem" && l.index > 0:
		return l.items[l.index-1]
	case name == "nextitem" && left > 1:
		return l.items[l.index+1]
	case name == "depth" || name == "depth0":
		fail("loop.%s is not supported", name)
	}
	return undefined{name}
}

// item is v[key], in which a key comes before a method.
func (r *run) item(v, key any) any {
	if name, ok := asString(r.handle(key)); ok {
		if d, ok := v.(*Dict); ok && !is[undefined](d.lookUp(name)) {
			return d.values[name]
		}
		return attribute(v, name)
	}
	items, _ := asItems(v)
	if _, ok := asString(v); ok {
		items = r.iterate(v)
	}
	if index, ok := promote(key).(int); ok && -len(items) <= index && index < len(items) {
		return items[(index+len(items))%len(items)]
	}
	return attribute(v, "item "+r.str(key))
}

func (r *run) slice(v, start, stop, step any) any {
	switch v := r.handle(v).(type) {
	case []any:
		return sliceOf(v, start, stop, step)
	case tuple:
		return sliceOf(v, start, stop, step)
	case string, markup:
		return string(sliceOf([]rune(mustString(v)), start, stop, step))
	}
	return fail("cannot slice %s", describe(v))
}

func sliceOf[S ~[]T, T any](items S, start, stop, step any) S {
	n, stride := len(items), mustInt(optional(step, 1))
	if stride == 0 {
		fail("a slice's step is zero")
	}
	low, high := 0, n
	from, to := low, high
	if stride = min(max(stride, -n-1), n+1); stride < 0 {
		low, high = -1, n-1
		from, to = high, low
	}
	bound := func(given any, fallback int) int {
		if given == nil {
			return fallback
		}
		index := mustInt(given)
		if index < 0 {
			index += n
		}
		return min(max(index, low), high)
	}
	var picked S
	for i, end := bound(start, from), bound(stop, to); (end-i)*stride > 0; i += stride {
		picked = append(picked, items[i])
	}
	return slices.Clip(picked)
}
