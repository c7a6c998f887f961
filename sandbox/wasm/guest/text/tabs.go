package text

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// tabStops are columns in ascending order. One alone is the distance between stops.
type tabStops []int

func parseTabStops(opts proc.Options) (tabStops, error) {
	var stops tabStops
	for item := range strings.SplitSeq(strings.ReplaceAll(opts.Value("t", "8"), " ", ","), ",") {
		stop, err := strconv.ParseUint(item, 10, 16)
		if err != nil || stop == 0 || stops != nil && int(stop) <= stops[len(stops)-1] {
			return nil, fmt.Errorf("tab sizes must be ascending positive numbers: ‘%s’", item)
		}
		stops = append(stops, int(stop))
	}
	return stops, nil
}

func (t tabStops) after(column int) int {
	if len(t) == 1 {
		return column + t[0] - column%t[0]
	}
	if i, _ := slices.BinarySearch(t, column+1); i < len(t) {
		return t[i]
	}
	return column + 1
}

func expand(p *proc.Proc) error {
	expandNumberFlag(p, "-t")
	opts, err := p.Parse("i|initial t|tabs:")
	if err != nil {
		return err
	}
	stops, err := parseTabStops(opts)
	if err != nil {
		return err
	}
	onlyIndent := opts.Has("i")
	rewriteLines(p, opts.Operands, func(line []byte) {
		limit := len(line)
		if onlyIndent {
			limit = skipBlanks(line, 0)
		}
		for column := 0; ; {
			tab := bytes.IndexByte(line[:limit], '\t')
			if tab < 0 {
				break
			}
			stop := stops.after(column + tab)
			p.Stdout.Bytes(line[:tab])
			writeRepeated(p.Stdout, ' ', stop-column-tab)
			line, limit, column = line[tab+1:], limit-tab-1, stop
		}
		p.Stdout.Bytes(line)
	})
	return nil
}

func unexpand(p *proc.Proc) error {
	opts, err := p.Parse("a|all first-only t|tabs:")
	if err != nil {
		return err
	}
	stops, err := parseTabStops(opts)
	if err != nil {
		return err
	} else if len(stops) > 1 {
		return errors.New("a list of tab stops is not supported")
	}
	all := opts.Has("a", "t") && !opts.Has("first-only")
	rewriteLines(p, opts.Operands, func(line []byte) {
		for at, column := 0, 0; at < len(line); {
			blanks := skipBlanks(line, at)
			column = stops.writeBlanks(p.Stdout, line[at:blanks], column)
			if at = skipField(line, at); !all {
				at = len(line)
			}
			p.Stdout.Bytes(line[blanks:at])
			column += at - blanks
		}
	})
	return nil
}

// writeBlanks writes blanks that start at column with as many tabs as fit, and returns the column after them.
func (t tabStops) writeBlanks(out *proc.Output, blanks []byte, column int) (end int) {
	end = column
	for _, c := range blanks {
		if c == '\t' {
			end = t.after(end)
		} else {
			end++
		}
	}
	if isLoneSpace := string(blanks) == " " && column > 0; !isLoneSpace {
		for ; t.after(column) <= end; column = t.after(column) {
			out.Byte('\t')
		}
	}
	writeRepeated(out, ' ', end-column)
	return end
}
