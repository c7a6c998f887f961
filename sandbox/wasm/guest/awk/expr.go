package awk

import (
	"math"
	"strings"

	"skillslate/sandbox/wasm/guest/awk/syntax"
	"skillslate/sandbox/wasm/guest/regex"
)

// An operand is a compiled expression, with a way to evaluate it for each type that its user may want.
type operand struct {
	value    func() value
	number   func() float64
	text     func() string
	truth    func() bool
	isNumber bool // whatever the input
}

func (m *machine) fromValue(f func() value) operand {
	return operand{
		value:  f,
		number: func() float64 { return f().number() },
		text:   func() string { return m.toString(f()) },
		truth:  func() bool { return f().truth() },
	}
}

func (m *machine) fromNumber(f func() float64) operand {
	return operand{
		value:    func() value { return numberValue(f()) },
		number:   f,
		text:     func() string { return m.numberString(f()) },
		truth:    func() bool { return f() != 0 },
		isNumber: true,
	}
}

func (m *machine) fromText(f func() string) operand {
	o := m.fromValue(func() value { return stringValue(f()) })
	o.text = f
	return o
}

func (m *machine) fromTruth(f func() bool) operand {
	o := m.fromNumber(func() float64 { return boolNumber(f()) })
	o.truth = f
	return o
}

func (m *machine) fromCell(locate func() *cell) operand {
	o := m.fromValue(func() value { return locate().value })
	o.number = func() float64 { return locate().number() }
	return o
}

func (c *compiler) expr(e syntax.Expr) operand {
	m := c.machine
	switch e := e.(type) {
	case syntax.Number:
		return m.fromNumber(func() float64 { return float64(e) })
	case syntax.String:
		return m.fromText(func() string { return string(e) })
	case syntax.Regex:
		re := c.regex(e)
		return m.fromTruth(func() bool { return re().Match(view(m.recordText())) })
	case syntax.Field:
		return c.fieldExpr(e)
	case syntax.In:
		array, key := c.array(e.Array), c.key(e.Keys)
		return m.fromTruth(func() bool { return array().find(key()) != nil })
	case syntax.Concat:
		return c.concat(e)
	case syntax.Unary:
		return c.unary(e)
	case syntax.Binary:
		return c.binary(e)
	case syntax.Choice:
		return c.choice(e)
	case syntax.Assign:
		return c.assign(e)
	case syntax.Getline:
		return c.getline(e)
	case syntax.Call:
		return c.call(e)
	}
	if c.isFieldCount(e) {
		return m.fromNumber(func() float64 { return float64(m.record.count()) })
	}
	return m.fromCell(c.scalar(e))
}

// wholeRecord is $0, on which much works by default.
var wholeRecord syntax.Expr = syntax.Field{Index: syntax.Number(0)}

func (c *compiler) fieldExpr(e syntax.Field) operand {
	m := c.machine
	if constant, ok := e.Index.(syntax.Number); ok {
		i := toInt(float64(constant))
		return m.fromValue(func() value { return m.field(i) })
	}
	index := c.expr(e.Index).number
	return m.fromValue(func() value { return m.field(toInt(index())) })
}

// regex compiles an expression that is used as a regular expression.
func (c *compiler) regex(e syntax.Expr) func() *regex.Regexp {
	m := c.machine
	if literal, ok := e.(syntax.Regex); ok {
		p := m.pattern(string(literal))
		m.regexp(p) // to report a mistake before the program starts
		return func() *regex.Regexp { return m.regexp(p) }
	}
	source := c.expr(e).text
	return func() *regex.Regexp { return m.regexp(m.pattern(source())) }
}

// arguments compiles a list, whose values stay valid until the next expression runs.
func (c *compiler) arguments(list []syntax.Expr) func() []value {
	m := c.machine
	var args []func() value
	for _, e := range list {
		args = append(args, c.expr(e).value)
	}
	return func() []value {
		base := len(m.values)
		for _, arg := range args {
			v := arg()
			m.values = append(m.values, v)
		}
		values := m.values[base:]
		m.values = m.values[:base]
		return values
	}
}

// concat extends its last result if that is its first part, so that `s = s x` in a loop takes linear time.
func (c *compiler) concat(e syntax.Concat) operand {
	m, parts := c.machine, c.arguments(e)
	var result strings.Builder
	return m.fromText(func() string {
		values := parts()
		head, tail := m.toString(values[0]), m.scratch[:0]
		for _, v := range values[1:] {
			tail = m.appendValue(tail, v, m.convfmt)
		}
		m.scratch = tail
		m.checkLength(len(head) + len(tail))
		if head != result.String() {
			result.Reset()
			result.Grow(len(head) + len(tail))
			result.WriteString(head)
		}
		result.Write(tail)
		return result.String()
	})
}

