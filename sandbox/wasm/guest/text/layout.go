package text

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/cformat"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/regex"
	"skillslate/sandbox/wasm/guest/screen"
)

// rewriteLines has rewrite write each line of the inputs, and ends it as it was ended.
func rewriteLines(p *proc.Proc, names []string, rewrite func(line []byte)) {
	for _, file := range p.Inputs(names) {
		for line, terminated := range file.Lines('\n') {
			if rewrite(line); terminated {
				p.Stdout.Byte('\n')
			}
		}
	}
}

func rev(p *proc.Proc) error {
	opts, err := p.Parse("")
	if err != nil {
		return err
	}
	rewriteLines(p, opts.Operands, func(line []byte) {
		for len(line) > 0 {
			_, size := utf8.DecodeLastRune(line)
			p.Stdout.Bytes(line[len(line)-size:])
			line = line[:len(line)-size]
		}
	})
	return nil
}

func nl(p *proc.Proc) error {
	opts, err := p.Parse("b|body-numbering: i|line-increment: n|number-format: s|number-separator: v|starting-line-number: w|number-width:")
	if err != nil {
		return err
	}
	numbered, styleErr := numberingStyle(opts.Value("b", "t"))
	number, startErr := opts.Int("v", 1, math.MinInt, math.MaxInt)
	step, stepErr := opts.Int("i", 1, math.MinInt, math.MaxInt)
	width, widthErr := opts.Int("w", 6, 1, maxWidth)
	if err := errors.Join(styleErr, startErr, stepErr, widthErr); err != nil {
		return err
	}
	format, separator := opts.Value("n", "rn"), opts.Value("s", "\t")
	if !slices.Contains([]string{"ln", "rn", "rz"}, format) {
		return fmt.Errorf("invalid line numbering format: ‘%s’", format)
	}
	spec := cformat.Spec{Left: format == "ln", Zero: format == "rz", Width: width, Precision: -1, Verb: 'd'}
	var label []byte
	for _, file := range p.Inputs(opts.Operands) {
		for line := range file.Lines('\n') {
			if numbered(line) {
				label = append(spec.AppendInt(label[:0], int64(number)), separator...)
				p.Stdout.Bytes(label)
				number += step
			} else {
				writeRepeated(p.Stdout, ' ', width+len(separator))
			}
			writeLine(p.Stdout, line, '\n')
		}
	}
	return nil
}

func numberingStyle(style string) (func(line []byte) bool, error) {
	if pattern, ok := strings.CutPrefix(style, "p"); ok {
		re, err := regex.Compile(pattern, 0)
		return re.Match, err
	}
	if style != "a" && style != "t" && style != "n" {
		return nil, fmt.Errorf("invalid body numbering style: ‘%s’", style)
	}
	return func(line []byte) bool { return style == "a" || style == "t" && len(line) > 0 }, nil
}

func fold(p *proc.Proc) error {
	expandNumberFlag(p, "-w")
	opts, err := p.Parse("b|bytes s|spaces w|width:")
	if err != nil {
		return err
	}
	width, err := opts.Int("w", 80, 1, math.MaxInt)
	if err != nil {
		return err
	}
	inBytes, atBlanks := opts.Has("b"), opts.Has("s")
	rewriteLines(p, opts.Operands, func(line []byte) {
		for n := fitting(line, width, inBytes); n < len(line); n = fitting(line, width, inBytes) {
			if atBlanks {
				if blank := bytes.LastIndexAny(line[:n], " \t"); blank >= 0 {
					n = blank + 1
				}
			}
			writeLine(p.Stdout, line[:n], '\n')
			line = line[n:]
		}
		p.Stdout.Bytes(line)
	})
	return nil
}

// fitting counts the bytes at the start of line that fit in width. The first always does.
func fitting(line []byte, width int, inBytes bool) int {
	if inBytes {
		return min(width, len(line))
	}
	column := 0
	for at, c := range line {
		switch c {
		case '\t':
			column = screen.NextTab(column)
		case '\b':
			column = max(column-1, 0)
		case '\r':
			column = 0
		default:
			column++
		}
		if column > width {
			return max(at, 1)
		}
	}
	return len(line)
}
