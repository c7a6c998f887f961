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
	"skillslate/sandbox/wasm/guest/regex"
)

var (
	errBadPattern = errors.New("invalid or unsupported pattern")
	errNoMatch    = errors.New("match not found")
	errOutOfRange = errors.New("line number out of range")
)

// A sectioner finds the lines at which csplit starts a new file.
type sectioner struct {
	p      *proc.Proc
	lines  [][]byte
	starts []int
	from   int // the first line that no pattern has looked at
}

func csplit(p *proc.Proc) error {
	opts, err := p.Parse("f|prefix: b|suffix-format: n|digits: s|q|quiet|silent z|elide-empty-files")
	if err = cmp.Or(err, opts.CheckOperands(2, math.MaxInt)); err != nil {
		return err
	}
	suffix, err := sectionSuffix(opts)
	if err != nil {
		return err
	}
	data, err := p.ReadInput(opts.Operands[0])
	if err != nil {
		return err
	}
	s := &sectioner{p: p, lines: slices.Collect(bytes.Lines(data)), starts: []int{0}}
	if err := s.applyAll(opts.Operands[1:]); err != nil {
		return err
	}
	number := 0
	for i, end := range append(s.starts[1:], len(s.lines)) {
		section := bytes.Join(s.lines[s.starts[i]:end], nil)
		if len(section) == 0 && opts.Has("z") {
			continue
		}
		name := opts.Value("f", "xx") + fmt.Sprintf(suffix, number)
		if err := p.WriteFile(name, section); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if number++; !opts.Has("s") {
			p.Stdout.Printf("%d\n", len(section))
		}
	}
	return nil
}

// sectionSuffix returns a format for package fmt that takes the number of a section.
func sectionSuffix(opts proc.Options) (string, error) {
	digits, err := opts.Int("n", 2, 1, 255)
	if err != nil {
		return "", err
	}
	format := opts.Value("b", "%0"+strconv.Itoa(digits)+"d")
	_, conversion, _ := strings.Cut(format, "%")
	if width, rest := cutDigits(conversion); len(width) > 4 || !strings.HasPrefix(rest, "d") || strings.Contains(rest, "%") {
		return "", fmt.Errorf("invalid or unsupported suffix format: ‘%s’", format)
	}
	return format, nil
}

func (s *sectioner) applyAll(patterns []string) error {
	for len(patterns) > 0 {
		pattern, times := patterns[0], 1
		if patterns = patterns[1:]; len(patterns) > 0 && strings.HasPrefix(patterns[0], "{") {
			count, closed := strings.CutSuffix(patterns[0][1:], "}")
			repeats, err := strconv.ParseUint(count, 10, 30)
			if !closed || err != nil && count != "*" {
				return fmt.Errorf("‘%s’: invalid repeat count", patterns[0])
			}
			if patterns, times = patterns[1:], int(repeats)+1; count == "*" {
				patterns, times = nil, math.MaxInt // it takes the rest of the input
			}
		}
		apply := s.atNumber
		if strings.HasPrefix(pattern, "/") {
			apply = s.atMatch
		}
		if err := apply(pattern, times); err != nil {
			return fmt.Errorf("‘%s’: %w", pattern, err)
		}
	}
	return nil
}

func (s *sectioner) cutBefore(line int) error {
	if line < s.starts[len(s.starts)-1] || line > len(s.lines) {
		return errOutOfRange
	}
	s.starts, s.from = append(s.starts, line), max(s.from, line)
	return nil
}

func (s *sectioner) atNumber(pattern string, times int) error {
	step, err := strconv.ParseUint(pattern, 10, 30)
	if err != nil || step == 0 {
		return errBadPattern
	}
	for i := 1; i <= times && err == nil; i++ {
		if i*int(step) > len(s.lines) {
			return errOutOfRange
		}
		err = s.cutBefore(i*int(step) - 1)
	}
	return err
}

func (s *sectioner) atMatch(pattern string, times int) error {
	end := strings.LastIndexByte(pattern, '/')
	offset, err := strconv.ParseInt(cmp.Or(pattern[end+1:], "0"), 10, 32)
	if end == 0 || err != nil {
		return errBadPattern
	}
	re, err := regex.Compile(pattern[1:end], regex.Locale(s.p.Getenv))
	for i := 0; i < times && err == nil; i++ {
		found := slices.IndexFunc(s.lines[s.from:], func(line []byte) bool {
			s.p.Checkpoint()
			return re.Match(bytes.TrimSuffix(line, []byte{'\n'}))
		})
		if found < 0 && times == math.MaxInt {
			break
		} else if found < 0 {
			return errNoMatch
		}
		line := s.from + found
		s.from = min(line+max(int(offset), 0)+1, len(s.lines))
		err = s.cutBefore(line + int(offset))
	}
	return err
}
