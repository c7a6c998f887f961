package calendar

import (
	"slices"
	"strings"
	"time"
)

// A shift is a relative time, such as "3 days ago".
type shift struct{ months, days, seconds, nanos int }

func (s shift) plus(times int, unit shift) shift {
	return shift{
		s.months + times*unit.months, s.days + times*unit.days,
		s.seconds + times*unit.seconds, s.nanos + times*unit.nanos,
	}
}

var (
	units = map[string]shift{
		"year": {months: 12}, "month": {months: 1}, "fortnight": {days: 14}, "week": {days: 7}, "day": {days: 1},
		"hour": {seconds: hour}, "minute": {seconds: minute}, "min": {seconds: minute},
		"second": {seconds: 1}, "sec": {seconds: 1},
	}
	ordinals  = map[string]int{"last": -1, "this": 0, "next": 1, "first": 1, "third": 3, "fourth": 4, "fifth": 5}
	dayShifts = map[string]int{"yesterday": -1, "today": 0, "now": 0, "tomorrow": 1}
)

func unitNamed(name string) (shift, bool) {
	unit, ok := units[strings.TrimSuffix(name, "s")]
	return unit, ok
}

func abbreviates(given, full string) bool {
	if slices.Contains([]string{"sept", "tues", "wednes", "thur", "thurs"}, given) {
		given = given[:3]
	}
	return strings.EqualFold(given, full) || strings.EqualFold(given, full[:3])
}

// monthNamed returns 0 for any other word.
func monthNamed(name string) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(name, month.String()) {
			return int(month)
		}
	}
	return 0
}

func weekdayNamed(name string) (time.Weekday, bool) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(name, day.String()) {
			return day, true
		}
	}
	return 0, false
}

func isMeridian(name string) bool { return name == "am" || name == "pm" }
