package contract

import (
	"fmt"

	"skillslate/kernels"
)

var rowShapes = map[Size][][2]int{
	Tiny:  {{2, 38}},
	Odd:   {{1, 1}, {3, 8}, {16, 16}, {17, 33}, {35, 70}, {3, 520}},
	Large: {{301, 578}, {3, 5120}, {2500, 128}},
}

func storageCases(size Size) (cases []testCase) {
	uses := []kernels.Use{kernels.Weight}
	if size != Tiny {
		uses = append(uses, kernels.Plain, kernels.Keys, kernels.Values)
	}
	for _, shape := range rowShapes[size] {
		for _, use := range uses {
			s := kernels.Shape{Rows: shape[0], Cols: shape[1], Use: use}
			cases = append(cases, testCase{fmt.Sprintf("shape %+v", s), func(t *trial) { t.transfer(s); t.update(s) }})
		}
		s := kernels.Shape{Rows: shape[0], Cols: shape[1], Use: kernels.Weight, Type: kernels.BFloat16}
		cases = append(cases, testCase{fmt.Sprintf("shape %+v", s), func(t *trial) { t.transfer(s) }})
	}
	return cases
}

func (t *trial) transfer(s kernels.Shape) {
	table, half := t.filled(s, 1), s.Rows/2
	t.Write(table, half, t.numbers((s.Rows-half)*s.Cols, 1))
	t.record("Write", table)
	last := make([]float32, s.Cols)
	t.note("Read", last, t.Read(last, table, s.Rows-1))

	rows := make([]int32, s.Rows+2)
	for i := range rows {
		rows[i] = t.random.Int32N(int32(s.Rows))
	}
	index, out := t.own(t.Index(rows)), t.spoilt(plain(len(rows), s.Cols))
	t.Gather(out, table, index)
	t.record("Gather", out)
	if s.Use == kernels.Keys {
		cache := t.filled(t.operand(s), 1)
		t.Scatter(cache, t.filled(t.operand(out.Shape), 1), index, false)
		t.record("Scatter", cache)
	}
	if s.Type == kernels.Float32 {
		for _, add := range []bool{false, true} {
			t.Scatter(table, t.filled(t.operand(out.Shape), 1), index, add)
			t.record("Scatter", table)
		}
		t.Scatter(table, t.filled(out.Shape, 1), t.own(t.Index(make([]int32, len(rows)))), true)
		t.record("Scatter", table)
	}
	t.Zero(table)
	t.record("Zero", table)
}

func (t *trial) update(s kernels.Shape) {
	w, gradient, mean, variance := t.spoilt(s), t.filled(s, 1), t.spoilt(s), t.spoilt(s)
	t.Add(w, gradient, 0, 0.7)
	t.Add(w, t.filled(s, 1), 0.9, -0.3)
	t.Add(w, w, 1, 0.5)
	t.record("Add", w)
	sum, err := t.SumSquares([]kernels.Tensor{w, gradient})
	t.note("SumSquares", []float32{float32(sum)}, err)
	t.Zero(mean)
	t.Zero(variance)
	for count := 1; count <= 2; count++ {
		t.Add(gradient, t.filled(s, 1), 1, 1)
		t.AdamW(w, gradient, mean, variance, kernels.Update{Rate: 0.1, Beta1: 0.9, Beta2: 0.95, Epsilon: 1e-3, Decay: 0.1, GradientScale: 0.5, Count: count})
	}
	t.record("AdamW", w, gradient, mean, variance)
}

// Each is the rows of x, the rows of w, and the columns of both.
var productShapes = map[Size][][3]int{
	Tiny: {{7, 17, 17}},
	Odd: {
		{1, 1, 1}, {1, 117, 19}, {2, 112, 7}, {3, 113, 5}, {4, 112, 3}, {5, 120, 3}, {6, 112, 16}, {13, 1, 37}, {19, 37, 1},
		{8, 32, 64}, {101, 21, 35},
	},
	Large: {{1, 700, 576}, {9, 531, 801}, {500, 150, 131}, {100, 603, 290}},
}

func productCases(size Size) (cases []testCase) {
	for i, shape := range productShapes[size] {
		for _, kind := range []kernels.Type{kernels.Float32, kernels.BFloat16} {
			w := kernels.Shape{Rows: shape[1], Cols: shape[2], Type: kind, Use: kernels.Weight}
			for _, add := range []bool{false, true} {
				if size == Odd || add == (i%2 == int(kind)) {
					name := fmt.Sprintf("%d rows by %+v, add %t", shape[0], w, add)
					cases = append(cases, testCase{name, func(t *trial) { t.products(shape[0], w, add) }})
				}
			}
		}
	}
	return cases
}

func (t *trial) products(rows int, shape kernels.Shape, add bool) {
	exact := func(s kernels.Shape) kernels.Tensor {
		values := t.numbers(s.Rows*s.Cols, 1)
		for i := 0; max(shape.Type, t.operands) == kernels.BFloat16 && i < len(values); i++ {
			values[i] = kernels.FromBFloat16(kernels.ToBFloat16(values[i]))
		}
		return t.holding(s, values)
	}
	w, x, dy := exact(shape), exact(t.operand(plain(rows, shape.Cols))), exact(plain(rows, shape.Rows))
	y, dx := t.result(dy.Shape, add), t.result(x.Shape, add)
	t.Linear(y, x, w, add)
	t.record("Linear", y)
	t.LinearBack(dx, dy, w, add)
	t.record("LinearBack", dx)
	if shape.Type == kernels.Float32 {
		t.LinearGradient(w, dy, x)
		t.record("LinearGradient", w)
		t.Add(w, exact(shape), 0, 1) // a device that keeps a rounded copy must see the change
		t.Linear(y, x, w, false)
		t.record("Linear", y)
	}
}

func rowCases(size Size) (cases []testCase) {
	for _, shape := range rowShapes[size] {
		s := plain(shape[0], shape[1])
		cases = append(cases, testCase{fmt.Sprintf("shape %+v", s), func(t *trial) { t.norm(s); t.gate(t.operand(s)); t.rotate(s, 1) }})
	}
	return cases
}

func (t *trial) norm(s kernels.Shape) {
	const epsilon = 1e-2
	x, dy, y, dx := t.filled(s, 2), t.filled(t.operand(s), 1), t.spoilt(t.operand(s)), t.spoilt(s)
	weight, dweight := t.filled(plain(1, s.Cols), 1), t.filled(plain(1, s.Cols), 1)
	t.Norm(y, x, weight, epsilon)
	t.record("Norm", y)
	t.NormBack(dx, kernels.Tensor{}, dy, x, weight, epsilon, false)
	t.NormBack(dx, dweight, dy, x, weight, epsilon, true)
	t.record("NormBack", dx, dweight)
}

func (t *trial) gate(s kernels.Shape) {
	for _, bound := range []float32{4, 200} {
		gate, up, y := t.filled(s, bound), t.filled(s, 1), t.spoilt(s)
		t.Gate(y, gate, up)
		t.record("Gate", y)
		t.GateBack(gate, up, t.filled(s, 1))
		t.record("GateBack", gate, up)
	}
}

// rotate turns the first of so many parts of each head.
func (t *trial) rotate(s kernels.Shape, parts int) {
	head := s.Cols + s.Cols%2
	x, angles := t.filled(t.operand(plain(s.Rows, 2*head)), 1), t.filled(plain(s.Rows, max(head/2/parts, 1)*2), 1)
	for _, back := range []bool{false, true} {
		t.Rotate(x, angles, head, back)
		t.record("Rotate", x)
	}
}
