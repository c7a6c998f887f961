package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/glob"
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
	if _, ok := sh.evaluate(&syntax.CallExpr{Assigns: []*syntax.Assign{assign}}); !ok {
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

// patternText expands a word to a pattern, in which quote makes the quoted parts stand for themselves.
func (sh *shell) patternText(word *syntax.Word, quote func(string) string) string {
	var text strings.Builder
	for i, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if i == 0 && strings.HasPrefix(part.Value, "~/") {
				text.WriteString(quote(sh.variable("HOME")) + part.Value[1:])
			} else {
				text.WriteString(part.Value)
			}
		case *syntax.SglQuoted, *syntax.DblQuoted:
			text.WriteString(quote(sh.literal(part)))
		default:
			text.WriteString(sh.literal(part))
		}
	}
	return text.String()
}

func quotePattern(text string) string { return escapeAny(text, `*?[\(`) }

// matches reports whether text matches a word as a shell pattern.
func (sh *shell) matches(word *syntax.Word, text string) bool {
	shape := sh.patternText(word, quotePattern)
	if sh.has(noCaseMatch) {
		shape, text = strings.ToLower(shape), strings.ToLower(text)
	}
	if !strings.Contains(shape, "(") {
		return glob.Compile(shape)(text)
	}
	extended := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: shape}}}
	status, ok := sh.run(&syntax.TestClause{X: &syntax.BinaryTest{Op: syntax.TsMatch, X: quoted(text), Y: extended}})
	if !ok {
		sh.abandon()
	}
	return status == 0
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
	if len(word.Parts) != 1 {
		return nil, false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.ParamExp:
		if sh.usesQuotedOperand(part) {
			return sh.prepareFields(splitAtBlanks(part.Exp.Word)), true
		}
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
	for _, field := range expand.ReadFields(&expand.Config{Env: sh.vars}, sh.literal(word.Parts...), -1, true) {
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
	if param.Exp == nil || param.Exp.Word == nil || !slices.ContainsFunc(param.Exp.Word.Parts, isQuoted) {
		return false
	}
	probe := *param
	probe.Exp = &syntax.Expansion{Word: quoted("set")}
	switch op := param.Exp.Op; op {
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		probe.Exp.Op = op
		return sh.literal(&probe) != ""
	case syntax.DefaultUnset:
		probe.Exp.Op = syntax.AlternateUnset
	case syntax.DefaultUnsetOrNull:
		probe.Exp.Op = syntax.AlternateUnsetOrNull
	default:
		return false
	}
	return sh.literal(&probe) == ""
}

func isQuoted(part syntax.WordPart) bool {
	switch part.(type) {
	case *syntax.SglQuoted, *syntax.DblQuoted:
		return true
	}
	return false
}

// splitAtBlanks makes separate words of an operand that has unquoted blanks.
func splitAtBlanks(operand *syntax.Word) []*syntax.Word {
	words := []*syntax.Word{{}}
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
	return slices.DeleteFunc(words, func(word *syntax.Word) bool { return len(word.Parts) == 0 })
}
