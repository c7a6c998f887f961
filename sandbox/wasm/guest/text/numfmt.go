package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/units"
)

// maxPrecision bounds the power of ten by which a number is scaled to round it.
const maxPrecision = 1000

// A numberFormatter converts between plain numbers and those with units. It is exact, so that 1.1K rounds up to itself.
type numberFormatter struct {
	from, to, rounding, suffix string
	unit                       *big.Rat
	format                     floatFormat
	padding                    int
}

func numfmt(p *proc.Proc) error {
	opts, err := p.Parse("from: to: from-unit: to-unit: round: suffix: format: padding: field: d|delimiter: header:: grouping")
	if err != nil {
		return err
	}
	f, formatErr := newNumberFormatter(opts)
	fields, fieldsErr := parseSpans(opts.Value("field", "1"))
	headers, ok := units.ParseSize(cmp.Or(opts.Value("header", "0"), "1"))
	if !ok {
		err = errors.New("invalid header value")
	}
	if err := cmp.Or(err, formatErr, fieldsErr); err != nil {
		return err
	}
	delimiter := opts.Value("d", "")
	for _, operand := range opts.Operands {
		if err := f.writeFields(p.Stdout, []byte(operand), fields, delimiter); err != nil {
			return proc.WithStatus(2, err)
		}
		p.Stdout.Byte('\n')
	}
	if len(opts.Operands) > 0 {
		return nil
	}
	for line, terminated := range p.Stdin().Lines('\n') {
		if headers--; headers >= 0 {
			p.Stdout.Bytes(line)
		} else if err := f.writeFields(p.Stdout, line, fields, delimiter); err != nil {
			return proc.WithStatus(2, err)
		}
		if terminated {
			p.Stdout.Byte('\n')
		}
	}
	return p.Stdin().Err()
}

func newNumberFormatter(opts proc.Options) (*numberFormatter, error) {
	var errs []error
	choice := func(name string, allowed ...string) string {
		value := opts.Value(name, allowed[0])
		if !slices.Contains(allowed, value) {
			errs = append(errs, fmt.Errorf("invalid argument ‘%s’ for ‘--%s’", value, name))
		}
		return value
	}
	f := &numberFormatter{
		from:     choice("from", "none", "auto", "si", "iec", "iec-i"),
		to:       choice("to", "none", "si", "iec", "iec-i"),
		rounding: choice("round", "from-zero", "towards-zero", "up", "down", "nearest"),
		suffix:   opts.Value("suffix", ""),
	}
	fromUnit, _ := units.ParseSize(decimalUnit(opts.Value("from-unit", "1")))
	toUnit, _ := units.ParseSize(decimalUnit(opts.Value("to-unit", "1")))
	if fromUnit == 0 || toUnit == 0 {
		return nil, errors.New("invalid unit size")
	}
	f.unit = big.NewRat(fromUnit, toUnit)
	var formatErr, paddingErr error
	f.format, formatErr = parseFloatFormat(opts.Value("format", "%f"), "f")
	f.padding, paddingErr = opts.Int("padding", 0, -maxWidth, maxWidth)
	if f.format.Precision > maxPrecision {
		return nil, errors.New("precision is too large")
	}
	if f.format.Left {
		f.padding = -f.format.Width
	} else if f.format.Width > 0 && !f.format.Zero {
		f.padding = f.format.Width
	}
	return f, errors.Join(append(errs, formatErr, paddingErr)...)
}

// decimalUnit rewords one of numfmt's unit sizes, where K is 1000 and Ki 1024, for ParseSize.
func decimalUnit(size string) string {
	if digits, unit := cutDigits(size); unit != "" {
		return cmp.Or(digits, "1") + unit + "B"
	}
	return size
}

func (f *numberFormatter) writeFields(out *proc.Output, line []byte, fields []span, delimiter string) error {
	for index := 0; ; index++ {
		end := skipField(line, 0)
		if delimiter != "" {
			end = indexFrom(line, 0, delimiter[0])
		}
		field := line[:end]
		if covers(fields, index) {
			padding := f.padding
			if padding == 0 && delimiter == "" && (index > 0 || skipBlanks(field, 0) > 0) {
				padding = len(field) // the columns stay in line
			}
			text, err := f.convert(string(bytes.TrimLeft(field, " \t")))
			if err != nil {
				return err
			}
			out.Printf("%s%*s%s", f.format.before, padding, text, f.format.after)
		} else {
			out.Bytes(field)
		}
		if end == len(line) {
			return nil
		}
		out.Print(cmp.Or(delimiter, " "))
		line = line[end+1:]
	}
}

