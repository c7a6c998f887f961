package calendar

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
)

var wednesday = time.Date(2026, 3, 4, 10, 20, 30, 0, time.UTC)

// The corpus has the dates that do not depend on the clock.
func TestParseRelativeToNow(t *testing.T) {
	for text, want := range map[string]string{
		"":                "2026-03-04 00:00:00",
		"now":             "2026-03-04 10:20:30",
		"yesterday":       "2026-03-03 10:20:30",
		"tomorrow 9am":    "2026-03-05 09:00:00",
		"+3 days":         "2026-03-07 10:20:30",
		"2 weeks ago":     "2026-02-18 10:20:30",
		"now - 90 min":    "2026-03-04 08:50:30",
		"last year":       "2025-03-04 10:20:30",
		"wednesday":       "2026-03-04 00:00:00",
		"next wednesday":  "2026-03-11 00:00:00",
		"next monday":     "2026-03-09 00:00:00",
		"last friday":     "2026-02-27 00:00:00",
		"Dec 25":          "2026-12-25 00:00:00",
		"17:00 yesterday": "2026-03-03 17:00:00",
	} {
		if got, err := Parse(text, wednesday); err != nil || got.Format(time.DateTime) != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestZoneRefusesWhatItDoesNotKnow(t *testing.T) {
	for _, tz := range []string{"America/Nowhere", "AAA5BBB", "Local", "X1"} {
		if zone, err := Zone(tz); err == nil {
			t.Errorf("%s: got %v", tz, zone)
		}
	}
}

func TestParseReadsWhatFormatWrites(t *testing.T) {
	formats := []string{"@%s", "%FT%T%:z", "%F %T.%N %z", "%a, %d %b %Y %T %z", "%B %-d, %Y %r UTC%z"}
	guesttest.Property(t, func(t *rapid.T) {
		zone := time.FixedZone("", rapid.IntRange(-48, 48).Draw(t, "quarters")*15*minute)
		want := time.Unix(rapid.Int64Range(-1e10, 1e10).Draw(t, "time"), 0).In(zone)
		text := Format(want, rapid.SampledFrom(formats).Draw(t, "format"))
		if got, err := Parse(text, wednesday); err != nil || !got.Equal(want) {
			t.Fatalf("%q: got %v, %v", text, got, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2026-03-01T10:00:00.5+05:30", "5-Mar-26 3pm", "next mon -1.5 sec ago", "@-1.5", "%-3N%E"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Format(wednesday, text)
		if got, err := Parse(text, wednesday); err == nil && got.Location() != time.UTC {
			t.Errorf("%q: got %v, which is not in the zone of now", text, got)
		}
	})
}
