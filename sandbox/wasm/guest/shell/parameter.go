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
		return sh.countCharacters(p.text)
	} else if p.at.subscripted {
		return p.variable.count()
	}
	return len(sh.args)
}

// A countedText spares a loop over the characters of a text from counting them each time round.
type countedText struct {
	text       string
	characters int
}

func (sh *shell) countCharacters(text string) int {
	if text != sh.lastCount.text {
		sh.lastCount = countedText{text, utf8.RuneCountInString(text)}
	}
	return sh.lastCount.characters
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
	count := sh.countCharacters(text)
	start, length := sh.bounds(exp, int64(count), false)
	if count == len(text) {
		return text[start : start+length]
	}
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
	if exp.Slice != nil && p.variable.is(indexed) {
		return p.variable.slice(sh.bounds(exp, p.variable.end(), true))
	}
	values := sh.valuesOf(p)
	switch {
	case exp.Slice != nil:
		if !p.at.subscripted {
			values = slices.Concat([]string{sh.name}, values)
		}
		start, length := sh.bounds(exp, int64(len(values)), true)
		return values[start : start+length]
	case exp.Repl != nil || exp.Exp != nil:
		edit := sh.editor(exp, p)
		values = slices.Clone(values)
		size := 0
		for i, value := range values {
			values[i] = edit(value)
			if size += len(values[i]); size > maxText {
				sh.check(errTooLong)
				return nil
			}
		}
	}
	return values
}
