package find

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/glob"
	"skillslate/sandbox/wasm/guest/regex"
	"skillslate/sandbox/wasm/guest/walk"
)

var errBadArgument = errors.New("invalid argument")

// builders has the primaries that take one argument. A file's one time stands for all three.
var builders = map[string]func(s *search, name, arg string) (test, error){
	"-maxdepth": (*search).setDepth, "-mindepth": (*search).setDepth, "-regextype": (*search).setSyntax,
	"-name": (*search).matchGlob, "-path": (*search).matchGlob, "-wholename": (*search).matchGlob,
	"-iname": (*search).matchGlob, "-ipath": (*search).matchGlob, "-iwholename": (*search).matchGlob,
	"-lname": (*search).matchGlob, "-ilname": (*search).matchGlob,
	"-regex": (*search).matchRegex, "-iregex": (*search).matchRegex,
	"-type": (*search).matchType, "-xtype": (*search).matchType,
	"-size": (*search).matchSize, "-perm": (*search).matchMode,
	"-mtime": (*search).matchAge, "-atime": (*search).matchAge, "-ctime": (*search).matchAge,
	"-mmin": (*search).matchAge, "-amin": (*search).matchAge, "-cmin": (*search).matchAge,
	"-newer": (*search).matchFile, "-anewer": (*search).matchFile, "-cnewer": (*search).matchFile,
	"-samefile": (*search).matchFile,
	"-newermt":  (*search).matchDate, "-newerat": (*search).matchDate, "-newerct": (*search).matchDate,
	"-links": (*search).matchNumber, "-inum": (*search).matchNumber,
	"-uid": (*search).matchNumber, "-gid": (*search).matchNumber,
	"-user": (*search).matchOwner, "-group": (*search).matchOwner,
	"-printf": (*search).printf,
}

// plainPrimary returns the primary without arguments that has that name, or nil.
func (s *search) plainPrimary(name string) test {
	switch name {
	case "-true":
		return always
	case "-false", "-nouser", "-nogroup":
		return never
	case "-empty":
		return s.isEmpty
	case "-readable", "-writable":
		return func(e *walk.Entry) bool { _, err := s.Stat(e.Path); return err == nil }
	case "-executable":
		return func(e *walk.Entry) bool { info, _ := s.Stat(e.Path); return info.IsDir() || info.Mode&0o111 != 0 }
	case "-prune":
		s.prunes = true
		return func(*walk.Entry) bool { s.pruned = true; return true }
	case "-quit":
		return func(*walk.Entry) bool { s.quit = true; return true }
	}
	return s.plainAction(name)
}

func (s *search) isEmpty(e *walk.Entry) bool {
	if !e.IsDir() {
		return e.Mode.IsRegular() && e.Size == 0
	}
	children, err := s.ReadDir(e.Path)
	return err == nil && len(children) == 0
}

func (s *search) matchGlob(name, arg string) (test, error) {
	compile := glob.Compile
	subject, fold := strings.CutPrefix(name[1:], "i")
	if fold {
		compile = glob.CompileFold
	}
	switch match := compile(arg); subject {
	case "name":
		return func(e *walk.Entry) bool { return match(e.Name) }, nil
	case "lname":
		return func(e *walk.Entry) bool { return e.IsLink() && match(s.target(e)) }, nil
	default:
		return func(e *walk.Entry) bool { return match(e.Path) }, nil
	}
}

// target returns "" for what is not a link.
func (s *search) target(e *walk.Entry) string {
	target, _ := s.Readlink(e.Path)
	return target
}

func (s *search) matchRegex(name, arg string) (test, error) {
	flags := s.syntax | regex.WholeText
	if name == "-iregex" {
		flags |= regex.IgnoreCase
	}
	if s.emacsSyntax {
		arg = fromEmacs(arg)
	}
	re, err := regex.Compile(arg, flags)
	return func(e *walk.Entry) bool { return re.Match([]byte(e.Path)) }, err
}

// fromEmacs rewrites a pattern in POSIX basic syntax. In find's default one + and ? are operators and braces never are.
func fromEmacs(pattern string) string {
	var out strings.Builder
	for pattern != "" {
		length := 1
		switch c := pattern[0]; {
		case c == '+' || c == '?':
			out.WriteByte('\\')
		case c == '\\' && len(pattern) > 1 && strings.IndexByte("+?{}", pattern[1]) >= 0:
			pattern = pattern[1:]
		case c == '\\':
			length = min(2, len(pattern))
		case c == '[':
			first := min(len(pattern), 1+len(pattern)-len(strings.TrimPrefix(pattern[1:], "^")))
			length = first + 1 + strings.IndexByte(pattern[first:], ']')
		}
		out.WriteString(pattern[:length])
		pattern = pattern[length:]
	}
	return out.String()
}

