package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/units"
)

const extentOptions = "n|lines: c|bytes: q|quiet|silent v|verbose z|zero-terminated"

// An extent is the count of lines or bytes that head or tail was given.
type extent struct {
	count   int64
	sign    byte // '+', '-' or 0
	inBytes bool
	end     byte
}

func parseExtent(opts proc.Options) (extent, error) {
	e := extent{inBytes: opts.Last("n", "c") == "c", end: lineEnd(opts)}
	text, unit := opts.Value("n", "10"), "lines"
	if e.inBytes {
		text, unit = opts.Value("c", ""), "bytes"
	}
	if text != "" && (text[0] == '+' || text[0] == '-') {
		e.sign, text = text[0], text[1:]
	}
	var ok bool
	if e.count, ok = units.ParseSize(text); !ok {
		return e, fmt.Errorf("invalid number of %s: ‘%s’", unit, text)
	}
	return e, nil
}

// copyFirst passes the extent at the start of file to out, and reads no further.
func (e extent) copyFirst(out io.Writer, file *proc.File) error {
	if e.inBytes {
		_, err := io.Copy(out, io.LimitReader(file, e.count))
		return err
	}
	end := []byte{e.end}
	for range e.count {
		line, terminated, _ := file.ReadLine(e.end)
		_, _ = out.Write(line) // neither an Output nor Discard fails
		if !terminated {
			break
		}
		_, _ = out.Write(end)
	}
	return nil
}

// last returns the extent at the end of file, and passes what is before it to out.
func (e extent) last(out io.Writer, file *proc.File) []byte {
	var held []byte
	limit := 256 << 10
	release := func() {
		start := e.startOfLast(held)
		_, _ = out.Write(held[:start]) // neither an Output nor Discard fails
		held = held[:copy(held, held[start:])]
		limit = max(limit, 2*len(held))
	}
	for chunk := range file.Chunks() {
		if held = append(held, chunk...); len(held) > limit {
			release()
		}
	}
	release()
	return held
}

func (e extent) startOfLast(data []byte) int {
	if e.inBytes {
		return int(max(int64(len(data))-e.count, 0))
	}
	start := len(data)
	for n := e.count; n > 0 && start > 0; n-- {
		start = bytes.LastIndexByte(data[:start-1], e.end) + 1
	}
	return start
}

// eachTitled runs use on each input, under a title if there are several.
func eachTitled(p *proc.Proc, opts proc.Options, use func(file *proc.File) error) {
	titled := opts.Last("q", "v") == "v" || len(opts.Operands) > 1 && !opts.Has("q")
	gap := ""
	for _, name := range opts.Files() {
		file, err := openAnyInput(p, name)
		if err != nil {
			p.Warnf("cannot open '%s' for reading: %w", name, errors.Unwrap(err))
			continue
		}
		if name == "-" {
			name = "standard input"
		}
		if titled {
			p.Stdout.Print(gap, "==> ", name, " <==\n")
			gap = "\n"
		}
		func() {
			defer file.Close()
			if err := errors.Join(use(file), file.Err()); err != nil {
				p.Warnf("error reading '%s': %w", name, err)
			}
		}()
	}
}

func head(p *proc.Proc) error {
	expandNumberFlag(p, "-n")
	opts, err := p.Parse(extentOptions)
	if err != nil {
		return err
	}
	e, err := parseExtent(opts)
	if err != nil {
		return err
	}
	eachTitled(p, opts, func(file *proc.File) error {
		if e.sign != '-' {
			return e.copyFirst(p.Stdout, file)
		}
		e.last(p.Stdout, file)
		return nil
	})
	return nil
}

func tail(p *proc.Proc) error {
	if len(p.Args) > 1 && len(p.Args) <= 3 && strings.HasPrefix(p.Args[1], "+") {
		p.Args = append([]string{p.Args[0], "-n"}, p.Args[1:]...)
	} else if len(p.Args) <= 3 { // with several files GNU refuses the short form
		expandNumberFlag(p, "-n")
	}
	opts, err := p.Parse(extentOptions + " f|F|follow")
	if err != nil {
		return err
	}
	if opts.Has("f") && len(opts.Operands) > 1 {
		return errors.New("following several files is not supported")
	}
	e, err := parseExtent(opts)
	if err != nil {
		return err
	}
	if e.sign == '+' {
		e.count = max(e.count-1, 0)
	}
	eachTitled(p, opts, func(file *proc.File) error {
		if e.sign != '+' {
			p.Stdout.Bytes(e.last(io.Discard, file))
		} else if err := e.copyFirst(io.Discard, file); err != nil {
			return err
		}
		copyRest(p.Stdout, file)
		if opts.Has("f") {
			follow(p, file)
		}
		return nil
	})
	return nil
}

// follow copies what is added to a regular file until the process is killed.
func follow(p *proc.Proc, file *proc.File) {
	for info, err := file.Stat(); err == nil && info.Mode.IsRegular() && file.Err() == nil; {
		p.Sleep(100 * time.Millisecond)
		copyRest(p.Stdout, file)
	}
}
