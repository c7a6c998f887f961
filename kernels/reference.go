package kernels

import (
	"math"
	"slices"
)

// Reference is the definition of each operation: plain loops, with sums in float64. It is for tests.
type Reference struct{}

var _ Device = Reference{}

func values(t Tensor) []float32 { return t.Data.([]float32) }

func row(t Tensor, i int) []float32 { return values(t)[i*t.Cols : (i+1)*t.Cols] }

func put(to *float32, value float64, add bool) {
	if add {
		value += float64(*to)
	}
	*to = float32(value)
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func (Reference) String() string { return "the reference" }

// Traits implements [Device].
func (Reference) Traits() Traits { return Traits{} }

// Available implements [Device].
func (Reference) Available() int64 { return 1 << 30 }

// New fills the tensor with NaN, so that a caller who counts on its values is found out.
func (Reference) New(s Shape) Tensor {
	return Tensor{s, slices.Repeat([]float32{float32(math.NaN())}, s.Rows*s.Cols)}
}

// Index implements [Device].
func (Reference) Index(rows []int32) Tensor {
	return Tensor{Shape{Rows: len(rows), Cols: 1}, slices.Clone(rows)}
}

// Free spoils the tensor, so that a caller who goes on using it is found out.
func (r Reference) Free(t Tensor) {
	if _, holdsValues := t.Data.([]float32); holdsValues {
		copy(values(t), values(r.New(t.Shape)))
	}
}

// Write implements [Device].
func (Reference) Write(t Tensor, first int, from []float32) {
	for i, value := range from {
		if t.Type == BFloat16 {
			value = FromBFloat16(ToBFloat16(value))
		}
		values(t)[first*t.Cols+i] = value
	}
}

// Read implements [Device].
func (Reference) Read(into []float32, t Tensor, first int) error {
	copy(into, values(t)[first*t.Cols:][:len(into)])
	return nil
}

// Zero implements [Device].
func (Reference) Zero(t Tensor) { clear(values(t)) }

// Add implements [Device].
func (Reference) Add(y, x Tensor, keep, scale float32) {
	for i, value := range values(x) {
		sum := float64(scale) * float64(value)
		if keep != 0 {
			sum += float64(keep) * float64(values(y)[i])
		}
		values(y)[i] = float32(sum)
	}
}

// Gather implements [Device].
func (Reference) Gather(out, table, index Tensor) {
	for i, from := range index.Data.([]int32) {
		copy(row(out, i), row(table, int(from)))
	}
}

// Scatter implements [Device].
func (Reference) Scatter(table, x, index Tensor, add bool) {
	for i, to := range index.Data.([]int32) {
		for j, value := range row(x, i) {
			put(&row(table, int(to))[j], float64(value), add)
		}
	}
}

func (r Reference) transposed(t Tensor) Tensor {
	out := r.New(Shape{Rows: t.Cols, Cols: t.Rows})
	for i := range t.Rows {
		for j, value := range row(t, i) {
			row(out, j)[i] = value
		}
	}
	return out
}

// Linear implements [Device].
func (Reference) Linear(y, x, w Tensor, add bool) {
	if y.Rows != x.Rows || y.Cols != w.Rows || x.Cols != w.Cols {
		panic("kernels: the shapes of a product do not fit")
	}
	for i := range y.Rows {
		for j := range y.Cols {
			put(&row(y, i)[j], dot(row(x, i), row(w, j)), add)
		}
	}
}

// LinearBack implements [Device].
func (r Reference) LinearBack(dx, dy, w Tensor, add bool) { r.Linear(dx, dy, r.transposed(w), add) }

// LinearGradient implements [Device].
func (r Reference) LinearGradient(dw, dy, x Tensor) {
	r.Linear(dw, r.transposed(dy), r.transposed(x), true)
}

func inverseRMS(x []float32, epsilon float32) float64 {
	return 1 / math.Sqrt(dot(x, x)/float64(len(x))+float64(epsilon))
}

// Norm implements [Device].
func (Reference) Norm(y, x, weight Tensor, epsilon float32) {
	for i := range x.Rows {
		scale := inverseRMS(row(x, i), epsilon)
		for j, value := range row(x, i) {
			row(y, i)[j] = float32(float64(value) * scale * float64(values(weight)[j]))
		}
	}
}

// NormBack implements [Device].
func (Reference) NormBack(dx, dweight, dy, x, weight Tensor, epsilon float32, add bool) {
	for i := range x.Rows {
		scale, along := inverseRMS(row(x, i), epsilon), 0.0
		for j, value := range row(x, i) {
			along += float64(row(dy, i)[j]) * float64(values(weight)[j]) * float64(value) * scale / float64(x.Cols)
		}
		for j, value := range row(x, i) {
			normed, d := float64(value)*scale, float64(row(dy, i)[j])
			put(&row(dx, i)[j], scale*(d*float64(values(weight)[j])-normed*along), add)
			if dweight.Exists() {
				put(&values(dweight)[j], d*normed, true)
			}
		}
	}
}

// Rotate implements [Device].
func (Reference) Rotate(x, angles Tensor, headSize int, back bool) {
	half := angles.Cols / 2
	for i := range x.Rows {
		for head := range slices.Chunk(row(x, i), headSize) {
			for j := range half {
				a, b, cos, sin := float64(head[j]), float64(head[half+j]), float64(row(angles, i)[j]), float64(row(angles, i)[half+j])
				if back {
					sin = -sin
				}
				head[j], head[half+j] = float32(a*cos-b*sin), float32(b*cos+a*sin)
			}
		}
	}
}

// Gate implements [Device].
func (Reference) Gate(y, gate, up Tensor) {
	for i, g := range values(gate) {
		values(y)[i] = float32(float64(g) * Sigmoid(g) * float64(values(up)[i]))
	}
}

// GateBack implements [Device].
func (Reference) GateBack(gate, up, dy Tensor) {
	for i, g := range values(gate) {
		s, d := Sigmoid(g), float64(values(dy)[i])
		values(gate)[i] = float32(d * float64(values(up)[i]) * s * (1 + float64(g)*(1-s)))
		values(up)[i] = float32(d * float64(g) * s)
	}
}

// SumSquares implements [Device].
func (Reference) SumSquares(tensors []Tensor) (sum float64, _ error) {
	for _, t := range tensors {
		sum += dot(values(t), values(t))
	}
	return sum, nil
}

// AdamW implements [Device].
func (Reference) AdamW(w, gradient, mean, variance Tensor, u Update) {
	first, second := u.Corrections()
	for i, g := range values(gradient) {
		g *= u.GradientScale
		m := u.Beta1*values(mean)[i] + (1-u.Beta1)*g
		v := u.Beta2*values(variance)[i] + (1-u.Beta2)*g*g
		step := float64(m/first) / (math.Sqrt(float64(v/second)) + float64(u.Epsilon))
		put(&values(w)[i], -float64(u.Rate)*(step+float64(u.Decay*values(w)[i])), true)
		values(mean)[i], values(variance)[i], values(gradient)[i] = m, v, 0
	}
}
