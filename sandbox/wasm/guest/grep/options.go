package grep

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/glob"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/regex"
)

const spec = "e|regexp: f|file: i|y|ignore-case n|line-number v|invert-match c|count o|only-matching q|quiet|silent " +
	"E|extended-regexp F|fixed-strings G|basic-regexp P|perl-regexp r|recursive R|dereference-recursive " +
	"w|word-regexp x|line-regexp l|files-with-matches L|files-without-match H|with-filename h|no-filename " +
	"s|no-messages m|max-count: A|after-context: B|before-context: C|context: a|text I binary-files: U|binary " +
	"z|null-data Z|null b|byte-offset d|directories: include: exclude: exclude-dir: color|colour:: label: " +
	"no-ignore-case line-buffered group-separator: no-group-separator 0 1 2 3 4 5 6 7 8 9"

// What is printed of a file.
type report int

const (
	reportLines report = iota
	reportCount
	reportIfMatched
	reportIfUnmatched
	reportNothing
)

type settings struct {
	re            *regex.Regexp
	report        report
	limit         int
	before, after int
	groupMark     string // the line between groups, if any
	binaryFiles   string
	directories   string
	label         string
	eol           byte
	files         []fileRule
	excludeDir    glob.Matcher

	invert, onlyMatching, lineNumbers, byteOffsets, nullAfterName bool
	silent, followLinks, lineBuffered, singleBytes                bool
}

// A fileRule is one --include or --exclude.
type fileRule struct {
	matches glob.Matcher
	include bool
}

func newSettings(opts proc.Options) (settings, error) {
	s := settings{
		limit: math.MaxInt, binaryFiles: "binary", directories: "read", eol: '\n',
		label:  opts.Value("label", "(standard input)"),
		invert: opts.Has("v"), onlyMatching: opts.Has("o"), lineNumbers: opts.Has("n"), byteOffsets: opts.Has("b"),
		nullAfterName: opts.Has("Z"), silent: opts.Has("s"), followLinks: opts.Has("R"),
		lineBuffered: opts.Has("line-buffered"),
	}
	var excludedDirs []string
	for _, option := range opts.List {
		if option.Name == "exclude-dir" {
			excludedDirs = append(excludedDirs, strings.TrimRight(option.Value, "/"))
		} else if !s.apply(option) {
			return s, fmt.Errorf("invalid argument '%s' for option '%s'", option.Value, option.Name)
		}
	}
	s.excludeDir = glob.Any(excludedDirs)
	switch {
	case opts.Has("q"):
		s.report = reportNothing
	case opts.Last("l", "L") == "l":
		s.report = reportIfMatched
	case opts.Has("L"):
		s.report = reportIfUnmatched
	case opts.Has("c"):
		s.report = reportCount
	}
	return s, s.setContext(opts)
}

// apply reports whether the option's argument is valid.
func (s *settings) apply(option proc.Option) bool {
	switch value := option.Value; option.Name {
	case "z":
		s.eol = 0
	case "a":
		s.binaryFiles = "text"
	case "I":
		s.binaryFiles = "without-match"
	case "binary-files":
		s.binaryFiles = value
		return value == "binary" || value == "text" || value == "without-match"
	case "r", "R":
		s.directories = "recurse"
	case "d":
		s.directories = value
		return value == "read" || value == "skip" || value == "recurse"
	case "include", "exclude":
		s.files = append(s.files, fileRule{glob.Compile(value), option.Name == "include"})
	case "color":
		return value == "" || value == "never" || value == "auto"
	case "m":
		limit, err := strconv.Atoi(value)
		if limit >= 0 {
			s.limit = limit
		}
		return err == nil
	}
	return true
}

func (s *settings) setContext(opts proc.Options) (err error) {
	digits := ""
	for _, option := range opts.List {
		if option.Name[0] <= '9' {
			digits += option.Name
		}
	}
	if s.report != reportLines || digits == "" && !opts.Has("A", "B", "C") {
		return nil
	}
	both := opts.Value("C", "0"+digits)
	if s.before, err = contextLength(opts.Value("B", both)); err != nil {
		return err
	}
	if !opts.Has("no-group-separator") {
		s.groupMark = opts.Value("group-separator", "--") + "\n"
	}
	s.after, err = contextLength(opts.Value("A", both))
	return err
}

func contextLength(value string) (int, error) {
	lines, err := strconv.Atoi(value)
	if err != nil || lines < 0 {
		return 0, fmt.Errorf("%s: invalid context length argument", value)
	}
	return lines, nil
}

// takePatterns returns the patterns, which are the first operand unless options give them.
func takePatterns(p *proc.Proc, opts *proc.Options) ([]string, error) {
	lists := opts.Values("e")
	for _, name := range opts.Values("f") {
		data, err := p.ReadInput(name)
		if err != nil {
			return nil, err
		}
		if len(data) > 0 {
			lists = append(lists, strings.TrimSuffix(string(data), "\n"))
		}
	}
	if !opts.Has("e", "f") {
		if len(opts.Operands) == 0 {
			return nil, errors.New("usage: grep [OPTION]... PATTERNS [FILE]")
		}
		lists, opts.Operands = opts.Operands[:1], opts.Operands[1:]
	}
	if len(lists) == 0 {
		return nil, nil
	}
	return strings.Split(strings.Join(lists, "\n"), "\n"), nil
}

func patternFlags(opts proc.Options) (flags regex.Flags, err error) {
	syntax := ""
	for _, option := range opts.List {
		switch option.Name {
		case "E", "F", "G", "P":
			if syntax != "" && syntax != option.Name {
				return 0, errors.New("conflicting matchers specified")
			}
			syntax = option.Name
		case "i":
			flags |= regex.IgnoreCase
		case "no-ignore-case":
			flags &^= regex.IgnoreCase
		case "w":
			flags |= regex.WholeWord
		case "x":
			flags |= regex.WholeText
		}
	}
	return flags | map[string]regex.Flags{"E": regex.Extended, "F": regex.Fixed, "P": regex.Perl}[syntax], nil
}
