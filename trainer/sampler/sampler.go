// Package sampler generates text from a model, for many callers in one batch.
//
// What a request gives depends on its seed alone, and not on what else is running or on what the cache holds.
package sampler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"skillslate/kernels"
	"skillslate/trainer/model"
)

const (
	stepRows      = 1024    // the most tokens in one pass, so that a long prompt does not stall those who are decoding
	dedicatedRows = 4096    // the same, on a device that it takes more to keep busy
	stepDraws     = 256     // the most tokens that are drawn in one pass
	cacheTokens   = 1 << 21 // the most that a cache holds, however much memory there is
	idleBytes     = 64 << 20
)

// ErrTooLong means that a prompt leaves no room in the model's context.
var ErrTooLong = errors.New("the prompt is longer than the model's context")

// A Request asks for the continuation of a prompt.
type Request struct {
	Prompt    []int32 // at least one token
	MaxTokens int     // at least 1; the model's context bounds it too
	End       []int32
	Draw      kernels.Draw // but for its Luck
	Seed      [2]uint64
	// Each, if set, is called in the caller's goroutine with each token but an end token, as it comes.
	Each func(token int32)
}

// A Result is a prompt and its continuation.
type Result struct {
	Tokens   []int32
	LogProbs []float32 // of the continuation's
	Ended    bool      // by an end token, which is the last
}

// A Sampler is safe for concurrent use. Nothing else may use its model while a request is under way.
type Sampler struct {
	// Pages and States are the size of the cache. Where one is 0, it follows from the free memory.
	Pages, States int

	model   *model.Model
	share   int64 // of the device's memory, if other samplers have the rest
	mu      sync.Mutex
	arrived []*sequence
	running bool
	engine  sync.WaitGroup

	// The engine's own.
	rows   int // of a step
	cache  *model.Cache
	pool   *pool
	states *pool       // nil unless the model is recurrent
	live   []*sequence // the oldest first
}

// New returns a sampler, which holds nothing until it is used.
func New(m *model.Model) *Sampler { return &Sampler{model: m} }

// Share divides a device's own free memory equally among samplers that have not been used yet.
func Share(samplers []*Sampler) {
	for _, s := range samplers {
		if device := s.model.Device; device.Traits().Dedicated {
			s.share = device.Available() / int64(len(samplers))
		}
	}
}

// Generate waits for a request's result.
func (s *Sampler) Generate(ctx context.Context, r Request) (Result, error) {
	if len(r.Prompt) >= s.model.Context {
		return Result{}, fmt.Errorf("%w: it has %d tokens, and the context %d", ErrTooLong, len(r.Prompt), s.model.Context)
	}
	r.MaxTokens = min(r.MaxTokens, s.model.Context-len(r.Prompt))
	seq := &sequence{Request: r, ctx: ctx, random: rand.New(rand.NewPCG(r.Seed[0], r.Seed[1])), done: make(chan struct{})}
	if seq.result.Tokens = slices.Clone(r.Prompt); r.Each != nil {
		seq.picked = make(chan int32, r.MaxTokens) // so that a slow caller holds up nobody
	}
	s.mu.Lock()
	if s.arrived = append(s.arrived, seq); !s.running {
		s.running = true
		s.engine.Go(s.run)
	}
	s.mu.Unlock()
	if r.Each != nil {
		for token := range seq.picked {
			r.Each(token)
		}
	}
	<-seq.done
	return seq.result, seq.err
}

// Reset frees the cache, which must be done when the weights change. No request may be under way.
func (s *Sampler) Reset() {
	s.engine.Wait()
	s.dropCache()
}

func (s *Sampler) dropCache() {
	if s.cache != nil {
		s.cache.Free()
		s.cache, s.pool, s.states = nil, nil, nil
	}
}

func (s *Sampler) run() {
	for s.admit() {
		if s.cache == nil {
			s.makeCache()
		}
		s.retire(func(seq *sequence) bool {
			seq.err = context.Cause(seq.ctx)
			return seq.err != nil
		})
		if err := s.advance(); err != nil {
			s.retire(func(seq *sequence) bool {
				seq.err = err
				return true
			})
			s.dropCache()
			s.model.Recover()
		}
	}
}

// admit takes in the requests that have arrived, and reports whether there is any work.
func (s *Sampler) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.live, s.arrived = append(s.live, s.arrived...), nil
	s.running = len(s.live) > 0
	return s.running
}

