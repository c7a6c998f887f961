package cpu

import (
	"slices"

	"skillslate/kernels"
)

// RecurBack implements [kernels.Device]. One core takes all the heads of values that add to one query and key.
func (d *Device) RecurBack(grad kernels.Delta, dy kernels.Tensor, in kernels.Delta, segments kernels.Tensor) {
	c := segments.Data.(*chain)
	require(c.takes(in, dy, kernels.Tensor{}) && c.takes(grad, dy, kernels.Tensor{}), "RecurBack")
	d.Zero(grad.Mixed)
	group := c.Values / c.Keys
	d.crew.each(c.Keys, 3*group*c.cycles(), func(s *scratch, key int) {
		for i := range group {
			b := deltaBack{deltaHead: d.deltaHead(s, c, in, key*group+i), grad: grad, dy: dy}
			b.run()
		}
	})
}

// A deltaBack takes a head back through a tree.
type deltaBack struct {
	deltaHead
	grad            kernels.Delta
	dy              kernels.Tensor
	dlogDecays      [chunkRows]float64
	dlogRate, dbias float64
}

// run goes forward again for each chunk's state and U, and then back. A segment's end gathers its branches' gradients.
func (b *deltaBack) run() {
	chunks := 0
	for _, s := range b.segments {
		chunks += chunksIn(s)
	}
	starts, written, at := b.matrices(startsBuffer, chunks, b.KeySize), b.matrices(writtenBuffer, chunks, chunkRows), 0
	b.climb(func(state matrix) matrix {
		u := written(at)
		copy(starts(at).words, state.words)
		b.product(u, b.kq.left(0), state, b.rows.Count, b.ValueSize, b.KeySize, false)
		b.solve(u)
		at++
		return u
	})
	dends := b.matrices(endsBuffer, len(b.segments), b.KeySize)
	for i := range b.segments {
		clear(dends(i).words)
	}
	for i, s := range slices.Backward(b.segments) {
		dstate := dends(i)
		for chunk := chunksIn(s) - 1; chunk >= 0; chunk-- {
			at--
			b.load(chunkOf(s, chunk))
			b.chunk(dstate, starts(at), written(at))
		}
		if s.From != kernels.Fresh {
			b.set.Blend(&dends(s.From).words[0], &dstate.words[0], len(dstate.words), 1, 1)
		}
	}
	if b.grad.LogRate.Exists() {
		values(b.grad.LogRate)[b.head] += float32(b.dlogRate)
		values(b.grad.Bias)[b.head] += float32(b.dbias)
	}
}

// chunk turns the gradient of the state after the chunk into that of the state before it.
func (b *deltaBack) chunk(dstate, state, u matrix) {
	n := b.rows.Count
	clear(b.dlogDecays[:])
	b.relate()
	b.solveBack(dstate, u)
	b.relateBack(u)
	b.readBack(state)

	b.product(b.dkq, b.dmix.left(0), b.kq, 2*n, b.KeySize, n, true)
	b.product(b.dkq, b.dmix.transposed(0), b.kq, n, b.KeySize, 2*n, true)
	b.outlast(u)
	b.product(b.dkq, b.lasting.left(0), b.turn(dstate, b.KeySize, b.ValueSize), n, b.KeySize, b.ValueSize, true)

	for j := range b.KeySize {
		b.dlogDecays[n-1] += float64(b.kept[n-1]) * float64(b.set.Dot(dstate.at(j, 0), state.at(j, 0), b.ValueSize))
	}
	b.set.Scale(&dstate.words[0], &dstate.words[0], len(dstate.words), b.kept[n-1])
	b.product(dstate, b.kq.transposed(0), b.dread, b.KeySize, b.ValueSize, 2*n, true)
	b.loadBack()
}

