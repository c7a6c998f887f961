package shell

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/proc"
)

// declareAs is declare, export or their like when the parser did not see it, as after `command`.
func declareAs(variant string) builtin {
	return func(sh *shell, args []string) error {
		clause := &syntax.DeclClause{Variant: &syntax.Lit{Value: variant}}
		for _, arg := range args {
			clause.Args = append(clause.Args, &syntax.Assign{Naked: true, Value: quoted(arg)})
		}
		return sh.declare(clause)
	}
}

// declare handles functions, listings and the attributes i, l and u, and leaves the rest to interp.
func (sh *shell) declare(clause *syntax.DeclClause) error {
	variant := clause.Variant.Value
	flags, assigns, err := sh.declarationArguments(clause.Args)
	names := make([]string, len(assigns))
	for i, assign := range assigns {
		names[i] = assign.Name.Value
	}
	switch {
	case err != nil || sh.jump != noJump:
		return err
	case variant == "export" && strings.Contains(flags, "n"):
		return sh.unexport(names)
	case variant == "export":
		flags += "x"
	case variant == "readonly":
		flags += "r"
	}
	switch {
	case strings.ContainsAny(flags, "fF"):
		return sh.declareFunctions(flags, names)
	case strings.Contains(flags, "p") || len(names) == 0:
		return sh.printDeclarations(flags, names)
	}
	prepared := &syntax.DeclClause{Variant: clause.Variant, Assigns: clause.Assigns}
	var attribute byte
	for _, flag := range flags {
		if strings.ContainsRune("ilu", flag) {
			attribute = byte(flag)
		} else {
			prepared.Args = append(prepared.Args, &syntax.Assign{Naked: true, Value: quoted("-" + string(flag))})
		}
	}
	for _, assign := range assigns {
		if attribute != 0 {
			sh.attributes = with(sh.attributes, assign.Name.Value, attribute)
		} else if variant == "local" {
			sh.attributes = without(sh.attributes, assign.Name.Value)
		}
		if len(assigns) > 1 && assign.Value != nil { // bash expands them all before it assigns the first
			expanded := *assign
			expanded.Value = quoted(sh.literal(assign.Value.Parts...))
			assign = &expanded
		}
		prepared.Args = append(prepared.Args, sh.prepareAssignment(assign))
	}
	if sh.jump != noJump {
		return nil
	}
	status, _ := sh.evaluate(prepared)
	sh.traceAssignments(variant+" ", assigns)
	return proc.Exit(status)
}

// declarationArguments expands the arguments that the parser could not take for assignments.
func (sh *shell) declarationArguments(args []*syntax.Assign) (flags string, assigns []*syntax.Assign, err error) {
	for _, arg := range args {
		if arg.Name != nil {
			assigns = append(assigns, arg)
			continue
		}
		for _, field := range sh.fields(arg.Value) {
			if len(assigns) == 0 && len(field) > 1 && (field[0] == '-' || field[0] == '+') {
				if field[0] == '+' || strings.Trim(field, "-aAfFgilnprux") != "" {
					return "", nil, usagef("%s: unsupported option", field)
				}
				flags += strings.TrimLeft(field, "-")
				continue
			}
			target, value, hasValue := strings.Cut(field, "=")
			assign, err := assignmentTo(strings.TrimSuffix(target, "+"), value)
			if err != nil && !strings.ContainsAny(flags, "fF") {
				return "", nil, err
			}
			if strings.HasPrefix(value, "(") && strings.ContainsAny(flags, "aA") {
				return "", nil, usagef("%s: an array in quotes is not supported", target)
			}
			if err != nil || !hasValue {
				assign = &syntax.Assign{Naked: true, Name: &syntax.Lit{Value: target}}
			}
			assign.Append = strings.HasSuffix(target, "+")
			assigns = append(assigns, assign)
		}
	}
	return flags, assigns, nil
}

// unexport is export -n. Interp has no way to take the attribute off a variable, so it is made anew.
func (sh *shell) unexport(names []string) error {
	for _, name := range names {
		if old := sh.lookup(name); old.Exported && old.Set && old.Kind == expand.String {
			if err := cmp.Or(sh.delegate("unset", "-v", name), sh.assign(name, old.Str)); err != nil {
				return err
			}
		}
	}
	return nil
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

func (sh *shell) printDeclarations(flags string, names []string) (err error) {
	if len(names) == 0 {
		names = sh.variableNames(func(v expand.Variable) bool {
			return v.Declared() && strings.Trim(flags, "p"+v.Flags()) == ""
		})
	}
	for _, name := range names {
		variable := sh.vars.Get(name)
		if !variable.Declared() {
			sh.warnf("declare: %s: not found", name)
			err = proc.Exit(1)
			continue
		}
		letters := []byte(variable.Flags())
		if attribute := sh.attributes[name]; attribute != 0 {
			letters = append(letters, attribute)
		}
		slices.Sort(letters)
		if variable.Set {
			name += "=" + declaredValue(variable)
		}
		err = cmp.Or(sh.printf("declare -%s %s\n", cmp.Or(string(letters), "-"), name), err)
	}
	return err
}

func declaredValue(variable expand.Variable) string {
	var elements []string
	switch variable.Kind {
	case expand.Indexed:
		for i, value := range variable.List {
			if variable.Indexes != nil {
				i = variable.Indexes[i]
			}
			elements = append(elements, "["+strconv.Itoa(i)+"]="+doubleQuote(value))
		}
		return "(" + strings.Join(elements, " ") + ")"
	case expand.Associative:
		for _, key := range slices.Sorted(maps.Keys(variable.Map)) {
			value := variable.Map[key]
			if backslashQuote(key) != key {
				key = doubleQuote(key)
			}
			elements = append(elements, "["+key+"]="+doubleQuote(value)+" ")
		}
		return "(" + strings.Join(elements, "") + ")"
	}
	return doubleQuote(variable.Str)
}

// assignedValue is declaredValue as set shows it.
func assignedValue(variable expand.Variable) string {
	if variable.Kind != expand.String {
		return declaredValue(variable)
	}
	if variable.Str == "" {
		return ""
	}
	return quoteIfNeeded(variable.Str)
}
