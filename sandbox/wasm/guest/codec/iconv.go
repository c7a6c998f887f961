package codec

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"skillslate/sandbox/wasm/guest/proc"
)

// invalid is what a charset decodes bytes to that are no character.
const invalid rune = -1

// A charset converts one character at a time, so that a fault has an exact position.
type charset interface {
	decode(data []byte) (r rune, size int)
	encode(dst []byte, r rune) (result []byte, ok bool)
}

type utf8Charset struct{}

func (utf8Charset) decode(data []byte) (rune, int) {
	if r, size := utf8.DecodeRune(data); r != utf8.RuneError || size > 1 {
		return r, size
	}
	return invalid, 1
}

func (utf8Charset) encode(dst []byte, r rune) ([]byte, bool) { return utf8.AppendRune(dst, r), true }

// A byteCharset has the first characters of Unicode, up to limit.
type byteCharset struct{ limit rune }

func (c byteCharset) decode(data []byte) (rune, int) {
	if rune(data[0]) > c.limit {
		return invalid, 1
	}
	return rune(data[0]), 1
}

func (c byteCharset) encode(dst []byte, r rune) ([]byte, bool) {
	if r > c.limit {
		return dst, false
	}
	return append(dst, byte(r)), true
}

type codePage struct{ *charmap.Charmap }

func (c codePage) decode(data []byte) (rune, int) {
	if r := c.DecodeByte(data[0]); r != utf8.RuneError {
		return r, 1
	}
	return invalid, 1
}

func (c codePage) encode(dst []byte, r rune) ([]byte, bool) {
	if b, ok := c.EncodeRune(r); ok {
		return append(dst, b), true
	}
	return dst, false
}

type utf16Charset struct {
	order interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
}

func (c utf16Charset) decode(data []byte) (rune, int) {
	if len(data) < 2 {
		return invalid, 1
	}
	first := rune(c.order.Uint16(data))
	if !utf16.IsSurrogate(first) {
		return first, 2
	}
	if len(data) >= 4 {
		if r := utf16.DecodeRune(first, rune(c.order.Uint16(data[2:]))); r != utf8.RuneError {
			return r, 4
		}
	}
	return invalid, 2
}

func (c utf16Charset) encode(dst []byte, r rune) ([]byte, bool) {
	for _, unit := range utf16.AppendRune(make([]uint16, 0, 2), r) {
		dst = c.order.AppendUint16(dst, unit)
	}
	return dst, true
}

// lookupCharset also reports whether text in the charset starts with a byte order mark.
func lookupCharset(name string) (set charset, marked bool) {
	name, _, _ = strings.Cut(strings.ToUpper(name), "/")
	switch strings.NewReplacer("-", "", "_", "").Replace(name) {
	case "UTF8", "":
		return utf8Charset{}, false
	case "ASCII", "USASCII":
		return byteCharset{unicode.MaxASCII}, false
	case "LATIN1", "ISO88591", "L1":
		return byteCharset{unicode.MaxLatin1}, false
	case "LATIN9", "ISO885915":
		return codePage{charmap.ISO8859_15}, false
	case "CP1252", "WINDOWS1252":
		return codePage{charmap.Windows1252}, false
	case "UTF16":
		return utf16Charset{binary.LittleEndian}, true
	case "UTF16LE":
		return utf16Charset{binary.LittleEndian}, false
	case "UTF16BE":
		return utf16Charset{binary.BigEndian}, false
	}
	return nil, false
}

type converter struct {
	from, to                charset
	fromMarked, toMarked    bool
	skipFaults, approximate bool
}

func iconv(p *proc.Proc) error {
	opts, err := p.Parse("f|from-code: t|to-code: c o|output: s|silent")
	if err != nil {
		return err
	}
	from, to := opts.Value("f", "UTF-8"), opts.Value("t", "UTF-8")
	c := converter{
		skipFaults:  opts.Has("c") || strings.Contains(strings.ToUpper(to), "/IGNORE"),
		approximate: strings.Contains(strings.ToUpper(to), "/TRANSLIT"),
	}
	c.from, c.fromMarked = lookupCharset(from)
	c.to, c.toMarked = lookupCharset(to)
	if c.from == nil || c.to == nil {
		return fmt.Errorf("conversion from `%s' to `%s' is not supported", from, to)
	}
	var converted []byte
	for _, name := range opts.Files() {
		data, readErr := p.ReadInput(name)
		if readErr != nil {
			p.Warn(readErr)
		} else if converted, err = c.convert(converted, data); err != nil {
			break
		}
	}
	if name := opts.Value("o", "-"); name != "-" {
		return cmp.Or(p.WriteFile(name, converted), err)
	}
	p.Stdout.Bytes(converted)
	return err
}

func (c converter) convert(dst, data []byte) ([]byte, error) {
	const mark = 0xfeff
	if len(data) == 0 {
		return dst, nil
	}
	if c.toMarked {
		dst, _ = c.to.encode(dst, mark)
	}
	at := 0
	if c.fromMarked {
		for _, set := range []charset{utf16Charset{binary.LittleEndian}, utf16Charset{binary.BigEndian}} {
			if r, size := set.decode(data); r == mark {
				c.from, at = set, size
			}
		}
	}
	for at < len(data) {
		r, size := c.from.decode(data[at:])
		ok := r != invalid
		if ok {
			if dst, ok = c.to.encode(dst, r); !ok && c.approximate {
				dst, ok = append(dst, transliterate(r)...), true
			}
		}
		if !ok && !c.skipFaults {
			return dst, fmt.Errorf("illegal input sequence at position %d", at)
		}
		at += size
	}
	return dst, nil
}

// transliterate spells r in ASCII, or as a question mark.
func transliterate(r rune) string {
	const spellings = ` ßss æae ÆAE œoe ŒOE øo ØO łl ŁL đd ĐD ðd ÐD þth ÞTH ıi ‘' ’' “" ”" „,, «<< »>> ‐- –- —-- −- •o ×x €EUR £GBP ©(C) ®(R) ™(TM) →-> ←<- µu `
	if _, rest, ok := strings.Cut(spellings, " "+string(r)); ok {
		spelling, _, _ := strings.Cut(rest, " ")
		return spelling
	}
	var spelling []byte
	for _, part := range norm.NFKD.String(string(r)) {
		if part <= unicode.MaxASCII {
			spelling = append(spelling, byte(part))
		} else if !unicode.Is(unicode.Mn, part) {
			return "?"
		}
	}
	return string(spelling)
}
