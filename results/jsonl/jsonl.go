// Package jsonl splits a user's file of JSON lines.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the limit of a line, in bytes.
const MaxLine = 16 << 20

// A Line has Text that is valid until the next is read.
type Line struct {
	Number int // from 1
	Text   []byte
}

// Lines yields the lines that are not blank. An error comes last, with the number of the line that it is about.
func Lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		lines, number := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop))), 1
		lines.Buffer(nil, MaxLine)
		for ; lines.Scan(); number++ {
			if text := bytes.TrimSpace(lines.Bytes()); len(text) > 0 && !yield(Line{number, text}, nil) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Line{Number: number}, fmt.Errorf("over the limit of %d bytes", MaxLine))
		} else if err != nil {
			yield(Line{Number: number}, err)
		}
	}
}
