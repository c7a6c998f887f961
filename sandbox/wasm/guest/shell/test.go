package shell

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/regex"
)

var (
	numericOperators = []string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}
	otherOperators   = []string{"=", "==", "!=", "<", ">", "-nt", "-ot", "-ef"}
)

func isUnaryOperator(op string) bool {
	return len(op) == 2 && op[0] == '-' && strings.ContainsAny(op[1:], "abcdefghknoprstuvwxzGLORS")
}

func isBinaryOperator(op string) bool {
	return slices.Contains(otherOperators, op) || slices.Contains(numericOperators, op)
}

// verdict turns the outcome of a test into a builtin's error.
func verdict(holds bool, err error) error {
	if err != nil {
		return failure{2, err}
	}
	return proc.Exit(statusOf(holds))
}

func (sh *shell) bracketTest(args []string) error {
	if len(args) == 0 || args[len(args)-1] != "]" {
		return usagef("missing `]'")
	}
	return sh.test(args[:len(args)-1])
}

func (sh *shell) test(args []string) error { return verdict(sh.testByCount(args)) }

// testByCount follows POSIX, by which the number of arguments decides what is an operator.
func (sh *shell) testByCount(args []string) (bool, error) {
	switch n := len(args); {
	case n <= 1:
		return n == 1 && args[0] != "", nil
	case n == 3 && isBinaryOperator(args[1]):
		return sh.binaryTest(args[0], args[1], args[2])
	case n == 3 && args[1] == "-a":
		return args[0] != "" && args[2] != "", nil
	case n == 3 && args[1] == "-o":
		return args[0] != "" || args[2] != "", nil
	case n <= 4 && args[0] == "!":
		holds, err := sh.testByCount(args[1:])
		return !holds, err
	case n == 2 && isUnaryOperator(args[0]):
		return sh.unaryTest(args[0], args[1]), nil
	case n == 2:
		return false, fmt.Errorf("%s: unary operator expected", args[0])
	case n <= 4 && args[0] == "(" && args[n-1] == ")":
		return sh.testByCount(args[1 : n-1])
	case n == 3:
		return false, fmt.Errorf("%s: binary operator expected", args[1])
	case n > maxNesting:
		return false, errTooMany
	}
	parser := testParser{shell: sh, rest: args}
	holds := parser.or()
	if len(parser.rest) > 0 {
		parser.fail(errTooMany)
	}
	return holds, parser.err
}

type testParser struct {
	shell *shell
	rest  []string
	err   error
}

func (p *testParser) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *testParser) accept(word string) bool {
	found := len(p.rest) > 0 && p.rest[0] == word
	if found {
		p.rest = p.rest[1:]
	}
	return found
}

func (p *testParser) or() bool {
	holds := p.and()
	for p.accept("-o") {
		holds = p.and() || holds
	}
	return holds
}

func (p *testParser) and() bool {
	holds := p.term()
	for p.accept("-a") {
		holds = p.term() && holds
	}
	return holds
}

func (p *testParser) term() bool {
	length := 1
	switch {
	case len(p.rest) == 0:
		p.fail(errors.New("argument expected"))
		return false
	case p.accept("!"):
		return !p.term()
	case p.accept("("):
		holds := p.or()
		if !p.accept(")") {
			p.fail(errors.New("`)' expected"))
		}
		return holds
	case len(p.rest) > 2 && isBinaryOperator(p.rest[1]):
		length = 3
	case len(p.rest) > 1 && isUnaryOperator(p.rest[0]):
		length = 2
	}
	holds, err := p.shell.testByCount(p.rest[:length])
	p.rest = p.rest[length:]
	p.fail(err)
	return holds
}

func (sh *shell) unaryTest(op, operand string) bool {
	switch op {
	case "-z":
		return operand == ""
	case "-n":
		return operand != ""
	case "-v":
		return sh.isSet(operand)
	case "-R":
		return sh.vars[operand].is(nameRef)
	case "-o":
		o, _ := findOption(setOptions, operand)
		return sh.has(o.option)
	case "-t":
		return false
	case "-h", "-L":
		info, err := sh.proc.Lstat(operand)
		return err == nil && info.IsLink()
	}
	info, err := sh.proc.Stat(operand)
	if file := sh.descriptorAt(operand); file != nil && file.IsPipe() {
		info.Mode = fs.ModeNamedPipe
	}
	return err == nil && fileTest(op, info)
}

