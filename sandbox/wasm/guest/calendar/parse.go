package calendar

import (
	"fmt"
	"strings"
	"time"
)

// Parse reads a date as `date -d` does. What text leaves out comes from now, in whose zone the result is.
// A start such as TZ="Asia/Tokyo" names the zone that the rest is written in.
func Parse(text string, now time.Time) (time.Time, error) {
	quoted, hasZone := strings.CutPrefix(text, `TZ="`)
	if !hasZone {
		return parseItems(text, now)
	}
	name, items, _ := strings.Cut(quoted, `"`)
	zone, err := Zone(name)
	if err != nil {
		return time.Time{}, err
	}
	t, err := parseItems(items, now.In(zone))
	return t.In(now.Location()), err
}

func parseItems(text string, now time.Time) (time.Time, error) {
	tokens, kinds, ok := tokenize(text)
	p := parser{tokens: tokens, kinds: kinds, zone: now.Location()}
	if len(kinds) == 2 && (p.at("@n") || p.at("@s") || p.at("@d")) {
		return time.Unix(int64(tokens[1].value), int64(tokens[1].nanos)).In(now.Location()), nil
	}
	p.year, p.month, p.day = now.Year(), int(now.Month()), now.Day()
	for ok && p.kinds != "" {
		ok = p.relative() || p.dayOfWeek() || p.clock() || p.numericDate() || p.namedDate() || p.namedZone() || p.bareNumber()
	}
	if !ok || !p.valid() {
		return time.Time{}, fmt.Errorf("invalid date ‘%s’", text)
	}
	return p.resolve(now), nil
}

// A parser gathers items, which come in any order. Each method for an item reports whether it took one.
type parser struct {
	tokens []token
	kinds  string

	year, month, day            int
	hour, minute, second, nanos int
	zone                        *time.Location
	weekday                     time.Weekday
	weekdayOrdinal              int
	shift                       shift

	dates, clocks, zones, weekdays int
	hasYear, hasShift, malformed   bool
}

// at reports whether the next tokens have these kinds.
func (p *parser) at(kinds string) bool { return strings.HasPrefix(p.kinds, kinds) }

// word returns the token i places ahead if it is a word.
func (p *parser) word(i int) string {
	if i < len(p.kinds) && p.kinds[i] == word {
		return p.tokens[i].text
	}
	return ""
}

func (p *parser) take(n int) []token {
	taken := p.tokens[:n]
	p.tokens, p.kinds = p.tokens[n:], p.kinds[n:]
	return taken
}

// count reads, without taking it, the 3 of "3 days" or the "next" of "next monday".
func (p *parser) count() (value, length int) {
	if ordinal, ok := ordinals[p.word(0)]; ok {
		return ordinal, 1
	}
	if p.at("n") || p.at("s") {
		return p.tokens[0].value, 1
	}
	return 0, 0
}

func (p *parser) relative() bool {
	if days, ok := dayShifts[p.word(0)]; ok {
		p.take(1)
		p.shift.days, p.hasShift = p.shift.days+days, true
		return true
	}
	times, length := p.count()
	if length == 0 {
		times = 1
	}
	unit, ok := unitNamed(p.word(length))
	if fractional, _ := unitNamed(p.word(1)); p.at("d") && fractional.seconds == 1 {
		unit, length, ok = shift{seconds: p.tokens[0].value, nanos: p.tokens[0].nanos}, 1, true
	}
	if !ok {
		return false
	}
	p.take(length + 1)
	if p.word(0) == "ago" {
		p.take(1)
		times = -times
	}
	p.shift, p.hasShift = p.shift.plus(times, unit), true
	return true
}

func (p *parser) dayOfWeek() bool {
	ordinal, length := p.count()
	day, ok := weekdayNamed(p.word(length))
	if !ok || p.at("s") {
		return false
	}
	if p.take(length + 1); p.at(",") {
		p.take(1)
	}
	p.weekday, p.weekdayOrdinal = day, ordinal
	p.weekdays++
	return true
}

func (p *parser) clock() bool {
	switch {
	case p.at("n:n:n"), p.at("n:n:d"):
		t := p.take(5)
		p.hour, p.minute, p.second, p.nanos = t[0].value, t[2].value, t[4].value, t[4].nanos
	case p.at("n:n"):
		t := p.take(3)
		p.hour, p.minute = t[0].value, t[2].value
	case p.at("n") && isMeridian(p.word(1)):
		p.hour = p.take(1)[0].value
	default:
		return false
	}
	p.clocks++
	if isMeridian(p.word(0)) {
		p.malformed = p.malformed || p.hour < 1 || p.hour > 12
		if p.hour %= 12; p.take(1)[0].text == "pm" {
			p.hour += 12
		}
	} else if p.at("s") { // even in "10:00 +1 day", as in GNU date
		p.setZone(p.offset())
	}
	return true
}

