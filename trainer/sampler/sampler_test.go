package sampler

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/sourcegraph/conc/iter"
	"pgregory.net/rapid"

	"skillslate/kernels"
	"skillslate/trainer/model"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
)

// A counter counts the tokens that a model computes.
type counter struct {
	kernels.Device
	rows int
}

func (c *counter) Gather(out, table, index kernels.Tensor) {
	if c.Device.Gather(out, table, index); table.Use == kernels.Weight {
		c.rows += out.Rows
	}
}

func newModel(t *testing.T, changes map[string]any) (*model.Model, *counter) {
	device := CPU(t)
	counted := &counter{Device: device}
	return Random(t, counted, Files(t, changes), model.Options{}), counted
}

func count(n int) (tokens []int32) {
	for i := range n {
		tokens = append(tokens, int32(i%200))
	}
	return tokens
}

// converse samples three turns, each of which follows the one before but for so many tokens at its end.
func converse(t *testing.T, s *Sampler, r Request, rewritten int) (result Result) {
	for turn := range uint64(3) {
		var err error
		r.Seed[1] = turn
		if result, err = s.Generate(t.Context(), r); err != nil {
			t.Error(err)
			return result
		}
		r.Prompt = slices.Concat(result.Tokens[:max(len(result.Tokens)-rewritten, 0)], []int32{1, 2, 3})
	}
	return result
}

// abandon cancels a request once it has given a token.
func abandon(t *testing.T, s *Sampler, r Request) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.Each = func(int32) { cancel() }
	if _, err := s.Generate(ctx, r); err != nil && !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestAResultDependsOnItsRequestAlone(t *testing.T) {
	t.Run("attention", func(t *testing.T) { testAlone(t, map[string]any{"model_type": "qwen3", "num_hidden_layers": 2}, 40) })
	twoLayers := maps.Clone(Hybrid)
	twoLayers["num_hidden_layers"], twoLayers["linear_num_key_heads"], twoLayers["linear_num_value_heads"] = 2, 1, 1
	t.Run("recurrent", func(t *testing.T) { testAlone(t, twoLayers, 40+worthAState) })
}

func testAlone(t *testing.T, changes map[string]any, shared int) {
	m, _ := newModel(t, changes)
	request := rapid.Custom(func(t *rapid.T) Request {
		return Request{
			Prompt:    append(count(rapid.IntRange(1, shared).Draw(t, "shared")), rapid.SliceOfN(rapid.Int32Range(0, 1), 0, 20).Draw(t, "own")...),
			MaxTokens: rapid.IntRange(1, 10).Draw(t, "tokens"), End: count(20), Seed: [2]uint64{rapid.Uint64Range(0, 2).Draw(t, "seed")},
			Draw: kernels.Draw{Temperature: rapid.SampledFrom([]float32{0, 1}).Draw(t, "temperature")},
		}
	})
	rapid.Check(t, func(rt *rapid.T) {
		requests, crowded := rapid.SliceOfN(request, 1, 6).Draw(rt, "requests"), New(m)
		crowded.Pages = rapid.IntRange((shared+56)/pageRows, 30).Draw(rt, "pages") // so few that sequences lose theirs
		crowded.States = rapid.IntRange(1, 12).Draw(rt, "states")
		rewritten := rapid.SampledFrom([]int{0, 0, 2, pageRows + 1}).Draw(rt, "rewritten")
		together := iter.Mapper[Request, Result]{MaxGoroutines: len(requests)}.Map(requests, func(r *Request) Result {
			if r.Seed[0] == 2 {
				abandon(t, crowded, *r)
			}
			return converse(t, crowded, *r, rewritten)
		})
		crowded.engine.Wait()
		for _, p := range []*pool{crowded.pool, crowded.states} {
			if p != nil && (len(p.free)+p.idle.Len() != p.made || len(p.known) != p.idle.Len()) {
				rt.Fatalf("of %d pages, %d are free and %d idle", p.made, len(p.free), p.idle.Len())
			}
		}
		crowded.Reset()
		for i, r := range requests {
			alone := New(m)
			alone.Pages, alone.States = 20, 4
			want := converse(t, alone, r, rewritten)
			if alone.Reset(); !slices.Equal(want.Tokens, together[i].Tokens) || !slices.Equal(want.LogProbs, together[i].LogProbs) {
				rt.Fatalf("alone %v, together %v", want, together[i])
			}
		}
	})
}

