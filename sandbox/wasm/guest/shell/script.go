package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A script is parsed source.
type script struct {
	source string
	file   string // "" unless it came from one
	inline bool   // the text of eval or a trap, which has the line number of its caller
	stmts  []*syntax.Stmt
	err    error // what stopped the parser after stmts
}

// parse never fails, since bash runs the lines that come before a syntax error.
func parse(source string) *script {
	const maxRepairs = 200
	s := &script{source: source}
	for repairs := 0; ; repairs++ {
		s.stmts, s.err = statements(s.source)
		if s.err == nil {
			break
		}
		repaired, ok := repair(s.source, s.err)
		if !ok || repairs == maxRepairs {
			pos, _ := describeSyntaxError(s.err)
			s.stmts = slices.DeleteFunc(s.stmts, func(stmt *syntax.Stmt) bool { return stmt.End().Line() >= pos.Line() })
			break
		}
		s.source = repaired
	}
	return s
}

func statements(source string) (stmts []*syntax.Stmt, err error) {
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			return stmts, err
		}
		stmts = append(stmts, stmt)
	}
	return stmts, nil
}

func describeSyntaxError(err error) (pos syntax.Pos, message string) {
	if failure, ok := errors.AsType[syntax.ParseError](err); ok {
		return failure.Pos, failure.Text
	}
	if failure, ok := errors.AsType[syntax.LangError](err); ok {
		return failure.Pos, "unexpected " + failure.Feature
	}
	return syntax.Pos{}, err.Error()
}

// text returns a node as it was written.
func (s *script) text(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.source))
	return s.source[min(int(node.Pos().Offset()), end):end]
}

// runScript runs a whole script, going on at the next line after one is abandoned.
func (sh *shell) runScript(s *script) {
	outer := sh.script
	sh.script = s
	if len(s.stmts) == 0 {
		sh.status = 0
	}
	var abandoned uint
	for _, stmt := range s.stmts {
		if stmt.Pos().Line() == abandoned {
			abandoned = stmt.End().Line()
			continue
		}
		sh.statement(stmt)
		if sh.jump == abandoning {
			sh.jump, abandoned = noJump, stmt.End().Line()
			if sh.has(errExit) {
				sh.jump = exiting
			}
		}
	}
	if s.err != nil && sh.jump == noJump {
		pos, message := describeSyntaxError(s.err)
		sh.locate(pos)
		sh.warnf("syntax error: %s", message)
		sh.status = 2
	}
	sh.script = outer
}

// runInline runs the text of eval or a trap.
func (sh *shell) runInline(source string) {
	s := parse(source)
	s.file, s.inline = sh.script.file, true
	sh.nest(func() { sh.runScript(s) })
}

func (sh *shell) nest(body func()) {
	if sh.nesting >= maxNesting {
		sh.failf("maximum nesting level exceeded (%d)", maxNesting)
		return
	}
	sh.nesting++
	body()
	sh.nesting--
}

func (sh *shell) locate(pos syntax.Pos) {
	if !sh.script.inline {
		sh.line = pos.Line()
	}
}
