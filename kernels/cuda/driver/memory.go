//go:build cuda

package driver

import (
	"cmp"
	"unsafe"

	"gorgonia.org/cu"

	"skillslate/kernels/cuda/heap"
)

const (
	// StagingBytes is the most that [Stream.Stage] gives at once.
	StagingBytes = 32 << 20
	// driverBytes are never taken: the driver needs them for graphs, and for the kernels that cuBLAS loads as it goes.
	driverBytes = 512 << 20
	// mapBytes is a multiple of any card's page.
	mapBytes = 32 << 20
)

// A Usage is bytes of the device's memory.
type Usage struct {
	Used, Peak int64 // by blocks: now, and at most
	Held       int64 // taken from the driver for them
}

// memory is one range of addresses as large as the card, which has memory behind it as far as it has been used.
// Separate allocations would each leave a gap at their end, which can come to a third of the card.
type memory struct {
	Usage
	all    heap.Block
	heap   *heap.Heap
	mapped []heap.Block

	staging []byte
	staged  int
}

// These have the layout of CUmemAllocationProp and CUmemAccessDesc.
type (
	allocationProperties struct {
		kind, _  int32
		location location
		_        [2]uint64
	}
	access struct {
		location location
		flags    int32
	}
	location struct{ kind, id int32 }
)

func wholePages(size int64) int64 { return (size + mapBytes - 1) / mapBytes * mapBytes }

func (s *Stream) reserve() error {
	var staging unsafe.Pointer
	s.memory.all.Size = wholePages(s.Bytes)
	err := cmp.Or(api.Reserve(&s.memory.all.Address, uint64(s.memory.all.Size), 0, 0, 0).err(), api.AllocateHost(&staging, StagingBytes).err())
	if err == nil {
		s.memory.heap, s.memory.staging = heap.Over(s.memory.all), unsafe.Slice((*byte)(staging), StagingBytes)
	}
	return err
}

// Usage is that of the blocks that Allocate has given.
func (s *Stream) Usage() Usage { return s.memory.Usage }

// Spare is how many more bytes the driver could give.
func (s *Stream) Spare() (free int64) {
	_ = s.call(func() (err error) {
		free, _, err = cu.MemInfo()
		return err
	})
	return max(free-driverBytes, 0)
}

// Allocate returns the zero Block if there is too little memory.
func (s *Stream) Allocate(size int64) (b heap.Block) {
	m := &s.memory
	if s.Exact {
		b = s.allocateAlone(size)
	} else if b = m.heap.New(size); b.Address != 0 && !s.mapUpTo(b.End()) {
		m.heap.Free(b)
		b = heap.Block{}
	}
	m.Used += b.Size
	m.Peak = max(m.Peak, m.Used)
	return b
}

func (s *Stream) allocateAlone(size int64) (b heap.Block) {
	_ = s.call(func() error {
		if address, err := cu.MemAlloc(size); err == nil {
			b = heap.Block{Address: uint64(address), Size: size}
		}
		return nil
	})
	return b
}

func (s *Stream) mapUpTo(end uint64) bool {
	m := &s.memory
	more := heap.Block{Address: m.all.Address + uint64(m.Held)}
	if more.Size = wholePages(int64(end - more.Address)); end > more.Address && more.Size <= s.Spare() {
		_ = s.call(func() error {
			var handle uint64
			here := location{onDevice, int32(s.device)}
			if api.Create(&handle, uint64(more.Size), &allocationProperties{kind: pinned, location: here}, 0) != 0 {
				return nil // another program was quicker
			}
			m.mapped, m.Held = append(m.mapped, more), m.Held+more.Size
			return cmp.Or(api.Map(more.Address, uint64(more.Size), 0, handle, 0).err(), api.Release(handle).err(), // the mapping keeps it
				api.SetAccess(more.Address, uint64(more.Size), &access{here, readAndWrite}, 1).err())
		})
	}
	return end <= m.all.Address+uint64(m.Held)
}

// Release ends a block, and ignores the zero Block. Commands run in order, so a later one can have its memory at once.
func (s *Stream) Release(b heap.Block) {
	switch s.memory.Used -= b.Size; {
	case b.Address == 0:
	case s.Exact:
		_ = s.Wait()
		_ = s.call(func() error { return cu.MemFree(cu.DevicePtr(b.Address)) })
	default:
		s.memory.heap.Free(b)
	}
}

// Stage returns memory of the host that kernels can read and write, and its address for them. It is the caller's until
// it has been waited for, and the next Stage may wait.
func (s *Stream) Stage(size int) ([]byte, uint64) {
	m := &s.memory
	if m.staged+size > StagingBytes {
		_ = s.Wait() // a fault stays for the next Wait
	}
	room := m.staging[m.staged:][:size]
	m.staged += (size + 255) &^ 255
	return room, uint64(uintptr(unsafe.Pointer(unsafe.SliceData(room))))
}

func (m *memory) close() (err error) {
	for _, b := range m.mapped {
		err = cmp.Or(err, api.Unmap(b.Address, uint64(b.Size)).err())
	}
	return cmp.Or(err, api.Unreserve(m.all.Address, uint64(m.all.Size)).err(), cu.MemFreeHost(unsafe.Pointer(&m.staging[0])))
}
