package store

import (
	"bytes"
	"encoding/json"
	"strconv"

	"skillslate/results/record"
)

// A trialDecoder reads lines of trials.jsonl. Reflection would take nearly all the time of a report, so it reads
// the form that a Writer gives them by hand. It leaves any other to encoding/json, and must agree with that.
type trialDecoder struct {
	rest []byte
	lost bool // the line has left the known form

	// A task's trials come together, and mostly repeat the line before.
	recent   [64]word // by their place in a line
	place    int
	slate    []record.Offer
	slateRaw []byte

	words map[string]word // by their JSON, so that each is checked and stored once
}

type word struct{ raw, text string }

// maxWords bounds the memory of a decoder.
const maxWords = 1 << 14

func (d *trialDecoder) decode(line []byte, trial *record.Trial) error {
	if d.quick(line, trial) {
		return nil
	}
	*trial = record.Trial{}
	return json.Unmarshal(line, trial)
}

func (d *trialDecoder) quick(line []byte, t *record.Trial) bool {
	d.rest, d.lost, d.place = line, false, 0
	t.Policy, t.Condition = d.word(`{"policy":`), d.word(`,"condition":`)
	t.Benchmark, t.Task, t.Repeat = d.word(`,"benchmark":`), d.word(`,"task":`), d.count(`,"repeat":`)
	t.Status = record.Status(d.word(`,"status":`))
	if !d.skip(`,"reward":null`) {
		t.Reward = new(d.number(`,"reward":`))
	}
	t.Stop, t.Detail = record.Stop(optional(d, `,"stop":`, d.word)), optional(d, `,"detail":`, d.word)
	t.Turns, t.Slate, t.Reads = d.count(`,"turns":`), d.offers(`,"slate":[`), d.reads(`,"reads":[`)
	t.Tokens.Prompt, t.Tokens.Completion = d.count(`,"tokens":{"prompt":`), d.count(`,"completion":`)
	t.Tokens.Skills, t.Tokens.Preload = d.count(`,"skills":`), d.count(`,"preload":`)
	d.expect("}")
	t.Sandbox = optional(d, `,"sandbox":`, d.word)
	if d.skip(`,"routed":`) {
		t.Routed = new(d.offer())
		d.expect("}")
	}
	t.Cut, t.CutOff, t.Retries = optional(d, `,"cut":`, d.count), optional(d, `,"cut_off":`, d.count), optional(d, `,"retries":`, d.count)
	t.Transcript = record.Extent{Offset: int64(d.count(`,"transcript":{"offset":`)), Length: int64(d.count(`,"length":`))}
	d.expect("}")
	t.Digest = optional(d, `,"digest":`, d.text)
	return !d.lost && string(d.rest) == "}"
}

func optional[T any](d *trialDecoder, key string, read func(key string) T) (value T) {
	if d.skip(key) {
		return read("")
	}
	return value
}

func (d *trialDecoder) skip(text string) bool {
	found := len(d.rest) >= len(text) && string(d.rest[:len(text)]) == text
	if found {
		d.rest = d.rest[len(text):]
	}
	return found
}

func (d *trialDecoder) expect(text string) { d.lost = !d.skip(text) || d.lost }

func (d *trialDecoder) take(n int) (taken []byte) {
	taken, d.rest = d.rest[:n], d.rest[n:]
	return taken
}

// quoted takes a string, with its quotes. It overshoots one that ends in a backslash, and what it takes is then no JSON.
func (d *trialDecoder) quoted(key string) []byte {
	if d.expect(key); len(d.rest) == 0 || d.rest[0] != '"' {
		return nil
	}
	for end := 1; ; end++ {
		next := bytes.IndexByte(d.rest[end:], '"')
		if next < 0 {
			return nil
		}
		if end += next; d.rest[end-1] != '\\' {
			return d.take(end + 1)
		}
	}
}

func (d *trialDecoder) unquote(raw []byte) string {
	plain := raw != nil
	for _, b := range raw {
		plain = plain && ' ' <= b && b <= '~' && b != '\\'
	}
	if plain {
		return string(raw[1 : len(raw)-1])
	}
	var text string
	d.lost = json.Unmarshal(raw, &text) != nil || d.lost
	return text
}

func (d *trialDecoder) text(key string) string { return d.unquote(d.quoted(key)) }

// word reads a string that is likely to come again.
func (d *trialDecoder) word(key string) string {
	d.expect(key)
	d.place++
	recent := &d.recent[d.place%len(d.recent)]
	if recent.raw != "" && d.skip(recent.raw) {
		return recent.text
	}
	raw := d.quoted("")
	w, known := d.words[string(raw)]
	if !known {
		if w = (word{string(raw), d.unquote(raw)}); d.lost {
			return ""
		}
		if d.words == nil || len(d.words) == maxWords {
			d.words = map[string]word{}
		}
		d.words[w.raw] = w
	}
	*recent = w
	return w.text
}

func (d *trialDecoder) digits() (n int) {
	for n < len(d.rest) && '0' <= d.rest[n] && d.rest[n] <= '9' {
		n++
	}
	return n
}

func (d *trialDecoder) count(key string) (value int) {
	const maxDigits = 18
	d.expect(key)
	digits := d.take(d.digits())
	d.lost = d.lost || len(digits) == 0 || len(digits) > maxDigits || len(digits) > 1 && digits[0] == '0'
	for _, digit := range digits {
		value = 10*value + int(digit-'0')
	}
	return value
}

// number reads one with no sign or exponent.
func (d *trialDecoder) number(key string) float64 {
	d.expect(key)
	start := d.rest
	whole := d.count("")
	if !d.skip(".") {
		return float64(whole)
	}
	decimals := d.take(d.digits())
	value, err := strconv.ParseFloat(string(start[:len(start)-len(d.rest)]), 64)
	d.lost = d.lost || err != nil || len(decimals) == 0
	return value
}

// offer leaves its object open, since a read has more fields.
func (d *trialDecoder) offer() record.Offer {
	return record.Offer{Skill: d.word(`{"skill":`), Category: record.Category(d.word(`,"category":`))}
}

// more moves on to the next element of an array, of which so many have been read, or past its end.
func (d *trialDecoder) more(read int) bool {
	if d.skip("]") {
		return false
	}
	if read > 0 {
		d.expect(",")
	}
	return !d.lost
}

func (d *trialDecoder) offers(key string) []record.Offer {
	if d.expect(key); d.slate != nil && bytes.HasPrefix(d.rest, d.slateRaw) {
		d.take(len(d.slateRaw))
		return d.slate
	}
	start, slate := d.rest, make([]record.Offer, 0, len(d.slate))
	for d.more(len(slate)) {
		slate = append(slate, d.offer())
		d.expect("}")
	}
	if slate = slate[:len(slate):len(slate)]; !d.lost {
		d.slate, d.slateRaw = slate, append(d.slateRaw[:0], start[:len(start)-len(d.rest)]...)
	}
	return slate
}

func (d *trialDecoder) reads(key string) []record.Read {
	reads := []record.Read{}
	for d.expect(key); d.more(len(reads)); d.expect("}") {
		reads = append(reads, record.Read{Offer: d.offer(), Turn: d.count(`,"turn":`), Call: d.count(`,"call":`)})
	}
	return reads
}
