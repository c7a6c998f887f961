package wasm

import "fmt"

// memory is a guest's linear memory, as wazero's allocator interface wants it.
type memory struct {
	region  []byte // its length is what the guest sees
	limit   int
	refused bool // the guest asked for more than the limit
}

// minHeadroom is the least that a limit must leave above the image for any command to run.
const minHeadroom = 8 << 20

func newMemory(from *image, limit int64) (*memory, error) {
	if least := int64(from.size + minHeadroom); limit < least {
		return nil, fmt.Errorf("a memory limit of %d bytes is below the %d that the shell needs", limit, least)
	}
	region, err := from.clone(int(limit))
	if err != nil {
		return nil, fmt.Errorf("reserving a sandbox's memory: %w", err)
	}
	return &memory{region: region, limit: int(limit)}, nil
}

func (m *memory) bytes() []byte { return m.region }

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(m.limit) {
		m.refused = true
		return nil
	}
	if missing := int(size) - cap(m.region); missing > 0 {
		m.region = append(m.region[:cap(m.region)], make([]byte, missing)...)
	}
	m.region = m.region[:size]
	return m.region
}

// Free does nothing, as wazero may call it while the guest's code is still on the stack. The box calls release.
func (m *memory) Free() {}

func (m *memory) release() error { return releaseClone(m.region) }
