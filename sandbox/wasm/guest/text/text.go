// Package text has the commands that select, order and lay out lines of text.
package text

import (
	"errors"
	"fmt"
	"strconv"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{
	"cat": cat, "column": column, "comm": comm, "csplit": csplit, "cut": cut, "envsubst": envsubst, "expand": expand,
	"fmt": fill, "fold": fold, "head": head, "join": join, "less": less, "more": more, "nl": nl, "numfmt": numfmt,
	"paste": paste, "rev": rev, "seq": seq, "shuf": shuf, "sort": sort, "split": split, "tac": tac, "tail": tail,
	"tee": tee, "tr": tr, "tsort": tsort, "unexpand": unexpand, "uniq": uniq, "wc": wc, "yes": yes,
}

// maxWidth bounds the widths that a command pads to.
const maxWidth = 1 << 16

// lineEnd is the byte that ends lines, for a command that has -z.
func lineEnd(opts proc.Options) byte {
	if opts.Has("z") {
		return 0
	}
	return '\n'
}

func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isSpace(c byte) bool  { return c == ' ' || c-'\t' < 5 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isPrint(c byte) bool  { return c >= ' ' && c <= '~' }
func isPunct(c byte) bool  { return isPrint(c) && c != ' ' && !isLetter(c) && !isDigit(c) }

func toUpper(c byte) byte {
	if c-'a' < 26 {
		return c - 'a' + 'A'
	}
	return c
}

// appendUpper appends text with its ASCII letters in upper case, which is all the folding that coreutils does.
func appendUpper(dst, text []byte) []byte {
	for _, c := range text {
		dst = append(dst, toUpper(c))
	}
	return dst
}

func skipBlanks(line []byte, at int) int {
	for at < len(line) && isBlank(line[at]) {
		at++
	}
	return at
}

// skipField passes blanks and then the word after them.
func skipField(line []byte, at int) int {
	for at = skipBlanks(line, at); at < len(line) && !isBlank(line[at]); {
		at++
	}
	return at
}

// cutDigits splits text after its leading digits.
func cutDigits[T string | []byte](text T) (digits, rest T) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

func writeLine(out *proc.Output, line []byte, end byte) {
	out.Bytes(line)
	out.Byte(end)
}

func writeRepeated(out *proc.Output, c byte, count int) {
	for range count {
		out.Byte(c)
	}
}

// writeNumber writes n at the right of a column.
func writeNumber(out *proc.Output, n int64, width int) {
	var buf [20]byte
	digits := strconv.AppendInt(buf[:0], n, 10)
	writeRepeated(out, ' ', width-len(digits))
	out.Bytes(digits)
}

// expandNumberFlag rewrites a first argument such as -5 to use the option that it is short for.
func expandNumberFlag(p *proc.Proc, option string) {
	if len(p.Args) > 1 && len(p.Args[1]) > 1 && p.Args[1][0] == '-' && isDigit(p.Args[1][1]) {
		p.Args = append([]string{p.Args[0], option, p.Args[1][1:]}, p.Args[2:]...)
	}
}

// openAnyInput opens a folder too, as Linux does, for the commands that print something before its read fails.
func openAnyInput(p *proc.Proc, name string) (*proc.File, error) {
	file, err := p.OpenInput(name)
	if errors.Is(err, posix.ErrIsDir) {
		return proc.NewFolder(), nil
	}
	return file, err
}

// writeTo runs write on a new file, or on standard output if there is no name.
func writeTo(p *proc.Proc, name string, write func(out *proc.Output)) error {
	if name == "" {
		write(p.Stdout)
		return nil
	}
	file, err := p.Create(name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer file.Close()
	out := p.NewOutput(file)
	write(out)
	out.Flush()
	return nil
}
