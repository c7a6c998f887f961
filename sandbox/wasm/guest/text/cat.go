package text

import (
	"bytes"
	"cmp"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

func cat(p *proc.Proc) error {
	opts, err := p.Parse("A|show-all b|number-nonblank e E|show-ends n|number s|squeeze-blank t T|show-tabs u v|show-nonprinting")
	if err != nil {
		return err
	}
	marker := lineMarker{
		number: opts.Has("n", "b"), skipEmpty: opts.Has("b"), squeeze: opts.Has("s"),
		ends: opts.Has("A", "e", "E"), tabs: opts.Has("A", "t", "T"), controls: opts.Has("A", "e", "t", "v"),
	}
	plain := marker == lineMarker{}
	for name, file := range p.Inputs(opts.Operands) {
		switch {
		case isOutput(p, file):
			p.Warnf("%s: input file is output file", name)
		case plain:
			copyRest(p.Stdout, file)
		default:
			for line, terminated := range file.Lines('\n') {
				marker.write(p.Stdout, line, terminated)
			}
		}
	}
	return nil
}

// isOutput reports whether copying file to standard output would feed on itself.
func isOutput(p *proc.Proc, file *proc.File) bool {
	out, err := p.File(1).Stat()
	if err != nil || !out.Mode.IsRegular() {
		return false
	}
	p.Stdout.Flush()
	in, err := file.Stat()
	return err == nil && in.Inode == out.Inode && in.Size > 0
}

// copyRest holds nothing back, since the next read may wait on a process that waits for this output.
func copyRest(out *proc.Output, file *proc.File) {
	for chunk := range file.Chunks() {
		out.Bytes(chunk)
		out.Flush()
	}
}

// A lineMarker numbers lines and makes their bytes visible. A line can go on in the next file.
type lineMarker struct {
	number, skipEmpty, squeeze, ends, tabs, controls bool

	count             int64
	inLine, lastEmpty bool
}

func (m *lineMarker) write(out *proc.Output, line []byte, terminated bool) {
	empty := len(line) == 0 && !m.inLine
	if empty && m.lastEmpty && m.squeeze {
		return
	}
	if m.number && !m.inLine && (!empty || !m.skipEmpty) {
		m.count++
		writeNumber(out, m.count, 6)
		out.Byte('\t')
	}
	m.lastEmpty, m.inLine = empty, !terminated
	end := "\n"
	if terminated && m.ends {
		end = "$\n"
		if bare, ok := bytes.CutSuffix(line, []byte{'\r'}); ok {
			line, end = bare, "^M$\n"
		}
	}
	m.writeVisible(out, line)
	if terminated {
		out.Print(end)
	}
}

func (m *lineMarker) writeVisible(out *proc.Output, line []byte) {
	if !m.tabs && !m.controls {
		out.Bytes(line)
		return
	}
	for _, c := range line {
		if c == '\t' && m.tabs || c != '\t' && m.controls {
			if c >= 0x80 {
				out.Print("M-")
				c -= 0x80
			}
			if !isPrint(c) {
				out.Byte('^')
				c ^= 0x40
			}
		}
		out.Byte(c)
	}
}

func tac(p *proc.Proc) error {
	opts, err := p.Parse("s|separator: b|before")
	if err != nil {
		return err
	}
	separator := []byte(cmp.Or(opts.Value("s", "\n"), "\x00"))
	kept := len(separator) // how much of a separator stays with the record before it
	if opts.Has("b") {
		kept = 0
	}
	for _, file := range p.Inputs(opts.Operands) {
		data := appendRest(nil, file)
		end := len(data)
		for at := bytes.LastIndex(data, separator); at >= 0; at = bytes.LastIndex(data[:at], separator) {
			p.Stdout.Bytes(data[at+kept : end])
			end = at + kept
		}
		p.Stdout.Bytes(data[:end])
	}
	return nil
}

// appendRest appends all that is left of file.
func appendRest(data []byte, file *proc.File) []byte {
	buf := bytes.NewBuffer(data)
	if info, err := file.Stat(); err == nil {
		buf.Grow(int(info.Size) + 1)
	}
	for chunk := range file.Chunks() {
		buf.Write(chunk)
	}
	return buf.Bytes()
}

func tee(p *proc.Proc) error {
	opts, err := p.Parse("a|append i|ignore-interrupts")
	if err != nil {
		return err
	}
	flags := posix.Write | posix.Create | posix.Truncate
	if opts.Has("a") {
		flags = posix.Write | posix.Create | posix.Append
	}
	outputs := []*proc.Output{p.Stdout}
	for _, name := range opts.Operands {
		file, err := p.OpenFile(name, flags, 0o666)
		if err != nil {
			p.Warnf("%s: %w", name, err)
			continue
		}
		defer file.Close()
		outputs = append(outputs, p.NewOutput(file))
	}
	for chunk := range p.Stdin().Chunks() {
		for _, out := range outputs {
			out.Bytes(chunk)
			out.Flush()
		}
	}
	return p.Stdin().Err()
}

func yes(p *proc.Proc) error {
	opts, err := p.Parse("")
	if err != nil {
		return err
	}
	line := "y\n"
	if len(opts.Operands) > 0 {
		line = strings.Join(opts.Operands, " ") + "\n"
	}
	for block := strings.Repeat(line, 1+4096/len(line)); ; {
		p.Stdout.Print(block)
	}
}
