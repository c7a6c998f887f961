package awk

import (
	"slices"

	"skillslate/sandbox/wasm/guest/awk/syntax"
)

// A flow says where control goes after a statement.
type flow uint8

const (
	flowOn flow = iota
	flowContinue
	flowBreak
	flowReturn
	flowNext
	flowExit
)

// leavesLoop reports whether f, from a loop's body, ends the loop, and with what flow.
func (f flow) leavesLoop() (flow, bool) {
	if f == flowBreak {
		return flowOn, true
	}
	return f, f > flowBreak
}

// An action is a compiled statement.
type action func() flow

type step struct {
	line int
	run  action
}

func (m *machine) sequence(steps []step) action {
	return func() flow {
		for _, s := range steps {
			m.line = s.line
			if f := s.run(); f != flowOn {
				return f
			}
		}
		return flowOn
	}
}

func (c *compiler) block(block syntax.Block) action {
	var steps []step
	for _, s := range block {
		c.line = s.Line
		steps = append(steps, step{s.Line, c.statement(s.Stmt)})
	}
	return c.sequence(steps)
}

func (c *compiler) statement(s syntax.Stmt) action {
	switch s := s.(type) {
	case syntax.Print:
		return c.print(s)
	case syntax.If:
		return c.ifStatement(s)
	case syntax.Loop:
		return c.loop(s)
	case syntax.ForIn:
		return c.forIn(s)
	case syntax.Switch:
		return c.switchStatement(s)
	case syntax.Jump:
		return c.jump(s)
	case syntax.Delete:
		return c.delete(s)
	}
	o := c.expr(s)
	if number := o.number; o.isNumber {
		return func() flow { number(); return flowOn }
	}
	evaluate := o.value
	return func() flow { evaluate(); return flowOn }
}

func (c *compiler) ifStatement(s syntax.If) action {
	cond, then, otherwise := c.expr(s.Cond).truth, c.block(s.Then), c.block(s.Else)
	return func() flow {
		if cond() {
			return then()
		}
		return otherwise()
	}
}

func (c *compiler) loop(s syntax.Loop) action {
	if s.Cond == nil {
		s.Cond = syntax.Number(1)
	}
	p, cond, start, body, post := c.proc, c.expr(s.Cond).truth, c.block(s.Init), c.block(s.Body), c.block(s.Post)
	return func() flow {
		start()
		for more := s.BodyFirst || cond(); more; more = cond() {
			if f, left := body().leavesLoop(); left {
				return f
			}
			post()
			p.Checkpoint()
		}
		return flowOn
	}
}

func (c *compiler) forIn(s syntax.ForIn) action {
	m, variable, array, body := c.machine, c.place(s.Key), c.array(s.Array), c.block(s.Body)
	return func() flow {
		for _, e := range m.sorted(array(), m.loopOrder()) {
			variable.store(e.key.value())
			if f, left := body().leavesLoop(); left {
				return f
			}
			m.proc.Checkpoint()
		}
		return flowOn
	}
}

func (c *compiler) switchStatement(s syntax.Switch) action {
	subject := c.expr(s.Subject).value
	var labels []func(value) bool
	var bodies []action
	for _, arm := range s.Cases {
		labels, bodies = append(labels, c.label(arm.Label)), append(bodies, c.block(arm.Body))
	}
	fallback := slices.IndexFunc(s.Cases, func(arm syntax.Case) bool { return arm.Label == nil })
	return func() flow {
		v := subject()
		first := slices.IndexFunc(labels, func(matches func(value) bool) bool { return matches(v) })
		if first < 0 {
			first = fallback
		}
		for i := first; i >= 0 && i < len(bodies); i++ {
			if f := bodies[i](); f == flowBreak {
				break
			} else if f != flowOn {
				return f
			}
		}
		return flowOn
	}
}

func (c *compiler) label(e syntax.Expr) func(value) bool {
	switch e.(type) {
	case nil:
		return func(value) bool { return false }
	case syntax.Regex:
		re := c.regex(e)
		return func(v value) bool { return re().Match(view(c.toString(v))) }
	}
	label := c.expr(e).value
	return func(v value) bool {
		x, y := c.comparands(v, label())
		return x == y
	}
}

func (c *compiler) jump(s syntax.Jump) action {
	m, result := c.machine, func() value { return value{} }
	if s.Value != nil {
		result = c.expr(s.Value).value
	}
	switch s.Keyword {
	case "break":
		return func() flow { return flowBreak }
	case "continue":
		return func() flow { return flowContinue }
	case "next":
		return func() flow { return flowNext }
	case "nextfile":
		return func() flow { m.input.skip = true; return flowNext }
	case "return":
		return func() flow { m.result = result(); return flowReturn }
	}
	return func() flow {
		if s.Value != nil {
			m.status = toInt(result().number())
		}
		return flowExit
	}
}

func (c *compiler) delete(s syntax.Delete) action {
	if e, ok := s.Target.(syntax.Element); ok {
		array, key := c.array(e.Array), c.key(e.Keys)
		return func() flow { array().remove(key()); return flowOn }
	}
	array := c.array(s.Target)
	return func() flow { array().clear(); return flowOn }
}

func (c *compiler) print(s syntax.Print) action {
	if len(s.Args) == 0 {
		s.Args = []syntax.Expr{wholeRecord}
	}
	m, render := c.machine, c.renderLine
	if s.Formatted {
		render = c.renderFormat
	}
	if s.Target == nil {
		args := c.arguments(s.Args)
		return func() flow {
			m.stdout.Bytes(render(args()))
			return flowOn
		}
	}
	args := c.arguments(append([]syntax.Expr{s.Target}, s.Args...))
	return func() flow {
		values := args()
		m.write(s.Redirect, m.toString(values[0]), render(values[1:]))
		return flowOn
	}
}

func (m *machine) renderLine(values []value) []byte {
	line := m.scratch[:0]
	for i, v := range values {
		if i > 0 {
			line = m.appendValue(line, m.ofs.value, m.convfmt)
		}
		line = m.appendValue(line, v, m.ofmt)
	}
	m.scratch = m.appendValue(line, m.ors.value, m.convfmt)
	return m.scratch
}

func (m *machine) renderFormat(values []value) []byte {
	m.scratch = m.appendFormat(m.scratch[:0], m.toString(values[0]), values[1:])
	return m.scratch
}
