// Package calc has the calculators, expr and bc.
package calc

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/regex"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{"bc": bc, "expr": expr}

// maxNesting bounds the depth of what is parsed.
const maxNesting = 500

// exprLevels are the binary operators, from the loosest to the tightest.
var exprLevels = [][]string{{"|"}, {"&"}, {"<", "<=", "=", "==", "!=", ">=", ">"}, {"+", "-"}, {"*", "/", "%"}, {":"}}

// An exprParser evaluates as it reads. After a failure it has no more arguments, so every rule returns.
type exprParser struct {
	args     []string
	depth    int
	skipping bool // in the side of | or & that does not count, where only syntax can fail
	err      error
}

func expr(p *proc.Proc) error {
	e := exprParser{args: p.Args[1:]}
	if e.accept("--"); len(e.args) == 0 {
		return proc.WithStatus(2, errors.New("missing operand"))
	}
	value := e.binary(0)
	if len(e.args) > 0 {
		e.fail(fmt.Errorf("syntax error: unexpected argument ‘%s’", e.args[0]))
	}
	if e.err != nil {
		return proc.WithStatus(2, e.err)
	}
	p.Stdout.Print(value, "\n")
	if isNull(value) {
		return proc.Exit(1)
	}
	return nil
}

func (e *exprParser) fail(err error) {
	if e.args = nil; e.err == nil {
		e.err = err
	}
}

func (e *exprParser) accept(words ...string) string {
	if len(e.args) == 0 || !slices.Contains(words, e.args[0]) {
		return ""
	}
	return e.next()
}

func (e *exprParser) next() string {
	if len(e.args) == 0 {
		e.fail(errors.New("syntax error: missing argument"))
		return ""
	}
	arg := e.args[0]
	e.args = e.args[1:]
	return arg
}

func (e *exprParser) binary(level int) string {
	if level == len(exprLevels) {
		return e.operand()
	}
	left := e.binary(level + 1)
	for op := e.accept(exprLevels[level]...); op != ""; op = e.accept(exprLevels[level]...) {
		skipping := e.skipping
		e.skipping = skipping || op == "|" && !isNull(left) || op == "&" && isNull(left)
		right := e.binary(level + 1)
		e.skipping = skipping
		left = e.apply(op, left, right)
	}
	return left
}

func (e *exprParser) operand() string {
	if e.depth++; e.depth > maxNesting {
		e.fail(errors.New("expression is nested too deeply"))
	}
	defer func() { e.depth-- }()
	switch arg := e.next(); arg {
	case "+":
		return e.next()
	case "length":
		return strconv.Itoa(utf8.RuneCountInString(e.operand()))
	case "match":
		return e.apply(":", e.operand(), e.operand())
	case "index":
		text, chars := []rune(e.operand()), e.operand()
		return strconv.Itoa(slices.IndexFunc(text, func(r rune) bool { return strings.ContainsRune(chars, r) }) + 1)
	case "substr":
		return substring([]rune(e.operand()), e.operand(), e.operand())
	case "(":
		value := e.binary(0)
		if e.accept(")") == "" {
			e.fail(errors.New("syntax error: expecting ')'"))
		}
		return value
	case ")":
		e.fail(errors.New("syntax error: unexpected ')'"))
		return ""
	default:
		return arg
	}
}

func (e *exprParser) apply(op, left, right string) string {
	value, err := evaluate(op, left, right)
	if err != nil && !e.skipping {
		e.fail(err)
	}
	return value
}

func parseInteger(text string) (*big.Int, bool) {
	n, ok := new(big.Int).SetString(text, 10)
	return n, ok && text[0] != '+'
}

func isNull(value string) bool {
	n, ok := parseInteger(value)
	return value == "" || ok && n.Sign() == 0
}

func evaluate(op, left, right string) (string, error) {
	a, leftIsNumber := parseInteger(left)
	b, rightIsNumber := parseInteger(right)
	switch {
	case op == ":":
		return matchStart(left, right)
	case op == "|" && !isNull(left), op == "&" && !isNull(left) && !isNull(right):
		return left, nil
	case op == "|" && !isNull(right):
		return right, nil
	case op == "|" || op == "&":
		return "0", nil
	case strings.ContainsAny(op, "<=>"):
		order := strings.Compare(left, right)
		if leftIsNumber && rightIsNumber {
			order = a.Cmp(b)
		}
		return truth(satisfies(op, order)).decimal(), nil
	case !leftIsNumber || !rightIsNumber:
		return "", errors.New("non-integer argument")
	}
	result, err := arithmetic(op[0], number{digits: a}, number{digits: b}, 0)
	if errors.Is(err, errDivideByZero) {
		return "", errors.New("division by zero")
	} else if err != nil {
		return "", err
	}
	return result.decimal(), nil
}

// satisfies reports whether a comparison holds of two values in that order.
func satisfies(op string, order int) bool {
	if op == "!=" {
		return order != 0
	}
	return strings.IndexByte(op, "<=>"[order+1]) >= 0
}

// matchStart returns what the pattern's first group matches at the start of text, or else the length of the match.
func matchStart(text, pattern string) (string, error) {
	re, err := regex.Compile(pattern, 0)
	if err != nil {
		return "", err
	}
	at := re.FindAt([]byte(text), 0)
	switch matched := at != nil && at[0] == 0; {
	case re.Groups() == 0 && matched:
		return strconv.Itoa(utf8.RuneCountInString(text[:at[1]])), nil
	case re.Groups() == 0:
		return "0", nil
	case matched && at[2] >= 0:
		return text[at[2]:at[3]], nil
	}
	return "", nil
}

func substring(text []rune, position, length string) string {
	start, _ := strconv.Atoi(position) // what is no number selects nothing
	count, _ := strconv.Atoi(length)
	if start < 1 || start > len(text) || count < 1 {
		return ""
	}
	text = text[start-1:]
	return string(text[:min(count, len(text))])
}
