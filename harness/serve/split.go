package serve

import (
	"strings"
	"unicode"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
)

const blank = " \t\r\n" // what [wire.Thoughts] skips around its tags

// A gate passes text on until one of its marks, and holds back what may be the start of one.
type gate struct {
	marks []string
	held  string
}

// add returns the text that is clear of marks. Once one is whole, rest is the text from it on.
// The mark that ends first wins, since a stream would not wait for another.
func (g *gate) add(text string) (passed, rest string) {
	text, g.held = g.held+text, ""
	start, end := len(text), len(text)+1
	for _, mark := range g.marks {
		if at := strings.Index(text, mark); at >= 0 && (at+len(mark) < end || at+len(mark) == end && at < start) {
			start, end = at, at+len(mark)
		}
	}
	if start < len(text) {
		return text[:start], text[start:]
	}
	for _, mark := range g.marks {
		for at := max(len(text)-len(mark), 0); at < start; at++ {
			if strings.HasPrefix(mark, text[at:]) {
				start = at
			}
		}
	}
	g.held = text[start:]
	return text[:start], ""
}

// A trimmer holds white space back until something follows it.
type trimmer struct{ held strings.Builder }

func (t *trimmer) add(text string) (passed string) {
	solid := strings.TrimRightFunc(text, unicode.IsSpace)
	if solid != "" {
		passed = t.held.String() + solid
		t.held.Reset()
	}
	t.held.WriteString(text[len(solid):])
	return passed
}

type phase int

const (
	opening        phase = iota // it is not yet known whether there is reasoning
	beforeThoughts              // white space
	inThoughts
	beforeAnswer // white space
	inAnswer
	inCalls // from the first opening tag on, since only the whole of it tells what is a call
)

// A splitter divides a reply, as it comes, into reasoning, content and calls. What it gives does not depend on the pieces.
type splitter struct {
	emit          func(delta)
	tools         []policy.Tool
	parallelCalls bool
	stopped       bool

	phase                   phase
	thinking                bool // the prompt has opened the reasoning
	stop, thoughtsEnd, call gate
	space                   trimmer
	kept                    strings.Builder // while opening, and in calls
}

func newSplitter(r *request, emit func(delta)) *splitter {
	s := &splitter{emit: emit, tools: r.tools, parallelCalls: r.parallelCalls, stop: gate{marks: r.stops}, thoughtsEnd: gate{marks: []string{wire.ThinkClose}}}
	if len(r.tools) > 0 {
		s.call.marks = []string{agent.CallOpen}
	}
	return s
}

// add takes the next piece of a reply that has not stopped.
func (s *splitter) add(text string, thinking bool) {
	text, rest := s.stop.add(text)
	s.stopped, s.thinking = rest != "", thinking
	s.route(text)
}

func (s *splitter) route(text string) {
	switch s.phase {
	case opening:
		s.kept.WriteString(text)
		if !strings.HasPrefix(wire.ThinkOpen, strings.TrimLeft(s.kept.String(), blank)) { //nolint:gocritic // it is the text that may be a prefix
			s.open()
		}
	case beforeThoughts:
		s.enter(inThoughts, strings.TrimLeftFunc(text, unicode.IsSpace))
	case inThoughts:
		thoughts, rest := s.thoughtsEnd.add(text)
		if s.say(delta{Reasoning: s.space.add(thoughts)}); rest != "" {
			s.space.held.Reset()
			s.phase = beforeAnswer
			s.route(rest[len(wire.ThinkClose):])
		}
	case beforeAnswer:
		s.enter(inAnswer, strings.TrimLeft(text, blank))
	case inAnswer:
		content, rest := s.call.add(text)
		s.say(delta{Content: s.space.add(content)})
		s.enter(inCalls, rest)
	case inCalls:
		s.kept.WriteString(text)
	}
}

// enter moves on to a phase if there is any text for it.
func (s *splitter) enter(next phase, text string) {
	if text != "" {
		s.phase = next
		s.route(text)
	}
}

func (s *splitter) open() {
	text := s.kept.String()
	s.kept.Reset()
	s.phase = inAnswer
	if thoughts, tagged := strings.CutPrefix(strings.TrimLeft(text, blank), wire.ThinkOpen); tagged || s.thinking {
		s.phase, text = beforeThoughts, thoughts
	}
	s.route(text)
}

func (s *splitter) say(d delta) {
	if d.Reasoning != "" || d.Content != "" {
		s.emit(d)
	}
}

// end gives out the text that was held back, and returns the calls.
func (s *splitter) end() []record.Call {
	if s.route(s.stop.held); s.phase == opening {
		s.open()
	}
	if s.phase < beforeAnswer {
		s.say(delta{Reasoning: s.space.add(s.thoughtsEnd.held)})
		return nil
	}
	rest := s.space.held.String() + s.call.held + s.kept.String()
	calls := agent.ParseCallsTo(s.tools, rest)
	if len(calls) > 1 && !s.parallelCalls {
		rest, calls = rest[:calls[1].Span.Offset], calls[:1]
	}
	s.say(delta{Content: without(calls, rest)})
	return calls
}

// without takes calls out of their text, with the white space that only set them apart.
func without(calls []record.Call, text string) string {
	if len(calls) == 0 {
		return text
	}
	var left strings.Builder
	var from int64
	for _, call := range calls {
		left.WriteString(strings.TrimRightFunc(text[from:call.Span.Offset], unicode.IsSpace))
		from = call.Span.Offset + call.Span.Length
	}
	return left.String() + strings.TrimRightFunc(text[from:], unicode.IsSpace)
}
