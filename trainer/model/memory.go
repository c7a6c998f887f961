package model

import (
	"cmp"
	"fmt"

	"skillslate/kernels"
)

const (
	// leastRows is the length of a trajectory that there must be room for.
	leastRows = 2048
	// leastStates is how many recurrent states there must be room for: a group's, and that of its prompt.
	leastStates = 9
	// leastTape is a budget for tapes that any machine which trains can spare.
	leastTape = 768 << 20
)

// sizes are those of passes that suit a kind of device.
type sizes struct {
	usualRows int // MaxRows, unless memory is short
	roomyRows int // past which a pass is no faster for each row
	// These two bound the logits that are held at once. All of a long trajectory's would outweigh the model.
	logits, logitRows int
}

func (m *Model) sizes() sizes {
	if m.traits.Dedicated {
		return sizes{usualRows: 32768, roomyRows: 16384, logits: 1 << 28, logitRows: 8192}
	}
	return sizes{usualRows: 8192, roomyRows: 1536, logits: 1 << 24, logitRows: 512}
}

func (m *Model) logitRows() int {
	const tile = 256 // a GPU's products are fastest in whole tiles
	rows := min(max(m.sizes().logits/m.Vocabulary, 1), m.sizes().logitRows)
	if m.traits.Dedicated && rows > tile {
		return rows / tile * tile
	}
	return rows
}

// tapeBytes is the size of the largest layer's tape, for each token.
func (m *Model) tapeBytes() int64 {
	operands := max(m.attentionValues(), m.deltaValues()) + 2*m.InnerWidth
	return m.traits.Operands.Bytes()*int64(operands) + 4*int64(m.QueryHeads+m.Width)
}

// chunkBytes is what the delta rule works in, for each chunk and each segment of a tree.
func (m *Model) chunkBytes() int64 { return 2 * 4 * int64(m.deltaHeads().StateSize()) }

// rowBytes is what a pass needs for each token, when it keeps no tape.
func (m *Model) rowBytes(backward bool) int64 {
	bytes := 2*m.tapeBytes() + m.chunkBytes()/kernels.ChunkRows
	if backward {
		bytes += 4 * int64((m.Layers+2)*m.Width)
	}
	return bytes
}

// branchRows is how many tokens take the memory of a branch's states. It adds up to two segments to a tree.
func (m *Model) branchRows() int {
	return kernels.CeilDiv(int(2*m.chunkBytes()), int(m.rowBytes(true)))
}

// WorkingBytes is what a pass of so many rows needs, when it keeps no tape.
func (m *Model) WorkingBytes(rows int, backward bool) int64 {
	logits := int64(min(rows, m.logitRows())) * int64(m.Vocabulary)
	if backward { // the memory that is left goes to more rows
		logits = int64(m.logitRows()) * int64(m.Vocabulary)
	}
	return int64(rows)*m.rowBytes(backward) + logits*(4+m.roundedBytes())
}

// roundedBytes is the size of the copy that products take of a Float32 value.
func (m *Model) roundedBytes() int64 {
	if m.traits.Operands == kernels.Float32 {
		return 0
	}
	return m.traits.Operands.Bytes()
}

// paramBytes are floats, since a damaged configuration could overflow.
func (m *Model) paramBytes(o Options) (weights, training float64) {
	for _, p := range m.params {
		if !o.Train || !m.trains(p) {
			weights += float64(m.frozenShape(p).Bytes())
			continue
		}
		const copies = 3 // the gradient and two moments
		weights += float64(p.Value.Bytes())
		training += float64(p.Value.Bytes()) * (copies + float64(m.roundedBytes())/4)
		if o.Reference {
			training += float64(m.frozenShape(p).Bytes())
		}
	}
	return weights, training
}

// budget refuses a model that the device cannot run or hold, and shares out the memory that one leaves.
func (m *Model) budget(o Options) error {
	if err := cmp.Or(m.traits.Check(m.Width, m.HeadSize), m.traits.CheckDelta(m.deltaHeads(), m.Taps)); err != nil {
		return fmt.Errorf("%s cannot run on %s: %w; use --device cpu", m.source.ID(), m.Device, err)
	}
	weights, training := m.paramBytes(o)
	rows := min(leastRows, m.Context)
	working, free := float64(m.WorkingBytes(rows, o.Train)+leastStates*m.StateBytes()), float64(m.Device.Available())
	spare := free - weights - training - working
	if spare < 0 {
		advice := "; use a smaller model, or a device with more"
		if o.Train && m.adapter == nil {
			advice = "; LoRA needs far less"
		}
		return fmt.Errorf("%s will not fit in memory: it needs %.1f GB (%.1f for weights, %.1f to train them, %.1f to work in), and %s has %.1f free%s",
			m.source.ID(), (weights+training+working)/1e9, weights/1e9, training/1e9, working/1e9, m.Device, free/1e9, advice)
	}
	m.longest = rows + int(int64(spare)/m.rowBytes(o.Train))
	m.share(int64(spare), int64(weights), o)
	return nil
}

// share sets MaxTape and MaxRows. A device's own memory is filled, with passes that are short enough to keep all their tapes.
// The host's is shared with other programs, so a model takes a modest part.
func (m *Model) share(spare, weights int64, o Options) {
	m.MaxRows = m.sizes().usualRows
	switch {
	case m.traits.Dedicated:
		if m.MaxTape = min(spare, cmp.Or(o.MaxTape, spare)); o.Train {
			taped := spare / (m.rowBytes(true) + int64(m.Layers)*m.tapeBytes())
			m.MaxRows = min(m.MaxRows, max(int(taped)/1024*1024, 2*leastRows))
		}
	case o.MaxTape > 0:
		m.MaxTape = min(spare/2, o.MaxTape)
	default:
		m.MaxTape = min(spare/4, max(leastTape, weights))
	}
	for m.MaxRows > m.longest {
		m.MaxRows /= 2
	}
}

// Longest is the most tokens of one sequence that memory allows.
func (m *Model) Longest() int { return m.longest }

// tapesFor is how many layers keep their tapes in a pass of so many rows.
func (m *Model) tapesFor(rows int) int {
	return int(min(m.MaxTape, int64(m.longest-rows)*m.rowBytes(true)) / (m.tapeBytes() * int64(rows)))
}
