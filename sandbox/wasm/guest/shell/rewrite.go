package shell

import (
	"io"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A callback stands in for a part of a word, and writes what it expands to.
type callback func(sh *shell, result io.Writer)

var neverSet = &syntax.Lit{Value: hiddenPrefix + "unset"}

// rewrite changes what interp would get wrong, or would need an operating system for.
func (s *script) rewrite(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Word:
		s.rewriteParts(node.Parts)
	case *syntax.DblQuoted:
		keepQuotesInDefaults(node)
		s.rewriteParts(node.Parts)
	case *syntax.Lit:
		s.noteUsers(node.Value)
	case *syntax.ParamExp:
		if node.Param == neverSet {
			return false // made by computed
		}
		if node.Param != nil && isRenamed(node.Param.Value) {
			node.Param.Value = hiddenPrefix + node.Param.Value
		}
		if hasOperand(node) {
			s.deferOperand(node, node.Exp.Word.Parts)
		}
	}
	return true
}

func (s *script) rewriteParts(parts []syntax.WordPart) {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.CmdSubst:
			parts[i] = s.callingBack(part, func(sh *shell, result io.Writer) { sh.substatus = sh.capture(part.Stmts, result) })
		case *syntax.ProcSubst:
			parts[i] = s.callingBack(part, func(sh *shell, result io.Writer) {
				_, _ = io.WriteString(result, "/dev/fd/"+strconv.Itoa(sh.substituteProcess(part)))
			})
		case *syntax.ParamExp:
			if needsEditing(part) {
				parts[i] = s.computed(part, func(sh *shell) string { return sh.edit(part) })
			}
		}
		if parts[i] != part {
			syntax.Walk(part, s.rewrite)
		}
	}
}

// callingBack returns a command substitution, in the place of original, whose only command calls run.
func (s *script) callingBack(original syntax.Node, run callback) *syntax.CmdSubst {
	hook := &syntax.Stmt{Cmd: callOf(hookCallback, strconv.Itoa(len(s.callbacks)))}
	s.callbacks = append(s.callbacks, run)
	end := original.End()
	last := syntax.NewPos(end.Offset()-1, end.Line(), end.Col()-1)
	return &syntax.CmdSubst{Left: original.Pos(), Right: last, Stmts: []*syntax.Stmt{hook}}
}

// computed returns ${unset-$(callback)$result}. The value comes in a variable, since output would lose its last newlines.
func (s *script) computed(original syntax.Node, value func(*shell) string) *syntax.ParamExp {
	call := s.callingBack(original, func(sh *shell, _ io.Writer) { sh.setOwn(scalarAssignment(scratchScalar.Value, value(sh))) })
	operand := &syntax.Word{Parts: []syntax.WordPart{call, &syntax.ParamExp{Param: scratchScalar}}}
	return &syntax.ParamExp{Dollar: call.Left, Rbrace: call.Right, Param: neverSet, Exp: &syntax.Expansion{Op: syntax.DefaultUnset, Word: operand}}
}

// hasOperand reports whether an expansion is ${name:-word} or its like.
func hasOperand(param *syntax.ParamExp) bool {
	return param.Exp != nil && param.Exp.Word != nil && strings.ContainsAny(param.Exp.Op.String(), "-+=?")
}

// deferOperand keeps interp from expanding an operand that is not used: ${1:-$(cat)} would wait for input.
func (s *script) deferOperand(param *syntax.ParamExp, parts []syntax.WordPart) {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			continue
		case *syntax.DblQuoted:
			s.deferOperand(param, part.Parts)
			continue
		case *syntax.ParamExp:
			if expandsList(part) {
				continue
			}
		}
		deferred := &syntax.Word{Parts: []syntax.WordPart{part}}
		parts[i] = s.computed(part, func(sh *shell) string {
			if !sh.usesOperand(param) {
				return ""
			}
			return sh.literal(deferred.Parts...)
		})
		syntax.Walk(deferred, s.rewrite)
	}
}

// keepQuotesInDefaults makes "${name:-'word'}" keep its single quotes, which interp would remove.
func keepQuotesInDefaults(text *syntax.DblQuoted) {
	for _, part := range text.Parts {
		param, ok := part.(*syntax.ParamExp)
		if !ok || !hasOperand(param) {
			continue
		}
		for _, part := range param.Exp.Word.Parts {
			if single, ok := part.(*syntax.SglQuoted); ok && !single.Dollar {
				single.Value = "'" + single.Value + "'"
			}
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
