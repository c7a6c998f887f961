package plot

import (
	"math"
	"slices"
	"strconv"
)

// An Axis spans its values and zero, out to round numbers.
type Axis struct {
	Label string
	Names []string // if given, the values are 0, 1, ... and these are what they stand for
	Whole bool     // it counts something: its ticks are integers, and it ends at its highest value
}

// leastSpan is the range below which values are rounding noise around zero.
const leastSpan = 1e-12

type tick struct {
	value float64
	text  string
}

// A scale maps an axis's values onto a stretch of the picture.
type scale struct {
	low, high, from, to float64
	ticks               []tick
}

func (s scale) at(value float64) float64 { return s.from + (value-s.low)/(s.high-s.low)*(s.to-s.from) }

func (a Axis) scale(values []float64, from, to float64) scale {
	s := scale{from: from, to: to}
	if a.Names != nil {
		s.low, s.high = -0.5, float64(len(a.Names))-0.5
		for i, name := range a.Names {
			s.ticks = append(s.ticks, tick{float64(i), name})
		}
		return s
	}
	values = append(slices.Clip(values), 0)
	low, high := slices.Min(values), slices.Max(values)
	if high-low < leastSpan {
		high = 1
	}
	step := roundStep((high - low) / 5)
	if a.Whole {
		step = max(step, 1)
	}
	first, last := math.Floor(low/step), math.Ceil(high/step)
	s.low, s.high = first*step, last*step
	if a.Whole {
		s.high, last = high, math.Floor(high/step)
	}
	for i := first; i <= last; i++ {
		s.ticks = append(s.ticks, tick{i * step, short(i * step)})
	}
	return s
}

// roundStep is the least of 1, 2 and 5 times a power of ten that is no less than least.
func roundStep(least float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, digit := range []float64{1, 2, 5} {
		if digit*power >= least {
			return digit * power
		}
	}
	return 10 * power
}

func short(value float64) string {
	switch size := math.Abs(value); {
	case size >= 1e6:
		return short(value/1e6) + "M"
	case size >= 1e3:
		return short(value/1e3) + "k"
	}
	return strconv.FormatFloat(value, 'g', 4, 64)
}
