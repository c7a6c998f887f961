package syntax

import "slices"

// maxNesting bounds the parser's recursion.
const maxNesting = 1000

type parser struct {
	lexer
	nesting int
	inPrint bool     // ">" and "|" redirect
	jumps   []string // those of break, continue, next, nextfile and return that are allowed here
}

// Parse parses a program, or returns an [*Error]. The names of built-in functions are reserved words.
func Parse(source string, isBuiltin func(name string) bool) (program *Program, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			program, err = nil, cause
		default:
			panic(cause)
		}
	}()
	p := &parser{lexer: lexer{source: source, isBuiltin: isBuiltin, token: token{line: 1}}}
	program = &Program{}
	p.advance()
	for p.skipTerminators(); p.kind != endToken; p.skipTerminators() {
		p.item(program)
	}
	return program, nil
}

func (p *parser) accept(symbol string) bool {
	found := p.is(symbol)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) isAny(symbols ...string) bool {
	return p.kind == symbolToken && slices.Contains(symbols, p.text)
}

// shift consumes the token and returns its text.
func (p *parser) shift() string {
	text := p.text
	p.advance()
	return text
}

func (p *parser) require(ok bool) {
	switch {
	case ok:
	case p.kind == endToken || p.is("\n"):
		p.fail("unexpected newline or end of string")
	default:
		p.fail("syntax error")
	}
}

func (p *parser) expect(symbol string) { p.require(p.accept(symbol)) }

func (p *parser) name() string {
	p.require(p.kind == nameToken)
	return p.shift()
}

func (p *parser) skipNewlines() {
	for p.is("\n") {
		p.advance()
	}
}

func (p *parser) skipTerminators() {
	for p.isAny("\n", ";") {
		p.advance()
	}
}

func (p *parser) atTerminator() bool { return p.kind == endToken || p.isAny("\n", ";", "}") }

func (p *parser) enter() {
	if p.nesting++; p.nesting > maxNesting {
		p.fail("program is nested too deeply")
	}
}

func (p *parser) leave() { p.nesting-- }

// allowing parses something in which more kinds of jump are allowed.
func (p *parser) allowing(parse func() Block, jumps ...string) Block {
	outer := p.jumps
	p.jumps = slices.Concat(outer, jumps)
	block := parse()
	p.jumps = outer
	return block
}

func (p *parser) item(program *Program) {
	if p.accept("function") || p.accept("func") {
		program.Functions = append(program.Functions, p.function())
		return
	}
	program.ReadsInput = program.ReadsInput || !p.is("BEGIN")
	switch {
	case p.accept("BEGIN"):
		program.Begin = append(program.Begin, p.block()...)
	case p.accept("END"):
		program.End = append(program.End, p.block()...)
	case p.accept("BEGINFILE"):
		program.BeginFile = append(program.BeginFile, p.allowing(p.block, "nextfile")...)
	case p.accept("ENDFILE"):
		program.EndFile = append(program.EndFile, p.block()...)
	default:
		program.Rules = append(program.Rules, p.rule())
	}
}

func (p *parser) rule() Rule {
	rule := Rule{Line: p.line}
	if !p.is("{") {
		rule.Pattern = p.expr()
		if p.accept(",") {
			p.skipNewlines()
			rule.Until = p.expr()
		}
	}
	if p.is("{") {
		rule.Action = p.allowing(p.block, "next", "nextfile")
	} else {
		p.require(p.atTerminator())
		rule.Action = Block{{rule.Line, Print{}}}
	}
	return rule
}

func (p *parser) function() Function {
	if p.isBuiltin(p.text) {
		p.fail("`" + p.text + "' is a built-in function, it cannot be redefined")
	}
	p.require(p.kind == nameToken || p.kind == callToken)
	function := Function{Line: p.line}
	function.Name = p.shift()
	p.expect("(")
	for !p.accept(")") {
		if len(function.Params) > 0 {
			p.expect(",")
			p.skipNewlines()
		}
		if slices.Contains(function.Params, p.text) {
			p.fail("parameter `" + p.text + "' is a duplicate")
		}
		function.Params = append(function.Params, p.name())
	}
	p.skipNewlines()
	function.Body = p.allowing(p.block, "next", "nextfile", "return")
	return function
}

func (p *parser) block() Block {
	p.expect("{")
	block := p.statements()
	p.expect("}")
	return block
}

