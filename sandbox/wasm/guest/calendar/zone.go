package calendar

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the machine has no zone files
	"unicode"
)

const (
	minute = 60
	hour   = 60 * minute
)

// zoneOffsets has the abbreviations that a date may carry, in seconds east of Greenwich.
var zoneOffsets = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": hour, "bst": hour,
	"cet": hour, "cest": 2 * hour, "eet": 2 * hour, "eest": 3 * hour, "msk": 3 * hour,
	"ist": 5*hour + 30*minute, "sgt": 8 * hour, "jst": 9 * hour, "kst": 9 * hour, "nzst": 12 * hour, "nzdt": 13 * hour,
	"est": -5 * hour, "edt": -4 * hour, "cst": -6 * hour, "cdt": -5 * hour,
	"mst": -7 * hour, "mdt": -6 * hour, "pst": -8 * hour, "pdt": -7 * hour, "hst": -10 * hour,
}

// Zone returns the zone that a value of TZ means: a place such as Asia/Tokyo, or a POSIX fixed offset such as
// JST-9 or <+0530>-5:30.
func Zone(tz string) (*time.Location, error) {
	place := strings.TrimPrefix(tz, ":")
	if zone, err := time.LoadLocation(place); err == nil && place != "Local" {
		return zone, nil
	}
	offset := strings.TrimLeftFunc(tz, unicode.IsLetter)
	name := strings.TrimSuffix(tz, offset)
	if quoted, ok := strings.CutPrefix(tz, "<"); ok {
		name, offset, _ = strings.Cut(quoted, ">")
	}
	offset, east := strings.CutPrefix(offset, "-")
	hh, mm, _ := strings.Cut(strings.TrimPrefix(offset, "+"), ":")
	hours, hoursErr := strconv.ParseUint(hh, 10, 8)
	minutes, minutesErr := strconv.ParseUint("0"+mm, 10, 8)
	if len(name) < 3 || hoursErr != nil || minutesErr != nil || hours > 24 || minutes > 59 {
		return nil, fmt.Errorf("unsupported time zone '%s': use a place such as America/New_York or a fixed offset such as EST5", tz)
	}
	seconds := int(hours*hour + minutes*minute)
	if !east {
		seconds = -seconds
	}
	return time.FixedZone(name, seconds), nil
}