func TestSamplerAndTrainerAgreeUnderTemperature(t *testing.T) {
	t.Run("attention", func(t *testing.T) { testAgreement(t, nil) })
	t.Run("steps and chunks", func(t *testing.T) { testAgreement(t, Hybrid) })
}

func testAgreement(t *testing.T, changes map[string]any) {
	m, _ := newModel(t, changes)
	s := New(m)
	result := converse(t, s, Request{Prompt: count(stepRows + 100), MaxTokens: 30, Draw: kernels.Draw{Temperature: 0.6}}, 0)
	s.Reset()
	scored := model.Sequence{Tokens: result.Tokens}
	for at := len(result.Tokens) - 30; at < len(result.Tokens); at++ {
		scored.Targets = append(scored.Targets, at)
	}
	for i, logProb := range Must(m.LogProbs(t.Context(), []model.Sequence{scored}, 0.6))(t)[0] {
		if gap := logProb - result.LogProbs[i]; max(gap, -gap) > 1e-5 {
			t.Errorf("token %d: sampled at %g, and scored at %g", i, result.LogProbs[i], logProb)
		}
	}
}

func TestPromptsAndTurnsAreComputedOnce(t *testing.T) {
	t.Run("attention", func(t *testing.T) { testComputedOnce(t, nil) })
	t.Run("recurrent", func(t *testing.T) { testComputedOnce(t, Hybrid) })
}

func testComputedOnce(t *testing.T, changes map[string]any) {
	m, computed := newModel(t, changes)
	s := New(m)
	defer s.Reset()
	group := make([]Request, 8)
	for i := range group {
		group[i] = Request{Prompt: count(2000 + 1), MaxTokens: 5, Draw: kernels.Draw{Temperature: 100}, Seed: [2]uint64{uint64(i)}}
	}
	iter.Iterator[Request]{MaxGoroutines: 8}.ForEach(group, func(r *Request) { converse(t, s, *r, 0) })
	if want := 2000 + 8*(3*5+2*3); computed.rows != want {
		t.Errorf("%d tokens were computed, want %d", computed.rows, want)
	}
}

func TestAStateIsLeftWherePromptsPart(t *testing.T) {
	const shared, own = 20 * pageRows, 50
	m, computed := newModel(t, Hybrid)
	s := New(m)
	defer s.Reset()
	for i, want := range []int{shared + own, shared + own, own, own} {
		computed.rows = 0
		Must(s.Generate(t.Context(), Request{Prompt: append(count(shared), slices.Repeat([]int32{int32(i)}, own)...), MaxTokens: 1}))(t)
		if computed.rows != want {
			t.Errorf("prompt %d: %d tokens were computed, want %d", i, computed.rows, want)
		}
	}
}

func TestLimits(t *testing.T) {
	m, _ := newModel(t, map[string]any{"max_position_embeddings": 100})
	s := New(m)
	defer s.Reset()
	if _, err := s.Generate(t.Context(), Request{Prompt: count(100), MaxTokens: 1}); !errors.Is(err, ErrTooLong) {
		t.Error(err)
	}
	var streamed []int32
	result, err := s.Generate(t.Context(), Request{Prompt: count(90), MaxTokens: 1000, Each: func(token int32) { streamed = append(streamed, token) }})
	if err != nil || result.Ended || len(result.Tokens) != 100 || !slices.Equal(streamed, result.Tokens[90:]) {
		t.Errorf("%v, %v; streamed %v", result, err, streamed)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Generate(cancelled, Request{Prompt: count(5), MaxTokens: 10}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	// A lack of memory is ours, and must not pass for the agent's overflow.
	s.Reset()
	s.Pages = 2
	if _, err := s.Generate(t.Context(), Request{Prompt: count(30), MaxTokens: 10}); err == nil || errors.Is(err, ErrTooLong) || !strings.Contains(err.Error(), "room for 32") {
		t.Error(err)
	}
}
