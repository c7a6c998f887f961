package cpu

import (
	"skillslate/kernels"
	"skillslate/kernels/cpu/simd"
)

// A matrix is a strided view. In the left operand of a product, across is the stride between columns. In the right operand
// and in the result, it is the stride between panels of 16 adjacent columns.
type matrix struct {
	words        []float32
	down, across int
}

func (m *matrix) from(down, across int) matrix {
	return matrix{m.words[down*m.down+across*m.across:], m.down, m.across}
}

func (m *matrix) row(i int) []float32 { return m.words[i*m.down:][:m.down] }

func (m *matrix) at(row, col int) *float32 { return &m.words[row*m.down+col] }

// byRows views rows of a length as a right operand or a result.
func byRows(words []float32, length int) matrix { return matrix{words, length, width} }

// left views the same rows as a left operand, from a column on.
func (m *matrix) left(col int) matrix { return matrix{m.words[col:], m.down, 1} }

// transposed is left with rows and columns exchanged.
func (m *matrix) transposed(col int) matrix { return matrix{m.words[col:], 1, m.down} }

// A block is a product c = a·b that one core does at once, in whole panels.
type block struct {
	c, a, b             matrix
	rows, panels, depth int
	format              simd.Format
	add                 bool
	ahead               []float32 // what to bring into the cache meanwhile
}

// A forecast is what tiles bring into the cache as they work. Its numbers are bytes.
type forecast struct {
	words          []float32
	at, step, jump int
}

func (d *Device) multiply(p *block) {
	add, ahead := 0, forecast{words: p.b.words}
	if p.add {
		add = 1
	}
	if len(p.ahead) > 0 {
		ahead = forecast{words: p.ahead, step: min(4*width, 4*len(p.ahead)/(kernels.CeilDiv(p.rows, d.set.TileRows)*p.panels*p.depth))}
	} else if p.rows > fewRows && p.a.across == 1 { // each tile fetches one of the next rows of a
		ahead = forecast{words: p.a.words, step: 4, jump: 4 * (p.a.down - p.depth)}
	}
	for i := 0; i < p.rows; {
		rows := min(p.rows-i, d.set.TileRows)
		if left := p.rows - i; left > rows && left < 2*rows {
			rows = kernels.CeilDiv(left, 2) // two middling tiles beat a full one and a sliver
		}
		if ahead.step > 0 && len(p.ahead) == 0 {
			ahead.at = 4 * (i + rows) * p.a.down
		}
		tiles := &d.set.Tiles[p.format][rows]
		for j, panels := 0, simd.MaxTilePanels; j < p.panels; panels /= 2 {
			if tiles[panels] == nil || p.panels-j < panels {
				continue
			}
			count := (p.panels - j) / panels
			tiles[panels](&p.c.words[i*p.c.down+j*p.c.across], &p.a.words[i*p.a.down], &p.b.words[j*p.b.across], &ahead.words[min(ahead.at/4, len(ahead.words)-1)],
				4*p.c.down, 4*p.c.across, 4*p.a.down, 4*p.a.across, 4*p.b.down, 4*p.b.across, ahead.step, ahead.jump, p.depth, count, add)
			ahead.at += count * (ahead.step*p.depth + ahead.jump)
			j += count * panels
		}
		i += rows
	}
}

// multiplyRagged is for a result whose rows have cols values, which may end within a panel.
func (d *Device) multiplyRagged(s *scratch, p block, cols int) {
	p.panels = cols / width
	if p.panels > 0 {
		d.multiply(&p)
	}
	rest := cols % width
	if rest == 0 {
		return
	}
	edge, spare := p.c.from(0, p.panels), byRows(s.floats(edgeBuffer, p.rows*width), width)
	for i := 0; p.add && i < p.rows; i++ {
		copy(spare.row(i), edge.from(i, 0).words[:rest])
	}
	p.c, p.b, p.panels, p.ahead = spare, p.b.from(0, p.panels), 1, nil
	d.multiply(&p)
	for i := range p.rows {
		copy(edge.from(i, 0).words[:rest], spare.row(i))
	}
}

// transpose turns up to 16 rows of x, a stride apart, into the columns of a panel.
func (d *Device) transpose(panel, x []float32, stride, rows, cols int) {
	done := 0
	if rows == width && cols >= 4 {
		done = cols &^ 3
		d.set.Transpose(&panel[0], &x[0], 4*width, 4*stride, done)
	}
	for j := done; j < cols; j++ {
		for i := range rows {
			panel[j*width+i] = x[i*stride+j]
		}
	}
}
