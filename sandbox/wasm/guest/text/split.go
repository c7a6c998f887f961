package text

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/units"
)

// A pieceCutter returns the length of the next piece, which starts rest, or false after the last one.
type pieceCutter func(rest []byte, index int) (length int, ok bool)

func split(p *proc.Proc) error {
	expandNumberFlag(p, "-l")
	opts, err := p.Parse("l|lines: b|bytes: C|line-bytes: n|number: a|suffix-length: d numeric-suffixes:: additional-suffix: e|elide-empty-files verbose")
	if err != nil {
		return err
	}
	names, err := newPieceNames(opts)
	if err != nil {
		return err
	}
	data, err := p.ReadInput(opts.Files()[0])
	if err != nil {
		return err
	}
	cutter, count, err := newPieceCutter(opts, len(data))
	if err != nil {
		return err
	}
	names.fit(count)
	for index := 0; ; index++ {
		p.Checkpoint()
		length, ok := cutter(data, index)
		if !ok {
			return nil
		}
		if length == 0 && opts.Has("e") {
			continue
		}
		name, err := names.next()
		if err != nil {
			return err
		}
		if opts.Has("verbose") {
			p.Stdout.Print("creating file '", name, "'\n")
		}
		if err := p.WriteFile(name, data[:length]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		data = data[length:]
	}
}

// newPieceCutter also returns the count of pieces, if that is what was asked for.
func newPieceCutter(opts proc.Options, total int) (cutter pieceCutter, count int, err error) {
	mode := opts.Last("l", "b", "C", "n")
	for _, other := range []string{"l", "b", "C", "n"} {
		if other != mode && opts.Has(other) {
			return nil, 0, errors.New("cannot split in more than one way")
		}
	}
	text, wholeLines := strings.CutPrefix(opts.Value(mode, "1000"), "l/")
	amount, ok := units.ParseSize(text)
	if !ok || amount == 0 || wholeLines && mode != "n" {
		return nil, 0, fmt.Errorf("invalid or unsupported amount: ‘%s’", opts.Value(mode, ""))
	}
	size := int(min(amount, math.MaxInt32))
	if mode == "n" {
		return evenCutter(total, size, wholeLines), size, nil
	}
	return func(rest []byte, _ int) (int, bool) {
		length := min(size, len(rest))
		switch mode {
		case "b":
		case "C":
			if end := bytes.LastIndexByte(rest[:length], '\n'); end >= 0 && size <= len(rest) {
				length = end + 1
			}
		default:
			length = 0
			for n := 0; n < size && length < len(rest); n++ {
				length = endOfLine(rest, length)
			}
		}
		return length, length > 0
	}, 0, nil
}

func endOfLine(data []byte, at int) int { return min(indexFrom(data, at, '\n')+1, len(data)) }

func evenCutter(total, count int, wholeLines bool) pieceCutter {
	return func(rest []byte, index int) (int, bool) {
		if index >= count-1 {
			return len(rest), index < count
		}
		length := max(min((index+1)*max(total/count, 1), total)-(total-len(rest)), 0)
		if wholeLines && length > 0 {
			length = endOfLine(rest, length-1)
		}
		return length, true
	}
}

// pieceNames counts through the names of split's files.
type pieceNames struct {
	prefix, alphabet, extension string
	width, number               int
	widens                      bool // xyz is followed by xzaaa, which keeps the names in order without end
}

func newPieceNames(opts proc.Options) (*pieceNames, error) {
	if err := opts.CheckOperands(0, 2); err != nil {
		return nil, err
	}
	n := &pieceNames{prefix: "x", alphabet: "abcdefghijklmnopqrstuvwxyz", extension: opts.Value("additional-suffix", "")}
	if len(opts.Operands) == 2 {
		n.prefix = opts.Operands[1]
	}
	if opts.Has("d", "numeric-suffixes") {
		n.alphabet = "0123456789"
	}
	start := opts.Value("numeric-suffixes", "")
	n.widens = start == "" && !opts.Has("a")
	first, err := strconv.ParseUint("0"+start, 10, 31)
	if err != nil {
		return nil, fmt.Errorf("‘%s’: invalid start value for numerical suffix", start)
	}
	n.number = int(first)
	n.width, err = opts.Int("a", 2, 1, 255)
	return n, err
}

// fit makes room for count names, if it is known.
func (n *pieceNames) fit(count int) {
	if count > 0 && n.widens {
		n.width, n.widens = max(n.width, len(strconv.FormatInt(int64(count-1), len(n.alphabet)))), false
	}
}

func (n *pieceNames) next() (string, error) {
	suffix, rest := make([]byte, n.width), n.number
	for i := n.width - 1; i >= 0; i-- {
		suffix[i], rest = n.alphabet[rest%len(n.alphabet)], rest/len(n.alphabet)
	}
	if rest > 0 {
		return "", errors.New("output file suffixes exhausted")
	}
	if last := n.alphabet[len(n.alphabet)-1:]; n.widens && suffix[0] == last[0] {
		n.prefix, n.width, n.number = n.prefix+last, n.width+1, 0
		return n.next()
	}
	n.number++
	return n.prefix + string(suffix) + n.extension, nil
}
