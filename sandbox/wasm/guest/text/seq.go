package text

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/cformat"
	"skillslate/sandbox/wasm/guest/proc"
)

// A sequence counts in units of its last decimal place, so that no step is ever rounded.
type sequence struct {
	first, step, last int64
	places            int
}

func seq(p *proc.Proc) error {
	protectNegativeOperand(p)
	opts, err := p.Parse("+f|format: s|separator: w|equal-width")
	if err == nil {
		err = opts.CheckOperands(1, 3)
	}
	if err != nil {
		return err
	}
	first, step, last := "1", "1", opts.Operands[len(opts.Operands)-1]
	if len(opts.Operands) > 1 {
		first = opts.Operands[0]
	}
	if len(opts.Operands) > 2 {
		step = opts.Operands[1]
	}
	s, err := parseSequence(first, step, last)
	if err != nil {
		return err
	}
	format, err := s.formatter(opts, first, last)
	if err != nil {
		return err
	}
	inRange := func(n int64) bool { return cmp.Compare(n, s.last) != cmp.Compare(s.step, 0) }
	separator := opts.Value("s", "\n")
	var buf []byte
	for n, more := s.first, inRange(s.first); more; n += s.step {
		buf = format(buf[:0], n)
		if more = inRange(n+s.step) && (n+s.step > n) == (s.step > 0); more {
			buf = append(buf, separator...)
		} else {
			buf = append(buf, '\n')
		}
		p.Stdout.Bytes(buf)
	}
	return nil
}

// protectNegativeOperand keeps a first operand such as -3 from being taken for an option.
func protectNegativeOperand(p *proc.Proc) {
	for i := 1; i < len(p.Args); i++ {
		switch arg := p.Args[i]; {
		case len(arg) < 2 || arg[0] != '-' || arg == "--":
			return
		case isDigit(arg[1]) || arg[1] == '.':
			p.Args = slices.Concat(p.Args[:i], []string{"--"}, p.Args[i:])
			return
		case slices.Contains([]string{"-s", "-f", "-ws", "--separator", "--format"}, arg):
			i++
		}
	}
}

func parseSequence(first, step, last string) (sequence, error) {
	s := sequence{places: max(decimalPlaces(first), decimalPlaces(step))}
	var err error
	if s.first, err = s.scaled(first); err != nil {
		return s, err
	}
	if s.step, err = s.scaled(step); err != nil {
		return s, err
	} else if s.step == 0 {
		return s, fmt.Errorf("invalid Zero increment value: ‘%s’", step)
	}
	if last == "inf" {
		s.last = math.MaxInt64
		return s, nil
	}
	s.last, err = s.scaled(last)
	return s, err
}

func decimalPlaces(number string) int {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	_, fraction, _ := strings.Cut(mantissa, ".")
	shift, _ := strconv.ParseInt(exponent, 10, 16)
	return max(len(fraction)-int(shift), 0)
}

// scaled reads a number, and rounds it towards the start of the sequence.
func (s sequence) scaled(number string) (int64, error) {
	if n, err := strconv.ParseInt(number, 10, 64); err == nil && s.places == 0 {
		return n, nil
	}
	trimmed := strings.TrimLeft(number, " \t\n")
	_, err := strconv.ParseFloat(trimmed, 64)
	value, ok := new(big.Rat).SetString(trimmed)
	if err != nil || !ok {
		return 0, fmt.Errorf("invalid floating point argument: ‘%s’", number)
	}
	n := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(s.places)), nil)
	n, remainder := n.DivMod(n.Mul(n, value.Num()), value.Denom(), new(big.Int))
	if s.step < 0 && remainder.Sign() != 0 {
		n.Add(n, big.NewInt(1))
	}
	if !n.IsInt64() {
		return 0, fmt.Errorf("number has too many digits: ‘%s’", number)
	}
	return n.Int64(), nil
}

// appendPadded appends n with zeros before it up to width.
func (s sequence) appendPadded(dst []byte, n int64, width int) []byte {
	start := len(dst)
	dst = strconv.AppendInt(dst, n, 10)
	digits := start
	if n < 0 {
		digits++
	}
	for len(dst)-digits <= s.places || len(dst)-start+min(s.places, 1) < width {
		dst = slices.Insert(dst, digits, '0')
	}
	if s.places > 0 {
		dst = slices.Insert(dst, len(dst)-s.places, '.')
	}
	return dst
}

func (s sequence) formatter(opts proc.Options, first, last string) (func(dst []byte, n int64) []byte, error) {
	if !opts.Has("f") {
		width := 0
		if opts.Has("w") {
			width = max(s.writtenWidth(first, s.first), s.writtenWidth(last, s.last))
		}
		return func(dst []byte, n int64) []byte { return s.appendPadded(dst, n, width) }, nil
	}
	if opts.Has("w") {
		return nil, errors.New("format string may not be specified when printing equal width strings")
	}
	format, err := parseFloatFormat(opts.Value("f", ""), "fFeEgG")
	unit := math.Pow10(s.places)
	return func(dst []byte, n int64) []byte {
		return append(format.AppendFloat(append(dst, format.before...), float64(n)/unit), format.after...)
	}, err
}

// writtenWidth is the width of an operand's value, with any zeros that were typed before it.
func (s sequence) writtenWidth(operand string, n int64) int {
	whole, _, _ := strings.Cut(strings.TrimLeft(operand, " +"), ".")
	typed := len(whole) + s.places + min(s.places, 1)
	if strings.ContainsAny(operand, "eE") {
		typed = 0
	}
	return len(s.appendPadded(nil, n, typed))
}

// A floatFormat is a printf format with just one conversion.
type floatFormat struct {
	cformat.Spec
	before, after string
}

func parseFloatFormat(format, verbs string) (floatFormat, error) {
	masked := strings.ReplaceAll(format, "%%", "  ")
	if strings.Count(masked, "%") != 1 {
		return floatFormat{}, fmt.Errorf("format ‘%s’ must have one %% directive", format)
	}
	at := strings.IndexByte(masked, '%')
	spec, length, err := cformat.Parse(format[at:])
	if err != nil || spec.StarWidth || spec.StarPrecision || strings.IndexByte(verbs, spec.Verb) < 0 {
		return floatFormat{}, fmt.Errorf("format ‘%s’ has an unknown %% directive", format)
	}
	return floatFormat{spec, strings.ReplaceAll(format[:at], "%%", "%"), strings.ReplaceAll(format[at+length:], "%%", "%")}, nil
}
