package grep

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/proc"
)

// blockSize is how much is read at once, and so how far ahead a NUL makes a file binary.
const blockSize = 32 << 10

type line struct {
	text           []byte
	number, offset int
}

// A search is the pass over one file.
type search struct {
	*grep
	name           string
	named          bool
	count          int
	number, offset int    // of the last line read, and of the byte after it
	held           []line // the latest lines that were not printed
	afterLeft      int
	lastPrinted    int
	binary         bool
	withheld       bool // a match went unprinted because it is not text
	over           bool
}

// content returns the text of file, which zgrep may have to unpack.
func (g *grep) content(file *proc.File) (io.Reader, error) {
	if !g.unpacks {
		return file, nil
	}
	if magic, _ := file.Reader().Peek(2); string(magic) != "\x1f\x8b" { // a failure comes again with the next read
		return file, nil
	}
	return gzip.NewReader(file.Reader())
}

func (g *grep) search(file *proc.File, name string, several bool) {
	s := search{grep: g, name: name, named: g.naming == "H" || g.naming == "" && several, over: g.limit == 0}
	text, err := g.content(file)
	if err == nil {
		err = s.read(text)
	}
	if err != nil {
		g.fail(name, err)
	}
	g.matched = g.matched || s.count > 0
	switch {
	case g.report == reportCount:
		s.printName(':')
		s.printNumber(s.count, '\n')
	case g.report == reportIfMatched && s.count > 0, g.report == reportIfUnmatched && s.count == 0:
		s.named = true
		s.printName('\n')
	case s.withheld && g.binaryFiles == "binary":
		g.p.Eprintf("%s: %s: binary file matches\n", g.p.Name(), name)
	}
}

func (s *search) read(file io.Reader) error {
	for s.buf = s.buf[:0]; !s.over; s.p.Checkpoint() {
		kept := len(s.buf)
		s.buf = slices.Grow(s.buf, blockSize)
		n, err := file.Read(s.buf[kept : kept+blockSize])
		s.buf = s.buf[:kept+n]
		s.checkBinary(s.buf[kept:])
		if last := bytes.LastIndexByte(s.buf[kept:], s.eol); last >= 0 {
			s.lines(s.buf[:kept+last+1])
			s.buf = append(s.buf[:0], s.buf[kept+last+1:]...)
		}
		if err == io.EOF {
			s.lines(s.buf)
			break
		} else if err != nil {
			return err
		}
		if s.lineBuffered {
			s.p.Stdout.Flush()
		}
	}
	return nil
}

// checkBinary notes a NUL in block, and makes each end a line as GNU grep does.
func (s *search) checkBinary(block []byte) {
	if s.binaryFiles == "text" || s.eol == 0 || bytes.IndexByte(block, 0) < 0 {
		return
	}
	s.binary = true
	if s.binaryFiles == "without-match" {
		s.count, s.over = 0, true
	}
	for i, c := range block {
		if c == 0 {
			block[i] = s.eol
		}
	}
}

func (s *search) lines(block []byte) {
	for len(block) > 0 && !s.over {
		end := bytes.IndexByte(block, s.eol)
		if end < 0 {
			end = len(block)
		}
		s.number++
		switch l := (line{block[:end], s.number, s.offset}); {
		case s.count < s.limit && s.re.Match(l.text) != s.invert:
			s.selected(l)
		case s.afterLeft > 0:
			s.afterLeft--
			s.print(l, '-')
		case s.before > 0:
			s.hold(l)
		}
		s.over = s.over || s.count >= s.limit && s.afterLeft == 0
		s.offset += end + 1
		block = block[min(end+1, len(block)):]
	}
}

func (s *search) hold(l line) {
	var spare []byte
	if len(s.held) == s.before {
		spare, s.held = s.held[0].text[:0], s.held[1:]
	}
	s.held = append(s.held, line{append(spare, l.text...), l.number, l.offset})
}

func (s *search) selected(l line) {
	s.count++
	switch {
	case s.report == reportCount:
	case s.report != reportLines:
		s.over = true
	case s.binary:
		s.withheld, s.over = true, true
	default:
		if s.printed && (s.lastPrinted == 0 || l.number-len(s.held) > s.lastPrinted+1) {
			s.p.Stdout.Print(s.groupMark)
		}
		for _, earlier := range s.held {
			s.print(earlier, '-')
		}
		s.print(l, ':')
		s.held, s.afterLeft, s.printed = s.held[:0], s.after, true
	}
}

// print shows a selected line, marked ':', or one of context, marked '-'.
func (s *search) print(l line, mark byte) {
	s.lastPrinted = l.number
	if !s.onlyMatching {
		s.printText(l, mark)
	} else if (mark == ':') != s.invert {
		s.printMatches(l, mark)
	}
}

func (s *search) printMatches(l line, mark byte) {
	for match := range s.re.All(l.text) {
		if match[1] > match[0] {
			s.printText(line{l.text[match[0]:match[1]], l.number, l.offset + match[0]}, mark)
		}
	}
}

func (s *search) printText(l line, mark byte) {
	if s.binaryFiles != "text" && !s.singleBytes && !utf8.Valid(l.text) {
		s.withheld = true
		return
	}
	s.printName(mark)
	if s.lineNumbers {
		s.printNumber(l.number, mark)
	}
	if s.byteOffsets {
		s.printNumber(l.offset, mark)
	}
	s.p.Stdout.Bytes(l.text)
	s.p.Stdout.Byte(s.eol)
}

func (s *search) printName(mark byte) {
	if !s.named {
		return
	}
	if s.nullAfterName {
		mark = 0
	}
	s.p.Stdout.Print(s.name)
	s.p.Stdout.Byte(mark)
}

func (s *search) printNumber(n int, mark byte) {
	var digits [24]byte
	s.p.Stdout.Bytes(append(strconv.AppendInt(digits[:0], int64(n), 10), mark))
}
