//go:build cuda

package cuda

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"skillslate/kernels"
	"skillslate/kernels/cuda/driver"
	"skillslate/kernels/cuda/heap"
	"skillslate/kernels/cuda/plan"
)

// missing is the address of memory that could not be had. No other argument of a kernel has its bits.
const missing = 1<<64 - 2

// A buffer is a tensor's values, row by row.
type buffer struct {
	heap.Block
	// rounded is a Float32 weight's copy in bfloat16, from its first product on.
	rounded kernels.Tensor
	current bool
}

// Available implements [kernels.Device]. It keeps a share back for the gaps between tensors.
func (d *Device) Available() int64 { return (d.Spare() + d.Usage().Held - d.Usage().Used) / 20 * 19 }

func (d *Device) allocate(size int) heap.Block {
	block := d.Allocate(int64(size))
	d.address(block)
	return block
}

// address notes the shortage each time that a block is missed, so that nothing is computed without it unnoticed.
func (d *Device) address(b heap.Block) uint64 {
	if b.Address != 0 {
		return b.Address
	}
	d.shortage = cmp.Or(d.shortage, fmt.Errorf("%s has run out of memory, with %.1f GB in use here; see with nvidia-smi if another program has taken some",
		d, float64(d.Usage().Used)/1e9))
	return missing
}

// New implements [kernels.Device].
func (d *Device) New(s kernels.Shape) kernels.Tensor {
	return kernels.Tensor{Shape: s, Data: &buffer{Block: d.allocate(int(s.Bytes()))}}
}

// Free implements [kernels.Device].
func (d *Device) Free(t kernels.Tensor) {
	switch data := t.Data.(type) {
	case *buffer:
		d.Release(data.Block)
		d.Free(data.rounded)
		*data = buffer{}
	case interface{ blocks() []heap.Block }:
		for _, block := range data.blocks() {
			d.Release(block)
		}
	}
}

func size(t kernels.Tensor) int { return t.Rows * t.Cols }

// in gives a tensor to a kernel as its Values: the address, whose lowest bit is set for bfloat16.
func (d *Device) in(t kernels.Tensor) uint64 { return d.from(t, 0) }

// from does so from one of its values on.
func (d *Device) from(t kernels.Tensor, first int) uint64 {
	if !t.Exists() {
		return 0
	}
	address := d.address(t.Data.(*buffer).Block)
	if address == missing {
		return missing
	}
	return address + uint64(first)*(4>>t.Type) | uint64(t.Type)
}

// out is for a tensor that the kernel changes.
func (d *Device) out(t kernels.Tensor) uint64 {
	if t.Exists() {
		t.Data.(*buffer).current = false
	}
	return d.in(t)
}

// raw is for a kernel that knows the type.
func raw(values uint64) uint64 { return values &^ 1 }

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// upload puts a list on the device. Its size is rounded up, so that the commands are the same while it grows a little.
func upload[T any](d *Device, list []T) heap.Block {
	data := bytesOf(list)
	room := max(plan.Steady(len(data)), 256)
	block := d.allocate(room)
	for at := 0; at < len(data) && block.Address != 0; at += driver.StagingBytes {
		n := min(room, driver.StagingBytes)
		staged, address := d.Stage(n)
		copy(staged, data[at:])
		d.launch(d.functions.copy, threads(n/16), block.Address+uint64(at), address, uint64(n/16))
	}
	return block
}

// download returns so many values, which queue has kernels write to an address.
func download[T any](d *Device, into []T, queue func(address uint64)) error {
	staged, address := d.Stage(len(bytesOf(into)))
	queue(address)
	err := d.finish()
	copy(bytesOf(into), staged)
	return err
}

const stagedValues = driver.StagingBytes / 4

// Write implements [kernels.Device].
func (d *Device) Write(t kernels.Tensor, first int, values []float32) {
	require(first*t.Cols+len(values) <= size(t), "Write")
	d.out(t)
	at := first * t.Cols
	for some := range slices.Chunk(values, stagedValues) {
		staged, address := d.Stage(4 * len(some))
		copy(staged, bytesOf(some))
		d.add(d.from(t, at), address, len(some), 0, 1)
		at += len(some)
	}
}

// Read implements [kernels.Device].
func (d *Device) Read(values []float32, t kernels.Tensor, first int) error {
	require(first*t.Cols+len(values) <= size(t), "Read")
	at := first * t.Cols
	for some := range slices.Chunk(values, stagedValues) {
		if err := download(d, some, func(address uint64) { d.add(address, d.from(t, at), len(some), 0, 1) }); err != nil {
			return err
		}
		at += len(some)
	}
	return nil
}
