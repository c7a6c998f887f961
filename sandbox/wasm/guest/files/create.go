package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

func mkdir(p *proc.Proc) error {
	opts, err := parse(p, "p|parents m|mode: v|verbose")
	if err != nil {
		return err
	}
	change, err := attr.ParseChange(opts.Value("m", "777"))
	if err != nil {
		return err
	}
	return forEach(p, opts.Operands, func(name string) error {
		made := func(dir string) {
			if opts.Has("v") {
				p.Stdout.Print("mkdir: created directory '", dir, "'\n")
			}
			if opts.Has("m") && dir == name {
				warn(p, cannot("set permissions of", dir, p.Chmod(dir, change.Apply(fs.ModeDir|0o777, p.Umask))))
			}
		}
		if opts.Has("p") {
			return makeParents(p, name, made)
		}
		return makeDir(p, name, made)
	})
}

func makeDir(p *proc.Proc, name string, made func(dir string)) error {
	if err := p.Mkdir(name, 0o777); err != nil {
		return fmt.Errorf("cannot create directory ‘%s’: %w", name, err)
	}
	made(name)
	return nil
}

// makeParents makes a folder and the parents that it lacks, and tells of each.
func makeParents(p *proc.Proc, name string, made func(dir string)) error {
	if _, err := p.Stat(walk.Dir(name)); errors.Is(err, posix.ErrNotExist) && walk.Dir(name) != name {
		if err := makeParents(p, walk.Dir(name), made); err != nil {
			return err
		}
	}
	if isDir(p, name) {
		return nil
	}
	return makeDir(p, name, made)
}

func createEmpty(p *proc.Proc, name string, flags posix.Flags, perm fs.FileMode) error {
	file, err := p.OpenFile(name, posix.Write|posix.Create|flags, perm)
	if err == nil {
		file.Close()
	}
	return err
}

func touch(p *proc.Proc) error {
	opts, err := parse(p, "a m c|no-create d|date: r|reference: t: f h|no-dereference")
	if err != nil {
		return err
	}
	when, err := touchTime(p, opts)
	if err != nil {
		return err
	}
	return forEach(p, opts.Operands, func(name string) error {
		if link, err := p.Lstat(name); opts.Has("h") && (err != nil || link.IsLink()) {
			return cannot("touch", name, cmp.Or(err, errors.New("the time of a symbolic link cannot be set")))
		}
		info, err := p.Stat(name)
		if errors.Is(err, posix.ErrNotExist) {
			if opts.Has("c") {
				return nil
			}
			err = createEmpty(p, name, 0, 0o666)
		}
		if err == nil && info.Mode&fs.ModeDevice == 0 && (opts.Has("m") || !opts.Has("a")) {
			err = p.Chtime(name, when)
		}
		return cannot("touch", name, err)
	})
}

func touchTime(p *proc.Proc, opts proc.Options) (time.Time, error) {
	when := time.Now()
	if opts.Has("r") {
		info, err := p.Stat(opts.Value("r", ""))
		if err != nil {
			return when, cannot("stat", opts.Value("r", ""), err)
		}
		when = info.ModTime
	}
	if !opts.Has("d", "t") {
		return when, nil
	}
	zone, err := calendar.Zone(p.Getenv("TZ"))
	if err != nil {
		return when, err
	}
	if opts.Has("t") {
		when, err = parseStamp(opts.Value("t", ""), when.In(zone))
	} else {
		when, err = calendar.Parse(opts.Value("d", ""), when.In(zone))
	}
	if err == nil && !time.Unix(0, when.UnixNano()).Equal(when) {
		err = errors.New("a file's time must be between the years 1678 and 2262")
	}
	return when, err
}

