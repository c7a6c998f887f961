package family

import (
	"maps"
	"slices"
	"strconv"
)

// Faults names the knobs, in the order of a slate's misleading skills.
var Faults = [knobCount]string{"command", "output", "order", "rule", "scope"}

const (
	knobCount = 5
	ruleKnob  = 3

	// Splits is the number of disjoint shares that a family's variants fall into.
	Splits = 3
)

func (f *Family) knobs() [knobCount]Knob {
	return [knobCount]Knob{f.Command, f.Output, f.Order, f.Rule, f.Scope}
}

// A Variant has each knob's Key under its name in [Faults], and the Vars of all those options.
type Variant map[string]string

// Int returns a value that is a whole number.
func (v Variant) Int(name string) int {
	n, err := strconv.Atoi(v[name])
	if err != nil {
		panic(err) // a fault in the family, which its test finds
	}
	return n
}

// A choice is the index of an option for each knob.
type choice [knobCount]int

func (f *Family) variant(c choice) Variant {
	v := Variant{}
	for i, knob := range f.knobs() {
		v[Faults[i]] = knob[c[i]].Key
		maps.Copy(v, knob[c[i]].Vars)
	}
	return v
}

// split keeps training and evaluation apart: no variant is in two splits, whatever the seed.
func (c choice) split() int {
	sum := 0
	for _, index := range c {
		sum += index
	}
	return sum % Splits
}

// statedPart is what a description shows of a choice.
func (f *Family) statedPart(c choice) choice {
	for i, knob := range f.knobs() {
		if !knob.stated() {
			c[i] = 0
		}
	}
	return c
}

// drawSiblings returns an oracle and then, for each knob, a sibling that differs from it there.
// All six differ in their descriptions and in their house rules.
func (f *Family) drawSiblings(r *Rand, split int) []choice {
	for {
		six := f.drawSix(r, split)
		// Any of the six must be able to be the oracle, or the draw would favour some kinds.
		var arrangements [][]choice
		for i, oracle := range six {
			if arranged := arrange([]choice{oracle}, slices.Delete(slices.Clone(six), i, i+1)); arranged != nil {
				arrangements = append(arrangements, arranged)
			}
		}
		if len(arrangements) == 1+knobCount {
			return Pick(r, arrangements...)
		}
	}
}

// drawSix may return fewer, if its first choices leave no room for the rest.
func (f *Family) drawSix(r *Rand, split int) []choice {
	var six []choice
	for tries := 0; len(six) <= knobCount && tries < 1000; tries++ {
		var c choice
		for i, knob := range f.knobs() {
			c[i] = r.IntN(len(knob))
		}
		clashes := func(other choice) bool {
			return other[ruleKnob] == c[ruleKnob] || f.statedPart(other) == f.statedPart(c)
		}
		if c.split() == split && !slices.ContainsFunc(six, clashes) {
			six = append(six, c)
		}
	}
	return six
}

// arrange extends placed, which starts with the oracle, by giving each next knob a sibling that differs there.
func arrange(placed, left []choice) []choice {
	if len(left) == 0 {
		return placed
	}
	knob := len(placed) - 1
	for i, sibling := range left {
		if sibling[knob] == placed[0][knob] {
			continue
		}
		if all := arrange(append(slices.Clip(placed), sibling), slices.Delete(slices.Clone(left), i, i+1)); all != nil {
			return all
		}
	}
	return nil
}
