package shell

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/proc"
)

const defaultPath = "/usr/local/bin:/usr/bin:/bin"

func (sh *shell) lookup(name string) expand.Variable {
	_, variable := sh.vars.Get(name).Resolve(sh.vars)
	return variable
}

func (sh *shell) variable(name string) string { return sh.lookup(name).String() }

// variableNames lists in order the variables for which keep is true.
func (sh *shell) variableNames(keep func(expand.Variable) bool) []string {
	var names []string
	for name, variable := range sh.vars.Each {
		if keep(variable) && !strings.HasPrefix(name, hiddenPrefix) && !strings.Contains(name, " ") && keep(sh.vars.Get(name)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// environ returns the environment for a program.
func (sh *shell) environ() []string {
	pairs := sh.variableNames(func(v expand.Variable) bool { return v.Exported && v.Set && v.Kind == expand.String })
	for i, name := range pairs {
		pairs[i] = name + "=" + sh.vars.Get(name).Str
	}
	for _, name := range slices.Sorted(maps.Keys(sh.functions)) {
		if f := sh.functions[name]; f.exported {
			pairs = append(pairs, functionPrefix+name+functionSuffix+"=() "+f.text())
		}
	}
	return pairs
}

func scalarAssignment(name, value string) *syntax.Assign {
	return &syntax.Assign{Name: &syntax.Lit{Value: name}, Value: quoted(value)}
}

func arrayAssignment(name string, values []string) *syntax.Assign {
	array := &syntax.ArrayExpr{Elems: make([]*syntax.ArrayElem, len(values))}
	for i, value := range values {
		array.Elems[i] = &syntax.ArrayElem{Value: quoted(value)}
	}
	return &syntax.Assign{Name: &syntax.Lit{Value: name}, Array: array}
}

func cutSubscript(target string) (name, subscript string, ok bool) {
	name, subscript, ok = strings.Cut(target, "[")
	if !ok || !strings.HasSuffix(subscript, "]") {
		return target, "", false
	}
	return name, strings.TrimSuffix(subscript, "]"), true
}

// assignmentTo is scalarAssignment for a target that a script gave as text, such as a[1].
func assignmentTo(target, value string) (*syntax.Assign, error) {
	name, subscript, indexed := cutSubscript(target)
	if !syntax.ValidName(name) {
		return nil, fmt.Errorf("`%s': not a valid identifier", target)
	}
	assign := scalarAssignment(name, value)
	if indexed {
		assign.Index = quoted(subscript)
	}
	return assign, nil
}

// store makes assignments for a builtin. An error has been printed.
func (sh *shell) store(assigns ...*syntax.Assign) error {
	if _, ok := sh.run(&syntax.CallExpr{Assigns: assigns}); !ok {
		return proc.Exit(1)
	}
	return nil
}

// setOwn sets one of the shell's own variables, which a script has no cause to make read-only.
func (sh *shell) setOwn(assign *syntax.Assign) { _ = sh.store(assign) }

// assign sets a variable or an element of an array.
func (sh *shell) assign(target, value string) error {
	assign, err := assignmentTo(target, value)
	if err != nil {
		return err
	}
	return sh.store(sh.prepareAssignment(assign))
}

func (sh *shell) assignArray(name string, values []string) error {
	if !syntax.ValidName(name) {
		return fmt.Errorf("`%s': not a valid identifier", name)
	}
	return sh.store(arrayAssignment(name, values))
}

// prepareAssignment applies the attributes that interp lacks, and prepareFields.
func (sh *shell) prepareAssignment(assign *syntax.Assign) *syntax.Assign {
	if assign.Array != nil {
		return sh.prepareArray(assign)
	}
	attribute := sh.attributes[assign.Name.Value]
	if attribute == 0 || assign.Naked {
		return assign
	}
	prepared, value := *assign, ""
	if assign.Value != nil {
		value = sh.literal(assign.Value.Parts...)
	}
	switch attribute {
	case 'l':
		value = strings.ToLower(value)
	case 'u':
		value = strings.ToUpper(value)
	default:
		n := sh.arithmetic(value)
		if assign.Append {
			old := &syntax.ParamExp{Param: assign.Name, Index: assign.Index, Exp: &syntax.Expansion{Op: syntax.DefaultUnset}}
			n += sh.arithmetic(sh.literal(old))
		}
		value, prepared.Append = strconv.FormatInt(n, 10), false
	}
	prepared.Value = quoted(value)
	return &prepared
}

func (sh *shell) prepareArray(assign *syntax.Assign) *syntax.Assign {
	prepared := *assign
	prepared.Array = &syntax.ArrayExpr{}
	for _, element := range assign.Array.Elems {
		if element.Index != nil {
			prepared.Array.Elems = append(prepared.Array.Elems, element)
			continue
		}
		for _, word := range sh.prepareFields([]*syntax.Word{element.Value}) {
			prepared.Array.Elems = append(prepared.Array.Elems, &syntax.ArrayElem{Value: word})
		}
	}
	return &prepared
}

// isSet is the test -v.
func (sh *shell) isSet(target string) bool {
	name, subscript, indexed := cutSubscript(target)
	if name == "" {
		return false
	}
	param := &syntax.ParamExp{Param: &syntax.Lit{Value: name}, Exp: &syntax.Expansion{Op: syntax.AlternateUnset, Word: quoted("set")}}
	if isList(subscript) {
		param.Index = &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: subscript}}}
	} else if indexed {
		param.Index = quoted(subscript)
	}
	return sh.literal(param) != ""
}

func (sh *shell) unset(args []string) error {
	opts, err := parseFlags("f v n", args)
	if err != nil {
		return err
	}
	command := []string{"unset", "-v", "--"}
	if opts.Has("n") {
		command[1] = "-n"
	}
	for _, target := range opts.Operands {
		name, subscript, indexed := cutSubscript(target)
		if indexed && strings.ContainsAny(subscript, `$"'`) { // as in unset 'map[$key]'
			target = name + "[" + sh.expandText(subscript) + "]"
		}
		if opts.Has("f") || len(opts.List) == 0 && !sh.vars.Get(name).Declared() {
			sh.functions = without(sh.functions, target)
		} else {
			sh.attributes = without(sh.attributes, target)
			command = append(command, target)
		}
	}
	return sh.delegate(command...)
}

// expandText expands text as a word of the script, if it is one.
func (sh *shell) expandText(text string) string {
	s := parse(": " + text)
	if len(s.stmts) != 1 {
		return text
	}
	command, ok := s.stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(command.Args) != 2 {
		return text
	}
	outer := sh.script
	sh.script = s
	defer func() { sh.script = outer }()
	return sh.literal(command.Args[1].Parts...)
}
