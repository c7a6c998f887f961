package calc

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// maxDigits bounds a number, since one operation on it cannot be interrupted.
const maxDigits = 200_000

var (
	errDivideByZero = errors.New("Divide by zero") //nolint:staticcheck // as bc words it
	errTooLarge     = fmt.Errorf("number has more than %d digits", maxDigits)
)

// A number is digits times ten to the power of minus scale. It is never changed once made.
type number struct {
	digits *big.Int
	scale  int
}

func integer(n int) number { return number{digits: big.NewInt(int64(n))} }

func truth(holds bool) number {
	if holds {
		return integer(1)
	}
	return integer(0)
}

func raised(base, exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exponent)), nil)
}

// withScale adds zeros or drops digits.
func (n number) withScale(scale int) number {
	switch {
	case scale > n.scale:
		return number{new(big.Int).Mul(n.digits, raised(10, scale-n.scale)), scale}
	case scale < n.scale:
		return number{new(big.Int).Quo(n.digits, raised(10, n.scale-scale)), scale}
	}
	return n
}

// toInt drops the fraction, and takes what is out of range as the nearest that is not.
func (n number) toInt() int {
	whole := n.withScale(0).digits
	if whole.BitLen() > 31 {
		return whole.Sign() * math.MaxInt32
	}
	return int(whole.Int64())
}

func (n number) sign() int       { return n.digits.Sign() }
func (n number) negated() number { return number{new(big.Int).Neg(n.digits), n.scale} }
func (n number) abs() number     { return number{new(big.Int).Abs(n.digits), n.scale} }
func (n number) length() int     { return max(len(n.abs().digits.String()), n.scale) }

// size is about the count of digits that n is written with.
func (n number) size() int { return max(n.digits.BitLen()*3/10, n.scale) }

func (n number) compare(other number) int {
	scale := max(n.scale, other.scale)
	return n.withScale(scale).digits.Cmp(other.withScale(scale).digits)
}

func (n number) plus(other number) number {
	scale := max(n.scale, other.scale)
	return number{new(big.Int).Add(n.withScale(scale).digits, other.withScale(scale).digits), scale}
}

func (n number) minus(other number) number { return n.plus(other.negated()) }

func (n number) times(other number) number {
	return number{new(big.Int).Mul(n.digits, other.digits), n.scale + other.scale}
}

func (n number) over(other number, scale int) number {
	return number{new(big.Int).Quo(n.withScale(scale+other.scale).digits, other.digits), scale}
}

func (n number) root(scale int) number {
	return number{new(big.Int).Sqrt(n.withScale(2 * scale).digits), scale}
}

// arithmetic applies an operator, and gives the result the scale that POSIX prescribes.
func arithmetic(op byte, a, b number, scale int) (number, error) {
	switch {
	case op == '+':
		return a.plus(b), nil
	case op == '-':
		return a.minus(b), nil
	case op == '^':
		return power(a, b.toInt(), scale)
	case a.size()+b.size() > 2*maxDigits:
		return number{}, errTooLarge
	case op == '*':
		return a.times(b).withScale(min(a.scale+b.scale, max(scale, a.scale, b.scale))), nil
	case b.sign() == 0:
		return number{}, errDivideByZero
	case op == '/':
		return a.over(b, scale), nil
	}
	return a.minus(a.over(b, scale).times(b)), nil
}

func power(base number, exponent, scale int) (number, error) {
	count := max(exponent, -exponent)
	if max((base.digits.BitLen()-1)*count*3/10, base.scale*count) > maxDigits {
		return number{}, errTooLarge
	}
	exact := number{new(big.Int).Exp(base.digits, big.NewInt(int64(count)), nil), base.scale * count}
	if exponent < 0 {
		return arithmetic('/', integer(1), exact, scale)
	}
	return exact.withScale(min(exact.scale, max(scale, base.scale))), nil
}

// parseNumber reads digits and a point. A digit too large for the base counts as the largest, unless it is alone.
func parseNumber(text string, base int) number {
	whole, fraction, _ := strings.Cut(text, ".")
	if len(whole) == 1 && fraction == "" {
		base = 36
	}
	largest := rune("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[base-1])
	digits, _ := new(big.Int).SetString(strings.Map(func(r rune) rune { return min(r, largest) }, "0"+whole+fraction), base)
	if base == 10 || fraction == "" {
		return number{digits, len(fraction)}
	}
	return number{digits: digits}.over(number{digits: raised(base, len(fraction))}, len(fraction))
}

func (n number) decimal() string { return n.format(10) }

// format writes n as bc does, with no zero before the point.
func (n number) format(base int) string {
	if n.sign() == 0 {
		return "0"
	}
	whole := n.abs().withScale(0)
	text := formatDigits(whole.digits, base, 0)
	if n.sign() < 0 {
		text = "-" + text
	}
	if n.scale == 0 {
		return text
	}
	places := n.scale
	if base != 10 {
		places = int(float64(n.scale) / math.Log10(float64(base)))
		for raised(base, places).Cmp(raised(10, n.scale)) < 0 {
			places++
		}
	}
	fraction := n.abs().minus(whole).times(number{digits: raised(base, places)}).withScale(0)
	return text + "." + strings.TrimPrefix(formatDigits(fraction.digits, base, places), " ")
}

// formatDigits writes at least count digits. Past base 16 each is a decimal number after a space.
func formatDigits(n *big.Int, base, count int) string {
	if base <= 16 {
		text := strings.ToUpper(strings.TrimLeft(n.Text(base), "0"))
		return strings.Repeat("0", max(count-len(text), 0)) + text
	}
	if n.BitLen() > 1024 { // by halves, since digit by digit takes quadratic time
		half := int(float64(n.BitLen()/2) / math.Log2(float64(base)))
		high, low := new(big.Int).QuoRem(n, raised(base, half), new(big.Int))
		return formatDigits(high, base, count-half) + formatDigits(low, base, half)
	}
	var digits []string
	width := len(strconv.Itoa(base - 1))
	for rest, digit := new(big.Int).Set(n), new(big.Int); rest.Sign() > 0 || count > 0; count-- {
		rest.QuoRem(rest, big.NewInt(int64(base)), digit)
		digits = append(digits, fmt.Sprintf(" %0*d", width, digit))
	}
	slices.Reverse(digits)
	return strings.Join(digits, "")
}
