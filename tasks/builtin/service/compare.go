package service

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Mentions stands, in an expected record, for any value that has all these phrases in any case.
// With none it stands for any value at all.
type Mentions []string

func (m Mentions) within(text string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(m, func(phrase string) bool { return !strings.Contains(text, strings.ToLower(phrase)) })
}

// Mismatch says how got differs from want, or returns "". Both began as start.
// Records made since then may have any ids and come in any order, and so may the elements of a list.
func Mismatch(start, want, got *State) string {
	for i, t := range start.Tables {
		split := func(s *State) (old map[string]Record, made []Record) {
			old = map[string]Record{}
			for _, record := range s.Tables[i].Records {
				if t.find(record.ID()) >= 0 {
					old[record.ID()] = record
				} else {
					made = append(made, record)
				}
			}
			return old, made
		}
		wantOld, wantMade := split(want)
		gotOld, gotMade := split(got)
		for _, record := range t.Records {
			if reason := difference(wantOld[record.ID()], gotOld[record.ID()]); reason != "" {
				return fmt.Sprintf("%s/%s: %s", t.Path, record.ID(), reason)
			}
		}
		if reason := pairUp(wantMade, gotMade); reason != "" {
			return t.Path + ": " + reason
		}
	}
	return ""
}

// pairUp looks for a record of its own for each wanted one. One may fit several, so it moves earlier pairs where it must.
func pairUp(want, got []Record) string {
	if len(want) != len(got) {
		return fmt.Sprintf("%d new records, want %d", len(got), len(want))
	}
	holder := slices.Repeat([]int{-1}, len(got))
	var place func(w int, tried []bool) bool
	place = func(w int, tried []bool) bool {
		for g := range got {
			if tried[g] || difference(want[w], got[g]) != "" {
				continue
			}
			if tried[g] = true; holder[g] < 0 || place(holder[g], tried) {
				holder[g] = w
				return true
			}
		}
		return false
	}
	for w := range want {
		if !place(w, make([]bool, len(got))) {
			return "a new record: " + difference(want[w], got[slices.Index(holder, -1)])
		}
	}
	return ""
}

func difference(want, got Record) string {
	switch {
	case want == nil && got != nil:
		return "should have been deleted"
	case want != nil && got == nil:
		return "was deleted"
	}
	for _, field := range slices.Sorted(maps.Keys(want)) {
		if field != "id" && !fits(want[field], got[field]) {
			return fmt.Sprintf("%s is %.200q, want %.200q", field, fmt.Sprint(got[field]), fmt.Sprint(want[field]))
		}
	}
	return ""
}

func fits(want, got any) bool {
	asSet := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	switch want := want.(type) {
	case Mentions:
		return want.within(fmt.Sprint(got))
	case []string:
		return slices.Equal(asSet(want), asSet(got.([]string)))
	case float64:
		return math.Abs(want-got.(float64)) < 1e-6
	case string:
		return strings.TrimSpace(want) == strings.TrimSpace(got.(string))
	}
	return want == got
}
