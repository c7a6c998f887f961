package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

type record [][]byte

func (r record) field(i int) []byte {
	if i < len(r) {
		return r[i]
	}
	return nil
}

// A joinColumn is a field of one side, or the key if the side is both.
type joinColumn struct{ side, field int }

type joiner struct {
	out       *proc.Output
	keyFields [2]int
	shown     [3]bool // the lines of each side that have no partner, and the pairs
	separator string  // empty for blanks
	filler    string
	columns   []joinColumn
	foldCase  bool
	end       byte
}

func join(p *proc.Proc) error {
	opts, err := p.Parse("1: 2: j: a: v: e: o: t: i|ignore-case header nocheck-order z|zero-terminated")
	if err != nil {
		return err
	}
	j, err := newJoiner(p.Stdout, opts)
	if err != nil {
		return err
	}
	return withSortedPair(p, opts, func(pair *sortedPair) {
		for side := range pair {
			pair[side].keyOf = func(line []byte) []byte { return j.key(side, line) }
		}
		pair.advance()
		first := [2]record{j.split(pair[0].line), j.split(pair[1].line)}
		if opts.Value("o", "") == "auto" {
			j.columns = j.allColumns(nil, first)
		}
		if opts.Has("header") && (pair[0].ok || pair[1].ok) {
			j.write(first)
			pair[0].key, pair[1].key = nil, nil
			pair.advance()
		}
		j.run(pair)
	})
}

func newJoiner(out *proc.Output, opts proc.Options) (*joiner, error) {
	j := &joiner{out: out, filler: opts.Value("e", ""), foldCase: opts.Has("i"), end: lineEnd(opts)}
	if opts.Has("t") {
		j.separator = cmp.Or(strings.ReplaceAll(opts.Value("t", ""), `\0`, "\x00"), "\n")
	}
	if len(j.separator) > 1 {
		return nil, fmt.Errorf("multi-character tab ‘%s’", j.separator)
	}
	for side, name := range []string{"1", "2"} {
		field, err := opts.Int(opts.Last(name, "j"), 1, 1, maxWidth)
		if err != nil {
			return nil, err
		}
		j.keyFields[side] = field - 1
	}
	j.shown[both] = !opts.Has("v")
	for _, file := range slices.Concat(opts.Values("a"), opts.Values("v")) {
		if file != "1" && file != "2" {
			return nil, fmt.Errorf("invalid file number: ‘%s’", file)
		}
		j.shown[file[0]-'1'] = true
	}
	for spec := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(opts.Values("o"), " "), ",", " ")) {
		file, number, _ := strings.Cut(spec, ".")
		switch field, err := strconv.Atoi(number); {
		case spec == "0":
			j.columns = append(j.columns, joinColumn{side: both})
		case (file == "1" || file == "2") && err == nil && field > 0:
			j.columns = append(j.columns, joinColumn{int(file[0] - '1'), field - 1})
		case spec != "auto":
			return nil, errors.New("invalid field specifier: ‘" + spec + "’")
		}
	}
	return j, nil
}

func (j *joiner) split(line []byte) record {
	if j.separator != "" && len(line) > 0 {
		return bytes.Split(line, []byte(j.separator))
	}
	var fields record
	for at := 0; at < len(line); {
		end := skipField(line, at)
		fields, at = append(fields, line[skipBlanks(line, at):end]), end
	}
	return fields
}

func (j *joiner) key(side int, line []byte) []byte {
	key := j.split(line).field(j.keyFields[side])
	if j.foldCase {
		return appendUpper(nil, key)
	}
	return key
}

func (j *joiner) run(pair *sortedPair) {
	for side, ok := pair.next(); ok; side, ok = pair.next() {
		if side == both {
			j.joinGroups(pair)
			continue
		}
		if j.shown[side] {
			var alone [2]record
			alone[side] = j.split(pair[side].line)
			j.write(alone)
		}
		compared := pair[0].ok && pair[1].ok
		if pair[side].advance(); compared {
			pair.watch()
		}
	}
}

// joinGroups pairs each line that has the current key with each such line of the other side.
func (j *joiner) joinGroups(pair *sortedPair) {
	key := bytes.Clone(pair[0].key)
	var rights []record
	for right := &pair[1]; right.ok && bytes.Equal(right.key, key); right.advance() {
		if j.shown[both] {
			rights = append(rights, j.split(bytes.Clone(right.line)))
		}
	}
	for left := &pair[0]; left.ok && bytes.Equal(left.key, key); left.advance() {
		fields := j.split(left.line)
		for _, right := range rights {
			j.write([2]record{fields, right})
		}
	}
}

// allColumns appends the key and then the other fields of each side.
func (j *joiner) allColumns(columns []joinColumn, sides [2]record) []joinColumn {
	columns = append(columns, joinColumn{side: both})
	for side, fields := range sides {
		for field := range fields {
			if field != j.keyFields[side] {
				columns = append(columns, joinColumn{side, field})
			}
		}
	}
	return columns
}

func (j *joiner) write(sides [2]record) {
	columns := j.columns
	if columns == nil {
		columns = j.allColumns(make([]joinColumn, 0, 32), sides)
	}
	for i, c := range columns {
		if i > 0 {
			j.out.Print(cmp.Or(j.separator, " "))
		}
		if c.side == both {
			if c.side = 0; sides[0] == nil {
				c.side = 1
			}
			c.field = j.keyFields[c.side]
		}
		if field := sides[c.side].field(c.field); len(field) > 0 {
			j.out.Bytes(field)
		} else {
			j.out.Print(j.filler)
		}
	}
	j.out.Byte(j.end)
}
