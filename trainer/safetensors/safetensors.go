// Package safetensors reads and writes Hugging Face's weight files a piece at a time, so that no copy of a model is held.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/x448/float16"

	"skillslate/kernels"
)

// A Type is how a file stores values.
type Type string

// The types that can be read. F16 cannot be written.
const (
	F32  Type = "F32"
	BF16 Type = "BF16"
	F16  Type = "F16"
)

var widths = map[Type]int64{F32: 4, BF16: 2, F16: 2}

// maxHeader is the format's own limit.
const maxHeader = 100_000_000

// An Entry is a tensor's line in a file's header.
type Entry struct {
	Type    Type     `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func (e Entry) bytes() float64 {
	size := float64(widths[e.Type]) // a float, since a damaged shape could overflow
	for _, length := range e.Shape {
		size *= float64(length)
	}
	return size
}

// A File is open for reading.
type File struct {
	Entries map[string]Entry
	data    *io.SectionReader
}

// Open reads a file's header, and checks it against the file's size.
func Open(r io.ReaderAt, size int64) (*File, error) {
	var length uint64
	whole := io.NewSectionReader(r, 0, size)
	if binary.Read(whole, binary.LittleEndian, &length) != nil || length > uint64(min(maxHeader, size-8)) {
		return nil, errors.New("it has no safetensors header; a clone without Git LFS has such files")
	}
	header := make([]byte, length)
	if _, err := io.ReadFull(whole, header); err != nil {
		return nil, err
	}
	var lines map[string]json.RawMessage
	if err := json.Unmarshal(header, &lines); err != nil {
		return nil, fmt.Errorf("its header: %w", err)
	}
	delete(lines, "__metadata__")
	start := 8 + int64(length)
	f, end := &File{map[string]Entry{}, io.NewSectionReader(r, start, size-start)}, int64(0)
	for name, line := range lines {
		var e Entry
		err := json.Unmarshal(line, &e)
		if err != nil || e.Offsets[0] < 0 || e.Offsets[1] < e.Offsets[0] || widths[e.Type] > 0 && e.bytes() != float64(e.Offsets[1]-e.Offsets[0]) {
			return nil, fmt.Errorf("the type, shape and offsets of %q do not agree", name)
		}
		f.Entries[name], end = e, max(end, e.Offsets[1])
	}
	if end != f.data.Size() {
		return nil, fmt.Errorf("it has %d bytes of tensors, and its header says %d", f.data.Size(), end)
	}
	return f, nil
}

// Read fills values from a tensor's first'th on, and returns the bytes that they came from. One that is not finite is an error.
func (f *File) Read(values []float32, name string, first int) ([]byte, error) {
	e := f.Entries[name]
	width := widths[e.Type]
	if width == 0 {
		return nil, fmt.Errorf("%s is of type %s; only F32, BF16 and F16 can be read", name, e.Type)
	}
	raw := make([]byte, int64(len(values))*width)
	if _, err := io.NewSectionReader(f.data, e.Offsets[0], e.Offsets[1]-e.Offsets[0]).ReadAt(raw, int64(first)*width); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	switch e.Type {
	case F32:
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	case BF16:
		for i := range values {
			values[i] = kernels.FromBFloat16(binary.LittleEndian.Uint16(raw[2*i:]))
		}
	case F16:
		for i := range values {
			values[i] = float16.Frombits(binary.LittleEndian.Uint16(raw[2*i:])).Float32()
		}
	}
	for _, value := range values {
		if value-value != 0 {
			return nil, fmt.Errorf("%s holds a %v", name, value)
		}
	}
	return raw, nil
}

// A Tensor is one to be written. Values passes all its values to emit, in pieces of any size.
type Tensor struct {
	Name   string
	Shape  []int
	Values func(emit func([]float32) error) error
}

// Write writes a file.
func Write(w io.Writer, as Type, tensors []Tensor) error {
	lines, end := map[string]any{"__metadata__": map[string]string{"format": "pt"}}, int64(0)
	for _, t := range tensors {
		e := Entry{Type: as, Shape: t.Shape}
		e.Offsets = [2]int64{end, end + int64(e.bytes())}
		lines[t.Name], end = e, e.Offsets[1]
	}
	header, err := json.Marshal(lines)
	if err != nil {
		return err
	}
	for len(header)%8 != 0 { // other readers map the tensors in place, and want them aligned
		header = append(header, ' ')
	}
	raw := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	_, err = w.Write(raw)
	for i := 0; err == nil && i < len(tensors); i++ {
		err = tensors[i].Values(func(values []float32) error {
			raw = raw[:0]
			for _, value := range values {
				if as == BF16 {
					raw = binary.LittleEndian.AppendUint16(raw, kernels.ToBFloat16(value))
				} else {
					raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(value))
				}
			}
			_, err := w.Write(raw)
			return err
		})
	}
	return err
}
