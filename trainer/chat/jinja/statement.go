package jinja

import "slices"

// flow says how a statement ended.
type flow int

const (
	onward flow = iota
	breaking
	continuing
)

// The parser turns source straight into closures.
type (
	statement  func(*run) flow
	expression func(*run) any
)

type parser struct {
	tokens        []token
	line, nesting int
	inLoop        bool
}

func (p *parser) next() token {
	t := p.tokens[0]
	if p.line = t.line; t.kind != endOfSource {
		p.tokens = p.tokens[1:]
	}
	return t
}

// sees says whether the next token is one of the given symbols or names.
func (p *parser) sees(texts ...string) bool {
	return p.tokens[0].kind != textToken && slices.Contains(texts, p.tokens[0].text)
}

func (p *parser) accept(text string) bool { return p.sees(text) && p.next().text == text }

func (p *parser) expect(text string) {
	if !p.accept(text) {
		fail("expected %q, not %q", text, p.next().text)
	}
}

func (p *parser) name() string {
	t := p.next()
	if t.kind != nameToken {
		fail("expected a name, not %q", t.text)
	}
	return t.text
}

func (p *parser) nest() (leave func()) {
	if p.nesting++; p.nesting > maxNesting {
		fail("the template nests too deeply")
	}
	return func() { p.nesting-- }
}

// body parses up to the name of one of the closing tags, which it returns, or with none given up to the end.
func (p *parser) body(closers ...string) (_ statement, closer string) {
	defer p.nest()()
	var statements []statement
	var lines []int
	for closer == "" && p.tokens[0].kind != endOfSource {
		switch t := p.next(); {
		case t.kind == textToken && t.text == "":
		case t.kind != textToken && t.text == "{%" && p.sees(closers...):
			closer = p.name()
		default:
			statements, lines = append(statements, p.statement(t)), append(lines, t.line)
		}
	}
	if closer == "" && len(closers) > 0 {
		fail("%s is missing", closers[len(closers)-1])
	}
	return func(r *run) flow {
		r.enter()
		defer r.leave()
		for i, s := range statements {
			r.line = lines[i]
			r.spend(1, stepCost)
			if ended := s(r); ended != onward {
				return ended
			}
		}
		return onward
	}, closer
}

// block ends the opening tag and parses a body, in which break and continue are allowed or not.
func (p *parser) block(inLoop bool, closers ...string) (statement, string) {
	p.expect("%}")
	defer func(outer bool) { p.inLoop = outer }(p.inLoop)
	p.inLoop = inLoop
	return p.body(closers...)
}

// captured parses a body whose value is its output.
func (p *parser) captured(closer string) expression {
	body, _ := p.block(false, closer)
	return func(r *run) any {
		return r.capture(func() { r.within(r.scope, func() { body(r) }) })
	}
}

func output(e expression) statement {
	return func(r *run) flow {
		r.write(r.str(r.eval(e)))
		return onward
	}
}

func (p *parser) statement(first token) statement {
	if first.kind == textToken {
		return output(constant(first.text))
	}
	if first.text == "{{" {
		e := p.tuple(p.expression)
		p.expect("}}")
		return output(e)
	}
	s := p.tag(p.name())
	p.expect("%}")
	return s
}

func (p *parser) tag(name string) statement {
	switch name {
	case "if":
		return p.ifTag()
	case "for":
		return p.forTag()
	case "set":
		return p.setTag()
	case "macro":
		return p.macroTag()
	case "generation":
		return output(p.captured("endgeneration"))
	case "break", "continue":
		if p.inLoop {
			ended := map[string]flow{"break": breaking, "continue": continuing}[name]
			return func(*run) flow { return ended }
		}
	}
	return fail("the tag %q is out of place or not supported", name).(statement)
}

func (p *parser) ifTag() statement {
	var conditions []expression
	var bodies []statement
	for closer := "elif"; closer != "endif"; {
		condition, closers := constant(true), []string{"endif"}
		if closer == "elif" {
			condition, closers = p.or(), []string{"elif", "else", "endif"}
		}
		var body statement
		body, closer = p.block(p.inLoop, closers...)
		conditions, bodies = append(conditions, condition), append(bodies, body)
	}
	return func(r *run) flow {
		for i, condition := range conditions {
			if truthy(r.eval(condition)) {
				return bodies[i](r)
			}
		}
		return onward
	}
}

// target parses what for or set assigns to: a name, names to unpack into, or an attribute of a namespace.
func (p *parser) target() func(*run, any) {
	bracketed := p.accept("(")
	names := []string{p.name()}
	if !bracketed && p.accept(".") {
		attribute := p.name()
		return func(r *run, v any) {
			as[*namespace](r.scope.get(names[0]), "a namespace").Set(attribute, v)
		}
	}
	for p.accept(",") {
		names = append(names, p.name())
	}
	if bracketed {
		p.expect(")")
	}
	return func(r *run, v any) {
		values := []any{v}
		if len(names) > 1 {
			values = r.iterate(v)
		}
		if len(values) != len(names) {
			fail("cannot unpack %d values into %d names", len(values), len(names))
		}
		for i, name := range names {
			r.scope.set(name, values[i])
		}
	}
}

func (p *parser) setTag() statement {
	assign := p.target()
	var value expression
	if p.accept("=") {
		value = p.tuple(p.expression)
	} else {
		value = p.captured("endset")
	}
	return func(r *run) flow {
		assign(r, r.eval(value))
		return onward
	}
}

func (p *parser) forTag() statement {
	assign := p.target()
	p.expect("in")
	source := p.tuple(p.or)
	var condition expression
	if p.accept("if") {
		condition = p.expression()
	}
	body, closer := p.block(true, "else", "endfor")
	otherwise := output(constant(""))
	if closer == "else" {
		otherwise = output(p.captured("endfor"))
	}
	return func(r *run) flow {
		items := r.iterate(r.eval(source))
		if condition != nil {
			items = slices.DeleteFunc(slices.Clone(items), func(item any) (skip bool) {
				r.within(r.scope, func() { assign(r, item); skip = !truthy(r.eval(condition)) })
				return skip
			})
		}
		completed := false // Jinja runs else unless some pass reaches the end of the body.
		for i, ended := 0, onward; i < len(items) && ended != breaking; i++ {
			r.within(r.scope, func() {
				r.scope.set("loop", &loop{items, i})
				assign(r, items[i])
				ended = body(r)
			})
			completed = completed || ended == onward
		}
		if !completed {
			otherwise(r)
		}
		return onward
	}
}

func (p *parser) macroTag() statement {
	name := p.name()
	var parameters []string
	var defaults []expression
	p.expect("(")
	p.list(")", func() {
		parameter := p.name()
		fallback := constant(undefined{parameter})
		if p.accept("=") {
			fallback = p.expression()
		}
		parameters, defaults = append(parameters, parameter), append(defaults, fallback)
	})
	body := p.captured("endmacro")
	return func(r *run) flow {
		home := r.scope
		home.set(name, function(func(r *run, c call) (text any) {
			r.spend(len(parameters), stepCost*(1+len(c.named.keys)))
			r.within(home, func() {
				for i, v := range c.bind(parameters...) {
					if v == absent {
						v = r.eval(defaults[i])
					}
					r.scope.set(parameters[i], v)
				}
				text = r.eval(body)
			})
			return text
		}))
		return onward
	}
}