func (m *machine) checkLength(length int) {
	if length > maxString {
		m.failf("string is longer than %d MiB", maxString>>20)
	}
}

func (c *compiler) unary(e syntax.Unary) operand {
	x := c.expr(e.Operand)
	number, truth := x.number, x.truth
	switch e.Op {
	case "!":
		return c.fromTruth(func() bool { return !truth() })
	case "-":
		return c.fromNumber(func() float64 { return -number() })
	}
	return c.fromNumber(number)
}

func (c *compiler) choice(e syntax.Choice) operand {
	cond, then, otherwise := c.expr(e.Cond).truth, c.expr(e.Then).value, c.expr(e.Else).value
	return c.fromValue(func() value {
		if cond() {
			return then()
		}
		return otherwise()
	})
}

func (c *compiler) binary(e syntax.Binary) operand {
	left := c.expr(e.Left)
	if e.Op == "~" || e.Op == "!~" {
		text, re, want := left.text, c.regex(e.Right), e.Op == "~"
		return c.fromTruth(func() bool {
			subject := text()
			return re().Match(view(subject)) == want
		})
	}
	right := c.expr(e.Right)
	switch a, b := left.truth, right.truth; e.Op {
	case "&&":
		return c.fromTruth(func() bool { return a() && b() })
	case "||":
		return c.fromTruth(func() bool { return a() || b() })
	}
	x, y := left.number, right.number
	holds := relation(e.Op)
	if holds == nil {
		apply := c.arithmetic(e.Op)
		return c.fromNumber(func() float64 { return apply(x(), y()) })
	}
	if left.isNumber && right.isNumber {
		return c.fromTruth(func() bool { return holds(x(), y()) })
	}
	m, a, b := c.machine, left.value, right.value
	return c.fromTruth(func() bool { return holds(m.comparands(a(), b())) })
}

// relation returns nil if op is not a comparison.
func relation(op string) func(x, y float64) bool {
	switch op {
	case "<":
		return func(x, y float64) bool { return x < y }
	case "<=":
		return func(x, y float64) bool { return x <= y }
	case "==":
		return func(x, y float64) bool { return x == y }
	case "!=":
		return func(x, y float64) bool { return x != y }
	case ">=":
		return func(x, y float64) bool { return x >= y }
	case ">":
		return func(x, y float64) bool { return x > y }
	}
	return nil
}

func (m *machine) arithmetic(op string) func(x, y float64) float64 {
	switch op {
	case "+":
		return func(x, y float64) float64 { return x + y }
	case "-":
		return func(x, y float64) float64 { return x - y }
	case "*":
		return func(x, y float64) float64 { return x * y }
	case "/":
		return func(x, y float64) float64 { return x / m.divisor(y) }
	case "%":
		return func(x, y float64) float64 { return remainder(x, m.divisor(y)) }
	}
	return math.Pow
}

func (m *machine) divisor(n float64) float64 {
	if n == 0 {
		m.failf("division by zero attempted")
	}
	return n
}

// remainder spares whole numbers math.Mod, which is slow.
func remainder(x, y float64) float64 {
	if i, j := toInt(x), toInt(y); float64(i) == x && float64(j) == y {
		return float64(i % j)
	}
	return math.Mod(x, y)
}

func (c *compiler) assign(e syntax.Assign) operand {
	target, source := c.place(e.Target), c.expr(e.Value)
	if e.Op == "" {
		evaluate := source.value
		return c.fromValue(func() value {
			v := evaluate()
			target.store(v)
			return v
		})
	}
	apply, evaluate, postfix := c.arithmetic(e.Op), source.number, e.Postfix
	return c.fromNumber(func() float64 {
		change := evaluate()
		cell := target.locate()
		old := cell.number()
		result := apply(old, change)
		target.fill(cell, numberValue(result))
		if postfix {
			return old
		}
		return result
	})
}

func (c *compiler) getline(e syntax.Getline) operand {
	if e.Target == nil {
		e.Target = wholeRecord
	}
	m, target := c.machine, c.place(e.Target)
	var name func() string
	if e.Source != nil {
		name = c.expr(e.Source).text
	}
	return m.fromNumber(func() float64 {
		read := m.nextRecord
		if name != nil {
			r := m.inputStream(streamID{name: name(), piped: e.Redirect == "|"})
			if r == nil {
				return -1
			}
			read = func() (string, bool) { return m.read(r) }
		}
		cell := target.locate() // even at the end of input, where a[++n] still counts
		text, ok := read()
		if ok {
			target.fill(cell, inputValue(text))
		}
		return boolNumber(ok)
	})
}
