// Package kernels is the seam between a model and the hardware that it runs on, with a plain reference to hold backends to.
package kernels

import "math"

// A Type is how a tensor's values are stored. Arithmetic is in float32 whatever it is.
type Type uint8

// The types. Only a frozen weight is BFloat16, unless that is the type of a device's [Traits.Operands].
const (
	Float32 Type = iota
	BFloat16
)

// Bytes is the size of a value.
func (t Type) Bytes() int64 { return 4 >> t }

// A Use tells a device what a tensor is for, so that it can choose the layout. None changes what an operation means.
type Use uint8

// The uses.
const (
	Plain  Use = iota // activations, and vectors of parameters
	Weight            // the matrix of a Linear or an embedding, its gradient and its moments
	Keys              // a paged cache
	Values            // likewise
	States            // of recurrent layers, a row for each sequence
)

// PageRows is the number of tokens in a page of a cache.
const PageRows = 16

// A Shape describes a matrix. It has at least one row and one column.
type Shape struct {
	Rows, Cols int
	Type       Type
	Use        Use
}

// Bytes is the size of a tensor of this shape, without a device's padding.
func (s Shape) Bytes() int64 { return int64(s.Rows) * int64(s.Cols) * s.Type.Bytes() }

// A Tensor is a matrix in a device's memory. The zero Tensor stands for none.
type Tensor struct {
	Shape
	Data any // the device's own
}

// Exists is false for the zero Tensor.
func (t Tensor) Exists() bool { return t.Data != nil }

// WithCols views a Plain tensor's values in rows of another length.
func (t Tensor) WithCols(cols int) Tensor {
	t.Rows, t.Cols = t.Rows*t.Cols/cols, cols
	return t
}

// A Range is Count rows from First.
type Range struct{ First, Count int }

// A Run is consecutive tokens of one sequence, and the rows of keys and values that they attend to, oldest first.
// The last Queries.Count of those rows are the run's own tokens, so each query sees them only up to itself.
//
// Runs share a prefix by listing the same rows. In a cache, each range starts at a page, and only the last ends within one.
type Run struct {
	Queries Range
	Keys    []Range
}

// Heads is the geometry of attention. Each head of keys and values serves Queries/Keys consecutive heads of queries.
type Heads struct{ Queries, Keys, Size int }

// A Draw says how to sample one token.
type Draw struct {
	Temperature float32 // 0 takes the first of the likeliest
	TopK        int     // keeps the likeliest so many; 0 keeps all
	TopP        float32 // then keeps the fewest of the likeliest that have this share of what is left; 0 keeps all
	Luck        float64 // uniform in [0, 1): the place of the token in the cumulative distribution, in the order of ids
}

// A Pick is a sampled token, and its log-probability in the distribution that it was drawn from.
type Pick struct {
	Token   int32
	LogProb float32
}

// An Update is one step of AdamW.
type Update struct {
	Rate, Beta1, Beta2, Epsilon, Decay float32
	GradientScale                      float32 // applied first, which is how the norm is clipped
	Count                              int     // of steps, from 1
}

// Corrections returns what the two moments are divided by to remove their bias.
func (u Update) Corrections() (first, second float32) {
	return float32(1 - math.Pow(float64(u.Beta1), float64(u.Count))), float32(1 - math.Pow(float64(u.Beta2), float64(u.Count)))
}

