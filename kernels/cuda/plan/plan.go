// Package plan turns runs of attention into the lists that the kernels work from. The structures of src/sweep.cuh,
// src/attend.cuh and src/attend_back.cuh give their layout.
//
// An item is the work of one block, for each head of keys. The longest come first, so that no block runs on alone.
package plan

import (
	"cmp"
	"math/bits"
	"slices"
)

const (
	tileRows  = 64
	chunkRows = 16 // a tile of keys is four stretches of rows, which may lie anywhere
)

// A Plan is lists of words, and how much of the device they need.
type Plan struct {
	Words                []int32 // the places of the later lists, and then the items
	Items, Merges, Slots int
}

// Steady rounds a count up to a power of 2, so that it is the same from one step of decoding to the next.
func Steady(count int) int {
	if count == 0 {
		return 0
	}
	return 1 << bits.Len(uint(count-1))
}

func words(list []int32, values ...int) []int32 {
	for _, value := range values {
		list = append(list, int32(value))
	}
	return list
}

// An item's words have how many tiles it goes through as their fourth.
type item [6]int32

// pack lays out count items of so many words, where those past the given ones are empty. Each list starts at 16 bytes.
func pack(items []item, count, itemWords int, lists ...[]int32) []int32 {
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(b[3], a[3]) })
	all := make([]int32, 4+count*itemWords)
	for i, it := range items {
		copy(all[4+i*itemWords:], it[:itemWords])
	}
	for i, list := range lists {
		all = append(all, make([]int32, -len(all)&3)...)
		all[i] = int32(len(all))
		all = append(all, list...)
	}
	return all
}
