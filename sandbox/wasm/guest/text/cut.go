package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// A span is the positions from start up to but not including end, counted from zero.
type span struct{ start, end int }

// parseSpans reads a list such as 1,3-5,7- into spans that are in order and do not overlap.
func parseSpans(list string) ([]span, error) {
	var spans []span
	for item := range strings.SplitSeq(strings.ReplaceAll(list, " ", ","), ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(cmp.Or(from, "1"), 10, 31)
		last, lastErr := strconv.ParseUint(cmp.Or(to, strconv.Itoa(math.MaxInt32)), 10, 31)
		switch {
		case firstErr != nil || lastErr != nil || from+to == "":
			return nil, fmt.Errorf("invalid field value ‘%s’", item)
		case first == 0:
			return nil, errors.New("fields are numbered from 1")
		case last < first:
			return nil, errors.New("invalid decreasing range")
		}
		spans = append(spans, span{int(first) - 1, int(last)})
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	merged := spans[:1]
	for _, s := range spans[1:] {
		if last := &merged[len(merged)-1]; s.start < last.end {
			last.end = max(last.end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged, nil
}

func complement(spans []span) []span {
	var gaps []span
	start := 0
	for _, s := range append(spans, span{start: math.MaxInt32}) {
		if start < s.start {
			gaps = append(gaps, span{start, s.start})
		}
		start = s.end
	}
	return gaps
}

func cut(p *proc.Proc) error {
	opts, err := p.Parse("b|bytes|c|characters: f|fields: d|delimiter: s|only-delimited n complement output-delimiter: z|zero-terminated")
	if err != nil {
		return err
	}
	lists, byField := append(opts.Values("b"), opts.Values("f")...), opts.Has("f")
	delimiter := cmp.Or(opts.Value("d", "\t"), "\x00")
	switch {
	case len(lists) == 0:
		return errors.New("you must specify a list of bytes, characters, or fields")
	case len(lists) > 1:
		return errors.New("only one list may be specified")
	case len(delimiter) > 1:
		return errors.New("the delimiter must be a single character")
	case !byField && opts.Has("d", "s"):
		return errors.New("an input delimiter may be specified only when operating on fields")
	}
	spans, err := parseSpans(lists[0])
	if err != nil {
		return err
	}
	if opts.Has("complement") {
		spans = complement(spans)
	}
	joint := ""
	if byField || opts.Has("output-delimiter") {
		joint = cmp.Or(opts.Value("output-delimiter", delimiter), "\x00")
	}
	end, onlyDelimited := lineEnd(opts), opts.Has("s")
	for _, file := range p.Inputs(opts.Operands) {
		lines := file.Lines(end)
		if byField && delimiter[0] == end {
			lines = asOneLine(file, end)
		}
		for line := range lines {
			switch {
			case !byField:
				cutBytes(p.Stdout, line, spans, joint)
			case bytes.IndexByte(line, delimiter[0]) >= 0:
				cutFields(p.Stdout, line, spans, delimiter[0], joint)
			case onlyDelimited:
				continue
			default:
				p.Stdout.Bytes(line)
			}
			p.Stdout.Byte(end)
		}
	}
	return nil
}

// asOneLine yields all of file at once, for when its lines are the fields.
func asOneLine(file *proc.File, end byte) func(func([]byte, bool) bool) {
	return func(yield func([]byte, bool) bool) {
		if data := appendRest(nil, file); len(data) > 0 {
			yield(bytes.CutSuffix(data, []byte{end}))
		}
	}
}

func cutBytes(out *proc.Output, line []byte, spans []span, joint string) {
	for i, s := range spans {
		if s.start >= len(line) {
			return
		}
		if i > 0 {
			out.Print(joint)
		}
		out.Bytes(line[s.start:min(s.end, len(line))])
	}
}

func cutFields(out *proc.Output, line []byte, spans []span, delimiter byte, joint string) {
	gap := ""
	for field, start := 0, 0; len(spans) > 0 && start <= len(line); field++ {
		end := indexFrom(line, start, delimiter)
		if field >= spans[0].start {
			out.Print(gap)
			out.Bytes(line[start:end])
			gap = joint
		}
		if field+1 == spans[0].end {
			spans = spans[1:]
		}
		start = end + 1
	}
}

// indexFrom returns the position of the next c, or the end of the line.
func indexFrom(line []byte, at int, c byte) int {
	for at < len(line) && line[at] != c {
		at++
	}
	return at
}

func covers(spans []span, position int) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.start <= position && position < s.end })
}
