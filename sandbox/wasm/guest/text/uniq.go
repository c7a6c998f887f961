package text

import (
	"bytes"
	"errors"
	"math"

	"skillslate/sandbox/wasm/guest/proc"
)

// A uniqFilter says which part of a line uniq compares, and what it prints of each run of equal lines.
type uniqFilter struct {
	skipFields, skipChars, checkChars          int
	foldCase, counted, singles, repeats, whole bool
	end                                        byte
}

func uniq(p *proc.Proc) error {
	opts, err := p.Parse("c|count d|repeated D|all-repeated u|unique i|ignore-case f|skip-fields: s|skip-chars: w|check-chars: z|zero-terminated")
	if err != nil {
		return err
	}
	u := uniqFilter{
		foldCase: opts.Has("i"), counted: opts.Has("c"), end: lineEnd(opts),
		singles: !opts.Has("d", "D"), repeats: !opts.Has("u"), whole: opts.Has("D"),
	}
	if u.counted && u.whole {
		return errors.New("printing all duplicated lines and repeat counts is meaningless")
	}
	var errs [3]error
	u.skipFields, errs[0] = opts.Int("f", 0, 0, math.MaxInt32)
	u.skipChars, errs[1] = opts.Int("s", 0, 0, math.MaxInt32)
	u.checkChars, errs[2] = opts.Int("w", math.MaxInt32, 0, math.MaxInt32)
	if err := errors.Join(append(errs[:], opts.CheckOperands(0, 2))...); err != nil {
		return err
	}
	names, output := opts.Files(), ""
	if len(names) == 2 && names[1] != "-" {
		output = names[1]
	}
	for _, file := range p.Inputs(names[:1]) {
		err = writeTo(p, output, func(out *proc.Output) { u.run(out, file) })
	}
	return err
}

func (u *uniqFilter) key(line []byte) []byte {
	at := 0
	for n := 0; n < u.skipFields && at < len(line); n++ {
		at = skipField(line, at)
	}
	line = line[min(at+u.skipChars, len(line)):]
	return line[:min(u.checkChars, len(line))]
}

func (u *uniqFilter) run(out *proc.Output, file *proc.File) {
	var held, heldKey, folded []byte
	var count int64
	finishRun := func() {
		if count == 1 && u.singles || count > 1 && u.repeats {
			if u.counted {
				writeNumber(out, count, 7)
				out.Byte(' ')
			}
			writeLine(out, held, u.end)
		}
	}
	for line := range file.Lines(u.end) {
		key := u.key(line)
		if u.foldCase {
			folded = appendUpper(folded[:0], key)
			key = folded
		}
		if count == 0 || !bytes.Equal(key, heldKey) {
			finishRun()
			held, heldKey, count = append(held[:0], line...), append(heldKey[:0], key...), 0
		} else if u.whole {
			writeLine(out, held, u.end)
			held = append(held[:0], line...)
		}
		count++
	}
	finishRun()
}
