package text

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"skillslate/sandbox/wasm/guest/proc"
)

func envsubst(p *proc.Proc) error {
	opts, err := p.Parse("v|variables")
	if err != nil {
		return err
	}
	if len(opts.Operands) > 1 {
		return errors.New("too many arguments")
	}
	var listed []string
	for _, format := range opts.Operands {
		for name := range references([]byte(format)) {
			listed = append(listed, name)
		}
	}
	if opts.Has("v") {
		for _, name := range listed {
			p.Stdout.Print(name, "\n")
		}
		return opts.CheckOperands(1, 1)
	}
	rewriteLines(p, nil, func(line []byte) {
		done := 0
		for name, at := range references(line) {
			if len(opts.Operands) == 0 || slices.Contains(listed, name) {
				p.Stdout.Bytes(line[done:at.start])
				p.Stdout.Print(p.Getenv(name))
				done = at.end
			}
		}
		p.Stdout.Bytes(line[done:])
	})
	return nil
}

// references yields the name and place of each $NAME and ${NAME}.
func references(text []byte) iter.Seq2[string, span] {
	return func(yield func(string, span) bool) {
		for at := indexFrom(text, 0, '$'); at < len(text); at = indexFrom(text, at+1, '$') {
			rest, braced := bytes.CutPrefix(text[at+1:], []byte{'{'})
			n := 0
			for n < len(rest) && (isLetter(rest[n]) || rest[n] == '_' || n > 0 && isDigit(rest[n])) {
				n++
			}
			name, rest, closed := rest[:n], rest[n:], true
			if braced {
				rest, closed = bytes.CutPrefix(rest, []byte{'}'})
			}
			if n > 0 && closed && !yield(string(name), span{at, len(text) - len(rest)}) {
				return
			}
		}
	}
}
