package archive

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/glob"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

// The statuses of unzip.
const (
	unzipWarning   = 1
	unzipBadMember = 2
	unzipNoArchive = 9
	unzipBadUsage  = 10
	unzipNoMatch   = 11
)

type unzipper struct {
	unpacker
	opts      proc.Options
	log       *proc.Output
	overwrite string // "o" for always, "n" for never, or "" to ask
	status    int
}

func unzip(p *proc.Proc) error {
	opts, err := parseZip(p, "l t p o n q j d: x: Z 1", "x")
	if err == nil && opts.Has("Z") != opts.Has("1") {
		err = errors.New("-Z is supported only as -Z1")
	}
	if err != nil {
		return proc.WithStatus(unzipBadUsage, err)
	}
	name := opts.Operands[0]
	if info, err := p.Stat(name); err != nil || info.IsDir() {
		name += ".zip"
	}
	u := &unzipper{unpacker: unpacker{pump: newPump(p)}, opts: opts, log: p.Stdout, overwrite: opts.Last("o", "n")}
	if opts.Has("q", "p", "Z") {
		u.log = p.NewOutput(io.Discard)
	}
	archive, err := openZip(p, name)
	if !errors.Is(err, fs.ErrNotExist) {
		u.log.Print("Archive:  ", name, "\n")
	}
	if err != nil {
		return proc.WithStatus(unzipNoArchive, fmt.Errorf("cannot find or open %s: %w", opts.Operands[0], err))
	}
	switch files := u.choose(archive.File); {
	case opts.Has("Z"):
		for _, file := range files {
			p.Stdout.Print(file.Name, "\n")
		}
	case opts.Has("l"):
		if err := u.list(files); err != nil {
			return proc.WithStatus(unzipBadUsage, err)
		}
	case opts.Has("t"):
		u.each(files, u.test)
		u.summarize(name, len(files))
	case opts.Has("p"):
		u.each(files, func(_ *zip.File, contents io.Reader) error { return u.copy(p.Stdout, contents) })
	default:
		u.each(files, u.extract)
		u.finish()
	}
	return proc.Exit(u.status)
}

func (u *unzipper) choose(files []*zip.File) []*zip.File {
	patterns := u.opts.Operands[1:]
	for _, pattern := range patterns {
		match := glob.Compile(pattern)
		if !slices.ContainsFunc(files, func(file *zip.File) bool { return match(file.Name) }) {
			if u.status = unzipNoMatch; !u.opts.Has("l") {
				u.Eprintf("caution: filename not matched:  %s\n", pattern)
			}
		}
	}
	wanted, excluded := glob.Any(patterns), glob.Any(u.opts.Values("x"))
	return slices.DeleteFunc(files, func(file *zip.File) bool {
		return len(patterns) > 0 && !wanted(file.Name) || excluded(file.Name)
	})
}

func (u *unzipper) list(files []*zip.File) error {
	zone, err := calendar.Zone(u.Getenv("TZ"))
	if err != nil {
		return err
	}
	framed := len(u.opts.Values("q")) < 2
	if framed {
		u.Stdout.Print("  Length      Date    Time    Name\n---------  ---------- -----   ----\n")
	}
	var total uint64
	for _, file := range files {
		u.Stdout.Printf("%9d  %s   %s\n", file.UncompressedSize64, calendar.Format(file.Modified.In(zone), "%F %R"), file.Name)
		total += file.UncompressedSize64
	}
	if framed {
		u.Stdout.Printf("---------                     -------\n%9d                     %s\n", total, countFiles(len(files)))
	}
	return nil
}

func countFiles(n int) string {
	if n == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", n)
}

func (u *unzipper) each(files []*zip.File, use func(*zip.File, io.Reader) error) {
	const encrypted = 1
	for _, file := range files {
		contents, err := file.Open()
		if file.Flags&encrypted != 0 {
			err = errors.New("encryption is not supported")
		}
		if err == nil {
			err = errors.Join(use(file, contents), contents.Close())
		}
		if err != nil {
			u.Warnf("%s: %w", file.Name, err)
			u.status = max(u.status, unzipBadMember)
		}
	}
}

func (u *unzipper) test(file *zip.File, contents io.Reader) error {
	err := u.copy(io.Discard, contents)
	if err == nil {
		u.log.Printf("    testing: %-22s   OK\n", file.Name)
	}
	return err
}

func (u *unzipper) summarize(archive string, tested int) {
	switch {
	case len(u.opts.Values("q")) > 1:
	case u.status != 0:
		u.Stdout.Print("At least one error was detected in ", archive, ".\n")
	case len(u.opts.Operands) > 1 || u.opts.Has("x"):
		u.Stdout.Print("No errors detected in ", archive, " for the ", countFiles(tested), " tested.\n")
	default:
		u.Stdout.Print("No errors detected in compressed data of ", archive, ".\n")
	}
}

func (u *unzipper) extract(file *zip.File, contents io.Reader) error {
	m := member{path: u.destination(file.Name), mode: u.mode(file), modTime: file.Modified}
	_, err := u.Lstat(m.path)
	switch exists := err == nil; {
	case m.mode.IsDir() && (exists || u.opts.Has("j")), exists && !u.mayReplace(m.path):
		return nil
	case m.mode.IsDir():
		u.log.Print("   creating: ", m.path, "\n")
	case m.mode&fs.ModeSymlink != 0:
		target, err := io.ReadAll(io.LimitReader(contents, int64(len(u.buf))))
		if err != nil {
			return err
		}
		m.target = string(target)
		u.log.Printf("    linking: %-22s  -> %s \n", m.path, target)
	case file.Method == zip.Store:
		u.log.Printf(" extracting: %-22s  \n", m.path)
	default:
		u.log.Printf("  inflating: %-22s  \n", m.path)
	}
	return u.unpack(m, contents)
}

func (u *unzipper) mode(file *zip.File) fs.FileMode {
	mode := file.Mode() &^ (fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
	if file.CreatorVersion>>8 == unixOS {
		return mode
	}
	if mode.IsDir() {
		mode |= fs.ModePerm
	}
	return mode &^ u.Umask
}

// destination keeps a member inside the folder that it is unpacked in.
func (u *unzipper) destination(name string) string {
	if climbs(name) || path.IsAbs(name) {
		u.Eprintf("warning:  skipped \"../\" or a leading \"/\" in %s\n", name)
		u.status = max(u.status, unzipWarning)
		parts := slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == ".." })
		name = strings.TrimLeft(strings.Join(parts, "/"), "/")
	}
	if u.opts.Has("j") {
		name = walk.Base(name)
	}
	return walk.Join(u.opts.Value("d", ""), name)
}

func (u *unzipper) mayReplace(name string) bool {
	if u.overwrite == "" {
		u.Eprintf("replace %s? [y]es, [n]o, [A]ll, [N]one: ", name)
		switch answer, _, ok := u.Stdin().ReadLine('\n'); {
		case !ok:
			u.Eprintf(" NULL\n(EOF or read error, treating as \"[N]one\" ...)\n")
			u.overwrite, u.status = "n", max(u.status, unzipWarning)
		case string(answer) == "A":
			u.overwrite = "o"
		case string(answer) == "N":
			u.overwrite = "n"
		default:
			return strings.HasPrefix(string(answer), "y")
		}
	}
	return u.overwrite == "o"
}
