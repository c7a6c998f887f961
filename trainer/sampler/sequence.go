package sampler

import (
	"context"
	"math/rand/v2"
	"slices"

	"skillslate/kernels"
	"skillslate/trainer/model"
)

const pageRows = kernels.PageRows

// A sequence is a request under way. Only the engine touches it until done is closed.
type sequence struct {
	Request
	ctx    context.Context
	random *rand.Rand
	lucks  []float64 // drawn for the tokens to come
	result Result
	err    error
	picked chan int32 // if the request wants each token as it comes
	done   chan struct{}

	pages  []*page
	filled int // tokens that the pages have
	parent int // the serial number of the last full page

	// For a recurrent model.
	state, next *page // after the filled tokens, and after the step that is being scheduled
	stop        int   // where it will leave a state for others, or 0
}

// adopt takes over as much as the pool knows of the first so many tokens.
func (s *sequence) adopt(p *pool, tokens int) {
	for s.filled == len(s.pages)*pageRows {
		found := p.find(s.parent, s.result.Tokens[s.filled:tokens])
		if found == nil {
			return
		}
		p.hold(found)
		s.pages, s.filled = append(s.pages, found), s.filled+found.prefix.length
		if found.prefix.length == pageRows {
			s.parent = found.serial
		} else {
			p.forget(found) // it is about to be written in
		}
	}
}

// grow takes the pages for so many tokens, and reports whether there were enough.
func (s *sequence) grow(p *pool, tokens int) bool {
	for len(s.pages)*pageRows < tokens {
		pg := p.take()
		if pg == nil {
			return false
		}
		s.pages = append(s.pages, pg)
	}
	return true
}

// release gives the pages back, the last first, so that they are reused before those that they depend on.
func (s *sequence) release(p, states *pool) {
	if s.state != nil {
		states.publish(s.state, s.place())
		states.release(s.state)
	}
	if s.filled%pageRows != 0 {
		p.publish(s.pages[s.filled/pageRows], s.place())
	}
	for _, pg := range slices.Backward(s.pages) {
		p.release(pg)
	}
	s.pages, s.filled, s.parent, s.state, s.stop = nil, 0, 0, nil, 0
}

// A step is one pass of the model, for some tokens of many sequences.
type step struct {
	model.Batch
	slots   []int32
	drawing []drawing // one for each wanted row
}

// put adds a row for a sequence's token at some position.
func (st *step) put(s *sequence, token int32, at int) {
	st.Tokens, st.Positions = append(st.Tokens, token), append(st.Positions, int32(at))
	st.slots = append(st.slots, int32(s.pages[at/pageRows].number*pageRows+at%pageRows))
}

// want asks for the token after the last row.
func (st *step) want(d drawing) {
	st.Wanted, st.drawing = append(st.Wanted, int32(len(st.Tokens)-1)), append(st.drawing, d)
}

// add gives the step the next n tokens of a sequence that has the pages for them, and then its guesses. A page that this fills is
// published at once: each layer stores all its keys before it attends, so the sequences that follow in this very step can share it.
func (st *step) add(s *sequence, n int, guesses []int32, p *pool) {
	run := kernels.Run{Queries: kernels.Range{First: len(st.Tokens), Count: n + len(guesses)}}
	if s.next != nil {
		st.Segments = append(st.Segments, s.segment(run.Queries))
	}
	for range n {
		pg := s.pages[s.filled/pageRows]
		st.put(s, s.result.Tokens[s.filled], s.filled)
		if s.filled++; s.filled%pageRows == 0 {
			s.parent = p.publish(pg, newPrefix(s.parent, s.result.Tokens[s.filled-pageRows:s.filled]))
		}
	}
	if s.filled == len(s.result.Tokens) {
		st.want(drawing{s, s.filled - 1, s.result.Tokens[s.filled-1], s.luck(0)})
	}
	for i, guess := range guesses {
		st.put(s, guess, s.filled+i)
		st.want(drawing{s, s.filled + i, guess, s.luck(i + 1)})
	}
	for at, end := 0, s.filled+len(guesses); at < end; at += pageRows {
		rows := kernels.Range{First: s.pages[at/pageRows].number * pageRows, Count: min(pageRows, end-at)}
		if last := len(run.Keys) - 1; last >= 0 && run.Keys[last].First+run.Keys[last].Count == rows.First {
			run.Keys[last].Count += rows.Count
		} else {
			run.Keys = append(run.Keys, rows)
		}
	}
	st.Runs = append(st.Runs, run)
}

// accept adds a sampled token, and reports whether it was the last.
func (s *sequence) accept(pick kernels.Pick) bool {
	s.filled, s.lucks = len(s.result.Tokens), s.lucks[1:]
	s.result.Tokens, s.result.LogProbs = append(s.result.Tokens, pick.Token), append(s.result.LogProbs, pick.LogProb)
	if s.result.Ended = slices.Contains(s.End, pick.Token); s.picked != nil && !s.result.Ended {
		s.picked <- pick.Token
	}
	return s.result.Ended || len(s.result.LogProbs) == s.MaxTokens
}
