package shell

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/cformat"
	"skillslate/sandbox/wasm/guest/proc"
)

func (sh *shell) echo(args []string) error {
	newline, escapes := true, false
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		newline = newline && !strings.Contains(args[0], "n")
		if i := strings.LastIndexAny(args[0], "eE"); i >= 0 {
			escapes = args[0][i] == 'e'
		}
	}
	text := strings.Join(args, " ")
	if newline {
		text += "\n"
	}
	if escapes {
		unescaped, _ := cformat.AppendUnescaped(nil, text, cformat.Echo)
		return sh.write(unescaped)
	}
	return sh.write([]byte(text))
}

// errStop is \c in the argument of %b.
var errStop = proc.Exit(0)

// A formatter is one run of printf.
type formatter struct {
	shell  *shell
	args   []string
	out    []byte
	failed bool // an argument was not a number
}

func (sh *shell) printFormatted(args []string) error {
	opts, err := parseFlags("v:", args)
	if sh.isProgram && len(args) > 0 && args[0] != "--" {
		opts, err = proc.Options{Operands: args}, nil
	}
	if err != nil {
		return err
	} else if len(opts.Operands) == 0 {
		return usagef("usage: printf [-v var] format [arguments]")
	}
	f := formatter{shell: sh, args: opts.Operands[1:]}
	for {
		before := len(f.args)
		if err = f.pass(opts.Operands[0]); err != nil || len(f.args) == 0 || len(f.args) == before {
			break
		}
	}
	if f.failed {
		err = cmp.Or(err, error(proc.Exit(1)))
	}
	if opts.Has("v") {
		return cmp.Or(sh.assign(opts.Value("v", ""), string(f.out)), err)
	}
	return cmp.Or(sh.write(f.out), err)
}

// pass goes through the format once.
func (f *formatter) pass(format string) (err error) {
	for format != "" && err == nil {
		length := 1
		switch {
		case len(f.out) > 4*maxText:
			return errors.New("output is too large")
		case format[0] == '\\':
			f.out, length = cformat.AppendEscape(f.out, format, cformat.Format)
		case format[0] != '%':
			f.out = append(f.out, format[0])
		default:
			length, err = f.convert(format)
		}
		format = format[length:]
	}
	return err
}

// convert does the conversion at the start of format, and returns its length.
func (f *formatter) convert(format string) (length int, err error) {
	spec, length, err := cformat.Parse(format)
	if err == nil && spec.StarWidth {
		err = spec.SetWidth(f.integer(f.next(), false))
	}
	if err == nil && spec.StarPrecision {
		err = spec.SetPrecision(f.integer(f.next(), false))
	}
	if err != nil {
		return 0, err
	}
	switch spec.Verb {
	case '%':
		f.out = append(f.out, '%')
	case 's':
		f.out = spec.AppendString(f.out, f.next())
	case 'q':
		f.out = spec.AppendString(f.out, backslashQuote(f.next()))
	case 'c':
		f.out = spec.AppendString(f.out, (f.next() + "\x00")[:1])
	case 'b':
		text, stopped := cformat.AppendUnescaped(nil, f.next(), cformat.Argument)
		if f.out = spec.AppendString(f.out, string(text)); stopped {
			err = errStop
		}
	case 'd', 'i', 'u', 'o', 'x', 'X':
		f.out = spec.AppendInt(f.out, f.integer(f.next(), spec.Verb != 'd' && spec.Verb != 'i'))
	case 'f', 'F', 'e', 'E', 'g', 'G':
		f.appendReal(spec, f.next())
	case '(':
		layout, _, ok := strings.Cut(format[length:], ")T")
		if !ok {
			return 0, errors.New("`(': invalid time format specification")
		}
		return length + len(layout) + 2, f.appendTime(spec, layout)
	default:
		err = fmt.Errorf("`%c': invalid format character", spec.Verb)
	}
	return length, err
}

func (f *formatter) next() (arg string) {
	if len(f.args) > 0 {
		arg, f.args = f.args[0], f.args[1:]
	}
	return arg
}

// numberIn returns the longest start of arg that valid accepts, and complains if there is more. A quote stands for
// the code of the character after it.
func (f *formatter) numberIn(arg string, valid func(string) bool) string {
	if len(arg) > 1 && (arg[0] == '\'' || arg[0] == '"') {
		code, _ := utf8.DecodeRuneInString(arg[1:])
		return strconv.Itoa(int(code))
	}
	const longest = 400
	whole := strings.TrimLeft(arg, " \t\n")
	number, _, _ := strings.Cut(whole[:min(len(whole), longest)], "_") // Go alone allows underscores
	for number != "" && !valid(number) {
		number = number[:len(number)-1]
	}
	if number != whole {
		f.shell.warnf("printf: %s: invalid number", arg)
		f.failed = true
	}
	return cmp.Or(number, "0")
}

func (f *formatter) integer(arg string, unsigned bool) int64 {
	number := f.numberIn(arg, func(s string) bool {
		_, err := strconv.ParseInt(s, 0, 64)
		goOnly := !strings.ContainsAny(s, "xX") && strings.ContainsAny(s, "bBoO") // 0b1 and 0o7
		return !goOnly && !errors.Is(err, strconv.ErrSyntax)
	})
	if n, err := strconv.ParseUint(number, 0, 64); err == nil && unsigned {
		return int64(n)
	}
	n, _ := strconv.ParseInt(number, 0, 64) // too large a number stands for the largest
	return n
}

// appendReal rounds as bash's long double does, which for 2.675 is not as float64 does.
func (f *formatter) appendReal(spec cformat.Spec, arg string) {
	const longDoubleBits = 64
	number := f.numberIn(arg, func(s string) bool {
		_, err := strconv.ParseFloat(s, 64)
		return !errors.Is(err, strconv.ErrSyntax)
	})
	x, _ := strconv.ParseFloat(number, 64)
	if x != 0 && !math.IsInf(x, 0) {
		if long, _, err := big.ParseFloat(number, 0, longDoubleBits, big.ToNearestEven); err == nil {
			f.out = spec.AppendReal(f.out, x < 0, long.Abs(long).Append)
			return
		}
	}
	f.out = spec.AppendFloat(f.out, x)
}

func (f *formatter) appendTime(spec cformat.Spec, layout string) error {
	moment := time.Now()
	if seconds := f.integer(cmp.Or(f.next(), "-1"), false); seconds != -1 && seconds != -2 {
		moment = time.Unix(seconds, 0)
	}
	zone, err := calendar.Zone(f.shell.variable("TZ"))
	if err == nil {
		f.out = spec.AppendString(f.out, calendar.Format(moment.In(zone), cmp.Or(layout, "%X")))
	}
	return err
}