// makeCache takes half the host's free memory, which costs nothing until it is written, or a share of most of a device's own.
func (s *Sampler) makeCache() {
	bytes, idle := s.model.Device.Available()/2, int64(idleBytes)
	if s.rows = stepRows; s.model.Device.Traits().Dedicated {
		bytes = min(s.model.Device.Available(), cmp.Or(s.share, math.MaxInt64)) * 9 / 10
		for s.rows = dedicatedRows; s.rows > stepDraws && s.model.WorkingBytes(s.rows, false) > bytes/2; {
			s.rows /= 2
		}
		bytes -= s.model.WorkingBytes(s.rows, false)
		idle = bytes
	}
	states := 0
	if size := s.model.StateBytes(); size > 0 {
		states = cmp.Or(s.States, int(min(max(bytes/stateShare/size, 1), mostStates)))
		s.states, bytes = newPool(states, int(idle/size), idleStates), bytes-int64(states)*size
	}
	pages := cmp.Or(s.Pages, int(min(max(bytes/s.model.PageBytes(), 1), cacheTokens/pageRows)))
	s.cache, s.pool = s.model.NewCache(pages, states), newPool(pages, int(idle/s.model.PageBytes()), 1)
}

// retire ends the sequences that are over.
func (s *Sampler) retire(over func(*sequence) bool) {
	s.live = slices.DeleteFunc(s.live, func(seq *sequence) bool {
		if !over(seq) {
			return false
		}
		if seq.release(s.pool, s.states); seq.picked != nil {
			close(seq.picked)
		}
		close(seq.done)
		return true
	})
}

// advance runs one step.
func (s *Sampler) advance() error {
	st, over := s.schedule(), map[*sequence]bool{}
	if len(st.Tokens) == 0 && len(s.live) > 0 {
		oldest := s.live[0]
		over[oldest], oldest.err = true, fmt.Errorf("%d tokens will not fit in memory; the cache has room for %d", len(oldest.result.Tokens), s.pool.capacity*pageRows)
	}
	picks, err := s.compute(st)
	for _, seq := range s.live {
		seq.settle(s.states)
	}
	for i, pick := range picks {
		seq := st.drawing[i].sequence
		if over[seq] || !st.drawing[i].counts() {
			continue
		}
		if math.IsNaN(float64(pick.LogProb)) {
			over[seq], seq.err = true, errors.New("the model's logits are not finite")
		} else if seq.accept(pick) {
			over[seq] = true
		}
	}
	s.retire(func(seq *sequence) bool { return over[seq] })
	if len(st.Tokens) == 0 && len(over) > 0 && len(s.live) == 0 {
		s.dropCache() // there may be more memory next time
	}
	return err
}

func (s *Sampler) compute(st *step) ([]kernels.Pick, error) {
	if len(st.Tokens) == 0 {
		return nil, nil
	}
	logits := s.model.Extend(s.cache, st.Batch, st.slots)
	if !logits.Exists() {
		return nil, nil
	}
	defer s.model.Device.Free(logits)
	draws := make([]kernels.Draw, len(st.drawing))
	for i, d := range st.drawing {
		draws[i] = d.sequence.Draw
		draws[i].Luck = d.luck
	}
	return s.model.Device.Sample(logits, draws)
}

// schedule fills a step, the oldest sequences first.
func (s *Sampler) schedule() *step {
	st := &step{}
	for i, seq := range s.live {
		if len(st.Tokens) == s.rows || len(st.drawing) == stepDraws {
			break
		}
		switch {
		case s.states == nil:
			seq.adopt(s.pool, len(seq.result.Tokens)-1) // the last is left to compute, for its logits
		case seq.awaits(s.live[:i]):
			continue
		default:
			seq.resume(s.pool, s.states)
		}
		n := min(cmp.Or(seq.stop, len(seq.result.Tokens))-seq.filled, s.rows-len(st.Tokens))
		if !s.reserve(seq, seq.filled+n, s.live[i+1:]) {
			break
		}
		var guesses []int32
		if s.mayGuess() && seq.filled+n == len(seq.result.Tokens) {
			guesses = seq.guess(min(s.rows-len(st.Tokens)-n, stepDraws-len(st.drawing)-1))
		}
		st.add(seq, n, guesses, s.pool)
	}
	return st
}

// reserve gives a sequence the room for so many tokens. If it must, it takes that of younger ones, which will compute them again.
func (s *Sampler) reserve(seq *sequence, tokens int, younger []*sequence) bool {
	for !seq.grow(s.pool, tokens) || s.states != nil && !seq.claim(s.states) {
		if len(younger) == 0 {
			return false
		}
		younger[len(younger)-1].release(s.pool, s.states)
		younger = younger[:len(younger)-1]
	}
	return true
}
