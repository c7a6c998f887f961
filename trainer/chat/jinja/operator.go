package jinja

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// promote makes a bool the integer that Python takes it for.
func promote(v any) any {
	switch v {
	case true:
		return 1
	case false:
		return 0
	}
	return v
}

func asNumber(v any) (float64, bool) {
	switch v := promote(v).(type) {
	case int:
		return float64(v), true
	case float64:
		return v, true
	}
	return 0, false
}

var escapeHTML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;", `"`, "&#34;")

func toMarkup(v any) markup {
	if safe, ok := v.(markup); ok {
		return safe
	}
	return markup(escapeHTML.Replace(mustString(v)))
}

func (r *run) operate(a any, operator string, b any) any {
	switch {
	case operator == "~" || operator == "+" && is[string](a) && is[string](b):
		return r.str(a) + r.str(b)
	case operator == "+" && (is[markup](a) || is[markup](b)):
		r.spend(length(a)+length(b), len("&amp;"))
		return toMarkup(a) + toMarkup(b)
	case operator == "+" && is[[]any](a) && is[[]any](b):
		return slices.Concat(a.([]any), b.([]any))
	case operator == "*" && is[string](a):
		return r.repeat(a.(string), mustInt(b))
	case operator == "*" && is[string](b):
		return r.repeat(b.(string), mustInt(a))
	}
	return calculate(a, operator, b)
}

func (r *run) repeat(text string, count int) string {
	r.spend(max(count, 0), len(text))
	return strings.Repeat(text, max(count, 0))
}

// calculate works in float64, which is exact for the integers that it allows.
func calculate(a any, operator string, b any) any {
	x, okA := asNumber(a)
	y, okB := asNumber(b)
	if !okA || !okB {
		fail("cannot apply %s to %s and %s", operator, describe(a), describe(b))
	}
	result := arithmetic(x, operator, y)
	if operator == "/" || is[float64](a) || is[float64](b) {
		return result
	}
	if max(math.Abs(x), math.Abs(y), math.Abs(result)) >= 1<<53 {
		fail("arithmetic on integers of over 53 bits is not supported")
	}
	return int(result)
}

func arithmetic(x float64, operator string, y float64) float64 {
	switch operator {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	}
	if y == 0 {
		fail("division by zero")
	}
	remainder := math.Mod(x, y)
	if remainder*y < 0 {
		remainder += y
	}
	switch operator {
	case "%":
		return remainder
	case "//":
		return math.Round((x - remainder) / y)
	}
	return x / y
}

func (r *run) holds(a any, operator string, b any) bool {
	switch operator {
	case "==", "!=":
		return r.equal(a, b) == (operator == "==")
	case "in", "not in":
		return r.contains(b, a) == (operator == "in")
	}
	order := r.compare(a, b)
	return strings.Contains(operator, [...]string{"<", "=", ">"}[order+1])
}

func (r *run) compare(a, b any) int {
	x, okA := asNumber(a)
	y, okB := asNumber(b)
	if okA && okB {
		return cmp.Compare(x, y)
	}
	return strings.Compare(mustString(r.handle(a)), mustString(b))
}

func (r *run) equal(a, b any) bool {
	r.enter()
	defer r.leave()
	switch a := promote(a).(type) {
	case int, float64:
		_, ok := asNumber(b)
		return ok && r.compare(a, b) == 0
	case string, markup:
		x := mustString(a)
		y, ok := asString(b)
		r.spend(min(len(x), len(y)), 1)
		return ok && x == y
	case undefined:
		return is[undefined](b)
	case []any:
		return is[[]any](b) && slices.EqualFunc(a, b.([]any), r.equal)
	case tuple:
		return is[tuple](b) && slices.EqualFunc(a, b.(tuple), r.equal)
	case *Dict:
		other, ok := b.(*Dict)
		return ok && len(a.keys) == len(other.keys) && !slices.ContainsFunc(a.keys, func(key string) bool {
			r.spend(len(key), 1)
			return !r.equal(a.values[key], other.lookUp(key))
		})
	case nil, bigInt, *namespace, *loop:
		return r.handle(a) == b
	}
	return false
}

func (r *run) contains(container, v any) bool {
	if text, ok := asString(container); ok {
		r.spend(len(text), 1)
		return strings.Contains(text, mustString(v))
	}
	if d, ok := container.(*Dict); ok {
		key, ok := asString(r.handle(v))
		_, found := d.values[key]
		return ok && found
	}
	return slices.ContainsFunc(r.iterate(container), func(item any) bool { return r.equal(item, v) })
}

var comparisonTests = map[string]string{
	"eq": "==", "equalto": "==", "==": "==", "ne": "!=", "!=": "!=", "in": "in",
	"lt": "<", "lessthan": "<", "<": "<", "le": "<=", "<=": "<=",
	"gt": ">", "greaterthan": ">", ">": ">", "ge": ">=", ">=": ">=",
}

var plainTests = map[string]func(any) bool{
	"defined":   func(v any) bool { return !is[undefined](v) },
	"undefined": is[undefined],
	"none":      func(v any) bool { return v == nil },
	"true":      func(v any) bool { return v == true },
	"false":     func(v any) bool { return v == false },
	"boolean":   is[bool],
	"integer":   func(v any) bool { return is[int](v) || is[bigInt](v) },
	"float":     is[float64],
	"number":    func(v any) bool { return is[int](promote(v)) || is[bigInt](v) || is[float64](v) },
	"string":    func(v any) bool { return is[string](v) || is[markup](v) },
	"mapping":   is[*Dict],
	"sequence":  isSequence,
	"iterable":  func(v any) bool { return isSequence(v) || is[generator](v) },
	"odd":       func(v any) bool { return mustInt(v)%2 != 0 },
	"even":      func(v any) bool { return mustInt(v)%2 == 0 },
}

func isSequence(v any) bool {
	switch v.(type) {
	case string, markup, []any, tuple, *Dict, undefined:
		return true
	}
	return false
}

func (r *run) test(name string, v any, c call) bool {
	if operator, ok := comparisonTests[name]; ok {
		return r.holds(v, operator, c.bind("other")[0])
	}
	if name == "sameas" {
		if other := c.bind("other")[0]; other == nil || is[bool](other) {
			return v == other
		}
	}
	test, ok := plainTests[name]
	if !ok {
		fail("the test %q is not supported", name)
	}
	c.bind()
	return test(v)
}
