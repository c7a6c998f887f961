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
	t.Policy, t.Condition = d.after(`{"policy":`).word(), d.after(`,"condition":`).word()
	t.Benchmark, t.Task, t.Repeat = d.after(`,"benchmark":`).word(), d.after(`,"task":`).word(), d.after(`,"repeat":`).count()
	t.Status = record.Status(d.after(`,"status":`).word())
	if !d.skip(`,"reward":null`) {
		t.Reward = new(d.after(`,"reward":`).number())
	}
	t.Stop, t.Detail = record.Stop(optional(d, `,"stop":`, d.word)), optional(d, `,"detail":`, d.word)
	t.Turns, t.Slate, t.Reads = d.after(`,"turns":`).count(), d.after(`,"slate":[`).offers(), d.after(`,"reads":[`).reads()
	t.Tokens.Prompt, t.Tokens.Completion = d.after(`,"tokens":{"prompt":`).count(), d.after(`,"completion":`).count()
	t.Tokens.Skills, t.Tokens.Preload = d.after(`,"skills":`).count(), d.after(`,"preload":`).count()
	d.after("}")
	t.Sandbox = optional(d, `,"sandbox":`, d.word)
	d.flatObject(`,"parts":`, &t.Parts)
	if d.skip(`,"routed":`) {
		t.Routed = new(d.offer())
		d.after("}")
	}
	t.Cut, t.CutOff, t.Retries = optional(d, `,"cut":`, d.count), optional(d, `,"cut_off":`, d.count), optional(d, `,"retries":`, d.count)
	d.flatObject(`,"rollout":`, &t.Rollout)
	d.flatObject(`,"rendered":`, &t.Rendered)
	t.Transcript = record.Extent{Offset: int64(d.after(`,"transcript":{"offset":`).count()), Length: int64(d.after(`,"length":`).count())}
	d.after("}")
	t.Digest = optional(d, `,"digest":`, d.text)
	return !d.lost && string(d.rest) == "}"
}

func optional[T any](d *trialDecoder, key string, read func() T) (value T) {
	if d.skip(key) {
		return read()
	}
	return value
}

// flatObject leaves an optional object, with no other within it, to encoding/json.
func (d *trialDecoder) flatObject(key string, into any) {
	if d.skip(key) && json.Unmarshal(d.take(bytes.IndexByte(d.rest, '}')+1), into) != nil {
		d.lost = true
	}
}

func (d *trialDecoder) skip(text string) bool {
	if len(d.rest) < len(text) || string(d.rest[:len(text)]) != text {
		return false
	}
	d.rest = d.rest[len(text):]
	return true
}

// after skips what must come next. It is small enough to be inlined, so that the text is compared as a constant.
func (d *trialDecoder) after(text string) *trialDecoder {
	if !d.skip(text) {
		d.lost = true
	}
	return d
}

func (d *trialDecoder) take(n int) (taken []byte) {
	taken, d.rest = d.rest[:n], d.rest[n:]
	return taken
}

// quoted takes a string, with its quotes. It overshoots one that ends in a backslash, and what it takes is then no JSON.
func (d *trialDecoder) quoted() []byte {
	if len(d.rest) == 0 || d.rest[0] != '"' {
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

func (d *trialDecoder) text() string { return d.unquote(d.quoted()) }

// word reads a string that is likely to come again.
func (d *trialDecoder) word() string {
	d.place++
	recent := &d.recent[d.place%len(d.recent)]
	if recent.raw != "" && d.skip(recent.raw) {
		return recent.text
	}
	raw := d.quoted()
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

// digits takes as many as there are, and returns their value and number.
func (d *trialDecoder) digits() (value, n int) {
	const most = 18 // that cannot overflow
	for _, b := range d.rest {
		if b < '0' || b > '9' {
			break
		}
		value, n = 10*value+int(b-'0'), n+1
	}
	d.rest, d.lost = d.rest[n:], d.lost || n == 0 || n > most
	return value, n
}

func (d *trialDecoder) count() int {
	start := d.rest
	value, n := d.digits()
	d.lost = d.lost || n > 1 && start[0] == '0'
	return value
}

// number reads one with no sign or exponent.
func (d *trialDecoder) number() float64 {
	start := d.rest
	whole := d.count()
	if !d.skip(".") {
		return float64(whole)
	}
	d.digits()
	value, _ := strconv.ParseFloat(string(start[:len(start)-len(d.rest)]), 64) // unless it is lost, these are digits
	return value
}

// offer leaves its object open, since a read has more fields.
func (d *trialDecoder) offer() record.Offer {
	return record.Offer{Skill: d.after(`{"skill":`).word(), Category: record.Category(d.after(`,"category":`).word())}
}

// more moves on to the next element of an array, of which so many have been read, or past its end.
func (d *trialDecoder) more(read int) bool {
	if d.skip("]") {
		return false
	}
	if read > 0 {
		d.after(",")
	}
	return !d.lost
}

func (d *trialDecoder) offers() []record.Offer {
	if d.slate != nil && bytes.HasPrefix(d.rest, d.slateRaw) {
		d.take(len(d.slateRaw))
		return d.slate
	}
	start, slate := d.rest, make([]record.Offer, 0, len(d.slate))
	for d.more(len(slate)) {
		slate = append(slate, d.offer())
		d.after("}")
	}
	if slate = slate[:len(slate):len(slate)]; !d.lost {
		d.slate, d.slateRaw = slate, append(d.slateRaw[:0], start[:len(start)-len(d.rest)]...)
	}
	return slate
}

func (d *trialDecoder) reads() []record.Read {
	reads := []record.Read{}
	for ; d.more(len(reads)); d.after("}") {
		reads = append(reads, record.Read{Offer: d.offer(), Turn: d.after(`,"turn":`).count(), Call: d.after(`,"call":`).count()})
	}
	return reads
}
