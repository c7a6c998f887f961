package trainer

import (
	"math"

	"skillslate/kernels"
	"skillslate/trainer/model"
)

// Muon's momentum, and the quintic Newton-Schulz iteration that takes each singular value near to 1.
const (
	muonMomentum                    = 0.95
	muonIterations                  = 5
	muonLinear, muonCubic, muonQuin = 3.4445, -4.7750, 2.0315
	muonSize                        = 0.2 // of a value's update over the rate, which is about AdamW's
)

// muon updates a matrix along its orthogonalised Nesterov momentum, and clears its gradient.
func muon(d kernels.Device, p *model.Param, momentum kernels.Tensor, u kernels.Update) error {
	d.Add(momentum, p.Grad, muonMomentum, u.GradientScale)
	d.Add(p.Grad, momentum, u.GradientScale, muonMomentum)
	squares, err := d.SumSquares([]kernels.Tensor{p.Grad})
	if err != nil {
		return err
	}
	rows, cols := p.Value.Rows, p.Value.Cols
	x, next, allRows := d.New(kernels.Shape{Rows: rows, Cols: cols}), d.New(kernels.Shape{Rows: rows, Cols: cols}), everyRow(d, rows)
	square, allCols := kernels.Shape{Rows: cols, Cols: cols}, everyRow(d, cols)
	gram, polynomial := d.New(square), d.New(square)
	square.Use = kernels.Weight
	factor := d.New(square)
	defer func() {
		for _, t := range []kernels.Tensor{x, next, allRows, allCols, gram, polynomial, factor} {
			d.Free(t)
		}
	}()
	d.Gather(x, p.Grad, allRows)
	d.Add(x, x, 0, float32(1/(math.Sqrt(squares)+1e-12)))
	for range muonIterations {
		d.Zero(factor)
		d.LinearGradient(factor, x, x)
		d.Gather(gram, factor, allCols)
		d.Linear(polynomial, gram, factor, false)
		d.Add(polynomial, gram, muonQuin, muonCubic)
		d.Scatter(factor, polynomial, allCols, false)
		d.Linear(next, x, factor, false)
		d.Add(x, next, muonLinear, 1)
	}
	d.Scatter(p.Grad, x, allRows, false)
	d.Add(p.Value, p.Grad, 1-u.Rate*u.Decay, -u.Rate*muonSize*float32(math.Sqrt(float64(max(rows, cols)))))
	d.Zero(p.Grad)
	return nil
}

func everyRow(d kernels.Device, n int) kernels.Tensor {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return d.Index(rows)
}