// solveBack gives the gradients of V and of the writes. It leaves in dread that of V, and then that of Y.
func (b *deltaBack) solveBack(dstate, u matrix) {
	n, size, du, mix := b.rows.Count, b.ValueSize, b.dread, b.mix.transposed(0)
	b.product(du, b.kq.left(0), dstate, n, size, b.KeySize, false)
	for i, decay := range b.decays.row(n - 1)[:n] {
		copy(du.row(n+i), b.own(b.dy, i))
		b.set.Scale(du.at(i, 0), du.at(i, 0), size, decay)
		b.between(i, n-1, float64(b.set.Dot(du.at(i, 0), u.at(i, 0), size)))
	}
	b.product(du, mix.from(0, n), du.from(n, 0), n, size, n, true)
	for i := n - 1; i >= 0; i-- {
		b.product(du.from(i, 0), mix.from(i, i+1), du.from(i+1, 0), 1, size, n-1-i, true)
		*b.gateOf(b.grad.Write, i) = (1 - b.write[i]) * b.set.Dot(du.at(i, 0), u.at(i, 0), size)
		b.set.Scale(du.at(i, 0), du.at(i, 0), size, b.write[i])
		_, _, dv := b.parts(b.grad.Mixed, i)
		copy(dv, du.row(i))
	}
}

// between takes the gradient of the logarithm of the decay from one token to another.
func (b *deltaBack) between(from, to int, gradient float64) {
	if from != to {
		b.dlogDecays[to] += gradient
		b.dlogDecays[from] -= gradient
	}
}

// relateBack leaves in dmix the gradient of the products of keys and queries with keys.
func (b *deltaBack) relateBack(u matrix) {
	n := b.rows.Count
	b.product(b.dmix, b.dread.left(0), b.turn(u, n, b.ValueSize), 2*n, n, b.ValueSize, false)
	for i := range 2 * n {
		dmix, token := b.dmix.row(i), i%n
		for j, mix := range b.mix.row(i)[:token] {
			b.between(j, token, float64(mix)*float64(dmix[j]))
		}
	}
	b.decay(b.dmix)
}

// readBack turns dread into the gradient of K·S and Q·S, and starts dkq with what that gives.
func (b *deltaBack) readBack(state matrix) {
	n := b.rows.Count
	for i := range n {
		b.set.Scale(b.dread.at(i, 0), b.dread.at(i, 0), b.ValueSize, -b.kept[i])
		b.set.Scale(b.dread.at(n+i, 0), b.dread.at(n+i, 0), b.ValueSize, b.kept[i])
	}
	b.product(b.dkq, b.dread.left(0), b.turn(state, b.KeySize, b.ValueSize), 2*n, b.KeySize, b.ValueSize, false)
	for i := range 2 * n {
		b.dlogDecays[i%n] += float64(b.set.Dot(b.dkq.at(i, 0), b.kq.at(i, 0), b.KeySize))
	}
}

// loadBack takes dkq and dlogDecays back to the inputs.
func (b *deltaBack) loadBack() {
	unitBack := func(dx []float32, i int, squares float32) {
		unit, dunit := b.kq.at(i, 0), b.dkq.at(i, 0)
		b.set.Blend(dunit, unit, len(dx), 1, -b.set.Dot(dunit, unit, len(dx))/squares)
		b.set.Blend(&dx[0], dunit, len(dx), 1, b.scales[i])
	}
	dlogDecay := 0.0 // of one token's, which is in the sums of all that follow
	for i := b.rows.Count - 1; i >= 0; i-- {
		dq, dk, _ := b.parts(b.grad.Mixed, i)
		unitBack(dk, i, 1)
		unitBack(dq, b.rows.Count+i, 1/float32(b.KeySize))
		dlogDecay += b.dlogDecays[i]
		dstep := float64(-dlogDecay * b.rate * kernels.Sigmoid(b.stepOf(i)))
		*b.gateOf(b.grad.Step, i) = float32(dstep)
		b.dbias += dstep
		b.dlogRate -= float64(dlogDecay * b.rate * kernels.Softplus(float64(b.stepOf(i))))
	}
}
