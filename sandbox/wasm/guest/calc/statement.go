package calc

import (
	"slices"
	"strings"
)

// A flow says how a statement ended.
type flow int

const (
	onward flow = iota
	breaking
	continuing
	returning
)

// A statement is parsed straight into the code that runs it.
type statement func() flow

// A parser reads bc's language. It reports an error by a panic with a [fault].
type parser struct {
	lexer
	calc  *calculator
	token token

	depth, loops int
	inFunction   bool
}

func newParser(c *calculator, source string) *parser {
	p := &parser{lexer: lexer{rest: source}, calc: c}
	p.advance()
	return p
}

func (p *parser) advance() string {
	text := p.token.text
	p.token = p.next()
	return text
}

func (p *parser) at(symbols ...string) bool {
	return p.token.kind == symbolToken && slices.Contains(symbols, p.token.text)
}

func (p *parser) accept(symbols ...string) bool {
	found := p.at(symbols...)
	if found {
		p.advance()
	}
	return found
}

func require(holds bool) {
	if !holds {
		failf("syntax error")
	}
}

func (p *parser) expect(symbol string) { require(p.accept(symbol)) }

func (p *parser) name() string {
	require(p.token.kind == nameToken)
	return p.advance()
}

// nest counts one level, until the function that it returns is called.
func (p *parser) nest() func() {
	if p.depth == maxNesting {
		failf("nested too deeply")
	}
	p.depth++
	return func() { p.depth-- }
}

func (p *parser) skipNewlines() {
	for p.at("\n") {
		p.advance()
	}
}

func (p *parser) skipLine() {
	for p.token.kind != endToken && !p.accept("\n") {
		p.advance()
	}
}

// parseLine reads up to a newline that ends a statement.
func (p *parser) parseLine() statement {
	p.loops, p.inFunction = 0, false
	var list []statement
	for !p.accept("\n") {
		switch {
		case p.accept(";"):
		case p.accept("define"):
			p.define()
		default:
			list = append(list, p.statement())
			require(p.at(";", "\n"))
		}
	}
	return sequence(list)
}

func sequence(list []statement) statement {
	return func() flow {
		for _, s := range list {
			if result := s(); result != onward {
				return result
			}
		}
		return onward
	}
}

func (p *parser) define() {
	var f function
	name := p.name()
	p.expect("(")
	if !p.accept(")") {
		p.commaList(func() { f.parameters = append(f.parameters, p.name()) })
		p.expect(")")
	}
	p.skipNewlines()
	p.expect("{")
	p.skipNewlines()
	if p.accept("auto") {
		p.commaList(func() {
			local := p.name()
			if p.accept("[") {
				p.expect("]")
				local += "[]"
			}
			f.locals = append(f.locals, local)
		})
	}
	p.inFunction = true
	f.body = p.block()
	p.inFunction = false
	p.calc.functions[name] = f
}

func (p *parser) commaList(item func()) {
	for item(); p.accept(","); {
		item()
	}
}

// block reads the statements after an opening brace.
func (p *parser) block() statement {
	var list []statement
	for !p.accept("}") {
		if !p.accept(";", "\n") {
			list = append(list, p.statement())
			require(p.at(";", "\n", "}"))
		}
	}
	return sequence(list)
}

func action(do func()) statement {
	return func() flow {
		do()
		return onward
	}
}

func (p *parser) statement() statement {
	defer p.nest()()
	c := p.calc
	switch {
	case p.token.kind == stringToken:
		text := p.advance()
		return action(func() { c.write(text) })
	case p.accept("{"):
		return p.block()
	case p.accept("if"):
		return p.conditional()
	case p.accept("while"):
		return p.loop(nil, p.parenthesised(), nil)
	case p.accept("for"):
		p.expect("(")
		return p.loop(p.optional(";"), p.optional(";"), p.optional(")"))
	case p.accept("print"):
		return p.printList()
	case p.loops > 0 && p.accept("break"):
		return func() flow { return breaking }
	case p.loops > 0 && p.accept("continue"):
		return func() flow { return continuing }
	case p.inFunction && p.accept("return"):
		return p.returnValue()
	case p.accept("halt"):
		return func() flow { panic(stop{}) }
	case p.at("quit"): // it acts when it is read, so nothing on its line runs
		panic(stop{})
	}
	value, assigns := p.binary(loosest)
	return action(func() {
		if n := value(); !assigns {
			c.print(n)
			c.write("\n")
		}
	})
}

func (p *parser) conditional() statement {
	condition := p.parenthesised()
	p.skipNewlines()
	then, otherwise := p.statement(), sequence(nil)
	if p.accept("else") {
		p.skipNewlines()
		otherwise = p.statement()
	}
	return func() flow {
		if condition().sign() != 0 {
			return then()
		}
		return otherwise()
	}
}

// optional reads one of the three parts of a for, and the symbol after it.
func (p *parser) optional(closing string) expression {
	if p.accept(closing) {
		return nil
	}
	value := p.expression()
	p.expect(closing)
	return value
}

func (p *parser) loop(start, condition, step expression) statement {
	p.skipNewlines()
	p.loops++
	body := p.statement()
	p.loops--
	return func() flow {
		for start.orTrue(); condition.orTrue().sign() != 0; step.orTrue() {
			p.calc.proc.Checkpoint()
			if result := body(); result == breaking {
				break
			} else if result == returning {
				return returning
			}
		}
		return onward
	}
}

func (p *parser) returnValue() statement {
	value := func() number { return integer(0) }
	if !p.at(";", "\n", "}", "else") {
		value = p.expression()
	}
	return func() flow {
		p.calc.returned = value()
		return returning
	}
}

func (p *parser) printList() statement {
	escapes := strings.NewReplacer(`\a`, "\a", `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\q`, `"`, `\\`, `\`)
	var list []statement
	p.commaList(func() {
		if p.token.kind == stringToken {
			text := escapes.Replace(p.advance())
			list = append(list, action(func() { p.calc.write(text) }))
		} else {
			value := p.expression()
			list = append(list, action(func() { p.calc.print(value()) }))
		}
	})
	return sequence(list)
}
