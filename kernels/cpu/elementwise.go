package cpu

import (
	"math"

	"skillslate/kernels"
)

// stretch is the number of values in one call of a kernel over a whole tensor.
const stretch = 2048

// sweep covers n values in stretches. Sixteen of them take about so many cycles.
func (d *Device) sweep(n, cycles int, run func(at, count int)) {
	d.crew.each(kernels.CeilDiv(n, stretch), cycles*stretch/width, func(_ *scratch, i int) { run(i*stretch, min(stretch, n-i*stretch)) })
}

// Zero implements [kernels.Device].
func (d *Device) Zero(t kernels.Tensor) {
	all := values(t)
	d.sweep(len(all), 4, func(at, n int) { clear(all[at:][:n]) })
}

// Add implements [kernels.Device].
func (d *Device) Add(y, x kernels.Tensor, keep, scale float32) {
	require(alike(y, x), "Add")
	to, from := values(y), values(x)
	d.sweep(len(to), 8, func(at, n int) {
		if keep == 0 {
			d.set.Scale(&to[at], &from[at], n, scale)
		} else {
			d.set.Blend(&to[at], &from[at], n, keep, scale)
		}
	})
}

// Gate implements [kernels.Device].
func (d *Device) Gate(y, gate, up kernels.Tensor) {
	require(alike(y, gate, up), "Gate")
	d.sweep(len(values(y)), 20, func(at, n int) { d.set.Gate(&values(y)[at], &values(gate)[at], &values(up)[at], n) })
}

// GateBack implements [kernels.Device].
func (d *Device) GateBack(gate, up, dy kernels.Tensor) {
	require(alike(gate, up, dy), "GateBack")
	d.sweep(len(values(dy)), 24, func(at, n int) { d.set.GateBack(&values(gate)[at], &values(up)[at], &values(dy)[at], n) })
}

// Damp implements [kernels.Device].
func (d *Device) Damp(y, gate, x kernels.Tensor) {
	require(alike(y, gate, x), "Damp")
	d.sweep(len(values(y)), 20, func(at, n int) { d.set.Damp(&values(y)[at], &values(gate)[at], &values(x)[at], n) })
}

// DampBack implements [kernels.Device].
func (d *Device) DampBack(gate, dy, x kernels.Tensor) {
	require(alike(gate, dy, x), "DampBack")
	d.sweep(len(values(dy)), 24, func(at, n int) { d.set.DampBack(&values(gate)[at], &values(dy)[at], &values(x)[at], n) })
}

// AdamW implements [kernels.Device].
func (d *Device) AdamW(w, gradient, mean, variance kernels.Tensor, u kernels.Update) {
	require(alike(w, gradient, mean, variance), "AdamW")
	first, second := u.Corrections()
	keep := 1 - float32(u.Rate*u.Decay)
	d.sweep(len(values(w)), 24, func(at, n int) {
		d.set.AdamW(&values(w)[at], &values(gradient)[at], &values(mean)[at], &values(variance)[at], n,
			u.GradientScale, u.Beta1, 1-u.Beta1, u.Beta2, 1-u.Beta2, 1/second, u.Epsilon, -u.Rate/first, keep)
	})
}

// SumSquares implements [kernels.Device].
func (d *Device) SumSquares(tensors []kernels.Tensor) (sum float64, _ error) {
	for _, t := range tensors {
		require(t.Type == kernels.Float32, "SumSquares")
		whole := t.Rows // the rows that have no padding between them
		if inPanels(t.Shape) {
			whole -= t.Rows % width
		}
		all := values(t)[:whole*t.Cols]
		parts := make([]float32, kernels.CeilDiv(len(all), stretch))
		d.sweep(len(all), 4, func(at, n int) { parts[at/stretch] = d.set.Dot(&all[at], &all[at], n) })
		for i := whole; i < t.Rows; i++ {
			rest := d.crew.own.floats(0, t.Cols)
			getRow(rest, t, i)
			parts = append(parts, d.set.Dot(&rest[0], &rest[0], t.Cols))
		}
		for _, part := range parts {
			sum += float64(part)
		}
	}
	return sum, nil
}

func (d *Device) inverseRMS(x []float32, epsilon float32) float32 {
	return float32(1 / math.Sqrt(float64(d.set.Dot(&x[0], &x[0], len(x)))/float64(len(x))+float64(epsilon)))
}

// Norm implements [kernels.Device].
func (d *Device) Norm(y, x, weight kernels.Tensor, epsilon float32) {
	require(plain(x, y.Rows, y.Cols) && alike(x, y) && plain(weight, 1, x.Cols), "Norm")
	d.crew.each(x.Rows, 60+x.Cols/2, func(_ *scratch, i int) {
		in := row(x, i)
		d.set.Product(&row(y, i)[0], &in[0], &values(weight)[0], x.Cols, d.inverseRMS(in, epsilon))
	})
}

// NormBack implements [kernels.Device]. The weight's gradient is summed over fixed groups of rows, and then over the groups.
func (d *Device) NormBack(dx, dweight, dy, x, weight kernels.Tensor, epsilon float32, add bool) {
	const group = 64
	n, groups := x.Cols, kernels.CeilDiv(x.Rows, group)
	require(plain(x, dx.Rows, dx.Cols) && alike(x, dx, dy) && plain(weight, 1, n) && (!dweight.Exists() || alike(weight, dweight)), "NormBack")
	sums := d.New(kernels.Shape{Rows: groups, Cols: n})
	defer d.Free(sums)
	d.crew.each(groups, group*(120+n), func(s *scratch, g int) {
		sum, weighted := row(sums, g), &s.floats(0, n)[0]
		clear(sum)
		for i := g * group; i < min((g+1)*group, x.Rows); i++ {
			in, back, out := &row(x, i)[0], &row(dy, i)[0], &row(dx, i)[0]
			scale := d.inverseRMS(row(x, i), epsilon)
			if dweight.Exists() {
				d.set.AddProduct(&sum[0], in, back, n, scale)
			}
			d.set.Product(weighted, back, &values(weight)[0], n, scale)
			d.set.Blend(weighted, in, n, 1, -d.set.Dot(weighted, in, n)*scale*scale/float32(n))
			if add {
				d.set.Blend(out, weighted, n, 1, 1)
			} else {
				d.set.Scale(out, weighted, n, 1)
			}
		}
	})
	if dweight.Exists() {
		for g := range groups {
			d.set.Blend(&values(dweight)[0], &row(sums, g)[0], n, 1, 1)
		}
	}
}

// Rotate implements [kernels.Device].
func (d *Device) Rotate(x, angles kernels.Tensor, headSize int, back bool) {
	require(plain(x, angles.Rows, x.Cols) && plain(angles, x.Rows, angles.Cols&^1) && x.Cols%headSize == 0 && angles.Cols <= headSize, "Rotate")
	half, sign := angles.Cols/2, float32(1)
	if back {
		sign = -1
	}
	d.crew.each(x.Rows, x.Cols, func(_ *scratch, i int) {
		heads, turn := row(x, i), row(angles, i)
		for at := 0; at < len(heads); at += headSize {
			d.set.Rotate(&heads[at], &heads[at+half], &turn[0], &turn[half], half, sign)
		}
	})
}
