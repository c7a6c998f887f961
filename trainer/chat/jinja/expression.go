package jinja

func constant(v any) expression { return func(*run) any { return v } }

func negate(e expression) expression { return func(r *run) any { return !truthy(r.eval(e)) } }

func (r *run) evalAll(expressions []expression) []any {
	values := make([]any, len(expressions))
	for i, e := range expressions {
		values[i] = r.eval(e)
	}
	return values
}

// list parses items between commas, and the closing bracket.
func (p *parser) list(closer string, item func()) {
	for !p.accept(closer) {
		if item(); !p.sees(closer) {
			p.expect(",")
		}
	}
}

// tuple parses one item, or a tuple of them if a comma follows.
func (p *parser) tuple(item func() expression) expression {
	items := []expression{item()}
	if !p.sees(",") {
		return items[0]
	}
	for p.accept(",") && !p.sees(")", "}}", "%}") {
		items = append(items, item())
	}
	return func(r *run) any { return tuple(r.evalAll(items)) }
}

func (p *parser) expression() expression {
	defer p.nest()()
	e := p.or()
	for p.accept("if") {
		then, condition, otherwise := e, p.or(), constant(undefined{"the missing else"})
		if p.accept("else") {
			otherwise = p.expression()
		}
		e = func(r *run) any {
			if truthy(r.eval(condition)) {
				return r.eval(then)
			}
			return r.eval(otherwise)
		}
	}
	return e
}

func (p *parser) or() expression  { return p.shortCircuit("or", true, p.and) }
func (p *parser) and() expression { return p.shortCircuit("and", false, p.not) }

func (p *parser) shortCircuit(operator string, stopAt bool, operand func() expression) expression {
	e := operand()
	for p.accept(operator) {
		left, right := e, operand()
		e = func(r *run) any {
			if v := r.eval(left); truthy(v) == stopAt {
				return v
			}
			return r.eval(right)
		}
	}
	return e
}

func (p *parser) not() expression {
	if p.accept("not") {
		defer p.nest()()
		return negate(p.not())
	}
	return p.comparison()
}

func (p *parser) comparison() expression {
	first := p.arithmetic(0)
	var operators []string
	var operands []expression
	for p.sees("==", "!=", "<", "<=", ">", ">=", "in", "not") {
		operator := p.next().text
		if operator == "not" {
			p.expect("in")
			operator = "not in"
		}
		operators, operands = append(operators, operator), append(operands, p.arithmetic(0))
	}
	if operators == nil {
		return first
	}
	return func(r *run) any {
		left := r.eval(first)
		for i, operator := range operators {
			right := r.eval(operands[i])
			if !r.holds(left, operator, right) {
				return false
			}
			left = right
		}
		return true
	}
}

var precedence = [][]string{{"+", "-"}, {"~"}, {"*", "/", "//", "%"}}

func (p *parser) arithmetic(level int) expression {
	if level == len(precedence) {
		return p.filtered(p.unary())
	}
	e := p.arithmetic(level + 1)
	for p.sees(precedence[level]...) {
		left, operator, right := e, p.next().text, p.arithmetic(level+1)
		e = func(r *run) any { return r.handle(r.operate(r.eval(left), operator, r.eval(right))) }
	}
	return e
}

func (p *parser) unary() expression {
	if !p.sees("-", "+") {
		return p.postfix(p.primary())
	}
	defer p.nest()()
	sign := map[string]int{"-": -1, "+": 1}[p.next().text]
	operand := p.unary()
	return func(r *run) any { return calculate(r.eval(operand), "*", sign) }
}

var literals = map[string]any{"true": true, "True": true, "false": false, "False": false, "none": nil, "None": nil}

