package shell

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/proc"
)

// A declaration is a command such as declare or export, with its arguments expanded.
type declaration struct {
	variant        string
	flags, removed string // the letters after - and +
	assignments    []assignment
}

// declareAs is declare, export or their like when the parser did not see it, as after `command`.
func declareAs(variant string) builtin {
	return func(sh *shell, args []string) error {
		d := &declaration{variant: variant}
		if err := sh.addArguments(d, args); err != nil {
			return err
		}
		return sh.runDeclaration(d)
	}
}

// declare expands all arguments before it assigns the first, as bash does.
func (sh *shell) declare(clause *syntax.DeclClause) error {
	d := &declaration{variant: clause.Variant.Value}
	for _, arg := range clause.Args {
		if arg.Name != nil {
			d.assignments = append(d.assignments, sh.expandAssignment(arg))
		} else if err := sh.addArguments(d, sh.fields(arg.Value)); err != nil {
			return err
		}
	}
	if sh.jump != noJump {
		return nil
	}
	return sh.runDeclaration(d)
}

// addArguments takes the arguments that the parser could not tell for assignments.
func (sh *shell) addArguments(d *declaration, args []string) error {
	for _, arg := range args {
		switch isOption := len(d.assignments) == 0 && len(arg) > 1 && (arg[0] == '-' || arg[0] == '+'); {
		case !isOption:
			a, err := sh.parseAssignment(arg, strings.ContainsAny(d.flags, "aA"))
			if err != nil && !strings.ContainsAny(d.flags, "fF") {
				return err
			}
			d.assignments = append(d.assignments, a)
		case strings.Trim(arg[1:], "-fFgp"+attributeLetters) != "" || arg[0] == '+' && strings.ContainsAny(arg, "aAfFr"):
			return usagef("%s: unsupported option", arg)
		case arg[0] == '+':
			d.removed += arg[1:]
		default:
			d.flags += strings.TrimLeft(arg, "-")
		}
	}
	return nil
}

func (sh *shell) parseAssignment(text string, isArray bool) (assignment, error) {
	target, value, hasValue := strings.Cut(text, "=")
	if isArray && strings.HasPrefix(value, "(") {
		if stmts, err := statements(text); err == nil && len(stmts) == 1 {
			if call, ok := stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Assigns) == 1 {
				return sh.expandAssignment(call.Assigns[0]), nil
			}
		}
		return assignment{}, fmt.Errorf("%s: syntax error in array", target)
	}
	target, appends := strings.CutSuffix(target, "+")
	at, err := sh.parsePlace(target)
	return assignment{place: at, value: value, appends: appends, naked: !hasValue}, err
}

func (d *declaration) names() (names []string) {
	for _, a := range d.assignments {
		names = append(names, a.name)
	}
	return names
}

func (sh *shell) runDeclaration(d *declaration) (err error) {
	switch {
	case d.variant == "export" && strings.Contains(d.flags, "n"):
		d.flags, d.removed = strings.ReplaceAll(d.flags, "n", ""), "x"
	case d.variant == "export":
		d.flags += "x"
	case d.variant == "readonly":
		d.flags += "r"
	case d.variant == "local" && sh.depth == 0:
		return errors.New("can only be used in a function")
	}
	switch {
	case strings.ContainsAny(d.flags, "fF"):
		return sh.declareFunctions(d.flags, d.names())
	case strings.Contains(d.flags, "p") || len(d.assignments) == 0:
		return sh.printDeclarations(attributesOf(d.flags), d.names())
	}
	for _, a := range d.assignments {
		if sh.report(d.variant, sh.declareVariable(d, a)) != 0 {
			err = proc.Exit(1)
		}
		sh.traceAssignment(d.variant+" ", a.name)
	}
	return err
}

func (sh *shell) declareVariable(d *declaration, a assignment) error {
	added, removed := attributesOf(d.flags), attributesOf(d.removed)
	switch old := sh.vars[a.name]; {
	case strings.Contains(d.flags, "g"):
		sh.swapGlobal(a.name)
		defer sh.swapGlobal(a.name)
	case sh.depth == 0 || d.variant == "export" || d.variant == "readonly" || old != nil && old.depth == sh.depth:
	case old.is(readOnly) && old.depth == 0:
		return readOnlyError(a.name)
	case old.is(exported):
		sh.shadow(a.name, exported)
	default:
		sh.shadow(a.name, 0)
	}
	if (added|removed)&nameRef == 0 {
		target, _ := sh.resolve(place{name: a.name})
		a.name = target.name
	}
	v := sh.writable(a.name)
	if kind := added & (indexed | associative); kind != 0 {
		if v.makeArray(kind); !v.is(kind) {
			return fmt.Errorf("%s: cannot convert between indexed and associative arrays", a.name)
		}
	}
	if added&(lowerCase|upperCase) != 0 {
		v.attributes &^= lowerCase | upperCase
	}
	if v.attributes = (v.attributes | added&^(readOnly|indexed|associative)) &^ removed; (added|removed)&exported != 0 {
		sh.exports = nil
	}
	var err error
	if !a.naked && added&nameRef != 0 {
		err = sh.store(a.place, v, a.value, false)
	} else if !a.naked {
		err = sh.apply(a)
	}
	if added&readOnly != 0 {
		sh.writable(a.name).attributes |= readOnly
	}
	return err
}

func (sh *shell) declareFunctions(flags string, names []string) (err error) {
	listing := len(names) == 0
	if listing {
		names = slices.Sorted(maps.Keys(sh.functions))
	}
	for _, name := range names {
		f, ok := sh.functions[name]
		switch {
		case !ok && strings.Contains(flags, "x"):
			sh.warnf("export: %s: not a function", name)
			err = proc.Exit(1)
		case !ok:
			err = proc.Exit(1)
		case strings.Contains(flags, "x") && !listing:
			f.exported = true
			sh.functions = with(sh.functions, name, f)
		case !strings.Contains(flags, "F"):
			err = cmp.Or(sh.printf("%s () \n%s\n", name, f.text()), err)
		case listing:
			err = sh.printf("declare -f %s\n", name)
		default:
			err = cmp.Or(sh.printf("%s\n", name), err)
		}
	}
	return err
}

func (sh *shell) printDeclarations(wanted attribute, names []string) (err error) {
	if len(names) == 0 {
		names = sh.names(func(v *variable) bool { return v.attributes&wanted == wanted })
	}
	for _, name := range names {
		v := sh.lookup(name)
		if v == nil {
			sh.warnf("declare: %s: not found", name)
			err = proc.Exit(1)
			continue
		}
		if v.assigned {
			name += "=" + declaredValue(v)
		}
		err = cmp.Or(sh.printf("declare -%s %s\n", cmp.Or(v.attributes.String(), "-"), name), err)
	}
	return err
}

func declaredValue(v *variable) string {
	if !v.is(indexed | associative) {
		return doubleQuote(v.text)
	}
	elements := v.values()
	for i, key := range v.keys() {
		if backslashQuote(key) != key {
			key = doubleQuote(key)
		}
		elements[i] = "[" + key + "]=" + doubleQuote(elements[i])
	}
	if v.is(associative) && len(elements) > 0 {
		elements = append(elements, "")
	}
	return "(" + strings.Join(elements, " ") + ")"
}

// assignedValue is declaredValue as set shows it.
func assignedValue(v *variable) string {
	if v.is(indexed | associative) {
		return declaredValue(v)
	} else if v == nil || v.text == "" {
		return ""
	}
	return quoteIfNeeded(v.text)
}
