package syntax

import "strings"

// The levels of precedence of the binary operators, from the loosest.
const (
	noLevel = iota
	orLevel
	andLevel
	inLevel
	matchLevel
	compareLevel
	pipeLevel
	concatLevel
	sumLevel
	productLevel
)

func (p *parser) list() []Expr {
	list := []Expr{p.expr()}
	for p.accept(",") {
		p.skipNewlines()
		list = append(list, p.expr())
	}
	return list
}

func (p *parser) enclosedList(closer string) []Expr {
	outer := p.inPrint
	p.inPrint = false
	list := p.list()
	p.expect(closer)
	p.inPrint = outer
	return list
}

func (p *parser) expr() Expr {
	p.enter()
	defer p.leave()
	cond := p.binary(orLevel)
	if !p.accept("?") {
		return cond
	}
	p.skipNewlines()
	then := p.expr()
	p.expect(":")
	p.skipNewlines()
	return Choice{cond, then, p.expr()}
}

// level says how tightly the token binds if it follows an operand.
func (p *parser) level() int {
	switch {
	case p.kind == endToken, p.inPrint && p.isAny(">", "|"):
		return noLevel
	case p.kind != symbolToken:
		return concatLevel
	}
	switch p.text {
	case "||":
		return orLevel
	case "&&":
		return andLevel
	case "in":
		return inLevel
	case "~", "!~":
		return matchLevel
	case "<", "<=", "==", "!=", ">=", ">":
		return compareLevel
	case "|":
		return pipeLevel
	case "$", "(", "!", "++", "--":
		return concatLevel
	case "+", "-":
		return sumLevel
	case "*", "/", "%":
		return productLevel
	}
	return noLevel
}

// binary parses operands joined by operators of the given level or tighter.
func (p *parser) binary(loosest int) Expr {
	left := p.unary()
	for level := p.level(); level >= loosest; level = p.level() {
		switch level {
		case concatLevel:
			parts := Concat{left}
			for p.level() == concatLevel {
				parts = append(parts, p.binary(sumLevel))
			}
			left = parts
		case inLevel:
			p.advance()
			left = In{p.variable(), []Expr{left}}
		case pipeLevel:
			p.advance()
			p.expect("getline")
			left = Getline{p.getlineTarget(), "|", left}
		default:
			op := p.shift()
			if level <= andLevel {
				p.skipNewlines()
			}
			left = Binary{op, left, p.binary(level + 1)}
			p.require(level != compareLevel || p.level() != compareLevel)
		}
	}
	return left
}

func (p *parser) unary() Expr {
	p.enter()
	defer p.leave()
	if p.isAny("!", "-", "+") {
		return Unary{p.shift(), p.unary()}
	}
	base := p.postfix()
	if p.accept("^") {
		return Binary{"^", base, p.unary()}
	}
	return base
}

// postfix takes assignments too: they bind to the nearest target, as in `ok && n = 1`.
func (p *parser) postfix() Expr {
	grouped := p.is("(")
	operand := p.primary()
	switch {
	case grouped || !Assignable(operand):
	case p.isAny("++", "--"):
		return Assign{Op: p.shift()[:1], Target: operand, Value: Number(1), Postfix: true}
	case p.isAny("=", "+=", "-=", "*=", "/=", "%=", "^="):
		return Assign{Op: strings.TrimSuffix(p.shift(), "="), Target: operand, Value: p.expr()}
	}
	return operand
}

func (p *parser) primary() Expr {
	p.enter()
	defer p.leave()
	switch {
	case p.kind == numberToken:
		return Number(ParseConstant(p.shift()))
	case p.kind == stringToken:
		return String(p.shift())
	case p.kind == callToken:
		return p.call()
	case p.isAny("/", "/="):
		regex := p.scanRegex()
		p.advance()
		return regex
	case p.accept("$"):
		if p.isAny("!", "-", "+") {
			return Field{Unary{p.shift(), p.primary()}}
		}
		return Field{p.primary()}
	case p.isAny("++", "--"):
		op, target := p.shift()[:1], p.primary()
		p.require(Assignable(target))
		return Assign{Op: op, Target: target, Value: Number(1)}
	case p.accept("("):
		return p.group()
	case p.accept("getline"):
		getline := Getline{Target: p.getlineTarget()}
		if p.accept("<") {
			getline.Redirect, getline.Source = "<", p.binary(sumLevel)
		}
		return getline
	}
	return p.variable()
}

func (p *parser) group() Expr {
	list := p.enclosedList(")")
	if len(list) == 1 {
		return list[0]
	}
	p.expect("in")
	return In{p.variable(), list}
}

// variable parses a name and any subscripts.
func (p *parser) variable() Expr {
	var e Expr = Variable(p.name())
	for p.accept("[") {
		e = Element{e, p.enclosedList("]")}
	}
	return e
}

func (p *parser) getlineTarget() Expr {
	if p.kind == nameToken || p.is("$") {
		return p.primary()
	}
	return nil
}

func (p *parser) call() Expr {
	call := Call{Name: p.shift()}
	if call.Name == "length" && !p.is("(") {
		return call
	}
	if p.expect("("); !p.accept(")") {
		call.Args = p.enclosedList(")")
	}
	return call
}
