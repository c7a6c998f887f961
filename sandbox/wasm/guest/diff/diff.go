// Package diff is GNU diff and cmp.
package diff

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/cformat"
	"skillslate/sandbox/wasm/guest/glob"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/regex"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{
	"diff": func(p *proc.Proc) error { return proc.WithStatus(statusTrouble, diff(p)) },
	"cmp":  func(p *proc.Proc) error { return proc.WithStatus(statusTrouble, compareBytes(p)) },
}

const statusTrouble = 2

const spec = "u U: unified:: c C: context:: q|brief s|report-identical-files r|recursive N|new-file a|text " +
	"w|ignore-all-space b|ignore-space-change Z|ignore-trailing-space B|ignore-blank-lines i|ignore-case " +
	"I|ignore-matching-lines: strip-trailing-cr x|exclude: L|label: y|side-by-side W|width: " +
	"suppress-common-lines normal d|minimal color:: old-line-format: new-line-format: unchanged-line-format:"

// A differ is one run of diff.
type differ struct {
	p        *proc.Proc
	opts     proc.Options
	format   func(*printer, []change)
	context  int
	width    int
	zone     *time.Location
	excluded glob.Matcher
	ignored  *regex.Regexp // lines whose changes do not count, if any
	differ   bool
}

func diff(p *proc.Proc) error {
	opts, err := p.Parse(spec)
	if err != nil {
		return err
	}
	if err := opts.CheckOperands(2, 2); err != nil {
		return err
	}
	d := &differ{p: p, opts: opts, format: (*printer).normal, width: 130, excluded: glob.Any(opts.Values("x"))}
	if err := d.configure(); err != nil {
		return err
	}
	if err := d.operands(opts.Operands[0], opts.Operands[1]); err != nil {
		return err
	}
	switch {
	case p.Warned():
		return proc.Exit(statusTrouble)
	case d.differ:
		return proc.Exit(1)
	}
	return nil
}

func (d *differ) configure() (err error) {
	d.context = -1
	for _, option := range d.opts.List {
		valid := true
		switch option.Name {
		case "u", "U", "unified":
			d.format, valid = (*printer).unified, d.setContext(option.Value)
		case "c", "C", "context":
			d.format, valid = (*printer).copied, d.setContext(option.Value)
		case "y":
			d.format = (*printer).sideBySide
		case oldFormat, newFormat, unchangedFormat:
			d.format, valid = (*printer).merged, isLineFormat(option.Value)
		case "W":
			d.width, err = strconv.Atoi(option.Value)
			valid = err == nil && d.width > 0 && d.width < 1<<16
		case "color":
			valid = option.Value == "" || option.Value == "never" || option.Value == "auto"
		}
		if !valid {
			return fmt.Errorf("invalid argument '%s' for option '%s'", option.Value, option.Name)
		}
	}
	if d.context >= 0 { // only the formats with context show times
		if d.zone, err = calendar.Zone(d.p.Getenv("TZ")); err != nil {
			return err
		}
	}
	d.context = max(d.context, 0)
	patterns := d.opts.Values("I")
	if d.opts.Has("B") && d.opts.Has("w", "b", "Z") {
		patterns = append(patterns, `^\s*$`)
	} else if d.opts.Has("B") {
		patterns = append(patterns, "^$")
	}
	if patterns != nil {
		d.ignored, err = regex.CompileAny(patterns, regex.Locale(d.p.Getenv))
	}
	return err
}

func (d *differ) setContext(value string) bool {
	if value == "" {
		value = "3"
	}
	lines, err := strconv.ParseUint(value, 10, 31)
	d.context = max(d.context, int(lines))
	return err == nil
}

// A file is one side of a comparison.
type file struct {
	posix.Info
	path    string
	missing bool // and taken to be empty
}

func (d *differ) stat(name string) (file, error) {
	if name == "-" {
		return file{Info: posix.Info{ModTime: time.Now()}, path: name}, nil
	}
	info, err := d.p.Stat(name)
	if errors.Is(err, fs.ErrNotExist) && d.opts.Has("N") {
		return file{Info: posix.Info{ModTime: time.Unix(0, 0)}, path: name, missing: true}, nil
	} else if err != nil {
		return file{}, fmt.Errorf("%s: %w", name, err)
	}
	return file{Info: info, path: name}, nil
}

