package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// An option is a set of the flags of set and shopt.
type option uint32

const (
	allExport option = 1 << iota
	errExit
	errTrace
	funcTrace
	hashAll
	history
	histExpand
	monitor
	noClobber
	noExec
	noGlob
	noUnset
	pipeFail
	xTrace
	dotGlob
	expandAliases
	extGlob
	failGlob
	globStar
	inheritErrExit
	lastPipe
	noCaseGlob
	noCaseMatch
	nullGlob
	commandString // bash -c

	defaultOptions = hashAll
)

type namedOption struct {
	name   string
	letter byte
	option option
}

var (
	setOptions = []namedOption{
		{"allexport", 'a', allExport}, {"errexit", 'e', errExit}, {"errtrace", 'E', errTrace}, {"functrace", 'T', funcTrace},
		{"hashall", 'h', hashAll}, {"histexpand", 'H', histExpand}, {"history", 0, history}, {"monitor", 'm', monitor},
		{"noclobber", 'C', noClobber}, {"noexec", 'n', noExec}, {"noglob", 'f', noGlob}, {"nounset", 'u', noUnset},
		{"pipefail", 0, pipeFail}, {"xtrace", 'x', xTrace},
	}
	shoptOptions = []namedOption{
		{"dotglob", 0, dotGlob}, {"expand_aliases", 0, expandAliases}, {"extglob", 0, extGlob}, {"failglob", 0, failGlob},
		{"globstar", 0, globStar}, {"inherit_errexit", 0, inheritErrExit}, {"lastpipe", 0, lastPipe}, {"nocaseglob", 0, noCaseGlob},
		{"nocasematch", 0, noCaseMatch}, {"nullglob", 0, nullGlob},
	}
)

func (sh *shell) has(o option) bool { return sh.options&o != 0 }

func findOption(table []namedOption, name string) (namedOption, error) {
	if i := slices.IndexFunc(table, func(o namedOption) bool { return o.name == name }); i >= 0 {
		return table[i], nil
	}
	return namedOption{}, fmt.Errorf("%s: invalid or unsupported option name", name)
}

func (sh *shell) setOption(o namedOption, on bool) {
	if sh.options &^= o.option; on {
		sh.options |= o.option
	}
}

// optionLetters is $-.
func (sh *shell) optionLetters() string {
	var letters []byte
	for _, o := range setOptions {
		if o.letter != 0 && sh.has(o.option) {
			letters = append(letters, o.letter)
		}
	}
	return string(letters)
}

// parseOptions applies the options of set or bash, and returns which of the letters in extra were among them.
// The operands are nil if the positional parameters are to stay.
func (sh *shell) parseOptions(args []string, extra string) (operands []string, found string, err error) {
	for len(args) > 0 {
		arg := args[0]
		if arg == "--" || arg == "-" && len(args) > 1 {
			return args[1:], found, nil
		} else if !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+") {
			return args, found, nil
		}
		args = args[1:]
		for _, letter := range []byte(arg[1:]) {
			i := slices.IndexFunc(setOptions, func(o namedOption) bool { return o.letter == letter })
			switch {
			case i >= 0:
				sh.setOption(setOptions[i], arg[0] == '-')
			case strings.IndexByte(extra, letter) >= 0:
				found += string(letter)
			case letter != 'o':
				return nil, "", usagef("%c%c: invalid option", arg[0], letter)
			case len(args) == 0:
				return nil, found, sh.printOptions(setOptions, arg[0] == '+')
			default:
				o, err := findOption(setOptions, args[0])
				if err != nil {
					return nil, "", failure{2, err}
				}
				sh.setOption(o, arg[0] == '-')
				args = args[1:]
			}
		}
	}
	return nil, found, nil
}

func (sh *shell) printOptions(options []namedOption, asCommands bool) error {
	var listing []byte
	for _, o := range options {
		off := statusOf(sh.has(o.option))
		switch {
		case !asCommands:
			listing = fmt.Appendf(listing, "%-15s\t%s\n", o.name, []string{"on", "off"}[off])
		case slices.Contains(setOptions, o):
			listing = fmt.Appendf(listing, "set %co %s\n", "-+"[off], o.name)
		default:
			listing = fmt.Appendf(listing, "shopt -%c %s\n", "su"[off], o.name)
		}
	}
	return sh.write(listing)
}

func (sh *shell) set(args []string) error {
	if len(args) == 0 {
		return sh.printVariables()
	}
	operands, _, err := sh.parseOptions(args, "")
	if operands != nil {
		sh.args = operands
	}
	return err
}

func (sh *shell) printVariables() error {
	var listing []byte
	for _, name := range sh.names((*variable).isAssigned) {
		listing = fmt.Appendf(listing, "%s=%s\n", name, assignedValue(sh.vars[name]))
	}
	return sh.write(listing)
}

func (sh *shell) shopt(args []string) error {
	opts, err := parseFlags("s u q p o", args)
	if err != nil {
		return err
	}
	table := shoptOptions
	if opts.Has("o") {
		table = setOptions
	}
	if len(opts.Operands) == 0 {
		return sh.printOptions(table, opts.Has("p"))
	}
	for _, name := range opts.Operands {
		o, unknown := findOption(table, name)
		switch {
		case unknown != nil:
			return unknown
		case opts.Has("s", "u"):
			sh.setOption(o, opts.Has("s"))
			continue
		case !opts.Has("q"):
			err = cmp.Or(sh.printOptions([]namedOption{o}, opts.Has("p")), err)
		}
		if !sh.has(o.option) {
			err = proc.Exit(1)
		}
	}
	return err
}
