package proc

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Int returns the argument of an option that takes a number from least to most, or fallback.
func (o Options) Int(name string, fallback, least, most int) (int, error) {
	if !o.Has(name) {
		return fallback, nil
	}
	text := o.Value(name, "")
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("invalid number for %s%s: ‘%s’", "--"[:min(len(name), 2)], name, text)
	}
	return n, nil
}

// CheckOperands fails unless there are from least to most operands.
func (o Options) CheckOperands(least, most int) error {
	switch {
	case len(o.Operands) < least:
		return errors.New("missing operand")
	case len(o.Operands) > most:
		return fmt.Errorf("extra operand ‘%s’", o.Operands[most])
	}
	return nil
}

// Files returns the operands of a filter, which reads standard input if it is given none.
func (o Options) Files() []string {
	if len(o.Operands) == 0 {
		return []string{"-"}
	}
	return o.Operands
}
