//go:build cuda

package cuda

import (
	"fmt"
	"slices"

	"skillslate/kernels"
	"skillslate/kernels/cuda/driver"
	"skillslate/kernels/cuda/heap"
	"skillslate/kernels/cuda/plan"
)

// The rows of a block, which has two threads for each.
const wideRows, narrowRows = 128, 64

const maxHead, summariesBytes = 256, narrowRows * 8

// tileBytes is the shared memory of 64 rows of so many values.
func tileBytes(size int) int { return narrowRows * size * 2 }

type attentionKernels struct {
	attend, decode, queriesBack, keysBack driver.Kernel

	rows      int // of a block of attend and of queriesBack
	keyBlocks int // that share the work of an item of keysBack
}

func (d *Device) findAttention(size int) attentionKernels {
	find := func(name string, tiles, more int) driver.Kernel {
		return d.Kernel(fmt.Sprint(name, "_", size), tiles*tileBytes(size)+more)
	}
	return attentionKernels{find("attend", 5, 0), find("decode", 5, 0), find("queries_back", 5, 0), find("keys_back", 6, 2*summariesBytes), wideRows, 1}
}

func (d *Device) findWideAttention() attentionKernels {
	tiles := 3 * tileBytes(maxHead)
	attend := d.Kernel("attend_256", tiles)
	return attentionKernels{attend, attend, d.Kernel("queries_back_256", tiles), d.Kernel("keys_back_256", tiles+summariesBytes), narrowRows, 2}
}

// An attention is runs, and the plans that are made of them when they are first needed.
type attention struct {
	kernels.Heads
	runs []kernels.Run

	whole, keys work // for a pass that goes back
	long, short work // for one that does not, where runs of a few queries are better served by narrow blocks
}

// A work is a plan on the device.
type work struct {
	plan.Plan
	list heap.Block
}

func (a *attention) blocks() []heap.Block {
	return []heap.Block{a.whole.list, a.keys.list, a.long.list, a.short.list}
}

func (d *Device) prepare(w *work, lay func() plan.Plan) *work {
	if w.Words == nil {
		if w.Plan = lay(); w.Items > 0 {
			w.list = upload(d, w.Words)
		}
	}
	return w
}

// Plan implements [kernels.Device].
func (d *Device) Plan(heads kernels.Heads, runs []kernels.Run) kernels.Tensor {
	require(d.Traits().Check(1, heads.Size) == nil, "Plan")
	return kernels.Tensor{Data: &attention{Heads: heads, runs: slices.Clone(runs)}}
}

func (a *attention) geometry() uint64 { return uint64(a.Queries | a.Keys<<16 | a.Size<<32) }

func (a *attention) isShort(run kernels.Run) bool {
	return run.Queries.Count*a.Queries <= narrowRows/2*a.Keys
}

func (a *attention) isLong(run kernels.Run) bool { return !a.isShort(run) }

func (a *attention) fits(queries, keys []kernels.Tensor) bool {
	wide := func(t kernels.Tensor) bool { return t.Type != kernels.BFloat16 }
	return queries[0].Cols == a.Queries*a.Size && keys[0].Cols == a.Keys*a.Size && alike(queries[0], queries...) && alike(keys[0], keys...) &&
		!slices.ContainsFunc(queries, wide) && !slices.ContainsFunc(keys, wide)
}

func (d *Device) kernelsFor(a *attention) attentionKernels {
	if a.Size > kernels.NarrowHead {
		return d.hybrid().attention
	}
	return d.functions.attention[kernels.CeilDiv(a.Size, 64)*64]
}

func (d *Device) whole(a *attention) *work {
	return d.prepare(&a.whole, func() plan.Plan { return plan.Sweep{Heads: a.Heads, Rows: d.kernelsFor(a).rows}.Plan(a.runs) })
}

// Attend implements [kernels.Device].
func (d *Device) Attend(y, logSums, q, k, v, p kernels.Tensor) {
	a := p.Data.(*attention)
	require(a.fits([]kernels.Tensor{q, y}, []kernels.Tensor{k, v}), "Attend")
	sweep := func(kernel driver.Kernel, rows int, w *work) {
		if w.Items == 0 {
			return
		}
		var parts, partSums kernels.Tensor
		if w.Slots > 0 {
			parts, partSums = d.New(kernels.Shape{Rows: w.Slots, Cols: q.Cols}), d.New(kernels.Shape{Rows: w.Slots, Cols: a.Queries})
		}
		d.launch(kernel, blocks(w.Items*a.Keys, 2*rows), raw(d.out(y)), d.out(logSums), d.out(parts), d.out(partSums),
			raw(d.in(q)), raw(d.in(k)), raw(d.in(v)), d.address(w.list), a.geometry())
		d.launch(d.functions.merge, driver.Grid{X: w.Merges, Y: kernels.CeilDiv(eights(q.Cols), 128), Threads: 128},
			d.out(y), d.in(parts), d.in(partSums), d.address(w.list), a.geometry())
		d.Free(parts)
		d.Free(partSums)
	}
	f := d.kernelsFor(a)
	if logSums.Exists() {
		sweep(f.attend, f.rows, d.whole(a))
		return
	}
	sweep(f.attend, f.rows, d.prepare(&a.long, func() plan.Plan {
		return plan.Sweep{Heads: a.Heads, Rows: f.rows, Blocks: d.Processors * wideRows / f.rows}.Plan(slices.DeleteFunc(slices.Clone(a.runs), a.isShort))
	}))
	sweep(f.decode, narrowRows, d.prepare(&a.short, func() plan.Plan {
		return plan.Sweep{Heads: a.Heads, Rows: narrowRows, Blocks: 3 * d.Processors, Share: true}.Plan(slices.DeleteFunc(slices.Clone(a.runs), a.isLong))
	}))
}

// AttendBack implements [kernels.Device].
func (d *Device) AttendBack(dq, dk, dv, dy, y, logSums, q, k, v, p kernels.Tensor) {
	a := p.Data.(*attention)
	require(a.fits([]kernels.Tensor{q, dq, y, dy}, []kernels.Tensor{k, dk, v, dv}), "AttendBack")
	summaries := d.New(kernels.Shape{Rows: a.Queries, Cols: 2 * q.Rows})
	defer d.Free(summaries)
	f, w := d.kernelsFor(a), d.whole(a)
	d.launch(f.queriesBack, blocks(w.Items*a.Keys, 2*f.rows), raw(d.out(dq)), d.out(summaries), raw(d.in(dy)), raw(d.in(y)), d.in(logSums),
		raw(d.in(q)), raw(d.in(k)), raw(d.in(v)), d.address(w.list), a.geometry(), uint64(q.Rows))
	w = d.prepare(&a.keys, func() plan.Plan { return plan.Keys(a.runs, k.Rows) })
	d.launch(f.keysBack, driver.Grid{X: w.Items * a.Keys, Y: f.keyBlocks, Threads: 2 * narrowRows}, raw(d.out(dk)), raw(d.out(dv)), d.in(summaries), raw(d.in(dy)),
		raw(d.in(q)), raw(d.in(k)), raw(d.in(v)), d.address(w.list), a.geometry(), uint64(q.Rows))
}