func (s *search) matchType(name, arg string) (test, error) {
	for letter := range strings.SplitSeq(arg, ",") {
		if len(letter) != 1 || !strings.ContainsAny(letter, "fdlcbps") {
			return nil, errBadArgument
		}
	}
	return func(e *walk.Entry) bool {
		mode := e.Mode
		if name == "-xtype" {
			mode = s.otherMode(e)
		}
		return strings.IndexByte(arg, attr.Type(mode)) >= 0
	}, nil
}

// otherMode follows a link that the walk does not, and the reverse.
func (s *search) otherMode(e *walk.Entry) fs.FileMode {
	describe := s.Stat
	if s.links == walk.FollowAll {
		describe = s.Lstat
	}
	if info, err := describe(e.Path); err == nil {
		return info.Mode
	}
	return e.Mode
}

// cutSign splits +N, -N or N into what [cmp.Compare] must give against N, and N.
func cutSign(arg string) (order int, number string) {
	if number, ok := strings.CutPrefix(arg, "+"); ok {
		return 1, number
	}
	if number, ok := strings.CutPrefix(arg, "-"); ok {
		return -1, number
	}
	return 0, arg
}

func compareNumber(arg string, measure func(*walk.Entry) int64) (test, error) {
	order, number := cutSign(arg)
	bound, err := strconv.ParseUint(number, 10, 63)
	if err != nil {
		return nil, errBadArgument
	}
	return func(e *walk.Entry) bool { return cmp.Compare(measure(e), int64(bound)) == order }, nil
}

func (s *search) matchNumber(name, arg string) (test, error) {
	return compareNumber(arg, func(e *walk.Entry) int64 {
		switch name {
		case "-links":
			return int64(e.Links)
		case "-inum":
			return int64(e.Inode)
		}
		return 0
	})
}

func (s *search) matchSize(_, arg string) (test, error) {
	suffix := strings.TrimLeft(arg, "+-0123456789")
	unit, ok := map[string]int64{"": 512, "b": 512, "c": 1, "w": 2, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}[suffix]
	if !ok {
		return nil, errBadArgument
	}
	return compareNumber(strings.TrimSuffix(arg, suffix), func(e *walk.Entry) int64 { return attr.CeilDiv(e.Size, unit) })
}

func (s *search) matchAge(name, arg string) (test, error) {
	order, number := cutSign(arg)
	bound, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return nil, errBadArgument
	}
	// N days is the day after that age, but N minutes is the minute before it.
	unit, from, to := 24*time.Hour, bound, bound+1
	if strings.HasSuffix(name, "min") {
		unit, from, to = time.Minute, bound-1, bound
	}
	now := s.now
	return func(e *walk.Entry) bool {
		switch age := float64(now.Sub(e.ModTime)) / float64(unit); order {
		case -1:
			return age < bound
		case 1:
			return age > to
		default:
			return from <= age && age < to
		}
	}, nil
}

func newerThan(when time.Time) test { return func(e *walk.Entry) bool { return e.ModTime.After(when) } }

func (s *search) matchFile(name, arg string) (test, error) {
	describe := s.Stat
	if s.links == walk.FollowNone {
		describe = s.Lstat
	}
	other, err := describe(arg)
	if err != nil {
		return nil, fmt.Errorf("‘%s’: %w", arg, err)
	}
	if name == "-samefile" {
		return func(e *walk.Entry) bool { return attr.Same(e.Info, other) }, nil
	}
	return newerThan(other.ModTime), nil
}

func (s *search) matchDate(_, arg string) (test, error) {
	when, err := calendar.Parse(arg, time.Now().In(s.now.Location()))
	return newerThan(when), cmp.Or(s.zoneErr, err)
}

func (s *search) matchOwner(name, arg string) (test, error) {
	if !attr.IsOwner(arg) {
		return nil, fmt.Errorf("‘%s’ is not the name of a known %s", arg, name[1:])
	}
	return always, nil
}

func (s *search) matchMode(_, arg string) (test, error) {
	mode, all := strings.CutPrefix(arg, "-")
	mode, some := strings.CutPrefix(mode, "/")
	change, err := attr.ParseChange(mode)
	if err != nil || strings.HasPrefix(arg, "+") && strings.Trim(arg, "+01234567") == "" {
		return nil, errBadArgument
	}
	return func(e *walk.Entry) bool {
		switch want := change.Apply(e.Mode.Type(), 0); {
		case all:
			return e.Mode&want == want
		case some:
			return attr.Octal(e.Mode&want) != 0 || attr.Octal(want) == 0
		default:
			return e.Mode == want
		}
	}, nil
}
