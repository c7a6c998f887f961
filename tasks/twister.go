package tasks

// A twister is MT19937 as CPython seeds it, by init_by_array. Go's libraries seed it otherwise.
type twister struct {
	state [twisterSize]uint32
	at    int
}

const twisterSize = 624

func newTwister(seed uint64) *twister {
	key := []uint32{uint32(seed)}
	if high := uint32(seed >> 32); high != 0 {
		key = append(key, high)
	}
	t := &twister{}
	s := &t.state
	spread := func(i int) uint32 { return s[i-1] ^ s[i-1]>>30 }
	s[0] = 19650218
	for i := 1; i < twisterSize; i++ {
		s[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	for step := range 2*twisterSize - 1 {
		if j := step % len(key); step < twisterSize {
			s[i] = (s[i] ^ spread(i)*1664525) + key[j] + uint32(j)
		} else {
			s[i] = (s[i] ^ spread(i)*1566083941) - uint32(i)
		}
		if i++; i == twisterSize {
			s[0], i = s[twisterSize-1], 1
		}
	}
	s[0] = 1 << 31
	return t
}

// next twists one word at a time, which gives the same stream as twisting them all at once.
func (t *twister) next() uint32 {
	s, i := &t.state, t.at
	t.at = (i + 1) % twisterSize
	y := s[i]&(1<<31) | s[t.at]&(1<<31-1)
	s[i] = s[(i+397)%twisterSize] ^ y>>1 ^ (y&1)*0x9908b0df
	y = s[i]
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}
