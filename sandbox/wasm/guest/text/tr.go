package text

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/cformat"
	"skillslate/sandbox/wasm/guest/proc"
)

type byteSet [256]bool

func setOf(members []byte) (set byteSet) {
	for _, c := range members {
		set[c] = true
	}
	return set
}

func bytesWhere(belongs func(c byte) bool) (members []byte) {
	for c := range 256 {
		if belongs(byte(c)) {
			members = append(members, byte(c))
		}
	}
	return members
}

// A translation deletes bytes, replaces the others and then squeezes runs.
type translation struct {
	deleted, squeezed byteSet
	replacement       [256]byte
}

func tr(p *proc.Proc) error {
	opts, err := p.Parse("+c|C|complement d|delete s|squeeze-repeats t|truncate-set1")
	if err != nil {
		return err
	}
	t, err := newTranslation(opts)
	if err != nil {
		return err
	}
	last := -1
	for chunk := range p.Stdin().Chunks() {
		kept := 0
		for _, c := range chunk {
			if to := t.replacement[c]; !t.deleted[c] && (int(to) != last || !t.squeezed[to]) {
				chunk[kept], last = to, int(to)
				kept++
			}
		}
		p.Stdout.Bytes(chunk[:kept])
		p.Checkpoint()
	}
	return p.Stdin().Err()
}

func newTranslation(opts proc.Options) (*translation, error) {
	deleting, squeezing := opts.Has("d"), opts.Has("s")
	least, most := 2, 2
	if deleting && !squeezing {
		least, most = 1, 1
	} else if squeezing && !deleting {
		least = 1
	}
	if err := opts.CheckOperands(least, most); err != nil {
		return nil, err
	}
	from, err := expandSet(opts.Operands[0], 0)
	if err != nil {
		return nil, err
	}
	if opts.Has("c") {
		listed := setOf(from)
		from = bytesWhere(func(c byte) bool { return !listed[c] })
	}
	to := from
	if len(opts.Operands) == 2 {
		if to, err = expandSet(opts.Operands[1], len(from)); err != nil {
			return nil, err
		}
	}
	t := &translation{}
	for c := range t.replacement {
		t.replacement[c] = byte(c)
	}
	if squeezing {
		t.squeezed = setOf(to)
	}
	if deleting {
		t.deleted = setOf(from)
		return t, nil
	}
	if opts.Has("t") {
		from = from[:min(len(from), len(to))]
	}
	if len(to) == 0 && len(from) > 0 {
		return nil, errors.New("when not truncating set1, string2 must be non-empty")
	}
	for i, c := range from {
		t.replacement[c] = to[min(i, len(to)-1)]
	}
	return t, nil
}

// expandSet lists the bytes that an operand of tr stands for. A [c*] fills it up to length.
func expandSet(spec string, length int) ([]byte, error) {
	var members, filler []byte
	fillAt := 0
	for spec != "" {
		if name, rest, ok := cutBracketed(spec, "[:", ":]"); ok {
			class := byteClass(name)
			if class == nil {
				return nil, fmt.Errorf("invalid character class ‘%s’", name)
			}
			members, spec = append(members, bytesWhere(class)...), rest
		} else if c, rest, ok := cutBracketed(spec, "[=", "=]"); ok && len(c) == 1 {
			members, spec = append(members, c[0]), rest
		} else if c, count, rest, ok := cutRepeat(spec); ok {
			if count == 0 {
				filler, fillAt = []byte{c}, len(members)
			}
			members, spec = append(members, bytes.Repeat([]byte{c}, count)...), rest
		} else {
			first, rest := cutEscaped(spec)
			last := first
			if len(rest) > 1 && rest[0] == '-' {
				last, rest = cutEscaped(rest[1:])
			}
			if last < first {
				return nil, fmt.Errorf("range-endpoints of '%c-%c' are in reverse collating sequence order", first, last)
			}
			for c := int(first); c <= int(last); c++ {
				members = append(members, byte(c))
			}
			spec = rest
		}
	}
	fill := bytes.Repeat(filler, max(length-len(members), 0))
	return bytes.Join([][]byte{members[:fillAt], members[fillAt:]}, fill), nil
}

func cutBracketed(spec, opening, closing string) (inside, rest string, ok bool) {
	if spec, ok = strings.CutPrefix(spec, opening); !ok {
		return "", "", false
	}
	return strings.Cut(spec, closing)
}

// cutRepeat reads [c*count], where no count gives zero.
func cutRepeat(spec string) (c byte, count int, rest string, ok bool) {
	if len(spec) < len("[c*]") || spec[0] != '[' {
		return 0, 0, "", false
	}
	c, rest = cutEscaped(spec[1:])
	digits, rest, ok := cutBracketed(rest, "*", "]")
	if digits == "" {
		return c, 0, rest, ok
	}
	n, err := strconv.ParseUint(digits, 0, 16)
	return c, int(n), rest, ok && err == nil
}

// cutEscaped reads one byte of a set, which may be written with a backslash.
func cutEscaped(spec string) (c byte, rest string) {
	if spec[0] != '\\' || len(spec) == 1 {
		return spec[0], spec[1:]
	}
	if n, length := cformat.LeadingNumber(spec[1:], 8, 3); n > math.MaxUint8 {
		return byte(n >> 3), spec[length:] // the third digit stands for itself
	} else if length > 0 {
		return byte(n), spec[1+length:]
	}
	if control, ok := cformat.Control(spec[1]); ok {
		return control, spec[2:]
	}
	return spec[1], spec[2:]
}

func byteClass(name string) func(c byte) bool {
	return map[string]func(c byte) bool{
		"alnum":  func(c byte) bool { return isLetter(c) || isDigit(c) },
		"alpha":  isLetter,
		"blank":  isBlank,
		"cntrl":  func(c byte) bool { return c < ' ' || c == 0x7f },
		"digit":  isDigit,
		"graph":  func(c byte) bool { return isPrint(c) && c != ' ' },
		"lower":  func(c byte) bool { return c-'a' < 26 },
		"print":  isPrint,
		"punct":  isPunct,
		"space":  isSpace,
		"upper":  func(c byte) bool { return c-'A' < 26 },
		"xdigit": func(c byte) bool { return isDigit(c) || toUpper(c)-'A' < 6 },
	}[name]
}
