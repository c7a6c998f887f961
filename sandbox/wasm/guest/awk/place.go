package awk

import "skillslate/sandbox/wasm/guest/awk/syntax"

// A place is what can be assigned to: locate its cell, then fill that.
type place struct {
	locate func() *cell
	commit func() // what must follow a change to the cell, if anything
}

func (p place) store(v value) { p.fill(p.locate(), v) }

func (p place) fill(located *cell, v value) {
	located.value = v
	if p.commit != nil {
		p.commit()
	}
}

func (c *compiler) place(e syntax.Expr) place {
	m := c.machine
	var proxy cell // stands in for what has no cell of its own
	switch e := e.(type) {
	case syntax.Field:
		index, i := c.expr(e.Index).number, 0
		return place{
			locate: func() *cell { i = toInt(index()); proxy.value = m.field(i); return &proxy },
			commit: func() { m.setField(i, proxy.value) },
		}
	case syntax.Variable:
		if c.isFieldCount(e) {
			return place{
				locate: func() *cell { proxy.value = intValue(m.record.count()); return &proxy },
				commit: func() { m.setFieldCount(toInt(proxy.number())) },
			}
		}
		if c.slot(e) < 0 {
			return place{c.scalar(e), m.watcher(string(e))}
		}
	}
	return place{locate: c.scalar(e)}
}

func (c *compiler) isFieldCount(e syntax.Expr) bool {
	return e == syntax.Variable("NF") && c.slot("NF") < 0
}

// cell compiles a variable or an element, which may turn out a scalar or an array.
func (c *compiler) cell(e syntax.Expr) func() *cell {
	m := c.machine
	if e, ok := e.(syntax.Element); ok {
		array, key := c.array(e.Array), c.key(e.Keys)
		return func() *cell {
			k := key()
			return array().at(k)
		}
	}
	name := e.(syntax.Variable)
	if slot := c.slot(name); slot >= 0 {
		return func() *cell { return m.stack[m.frame+slot] }
	}
	global := c.variable(name)
	return func() *cell { return global }
}

func (c *compiler) variable(name syntax.Variable) *cell {
	if c.functions[string(name)] != nil {
		c.failf("function `%s' called with space between name and `(', or used as a variable or an array", name)
	}
	if name == "SYMTAB" || name == "FUNCTAB" {
		c.failf("%s is not supported", name)
	}
	return c.global(string(name))
}

func (c *compiler) hasCell(e syntax.Expr) bool {
	_, isField := e.(syntax.Field)
	return syntax.Assignable(e) && !isField && !c.isFieldCount(e)
}

// cellOrValue compiles an argument that may be an array.
func (c *compiler) cellOrValue(e syntax.Expr) func() *cell {
	if c.hasCell(e) {
		return c.cell(e)
	}
	var proxy cell
	evaluate := c.expr(e).value
	return func() *cell {
		proxy = cell{value: evaluate()}
		return &proxy
	}
}

// describe names a variable or an element for a message.
func describe(e syntax.Expr) string {
	if element, ok := e.(syntax.Element); ok {
		return describe(element.Array) + "[...]"
	}
	return string(e.(syntax.Variable))
}

func (c *compiler) scalar(e syntax.Expr) func() *cell {
	m := c.machine
	if name, ok := e.(syntax.Variable); ok && c.slot(name) < 0 {
		global := c.variable(name)
		return func() *cell { return m.asScalar(global, e) }
	}
	locate := c.cell(e)
	return func() *cell { return m.asScalar(locate(), e) }
}

func (m *machine) asScalar(c *cell, e syntax.Expr) *cell {
	if c.array != nil {
		m.dropArray(c, e)
	}
	return c
}

func (m *machine) dropArray(c *cell, e syntax.Expr) {
	if c.isArray() {
		m.failf("attempt to use array `%s' in a scalar context", describe(e))
	}
	c.array = nil
}

func (c *compiler) array(e syntax.Expr) func() *array {
	if !c.hasCell(e) {
		return func() *array {
			c.failf("attempt to use a scalar value as an array")
			return nil
		}
	}
	m, locate, name := c.machine, c.cell(e), describe(e)
	return func() *array { return m.asArray(locate(), name) }
}

func (m *machine) asArray(c *cell, name string) *array {
	if c.array == nil {
		if c.kind != unsetKind {
			m.failf("attempt to use scalar `%s' as an array", name)
		}
		c.array = &array{}
	}
	c.array.tentative = false
	return c.array
}

func (c *compiler) key(subscripts []syntax.Expr) func() key {
	m := c.machine
	if len(subscripts) == 1 {
		subscript := c.expr(subscripts[0]).value
		return func() key { return m.toKey(subscript()) }
	}
	parts := syntax.Concat{subscripts[0]}
	for _, subscript := range subscripts[1:] {
		parts = append(parts, syntax.Variable("SUBSEP"), subscript)
	}
	joined := c.expr(parts).text
	return func() key { return stringKey(joined()) }
}
