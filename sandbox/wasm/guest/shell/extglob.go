package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// Interp takes the operators of extglob literally in ${name##+(0)} and its like, so those are expanded here.

var trimOperators = []syntax.ParExpOperator{syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix}

func patternOf(param *syntax.ParamExp) *syntax.Word {
	if param.Repl != nil {
		return param.Repl.Orig
	} else if param.Exp != nil && slices.Contains(trimOperators, param.Exp.Op) {
		return param.Exp.Word
	}
	return nil
}

func mayBeExtended(param *syntax.ParamExp) bool {
	word := patternOf(param)
	return word != nil && !expandsList(param) && slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			return false
		}
		before, _, opens := strings.Cut(lit.Value, "(")
		return opens && strings.TrimRight(before, "?*+@!") != before
	})
}

func (sh *shell) expandExtended(param *syntax.ParamExp) string {
	if !sh.has(extGlob) {
		return sh.literal(param)
	}
	value := sh.literal(&syntax.ParamExp{Excl: param.Excl, Param: param.Param, Index: param.Index})
	re, err := extendedRegexp(param, sh.patternText(patternOf(param), quotePattern))
	if err != nil {
		sh.warnf("%v", err)
		sh.abandon()
		return ""
	}
	if param.Repl == nil {
		return trim(value, param.Exp.Op, re)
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

func extendedRegexp(param *syntax.ParamExp, shape string) (*regexp.Regexp, error) {
	start, end := "", ""
	switch {
	case param.Repl == nil:
		start, end = "^", "$"
	case !param.Repl.All && strings.HasPrefix(shape, "#"):
		start, shape = "^", shape[1:]
	case !param.Repl.All && strings.HasPrefix(shape, "%"):
		end, shape = "$", shape[1:]
	}
	expr, err := pattern.Regexp(shape, pattern.ExtendedOperators)
	if err != nil {
		return nil, err
	}
	re, err := regexp.Compile(start + "(?:" + expr + ")" + end)
	if err == nil {
		re.Longest()
	}
	return re, err
}

// trim removes the shortest or longest prefix or suffix that whole matches.
func trim(value string, op syntax.ParExpOperator, whole *regexp.Regexp) string {
	isPrefix := op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix
	for cut := range len(value) + 1 {
		if op == syntax.RemLargePrefix || op == syntax.RemSmallSuffix {
			cut = len(value) - cut
		}
		if isPrefix && whole.MatchString(value[:cut]) {
			return value[cut:]
		} else if !isPrefix && whole.MatchString(value[cut:]) {
			return value[:cut]
		}
	}
	return value
}