func unitBase(system string) *big.Rat {
	if strings.HasPrefix(system, "iec") {
		return big.NewRat(1024, 1)
	}
	return big.NewRat(1000, 1)
}

// parse also returns the decimal places that the number is to keep.
func (f *numberFormatter) parse(text string) (value *big.Rat, places int, err error) {
	text = strings.TrimSuffix(text, f.suffix)
	unit := strings.TrimLeft(strings.TrimPrefix(text, "-"), "0123456789.")
	number := strings.TrimSuffix(text, unit)
	value, ok := new(big.Rat).SetString(number)
	if !ok {
		return nil, 0, fmt.Errorf("invalid number: ‘%s’", text)
	}
	if unit == "" {
		return value, decimalPlaces(number), nil
	}
	system := f.from
	if system == "auto" && unit[1:] == "i" {
		system = "iec-i"
	}
	power := strings.IndexByte(units.Letters, unit[0]) + 1
	if power == 0 || unit[1:] != binaryMark(system) {
		return nil, 0, fmt.Errorf("invalid suffix in input: ‘%s’", text)
	}
	if system == "none" {
		return nil, 0, fmt.Errorf("rejecting suffix in input: ‘%s’ (consider using --from)", text)
	}
	for range power {
		value.Mul(value, unitBase(system))
	}
	return value, 0, nil
}

func binaryMark(system string) string {
	if system == "iec-i" {
		return "i"
	}
	return ""
}

func (f *numberFormatter) convert(text string) (string, error) {
	value, places, err := f.parse(text)
	if err != nil {
		return "", err
	}
	value.Mul(value, f.unit)
	if f.format.Precision >= 0 {
		places = f.format.Precision
	}
	var digits, unit string
	if f.to == "none" {
		f.round(value, places)
		digits = value.FloatString(places)
	} else {
		places, unit = f.reduce(value)
		reduced, _ := value.Float64() // a half that is still there goes to the even number, as with printf
		digits = strconv.FormatFloat(reduced, 'f', places, 64)
	}
	if f.format.Zero {
		magnitude := strings.TrimPrefix(digits, "-")
		digits = digits[:len(digits)-len(magnitude)] + strings.Repeat("0", max(f.format.Width-len(digits), 0)) + magnitude
	}
	return digits + unit + f.suffix, nil
}

// reduce rewrites value in the largest unit that it reaches, and returns that and the places to show.
func (f *numberFormatter) reduce(value *big.Rat) (places int, unit string) {
	base, ten, power := unitBase(f.to), big.NewRat(10, 1), 0
	reaches := func(limit *big.Rat) bool { return new(big.Rat).Abs(value).Cmp(limit) >= 0 }
	carry := func() {
		for ; reaches(base) && power < len(units.Letters); power++ {
			value.Quo(value, base)
		}
	}
	carry()
	if f.format.Precision >= 0 {
		places = min(f.format.Precision, 3*power)
	} else if !reaches(ten) {
		places = 1
	}
	f.round(value, places)
	carry()
	if places = 0; power > 0 {
		unit = units.Letters[power-1:power] + binaryMark(f.to)
		if !reaches(ten) {
			places = 1
		}
	}
	if f.format.Precision >= 0 {
		places = f.format.Precision
	}
	return places, unit
}

func (f *numberFormatter) round(value *big.Rat, places int) {
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)
	whole, remainder := new(big.Int).QuoRem(new(big.Int).Mul(value.Num(), scale), value.Denom(), new(big.Int))
	sign := remainder.Sign()
	pastHalf := remainder.Lsh(remainder, 1).CmpAbs(value.Denom()) >= 0
	if f.rounding == "from-zero" || f.rounding == "up" && sign > 0 || f.rounding == "down" && sign < 0 || f.rounding == "nearest" && pastHalf {
		whole.Add(whole, big.NewInt(int64(sign)))
	}
	value.SetFrac(whole, scale)
}
