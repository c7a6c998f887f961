package ops

import (
	"fmt"
	"strings"
	"time"

	"skillslate/tasks/builtin/family"
)

// logServices name the programs whose logs a world holds.
var logServices = []string{"billing", "catalog", "checkout", "gateway", "indexer", "mailer", "payouts", "scheduler", "search", "uploads"}

// logMidnight is the start of the day that many days ago.
func logMidnight(daysAgo int) time.Time { return family.DaysAgo(daysAgo).Truncate(24 * time.Hour) }

// logTimes returns n different times, in order, that lie from start to just before the end of the span.
func logTimes(r *family.Rand, n int, start time.Time, span time.Duration) []time.Time {
	slot := int(span.Seconds()) / n
	times := make([]time.Time, n)
	for i := range times {
		times[i] = start.Add(time.Duration(i*slot+r.IntN(slot)) * time.Second)
	}
	return times
}

// logText makes n lines from the first eight hours of a day. Each message has one verb, for a number.
func logText(r *family.Rand, n int, day time.Time, messages []string) string {
	var text strings.Builder
	for _, at := range logTimes(r, n, day, 8*time.Hour) {
		fmt.Fprintf(&text, "%s %s\n", at.Format(time.RFC3339), fmt.Sprintf(family.Pick(r, messages...), r.Between(10, 999)))
	}
	return text.String()
}

// logAddresses returns n different addresses from the ranges that are set aside for documentation.
func logAddresses(r *family.Rand, n int) []string {
	addresses := make([]string, n)
	for i, host := range r.Perm(250)[:n] {
		addresses[i] = fmt.Sprintf("%s.%d", family.Pick(r, "192.0.2", "198.51.100", "203.0.113"), host+2)
	}
	return addresses
}
