package shell

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/glob"
)

// patternText expands a word to a pattern. The function quote makes text stand for itself, and bare translates
// unquoted text.
func (sh *shell) patternText(word *syntax.Word, quote, bare func(string) string) string {
	var text strings.Builder
	for i, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if i == 0 && strings.HasPrefix(part.Value, "~/") {
				text.WriteString(quote(sh.variable("HOME")) + bare(part.Value[1:]))
			} else {
				text.WriteString(bare(part.Value))
			}
		case *syntax.SglQuoted, *syntax.DblQuoted:
			text.WriteString(quote(sh.literal(part)))
		default:
			text.WriteString(sh.literal(part))
		}
	}
	return text.String()
}

func (sh *shell) shellPattern(word *syntax.Word) string {
	return sh.patternText(word, func(text string) string { return escapeAny(text, `*?[]\(`) }, func(text string) string { return text })
}

func quoteRegex(text string) string { return escapeAny(text, `\.[]()*+?{}|^$`) }

// regexPattern takes a backslash in the script as a quote, as bash does, so that \w is w unless a variable holds it.
func (sh *shell) regexPattern(word *syntax.Word) string {
	return sh.patternText(word, quoteRegex, func(text string) (translated string) {
		for {
			before, after, _ := strings.Cut(text, `\`)
			if after == "" {
				return translated + text
			}
			translated, text = translated+before+quoteRegex(after[:1]), after[1:]
		}
	})
}

// matches reports whether text matches a word as a shell pattern.
func (sh *shell) matches(word *syntax.Word, text string) bool {
	shape := sh.shellPattern(word)
	if sh.has(noCaseMatch) {
		shape, text = strings.ToLower(shape), strings.ToLower(text)
	}
	return sh.matcher(shape, true)(text)
}

func isExtended(shape string) bool {
	return strings.Contains(shape, "(") && slices.ContainsFunc([]string{"?(", "*(", "+(", "@(", "!("}, func(operator string) bool {
		return strings.Contains(shape, operator)
	})
}

// matcher leaves extglob to interp, which alone can match !(...).
func (sh *shell) matcher(shape string, extended bool) glob.Matcher {
	if !extended || !isExtended(shape) {
		return glob.Compile(shape)
	}
	sh.setOwn(scalarAssignment(scratchScalar.Value, shape)) // in a variable, its backslashes stay as they are
	word := &syntax.Word{Parts: []syntax.WordPart{&syntax.ParamExp{Param: scratchScalar}}}
	return func(text string) bool {
		status, ok := sh.run(&syntax.TestClause{X: &syntax.BinaryTest{Op: syntax.TsMatch, X: quoted(text), Y: word}})
		if !ok {
			sh.abandon()
		}
		return status == 0 || !ok
	}
}

// globExtended expands a word with an extglob operator, which interp does not take for a pattern by itself.
func (sh *shell) globExtended(word *syntax.Word) (names []*syntax.Word) {
	if !sh.has(extGlob) {
		sh.warnf("syntax error near unexpected token `('")
		sh.abandon()
		return nil
	}
	wide := &syntax.Word{Parts: slices.Clone(word.Parts)}
	for i, part := range wide.Parts {
		if isExtGlob(part) {
			wide.Parts[i] = &syntax.Lit{Value: "*"}
		}
	}
	candidates := sh.fields(wide)
	match := sh.matcher(sh.shellPattern(word), true)
	for _, name := range candidates {
		if _, err := sh.proc.Lstat(name); err == nil && match(name) {
			names = append(names, quoted(name))
		}
	}
	if names == nil && !sh.has(nullGlob) {
		return []*syntax.Word{quoted(sh.literal(word.Parts...))}
	}
	return names
}

func isExtGlob(part syntax.WordPart) bool {
	_, ok := part.(*syntax.ExtGlob)
	return ok
}

var trimOperators = []syntax.ParExpOperator{syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix}

func patternOf(param *syntax.ParamExp) *syntax.Word {
	if param.Repl != nil {
		return param.Repl.Orig
	} else if param.Exp != nil && slices.Contains(trimOperators, param.Exp.Op) {
		return param.Exp.Word
	}
	return nil
}

// needsEditing reports whether interp may get an expansion wrong. It misses extglob operators and \] in brackets,
// and ${name%pattern} stops at the first line that matches.
func needsEditing(param *syntax.ParamExp) bool {
	word := patternOf(param)
	if word == nil || expandsList(param) {
		return false
	}
	return param.Exp != nil && param.Exp.Op == syntax.RemSmallSuffix || slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && (isExtended(lit.Value) || strings.Contains(lit.Value, "[") && strings.Contains(lit.Value, `\`))
	})
}

// edit expands a parameter with a pattern to trim or replace.
func (sh *shell) edit(param *syntax.ParamExp) string {
	value := sh.literal(&syntax.ParamExp{Excl: param.Excl, Param: param.Param, Index: param.Index})
	shape := sh.shellPattern(patternOf(param))
	if param.Repl == nil {
		return trim(value, param.Exp.Op, sh.matcher(shape, sh.has(extGlob)))
	}
	re, err := replacementRegexp(shape, !param.Repl.All, sh.has(extGlob))
	if err != nil {
		sh.warnf("%v", err)
		sh.abandon()
		return ""
	}
	with := ""
	if param.Repl.With != nil {
		with = sh.literal(param.Repl.With.Parts...)
	}
	if param.Repl.All {
		return re.ReplaceAllLiteralString(value, with)
	} else if span := re.FindStringIndex(value); span != nil {
		return value[:span[0]] + with + value[span[1]:]
	}
	return value
}

func replacementRegexp(shape string, mayAnchor, extended bool) (*regexp.Regexp, error) {
	start, end, mode := "", "", pattern.Mode(0)
	if mayAnchor && strings.HasPrefix(shape, "#") {
		start, shape = "^", shape[1:]
	} else if mayAnchor && strings.HasPrefix(shape, "%") {
		end, shape = "$", shape[1:]
	}
	if extended {
		mode = pattern.ExtendedOperators
	}
	expr, err := pattern.Regexp(shape, mode)
	if err != nil {
		return nil, err
	}
	re, err := regexp.Compile(start + "(?:" + expr + ")" + end)
	if err == nil {
		re.Longest()
	}
	return re, err
}

// trim removes the shortest or longest prefix or suffix that matches.
func trim(value string, op syntax.ParExpOperator, match glob.Matcher) string {
	isPrefix := op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix
	for cut := range len(value) + 1 {
		if op == syntax.RemLargePrefix || op == syntax.RemSmallSuffix {
			cut = len(value) - cut
		}
		switch {
		case cut < len(value) && !utf8.RuneStart(value[cut]):
		case isPrefix && match(value[:cut]):
			return value[cut:]
		case !isPrefix && match(value[cut:]):
			return value[:cut]
		}
	}
	return value
}
