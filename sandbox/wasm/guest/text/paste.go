package text

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// withInputs runs use with all the named files open at once.
func withInputs(p *proc.Proc, names []string, use func(files []*proc.File)) error {
	var files []*proc.File
	for _, name := range names {
		file, err := p.OpenInput(name)
		if err != nil {
			return err
		}
		defer file.Close()
		files = append(files, file)
	}
	use(files)
	for i, file := range files {
		if file.Err() != nil {
			p.Warnf("%s: %w", names[i], file.Err())
		}
	}
	return nil
}

func paste(p *proc.Proc) error {
	opts, err := p.Parse("d|delimiters: s|serial z|zero-terminated")
	if err != nil {
		return err
	}
	delimiters, end := pasteDelimiters(cmp.Or(opts.Value("d", "\t"), `\0`)), lineEnd(opts)
	if !opts.Has("s") {
		return withInputs(p, opts.Files(), func(files []*proc.File) { pasteRows(p.Stdout, files, delimiters, end) })
	}
	for _, file := range p.Inputs(opts.Operands) {
		gap, n := "", 0
		for line := range file.Lines(end) {
			p.Stdout.Print(gap)
			p.Stdout.Bytes(line)
			gap = delimiters[n%len(delimiters)]
			n++
		}
		p.Stdout.Byte(end)
	}
	return nil
}

func pasteDelimiters(list string) (delimiters []string) {
	for list != "" {
		if rest, ok := strings.CutPrefix(list, `\0`); ok {
			delimiters, list = append(delimiters, ""), rest
			continue
		}
		var c byte
		c, list = cutEscaped(list)
		delimiters = append(delimiters, string([]byte{c}))
	}
	return delimiters
}

func pasteRows(out *proc.Output, files []*proc.File, delimiters []string, end byte) {
	for row := []byte(nil); ; row = row[:0] {
		more := false
		for i, file := range files {
			if i > 0 {
				row = append(row, delimiters[(i-1)%len(delimiters)]...)
			}
			line, _, ok := file.ReadLine(end)
			row, more = append(row, line...), more || ok
		}
		if !more {
			return
		}
		writeLine(out, row, end)
	}
}

// A sortedInput is one side of comm or join, which walk two files in step.
type sortedInput struct {
	file  *proc.File
	end   byte
	keyOf func(line []byte) []byte

	line, key, spare []byte
	ok               bool
	number           int
	watched          bool // whether disorder counts: as in GNU, by default only once a line has gone unpaired
	disordered       int  // the number of the first line that was out of order
}

func (s *sortedInput) advance() {
	var line []byte
	if line, _, s.ok = s.file.ReadLine(s.end); !s.ok {
		return
	}
	previous := s.key
	s.line, s.spare = s.spare, s.line // the previous key still points into the old line
	s.line = append(s.line[:0], line...)
	s.key = s.keyOf(s.line)
	if s.number++; s.watched && s.disordered == 0 && bytes.Compare(previous, s.key) > 0 {
		s.disordered = s.number
	}
}

type sortedPair [2]sortedInput

// withSortedPair runs use on the two operands, before their first lines, and then reports any disorder.
func withSortedPair(p *proc.Proc, opts proc.Options, use func(pair *sortedPair)) error {
	if err := opts.CheckOperands(2, 2); err != nil {
		return err
	}
	var pair sortedPair
	err := withInputs(p, opts.Operands, func(files []*proc.File) {
		for i, file := range files {
			pair[i] = sortedInput{file: file, end: lineEnd(opts), keyOf: func(line []byte) []byte { return line }}
		}
		use(&pair)
	})
	for i, side := range pair {
		if side.disordered > 0 && !opts.Has("nocheck-order") {
			p.Warnf("%s:%d: is not sorted", opts.Operands[i], side.disordered)
			err = errors.New("input is not in sorted order")
		}
	}
	return err
}

func (s *sortedPair) advance() {
	s[0].advance()
	s[1].advance()
}

func (s *sortedPair) watch() { s[0].watched, s[1].watched = true, true }

// both is the side of a line that is in each file.
const both = 2

// next says which side has the line that comes first.
func (s *sortedPair) next() (side int, ok bool) {
	switch order := bytes.Compare(s[0].key, s[1].key); {
	case !s[1].ok || s[0].ok && order < 0:
		return 0, s[0].ok
	case !s[0].ok || order > 0:
		return 1, true
	}
	return both, true
}

func comm(p *proc.Proc) error {
	opts, err := p.Parse("1 2 3 nocheck-order output-delimiter: z|zero-terminated")
	if err != nil {
		return err
	}
	var shown [3]bool
	var indents [4]string
	for side, option := range []string{"1", "2", "3"} {
		shown[side], indents[side+1] = !opts.Has(option), indents[side]
		if shown[side] {
			indents[side+1] += cmp.Or(opts.Value("output-delimiter", "\t"), "\x00")
		}
	}
	return withSortedPair(p, opts, func(pair *sortedPair) {
		pair.advance()
		for side, ok := pair.next(); ok; side, ok = pair.next() {
			if input := &pair[side%both]; shown[side] {
				p.Stdout.Print(indents[side])
				writeLine(p.Stdout, input.line, input.end)
			}
			if side == both {
				pair.advance()
			} else {
				pair.watch()
				pair[side].advance()
			}
		}
	})
}
