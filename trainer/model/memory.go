package model

import "fmt"

const (
	// leastRows is the length of a trajectory that there must be room for.
	leastRows = 2048
	// usualRows is MaxRows unless memory is short. It does not grow with it, since a resumed run must round as the first did.
	usualRows = 8192
	// leastTape is a budget for tapes that any machine which trains can spare.
	leastTape = 768 << 20
)

// rowBytes is what a pass needs for each token, when it keeps no tape.
func (c Config) rowBytes(backward bool) int64 {
	if backward {
		return 2*c.tapeBytes() + 4*int64(c.Layers*c.Width)
	}
	return 2 * c.tapeBytes()
}

// budget refuses a model that will not fit, and shares out the memory that one leaves.
func (m *Model) budget(o Options) error {
	var weights, training float64 // floats, since a damaged configuration could overflow
	for _, p := range m.params {
		if !o.Train || !m.trains(p) {
			weights += float64(p.frozenShape().Bytes())
			continue
		}
		const copies = 3 // the gradient and two moments
		weights, training = weights+float64(p.Value.Bytes()), training+copies*float64(p.Value.Bytes())
		if o.Reference {
			training += float64(p.frozenShape().Bytes())
		}
	}
	rows := int64(min(leastRows, m.Context))
	working := float64(rows*m.rowBytes(o.Train) + 4*min(maxLogits, rows*int64(m.Vocabulary)))
	spare := float64(m.Device.Available()) - weights - training - working
	if spare < 0 {
		advice := ""
		if o.Train && m.adapter == nil {
			advice = "; LoRA needs far less"
		}
		return fmt.Errorf("%s will not fit in memory: it needs %.1f GB (%.1f for weights, %.1f to train them, %.1f to work in), and %s has %.1f free%s",
			m.source.ID(), (weights+training+working)/1e9, weights/1e9, training/1e9, working/1e9, m.Device, float64(m.Device.Available())/1e9, advice)
	}
	if m.MaxTape = int64(min(spare/4, max(leastTape, weights))); o.MaxTape > 0 {
		m.MaxTape = min(int64(spare/2), o.MaxTape)
	}
	m.longest = int(rows + int64(spare)/m.rowBytes(o.Train))
	for m.MaxRows = usualRows; m.MaxRows > m.longest; {
		m.MaxRows /= 2
	}
	return nil
}

// Longest is the most tokens of one sequence that memory allows.
func (m *Model) Longest() int { return m.longest }

// tapesFor is how many layers keep their tapes in a pass of so many rows.
func (m *Model) tapesFor(rows int) int {
	return int(min(m.MaxTape, int64(m.longest-rows)*m.rowBytes(true)) / (m.tapeBytes() * int64(rows)))
}
