//go:build cuda

package cuda

import (
	"math"

	"skillslate/kernels"
	"skillslate/kernels/cuda/driver"
)

// A draw is laid out as the kernel reads it.
type draw struct {
	temperature, topP float32
	topK, _           int32
	luck              float64
}

// Sample implements [kernels.Device].
func (d *Device) Sample(logits kernels.Tensor, draws []kernels.Draw) ([]kernels.Pick, error) {
	require(logits.Rows == len(draws) && logits.Type == kernels.Float32, "Sample")
	list := make([]draw, len(draws))
	for i, given := range draws {
		list[i] = draw{temperature: given.Temperature, topP: given.TopP, topK: int32(min(given.TopK, logits.Cols)), luck: given.Luck}
	}
	block, picks := upload(d, list), make([]kernels.Pick, len(draws))
	defer d.Release(block)
	err := download(d, picks, func(address uint64) {
		d.launch(d.functions.sample, blocks(len(draws), maxThreads), address, d.in(logits), d.address(block), uint64(logits.Cols))
	})
	if err != nil {
		return nil, err
	}
	return picks, nil
}

// Score implements [kernels.Device]. It reads the logits twice, and stores no probability.
func (d *Device) Score(dlogits, logits kernels.Tensor, targets []int32, temperature float32, slopes func([]float32) []float32) error {
	require(logits.Rows == len(targets) && (!dlogits.Exists() || alike(logits, dlogits)), "Score")
	tokens, denominators := upload(d, targets), d.allocate(8*len(targets))
	defer d.Release(tokens)
	defer d.Release(denominators)
	logProbs, cols, scale := make([]float32, len(targets)), uint64(logits.Cols), float(math.Log2E/temperature)
	err := download(d, logProbs, func(address uint64) {
		d.launch(d.functions.score, blocks(len(targets), 512), address, d.address(denominators), d.in(logits), d.address(tokens), cols, scale)
	})
	if err != nil {
		return err
	}
	if scales := slopes(logProbs); dlogits.Exists() {
		block := upload(d, scales)
		grid := driver.Grid{X: threads(eights(logits.Cols)).X, Y: logits.Rows, Threads: usualThreads}
		d.launch(d.functions.scoreBack, grid, d.out(dlogits), d.in(logits), d.address(denominators), d.address(tokens), d.address(block), cols, scale)
		d.Release(block)
	}
	return nil
}
