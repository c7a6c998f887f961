package diff

import (
	"slices"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// binaryProbe is how far into a file a NUL makes it binary.
const binaryProbe = 4096

// A document is a file's contents.
type document struct {
	file
	label string // given in place of its name and time
	data  string
	lines []string // with their newlines
}

func (d *differ) load(f file, ordinal int) (*document, error) {
	doc := &document{file: f}
	if labels := d.opts.Values("L"); ordinal < len(labels) {
		doc.label = labels[ordinal]
	}
	if f.missing {
		return doc, nil
	}
	data, err := d.p.ReadInput(f.path)
	doc.data = string(data)
	return doc, err
}

func (doc *document) name() string {
	if doc.label != "" {
		return doc.label
	}
	return doc.path
}

func (doc *document) binary() bool {
	return strings.IndexByte(doc.data[:min(len(doc.data), binaryProbe)], 0) >= 0
}

// files compares two files, and prints banner before any lines.
func (d *differ) files(fileA, fileB file, banner string) error {
	a, err := d.load(fileA, 0)
	if err != nil {
		return err
	}
	b, err := d.load(fileB, 1)
	if err != nil {
		return err
	}
	brief, binary := d.opts.Has("q"), !d.opts.Has("a") && (a.binary() || b.binary())
	differ := a.data != b.data
	exact := d.ignored == nil && !d.opts.Has("w", "b", "Z", "i", "strip-trailing-cr")
	if showsAll := d.opts.Has("y", oldFormat, newFormat, unchangedFormat) && !brief; !binary && (showsAll || differ && (!brief || !exact)) {
		out := &printer{Output: d.p.Stdout, differ: d, a: a, b: b}
		changes := d.changes(a, b)
		differ = slices.ContainsFunc(changes, out.counts)
		if showsAll || differ && !brief {
			out.Print(banner)
			d.format(out, changes)
		}
	}
	switch {
	case !differ && d.opts.Has("s"):
		d.p.Stdout.Printf("Files %s and %s are identical\n", a.name(), b.name())
	case !differ:
	case brief:
		d.report("Files %s and %s differ\n", a.name(), b.name())
	case binary:
		d.report("Binary files %s and %s differ\n", a.name(), b.name())
	default:
		d.differ = true
	}
	return nil
}

func (d *differ) changes(a, b *document) []change {
	classes, key := map[string]int{}, keyFunc(d.opts)
	classify := func(doc *document) []int {
		if d.opts.Has("strip-trailing-cr") {
			doc.data = strings.ReplaceAll(doc.data, "\r\n", "\n")
		}
		doc.lines = slices.Collect(strings.Lines(doc.data))
		numbers := make([]int, len(doc.lines))
		for i, line := range doc.lines {
			line = key(line)
			class, known := classes[line]
			if !known {
				class = len(classes)
				classes[line] = class
			}
			numbers[i] = class
		}
		return numbers
	}
	linesA, linesB := classify(a), classify(b)
	return findChanges(linesA, linesB, len(classes), d.context, d.p.Checkpoint)
}

// keyFunc returns what reduces a line to the part that the options compare.
func keyFunc(opts proc.Options) func(string) string {
	const spaces = " \t\n\v\f\r"
	isSpace := func(r rune) bool { return strings.ContainsRune(spaces, r) }
	key := func(line string) string { return line }
	switch {
	case opts.Has("w"):
		key = func(line string) string { return strings.Join(strings.FieldsFunc(line, isSpace), "") }
	case opts.Has("b"): // the dot keeps indented lines apart from the rest
		key = func(line string) string { return strings.Join(strings.FieldsFunc("."+line, isSpace), " ") }
	case opts.Has("Z"):
		key = func(line string) string { return strings.TrimRight(line, spaces) }
	}
	if !opts.Has("i") {
		return key
	}
	return func(line string) string { return lowerASCII(key(line)) }
}

func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}
