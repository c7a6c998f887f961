package cpu

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"skillslate/kernels"
)

func noise(random *rand.Rand, n int) []float32 {
	numbers := make([]float32, n)
	for i := range numbers {
		numbers[i] = 2*random.Float32() - 1
	}
	return numbers
}

func (d *Device) holding(s kernels.Shape, numbers []float32) kernels.Tensor {
	t := d.New(s)
	d.Write(t, 0, numbers)
	return t
}

// filled is quick rather than random.
func (d *Device) filled(s kernels.Shape) kernels.Tensor {
	t, numbers := d.New(s), noise(rand.New(rand.NewPCG(1, 2)), 1021)
	for part := range slices.Chunk(values(t), len(numbers)) {
		copy(part, numbers)
	}
	if s.Type == kernels.BFloat16 {
		for i := range s.Rows {
			setRow(t, i, slices.Repeat(numbers, kernels.CeilDiv(s.Cols, len(numbers)))[:s.Cols])
		}
	}
	return t
}

func (d *Device) activations(rows, cols int) kernels.Tensor {
	return d.filled(kernels.Shape{Rows: rows, Cols: cols})
}

func measure(b *testing.B, name string, multiplyAdds int, run func()) {
	b.Run(name, func(b *testing.B) {
		run()
		for b.Loop() {
			run()
		}
		b.ReportMetric(2e-9*float64(multiplyAdds)*float64(b.N)/b.Elapsed().Seconds(), "GFLOPS")
	})
}

func benchDevice(b *testing.B) *Device { return open(b, fastest(), runtime.GOMAXPROCS(0)) }

func BenchmarkPeak(b *testing.B) { b.ReportMetric(benchDevice(b).PeakFLOPS()/1e9, "GFLOPS") }

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		d, err := New(Options{})
		check(b, err)
		d.Close()
	}
}

func BenchmarkProducts(b *testing.B) {
	d := benchDevice(b)
	for _, c := range []struct {
		rows, out, in int
		kind          kernels.Type
	}{
		{4000, 128, 128, kernels.Float32}, {4000, 512, 128, kernels.Float32}, {4000, 192, 512, kernels.Float32},
		{96, 384, 128, kernels.Float32}, {2048, 1536, 576, kernels.Float32}, {2048, 576, 1536, kernels.BFloat16},
		{2048, 16, 576, kernels.Float32}, {2048, 1536, 16, kernels.Float32}, {2048, 2048, 2048, kernels.Float32},
	} {
		x, y := d.activations(c.rows, c.in), d.activations(c.rows, c.out)
		w := d.filled(kernels.Shape{Rows: c.out, Cols: c.in, Type: c.kind, Use: kernels.Weight})
		name, work := fmt.Sprintf("%dx%dx%d/%d bytes/", c.rows, c.out, c.in, 4>>c.kind), c.rows*c.out*c.in
		measure(b, name+"Linear", work, func() { d.Linear(y, x, w, false) })
		measure(b, name+"Back", work, func() { d.LinearBack(x, y, w, false) })
		if c.kind == kernels.Float32 {
			measure(b, name+"Gradient", work, func() { d.LinearGradient(w, y, x) })
		}
	}
}

// BenchmarkStreaming reads far more weights than the caches hold.
func BenchmarkStreaming(b *testing.B) {
	const matrices, out, in = 100, 1536, 576
	d := benchDevice(b)
	for _, kind := range []kernels.Type{kernels.Float32, kernels.BFloat16} {
		weights := []kernels.Tensor{d.filled(kernels.Shape{Rows: out, Cols: in, Type: kind, Use: kernels.Weight})}
		for i := 1; i < matrices; i++ {
			weights = append(weights, d.New(weights[0].Shape))
			copy(values(weights[i]), values(weights[0]))
		}
		for _, rows := range []int{1, 4, 8, 16, 64} {
			x, y := d.activations(rows, in), d.activations(rows, out)
			measure(b, fmt.Sprintf("%d bytes/%d rows", 4>>kind, rows), matrices*rows*out*in, func() {
				for _, w := range weights {
					d.Linear(y, x, w, false)
				}
			})
		}
	}
}

var attentionLoads = []struct {
	heads                 kernels.Heads
	trees, prefix, branch int
}{{kernels.Heads{Queries: 4, Keys: 2, Size: 32}, 8, 270, 50}, {kernels.Heads{Queries: 9, Keys: 3, Size: 64}, 1, 1400, 80}}

const branches = 8

func BenchmarkAttendTrees(b *testing.B) {
	d := benchDevice(b)
	for _, c := range attentionLoads {
		var runs []kernels.Run
		rows, h := 0, c.heads
		for range c.trees {
			prefix := kernels.Range{First: rows, Count: c.prefix}
			runs, rows = append(runs, kernels.Run{Queries: prefix, Keys: []kernels.Range{prefix}}), rows+c.prefix
			for range branches {
				own := kernels.Range{First: rows, Count: c.branch}
				runs, rows = append(runs, kernels.Run{Queries: own, Keys: []kernels.Range{prefix, own}}), rows+c.branch
			}
		}
		work := c.trees * (c.prefix*c.prefix/2 + branches*c.branch*(c.prefix+c.branch/2)) * h.Queries * h.Size
		wide, narrow := func() kernels.Tensor { return d.activations(rows, h.Queries*h.Size) }, func() kernels.Tensor { return d.activations(rows, h.Keys*h.Size) }
		y, dy, q, dq, k, dk, v, dv := wide(), wide(), wide(), wide(), narrow(), narrow(), narrow(), narrow()
		logSums, plan := d.activations(rows, h.Queries), d.Plan(h, runs)
		measure(b, fmt.Sprint(c.prefix, "/Attend"), 2*work, func() { d.Attend(y, logSums, q, k, v, plan) })
		measure(b, fmt.Sprint(c.prefix, "/Back"), 5*work, func() { d.AttendBack(dq, dk, dv, dy, y, logSums, q, k, v, plan) })
	}
}

func BenchmarkAttendDecoding(b *testing.B) {
	const page = kernels.PageRows
	d := benchDevice(b)
	for _, c := range attentionLoads {
		var runs []kernels.Run
		rows, h := 0, c.heads
		for range 2 * c.trees {
			prefix := kernels.Range{First: rows, Count: c.prefix / page * page}
			rows += prefix.Count
			for i := range branches {
				run := kernels.Run{Queries: kernels.Range{First: len(runs), Count: 1}, Keys: []kernels.Range{prefix}}
				for j := range kernels.CeilDiv(c.branch, page) {
					run.Keys = append(run.Keys, kernels.Range{First: rows + (j*branches+i)*page, Count: cut(c.branch, page, j).Count})
				}
				runs = append(runs, run)
			}
			rows += branches * roundUp(c.branch, page)
		}
		k := d.filled(kernels.Shape{Rows: rows, Cols: h.Keys * h.Size, Use: kernels.Keys})
		v := d.filled(kernels.Shape{Rows: rows, Cols: h.Keys * h.Size, Use: kernels.Values})
		q, y, plan := d.activations(len(runs), h.Queries*h.Size), d.activations(len(runs), h.Queries*h.Size), d.Plan(h, runs)
		measure(b, fmt.Sprint(c.prefix), 2*len(runs)*(c.prefix+c.branch)*q.Cols, func() { d.Attend(y, kernels.Tensor{}, q, k, v, plan) })
	}
}
