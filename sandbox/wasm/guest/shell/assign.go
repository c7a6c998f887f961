package shell

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/proc"
)

// A place is a variable or one of its elements.
type place struct {
	name        string
	key         string // the subscript, expanded
	index       int64  // its value, once resolved, unless the array is associative
	subscripted bool
	isList      bool // the subscript was written as @ or *
}

func (at place) tableKey() string {
	if at.subscripted {
		return at.key
	}
	return "0"
}

func isList(subscript string) bool { return subscript == "@" || subscript == "*" }

func (sh *shell) placeOf(name string, subscript syntax.ArithmExpr) place {
	if subscript == nil {
		return place{name: name}
	}
	word, _ := subscript.(*syntax.Word)
	return place{name: name, key: sh.expression(subscript), subscripted: true, isList: word != nil && isList(word.Lit())}
}

// parsePlace is placeOf for a target that a script gave as text, such as a[1].
func (sh *shell) parsePlace(target string) (place, error) {
	name, subscript, subscripted := strings.Cut(target, "[")
	subscript, closed := strings.CutSuffix(subscript, "]")
	if !syntax.ValidName(name) || subscripted != closed {
		return place{name: target}, fmt.Errorf("`%s': not a valid identifier", target)
	}
	return place{name: name, key: sh.expandText(subscript), subscripted: subscripted, isList: isList(subscript)}, nil
}

// resolve follows name references and evaluates the subscript.
func (sh *shell) resolve(at place) (place, *variable) {
	const maxReferences = 8
	v := sh.lookup(at.name)
	for hops := 0; v.is(nameRef) && v.assigned; hops++ {
		var target place
		if sh.nest(func() { target, _ = sh.parsePlace(v.text) }); hops == maxReferences {
			sh.failf("%s: circular name reference", at.name)
			return at, nil
		}
		if at.name = target.name; target.subscripted {
			at = target
		}
		v = sh.lookup(at.name)
	}
	if at.subscripted && !at.isList && !v.is(associative) {
		at.index = sh.arithmetic(at.key)
		if v = sh.lookup(at.name); at.index < 0 {
			at.index += v.end()
		}
	}
	return at, v
}

func (sh *shell) variable(name string) string {
	at, v := sh.resolve(place{name: name})
	value, _ := v.get(at)
	return value
}

// isSet is the test -v.
func (sh *shell) isSet(target string) bool {
	at, _ := sh.parsePlace(target)
	return sh.parameter(at).isSet
}

// An assignment has been expanded, but not yet made.
type assignment struct {
	place
	value    string
	elements []assignment // in parentheses
	isArray  bool
	appends  bool
	naked    bool // it only declares
}

func (sh *shell) expandAssignment(assign *syntax.Assign) assignment {
	a := assignment{appends: assign.Append, naked: assign.Naked, isArray: assign.Array != nil}
	if a.value, a.place = sh.assignedText(assign.Value), sh.placeOf(assign.Name.Value, assign.Index); !a.isArray {
		return a
	}
	for _, item := range assign.Array.Elems {
		if item.Index != nil {
			a.elements = append(a.elements, assignment{place: sh.placeOf("", item.Index), value: sh.assignedText(item.Value)})
			continue
		}
		for _, field := range sh.fields(item.Value) {
			a.elements = append(a.elements, assignment{value: field})
		}
	}
	return a
}

func readOnlyError(name string) error { return fmt.Errorf("%s: readonly variable", name) }

func (sh *shell) apply(a assignment) error {
	at, v := sh.resolve(a.place)
	switch {
	case sh.jump != noJump:
		return nil
	case v.is(readOnly):
		return readOnlyError(at.name)
	case !a.isArray:
		return sh.store(at, v, a.value, a.appends)
	}
	v = sh.writable(at.name)
	if v.makeArray(indexed); !a.appends {
		v.elements = nil
		clear(v.table)
	}
	v.assigned = true
	return sh.storeElements(at.name, v, a.elements)
}

func (sh *shell) storeElements(name string, v *variable, elements []assignment) error {
	for next := v.end(); len(elements) > 0; elements = elements[1:] {
		at, value := elements[0].place, elements[0].value
		switch at.name = name; {
		case at.subscripted:
			at, v = sh.resolve(at)
		case !v.is(associative):
			at.index = next
		case len(elements) > 1: // keys and values take turns
			elements = elements[1:]
			at.key, value = value, elements[0].value
		default:
			at.key, value = value, ""
		}
		at.subscripted, next = true, at.index+1
		if err := sh.store(at, v, value, false); err != nil {
			return err
		}
	}
	return nil
}

// store sets a place that has been resolved to v.
func (sh *shell) store(at place, v *variable, value string, appends bool) error {
	old := ""
	if appends {
		old, _ = v.get(at)
	}
	switch {
	case v.is(readOnly):
		return readOnlyError(at.name)
	case at.index < 0 || v.is(associative) && at.tableKey() == "" || at.isList && !v.is(associative):
		return fmt.Errorf("%s[%s]: bad array subscript", at.name, at.key)
	case len(old)+len(value) > maxText || v.count() > maxFields:
		return errTooLong
	case v.is(integer):
		value = strconv.FormatInt(sh.arithmetic(old)+sh.arithmetic(value), 10)
		old = ""
	case v.is(lowerCase):
		value = strings.ToLower(value)
	case v.is(upperCase):
		value = strings.ToUpper(value)
	}
	if sh.jump != noJump || sh.setSpecial(at.name, value) {
		return nil
	}
	v = sh.writable(at.name)
	if v.put(at, v.join(old, value)); sh.has(allExport) {
		v.attributes, sh.exports = v.attributes|exported, nil
	}
	return nil
}

// assign sets a variable or an element of an array for a builtin.
func (sh *shell) assign(target, value string) error {
	at, err := sh.parsePlace(target)
	if err != nil {
		return err
	}
	return sh.apply(assignment{place: at, value: value})
}

func (sh *shell) assignArray(name string, values []string) error {
	at, err := sh.parsePlace(name)
	if err == nil {
		err = sh.apply(assignment{place: at, isArray: true})
	}
	if at, v := sh.resolve(at); err == nil && v.is(indexed) {
		sh.writable(at.name).elements = array(values).elements
	} else if err == nil {
		err = fmt.Errorf("%s: not an indexed array", name)
	}
	return err
}

func (sh *shell) unset(args []string) error {
	opts, err := parseFlags("f v n", args)
	for _, target := range opts.Operands {
		at, invalid := sh.parsePlace(target)
		switch {
		case opts.Has("f") || len(opts.List) == 0 && sh.vars[at.name] == nil:
			sh.functions = without(sh.functions, target)
		case opts.Has("n"):
			sh.bind(at.name, nil)
		case sh.report("unset", cmp.Or(invalid, sh.unsetPlace(at))) != 0:
			err = proc.Exit(1)
		}
	}
	return err
}

func (sh *shell) unsetPlace(at place) error {
	switch at, v := sh.resolve(at); {
	case v == nil:
	case v.is(readOnly):
		return fmt.Errorf("%s: cannot unset: readonly variable", at.name)
	case at.subscripted && v.is(associative), at.subscripted && v.is(indexed) && !at.isList:
		sh.writable(at.name).remove(at)
	case at.index != 0:
	case v.depth > 0:
		sh.bind(at.name, &variable{depth: v.depth})
	default:
		sh.bind(at.name, nil)
	}
	return nil
}