// parseStamp reads [[CC]YY]MMDDhhmm[.ss].
func parseStamp(stamp string, now time.Time) (time.Time, error) {
	const layout = "200601021504"
	minutes, seconds, _ := strings.Cut(stamp, ".")
	if len(minutes) == len("MMDDhhmm") {
		minutes = itoa(now.Year()) + minutes
	}
	if len(minutes) == len(layout) || len(minutes) == len(layout[2:]) {
		when, err := time.ParseInLocation(layout[len(layout)-len(minutes):]+"05", minutes+cmp.Or(seconds, "00"), now.Location())
		if err == nil {
			return when, nil
		}
	}
	return now, fmt.Errorf("invalid date format ‘%s’", stamp)
}

func mktemp(p *proc.Proc) error {
	opts, err := p.Parse("d|directory u|dry-run q|quiet p: tmpdir:: t suffix:")
	if err != nil {
		return err
	}
	template, dir := "tmp.XXXXXXXXXX", ""
	if len(opts.Operands) > 1 {
		return errors.New("too many templates")
	} else if len(opts.Operands) == 1 {
		template = opts.Operands[0]
	}
	if len(opts.Operands) == 0 || opts.Has("p", "tmpdir", "t") {
		dir = cmp.Or(opts.Value("p", ""), opts.Value("tmpdir", ""), p.Getenv("TMPDIR"), "/tmp")
	}
	end := strings.LastIndexByte(template, 'X') + 1
	prefix, suffix := strings.TrimRight(template[:end], "X"), template[end:]+opts.Value("suffix", "")
	if end-len(prefix) < 3 {
		return fmt.Errorf("too few X's in template ‘%s’", template)
	}
	for {
		p.Checkpoint()
		name := walk.Join(dir, prefix+randomName(end-len(prefix))+suffix)
		switch err := claim(p, name, opts); {
		case err == nil:
			p.Stdout.Print(name, "\n")
			return nil
		case errors.Is(err, posix.ErrExist):
		case opts.Has("q"):
			return proc.Exit(1)
		default:
			return fmt.Errorf("failed to create file via template ‘%s’: %w", walk.Join(dir, template), err)
		}
	}
}

func claim(p *proc.Proc, name string, opts proc.Options) error {
	if _, err := p.Lstat(name); err == nil {
		return posix.ErrExist
	}
	switch {
	case opts.Has("u"):
		return nil
	case opts.Has("d"):
		return p.Mkdir(name, 0o700)
	}
	return createEmpty(p, name, posix.Exclusive, 0o600)
}

func randomName(length int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	name := make([]byte, length)
	for i := range name {
		name[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(name)
}

func truncate(p *proc.Proc) error {
	opts, err := parse(p, "s|size: c|no-create r|reference:")
	if err != nil {
		return err
	}
	if !opts.Has("s", "r") {
		return errors.New("you must specify either ‘--size’ or ‘--reference’")
	}
	resize, err := parseResize(opts.Value("s", "+0"))
	if err != nil {
		return err
	}
	flags := posix.Write | posix.Create
	if opts.Has("c") {
		flags = posix.Write
	}
	return forEach(p, opts.Operands, func(name string) error {
		file, err := p.OpenDescriptor(name, flags, 0o666)
		if errors.Is(err, posix.ErrNotExist) && opts.Has("c") {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot open '%s' for writing: %w", name, err)
		}
		defer file.Close()
		base, err := p.Stat(opts.Value("r", name))
		if err != nil {
			return cannot("stat", opts.Value("r", name), err)
		}
		return cannot("truncate", name, file.Truncate(resize(base.Size)))
	})
}

// parseResize reads a size, which a leading +, -, < or > makes relative to the old one.
func parseResize(text string) (func(old int64) int64, error) {
	operator := ""
	if strings.IndexAny(text, "+-<>") == 0 {
		operator, text = text[:1], text[1:]
	}
	size, err := parseSize(text)
	return func(old int64) int64 {
		switch operator {
		case "+":
			return old + size
		case "-":
			return max(old-size, 0)
		case "<":
			return min(old, size)
		case ">":
			return max(old, size)
		}
		return size
	}, err
}
