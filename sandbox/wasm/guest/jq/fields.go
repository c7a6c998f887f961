package jq

import (
	"maps"
	"slices"
)

// gojq changes an object by inserting each of its keys into a new one, whose order must then be worked out.
// The commonest changes, a field or a sum, are made here instead: on a clone, which keeps the order of the original.

// isField reports whether paths is just one, which leads through objects, or where they are missing, to a key.
func isField(v any, paths []any) bool {
	if len(paths) != 1 {
		return false
	}
	path, _ := paths[0].([]any)
	for _, step := range path {
		key, isKey := step.(string)
		m, isObject := v.(object)
		if !isKey || !isObject && v != nil {
			return false
		}
		v = m[key]
	}
	return len(path) > 0 && len(path) <= maxDepth
}

// put returns v with a value at a path for which isField holds.
func (o *order) put(v any, path []any, value any) any {
	if len(path) == 0 {
		return value
	}
	m, _ := v.(object)
	key := path[0].(string)
	value = o.put(m[key], path[1:], value)
	return o.extend(m, []string{key}, func(string) any { return value })
}

// extend returns a copy of m with values at some keys, of which the new ones come last.
func (o *order) extend(m object, keys []string, value func(key string) any) object {
	all, extended := slices.Clip(o.keys(m)), maps.Clone(m)
	if extended == nil {
		extended = object{}
	}
	for _, key := range keys {
		if extended[key] = value(key); len(extended) > len(all) {
			all = append(all, key)
		}
	}
	o.set(extended, all)
	return extended
}

// union adds two objects.
func (o *order) union(left, right object) object {
	return o.extend(left, o.keys(right), func(key string) any { return right[key] })
}
