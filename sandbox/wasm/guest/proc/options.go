package proc

import (
	"fmt"
	"slices"
	"strings"
)

// An Option is one flag of a command line, under the first name that its spec gives it.
type Option struct{ Name, Value string }

// Options are a parsed command line.
type Options struct {
	List     []Option // in the order given
	Operands []string
}

// Has reports whether any of the named options was given.
func (o Options) Has(names ...string) bool { return o.Last(names...) != "" }

// Last returns whichever of the named options came last, or "".
func (o Options) Last(names ...string) string {
	for _, option := range slices.Backward(o.List) {
		if slices.Contains(names, option.Name) {
			return option.Name
		}
	}
	return ""
}

// Values returns the argument of each use of an option.
func (o Options) Values(name string) []string {
	var values []string
	for _, option := range o.List {
		if option.Name == name {
			values = append(values, option.Value)
		}
	}
	return values
}

// Value returns the argument of an option's last use, or fallback.
func (o Options) Value(name, fallback string) string {
	if values := o.Values(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return fallback
}

// Parse is [ParseOptions] on the process's arguments. It answers --help by listing the options of spec.
func (p *Proc) Parse(spec string) (Options, error) {
	if len(p.Args) == 2 && p.Args[1] == "--help" {
		p.Stdout.Printf("Usage: %s [OPTION]... [ARGUMENT]...\nOptions:\n", p.Name())
		for entry := range strings.FieldsSeq(strings.TrimPrefix(spec, "+")) {
			names, takes := splitEntry(entry)
			for name := range strings.SplitSeq(names, "|") {
				p.Stdout.Print(" ", "--"[:min(len(name), 2)], name)
			}
			p.Stdout.Print([]string{"\n", " VALUE\n", "[=VALUE]\n"}[takes])
		}
		return Options{}, Exit(0)
	}
	return ParseOptions(spec, p.Args[1:])
}

// ParseOptions parses args as getopt_long does. The spec lists options, each as its names joined by "|"
// and followed by ":" if it takes an argument or "::" if it may: "n|lines: q|quiet|silent color::".
// Options may follow operands unless the spec starts with "+". One that is not listed is an error.
func ParseOptions(spec string, args []string) (Options, error) {
	spec, ordered := strings.CutPrefix(spec, "+")
	parser := optionParser{spec: spec, rest: args}
	for len(parser.rest) > 0 {
		arg := parser.next()
		var err error
		switch isOperand := len(arg) < 2 || arg[0] != '-'; {
		case arg == "--":
			parser.Operands, parser.rest = append(parser.Operands, parser.rest...), nil
		case isOperand && ordered:
			parser.Operands, parser.rest = append([]string{arg}, parser.rest...), nil
		case isOperand:
			parser.Operands = append(parser.Operands, arg)
		case arg[1] == '-':
			err = parser.long(arg[2:])
		default:
			err = parser.shorts(arg[1:])
		}
		if err != nil {
			return Options{}, err
		}
	}
	return parser.Options, nil
}

// Whether an option takes an argument, by its count of colons.
const (
	takesNone = iota
	takesOne
	takesOptional
)

type optionParser struct {
	Options
	spec string
	rest []string
}

func (o *optionParser) next() string {
	arg := o.rest[0]
	o.rest = o.rest[1:]
	return arg
}

func splitEntry(entry string) (names string, takes int) {
	names = strings.TrimRight(entry, ":")
	return names, len(entry) - len(names)
}

func (o *optionParser) lookup(given string) (name string, takes int, ok bool) {
	for entry := range strings.FieldsSeq(o.spec) {
		names, takes := splitEntry(entry)
		for alias := range strings.SplitSeq(names, "|") {
			if alias == given {
				name, _, _ = strings.Cut(names, "|")
				return name, takes, true
			}
		}
	}
	return "", 0, false
}

func (o *optionParser) long(arg string) error {
	given, value, hasValue := strings.Cut(arg, "=")
	name, takes, ok := o.lookup(given)
	switch {
	case !ok || len(given) < 2:
		return fmt.Errorf("unrecognized option '--%s'", arg)
	case takes == takesNone && hasValue:
		return fmt.Errorf("option '--%s' doesn't allow an argument", given)
	case takes == takesOne && !hasValue:
		if len(o.rest) == 0 {
			return fmt.Errorf("option '--%s' requires an argument", given)
		}
		value = o.next()
	}
	o.List = append(o.List, Option{name, value})
	return nil
}

func (o *optionParser) shorts(letters string) error {
	for letters != "" {
		given, value := letters[:1], ""
		letters = letters[1:]
		name, takes, ok := o.lookup(given)
		switch {
		case !ok:
			return fmt.Errorf("invalid option -- '%s'", given)
		case takes == takesNone:
		case letters != "" || takes == takesOptional:
			value, letters = letters, ""
		case len(o.rest) == 0:
			return fmt.Errorf("option requires an argument -- '%s'", given)
		default:
			value = o.next()
		}
		o.List = append(o.List, Option{name, value})
	}
	return nil
}