// fileTest answers for root, who owns and may read and write everything.
func fileTest(op string, info posix.Info) bool {
	switch op {
	case "-f":
		return info.Mode.IsRegular()
	case "-d":
		return info.IsDir()
	case "-s":
		return info.Size > 0 || info.IsDir()
	case "-x":
		return info.Mode&0o111 != 0 || info.IsDir()
	case "-c":
		return info.Mode&fs.ModeCharDevice != 0
	case "-p":
		return info.Mode&fs.ModeNamedPipe != 0
	case "-u":
		return info.Mode&fs.ModeSetuid != 0
	case "-g":
		return info.Mode&fs.ModeSetgid != 0
	case "-k":
		return info.Mode&fs.ModeSticky != 0
	}
	return op != "-b" && op != "-S"
}

func (sh *shell) binaryTest(left, op, right string) (bool, error) {
	switch op {
	case "=", "==":
		return left == right, nil
	case "!=":
		return left != right, nil
	case "<":
		return left < right, nil
	case ">":
		return left > right, nil
	case "-ot":
		return sh.binaryTest(right, "-nt", left)
	case "-nt", "-ef":
		a, errA := sh.proc.Stat(left)
		b, errB := sh.proc.Stat(right)
		if op == "-ef" {
			return errA == nil && errB == nil && a.Inode == b.Inode, nil
		}
		return errA == nil && (errB != nil || a.ModTime.After(b.ModTime)), nil
	}
	var numbers [2]int64
	for i, operand := range []string{left, right} {
		var err error
		if numbers[i], err = strconv.ParseInt(strings.TrimSpace(operand), 10, 64); err != nil {
			return false, fmt.Errorf("%s: integer expression expected", operand)
		}
	}
	return compareNumbers(numbers[0], op, numbers[1]), nil
}

func compareNumbers(a int64, op string, b int64) bool {
	return []bool{a == b, a != b, a < b, a <= b, a > b, a >= b}[slices.Index(numericOperators, op)]
}

// conditional evaluates [[ ]].
func (sh *shell) conditional(expr syntax.TestExpr) (bool, error) {
	switch expr := expr.(type) {
	case *syntax.ParenTest:
		return sh.conditional(expr.X)
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			holds, err := sh.conditional(expr.X)
			return !holds, err
		}
		if op := expr.Op.String(); isUnaryOperator(op) {
			return sh.unaryTest(op, sh.operand(expr.X)), nil
		}
		return false, fmt.Errorf("%s: unsupported operator", expr.Op)
	case *syntax.BinaryTest:
		if expr.Op != syntax.AndTest && expr.Op != syntax.OrTest {
			return sh.comparison(sh.operand(expr.X), expr.Op.String(), expr.Y.(*syntax.Word))
		}
		if holds, err := sh.conditional(expr.X); err != nil || holds == (expr.Op == syntax.OrTest) {
			return holds, err
		}
		return sh.conditional(expr.Y)
	}
	return sh.operand(expr) != "", nil
}

func (sh *shell) operand(expr syntax.TestExpr) string {
	return sh.literal(expr.(*syntax.Word))
}

func (sh *shell) comparison(left, op string, right *syntax.Word) (bool, error) {
	switch {
	case op == "=~":
		return sh.matchRegex(left, right)
	case op == "=" || op == "==" || op == "!=":
		return sh.matches(right, left) == (op != "!="), nil
	case !slices.Contains(numericOperators, op):
		return sh.binaryTest(left, op, sh.operand(right))
	}
	text := sh.operand(right)
	if sh.jump != noJump {
		return false, nil
	}
	holds := compareNumbers(sh.arithmetic(left), op, sh.arithmetic(text))
	if sh.jump == abandoning { // an operand that is no number only makes the test fail
		sh.jump, holds = noJump, false
	}
	return holds, nil
}

func (sh *shell) matchRegex(text string, word *syntax.Word) (bool, error) {
	flags := regex.Extended
	if sh.has(noCaseMatch) {
		flags |= regex.IgnoreCase
	}
	source := sh.escaped(word, regexCharacters)
	if last := &sh.lastRegex; last.compiled == nil || last.source != source || last.flags != flags {
		compiled, err := regex.Compile(source, flags)
		if err != nil {
			return false, err
		}
		*last = compiledRegex{source, flags, compiled}
	}
	var groups []string
	for span := range slices.Chunk(sh.lastRegex.compiled.FindAt([]byte(text), 0), 2) {
		groups = append(groups, text[max(span[0], 0):max(span[1], 0)])
	}
	return groups != nil, sh.assignArray("BASH_REMATCH", groups)
}

// A compiledRegex spares a loop from compiling its pattern for each line.
type compiledRegex struct {
	source   string
	flags    regex.Flags
	compiled *regex.Regexp
}
