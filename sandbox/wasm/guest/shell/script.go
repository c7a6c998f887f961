package shell

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A script is parsed source, rewritten so that interp leaves substitutions and special parameters to this package.
type script struct {
	source        string
	file          string // "" unless it came from one
	inline        bool   // the text of eval or a trap, which has the line number of its caller
	stmts         []*syntax.Stmt
	err           error // what stopped the parser after stmts
	substitutions []syntax.WordPart
	specials      []special // those that it may read
}

// parse never fails, since bash runs the lines that come before a syntax error.
func parse(source string) *script {
	s := &script{source: source}
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
		if s.err = err; err != nil {
			break
		}
		s.stmts = append(s.stmts, stmt)
	}
	if failure, ok := errors.AsType[syntax.ParseError](s.err); ok {
		s.stmts = slices.DeleteFunc(s.stmts, func(stmt *syntax.Stmt) bool { return stmt.End().Line() >= failure.Pos.Line() })
	} else if s.err != nil {
		s.stmts = nil
	}
	s.specials = specialsIn(source)
	for _, stmt := range s.stmts {
		syntax.Walk(stmt, s.rewrite)
	}
	return s
}

func (s *script) rewrite(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Word:
		s.rewriteParts(node.Parts)
	case *syntax.DblQuoted:
		s.rewriteParts(node.Parts)
	case *syntax.Lit:
		s.noteUsers(node.Value)
	case *syntax.ParamExp:
		if node.Param != nil && isRenamed(node.Param.Value) {
			node.Param.Value = hiddenPrefix + node.Param.Value
		}
	}
	return true
}

// rewriteParts replaces each substitution with one whose only command calls back with the original's index.
func (s *script) rewriteParts(parts []syntax.WordPart) {
	for i, part := range parts {
		var stmts []*syntax.Stmt
		switch part := part.(type) {
		case *syntax.CmdSubst:
			stmts = part.Stmts
		case *syntax.ProcSubst:
			stmts = part.Stmts
		default:
			continue
		}
		callback := &syntax.Stmt{Cmd: callOf(hookSubstitute, strconv.Itoa(len(s.substitutions)))}
		parts[i] = &syntax.CmdSubst{Left: part.Pos(), Right: part.End(), Stmts: []*syntax.Stmt{callback}}
		if _, isPath := part.(*syntax.ProcSubst); isPath {
			parts[i] = &syntax.DblQuoted{Left: part.Pos(), Right: part.End(), Parts: []syntax.WordPart{parts[i]}}
		}
		s.substitutions = append(s.substitutions, part)
		for _, stmt := range stmts {
			syntax.Walk(stmt, s.rewrite)
		}
	}
}

// noteUsers keeps interp from asking the operating system about ~name, by answering in the variable that it tries first.
func (s *script) noteUsers(text string) {
	if !strings.Contains(text, "~") {
		return
	}
	for prefix := range strings.SplitSeq(text, ":") {
		prefix, _, _ = strings.Cut(prefix, "/")
		if user, ok := strings.CutPrefix(prefix, "~"); ok && user != "" {
			home := constant(prefix)
			switch user {
			case "root":
				home = constant("/root")
			case "+":
				home = func(sh *shell) string { return sh.proc.Dir }
			case "-":
				home = func(sh *shell) string { return sh.variable("OLDPWD") }
			}
			s.specials = append(s.specials, special{name: "HOME " + user, scalar: home})
		}
	}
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
		sh.syntaxError(s.err)
	}
	sh.script = outer
}

func (sh *shell) syntaxError(err error) {
	message := err.Error()
	if failure, ok := errors.AsType[syntax.ParseError](err); ok {
		sh.locate(failure.Pos)
		message = failure.Text
	}
	sh.warnf("syntax error: %s", message)
	sh.status = 2
}

// runInline runs the text of eval or a trap.
func (sh *shell) runInline(source string) {
	s := parse(source)
	s.file, s.inline = sh.script.file, true
	sh.nest(func() { sh.runScript(s) })
}

func (sh *shell) nest(body func()) {
	if sh.nesting >= maxNesting {
		sh.warnf("maximum nesting level exceeded (%d)", maxNesting)
		sh.abandon()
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
