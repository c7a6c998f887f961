package serve

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/harness/agent"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
)

const (
	readCall   = `<tool_call>{"name": "read", "arguments": {"path": "/a"}}</tool_call>`
	taggedCall = "<tool_call><function=exec><parameter=command>ls</parameter></function></tool_call>"
)

type parts struct {
	reasoning, content string
	calls              []string
	stopped            bool
}

func (p *parts) setCalls(calls []record.Call) {
	for _, call := range calls {
		p.calls = append(p.calls, call.Name+call.Arguments)
	}
}

func split(r *request, thinking bool, pieces []string) (got parts) {
	s := newSplitter(r, func(d delta) { got.reasoning, got.content = got.reasoning+d.Reasoning, got.content+d.Content })
	for _, piece := range pieces {
		if s.add(piece, thinking); s.stopped {
			break
		}
	}
	got.setCalls(s.end())
	got.stopped = s.stopped
	return got
}

// whole reads a reply as an episode does, with all of it at hand.
func whole(r *request, thinking bool, reply string) (want parts) {
	for end := 1; end <= len(reply) && !want.stopped; end++ {
		start := end
		for _, stop := range r.stops {
			if strings.HasSuffix(reply[:end], stop) {
				start, want.stopped = min(start, end-len(stop)), true
			}
		}
		if want.stopped {
			reply = reply[:start]
		}
	}
	thoughts, at := wire.Thoughts(reply, thinking)
	if want.reasoning, want.content = thoughts, reply[at:]; len(r.tools) > 0 {
		calls := agent.ParseCallsTo(r.tools, want.content)
		want.content = without(calls, want.content)
		want.setCalls(calls)
	}
	return want
}

func TestAnySplitGivesWhatTheWholeReplyDoes(t *testing.T) {
	words := rapid.SampledFrom([]string{
		wire.ThinkOpen, wire.ThinkClose, readCall, taggedCall, agent.CallOpen, "<", "</", "<t", "a", "ab", "b", "é", " ", "\n", "\u00a0",
	})
	rapid.Check(t, func(t *rapid.T) {
		r := &request{parallelCalls: true, stops: rapid.SliceOfN(rapid.SampledFrom([]string{"aab", "abab", "ba", "bb", "éa", "\n\n", "><"}), 0, 3).Draw(t, "stops")}
		if rapid.Bool().Draw(t, "tools") {
			r.tools = agent.Tools
		}
		reply, thinking := strings.Join(rapid.SliceOf(words).Draw(t, "reply"), ""), rapid.Bool().Draw(t, "thinking")
		pieces := []string{""}
		for left := []rune(reply); len(left) > 0; {
			size := rapid.IntRange(1, len(left)).Draw(t, "size")
			pieces, left = append(pieces, string(left[:size])), left[size:]
		}
		if got, want := split(r, thinking, pieces), whole(r, thinking, reply); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gives %#v, want %#v", pieces, got, want)
		}
	})
}

func FuzzSplitter(f *testing.F) {
	f.Add(" <think> a </think>\nb\n"+readCall+" c", "b\n\n", false)
	f.Add("a</think>"+taggedCall+agent.CallOpen, "", true)
	f.Fuzz(func(t *testing.T, reply, stop string, thinking bool) {
		reply, stop = strings.ToValidUTF8(reply, "?"), strings.ToValidUTF8(stop, "?")
		r := &request{parallelCalls: true, tools: agent.Tools, stops: strings.FieldsFunc(stop, func(r rune) bool { return r == ',' })}
		if got, want := split(r, thinking, strings.Split(reply, "")), whole(r, thinking, reply); !reflect.DeepEqual(got, want) {
			t.Fatalf("%#v, want %#v", got, want)
		}
	})
}

func TestTextIsHeldBackOnlyWhileInDoubt(t *testing.T) {
	var got []string
	s := newSplitter(&request{tools: agent.Tools, stops: []string{"END"}}, func(d delta) { got = append(got, d.Reasoning+d.Content) })
	for _, piece := range []string{"<thi", "nk>Hm", "</th", "ink>", "A <to", "y> E", "Nd", " E", "ND"} {
		s.add(piece, false)
	}
	if want := []string{"Hm", "A", " <toy>", " ENd"}; !slices.Equal(got, want) || !s.stopped {
		t.Errorf("%q, want %q", got, want)
	}
}