func (p *parser) statements() Block {
	var block Block
	for p.skipTerminators(); !p.isAny("}", "case", "default"); p.skipTerminators() {
		block = append(block, p.statement()...)
	}
	return block
}

func (p *parser) statement() Block {
	p.enter()
	defer p.leave()
	p.skipNewlines()
	line := p.line
	switch {
	case p.accept(";"):
		return nil
	case p.is("{"):
		return p.block()
	case p.accept("if"):
		return Block{{line, p.ifStatement()}}
	case p.accept("while"):
		return Block{{line, Loop{Cond: p.condition(), Body: p.loopBody()}}}
	case p.accept("do"):
		return Block{{line, p.doStatement()}}
	case p.accept("for"):
		return Block{{line, p.forStatement()}}
	case p.accept("switch"):
		return Block{{line, p.switchStatement()}}
	}
	stmt := p.simpleStatement()
	p.require(p.atTerminator())
	p.accept(";")
	return Block{{line, stmt}}
}

func (p *parser) condition() Expr {
	p.expect("(")
	cond := p.expr()
	p.expect(")")
	return cond
}

func (p *parser) loopBody() Block { return p.allowing(p.statement, "break", "continue") }

func (p *parser) ifStatement() Stmt {
	stmt := If{Cond: p.condition(), Then: p.statement()}
	if p.skipNewlines(); p.accept("else") {
		stmt.Else = p.statement()
	}
	return stmt
}

func (p *parser) doStatement() Stmt {
	body := p.loopBody()
	p.skipNewlines()
	p.expect("while")
	return Loop{Body: body, Cond: p.condition(), BodyFirst: true}
}

func (p *parser) forStatement() Stmt {
	p.expect("(")
	start := p.lexer
	if p.kind == nameToken {
		if key := Variable(p.name()); p.accept("in") {
			if array := p.variable(); p.accept(")") {
				return ForIn{Key: key, Array: array, Body: p.loopBody()}
			}
		}
	}
	p.lexer = start
	loop := Loop{Init: p.forClause(";")}
	if p.skipNewlines(); !p.is(";") {
		loop.Cond = p.expr()
	}
	p.expect(";")
	p.skipNewlines()
	loop.Post = p.forClause(")")
	loop.Body = p.loopBody()
	return loop
}

func (p *parser) forClause(end string) Block {
	if p.accept(end) {
		return nil
	}
	line := p.line
	stmt := p.expr()
	p.expect(end)
	return Block{{line, stmt}}
}

func (p *parser) switchStatement() Stmt {
	stmt := Switch{Subject: p.condition()}
	p.skipNewlines()
	p.expect("{")
	p.skipNewlines()
	for !p.accept("}") {
		var label Expr
		if !p.accept("default") {
			p.expect("case")
			label = p.unary()
		}
		p.expect(":")
		stmt.Cases = append(stmt.Cases, Case{label, p.allowing(p.statements, "break")})
	}
	return stmt
}

func (p *parser) simpleStatement() Stmt {
	switch {
	case p.isAny("print", "printf"):
		return p.printStatement()
	case p.accept("delete"):
		return Delete{p.variable()}
	case p.isAny("break", "continue", "next", "nextfile", "return", "exit"):
		if !p.is("exit") && !slices.Contains(p.jumps, p.text) {
			p.fail("`" + p.text + "' is not allowed here")
		}
		takesValue := p.isAny("return", "exit")
		jump := Jump{Keyword: p.shift()}
		if takesValue && !p.atTerminator() {
			jump.Value = p.expr()
		}
		return jump
	}
	return p.expr()
}

func (p *parser) printStatement() Stmt {
	stmt := Print{Formatted: p.shift() == "printf"}
	p.inPrint = true
	stmt.Args = p.printArgs()
	p.require(len(stmt.Args) > 0 || !stmt.Formatted)
	if p.isAny(">", ">>", "|") {
		stmt.Redirect = p.shift()
		stmt.Target = p.binary(concatLevel)
	}
	p.inPrint = false
	return stmt
}

func (p *parser) printArgs() []Expr {
	atEnd := func() bool { return p.atTerminator() || p.isAny(">", ">>", "|") }
	if atEnd() {
		return nil
	}
	if start := p.lexer; p.accept("(") {
		if args := p.enclosedList(")"); atEnd() {
			return args
		}
		p.lexer = start // the parenthesis only began the first argument
	}
	return p.list()
}
