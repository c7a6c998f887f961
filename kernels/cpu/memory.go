package cpu

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/edsrzf/mmap-go"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"

	"skillslate/kernels/cpu/simd"
)

// regionFloats is the size of a shared mapping, 256 MiB. The system backs only what has been touched.
const regionFloats = 64 << 20

// An arena hands out memory from outside the Go heap. It takes the first gap that fits, so that what has been touched is
// used again before anything else.
type arena struct{ regions []*region }

type region struct {
	mapping mmap.MMap
	floats  []float32
	gaps    []extent // in order, and never adjacent
	shared  bool
}

type extent struct{ first, count int }

// A buffer is a tensor's memory. A kernel may read a panel's width past the end of its values.
type buffer struct {
	values []float32
	region *region
	extent
}

func padded(n int) int { return roundUp(n, simd.Width) + simd.Width }

func (a *arena) allocate(n int) *buffer {
	if padded(n) > regionFloats {
		a.trim()
		r := a.grow(padded(n), false)
		adviseHugePages(r.mapping)
		return r.take(n)
	}
	for _, r := range a.regions {
		if b := r.take(n); b != nil {
			return b
		}
	}
	r := a.grow(regionFloats, true)
	adviseHugePages(r.mapping)
	return r.take(n)
}

// allocateSparse is for what is filled from its start, and may stay so empty that one huge page would be costly.
func (a *arena) allocateSparse(n int) *buffer {
	const smallBytes = 1 << 20
	a.trim()
	r := a.grow(padded(n), false)
	if len(r.mapping) > smallBytes {
		adviseHugePages(r.mapping[smallBytes:])
	}
	return r.take(n)
}

func (a *arena) grow(n int, shared bool) *region {
	mapping, err := mmap.MapRegion(nil, 4*n, mmap.COPY, mmap.ANON, 0)
	if err != nil {
		panic(fmt.Errorf("cpu: no memory for %d more bytes of tensors: %w", 4*n, err))
	}
	r := &region{mapping, unsafe.Slice((*float32)(unsafe.Pointer(&mapping[0])), n), []extent{{0, n}}, shared}
	a.regions = append(a.regions, r)
	return r
}

func (r *region) take(n int) *buffer {
	size := padded(n)
	i := slices.IndexFunc(r.gaps, func(gap extent) bool { return gap.count >= size })
	if i < 0 {
		return nil
	}
	first := r.gaps[i].first
	if r.gaps[i] = (extent{first + size, r.gaps[i].count - size}); r.gaps[i].count == 0 {
		r.gaps = slices.Delete(r.gaps, i, i+1)
	}
	return &buffer{r.floats[first : first+n : first+n], r, extent{first, size}}
}

// free keeps a shared region that it empties, since the system would clear it again for every pass.
func (a *arena) free(b *buffer) {
	r := b.region
	if r == nil {
		panic("cpu: a tensor was freed twice")
	}
	r.release(b.extent)
	if *b = (buffer{}); !r.shared {
		a.unmap(func(other *region) bool { return other == r })
	}
}

// trim gives the empty regions back to the system, but for the first, when their memory is wanted for something else.
func (a *arena) trim() {
	if first := slices.IndexFunc(a.regions, (*region).idle); first >= 0 {
		kept := a.regions[first]
		a.unmap(func(r *region) bool { return r != kept && r.idle() })
	}
}

func (a *arena) unmap(chosen func(*region) bool) {
	a.regions = slices.DeleteFunc(a.regions, func(r *region) bool {
		if !chosen(r) {
			return false
		}
		_ = r.mapping.Unmap() // it fails only for what is not a mapping
		return true
	})
}

func (r *region) release(e extent) {
	from, _ := slices.BinarySearchFunc(r.gaps, e.first, func(gap extent, first int) int { return cmp.Compare(gap.first, first) })
	to := from
	if to < len(r.gaps) && r.gaps[to].first == e.first+e.count {
		e.count += r.gaps[to].count
		to++
	}
	if from > 0 && r.gaps[from-1].first+r.gaps[from-1].count == e.first {
		from--
		e = extent{r.gaps[from].first, r.gaps[from].count + e.count}
	}
	r.gaps = slices.Replace(r.gaps, from, to, e)
}

func (r *region) idle() bool { return len(r.gaps) == 1 && r.gaps[0].count == len(r.floats) }

func (a *arena) close() { a.unmap(func(*region) bool { return true }) }

// Available is what the system can still give, within any cgroup's limit. It is 0 if the system does not say.
func (d *Device) Available() int64 {
	d.memory.trim()
	system, err := mem.VirtualMemory()
	if err != nil {
		return 0
	}
	available := int64(system.Available)
	if limit, err := memlimit.FromCgroup(); err == nil && limit < system.Total {
		if own, err := (&process.Process{Pid: int32(os.Getpid())}).MemoryInfo(); err == nil {
			available = min(available, int64(limit)-int64(own.RSS))
		}
	}
	return max(available, 0)
}