func (d *differ) statBoth(nameA, nameB string) (a, b file, ok bool) {
	a, errA := d.stat(nameA)
	b, errB := d.stat(nameB)
	if a.missing && b.missing {
		errA, errB = fmt.Errorf("%s: %w", nameA, posix.ErrNotExist), fmt.Errorf("%s: %w", nameB, posix.ErrNotExist)
	}
	for _, err := range []error{errA, errB} {
		if err != nil {
			d.p.Warn(err)
		}
	}
	return a, b, errA == nil && errB == nil
}

func inFolder(dir, name string) string { return strings.TrimRight(dir, "/") + "/" + name }

func (d *differ) operands(nameA, nameB string) error {
	a, b, ok := d.statBoth(nameA, nameB)
	switch {
	case !ok:
		return nil
	case bothFolders(a, b):
		return d.folders(a, b)
	case a.IsDir():
		a, b, ok = d.statBoth(inFolder(nameA, path.Base(nameB)), nameB)
	case b.IsDir():
		a, b, ok = d.statBoth(nameA, inFolder(nameB, path.Base(nameA)))
	}
	if !ok {
		return nil
	}
	return d.files(a, b, "")
}

func bothFolders(a, b file) bool { return (a.IsDir() || a.missing) && (b.IsDir() || b.missing) }

func (d *differ) list(dir file) (names []string, err error) {
	if dir.missing {
		return nil, nil
	}
	entries, err := d.p.ReadDir(dir.path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir.path, err)
	}
	for _, entry := range entries {
		if !d.excluded(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names, nil
}

func (d *differ) folders(a, b file) error {
	namesA, errA := d.list(a)
	namesB, errB := d.list(b)
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(namesA, namesB)))) {
		_, inA := slices.BinarySearch(namesA, name)
		_, inB := slices.BinarySearch(namesB, name)
		switch {
		case inA && inB || d.opts.Has("N"):
			if err := d.entries(inFolder(a.path, name), inFolder(b.path, name)); err != nil {
				return err
			}
		case inA:
			d.report("Only in %s: %s\n", a.path, name)
		default:
			d.report("Only in %s: %s\n", b.path, name)
		}
	}
	return nil
}

func (d *differ) entries(nameA, nameB string) error {
	switch a, b, ok := d.statBoth(nameA, nameB); {
	case !ok:
	case bothFolders(a, b) && d.opts.Has("r"):
		return d.folders(a, b)
	case bothFolders(a, b):
		d.p.Stdout.Printf("Common subdirectories: %s and %s\n", nameA, nameB)
	case a.IsDir() || b.IsDir():
		d.report("File %s is a %s while file %s is a %s\n", nameA, a.kind(), nameB, b.kind())
	default:
		return d.files(a, b, d.banner(nameA, nameB))
	}
	return nil
}

func (f file) kind() string {
	switch {
	case f.IsDir():
		return "directory"
	case f.Size == 0:
		return "regular empty file"
	}
	return "regular file"
}

// banner is the command line that introduces each pair of files within folders.
func (d *differ) banner(nameA, nameB string) string {
	words, operands := []string{"diff"}, d.opts.Operands
	for _, arg := range d.p.Args[1:] {
		if len(operands) > 0 && arg == operands[0] {
			operands = operands[1:]
		} else {
			words = append(words, cformat.ShellWord(arg))
		}
	}
	return strings.Join(append(words, quoteName(nameA), quoteName(nameB)), " ") + "\n"
}

// quoteName spells an awkward name as a C string.
func quoteName(name string) string {
	var quoted []byte
	for _, c := range []byte(name) {
		if i := strings.IndexByte("\t\n\"\\", c); i >= 0 {
			quoted = append(quoted, '\\', `tn"\`[i])
		} else if c < ' ' || c > '~' {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	if len(quoted) == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + string(quoted) + `"`
}

func (d *differ) report(format string, args ...any) {
	d.differ = true
	d.p.Stdout.Printf(format, args...)
}
