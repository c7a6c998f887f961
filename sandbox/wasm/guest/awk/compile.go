package awk

import (
	"slices"

	"skillslate/sandbox/wasm/guest/awk/syntax"
)

// A program is the compiled form of a [syntax.Program].
type program struct {
	begin, rules, end, beginFile, endFile action
	readsInput                            bool
}

// A compiler makes closures that run on its machine.
type compiler struct {
	*machine
	locals []string // the parameters of the function that it is compiling
}

func compile(m *machine, tree *syntax.Program) *program {
	for _, f := range tree.Functions {
		if m.line = f.Line; m.functions[f.Name] != nil {
			m.failf("function name `%s' previously defined", f.Name)
		}
		m.functions[f.Name] = &function{params: len(f.Params)}
	}
	for _, f := range tree.Functions {
		c := compiler{m, f.Params}
		m.functions[f.Name].body = c.block(f.Body)
	}
	c := compiler{machine: m}
	var rules []step
	for _, rule := range tree.Rules {
		rules = append(rules, step{rule.Line, c.rule(rule)})
	}
	p := &program{
		begin: c.block(tree.Begin), rules: c.sequence(rules), end: c.block(tree.End),
		beginFile: c.block(tree.BeginFile), endFile: c.block(tree.EndFile), readsInput: tree.ReadsInput,
	}
	m.line = 0
	return p
}

func (c *compiler) rule(rule syntax.Rule) action {
	if rule.Pattern == nil {
		return c.block(rule.Action)
	}
	c.line = rule.Line
	selects := c.expr(rule.Pattern).truth
	if rule.Until != nil {
		starts, ends, inside := selects, c.expr(rule.Until).truth, false
		selects = func() bool {
			if !inside && !starts() {
				return false
			}
			inside = !ends()
			return true
		}
	}
	body := c.block(rule.Action)
	return func() flow {
		if selects() {
			return body()
		}
		return flowOn
	}
}

type function struct {
	params int
	body   action
}

// argument returns the cell of the parameter to which c is passed: arrays are shared and scalars copied.
func (c *cell) argument() *cell {
	if c.kind == unsetKind && c.array == nil {
		c.array = &array{tentative: true}
	}
	return &cell{c.value, c.array}
}

func (m *machine) descend() {
	if m.depth++; m.depth > maxCallDepth {
		m.failf("function calls are nested more than %d deep", maxCallDepth)
	}
	m.proc.Checkpoint()
}

// invoke calls f with the arguments that are on the stack from base up.
func (m *machine) invoke(f *function, base int) value {
	m.descend()
	locals := make([]cell, max(0, base+f.params-len(m.stack)))
	for i := range locals {
		m.stack = append(m.stack, &locals[i])
	}
	frame, line := m.frame, m.line
	m.frame = base
	jump := f.body()
	m.frame, m.line, m.stack = frame, line, m.stack[:base]
	m.depth--
	switch jump {
	case flowOn:
		return value{}
	case flowReturn:
		return m.result
	}
	panic(jump)
}

func (c *compiler) userCall(e syntax.Call) operand {
	m, f := c.machine, c.functions[e.Name]
	if f == nil {
		// As in gawk, this is an error only if the call is reached.
		return c.fromValue(func() value {
			m.failf("function `%s' not defined", e.Name)
			return value{}
		})
	}
	if len(e.Args) > f.params {
		m.warnf("function `%s' called with more arguments than declared", e.Name)
	}
	var args []func() *cell
	for _, arg := range e.Args {
		args = append(args, c.cellOrValue(arg))
	}
	return c.fromValue(func() value {
		base := len(m.stack)
		for _, arg := range args {
			passed := arg().argument()
			m.stack = append(m.stack, passed)
		}
		return m.invoke(f, base)
	})
}

// slot returns the position of a local variable in its frame, or -1 for a global one.
func (c *compiler) slot(name syntax.Variable) int { return slices.Index(c.locals, string(name)) }
