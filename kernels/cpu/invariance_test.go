package cpu

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"skillslate/kernels"
)

func sameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) && !math.IsNaN(float64(x)) })
}

// property checks something on each native set, with a device of three cores whose own scratch holds NaN.
func property(t *testing.T, holds func(t *rapid.T, d *Device, random *rand.Rand)) {
	sets := supported()
	for _, set := range sets[min(1, len(sets)-1):] {
		rapid.Check(t, func(t *rapid.T) {
			d := newDevice(set, 3)
			defer d.Close()
			for buffer := range d.crew.own.buffers {
				spoil(d.crew.own.floats(buffer, 1<<14))
			}
			holds(t, d, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		})
	}
}

func spoil(numbers []float32) {
	for i := range numbers {
		numbers[i] = float32(math.NaN())
	}
}

func TestARowDoesNotDependOnItsBatch(t *testing.T) {
	property(t, func(t *rapid.T, d *Device, random *rand.Rand) {
		rows, in, out := 1+random.IntN(2*fewRows), 1+random.IntN(2*linearLimits.depth), 2+2*random.IntN(50)
		shape := kernels.Shape{Rows: out, Cols: in, Type: kernels.Type(random.IntN(2)), Use: kernels.Weight}
		w, scales := d.holding(shape, noise(random, out*in)), d.holding(kernels.Shape{Rows: 1, Cols: out}, noise(random, out))
		layer := func(inputs []float32) ([]float32, []kernels.Pick) {
			x := d.holding(kernels.Shape{Rows: len(inputs) / in, Cols: in}, inputs)
			y, z := d.New(kernels.Shape{Rows: x.Rows, Cols: out}), d.New(kernels.Shape{Rows: x.Rows, Cols: out})
			d.Linear(y, x, w, false)
			d.Linear(y, x, w, true)
			d.Norm(z, y, scales, 1e-5)
			d.Rotate(y, z, out, false)
			d.Gate(y, z, y)
			result := slices.Clone(values(y))
			picks, _ := d.Sample(y, slices.Repeat([]kernels.Draw{{Temperature: 9, TopP: 0.9, Luck: 0.4}}, x.Rows))
			return result, picks
		}
		inputs, first := noise(random, rows*in), random.IntN(rows)
		end := first + 1 + random.IntN(min(rows-first, 9))
		all, allPicks := layer(inputs)
		some, picks := layer(inputs[first*in : end*in])
		if !sameBits(some, all[first*out:end*out]) || !slices.Equal(picks, allPicks[first:end]) {
			t.Fatalf("rows %d to %d of %d differ with %+v", first, end, rows, shape)
		}
	})
}

// attendInRuns stores a sequence in the given pages, and attends to it in runs that end where next says.
func attendInRuns(d *Device, h kernels.Heads, q, k, v []float32, pages []int, next func(from int) int) []float32 {
	const page = kernels.PageRows
	cols := h.Keys * h.Size
	keys := d.New(kernels.Shape{Rows: (slices.Max(pages) + 1) * page, Cols: cols, Use: kernels.Keys})
	vals := d.New(kernels.Shape{Rows: keys.Rows, Cols: cols, Use: kernels.Values})
	spoil(values(keys))
	spoil(values(vals))
	tokens := len(k) / cols
	for i := range tokens {
		d.Write(keys, pages[i/page]*page+i%page, k[i*cols:][:cols])
		d.Write(vals, pages[i/page]*page+i%page, v[i*cols:][:cols])
	}
	var runs []kernels.Run
	for from := 0; from < tokens; {
		to := min(next(from), tokens)
		run := kernels.Run{Queries: kernels.Range{First: from, Count: to - from}}
		for i := range kernels.CeilDiv(to, page) {
			run.Keys = append(run.Keys, kernels.Range{First: pages[i] * page, Count: cut(to, page, i).Count})
		}
		runs, from = append(runs, run), to
	}
	queries := d.holding(kernels.Shape{Rows: tokens, Cols: h.Queries * h.Size}, q)
	y := d.New(queries.Shape)
	d.Attend(y, kernels.Tensor{}, queries, keys, vals, d.Plan(h, runs))
	return values(y)
}

func TestAttentionDoesNotDependOnRunsOrPages(t *testing.T) {
	property(t, func(t *rapid.T, d *Device, random *rand.Rand) {
		h := kernels.Heads{Keys: 1 + random.IntN(2), Size: 1 + random.IntN(70)}
		h.Queries = h.Keys * (1 + random.IntN(3))
		tokens := rapid.IntRange(1, pieceKeys+40).Draw(t, "tokens")
		q, k, v := noise(random, tokens*h.Queries*h.Size), noise(random, tokens*h.Keys*h.Size), noise(random, tokens*h.Keys*h.Size)
		pages := random.Perm(kernels.CeilDiv(tokens, kernels.PageRows) + 1)
		ordered := slices.Sorted(slices.Values(pages))
		whole := attendInRuns(d, h, q, k, v, ordered, func(int) int { return tokens })
		longest := rapid.IntRange(1, 40).Draw(t, "longest run")
		for _, pages := range [][]int{ordered, pages} {
			if !sameBits(whole, attendInRuns(d, h, q, k, v, pages, func(from int) int { return from + 1 + random.IntN(longest) })) {
				t.Fatalf("%+v differs in pages %v", h, pages)
			}
		}
	})
}

// recurInSegments takes a sequence through both recurrent operations, in segments that end where next says.
func recurInSegments(d *Device, h kernels.DeltaHeads, tokens int, seed uint64, next func(from int) int) (all []float32) {
	const taps = 4
	random := rand.New(rand.NewPCG(seed, 0))
	filled := func(rows, cols int) kernels.Tensor {
		return d.holding(kernels.Shape{Rows: rows, Cols: cols}, noise(random, rows*cols))
	}
	table := func(cols int) kernels.Tensor { return d.New(kernels.Shape{Rows: 2, Cols: cols, Use: kernels.States}) }
	x, step, write, weight := filled(tokens, h.Channels()), filled(tokens, h.Values), filled(tokens, h.Values), filled(h.Channels(), taps)
	in := kernels.Delta{LogRate: filled(1, h.Values), Bias: filled(1, h.Values)}
	windows, states, state := table((taps-1)*x.Cols), table(h.StateSize()), kernels.Fresh
	for from := 0; from < tokens; {
		to := min(next(from), tokens)
		part := func(t kernels.Tensor) kernels.Tensor {
			return d.holding(kernels.Shape{Rows: to - from, Cols: t.Cols}, values(t)[from*t.Cols:to*t.Cols])
		}
		chain := d.Chain(h, []kernels.Segment{{Rows: kernels.Range{Count: to - from}, From: state, To: to % 2}})
		in.Mixed, in.Step, in.Write = part(x), part(step), part(write)
		y := d.New(kernels.Shape{Rows: to - from, Cols: h.Values * h.ValueSize})
		d.Convolve(in.Mixed, part(x), weight, windows, chain)
		d.Recur(y, in, states, chain)
		all, from, state = append(all, values(y)...), to, to%2
	}
	return all
}

func TestRecurrenceDoesNotDependOnSegments(t *testing.T) {
	property(t, func(t *rapid.T, d *Device, random *rand.Rand) {
		h := kernels.DeltaHeads{Keys: 1 + random.IntN(2), KeySize: 1 + random.IntN(40), ValueSize: 8 + 8*random.IntN(4)}
		h.Values = h.Keys * (1 + random.IntN(2))
		tokens, seed := rapid.IntRange(1, 40).Draw(t, "tokens"), random.Uint64()
		whole := recurInSegments(d, h, tokens, seed, func(int) int { return tokens })
		if !sameBits(whole, recurInSegments(d, h, tokens, seed, func(from int) int { return from + 1 + random.IntN(5) })) {
			t.Fatalf("%+v differs", h)
		}
	})
}
