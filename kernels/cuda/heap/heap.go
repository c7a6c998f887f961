// Package heap shares one range of addresses out in blocks. The driver's own allocator is slow and waits for the device.
//
// The same requests on the same heap get the same addresses, which is what lets a recorded graph be replayed.
package heap

import (
	"cmp"
	"slices"
)

const alignment = 256

// A Block is a part of the range. The zero Block stands for none.
type Block struct {
	Address uint64
	Size    int64
}

// End is the address after the block's last.
func (b Block) End() uint64 { return b.Address + uint64(b.Size) }

// A Heap knows which parts of a range are free.
type Heap struct{ gaps []Block } // by address

// Over returns a heap of which all is free.
func Over(all Block) *Heap { return &Heap{[]Block{all}} }

// New takes the start of the tightest gap, and the end of the range only if no other fits. It returns the zero Block if none does.
func (h *Heap) New(size int64) Block {
	size = (size + alignment - 1) / alignment * alignment
	best := -1
	for i, gap := range h.gaps {
		if gap.Size >= size && (best < 0 || gap.Size < h.gaps[best].Size && i < len(h.gaps)-1) {
			best = i
		}
	}
	if best < 0 {
		return Block{}
	}
	gap := &h.gaps[best]
	b := Block{gap.Address, size}
	if *gap = (Block{b.End(), gap.Size - size}); gap.Size == 0 {
		h.gaps = slices.Delete(h.gaps, best, best+1)
	}
	return b
}

// Free takes back what New gave.
func (h *Heap) Free(b Block) {
	i, _ := slices.BinarySearchFunc(h.gaps, b.Address, func(gap Block, address uint64) int { return cmp.Compare(gap.Address, address) })
	h.gaps = slices.Insert(h.gaps, i, b)
	for _, left := range []int{i, i - 1} {
		if left >= 0 && left+1 < len(h.gaps) && h.gaps[left].End() == h.gaps[left+1].Address {
			h.gaps[left].Size += h.gaps[left+1].Size
			h.gaps = slices.Delete(h.gaps, left+1, left+2)
		}
	}
}
