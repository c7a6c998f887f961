package shell

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// editor returns what an operator does to each value.
func (sh *shell) editor(exp *syntax.ParamExp, p parameter) func(string) string {
	if exp.Repl != nil {
		return sh.replacer(sh.replacementOf(exp))
	}
	op, shape := exp.Exp.Op.String(), sh.escaped(exp.Exp.Word, patternCharacters)
	if op == "@" {
		return sh.transformer(shape, p)
	}
	if op[0] == '#' || op[0] == '%' {
		match := sh.matcher(shape, sh.has(extGlob))
		return func(text string) string { return trim(text, op, match) }
	}
	return sh.caseChanger(op, shape)
}

// replacementOf corrects the parser, which sees an empty pattern in ${name///} where bash sees a slash.
func (sh *shell) replacementOf(exp *syntax.ParamExp) *syntax.Replace {
	if _, rest, ok := strings.Cut(sh.script.text(exp), "///"); ok && exp.Repl.Orig == nil {
		if word := reparse(`${_//\/` + rest); word != nil {
			return word.Parts[0].(*syntax.ParamExp).Repl
		}
	}
	return exp.Repl
}

// caseChanger is ${name^^shape} and its like.
func (sh *shell) caseChanger(op, shape string) func(string) string {
	change, match := strings.ToUpper, sh.matcher(cmp.Or(shape, "*"), sh.has(extGlob))
	if op[0] == ',' {
		change = strings.ToLower
	}
	return func(text string) string {
		characters := strings.Split(text, "")
		for i, c := range characters {
			if (i == 0 || len(op) == 2) && utf8.ValidString(c) && match(c) {
				characters[i] = change(c)
			}
		}
		return strings.Join(characters, "")
	}
}

// transformer is ${name@op}.
func (sh *shell) transformer(op string, p parameter) func(string) string {
	switch {
	case op == "a" && p.variable != nil:
		return func(string) string { return p.variable.attributes.String() }
	case op == "a" || !p.isSet:
		return func(string) string { return "" }
	case op == "Q":
		return reusableQuote
	case op == "E":
		return dollarUnquote
	case op == "U", op == "u", op == "L":
		return sh.caseChanger(map[string]string{"U": "^^", "u": "^", "L": ",,"}[op], "")
	case op == "A" && p.variable != nil && p.variable.attributes == 0:
		return func(text string) string { return p.at.name + "=" + reusableQuote(text) }
	}
	sh.failf("${%s@%s}: not supported", p.at.name, op)
	return strings.Clone
}
