package jq

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

const spec = `r|raw-output j|join-output raw-output0 c|compact-output n|null-input s|slurp e|exit-status R|raw-input
	S|sort-keys a|ascii-output f|from-file M|monochrome-output tab indent: unbuffered V|version`

// arguments are a parsed command line.
type arguments struct {
	proc.Options
	named      []any // names and values in turn
	positional []any
}

// parseArguments takes out what getopt cannot express, and leaves it the rest.
func parseArguments(p *proc.Proc, o *order) (args arguments, err error) {
	var flags, operands []string
	var positionalFlag string
	args.positional = []any{}
	for rest, flagsEnded := p.Args[1:], false; len(rest) > 0; rest = rest[1:] {
		var v any
		switch arg := rest[0]; {
		case !flagsEnded && arg == "--":
			flagsEnded = true
		case flagsEnded || !isFlag(arg):
			if positionalFlag == "" || len(operands) == 0 {
				operands = append(operands, arg)
			} else {
				v, err = argumentValue(p, o, positionalFlag, arg)
				args.positional = append(args.positional, v)
			}
		case arg == "--args" || arg == "--jsonargs":
			positionalFlag = arg
		case slices.Contains([]string{"--arg", "--argjson", "--slurpfile", "--rawfile"}, arg):
			if len(rest) < 3 {
				return args, fmt.Errorf("%s takes two parameters (e.g. %[1]s name value)", arg)
			}
			v, err = argumentValue(p, o, arg, rest[2])
			args.named, rest = append(args.named, rest[1], v), rest[2:]
		case arg == "--indent" && len(rest) > 1:
			flags, rest = append(flags, rest[:2]...), rest[1:]
		default:
			flags = append(flags, arg)
		}
		if err != nil {
			return args, err
		}
	}
	p.Args = append(p.Args[:1:1], flags...)
	args.Options, err = p.Parse(spec)
	args.Operands = operands
	return args, err
}

// isFlag tells an option from a filter or a number that starts with a minus.
func isFlag(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && (arg[1] == '-' || 'a' <= arg[1]|0x20 && arg[1]|0x20 <= 'z')
}

func argumentValue(p *proc.Proc, o *order, flag, text string) (v any, err error) {
	if strings.HasSuffix(flag, "file") {
		data, err := p.ReadInput(text)
		if err != nil {
			return nil, fmt.Errorf("%s: could not open %w", flag, err)
		}
		text = string(data)
	}
	switch flag {
	case "--argjson", "--jsonargs":
		v, err = decodeOne(o, text)
	case "--slurpfile":
		v, err = decodeAll(o, text)
	default:
		v = text
	}
	if err != nil {
		return nil, fmt.Errorf("invalid JSON text passed to %s: %w", flag, err)
	}
	return v, nil
}