func (p *parser) primary() expression {
	switch t := p.next(); {
	case t.kind == nameToken:
		if v, ok := literals[t.text]; ok {
			return constant(v)
		}
		return func(r *run) any { return r.scope.get(t.text) }
	case t.kind == numberToken:
		return constant(parseNumber(t.text))
	case t.kind == stringToken:
		text := []byte(unquote(t.text))
		for p.tokens[0].kind == stringToken {
			text = append(text, unquote(p.next().text)...)
		}
		return constant(string(text))
	case t.text == "(":
		if p.accept(")") {
			return constant(tuple{})
		}
		e := p.tuple(p.expression)
		p.expect(")")
		return e
	case t.text == "[":
		var items []expression
		p.list("]", func() { items = append(items, p.expression()) })
		return func(r *run) any { return r.evalAll(items) }
	case t.text == "{":
		return p.dict()
	default:
		return fail("expected an expression, not %q", t.text).(expression)
	}
}

func (p *parser) dict() expression {
	var keys, values []expression
	p.list("}", func() {
		keys = append(keys, p.expression())
		p.expect(":")
		values = append(values, p.expression())
	})
	return func(r *run) any {
		r.spend(8, stepCost)
		d := &Dict{}
		for i, key := range keys {
			d.Set(mustString(r.handle(r.eval(key))), r.eval(values[i]))
		}
		return d
	}
}

func (p *parser) postfix(e expression) expression {
	for {
		object := e
		switch {
		case p.accept("."):
			if p.tokens[0].kind == numberToken {
				index := p.primary()
				e = func(r *run) any { return r.item(r.eval(object), r.eval(index)) }
			} else {
				name := p.name()
				e = func(r *run) any { return attribute(r.eval(object), name) }
			}
		case p.accept("["):
			e = p.subscript(object)
		case p.sees("("):
			arguments := p.arguments()
			e = func(r *run) any { return r.handle(r.call(r.eval(object), arguments(r))) }
		default:
			return e
		}
	}
}

func (p *parser) subscript(object expression) expression {
	var bounds []expression
	for more := true; more; more = len(bounds) < 3 && p.accept(":") {
		if p.sees(":", "]") {
			bounds = append(bounds, constant(nil))
		} else {
			bounds = append(bounds, p.expression())
		}
	}
	p.expect("]")
	if len(bounds) == 1 {
		return func(r *run) any { return r.item(r.eval(object), r.eval(bounds[0])) }
	}
	return func(r *run) any {
		v, b := r.eval(object), append(r.evalAll(bounds), nil)
		return r.slice(v, b[0], b[1], b[2])
	}
}

// arguments parses the bracketed arguments of a call, if there are any.
func (p *parser) arguments() func(*run) call {
	var positional, named []expression
	var names []string
	if p.accept("(") {
		p.list(")", func() {
			if p.tokens[0].kind == nameToken && p.tokens[1].text == "=" {
				names = append(names, p.name())
				p.expect("=")
				named = append(named, p.expression())
			} else {
				positional = append(positional, p.expression())
			}
		})
	}
	return func(r *run) call {
		c := call{positional: r.evalAll(positional)}
		for i, v := range r.evalAll(named) {
			r.spend(4, stepCost)
			c.named.Set(names[i], v)
		}
		return c
	}
}

func (p *parser) filtered(e expression) expression {
	for {
		subject := e
		switch {
		case p.accept("|"):
			name, arguments := p.name(), p.arguments()
			e = func(r *run) any { return r.filter(name, r.eval(subject), arguments(r)) }
		case p.accept("is"):
			if p.accept("not") {
				e = negate(p.test(subject))
			} else {
				e = p.test(subject)
			}
		default:
			return e
		}
	}
}

func (p *parser) test(subject expression) expression {
	name := p.name()
	if p.sees("[", "{") || p.tokens[0].kind >= nameToken && !p.sees("else", "or", "and") {
		argument := p.postfix(p.primary())
		return func(r *run) any { return r.test(name, r.eval(subject), call{positional: []any{r.eval(argument)}}) }
	}
	arguments := p.arguments()
	return func(r *run) any { return r.test(name, r.eval(subject), arguments(r)) }
}
