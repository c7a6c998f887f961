package model

import "skillslate/kernels"

// A Cache holds each layer's keys and values, in pages that its user hands out.
type Cache struct {
	held         *arena
	keys, values []kernels.Tensor
}

// PageBytes is the size of a page of a cache, over all layers.
func (m *Model) PageBytes() int64 {
	return m.traits.Operands.Bytes() * int64(2*m.Layers*m.keyWidth()*kernels.PageRows)
}

// NewCache returns a cache of so many pages.
func (m *Model) NewCache(pages int) *Cache {
	c := &Cache{held: m.arena()}
	pool := func(use kernels.Use) kernels.Tensor {
		return c.held.own(m.Device.New(kernels.Shape{Rows: pages * kernels.PageRows, Cols: m.keyWidth(), Type: m.traits.Operands, Use: use}))
	}
	for range m.Layers {
		c.keys, c.values = append(c.keys, pool(kernels.Keys)), append(c.values, pool(kernels.Values))
	}
	return c
}

// Free gives the cache's memory back.
func (c *Cache) Free() { c.held.free() }

// Extend puts each token of the batch into its slot, a row of the cache, and returns the logits of the wanted rows, if any.
// The batch's runs name rows of the cache, which may be those that it fills itself. The caller frees the logits.
func (m *Model) Extend(cache *Cache, b Batch, slots []int32) (logits kernels.Tensor) {
	p := m.begin(b)
	defer p.end()
	p.cache, p.slots = cache, p.held.index(slots)
	if hidden := p.forward(); hidden.Exists() {
		logits = m.Device.New(kernels.Shape{Rows: hidden.Rows, Cols: m.Vocabulary})
		m.Device.Linear(logits, hidden, m.head.Value, false)
	}
	return logits
}
