//go:build cuda

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"

	"skillslate/bench/figures"
	"skillslate/bench/side"
)

// A subject is a model with random weights.
type subject struct {
	name string
	side.Job
	peerTokens int // of one of PyTorch's passes, which keeps all its activations within 80 GB; 0 for no peer
}

func subjects() []subject {
	all := []subject{
		{"Qwen3-0.6B", side.Job{Config: qwen3(28, 1024, 3072, 16, 8, 128, 151936, true)}, 20_000},
		{"Qwen3-8B with LoRA", side.Job{Config: qwen3(36, 4096, 12288, 32, 8, 128, 151936, false), Rank: 32}, 5_000},
		// Without further packages, transformers has only a slow fallback for the delta rule, which is no fair peer.
		{"Qwen3.5-9B with LoRA", side.Job{Config: qwen35(32, 4096, 12288, 16, 4, 16, 248320), Rank: 32}, 0},
	}
	for i := range all {
		if all[i].Job, all[i].Cores = all[i].WithPaperSettings(), runtime.NumCPU(); *small {
			all[i].Config, all[i].Group = qwen3(2, 32, 48, 2, 1, 16, 99, true), 2
		}
	}
	return all
}

func timings() []part {
	parts := []part{{"Product", product}}
	for _, s := range subjects() {
		parts = append(parts,
			part{s.name + ": GRPO step", s.grpo},
			part{s.name + ": training at 4k", s.training(8, sized(4096, 20), true)},
			part{s.name + ": training at 16k", s.training(2, sized(16384, 80), false)},
			part{s.name + ": decoding", s.decoding})
	}
	for _, s := range subjects()[1:] {
		parts = append(parts, part{"Memory for a group of 8 at 16k, on " + s.name, noted(s.longJob(), "grpo")})
	}
	return parts
}

func product(ctx context.Context, w *section) error {
	n := sized(8192, 24)
	o, err := byUs(ctx, side.Job{Steps: 20, Shape: [3]int{n, n, n}}, "product")
	if err == nil {
		fmt.Fprintf(w, "Matrices of %d by %d multiply at %s.\n", n, n, rate(2*float64(n*n*n)/side.Median(o.Seconds), o))
	}
	return err
}

func peakOf(o side.Outcome) float64 { return cmp.Or(*peak*1e12, o.PeakFLOPS) }

func rate(flops float64, o side.Outcome) string {
	if peakOf(o) == 0 {
		return fmt.Sprintf("%.0f TFLOPS (give -peak for its share)", flops/1e12)
	}
	return fmt.Sprintf("%.0f TFLOPS, %.1f%% of the peak of %.0f", flops/1e12, 100*flops/peakOf(o), peakOf(o)/1e12)
}

// beside has PyTorch do a job too, if there is a peer, and holds its time over ours to a target.
func (s subject) beside(ctx context.Context, w *section, name string, ours side.Outcome, length int, target float64) error {
	if *python == "" || s.peerTokens == 0 {
		return nil
	}
	s.Together = max(s.peerTokens/length, 1)
	peer, err := s.By(exec.CommandContext(ctx, *python, bundled("peer.py"), name))
	if err != nil {
		return err
	}
	r := figures.Against("s; PyTorch", side.Median(ours.Seconds), side.Median(peer.Seconds), target)
	fmt.Fprintf(w, "PyTorch takes %s s, which is %s times as long.\n", r.Peer, r.Ratio)
	return w.hold(ours, r)
}

func (s subject) grpo(ctx context.Context, w *section) error {
	length := sized(2048, 40)
	s.Steps, s.Prompts, s.Reply = 1, sized(4, 1), sized(256, 4)
	s.Sequences = randomTokens(2*s.Prompts, length)
	o, err := byUs(ctx, s.Job, "grpo")
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%d prompts of %d tokens, each with %d replies of %d, take %.3f s.\n%s", s.Prompts, length, s.Group, s.Reply, o.Seconds[0], o.Notes)
	return s.beside(ctx, w, "plain-grpo", o, length+s.Reply, 2)
}

// operations counts the products of a pass forward and back, with causal attention as half a square. What is computed
// again counts once, and LoRA's own products and the delta rule's not at all.
func (s subject) operations(length int) float64 {
	c, passes := s.Source().Config, 3
	if s.Rank > 0 {
		passes = 2 // frozen weights have no gradient
	}
	queries := c.QueryHeads * c.HeadSize
	weights, attending := c.Layers*c.Width*3*c.InnerWidth+c.Width*c.Vocabulary, 0
	for layer := range c.Layers {
		if c.IsRecurrent(layer) {
			weights += c.Width * (2*c.DeltaKeyHeads*c.DeltaKeySize + c.DeltaValueHeads*(3*c.DeltaValueSize+2))
			continue
		}
		if weights, attending = weights+c.Width*2*(queries+c.KeyHeads*c.HeadSize), attending+1; c.DeltaKeyHeads > 0 {
			weights += c.Width * queries // the gates
		}
	}
	return float64(length) * float64(2*passes*weights+3*2*attending*queries*length)
}

// training times a whole step of SFT, the optimiser too, on sequences that share nothing and whose every token is scored.
func (s subject) training(count, length int, withPeer bool) func(context.Context, *section) error {
	return func(ctx context.Context, w *section) (missed error) {
		s.Steps, s.Reply, s.Sequences = sized(3, 1), length, randomTokens(count, length+1)
		o, err := byUs(ctx, s.Job, "sft")
		if err != nil {
			return err
		}
		flops := float64(count) * s.operations(length) / side.Median(o.Seconds)
		fmt.Fprintf(w, "%d sequences of %d tokens take %.3f s (%.3f to %.3f): %s.\n",
			count, length, side.Median(o.Seconds), slices.Min(o.Seconds), slices.Max(o.Seconds), rate(flops, o))
		if peakOf(o) > 0 {
			missed = w.hold(o, figures.RateAgainst("TFLOPS; the peak", flops/1e12, peakOf(o)/1e12, 0.4))
		}
		if withPeer {
			err = s.beside(ctx, w, "sft", o, length, 0)
		}
		fmt.Fprint(w, o.Notes)
		return errors.Join(missed, err)
	}
}

func (s subject) decoding(ctx context.Context, w *section) error {
	s.Steps, s.Reply, s.Own = 1, sized(64, 5), sized(256, 3)
	s.Sequences = s.Rollouts(randomTokens(sized(8, 1), sized(2048, 70)))
	o, err := byUs(ctx, s.Job, "sampling")
	if err == nil {
		fmt.Fprintf(w, "%d sequences of %d tokens, in groups that share all but %d, take %.2f ms a step.\n%s",
			len(s.Sequences), len(s.Sequences[0]), s.Own, 1e3*o.Seconds[0]/float64(s.Reply), o.Notes)
	}
	return err
}

// longJob is a step of GRPO, untimed, whose rollouts share a quarter of their tokens.
func (s subject) longJob() side.Job {
	length := sized(16384, 80)
	s.Prompts, s.Reply = 1, sized(256, 4)
	s.Own, s.Sequences = length*3/4-s.Reply, randomTokens(1, length/4)
	return s.Job
}
