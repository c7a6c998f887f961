package jq

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"unsafe"
	"weak"
)

type object = map[string]any

// pruneSlack is how many keys may be remembered before it pays to look for dead objects.
const pruneSlack = 1 << 17

// An order remembers the order of each object's keys, which jq keeps and a Go map does not.
// An object is known by its address, which serves because gojq copies one to change it.
type order struct {
	records       map[uintptr]record
	weight, limit int // in keys
	// The objects of the input at hand live as long as it does, so they are spared a weak pointer, which costs more than they do.
	ofInput map[unsafe.Pointer][]string
}

type record struct {
	owner weak.Pointer[byte] // lets the object die, and tells it from a later one at the same address
	keys  []string
}

func newOrder() *order { return &order{records: map[uintptr]record{}, limit: pruneSlack} }

// set records the keys of m, and keeps the slice.
func (o *order) set(m object, keys []string) {
	if len(keys) == 0 {
		return
	}
	if o.weight += len(keys); o.weight > o.limit {
		o.prune()
	}
	value := reflect.ValueOf(m)
	o.records[value.Pointer()] = record{weak.Make((*byte)(value.UnsafePointer())), keys}
}

// setOfInput is set for an object that is needed until forgetInput.
func (o *order) setOfInput(m object, keys []string) {
	if o.ofInput == nil {
		o.ofInput = map[unsafe.Pointer][]string{}
	}
	o.ofInput[reflect.ValueOf(m).UnsafePointer()] = keys
}

func (o *order) forgetInput() {
	const few = 100 // clearing takes time for all the room that a map has
	if len(o.ofInput) > few {
		o.ofInput = nil
	}
	clear(o.ofInput)
}

func (o *order) prune() {
	o.weight = 0
	for address, r := range o.records {
		if r.owner.Value() == nil {
			delete(o.records, address)
		} else {
			o.weight += len(r.keys)
		}
	}
	o.limit = 2*o.weight + pruneSlack
}

func (o *order) recorded(m object) []string {
	value := reflect.ValueOf(m)
	if keys := o.ofInput[value.UnsafePointer()]; keys != nil && len(keys) == len(m) {
		return keys
	}
	if r, ok := o.records[value.Pointer()]; ok && len(r.keys) == len(m) && r.owner.Value() != nil {
		return r.keys
	}
	return nil
}

// keys returns the keys of m in their order, or sorted if it has none. The caller must not change them.
func (o *order) keys(m object) []string {
	if keys := o.recorded(m); keys != nil {
		return keys
	}
	return sortedKeys(m)
}

func sortedKeys(m object) []string { return slices.Sorted(maps.Keys(m)) }

// inherit orders the objects that gojq made in the top depth levels of v, after the values that it made
// them from. Keys that no source has come last, by their ranks.
func (o *order) inherit(v any, sources []any, ranks map[string]int, depth int) {
	switch v := v.(type) {
	case object:
		if o.recorded(v) != nil {
			return
		}
		o.set(v, o.mergeKeys(v, sources, ranks))
		for key, child := range v {
			if depth <= 1 {
				break
			} else if o.mayLackOrder(child) {
				o.inherit(child, children(sources, key, 0), ranks, depth-1)
			}
		}
	case []any:
		for i := 0; depth > 1 && i < len(v); i++ {
			if o.mayLackOrder(v[i]) {
				o.inherit(v[i], children(sources, "", i), ranks, depth-1)
			}
		}
	}
}

func (o *order) mayLackOrder(v any) bool {
	if m, ok := v.(object); ok {
		return o.recorded(m) == nil
	}
	_, isArray := v.([]any)
	return isArray
}

// children returns what each object among parents has at key, and each array at index.
func children(parents []any, key string, index int) (found []any) {
	for _, parent := range parents {
		switch parent := parent.(type) {
		case object:
			found = append(found, parent[key])
		case []any:
			if index < len(parent) {
				found = append(found, parent[index])
			}
		}
	}
	return found
}

func (o *order) mergeKeys(m object, sources []any, ranks map[string]int) []string {
	var first object
	if len(sources) > 0 {
		first, _ = sources[0].(object)
	}
	keys := slices.Clip(o.keys(first))
	if gone := func(key string) bool { return !has(m, key) }; slices.ContainsFunc(keys, gone) {
		keys = slices.DeleteFunc(slices.Clone(keys), gone)
	}
	if len(keys) == len(m) {
		return keys
	}
	added := map[string]bool{}
	add := func(candidates ...string) {
		for _, key := range candidates {
			if len(keys) < len(m) && has(m, key) && !has(first, key) && !added[key] {
				keys, added[key] = append(keys, key), true
			}
		}
	}
	for _, source := range sources[min(1, len(sources)):] {
		other, _ := source.(object)
		add(o.keys(other)...)
	}
	known := len(keys)
	for key := range m {
		add(key)
	}
	slices.SortFunc(keys[known:], func(a, b string) int { return cmp.Or(ranks[a]-ranks[b], cmp.Compare(a, b)) })
	return keys
}

func has(m object, key string) bool {
	_, ok := m[key]
	return ok
}

// build makes an object of names and values in turn.
func (o *order) build(pairs ...any) object {
	m := object{}
	var keys []string
	for pair := range slices.Chunk(pairs, 2) {
		key, _ := pair[0].(string)
		if !has(m, key) {
			keys = append(keys, key)
		}
		m[key] = pair[1]
	}
	o.set(m, keys)
	return m
}
