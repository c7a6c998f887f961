package model

import "skillslate/kernels"

// A Cache holds what each layer needs of earlier tokens, in pages and states that its user hands out.
type Cache struct {
	held   *arena
	layers []layerCache
}

// A layerCache has keys and values for attention, and otherwise the states of the convolution and of the delta rule.
type layerCache struct{ keys, values, windows, states kernels.Tensor }

// PageBytes is the size of a page of a cache, over all layers. It is at least 1.
func (m *Model) PageBytes() int64 {
	return max(m.traits.Operands.Bytes()*int64(2*(m.Layers-m.recurrentLayers())*m.keyWidth()*kernels.PageRows), 1)
}

// StateBytes is the size of a sequence's state, over all layers. It is 0 if none is recurrent.
func (m *Model) StateBytes() int64 {
	return 4 * int64(m.recurrentLayers()) * int64(m.deltaHeads().StateSize()+m.windowSize())
}

// NewCache returns a cache of so many pages and, if the model has a use for them, states.
func (m *Model) NewCache(pages, states int) *Cache {
	c := &Cache{held: m.arena(), layers: make([]layerCache, m.Layers)}
	pool := func(use kernels.Use) kernels.Tensor {
		return c.held.own(m.Device.New(kernels.Shape{Rows: pages * kernels.PageRows, Cols: m.keyWidth(), Type: m.traits.Operands, Use: use}))
	}
	table := func(size int) kernels.Tensor {
		return c.held.own(m.Device.New(kernels.Shape{Rows: states, Cols: size, Use: kernels.States}))
	}
	for i := range c.layers {
		if m.IsRecurrent(i) {
			c.layers[i] = layerCache{windows: table(m.windowSize()), states: table(m.deltaHeads().StateSize())}
		} else {
			c.layers[i] = layerCache{keys: pool(kernels.Keys), values: pool(kernels.Values)}
		}
	}
	return c
}

// Free gives the cache's memory back.
func (c *Cache) Free() { c.held.free() }

// Extend puts each token of the batch into its slot, a row of the cache, and returns the logits of the wanted rows, if any.
// The batch's runs name rows of the cache, which may be those that it fills itself, and its segments name states.
// The caller frees the logits.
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
