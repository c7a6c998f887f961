package text

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

const sortOptions = "b|ignore-leading-blanks d|dictionary-order f|ignore-case g|general-numeric-sort h|human-numeric-sort " +
	"i|ignore-nonprinting M|month-sort n|numeric-sort R|random-sort r|reverse V|version-sort " +
	"c|check C k|key: m|merge o|output: s|stable t|field-separator: u|unique z|zero-terminated " +
	"S|buffer-size: T|temporary-directory: parallel:"

// A sorter orders lines by their keys, then by their bytes, then by their place in the input.
type sorter struct {
	keySpecs  []sortKey
	separator int
	reverse   bool // applies to the comparison of whole lines
	stable    bool // skips that comparison
	seed      maphash.Seed

	lines, keys table
}

func sort(p *proc.Proc) error { return proc.WithStatus(2, runSort(p)) }

func runSort(p *proc.Proc) error {
	opts, err := p.Parse(sortOptions)
	if err != nil {
		return err
	}
	s, err := newSorter(opts)
	if err != nil {
		return err
	}
	names, end, unique := opts.Files(), lineEnd(opts), opts.Has("u")
	if opts.Has("c", "C") && len(names) > 1 {
		return fmt.Errorf("extra operand '%s' not allowed with -c", names[1])
	}
	var files []span
	for _, name := range names {
		first := s.lines.count()
		if err := s.lines.read(p, name, end); err != nil {
			return err
		}
		files = append(files, span{first, s.lines.count()})
	}
	s.encodeKeys()
	var order []entry
	switch {
	case opts.Has("c", "C"):
		return s.check(p, names[0], unique, opts.Has("C"))
	case opts.Has("m"):
		order = s.merged(files)
	default:
		order = s.sorted()
	}
	return writeTo(p, opts.Value("o", ""), func(out *proc.Output) {
		for i, e := range order {
			if !unique || i == 0 || s.compare(order[i-1].row, e.row) != 0 {
				writeLine(out, s.lines.row(e.row), end)
			}
		}
	})
}

func newSorter(opts proc.Options) (*sorter, error) {
	s := &sorter{separator: blankSeparated, reverse: opts.Has("r"), seed: maphash.MakeSeed()}
	s.lines.gap = 1
	if opts.Has("t") {
		separator := opts.Value("t", "")
		if separator == `\0` {
			separator = "\x00"
		}
		if separator == "" {
			return nil, errors.New("empty tab")
		} else if len(separator) > 1 {
			return nil, fmt.Errorf("multi-character tab ‘%s’", strings.ReplaceAll(separator, `\`, `\\`))
		}
		s.separator = int(separator[0])
	}
	global := sortKey{start: keyPosition{field: 1, char: 1}}
	for _, option := range opts.List {
		if len(option.Name) == 1 && strings.ContainsAny(option.Name, "bdfghiMnRrV") {
			if err := global.setFlags(&global.start, option.Name); err != nil {
				return nil, err
			}
		}
	}
	for _, spec := range opts.Values("k") {
		key, err := parseSortKey(spec)
		if err != nil {
			return nil, err
		}
		if !key.hasFlags() {
			key.keyStyle, key.start.skipBlanks, key.end.skipBlanks = global.keyStyle, opts.Has("b"), opts.Has("b")
		}
		s.keySpecs = append(s.keySpecs, key)
	}
	if s.keySpecs == nil && (opts.Has("b") || global.keyStyle != keyStyle{reverse: s.reverse}) {
		s.keySpecs = []sortKey{global}
	}
	s.stable = s.keySpecs != nil && opts.Has("s", "u")
	return s, nil
}

func (s *sorter) encodeKeys() {
	if s.keySpecs == nil {
		return
	}
	var encoded, filtered []byte
	var all bytes.Buffer
	s.keys.ends = make([]uint32, s.lines.count())
	for row := range s.keys.ends {
		encoded = encoded[:0]
		for i := range s.keySpecs {
			key := &s.keySpecs[i]
			text := key.extract(s.lines.row(row), s.separator)
			if key.foldCase || key.dictionary || key.printable {
				filtered = key.appendFiltered(filtered[:0], text)
				text = filtered
			}
			start := len(encoded)
			if encoded = s.appendKey(encoded, text, key.kind); key.reverse {
				invert(encoded[start:])
			}
		}
		all.Write(encoded)
		s.keys.ends[row] = uint32(all.Len())
	}
	s.keys.data = all.Bytes()
}

func (s *sorter) appendKey(dst, text []byte, kind byte) []byte {
	switch kind {
	case 'n', 'h':
		return appendNumberKey(dst, text, kind == 'h')
	case 'g':
		return appendFloatKey(dst, text)
	case 'M':
		return appendMonthKey(dst, text)
	case 'V':
		return AppendVersionKey(dst, text)
	case 'R':
		return binary.BigEndian.AppendUint64(dst, maphash.Bytes(s.seed, text))
	}
	return appendTextKey(dst, text)
}

func (s *sorter) compare(a, b int) int {
	if s.keySpecs != nil {
		if order := s.keys.compare(a, b); order != 0 || s.stable {
			return order
		}
	}
	if s.reverse {
		a, b = b, a
	}
	return s.lines.compare(a, b)
}

func (s *sorter) sorted() []entry {
	order := make([]entry, s.lines.count())
	for row := range order {
		order[row].row = row
	}
	byLine := func(tied []entry) {
		if s.stable {
			slices.SortFunc(tied, func(a, b entry) int { return cmp.Compare(a.row, b.row) })
		} else if s.lines.sort(tied, 0, func([]entry) {}); s.reverse {
			slices.Reverse(tied)
		}
	}
	if s.keySpecs == nil {
		byLine(order)
	} else {
		s.keys.sort(order, 0, byLine)
	}
	return order
}

// merged interleaves the files, each a span of rows, and takes it on trust that they are in order.
func (s *sorter) merged(files []span) []entry {
	order := make([]entry, s.lines.count())
	for i := range order {
		var next *span
		for j, file := range files {
			if file.start < file.end && (next == nil || s.compare(file.start, next.start) < 0) {
				next = &files[j]
			}
		}
		order[i].row = next.start
		next.start++
	}
	return order
}

func (s *sorter) check(p *proc.Proc, name string, strict, quiet bool) error {
	for row := 1; row < s.lines.count(); row++ {
		if order := s.compare(row-1, row); order > 0 || order == 0 && strict {
			if !quiet {
				p.Warnf("%s:%d: disorder: %s", name, row+1, s.lines.row(row))
			}
			return proc.Exit(1)
		}
	}
	return nil
}
