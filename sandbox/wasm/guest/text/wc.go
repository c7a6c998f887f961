package text

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/screen"
)

// What wc counts, in the order of its columns.
const (
	countLines = iota
	countWords
	countChars
	countBytes
	countLongest
)

type counts [countLongest + 1]int64

func wc(p *proc.Proc) error {
	opts, err := p.Parse("l|lines w|words m|chars c|bytes L|max-line-length")
	if err != nil {
		return err
	}
	var columns []int
	for column, option := range []string{"l", "w", "m", "c", "L"} {
		if opts.Has(option) {
			columns = append(columns, column)
		}
	}
	if columns == nil {
		columns = []int{countLines, countWords, countBytes}
	}
	columnWidth := 1
	if len(columns) > 1 || len(opts.Operands) > 1 {
		columnWidth = countWidth(p, opts.Files())
	}
	report := func(c counts, name string) {
		for i, column := range columns {
			writeRepeated(p.Stdout, ' ', min(i, 1))
			writeNumber(p.Stdout, c[column], columnWidth)
		}
		if len(opts.Operands) > 0 {
			p.Stdout.Print(" ", name)
		}
		p.Stdout.Byte('\n')
	}
	var total counts
	for _, name := range opts.Files() {
		file, err := openAnyInput(p, name)
		if err != nil {
			p.Warn(err)
			continue
		}
		c := count(file, len(opts.List) == 0 || opts.Has("w", "m", "L"))
		if file.Close(); file.Err() != nil {
			p.Warnf("%s: %w", name, file.Err())
		}
		report(c, name)
		for column := range countLongest {
			total[column] += c[column]
		}
		total[countLongest] = max(total[countLongest], c[countLongest])
	}
	if len(opts.Operands) > 1 {
		report(total, "total")
	}
	return nil
}

// countWidth is wide enough for the size of all the files, which no count can pass.
func countWidth(p *proc.Proc, names []string) int {
	least, size := 1, int64(0)
	for _, name := range names {
		info, err := p.Stat(name)
		if name == "-" {
			info, err = p.Stdin().Stat()
		}
		if err == nil && info.Mode.IsRegular() {
			size += info.Size
		} else if err == nil || name == "-" {
			least = 7
		}
	}
	return max(least, len(strconv.FormatInt(size, 10)))
}

func count(file *proc.File, decode bool) counts {
	var c counts
	if !decode {
		for chunk := range file.Chunks() {
			c[countLines] += int64(bytes.Count(chunk, []byte{'\n'}))
			c[countBytes] += int64(len(chunk))
		}
		return c
	}
	for line, terminated := range file.Lines('\n') {
		c.addText(line)
		if terminated {
			c[countLines]++
			c[countChars]++
			c[countBytes]++
		}
	}
	return c
}

func (c *counts) addText(line []byte) {
	var words, chars, column, longest int
	inWord := false
	for at := 0; at < len(line); at++ {
		r := rune(line[at])
		printable, space := isPrint(line[at]), isSpace(line[at])
		switch {
		case printable:
			column++
		case r == '\t':
			column = screen.NextTab(column)
		case r == '\r' || r == '\f':
			longest, column = max(longest, column), 0
		case r >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(line[at:])
			if size == 1 {
				continue
			}
			at += size - 1
			printable, space = !unicode.IsControl(r), unicode.Is(unicode.Zs, r)
			column += screen.RuneWidth(r)
		}
		chars++
		if space {
			inWord = false
		} else if printable && !inWord {
			inWord = true
			words++
		}
	}
	c[countWords] += int64(words)
	c[countChars] += int64(chars)
	c[countBytes] += int64(len(line))
	c[countLongest] = max(c[countLongest], int64(max(longest, column)))
}
