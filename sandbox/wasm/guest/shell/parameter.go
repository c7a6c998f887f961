package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// A parameter is what an expansion refers to, before any operator.
type parameter struct {
	at       place
	variable *variable // nil for positional parameters
	text     string    // unless at is a list
	isSet    bool
}

func isDigits(text string) bool {
	return text != "" && text[0] <= '9' && strings.Trim(text, "0123456789") == ""
}

func (sh *shell) parameter(at place) (p parameter) {
	switch {
	case at.name == "@" || at.name == "*":
		return parameter{at: place{name: at.name, key: at.name, isList: true}, isSet: len(sh.args) > 0}
	case at.name != "0" && isDigits(at.name):
		if n, _ := strconv.Atoi(at.name); 0 < n && n <= len(sh.args) {
			p.text, p.isSet = sh.args[n-1], true
		}
		p.at = at
	default:
		if p.at, p.variable = sh.resolve(at); p.at.isList {
			p.isSet = p.variable.count() > 0
		} else {
			p.text, p.isSet = p.variable.get(p.at)
		}
	}
	return p
}

// indirect returns the parameter that another names.
func (sh *shell) indirect(name string, p parameter) parameter {
	if v := sh.vars[name]; v.is(nameRef) {
		return parameter{text: v.text, isSet: v.assigned}
	}
	at, err := sh.parsePlace(p.text)
	if !p.isSet && !isDigits(name) {
		sh.failf("%s: invalid indirect expansion", name)
	} else if p.isSet && err != nil && !isDigits(p.text) && (len(p.text) != 1 || !strings.ContainsAny(p.text, "@*#?-$!")) {
		sh.failf("%s: invalid variable name", p.text)
	}
	return sh.parameter(at)
}

func (sh *shell) valuesOf(p parameter) []string {
	if !p.at.subscripted {
		return sh.args
	}
	return p.variable.values()
}

func (e *expander) parameter(exp *syntax.ParamExp, q quoting) {
	sh := e.sh
	switch {
	case exp.Param == nil:
		sh.failf("bad substitution")
		return
	case exp.Short && exp.Index != nil:
		e.arithmeticElement(exp)
		return
	case exp.Names != 0:
		e.addList(withPrefix(sh.names((*variable).isAssigned), exp.Param.Value), exp.Names == syntax.NamesPrefix, q)
		return
	}
	p := sh.parameter(sh.placeOf(exp.Param.Value, exp.Index))
	if exp.Excl && p.at.isList {
		e.addList(p.variable.keys(), p.at.key == "*", q)
		return
	} else if exp.Excl {
		p = sh.indirect(exp.Param.Value, p)
	}
	switch {
	case exp.Exp != nil && strings.ContainsAny(exp.Exp.Op.String(), "-+=?"):
		e.alternative(exp.Exp, p, q)
	case !p.isSet && sh.has(noUnset) && !p.at.isList && (!exp.Length || !p.at.subscripted):
		sh.fatalf("%s: unbound variable", p.describe())
	case exp.Length:
		e.addValue(strconv.Itoa(sh.lengthOf(p)), q)
	case p.at.isList:
		e.addList(sh.editList(exp, p), p.at.key == "*", q)
	case exp.Slice != nil && p.isSet:
		e.addValue(sh.substring(exp, p.text), q)
	case exp.Repl != nil && p.isSet, exp.Exp != nil && (p.isSet || p.variable != nil && exp.Exp.Op == syntax.OtherParamOps):
		e.addValue(sh.editor(exp, p)(p.text), q)
	default:
		e.addValue(p.text, q)
	}
}

func (p parameter) describe() string {
	if p.at.subscripted {
		return p.at.name + "[" + p.at.key + "]"
	} else if !startsName(p.at.name) {
		return "$" + p.at.name
	}
	return p.at.name
}

func (sh *shell) lengthOf(p parameter) int {
	if !p.at.isList {
		return utf8.RuneCountInString(p.text)
	} else if p.at.subscripted {
		return p.variable.count()
	}
	return len(sh.args)
}

// alternative expands ${name:-word} and its like.
func (e *expander) alternative(exp *syntax.Expansion, p parameter, q quoting) {
	sh := e.sh
	var values []string
	if p.at.isList {
		values = sh.valuesOf(p)
		p.text = strings.Join(values, " ")
	}
	op, testsNull := strings.CutPrefix(exp.Op.String(), ":")
	missing := !p.isSet || testsNull && p.text == ""
	switch {
	case missing == (op == "+") && p.at.isList:
		e.addList(values, p.at.key == "*", q)
	case missing == (op == "+"):
		e.addValue(p.text, q)
	case op == "?":
		fallback := []string{"parameter null or not set", "parameter not set"}[statusOf(testsNull)]
		sh.fatalf("%s: %s", p.at.name, cmp.Or(sh.literal(exp.Word), fallback))
	case op == "=" && !startsName(p.at.name):
		sh.failf("$%s: cannot assign in this way", p.at.name)
	case op == "=":
		value := sh.literal(exp.Word)
		sh.check(sh.store(p.at, sh.vars[p.at.name], value, false))
		e.addValue(value, q)
	default:
		if e.addValue("", q); exp.Word != nil {
			e.operands++
			e.parts(exp.Word.Parts, max(q, inOperand))
			e.operands--
		}
	}
}

// bounds evaluates ${name:offset:length} for a value with size items. A list has no end to count back from.
func (sh *shell) bounds(exp *syntax.ParamExp, size int64, isList bool) (start, length int64) {
	if start = sh.evaluate(exp.Slice.Offset); start < 0 {
		start += size
	}
	if start < 0 || start > size {
		return size, 0
	}
	if exp.Slice.Length == nil {
		return start, size - start
	}
	if length = sh.evaluate(exp.Slice.Length); length < 0 && (isList || size+length < start) {
		sh.failf("%d: substring expression < 0", length)
		return size, 0
	} else if length < 0 {
		length += size - start
	}
	return start, min(length, size-start)
}

func (sh *shell) substring(exp *syntax.ParamExp, text string) string {
	start, length := sh.bounds(exp, int64(utf8.RuneCountInString(text)), false)
	text = skipCharacters(text, start)
	return text[:len(text)-len(skipCharacters(text, length))]
}

func skipCharacters(text string, count int64) string {
	for offset := range text {
		if count--; count < 0 {
			return text[offset:]
		}
	}
	return ""
}

func (sh *shell) editList(exp *syntax.ParamExp, p parameter) []string {
	values := sh.valuesOf(p)
	switch {
	case exp.Slice != nil && p.variable.is(indexed):
		start, length := sh.bounds(exp, p.variable.end(), true)
		first, _ := p.variable.find(start)
		values = values[min(first, len(values)):]
		return values[:min(int(length), len(values))]
	case exp.Slice != nil:
		if !p.at.subscripted {
			values = slices.Concat([]string{sh.name}, values)
		}
		start, length := sh.bounds(exp, int64(len(values)), true)
		return values[start : start+length]
	case exp.Repl != nil || exp.Exp != nil:
		edit := sh.editor(exp, p)
		values = slices.Clone(values)
		for i, value := range values {
			values[i] = edit(value)
		}
	}
	return values
}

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
