package main

import "encoding/binary"

// A reader consumes the output of Go's linker, which it trusts to be well formed.
type reader struct{ rest []byte }

func (r *reader) take(n int) []byte {
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte { return r.take(1)[0] }

func (r *reader) number() int {
	value, size := binary.Uvarint(r.rest)
	r.take(size)
	return int(value)
}

func (r *reader) signed() (value int) {
	for shift := 0; ; shift += 7 {
		b := r.byte()
		if b < 0x80 {
			return value | int(int8(b<<1)>>1)<<shift
		}
		value |= int(b&0x7f) << shift
	}
}

func (r *reader) sized() []byte { return r.take(r.number()) }

func appendNumber(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendSigned(b []byte, n int) []byte {
	for ; n < -64 || n >= 64; n >>= 7 {
		b = append(b, byte(n)|0x80)
	}
	return append(b, byte(n)&0x7f)
}

func appendSized(b, content []byte) []byte { return append(appendNumber(b, len(content)), content...) }
