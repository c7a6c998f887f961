package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Words outside simple commands are expanded by assigning them to a hidden variable.
// After an error the line is abandoned, so callers check sh.jump.
var (
	scratchScalar = &syntax.Lit{Value: hiddenPrefix + "word"}
	scratchArray  = &syntax.Lit{Value: hiddenPrefix + "words"}
)

func (sh *shell) expandInto(assign *syntax.Assign) expand.Variable {
	if sh.jump != noJump {
		return expand.Variable{}
	}
	if _, ok := sh.evaluate(&syntax.CallExpr{Assigns: []*syntax.Assign{assign}}); !ok || sh.jump != noJump {
		sh.abandon()
		return expand.Variable{}
	}
	return sh.vars.Get(assign.Name.Value)
}

// literal expands the parts of a word to one string.
func (sh *shell) literal(parts ...syntax.WordPart) string {
	word := &syntax.Word{Parts: parts}
	if text := word.Lit(); text != "" && !strings.ContainsAny(text, `\~`) {
		return text
	}
	return sh.expandInto(&syntax.Assign{Name: scratchScalar, Value: word}).Str
}

// fields expands words as a command's arguments are.
func (sh *shell) fields(words ...*syntax.Word) []string {
	array := &syntax.ArrayExpr{}
	for _, word := range sh.prepareFields(words) {
		array.Elems = append(array.Elems, &syntax.ArrayElem{Value: word})
	}
	return sh.expandInto(&syntax.Assign{Name: scratchArray, Array: array}).List
}

// arithmetic evaluates the text of an expression.
func (sh *shell) arithmetic(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || strings.HasPrefix(strings.TrimLeft(text, "+-"), "0") && n != 0 {
		n, _ = strconv.ParseInt(sh.literal(&syntax.ArithmExp{X: quoted(text)}), 10, 64)
	}
	return n
}

// prepareFields does ahead of interp the unquoted expansions that it would split wrongly: it loses the quotes in
// ${name:+"a b"}, and the empty fields between separators other than white space.
func (sh *shell) prepareFields(words []*syntax.Word) []*syntax.Word {
	var prepared []*syntax.Word
	for i, word := range words {
		replacement, changed := sh.prepareField(word)
		switch {
		case changed && prepared == nil:
			prepared = append(append([]*syntax.Word{}, words[:i]...), replacement...)
		case changed:
			prepared = append(prepared, replacement...)
		case prepared != nil:
			prepared = append(prepared, word)
		}
	}
	if prepared == nil {
		return words
	}
	return prepared
}

func (sh *shell) prepareField(word *syntax.Word) (replacement []*syntax.Word, changed bool) {
	for i, part := range word.Parts {
		if isExtGlob(part) {
			return sh.globExtended(word), true
		}
		if param, ok := part.(*syntax.ParamExp); ok && sh.usesQuotedOperand(param) {
			return sh.prepareFields(spliceOperand(word.Parts[:i], param.Exp.Word, word.Parts[i+1:])), true
		}
	}
	if len(word.Parts) != 1 {
		return nil, false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.ParamExp:
		if expandsList(part) {
			return nil, false
		}
	case *syntax.CmdSubst:
	default:
		return nil, false
	}
	if strings.Trim(sh.vars.Get("IFS").Str, " \t\n") == "" {
		return nil, false
	}
	for _, field := range sh.newSplitter(sh.literal(word.Parts...), false).all() {
		if strings.ContainsAny(field, "*?[") && !strings.ContainsAny(field, `\{~`) {
			replacement = append(replacement, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: field}}})
		} else {
			replacement = append(replacement, quoted(field))
		}
	}
	return replacement, true
}

func isList(subscript string) bool { return subscript == "@" || subscript == "*" }

func expandsList(param *syntax.ParamExp) bool {
	index, _ := param.Index.(*syntax.Word)
	return param.Param != nil && isList(param.Param.Value) || index != nil && isList(index.Lit())
}

// usesQuotedOperand reports whether an expansion such as ${name:-"word"} has quotes in its word, and comes to that word.
func (sh *shell) usesQuotedOperand(param *syntax.ParamExp) bool {
	return hasOperand(param) && slices.ContainsFunc(param.Exp.Word.Parts, isQuoted) &&
		strings.ContainsAny(param.Exp.Op.String(), "-+") && sh.usesOperand(param)
}

func (sh *shell) usesOperand(param *syntax.ParamExp) bool {
	op, probe := param.Exp.Op.String(), *param
	probe.Exp = &syntax.Expansion{Op: syntax.AlternateUnset, Word: quoted("set")}
	if strings.HasPrefix(op, ":") {
		probe.Exp.Op = syntax.AlternateUnsetOrNull
	}
	return (sh.literal(&probe) != "") == strings.HasSuffix(op, "+")
}

func isQuoted(part syntax.WordPart) bool {
	switch part.(type) {
	case *syntax.SglQuoted, *syntax.DblQuoted:
		return true
	}
	return false
}

// spliceOperand puts an operand in the place of its expansion, making separate words at its unquoted blanks.
func spliceOperand(before []syntax.WordPart, operand *syntax.Word, after []syntax.WordPart) []*syntax.Word {
	words := []*syntax.Word{{Parts: slices.Clone(before)}}
	add := func(part syntax.WordPart) {
		last := words[len(words)-1]
		last.Parts = append(last.Parts, part)
	}
	for _, part := range operand.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			add(part)
			continue
		}
		for i, piece := range strings.Split(lit.Value, " ") {
			if i > 0 {
				words = append(words, &syntax.Word{})
			}
			if piece != "" {
				add(&syntax.Lit{Value: piece})
			}
		}
	}
	for _, part := range after {
		add(part)
	}
	return slices.DeleteFunc(words, func(word *syntax.Word) bool { return len(word.Parts) == 0 })
}
