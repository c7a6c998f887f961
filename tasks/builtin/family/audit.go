package family

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"skillslate/tasks"
)

// minRules lets each split have three house rules for any setting of the other knobs.
const minRules = 3 * Splits

// Audit makes a task whose siblings each differ from the oracle in one knob alone, to show that every
// fault is one by itself. It fails if the family is malformed, or if its world gives a hidden knob away.
func (f *Family) Audit(order Order) (*tasks.Task, error) {
	if err := f.validate(); err != nil {
		return nil, fmt.Errorf("family %s: %w", f.Name, err)
	}
	r := order.stream("near misses")
	oracle := f.drawSiblings(r, order.Split)[0]
	siblings := []choice{oracle}
	for i, knob := range f.knobs() {
		sibling := oracle
		sibling[i] = (oracle[i] + r.Between(1, len(knob)-1)) % len(knob)
		siblings = append(siblings, sibling)
		if !knob.stated() && !reflect.DeepEqual(f.visible(order, oracle), f.visible(order, sibling)) {
			return nil, fmt.Errorf("family %s: the world depends on the hidden knob %s", f.Name, Faults[i])
		}
	}
	return f.task(order, siblings)
}

func (f *Family) visible(order Order, c choice) Case {
	world := f.Generate(order.stream("world"), f.variant(c))
	world.Want = Want{}
	return world
}

func (f *Family) validate() error {
	combinations := 1
	for i, knob := range f.knobs() {
		if len(knob) < 2 {
			return fmt.Errorf("%s needs two options", Faults[i])
		}
		if knob.stated() {
			combinations *= len(knob)
		}
		for _, o := range knob {
			oneWord := len(strings.Fields(o.Key)) == 1 && len(strings.Fields(o.Alias)) == 1
			if knob.stated() && (o.Says == "" || len(o.Asks) == 0 || !oneWord || o.Alias == o.Key) {
				return fmt.Errorf("%s %q needs Says, Asks, and one word each for Key and Alias", Faults[i], o.Key)
			}
			if !slices.Equal(slices.Sorted(maps.Keys(o.Vars)), slices.Sorted(maps.Keys(knob[0].Vars))) {
				return fmt.Errorf("%s %q has other Vars than the first option", Faults[i], o.Key)
			}
		}
		for _, text := range append([]string{f.Describe}, f.Ask...) {
			if knob.stated() && !strings.Contains(text, "{{."+Faults[i]+"}}") {
				return fmt.Errorf("%q leaves out the stated knob %s", text, Faults[i])
			}
		}
	}
	switch {
	case f.Rule.stated() || len(f.Rule) < minRules:
		return fmt.Errorf("the rule must be hidden, with %d options or more", minRules)
	case combinations <= knobCount:
		return errors.New("the stated knobs allow fewer than six descriptions")
	}
	return nil
}
