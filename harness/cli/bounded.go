package cli

import (
	"fmt"
	"strconv"
)

// bounded is a flag's number that is refused outside a range. Its default may be outside it, to mean that it was not given.
type bounded[T int | float64] struct {
	value       *T
	least, most T
}

func within[T int | float64](value *T, least, most T) bounded[T] {
	return bounded[T]{value, least, most}
}

func (b bounded[T]) Set(text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || !(number >= float64(b.least) && number <= float64(b.most)) || float64(T(number)) != number {
		return fmt.Errorf("it must be %s from %v to %v", map[string]string{"int": "a whole number", "float": "a number"}[b.Type()], b.least, b.most)
	}
	*b.value = T(number)
	return nil
}

func (b bounded[T]) String() string { return fmt.Sprint(*b.value) }

func (b bounded[T]) Type() string {
	if _, whole := any(b.least).(int); whole {
		return "int"
	}
	return "float"
}
