package cpu

import (
	"math"
	"slices"

	"skillslate/kernels"
	"skillslate/kernels/cpu/simd"
)

// width is the number of rows in a panel. Weight and Keys tensors are stored as [rows/16][cols][16], which is how a product
// reads them, and the others row by row. In a BFloat16 tensor, a word is two neighbouring columns. Padding may hold anything.
const width = simd.Width

func inPanels(s kernels.Shape) bool { return s.Use == kernels.Weight || s.Use == kernels.Keys }

// words is the number of 32-bit words in a row.
func words(s kernels.Shape) int {
	if s.Type == kernels.BFloat16 {
		return kernels.CeilDiv(s.Cols, 2)
	}
	return s.Cols
}

func values(t kernels.Tensor) []float32 { return t.Data.(*buffer).values }

// row is for a Plain tensor.
func row(t kernels.Tensor, i int) []float32 { return values(t)[i*t.Cols:][:t.Cols] }

// locate returns the words from a row's first on, and the stride between that row's.
func locate(t kernels.Tensor, i int) (from []float32, stride int) {
	require(i >= 0 && i < t.Rows, "a row and its tensor")
	if inPanels(t.Shape) {
		return values(t)[i/width*width*words(t.Shape)+i%width:], width
	}
	return values(t)[i*words(t.Shape):], 1
}

func plain(t kernels.Tensor, rows, cols int) bool {
	return t.Shape == kernels.Shape{Rows: rows, Cols: cols}
}

// alike reports whether Float32 tensors have one shape.
func alike(t kernels.Tensor, others ...kernels.Tensor) bool {
	return t.Type == kernels.Float32 && !slices.ContainsFunc(others, func(other kernels.Tensor) bool { return other.Shape != t.Shape })
}

// New implements [kernels.Device].
func (d *Device) New(s kernels.Shape) kernels.Tensor {
	require(s.Rows > 0 && s.Cols > 0, "New")
	n := s.Rows * words(s)
	if inPanels(s) {
		n = roundUp(s.Rows, width) * words(s)
	}
	if s.Use == kernels.Keys || s.Use == kernels.Values || s.Use == kernels.States {
		return kernels.Tensor{Shape: s, Data: d.memory.allocateSparse(n)}
	}
	return kernels.Tensor{Shape: s, Data: d.memory.allocate(n)}
}

// Index implements [kernels.Device].
func (*Device) Index(rows []int32) kernels.Tensor {
	return kernels.Tensor{Shape: kernels.Shape{Rows: len(rows), Cols: 1}, Data: slices.Clone(rows)}
}

// Free implements [kernels.Device].
func (d *Device) Free(t kernels.Tensor) {
	if b, holdsValues := t.Data.(*buffer); holdsValues {
		d.memory.free(b)
	}
}

func setRow(t kernels.Tensor, i int, from []float32) {
	to, stride := locate(t, i)
	if t.Type == kernels.Float32 {
		spread(to, from, stride)
		return
	}
	for j := 0; j < len(from); j += 2 {
		pair := uint32(kernels.ToBFloat16(from[j]))
		if j+1 < len(from) {
			pair |= uint32(kernels.ToBFloat16(from[j+1])) << 16
		}
		to[j/2*stride] = math.Float32frombits(pair)
	}
}

// spread copies values to places a stride apart.
func spread(to, from []float32, stride int) {
	if stride == 1 {
		copy(to, from)
		return
	}
	for j, value := range from {
		to[j*stride] = value
	}
}

func getRow(to []float32, t kernels.Tensor, i int) {
	from, stride := locate(t, i)
	switch {
	case t.Type == kernels.BFloat16:
		for j := range to {
			to[j] = kernels.FromBFloat16(uint16(math.Float32bits(from[j/2*stride]) >> (j % 2 * 16)))
		}
	case stride == 1:
		copy(to, from)
	default:
		for j := range to {
			to[j] = from[j*stride]
		}
	}
}

// eachRow pairs the rows of flat with those of t from first on.
func (d *Device) eachRow(t kernels.Tensor, first int, flat []float32, visit func(i int, row []float32)) {
	rows := len(flat) / t.Cols
	require(len(flat)%t.Cols == 0 && first >= 0 && first+rows <= t.Rows, "Read or Write")
	d.crew.each(rows, t.Cols, func(_ *scratch, i int) { visit(first+i, flat[i*t.Cols:][:t.Cols]) })
}

// Write implements [kernels.Device].
func (d *Device) Write(t kernels.Tensor, first int, from []float32) {
	d.eachRow(t, first, from, func(i int, row []float32) { setRow(t, i, row) })
}

// Read implements [kernels.Device].
func (d *Device) Read(to []float32, t kernels.Tensor, first int) error {
	d.eachRow(t, first, to, func(i int, row []float32) { getRow(row, t, i) })
	return nil
}

// Gather implements [kernels.Device].
func (d *Device) Gather(out, table, index kernels.Tensor) {
	rows := index.Data.([]int32)
	require(plain(out, len(rows), table.Cols), "Gather")
	d.crew.each(len(rows), table.Cols, func(_ *scratch, i int) { getRow(row(out, i), table, int(rows[i])) })
}

// Scatter implements [kernels.Device]. Cores divide the columns, since a row may be listed twice.
func (d *Device) Scatter(table, x, index kernels.Tensor, add bool) {
	const strip = 4 * width
	rows := index.Data.([]int32)
	require(plain(x, len(rows), table.Cols) && table.Type == kernels.Float32, "Scatter")
	d.crew.split(kernels.CeilDiv(x.Cols, strip), len(rows)*strip, func(_ *scratch, first, end int) {
		first, end = first*strip, min(end*strip, x.Cols)
		for i, target := range rows {
			to, stride := locate(table, int(target))
			if to, from := to[first*stride:], row(x, i)[first:end]; add {
				for j, value := range from {
					to[j*stride] += value
				}
			} else {
				spread(to, from, stride)
			}
		}
	})
}
