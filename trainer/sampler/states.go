package sampler

import (
	"slices"

	"skillslate/kernels"
)

// A recurrent model's pages are of use only up to a place where its state was kept too. States are large, so a sequence leaves
// one only at its end, at the last page of its prompt, and where it parts from tokens that the cache knew without one.
// They are handed out as pages are, and a published one is never written in.

const (
	stateShare  = 3             // one part in so many of a cache's memory is for states
	mostStates  = 4 * stepDraws // however much memory there is
	idleStates  = 3             // for each that is in use: the end of a turn, and the prompts of the last two
	worthAState = 4 * pageRows  // tokens that a state must save, where sequences part
)

// place names the tokens that a sequence has filled.
func (s *sequence) place() prefix {
	return newPrefix(s.parent, s.result.Tokens[s.filled/pageRows*pageRows:s.filled])
}

// awaits reports whether an older sequence is on its way to leaving a state that this one can start from.
func (s *sequence) awaits(older []*sequence) bool {
	tokens := s.result.Tokens
	return len(tokens)-s.filled > 1 && slices.ContainsFunc(older, func(other *sequence) bool {
		return s.filled < other.stop && other.stop < len(tokens) && slices.Equal(tokens[:other.stop], other.result.Tokens[:other.stop])
	})
}

// resume is adopt for a recurrent model. It also chooses where the sequence next stops to leave a state.
func (s *sequence) resume(pages, states *pool) {
	known, kept, state := s.reach(pages, states)
	if state != nil {
		s.adopt(pages, kept)
		if states.hold(state); s.state != nil {
			states.release(s.state)
		}
		if s.state = state; kept%pageRows != 0 {
			states.forget(state) // as its last page has been
		}
	}
	if s.stop > s.filled {
		return
	}
	s.stop = (len(s.Prompt) - 1) / pageRows * pageRows
	if parting := known / pageRows * pageRows; parting-s.filled >= worthAState {
		s.stop = parting
	}
	if s.stop <= s.filled {
		s.stop = 0
	}
}

// reach returns how many of the tokens the pages know, and the last state that was kept among them, if it is a new one.
func (s *sequence) reach(pages, states *pool) (known, kept int, state *page) {
	known, parent, tokens := s.filled, s.parent, s.result.Tokens
	for more := s.filled == len(s.pages)*pageRows; more; {
		found := pages.find(parent, tokens[known:len(tokens)-1])
		if found == nil {
			break
		}
		place := found.prefix
		if known, more = known+place.length, place.length == pageRows; more {
			parent, place = found.serial, newPrefix(found.serial, nil)
		}
		if st := states.known[place]; st != nil {
			kept, state = known, st
		}
	}
	return known, kept, state
}

// claim gives the sequence a state to write in during a step, and reports whether there was one.
func (s *sequence) claim(states *pool) bool {
	if s.next = s.state; s.state != nil && s.state.serial == 0 {
		return true
	}
	if s.next = states.take(); s.next == nil && s.state != nil && s.state.users == 1 {
		states.forget(s.state)
		s.next = s.state
	}
	return s.next != nil
}

func (s *sequence) segment(rows kernels.Range) kernels.Segment {
	segment := kernels.Segment{Rows: rows, From: kernels.Fresh, To: s.next.number}
	if s.state != nil {
		segment.From = s.state.number
	}
	return segment
}

// settle ends a step. Only now may others start from what it wrote, or write in what it read.
func (s *sequence) settle(states *pool) {
	if s.next == nil {
		return
	}
	if s.state != nil && s.state != s.next {
		states.release(s.state)
	}
	if s.state, s.next = s.next, nil; s.filled == s.stop {
		states.publish(s.state, s.place())
		s.stop = 0
	}
}
