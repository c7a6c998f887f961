package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"runtime"
	"sync"
)

// scanBlocks gives as many whole lines at a time as it has read, with their ends.
func scanBlocks(r io.Reader) *bufio.Scanner {
	blocks := bufio.NewScanner(r)
	blocks.Buffer(make([]byte, 256<<10), maxLine)
	blocks.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.LastIndexByte(data, '\n') + 1
		if atEOF {
			end = len(data)
		}
		if end == 0 {
			return 0, nil, nil
		}
		return end, data[:end], nil
	})
	return blocks
}

// A decoder reads a line into a value that is zero, and checks it. It serves one goroutine at a time.
type decoder[T any] func(line []byte, value *T) error

// A batch is a block of lines, decoded beside others.
type batch[T any] struct {
	decode decoder[T]
	busy   sync.WaitGroup
	text   []byte
	values []T
	lines  int   // that were read, with any that is damaged
	damage error // of the last of those
}

func (b *batch[T]) run() {
	b.values, b.lines = b.values[:0], 0
	for line := range bytes.Lines(b.text) {
		var zero T
		b.values, b.lines = append(b.values, zero), b.lines+1
		line, terminated := bytes.CutSuffix(line, []byte("\n"))
		err := b.decode(line, &b.values[len(b.values)-1])
		if err == nil {
			continue
		}
		b.values = b.values[:len(b.values)-1]
		if unfinished := !terminated && isTorn(line) && !json.Valid(line); !unfinished && len(bytes.TrimSpace(line)) > 0 {
			b.damage = err
			return
		}
	}
}

// maxBatches is as many as one reader can keep busy.
const maxBatches = 16

// decodeBlocks yields a batch for each block, in order, while it decodes those that follow.
func decodeBlocks[T any](blocks *bufio.Scanner, newDecoder func() decoder[T]) iter.Seq[*batch[T]] {
	return func(yield func(*batch[T]) bool) {
		var queue []*batch[T]
		start := func(b *batch[T]) {
			b.text, queue = append(b.text[:0], blocks.Bytes()...), append(queue, b)
			b.busy.Go(b.run)
		}
		scan := func() bool { return blocks.Err() == nil && blocks.Scan() } // after an error, it would give a part of a line
		for len(queue) < min(4*runtime.GOMAXPROCS(0), maxBatches) && scan() {
			start(&batch[T]{decode: newDecoder()})
		}
		for len(queue) > 0 {
			oldest := queue[0]
			if oldest.busy.Wait(); !yield(oldest) {
				return
			}
			if queue = queue[1:]; scan() {
				start(oldest)
			}
		}
	}
}

// plainDecoder checks nothing but the JSON.
func plainDecoder[T any]() decoder[T] {
	return func(line []byte, value *T) error { return json.Unmarshal(line, value) }
}

const deleteLine = "delete that line"

// readJournal yields each line's value. A last line that is cut short was never finished, and is passed over.
// Any other that cannot be decoded ends the sequence, with an error that has the remedy.
func readJournal[T any](path, remedy string, newDecoder func() decoder[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		file, err := os.Open(path)
		if err != nil {
			yield(none, err)
			return
		}
		defer file.Close()
		blocks, number := scanBlocks(asUTF8(file)), 0
		for b := range decodeBlocks(blocks, newDecoder) {
			for i := range b.values {
				if !yield(b.values[i], nil) {
					return
				}
			}
			if number += b.lines; b.damage != nil {
				yield(none, fmt.Errorf("%s: line %d is damaged: %w; %s", path, number, b.damage, remedy))
				return
			}
		}
		if err := blocks.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(none, fmt.Errorf("%s: line %d is over the limit of %d MB; %s", path, number+1, maxLine>>20, remedy))
		} else if err != nil {
			yield(none, fmt.Errorf("%s: %w", path, err))
		}
	}
}

func collect[T any](journal iter.Seq2[T, error]) (values []T, err error) {
	for value, err := range journal {
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}
