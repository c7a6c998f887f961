package render

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"sync"

	"github.com/klauspost/compress/zlib"
)

var compressors = sync.Pool{New: func() any {
	compressor, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return compressor
}}

// encodePNG writes an opaque image's rows unfiltered. Package png tries five filters on each, which takes longer than the drawing.
func encodePNG(page *image.RGBA) []byte {
	const bitDepth, trueColour = 8, 2
	width, height := page.Rect.Dx(), page.Rect.Dy()
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(width)), uint32(height))
	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(header, bitDepth, trueColour, 0, 0, 0))
	return appendChunk(appendChunk(file, "IDAT", compressedRows(page)), "IEND", nil)
}

func compressedRows(page *image.RGBA) []byte {
	var data bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&data)
	row := make([]byte, 1+3*page.Rect.Dx()) // its first byte says that it has no filter
	for y := range page.Rect.Dy() {
		for x := range page.Rect.Dx() {
			*(*[3]byte)(row[1+3*x:]) = [3]byte(page.Pix[y*page.Stride+4*x:])
		}
		_, _ = compressor.Write(row) // a buffer does not fail
	}
	_ = compressor.Close()
	return data.Bytes()
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
