package kernels

import "math"

// DeltaHeads is the geometry of the gated delta rule. Each head of queries and keys serves Values/Keys consecutive heads of values.
type DeltaHeads struct{ Keys, Values, KeySize, ValueSize int }

// Channels is the length of a row of [Delta.Mixed].
func (h DeltaHeads) Channels() int { return 2*h.Keys*h.KeySize + h.Values*h.ValueSize }

// StateSize is the number of values in a sequence's state: for each head of values, KeySize rows of ValueSize.
func (h DeltaHeads) StateSize() int { return h.Values * h.KeySize * h.ValueSize }

// Parts returns a head of values' query, key and value in a row of [Delta.Mixed].
func (h DeltaHeads) Parts(mixed []float32, head int) (q, k, v []float32) {
	key := head / (h.Values / h.Keys)
	return mixed[key*h.KeySize:][:h.KeySize], mixed[(h.Keys+key)*h.KeySize:][:h.KeySize], mixed[2*h.Keys*h.KeySize+head*h.ValueSize:][:h.ValueSize]
}

// QueryLength is what each query is scaled to.
func (h DeltaHeads) QueryLength() float64 { return 1 / math.Sqrt(float64(h.KeySize)) }

// Softplus is log(1 + eˣ).
func Softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

// Sigmoid is its slope.
func Sigmoid(x float32) float64 { return 1 / (1 + math.Exp(-float64(x))) }

// Fresh is the From of a segment that starts a sequence, before which all is zero.
const Fresh = -1

// A Segment is consecutive tokens of one sequence, which go on from where an earlier token left off.
//
// In an operation that has states, From and To are the rows of them that the segment starts from and leaves its end in.
// They may be one row, and several segments may start from one, but no segment names a row that another writes.
// Without states the segments are a tree: From is the place in their list of an earlier one, and To is ignored.
type Segment struct {
	Rows     Range
	From, To int
}

// ChunkRows bounds the working memory of Recur and RecurBack without states: two Float32 states for every so many rows
// and for every segment.
const ChunkRows = 64

// UnitEpsilon is added to the sum of a query's or a key's squares, before that is used to give it a length of 1.
const UnitEpsilon = 1e-6

// A Delta is the inputs of the gated delta rule, or their gradients. All but Mixed are Float32, with a column for each head of values.
type Delta struct {
	Mixed         Tensor // a row has each head's query, then each head's key, then each head's value
	Step, Write   Tensor // a row for each token
	LogRate, Bias Tensor // one row each
}

// Recurrent is the part of a [Device] that Qwen3.5's layers need. Its states are Float32, and of the use States.
type Recurrent interface {
	// Chain prepares segments for Convolve and Recur. They are in the order of their rows, and have each row once.
	Chain(DeltaHeads, []Segment) Tensor

	// Convolve gives y = silu(the sum over j of weight[channel][j] * x[taps-1-j tokens earlier][channel]). The Float32 weight has
	// a row for each column of x, and from 2 taps. A row of states, if they exist, is a sequence's last taps-1 rows of x, oldest first.
	Convolve(y, x, weight, states, chain Tensor)
	// ConvolveBack gives the gradient of x in a tree, and adds that of the weight to dweight if it exists. It may spoil dy.
	ConvolveBack(dx, dweight, dy, x, weight, chain Tensor)

	// Recur is the gated delta rule. With k scaled to a length of 1 and q to one of 1/√KeySize, each token does this to a head's state S:
	//
	//	S *= exp(-exp(LogRate) * softplus(Step + Bias))
	//	S += kᵀ·(v - k·S) * sigmoid(Write)
	//	y = q·S
	//
	// A device may work through a tree in chunks. With states, the CPU's results do not depend on how a sequence is cut into segments.
	Recur(y Tensor, in Delta, states, chain Tensor)
	// RecurBack gives the gradients of Mixed, Step and Write in a tree, and adds to those of LogRate and Bias if they exist.
	RecurBack(d Delta, dy Tensor, in Delta, chain Tensor)

	// Damp gives y = sigmoid(gate) * x.
	Damp(y, gate, x Tensor)
	// DampBack replaces gate with its gradient, and dy with that of x.
	DampBack(gate, dy, x Tensor)
}
