package shell

import (
	"strconv"
	"strings"
)

// A calculator evaluates an expression as it reads it.
type calculator struct {
	sh       *shell
	text     string
	offset   int
	skipping bool // in an operand whose value is not needed
}

// The precedence of operators.
const (
	comma = iota + 1
	assigning
	choice
	logicalOr
	logicalAnd
	bitOr
	bitXor
	bitAnd
	equality
	order
	shifting
	sum
	product
	power
)

func precedence(op string) int {
	switch op {
	case ",":
		return comma
	case "?":
		return choice
	case "||":
		return logicalOr
	case "&&":
		return logicalAnd
	case "|":
		return bitOr
	case "^":
		return bitXor
	case "&":
		return bitAnd
	case "==", "!=":
		return equality
	case "<", ">", "<=", ">=":
		return order
	case "<<", ">>":
		return shifting
	case "+", "-":
		return sum
	case "*", "/", "%":
		return product
	case "**":
		return power
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=":
		return assigning
	}
	return 0
}

func (c *calculator) rest() string { return c.text[c.offset:] }

func (c *calculator) advance(length int) {
	for c.offset += length; c.offset < len(c.text) && isBlank(c.text[c.offset]); {
		c.offset++
	}
}

func (c *calculator) accept(token string) bool {
	found := strings.HasPrefix(c.rest(), token)
	if found {
		c.advance(len(token))
	}
	return found
}

func (c *calculator) fail(problem string) {
	c.sh.failf("%s: %s (error token is \"%s\")", strings.TrimSpace(c.text), problem, c.rest())
	c.offset = len(c.text)
}

func (c *calculator) nextOperator() (op string, level int) {
	rest := c.rest()
	for length := min(3, len(rest)); length > 0; length-- {
		if last := rest[length-1]; last == ' ' || isNameByte(last) {
			continue
		}
		if level = precedence(rest[:length]); level > 0 {
			return rest[:length], level
		}
	}
	return "", 0
}

// binary reads operands joined by operators of at least a precedence.
func (c *calculator) binary(lowest int) int64 {
	n := c.unary()
	for {
		op, level := c.nextOperator()
		if level < lowest {
			return n
		}
		switch c.advance(len(op)); level {
		case assigning:
			c.fail("attempted assignment to non-variable")
		case choice:
			yes := c.operand(comma, n != 0)
			if !c.accept(":") {
				c.fail("`:' expected for conditional expression")
			}
			n = yes + c.operand(choice, n == 0)
		case logicalOr:
			n = truth(c.operand(level+1, n == 0)|n != 0)
		case logicalAnd:
			n = truth(c.operand(level+1, n != 0) != 0)
		default:
			n = c.apply(n, op, c.operand(min(level+1, power), true))
		}
	}
}

// operand is binary for what may not be needed, and then counts as 0.
func (c *calculator) operand(lowest int, needed bool) (n int64) {
	outer := c.skipping
	c.skipping = outer || !needed
	c.sh.nest(func() { n = c.binary(lowest) })
	c.skipping = outer
	return n * truth(needed)
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func startsName(text string) bool { return text != "" && isNameByte(text[0]) && text[0] > '9' }

func (c *calculator) unary() (n int64) {
	rest := c.rest()
	switch {
	case rest == "" || c.sh.jump != noJump:
	case startsName(rest):
		return c.variable(0)
	case isNameByte(rest[0]):
		n, ok := parseInteger(c.token("#@"))
		if !ok {
			c.offset = len(c.text) - len(rest)
			c.fail("value too great for base")
		}
		return n
	case (strings.HasPrefix(rest, "++") || strings.HasPrefix(rest, "--")) && startsName(strings.TrimLeft(rest[2:], blanks)):
		c.advance(2)
		return c.variable(c.apply(0, rest[:1], 1))
	case c.accept("("):
		if n = c.operand(comma, true); !c.accept(")") {
			c.fail("missing `)'")
		}
		return n
	case c.accept("!"):
		return truth(c.operand(power+1, true) == 0)
	case c.accept("~"):
		return ^c.operand(power+1, true)
	case c.accept("-"), c.accept("+"):
		return c.apply(0, rest[:1], c.operand(power+1, true))
	}
	c.fail("syntax error: operand expected")
	return 0
}

// token reads the bytes of a name, and those in extra.
func (c *calculator) token(extra string) string {
	rest, length := c.rest(), 0
	for length < len(rest) && (isNameByte(rest[length]) || strings.IndexByte(extra, rest[length]) >= 0) {
		length++
	}
	c.advance(length)
	return rest[:length]
}

func (c *calculator) subscript() string {
	rest, depth := c.rest(), 0
	for i := 0; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				c.advance(i + 1)
				return rest[1:i]
			}
		}
	}
	c.fail("bad array subscript")
	return ""
}

// variable reads a variable with any assignment to it. The step is that of a ++ or -- before it.
func (c *calculator) variable(step int64) (n int64) {
	at := place{name: c.token("")}
	if strings.HasPrefix(c.rest(), "[") {
		at.key, at.subscripted = c.subscript(), true
	}
	var v *variable
	if !c.skipping {
		at.key = c.sh.expandText(at.key)
		at, v = c.sh.resolve(at)
	}
	op, level := c.nextOperator()
	if op != "=" {
		n = c.valueOf(at, v)
	}
	switch {
	case step != 0:
		return c.set(at, n+step)
	case c.accept("++"), c.accept("--"):
		c.set(at, c.apply(n, op, 1))
	case level == assigning:
		c.advance(len(op))
		return c.set(at, c.apply(n, op[:len(op)-1], c.operand(assigning, true)))
	}
	return n
}

func (c *calculator) valueOf(at place, v *variable) (n int64) {
	if !c.skipping && !v.isAssigned() && !v.is(indexed|associative) && c.sh.has(noUnset) {
		c.sh.fatalf("%s: unbound variable", at.name)
	}
	text, _ := v.get(at)
	c.sh.nest(func() { n = c.sh.arithmetic(text) })
	return n
}

func (c *calculator) set(at place, n int64) int64 {
	if !c.skipping {
		c.sh.check(c.sh.store(at, c.sh.vars[at.name], strconv.FormatInt(n, 10), false))
	}
	return n
}

func (c *calculator) apply(a int64, op string, b int64) int64 {
	switch {
	case c.skipping:
	case b == 0 && (op == "/" || op == "%"):
		c.fail("division by 0")
	case b < 0 && op == "**":
		c.fail("exponent less than 0")
	default:
		return calculate(a, op, b)
	}
	return 0
}

func calculate(a int64, op string, b int64) int64 {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "%":
		return a % b
	case "**":
		n := int64(1)
		for ; b > 0; a, b = a*a, b/2 {
			if b%2 == 1 {
				n *= a
			}
		}
		return n
	case "<<":
		return a << (b & 63)
	case ">>":
		return a >> (b & 63)
	case "&":
		return a & b
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "==", "!=":
		return truth(a == b == (op == "=="))
	case "<", ">=":
		return truth(a < b == (op == "<"))
	case ">", "<=":
		return truth(a > b == (op == ">"))
	}
	return b
}

func truth(holds bool) int64 { return int64(1 - statusOf(holds)) }
