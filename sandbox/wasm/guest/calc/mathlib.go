package calc

import "math/big"

// guardDigits are carried beyond the scale, to take up the errors of a series.
const guardDigits = 20

// mathLibrary is what bc -l defines.
var mathLibrary = map[string]func(w workspace, x number) number{
	"a": workspace.arctangent, "c": workspace.cosine, "e": workspace.exponential, "l": workspace.logarithm, "s": workspace.sine,
}

// A workspace does arithmetic to a fixed number of places.
type workspace struct {
	places int
	spend  func(number) number
}

// callLibrary returns the true value of a function, cut to scale.
func callLibrary(name string, x number, scale int, spend func(number) number) (number, error) {
	extra := x.size()
	switch {
	case name == "e":
		extra += max(x.toInt(), 0) / 2 // the digits before the point
	case name == "l" && x.sign() <= 0:
		return integer(1).minus(number{digits: raised(10, scale)}).withScale(scale), nil // bc's stand-in for minus infinity
	}
	if scale+extra > maxDigits {
		return number{}, errTooLarge
	}
	value := mathLibrary[name](workspace{scale + extra + guardDigits, spend}, x)
	// Rounding within the guard digits keeps an exact result, such as c(0), from falling just short.
	nudge := number{big.NewInt(int64(value.sign())), scale + guardDigits/2}
	return value.plus(nudge).withScale(scale), nil
}

func (w workspace) times(a, b number) number { return w.spend(a.times(b).withScale(w.places)) }

func (w workspace) over(a, b number) number { return w.spend(a.over(b, w.places)) }

// taylor sums a series in which each term is the last times ratio, over the next step factors of a factorial.
func (w workspace) taylor(term, ratio number, factor, step int) number {
	sum := term
	for term.sign() != 0 {
		term = w.times(term, ratio)
		for range step {
			factor++
			term = w.over(term, integer(factor))
		}
		sum = sum.plus(term)
	}
	return sum
}

// oddSeries sums x, x*ratio/3, x*ratio^2/5 and so on.
func (w workspace) oddSeries(x, ratio number) number {
	sum := integer(0)
	for n := 1; x.sign() != 0; n += 2 {
		sum, x = sum.plus(w.over(x, integer(n))), w.times(x, ratio)
	}
	return sum
}

func (w workspace) exponential(x number) number {
	halvings := 0
	for ; x.abs().compare(integer(1)) > 0; halvings++ {
		x = w.over(x, integer(2))
	}
	value := w.taylor(integer(1), x, 0, 1)
	for range halvings {
		value = w.times(value, value)
	}
	return value
}

func (w workspace) logarithm(x number) number {
	one, factor := integer(1), 2
	for ; x.minus(one).abs().compare(number{big.NewInt(1), 1}) > 0; factor *= 2 {
		x = w.spend(x.root(w.places))
	}
	y := w.over(x.minus(one), x.plus(one))
	return w.oddSeries(y, w.times(y, y)).times(integer(factor))
}

func (w workspace) arctangent(x number) number {
	one, factor := integer(1), 1
	for ; x.abs().compare(number{big.NewInt(1), 1}) > 0; factor *= 2 {
		x = w.over(x, one.plus(one.plus(x.times(x)).root(w.places))) // half the angle
	}
	return w.oddSeries(x, w.times(x, x).negated()).times(integer(factor))
}

func (w workspace) withinTurn(x number) number {
	turn := w.arctangent(integer(1)).times(integer(8))
	return x.minus(x.over(turn, 0).times(turn))
}

func (w workspace) sine(x number) number {
	x = w.withinTurn(x)
	return w.taylor(x, w.times(x, x).negated(), 1, 2)
}

func (w workspace) cosine(x number) number {
	x = w.withinTurn(x)
	return w.taylor(integer(1), w.times(x, x).negated(), 0, 2)
}
