package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// expression expands an arithmetic expression or a subscript to text, which is what bash evaluates:
// a parameter may bring operators with it.
func (sh *shell) expression(expr syntax.ArithmExpr) string {
	if word, ok := expr.(*syntax.Word); ok {
		return sh.literal(word)
	}
	e := sh.newExpander()
	defer e.release()
	e.expression(expr)
	return string(e.text)
}

func (e *expander) expression(expr syntax.ArithmExpr) {
	switch expr := expr.(type) {
	case *syntax.Word:
		e.parts(expr.Parts, unquoted)
	case *syntax.ParenArithm:
		e.add("(")
		e.expression(expr.X)
		e.add(")")
	case *syntax.UnaryArithm:
		if !expr.Post {
			e.operator(expr.Op.String(), expr.OpPos, expr.X)
		} else {
			e.expression(expr.X)
			e.add(expr.Op.String())
		}
	case *syntax.BinaryArithm:
		if e.expression(expr.X); expr.X.End().Offset() < expr.OpPos.Offset() {
			e.add(" ")
		}
		e.operator(expr.Op.String(), expr.OpPos, expr.Y)
	}
}

func (e *expander) operator(op string, pos syntax.Pos, operand syntax.ArithmExpr) {
	if e.add(op); pos.Offset()+uint(len(op)) < operand.Pos().Offset() {
		e.add(" ")
	}
	e.expression(operand)
}

// arithmeticElement writes name[subscript] such that a key is not expanded a second time.
func (e *expander) arithmeticElement(param *syntax.ParamExp) {
	key := e.sh.expression(param.Index)
	if _, v := e.sh.resolve(place{name: param.Param.Value}); v.is(associative) {
		key = escapeAny(key, "[]}~<>"+quoteCharacters)
	}
	e.add(param.Param.Value + "[" + key + "]")
}

func (sh *shell) evaluate(expr syntax.ArithmExpr) int64 { return sh.arithmetic(sh.expression(expr)) }

// holds evaluates an expression for a command, which an error in it only makes fail.
func (sh *shell) holds(text string) (nonzero, ok bool) {
	if sh.jump != noJump {
		return false, false
	}
	n := sh.arithmetic(text)
	if ok = sh.jump == noJump; sh.jump == abandoning {
		sh.jump = noJump
	}
	return ok && n != 0, ok
}

func (sh *shell) arithmetic(text string) (n int64) {
	if text == "" || sh.jump != noJump {
		return 0
	}
	if n, ok := parseInteger(text); ok {
		return n
	}
	c := calculator{sh: sh, text: text}
	if c.advance(0); c.rest() == "" {
		return 0
	}
	if n = c.binary(comma); c.rest() != "" {
		c.fail("syntax error in expression")
	}
	return n
}

// parseInteger reads a constant such as 12, 0x1f, 017 or 2#101. One that is too large wraps around.
func parseInteger(text string) (n int64, ok bool) {
	base, digits := 10, text
	if text[0] < '0' || text[0] > '9' {
		return 0, false
	} else if prefix, rest, found := strings.Cut(text, "#"); found {
		base, _ = strconv.Atoi(prefix)
		digits = rest
	} else if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X") {
		base, digits = 16, text[2:]
	} else if text[0] == '0' {
		base = 8
	}
	for _, c := range []byte(digits) {
		digit := strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_", c)
		if base <= 36 && 36 <= digit && digit < 62 {
			digit -= 26
		}
		if digit < 0 || digit >= base {
			return 0, false
		}
		n = n*int64(base) + int64(digit)
	}
	return n, digits != "" && 2 <= base && base <= 64
}
