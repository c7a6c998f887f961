package files

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/glob"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/text"
	"skillslate/sandbox/wasm/guest/walk"
)

const lsSpec = "l a|all A|almost-all 1 C x w|width: commas|m R|recursive t S X v U r|reverse sort: h|human-readable kibibytes|k " +
	"block-size: d|directory F|classify p i|inode s|size n|numeric-uid-gid g o G|no-group L|dereference H Q|quote-name " +
	"I|ignore: group-directories-first color:: time-style: full-time"

// A listed is a file that ls shows under its Name.
type listed struct {
	posix.Info
	path string
}

type lister struct {
	*proc.Proc
	opts         proc.Options
	long         bool
	width        int
	ignored      glob.Matcher
	order        func(a, b listed) int
	size, blocks func(int64) string
	stamp        func(time.Time) string
	started      bool
}

func ls(p *proc.Proc) error {
	l, err := newLister(p)
	if err != nil {
		return proc.WithStatus(2, err)
	}
	var files, dirs []listed
	for _, name := range operandsOrDot(l.opts) {
		switch info, err := l.describeOperand(name); {
		case err != nil:
			p.Warn(cannot("access", name, err))
		case info.IsDir() && !l.opts.Has("d"):
			dirs = append(dirs, listed{info, name})
		default:
			files = append(files, listed{info, name})
		}
	}
	l.sort(files)
	l.sort(dirs)
	l.show(files, dirs)
	l.started = len(files) > 0
	for _, dir := range dirs {
		l.listDir(dir, nil)
	}
	if p.Warned() {
		return proc.Exit(2)
	}
	return nil
}

func newLister(p *proc.Proc) (*lister, error) {
	opts, err := p.Parse(lsSpec)
	if err != nil {
		return nil, err
	}
	if opts.Has("color") && !slices.Contains([]string{"never", "no", "none", "auto", "tty"}, opts.Value("color", "")) {
		return nil, fmt.Errorf("unsupported argument ‘%s’ for ‘--color’", cmp.Or(opts.Value("color", ""), "always"))
	}
	l := &lister{Proc: p, opts: opts, long: opts.Has("l", "n", "g", "o", "full-time"), ignored: glob.Any(opts.Values("I"))}
	var errs [5]error
	l.size, errs[0] = sizeStyle(opts, 1)
	l.blocks, errs[1] = sizeStyle(opts, 1024)
	l.order, errs[2] = lsOrder(opts)
	if l.long {
		l.stamp, errs[3] = timeStyle(p, opts)
	}
	if l.width, err = strconv.Atoi(opts.Value("w", "80")); err != nil || l.width < 1 {
		errs[4] = fmt.Errorf("invalid line width: ‘%s’", opts.Value("w", ""))
	}
	return l, cmp.Or(errs[:]...)
}

func lsOrder(opts proc.Options) (func(a, b listed) int, error) {
	key := opts.Last("t", "S", "X", "v", "U", "sort")
	if key == "sort" {
		key = opts.Value("sort", "")
	}
	switch key {
	case "", "U", "none":
		return func(_, _ listed) int { return 0 }, nil
	case "t", "time":
		return func(a, b listed) int { return b.ModTime.Compare(a.ModTime) }, nil
	case "S", "size":
		return func(a, b listed) int { return cmp.Compare(b.Size, a.Size) }, nil
	case "X", "extension":
		return func(a, b listed) int { return cmp.Compare(path.Ext(a.Name), path.Ext(b.Name)) }, nil
	case "v", "version":
		return func(a, b listed) int {
			return bytes.Compare(text.AppendVersionKey(nil, []byte(a.Name)), text.AppendVersionKey(nil, []byte(b.Name)))
		}, nil
	}
	return nil, fmt.Errorf("invalid argument ‘%s’ for ‘--sort’", key)
}

func timeStyle(p *proc.Proc, opts proc.Options) (func(time.Time) string, error) {
	style := opts.Value("time-style", "locale")
	if opts.Last("time-style", "full-time") == "full-time" {
		style = "full-iso"
	}
	formats, ok := strings.CutPrefix(style, "+")
	if !ok {
		formats, ok = map[string]string{
			"locale": attr.OldFormat + "\n" + attr.RecentFormat,
			"iso":    "%F \n%m-%d %H:%M", "long-iso": "%F %H:%M", "full-iso": fullTime,
		}[style]
	}
	if !ok {
		return nil, fmt.Errorf("invalid argument ‘%s’ for ‘time style’", style)
	}
	old, recent, _ := strings.Cut(formats, "\n")
	zone, err := calendar.Zone(p.Getenv("TZ"))
	return func(t time.Time) string {
		if attr.IsRecent(t) {
			return calendar.Format(t.In(zone), cmp.Or(recent, old))
		}
		return calendar.Format(t.In(zone), old)
	}, err
}

// describeOperand follows a link to a folder, unless the listing would show that it is a link.
func (l *lister) describeOperand(name string) (posix.Info, error) {
	info, err := l.Stat(name)
	if !l.opts.Has("L", "H") && (!info.IsDir() || l.long || l.opts.Has("d", "F")) {
		info, err = l.Lstat(name)
	}
	info.Name = name
	return info, err
}

func (l *lister) sort(files []listed) {
	slices.SortFunc(files, func(a, b listed) int { return cmp.Or(l.order(a, b), cmp.Compare(a.Name, b.Name)) })
	if l.opts.Has("r") {
		slices.Reverse(files)
	}
	if l.opts.Has("group-directories-first") {
		rank := func(file listed) int {
			if file.IsDir() || file.IsLink() && isDir(l.Proc, file.path) {
				return 0
			}
			return 1
		}
		slices.SortStableFunc(files, func(a, b listed) int { return rank(a) - rank(b) })
	}
}

func (l *lister) listDir(dir listed, ancestors []uint64) {
	if slices.Contains(ancestors, dir.Inode) {
		l.Warnf("%s: not listing already-listed directory", dir.path)
		return
	}
	files, err := l.contents(dir.path)
	if err != nil {
		l.Warn(cannot("open directory", dir.path, err))
		return
	}
	if l.started {
		l.Stdout.Byte('\n')
	}
	if l.started = true; len(l.opts.Operands) > 1 || l.opts.Has("R") {
		l.Stdout.Print(l.quote(dir.path), ":\n")
	}
	if l.long || l.opts.Has("s") {
		var total int64
		for _, file := range files {
			total += attr.Usage(file.Info)
		}
		l.Stdout.Print("total ", l.blocks(total), "\n")
	}
	l.show(files, nil)
	for _, file := range files {
		if file.IsDir() && l.opts.Has("R") && !endsInDots(file.Name) {
			l.listDir(file, append(ancestors, dir.Inode))
		}
	}
}

func (l *lister) contents(dir string) ([]listed, error) {
	infos, err := l.ReadDir(dir)
	hidden, follow := l.opts.Last("a", "A"), l.opts.Has("L")
	if hidden == "a" {
		infos = append(infos, posix.Info{Name: "."}, posix.Info{Name: ".."})
	}
	files := make([]listed, 0, len(infos))
	for _, info := range infos {
		if hidden == "" && info.Name[0] == '.' || l.ignored(info.Name) {
			continue
		}
		file := listed{info, walk.Join(dir, info.Name)}
		if endsInDots(info.Name) || follow && info.IsLink() {
			if target, err := l.Stat(file.path); err == nil {
				file.Info, file.Name = target, info.Name
			}
		}
		files = append(files, file)
	}
	l.sort(files)
	return files, err
}