// offset takes +H, +HHMM or +HH:MM.
func (p *parser) offset() int {
	first := p.take(1)[0]
	seconds := first.value * hour
	if p.at(":n") {
		minutes := p.take(2)[1].value
		if first.negate {
			minutes = -minutes
		}
		seconds += minutes * minute
	} else if len(first.text) > 2 {
		seconds = first.value/100*hour + first.value%100*minute
	}
	p.malformed = p.malformed || max(seconds, -seconds) > 24*hour
	return seconds
}

func (p *parser) setZone(offset int) {
	p.zone = time.FixedZone("", offset)
	p.zones++
}

func (p *parser) namedZone() bool {
	offset, ok := zoneOffsets[p.word(0)]
	if !ok {
		return false
	}
	p.take(1)
	if _, isShift := unitNamed(p.word(1)); p.at("s") && !isShift {
		offset += p.offset()
	}
	p.setZone(offset)
	return true
}

func (p *parser) setDate(month, day int) {
	p.month, p.day = month, day
	p.dates++
}

// setYear ignores the sign, which is a dash in 5-Mar-2026.
func (p *parser) setYear(year token) {
	p.year, p.hasYear = max(year.value, -year.value), true
	if len(year.text) == 2 {
		if p.year += 1900; p.year < 1969 {
			p.year += 100
		}
	}
}

func (p *parser) numericDate() bool {
	switch {
	case p.at("nss"):
		t := p.take(3)
		p.setYear(t[0])
		p.setDate(-t[1].value, -t[2].value)
		if p.word(0) == "t" {
			p.take(1)
			p.malformed = !p.clock() || p.malformed
		}
	case p.at("n/n/n"):
		t := p.take(5)
		year, month, day := t[4], t[0], t[2]
		if len(t[0].text) >= 4 {
			year, month, day = t[0], t[2], t[4]
		}
		p.setYear(year)
		p.setDate(month.value, day.value)
	case p.at("n/n"):
		t := p.take(3)
		p.setDate(t[0].value, t[2].value)
	default:
		return false
	}
	return true
}

func (p *parser) namedDate() bool {
	first, second := monthNamed(p.word(0)), monthNamed(p.word(1))
	switch {
	case second > 0 && p.at("n"):
		p.setDate(second, p.take(2)[0].value)
		if p.at("s") || p.at("n") && !p.at("n:") {
			p.setYear(p.take(1)[0])
		}
	case first > 0 && p.at("wss"):
		t := p.take(3)
		p.setDate(first, -t[1].value)
		p.setYear(t[2])
	case first > 0 && p.at("wn"):
		if p.setDate(first, p.take(2)[1].value); p.at(",n") {
			p.setYear(p.take(2)[1])
		}
	default:
		return false
	}
	return true
}

// bareNumber takes a year, YYYYMMDD, HHMM or HH, by its length and by what came before.
func (p *parser) bareNumber() bool {
	if !p.at("n") {
		return false
	}
	number := p.take(1)[0]
	switch length := len(number.text); {
	case p.dates > 0 && !p.hasYear && !p.hasShift && (p.clocks > 0 || length > 2):
		p.setYear(number)
	case length > 4:
		p.setYear(token{text: number.text[:length-4], value: number.value / 10000})
		p.setDate(number.value/100%100, number.value%100)
	case length > 2:
		p.hour, p.minute = number.value/100, number.value%100
		p.clocks++
	default:
		p.hour = number.value
		p.clocks++
	}
	return true
}

func (p *parser) valid() bool {
	const maxYears = 1 << 30
	// A time that does not exist, such as 30 February or the hour that summer time skips, comes back as another.
	date := time.Date(p.year, time.Month(p.month), p.day, p.hour, p.minute, 0, 0, p.zone)
	return !p.malformed && max(p.dates, p.clocks, p.zones, p.weekdays) <= 1 &&
		int(date.Month()) == p.month && date.Day() == p.day &&
		date.Hour() == p.hour && date.Minute() == p.minute && 0 <= p.second && p.second < 60 &&
		max(p.year, p.shift.months/12, -p.shift.months/12) < maxYears
}

func (p *parser) resolve(now time.Time) time.Time {
	if p.hasShift && p.dates+p.clocks+p.weekdays == 0 {
		p.hour, p.minute, p.second = now.Clock()
		p.nanos = now.Nanosecond()
	}
	t := time.Date(p.year, time.Month(p.month), p.day, p.hour, p.minute, p.second, p.nanos, p.zone)
	if p.weekdays > 0 && p.dates == 0 {
		ahead, weeks := int(p.weekday-t.Weekday()+7)%7, p.weekdayOrdinal
		if weeks > 0 && ahead > 0 {
			weeks--
		}
		t = t.AddDate(0, 0, ahead+7*weeks)
	}
	t = t.AddDate(0, p.shift.months, p.shift.days)
	return time.Unix(t.Unix()+int64(p.shift.seconds), int64(t.Nanosecond()+p.shift.nanos)).In(now.Location())
}
