// Package jq is the jq command. It runs queries on gojq, and adds what that leaves out:
// above all, objects that keep their keys in the order of insertion.
package jq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2/v2"
	"github.com/itchyny/gojq"

	"skillslate/sandbox/wasm/guest/proc"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{"jq": jq}

// The exit statuses of jq.
const (
	statusFalse    = 1
	statusUsage    = 2
	statusCompile  = 3
	statusNoOutput = 4
	statusError    = 5
)

// A session is one run of jq.
type session struct {
	p     *proc.Proc
	order *order
	input *input

	code      *gojq.Code
	variables []any
	ctx       context.Context
	regexps   map[pattern]*regexp2.Regexp

	encoder    encoder
	raw        bool
	terminator string
	buf        []byte
	verdict    int // the status that -e asks for

	nextTurn   func() (any, bool)
	status     int   // of the latest turn
	unreadable error // what ended the inputs early
}

func jq(p *proc.Proc) error {
	s := &session{p: p, order: newOrder(), ctx: &checkpoints{Context: p.Ctx, p: p}, verdict: statusNoOutput}
	args, err := parseArguments(p, s.order)
	if err == nil {
		err = s.configureOutput(args.Options)
	}
	if err != nil {
		return proc.WithStatus(statusUsage, err)
	}
	if args.Has("V") {
		p.Stdout.Print("jq-1.7\n")
		return nil
	}
	source, files := ".", []string{"-"}
	if len(args.Operands) > 0 {
		source = args.Operands[0]
	}
	if len(args.Operands) > 1 {
		files = args.Operands[1:]
	}
	if args.Has("f") {
		text, err := p.ReadInput(source)
		if err != nil {
			return proc.WithStatus(statusUsage, err)
		}
		source = string(text)
	}
	s.input = &input{p: p, order: s.order, raw: args.Has("R"), slurp: args.Has("s"), pending: files}
	defer s.input.close()
	if err := s.compile(source, args); err != nil {
		return proc.WithStatus(statusCompile, fmt.Errorf("error: %w\njq: 1 compile error", err))
	}
	return s.run(args.Options)
}

func (s *session) configureOutput(opts proc.Options) error {
	width, err := strconv.Atoi(opts.Value("indent", "2"))
	if err != nil || width < 0 || width > 7 {
		return errors.New("--indent takes a number between 0 and 7")
	}
	s.encoder = encoder{keys: s.order.keys, ascii: opts.Has("a")}
	if opts.Has("S") {
		s.encoder.keys = sortedKeys
	}
	if layout := opts.Last("c", "tab", "indent"); layout == "tab" {
		s.encoder.indent = "\t"
	} else if layout != "c" {
		s.encoder.indent = strings.Repeat(" ", width)
	}
	s.raw = opts.Has("r", "j", "raw-output0") && !opts.Has("a")
	if opts.Has("raw-output0") {
		s.terminator = "\x00"
	} else if !opts.Has("j") {
		s.terminator = "\n"
	}
	return nil
}

func (s *session) compile(source string, args arguments) error {
	query, err := gojq.Parse(source)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		line := 1 + strings.Count(source[:min(syntax.Offset, len(source))], "\n")
		return fmt.Errorf("syntax error, %w at <top-level>, line %d:\n%s", err, line, source)
	} else if err != nil {
		return err
	}
	if query.Term == nil && query.Left == nil {
		query.Term = &gojq.Term{Type: gojq.TermTypeIdentity}
	}
	var environment []any
	for _, pair := range s.p.Env {
		name, value, _ := strings.Cut(pair, "=")
		environment = append(environment, name, value)
	}
	named := s.order.build(args.named...)
	names := []string{"$ENV", "$ARGS"}
	s.variables = []any{s.order.build(environment...), s.order.build("positional", args.positional, "named", named)}
	for _, name := range s.order.keys(named) {
		if isIdentifier(name) { // any other is in $ARGS alone
			names, s.variables = append(names, "$"+name), append(s.variables, named[name])
		}
	}
	options := append(s.functions(rewrite(query)), gojq.WithVariables(names))
	s.code, err = gojq.Compile(eachTurn(query), options...)
	return err
}

func isIdentifier(name string) bool {
	const letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+"0123456789") == ""
}

// run applies the query to each input. As in jq, an error counts for the status only if the last input has it.
func (s *session) run(opts proc.Options) error {
	if s.nextTurn = s.input.turn; opts.Has("n") {
		s.nextTurn = gojq.NewIter[any](nil).Next
	}
	for err := s.apply(); err != nil; err = s.apply() {
		if halt, ok := errors.AsType[*gojq.HaltError](err); ok {
			return s.halt(halt)
		}
		s.p.Eprintf("jq: error (at %s)%s\n", s.input.position(), s.describe(err))
		s.status = statusError
	}
	switch {
	case s.unreadable != nil:
		return proc.WithStatus(statusError, fmt.Errorf("parse error: %w", s.unreadable))
	case s.p.Warned():
		return proc.Exit(statusUsage)
	case opts.Has("e"):
		return proc.Exit(cmp.Or(s.status, s.verdict))
	}
	return proc.Exit(s.status)
}

// Next makes a session the [gojq.Iter] of the query's inputs. One run of gojq takes them all, since setting up
// a run costs more than most queries do.
func (s *session) Next() (any, bool) {
	v, ok := s.nextTurn()
	if s.unreadable, _ = v.(error); !ok || s.unreadable != nil {
		return nil, false
	}
	s.status = 0
	return v, true
}

// apply prints the query's results for the inputs that are left, up to the first error.
func (s *session) apply() error {
	results := s.code.RunWithContext(s.ctx, nil, s.variables...)
	for result, ok := results.Next(); ok; result, ok = results.Next() {
		if err, failed := result.(error); failed {
			return err
		}
		if text, ok := result.(string); ok && s.raw {
			if s.terminator == "\x00" && strings.Contains(text, "\x00") {
				return errors.New("cannot dump a string containing NUL with --raw-output0 option")
			}
			s.p.Stdout.Print(text, s.terminator)
		} else {
			s.buf = append(s.encoder.append(s.buf[:0], result, 0), s.terminator...)
			s.p.Stdout.Bytes(s.buf)
		}
		if s.verdict = 0; result == nil || result == false {
			s.verdict = statusFalse
		}
	}
	return nil
}

func (s *session) describe(err error) string {
	raised, ok := errors.AsType[gojq.ValueError](err)
	if !ok {
		return ": " + err.Error()
	}
	if text, ok := raised.Value().(string); ok {
		return ": " + text
	}
	return " (not a string): " + s.toJSON(raised.Value())
}

func (s *session) halt(halt *gojq.HaltError) error {
	if text, ok := halt.Value().(string); ok {
		s.p.Eprintf("%s", text)
	} else if halt.Value() != nil {
		s.p.Eprintf("%s\n", s.toJSON(halt.Value()))
	}
	return proc.Exit(halt.ExitCode())
}

// checkpoints is a context that yields to other processes, and ends a killed one,
// when gojq polls it before each instruction.
type checkpoints struct {
	context.Context
	p       *proc.Proc
	polls   int
	ballast []byte
}

func (c *checkpoints) Done() <-chan struct{} {
	if c.polls++; c.polls%256 == 0 {
		c.p.Checkpoint()
	}
	if c.polls == 1<<20 {
		// The collector runs when the heap has doubled, which for a small heap is all the time. Only long runs pay for a larger one.
		c.ballast = make([]byte, 16<<20)
	}
	return nil
}
