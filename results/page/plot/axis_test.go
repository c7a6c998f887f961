package plot

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAnAxisHoldsItsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-1e12, 1e12), 1, 5).Draw(t, "values")
		s := Axis{Whole: rapid.Bool().Draw(t, "whole")}.scale(values, 0, 100)
		if len(s.ticks) < 1 || len(s.ticks) > 8 {
			t.Fatalf("ticks %v", s.ticks)
		}
		for _, value := range values {
			if at := s.at(value); !(at > -0.01 && at < 100.01) {
				t.Fatalf("%v is drawn at %v", value, at)
			}
		}
	})
}
