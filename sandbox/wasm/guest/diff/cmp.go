package diff

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/units"
)

// A comparison is one run of cmp.
type comparison struct {
	p                       *proc.Proc
	names                   []string
	files                   [2]*proc.File
	silent, list, showBytes bool
	limit                   int64 // of the bytes to compare
	offset, newlines        int64 // how many of each are behind
	last                    byte
	differ                  bool
}

func compareBytes(p *proc.Proc) error {
	opts, err := p.Parse("s|silent|quiet l|verbose b|print-bytes n|bytes: i|ignore-initial:")
	if err != nil {
		return err
	}
	if len(opts.Operands) == 1 {
		opts.Operands = append(opts.Operands, "-")
	}
	if err := opts.CheckOperands(2, 2); err != nil {
		return err
	}
	c := &comparison{p: p, names: opts.Operands, silent: opts.Has("s"), list: opts.Has("l"), showBytes: opts.Has("b")}
	if c.limit, err = byteCount(opts.Value("n", strconv.Itoa(math.MaxInt))); err != nil {
		return err
	}
	skips := strings.SplitN(opts.Value("i", "0"), ":", 2)
	for i, name := range c.names {
		skip, err := byteCount(skips[i%len(skips)])
		if err != nil {
			return err
		}
		if c.files[i], err = p.OpenInput(name); err != nil && c.silent {
			return proc.Exit(statusTrouble)
		} else if err != nil {
			return err
		}
		defer c.files[i].Close()
		_, _ = c.files[i].Reader().Discard(int(skip)) // the next read fails in the same way
	}
	if err := c.run(); err != nil || !c.differ {
		return err
	}
	return proc.Exit(1)
}

func byteCount(text string) (int64, error) {
	n, ok := units.ParseOffset(text)
	if !ok {
		return 0, fmt.Errorf("invalid byte count '%s'", text)
	}
	return n, nil
}

func (c *comparison) run() error {
	for c.offset < c.limit && (c.list || !c.differ) {
		c.p.Checkpoint()
		var blocks [2][]byte
		for i, file := range c.files {
			reader := file.Reader()
			if _, err := reader.Peek(1); err != nil && err != io.EOF {
				return fmt.Errorf("%s: %w", c.names[i], err)
			}
			blocks[i], _ = reader.Peek(reader.Buffered())
		}
		n := min(int64(len(blocks[0])), int64(len(blocks[1])), c.limit-c.offset)
		if n == 0 {
			c.ended(len(blocks[0]), len(blocks[1]))
			break
		}
		c.blocks(blocks[0][:n], blocks[1][:n])
		for _, file := range c.files {
			_, _ = file.Reader().Discard(int(n)) // these bytes are buffered
		}
	}
	return nil
}

func (c *comparison) blocks(a, b []byte) {
	if !bytes.Equal(a, b) {
		for i := range a {
			if a[i] != b[i] && (c.list || !c.differ) {
				c.differ = true
				c.show(a[:i], a[i], b[i])
			}
		}
	}
	c.offset, c.newlines, c.last = c.offset+int64(len(a)), c.newlines+countLines(a), a[len(a)-1]
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte{'\n'})) }

// show reports two bytes that differ, which follow before in their block.
func (c *comparison) show(before []byte, a, b byte) {
	out, position := c.p.Stdout, c.offset+int64(len(before))+1
	switch {
	case c.silent:
	case c.list && c.showBytes:
		out.Printf("%*d %3o %-4s %3o %s\n", c.positionWidth(), position, a, visible(a), b, visible(b))
	case c.list:
		out.Printf("%*d %3o %3o\n", c.positionWidth(), position, a, b)
	default:
		out.Printf("%s %s differ: byte %d, line %d", c.names[0], c.names[1], position, c.newlines+countLines(before)+1)
		if c.showBytes {
			out.Printf(" is %3o %s %3o %s", a, visible(a), b, visible(b))
		}
		out.Byte('\n')
	}
}

func (c *comparison) positionWidth() int {
	largest := c.limit
	for _, file := range c.files {
		if info, err := file.Stat(); err == nil {
			largest = min(largest, info.Size)
		}
	}
	return len(strconv.FormatInt(largest, 10))
}

func visible(c byte) string {
	switch {
	case c >= 0x80:
		return "M-" + visible(c-0x80)
	case c < ' ', c == 0x7f:
		return "^" + string(rune(c^0x40))
	}
	return string(rune(c))
}

// ended reports a file that stops short, given how much each has left.
func (c *comparison) ended(leftA, leftB int) {
	if leftA == leftB {
		return
	}
	c.differ = true
	name := c.names[min(leftA, 1)]
	switch {
	case c.silent:
	case c.offset == 0:
		c.p.Warnf("EOF on %s which is empty", name)
	case c.list:
		c.p.Warnf("EOF on %s after byte %d", name, c.offset)
	case c.last == '\n':
		c.p.Warnf("EOF on %s after byte %d, line %d", name, c.offset, c.newlines)
	default:
		c.p.Warnf("EOF on %s after byte %d, in line %d", name, c.offset, c.newlines+1)
	}
}
