package jq

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/itchyny/gojq"
)

// functions returns the Go functions that queries and the prelude call.
func (s *session) functions(literals [][]string) []gojq.CompilerOption {
	define := func(name string, arity int, f func(v any, args []any) any) gojq.CompilerOption {
		return gojq.WithFunction(name, arity, arity, f)
	}
	filter := func(name string, f func(v any) any) gojq.CompilerOption {
		return define(name, 0, func(v any, _ []any) any { return f(v) })
	}
	merged := func(v any, sources []any, depth int) any {
		if isObject(v) {
			s.order.inherit(v, sources, nil, depth)
		}
		return v
	}
	return []gojq.CompilerOption{
		define("_literal", 1, func(v any, args []any) any {
			index, _ := gojq.ToInt(args[0])
			s.order.set(v.(object), literals[index])
			return v
		}),
		define("_is_field", 1, func(v any, args []any) any { return isField(v, args[0].([]any)) }),
		define("_put", 2, func(v any, args []any) any { return s.order.put(v, args[0].([]any), args[1]) }),
		define("_are_objects", 2, func(_ any, args []any) any { return isObject(args[0]) && isObject(args[1]) }),
		define("_union", 2, func(_ any, args []any) any { return s.order.union(args[0].(object), args[1].(object)) }),
		define("_merged_deeply", 2, func(v any, args []any) any { return merged(v, args, maxDepth) }),
		define("_summed", 1, func(v any, args []any) any { return merged(v, args[0].([]any), 1) }),
		define("_edited", 2, s.edited),
		define("_reject_string", 1, rejectString),
		define("_test", 2, s.test),
		define("_matches", 2, s.matches),
		filter("_is_object", func(v any) any { return isObject(v) }),
		filter("_keys", func(v any) any { return toValues(s.order.keys(v.(object))) }),
		filter("_tojson", func(v any) any { return s.toJSON(v) }),
		filter("_tostring", func(v any) any { return s.toString(v) }),
		filter("_fromjson", s.fromJSON),
		filter("_spell_numbers", spellNumbers),
		filter("_input", func(any) any {
			if v, ok := s.input.Next(); ok {
				return v
			}
			return errors.New("no more inputs")
		}),
		gojq.WithIterFunction("_inputs", 0, 0, func(any, []any) gojq.Iter { return s.input }),
		gojq.WithIterFunction("_turns", 0, 0, func(any, []any) gojq.Iter { return s }),
		filter("input_filename", func(any) any { return s.input.filename() }),
		filter("debug", func(v any) any {
			s.p.Eprintf("%s\n", s.toJSON([]any{"DEBUG:", v}))
			return v
		}),
		filter("stderr", func(v any) any {
			s.p.Eprintf("%s", s.toString(v))
			return v
		}),
	}
}

// edited orders v, which is args[0] with changes at the paths in args[1].
func (s *session) edited(v any, args []any) any {
	ranks := map[string]int{}
	depth := 0
	for _, path := range args[1].([]any) {
		steps, _ := path.([]any)
		depth = max(depth, len(steps))
		for _, step := range steps {
			if key, ok := step.(string); ok && ranks[key] == 0 {
				ranks[key] = len(ranks) + 1
			}
		}
	}
	s.order.inherit(v, args[:1], ranks, depth)
	return v
}

func isObject(v any) bool {
	_, ok := v.(object)
	return ok
}

func toValues(texts []string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return values
}

func (s *session) toJSON(v any) string {
	return string((&encoder{keys: s.order.keys}).append(nil, v, 0))
}

func (s *session) toString(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	return s.toJSON(v)
}

func (s *session) fromJSON(v any) any {
	text, ok := v.(string)
	if !ok {
		return fmt.Errorf("%s (%s) only strings can be parsed", gojq.TypeOf(v), gojq.Preview(v))
	}
	parsed, err := decodeOne(s.order, text)
	if err != nil {
		return err
	}
	return parsed
}

// spellNumbers fixes the digits that gojq will write for a number, or for those of an array.
func spellNumbers(v any) any {
	items, ok := v.([]any)
	if !ok {
		return spellNumber(v)
	}
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = spellNumber(item)
	}
	return items
}

func spellNumber(v any) any {
	switch v.(type) {
	case float64, json.Number:
		return json.Number(new(encoder).append(nil, v, 0))
	}
	return v
}