// A Device holds tensors and computes with them. It serves one goroutine at a time.
//
// Outputs come first. An operation overwrites its output, or adds to it if told to, and tensors are Plain, and
// Float32 or of the type of the device's operands, unless it says otherwise.
// Shapes that do not fit are a bug, and panic. A device may work ahead of its caller: the operations
// that return values wait for it, and return any fault that it has met.
//
// On the CPU, a row that Linear, Norm, Rotate, Gate, Damp, Attend over a cache or Sample gives does not depend on the other rows
// of the call, and no result depends on the number of cores. That is what makes a sampled trial reproducible.
type Device interface {
	// String names the device for people.
	String() string
	Traits() Traits
	// Available is how many more bytes it can hold.
	Available() int64
	// New returns a tensor whose values are undefined.
	New(Shape) Tensor
	// Index returns a list of row numbers.
	Index(rows []int32) Tensor
	// Plan prepares runs for Attend. Between them they have each row of the queries once.
	Plan(Heads, []Run) Tensor
	// Free ends a tensor, an index, a plan or a chain. It ignores the zero Tensor.
	Free(Tensor)

	// Write sets whole rows of a tensor of any shape, from row first on, rounding to its type.
	Write(t Tensor, first int, values []float32)
	// Read fills values with whole rows of a tensor of any shape.
	Read(values []float32, t Tensor, first int) error
	// Zero clears a tensor of any shape.
	Zero(Tensor)
	// Add sets y = keep*y + scale*x, and does not read y if keep is 0. They have one size and use, and may be one tensor.
	Add(y, x Tensor, keep, scale float32)
	// Gather sets out[i] = table[index[i]]. The table has any shape.
	Gather(out, table, index Tensor)
	// Scatter sets table[index[i]] = x[i], or adds to it, in the order of i. The table has any use, and is Float32 if it is added to.
	Scatter(table, x, index Tensor, add bool)

	// Linear gives y = x·wᵀ, for a Weight w of either type.
	Linear(y, x, w Tensor, add bool)
	// LinearBack gives dx = dy·w.
	LinearBack(dx, dy, w Tensor, add bool)
	// LinearGradient adds dyᵀ·x to the Weight dw.
	LinearGradient(dw, dy, x Tensor)

	// Norm is RMSNorm of each row, scaled by the one row of weight.
	Norm(y, x, weight Tensor, epsilon float32)
	// NormBack gives the gradient of x, and adds that of the weight to dweight if it exists.
	NormBack(dx, dweight, dy, x, weight Tensor, epsilon float32, add bool)
	// Rotate applies RoPE in place to the first angles.Cols values of each head of x, pairing each of their first half with one of
	// their second. Each row of angles has the pairs' cosines and then their sines. Rotating back is also the gradient.
	Rotate(x, angles Tensor, headSize int, back bool)
	// Gate gives y = silu(gate) * up.
	Gate(y, gate, up Tensor)
	// GateBack replaces gate and up with their gradients.
	GateBack(gate, up, dy Tensor)

	// Attend gives softmax(q·kᵀ/√Size)·v for each head, in memory linear in the length. k and v are both Plain, or are a cache,
	// where what lies outside the plan's ranges may be anything. logSums, if it exists, gets the logarithm of each softmax's
	// denominator, with a column for each head.
	Attend(y, logSums, q, k, v, plan Tensor)
	// AttendBack gives the gradients of q, and of Plain k and v, where a row that no run lists gets zeros.
	AttendBack(dq, dk, dv, dy, y, logSums, q, k, v, plan Tensor)

	Recurrent

	// Sample draws a token from each row of logits, and may spoil them. A row with a NaN or +Inf gives a LogProb that is NaN.
	Sample(logits Tensor, draws []Draw) ([]Pick, error)
	// Score gives slopes the log-probability of each row's target at a temperature, and may spoil the Float32 logits. If dlogits
	// exists, which may be the logits, its row i becomes the i'th slope times (the target's one-hot row - the probabilities).
	Score(dlogits, logits Tensor, targets []int32, temperature float32, slopes func(logProbs []float32) []float32) error

	// SumSquares is over all values of Float32 tensors of any use, each of which has been zeroed or written whole.
	SumSquares([]Tensor) (float64, error)
	// AdamW updates a parameter and its two moments, and zeroes its gradient. All four have one shape, Float32 of any use.
	AdamW(w, gradient, mean, variance Tensor, u Update)
}

// ToBFloat16 rounds to the nearest, and ties to even.
func ToBFloat16(value float32) uint16 {
	bits := math.Float32bits(value)
	if value != value {
		return uint16(bits>>16) | 0x40
	}
	return uint16((bits + 0x7fff + bits>>16&1) >> 16)
}

// FromBFloat16 is exact.
func FromBFloat16(bits uint16) float32 { return math.Float32frombits(uint32(bits) << 16) }
