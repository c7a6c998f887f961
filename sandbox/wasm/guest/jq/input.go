package jq

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// An input yields the values of each file in turn. It is a [gojq.Iter], so a failure is a value too.
type input struct {
	p          *proc.Proc
	order      *order
	raw, slurp bool
	pending    []string // the files not opened yet

	name    string
	file    *proc.File
	decoder decoder
	lines   int // read with -R
	slurped bool
	inTurn  bool // the value being read is the query's next input, and not one that it asked for
}

func (in *input) Next() (any, bool) {
	if !in.slurp {
		return in.next()
	}
	if in.slurped {
		return nil, false
	}
	in.slurped = true
	values := []any{}
	var text strings.Builder
	for v, ok := in.next(); ok; v, ok = in.next() {
		if _, failed := v.(error); failed {
			return v, true
		} else if in.raw {
			text.WriteString(v.(string))
		} else {
			values = append(values, v)
		}
	}
	if in.raw {
		return text.String(), true
	}
	return values, true
}

// turn is Next for the value that the query starts again with, when it is done with the one before.
func (in *input) turn() (any, bool) {
	in.order.forgetInput()
	in.inTurn = true
	v, ok := in.Next()
	in.inTurn = false
	return v, ok
}

func (in *input) note(m object, keys []string) {
	if in.inTurn {
		in.order.setOfInput(m, keys)
	} else {
		in.order.set(m, keys)
	}
}

func (in *input) next() (any, bool) {
	for in.file != nil || in.open() {
		in.p.Checkpoint()
		v, err := in.read()
		if err == nil {
			return v, true
		}
		in.close()
		if !errors.Is(err, io.EOF) {
			in.pending = nil
			return err, true
		}
	}
	return nil, false
}

func (in *input) open() bool {
	for in.file == nil && len(in.pending) > 0 {
		in.name, in.pending = in.pending[0], in.pending[1:]
		var err error
		if in.file, err = in.p.OpenInput(in.name); err != nil {
			in.p.Warnf("error: Could not open %w", err)
		}
		in.decoder, in.lines = decoder{note: in.note, source: in.file}, 0
	}
	return in.file != nil
}

func (in *input) close() {
	if in.file != nil {
		in.file.Close()
		in.file = nil
	}
}

func (in *input) read() (any, error) {
	if !in.raw {
		return in.decoder.next()
	}
	line, terminated, ok := in.file.ReadLine('\n')
	if !ok {
		if err := in.file.Err(); err != nil {
			return nil, err
		}
		return nil, io.EOF
	}
	in.lines++
	if in.slurp && terminated {
		return string(line) + "\n", nil
	}
	return string(line), nil
}

// filename returns the name of the file being read, or nil before the first.
func (in *input) filename() any {
	switch in.name {
	case "":
		return nil
	case "-":
		return "<stdin>"
	}
	return in.name
}

// position says where the latest value ended.
func (in *input) position() string {
	if in.name == "" {
		return "<unknown>"
	}
	return fmt.Sprint(in.filename(), ":", max(in.lines, in.decoder.line+1))
}
