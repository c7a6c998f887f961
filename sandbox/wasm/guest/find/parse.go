package find

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/wasm/guest/regex"
	"skillslate/sandbox/wasm/guest/walk"
)

const maxNesting = 200

func (s *search) peek() string {
	if len(s.args) == 0 {
		return ""
	}
	return s.args[0]
}

func (s *search) next() string {
	arg := s.args[0]
	s.args = s.args[1:]
	return arg
}

func (s *search) accept(words ...string) bool {
	found := slices.Contains(words, s.peek())
	if found {
		s.next()
	}
	return found
}

func always(*walk.Entry) bool { return true }

func never(*walk.Entry) bool { return false }

func (s *search) parseExpression() (test, error) {
	printPath := s.print("\n")
	if len(s.args) == 0 {
		return printPath, nil
	}
	expression, err := s.parseList()
	switch {
	case err != nil:
		return nil, err
	case len(s.args) > 0:
		return nil, errors.New("you have too many ')'")
	case s.deletes && s.prunes && !s.contentsFirst:
		return nil, errors.New("-delete turns on -depth, with which -prune does nothing; to carry on anyway, give -depth")
	}
	if s.contentsFirst = s.contentsFirst || s.deletes; s.hasAction {
		return expression, nil
	}
	return func(e *walk.Entry) bool { return expression(e) && !s.quit && printPath(e) }, nil
}

// parseChain parses operands for as long as another follows. They run in turn until one's result is decisive.
func (s *search) parseChain(operand func() (test, error), follows func() bool, decisive func(bool) bool) (test, error) {
	var tests []test
	for more := true; more; more = follows() {
		next, err := operand()
		if err != nil {
			return nil, err
		}
		tests = append(tests, next)
	}
	if len(tests) == 1 {
		return tests[0], nil
	}
	return func(e *walk.Entry) (result bool) {
		for _, next := range tests {
			if result = next(e); s.quit || decisive(result) {
				break
			}
		}
		return result
	}, nil
}

func (s *search) parseList() (test, error) {
	return s.parseChain(s.parseOr, func() bool { return s.accept(",") }, func(bool) bool { return false })
}

func (s *search) parseOr() (test, error) {
	return s.parseChain(s.parseAnd, func() bool { return s.accept("-o", "-or") }, func(result bool) bool { return result })
}

func (s *search) parseAnd() (test, error) {
	follows := func() bool { return s.accept("-a", "-and") || len(s.args) > 0 && !endsOperand(s.peek()) }
	return s.parseChain(s.parseOperand, follows, func(result bool) bool { return !result })
}

func endsOperand(arg string) bool { return arg == ")" || arg == "," || arg == "-o" || arg == "-or" }

func (s *search) parseOperand() (test, error) {
	s.nesting++
	defer func() { s.nesting-- }()
	switch {
	case s.nesting > maxNesting:
		return nil, errors.New("the expression is nested too deeply")
	case len(s.args) == 0 || endsOperand(s.peek()):
		return nil, errors.New("invalid expression; an operator lacks its operand")
	case s.accept("!", "-not"):
		operand, err := s.parseOperand()
		return func(e *walk.Entry) bool { return !operand(e) }, err
	case s.accept("("):
		inner, err := s.parseList()
		if err == nil && !s.accept(")") {
			err = errors.New("invalid expression; a '(' lacks its ')'")
		}
		return inner, err
	case !strings.HasPrefix(s.peek(), "-"):
		return nil, fmt.Errorf("paths must precede expression: `%s'", s.peek())
	}
	return s.parsePrimary(s.next())
}

func (s *search) parsePrimary(name string) (test, error) {
	if s.setFlag(name) {
		return always, nil
	}
	if plain := s.plainPrimary(name); plain != nil {
		return plain, nil
	}
	if name == "-daystart" {
		year, month, day := time.Now().In(s.now.Location()).Date()
		s.now = time.Date(year, month, day+1, 0, 0, 0, 0, s.now.Location())
		return always, s.zoneErr
	}
	if name == "-exec" || name == "-execdir" {
		return s.parseExec(name)
	}
	build := builders[name]
	if build == nil {
		return nil, fmt.Errorf("unknown predicate `%s'", name)
	}
	if len(s.args) == 0 {
		return nil, fmt.Errorf("missing argument to `%s'", name)
	}
	arg := s.next()
	built, err := build(s, name, arg)
	if errors.Is(err, errBadArgument) {
		err = fmt.Errorf("%w `%s' to `%s'", err, arg, name)
	}
	return built, err
}

// setFlag applies an option that has no argument, and reports whether name is one.
func (s *search) setFlag(name string) bool {
	switch name {
	case "-depth", "-d":
		s.contentsFirst = true
	case "-follow":
		s.links = walk.FollowAll
	case "-xdev", "-mount", "-noleaf", "-nowarn", "-ignore_readdir_race":
	default:
		return false
	}
	return true
}

func (s *search) setDepth(name, arg string) (test, error) {
	depth, err := strconv.ParseUint(arg, 10, 31)
	if err != nil {
		return nil, errBadArgument
	}
	if name == "-maxdepth" {
		s.maxDepth = int(depth)
	} else {
		s.minDepth = int(depth)
	}
	return always, nil
}

func (s *search) setSyntax(_, arg string) (test, error) {
	s.emacsSyntax, s.syntax = false, 0
	switch arg {
	case "emacs", "findutils-default":
		s.emacsSyntax = true
	case "posix-basic", "grep", "sed", "ed":
	case "posix-extended", "egrep", "posix-egrep", "awk", "posix-awk", "gnu-awk":
		s.syntax = regex.Extended
	default:
		return nil, errBadArgument
	}
	return always, nil
}
