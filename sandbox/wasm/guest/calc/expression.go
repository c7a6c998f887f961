package calc

// An expression is parsed straight into the code that evaluates it.
type expression func() number

// orTrue evaluates an expression that may have been left out.
func (e expression) orTrue() number {
	if e == nil {
		return integer(1)
	}
	return e()
}

// How tightly bc's operators bind. Unlike in C, a = b < c compares what it has assigned, and -2^2 is 4.
const (
	loosest = iota + 1
	conjunction
	comparison
	additive
	multiplicative
	exponentiation
	unary
)

func precedence(t token) int {
	if t.kind != symbolToken {
		return 0
	}
	switch t.text {
	case "||":
		return loosest
	case "&&":
		return conjunction
	case "<", "<=", "==", "!=", ">=", ">":
		return comparison
	case "+", "-":
		return additive
	case "*", "/", "%":
		return multiplicative
	case "^":
		return exponentiation
	}
	return 0
}

func (p *parser) expression() expression { return p.tighter(loosest) }

func (p *parser) tighter(least int) expression {
	value, _ := p.binary(least)
	return value
}

func (p *parser) parenthesised() expression {
	p.expect("(")
	value := p.expression()
	p.expect(")")
	return value
}

// A link applies one more operator to the value of all that is left of it.
type link func(left number) number

// binary reads operators that bind at least so tightly, and reports whether all that it read is an assignment.
// It keeps them in a list, since a sum of a million terms is usual and would be too deep as a tree.
func (p *parser) binary(least int) (value expression, assigns bool) {
	defer p.nest()()
	first, assigns := p.operand()
	var chain []link
	for level := precedence(p.token); level >= least; level = precedence(p.token) {
		op := p.advance()
		chain = append(chain, p.link(op, level, p.tighter(min(level+1, exponentiation))))
	}
	if chain == nil {
		return first, assigns
	}
	return func() number {
		n := first()
		for _, apply := range chain {
			n = apply(n)
		}
		return n
	}, false
}

func (p *parser) link(op string, level int, right expression) link {
	switch level {
	case loosest:
		return func(left number) number { return truth(left.sign() != 0 || right().sign() != 0) }
	case conjunction:
		return func(left number) number { return truth(left.sign() != 0 && right().sign() != 0) }
	case comparison:
		return func(left number) number {
			return truth(satisfies(op, p.calc.spend(left).compare(p.calc.spend(right()))))
		}
	}
	return func(left number) number { return p.calc.operate(op[0], left, right()) }
}

func applied(f func(number) number, argument expression) expression {
	return func() number { return f(argument()) }
}

func (p *parser) operand() (value expression, assigns bool) {
	switch {
	case p.token.kind == numberToken:
		return p.constant(p.advance()), false
	case p.at("("):
		return p.parenthesised(), false
	case p.accept("-"):
		return applied(number.negated, p.tighter(unary)), false
	case p.accept("!"):
		return applied(func(n number) number { return truth(n.sign() == 0) }, p.tighter(comparison)), false
	case p.accept("sqrt"):
		return applied(p.calc.squareRoot, p.parenthesised()), false
	case p.accept("length"):
		return applied(func(n number) number { return integer(p.calc.spend(n).length()) }, p.parenthesised()), false
	case p.at("++", "--"):
		op := p.advance()
		return p.update(p.place(p.name()), op[0], nil, false), false
	}
	name := p.name()
	if p.at("(") {
		return p.call(name), false
	}
	target := p.place(name)
	switch {
	case p.at("++", "--"):
		return p.update(target, p.advance()[0], nil, true), false
	case p.at("=", "+=", "-=", "*=", "/=", "%=", "^="):
		return p.update(target, p.advance()[0], p.tighter(additive), false), true
	}
	return func() number { return p.calc.load(target.name, target.index()) }, false
}

// constant is read in the base that holds when it is evaluated.
func (p *parser) constant(text string) expression {
	var value number
	base := 0
	return func() number {
		if base != p.calc.inputBase {
			base = p.calc.inputBase
			value = parseNumber(text, base)
		}
		return value
	}
}

func (p *parser) call(name string) expression {
	if name == "scale" {
		return applied(func(n number) number { return integer(n.scale) }, p.parenthesised())
	}
	var arguments []expression
	if p.expect("("); !p.accept(")") {
		p.commaList(func() { arguments = append(arguments, p.expression()) })
		p.expect(")")
	}
	return func() number {
		values := make([]number, len(arguments))
		for i, argument := range arguments {
			values[i] = argument()
		}
		return p.calc.call(name, values)
	}
}

// A place is a variable or an element of an array.
type place struct {
	name  string
	index func() int
}

func (p *parser) place(name string) place {
	if !p.accept("[") {
		return place{name, func() int { return scalar }}
	}
	subscript := p.expression()
	p.expect("]")
	return place{name + "[]", func() int {
		index := subscript().toInt()
		if index < 0 || index > maxIndex {
			failf("Array %s subscript out of bounds.", name)
		}
		return index
	}}
}

// update assigns to target, by way of an operator unless that is '='. With no operand it steps by one.
func (p *parser) update(target place, op byte, operand expression, yieldsOld bool) expression {
	return func() number {
		index := target.index()
		old := p.calc.load(target.name, index)
		value := operand.orTrue()
		if op != '=' {
			value = p.calc.operate(op, old, value)
		}
		if p.calc.store(target.name, index, value); yieldsOld {
			return old
		}
		return value
	}
}
