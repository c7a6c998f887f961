package find

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

const placeholder = "{}"

// plainAction returns the action without arguments that has that name, or nil.
func (s *search) plainAction(name string) (action test) {
	switch name {
	case "-print":
		action = s.print("\n")
	case "-print0":
		action = s.print("\x00")
	case "-ls":
		action = s.list
	case "-delete":
		action, s.deletes = s.remove, true
	}
	s.hasAction = s.hasAction || action != nil
	return action
}

func (s *search) print(end string) test {
	return func(e *walk.Entry) bool {
		s.Stdout.Print(e.Path, end)
		return true
	}
}

func (s *search) list(e *walk.Entry) bool {
	stamp := attr.OldFormat
	if attr.IsRecent(e.ModTime) {
		stamp = attr.RecentFormat
	}
	s.Stdout.Printf("%9d %6d %s %3d %-8s %-8s %8d %s %s", e.Inode, attr.Usage(e.Info)>>10, attr.Symbolic(e.Mode),
		e.Links, attr.Owner, attr.Owner, e.Size, calendar.Format(e.ModTime.In(s.now.Location()), stamp), e.Path)
	if e.IsLink() {
		s.Stdout.Print(" -> ", s.target(e))
	}
	s.Stdout.Byte('\n')
	return true
}

func (s *search) remove(e *walk.Entry) bool {
	if e.Path == "." {
		return true
	}
	var err error = posix.ErrInvalid
	if e.Name != "." && e.Name != ".." {
		err = s.Remove(e.Path)
	}
	if err != nil {
		s.Warnf("cannot delete ‘%s’: %w", e.Path, err)
	}
	return err == nil
}

func (s *search) printf(_, format string) (test, error) {
	fields, formatErr := attr.ParseLayout(format, true, "pfhPHdsbkmMyYlniugUGtac", "TAC")
	s.hasAction = true
	var line []byte
	return func(e *walk.Entry) bool {
		line = line[:0]
		for _, field := range fields {
			switch line = append(line, field.Text...); field.Name {
			case "":
			case "d":
				line = field.Spec.AppendInt(line, int64(e.Depth))
			case "m":
				field.Spec.Verb = 'o'
				line = field.Spec.AppendInt(line, int64(attr.Octal(e.Mode)))
			default:
				line = field.Spec.AppendString(line, s.directive(field.Name, e))
			}
		}
		s.Stdout.Bytes(line)
		return true
	}, cmp.Or(formatErr, s.zoneErr)
}

func (s *search) directive(name string, e *walk.Entry) string {
	switch name[0] {
	case 'p':
		return e.Path
	case 'f':
		if e.Name != "/" && strings.HasSuffix(e.Path, "/") {
			return e.Name + "/"
		}
		return e.Name
	case 'h':
		return strings.TrimSuffix(walk.Dir(e.Path), "/")
	case 'P':
		return e.Below()
	case 'H':
		for e.Parent != nil {
			e = e.Parent
		}
		return e.Path
	case 's':
		return strconv.FormatInt(e.Size, 10)
	case 'b':
		return strconv.FormatInt(attr.Usage(e.Info)/attr.SectorSize, 10)
	case 'k':
		return strconv.FormatInt(attr.Usage(e.Info)>>10, 10)
	case 'M':
		return attr.Symbolic(e.Mode)
	case 'y':
		return string(attr.Type(e.Mode))
	case 'Y':
		if info, err := s.Stat(e.Path); err == nil {
			return string(attr.Type(info.Mode))
		}
		return "N"
	case 'l':
		return s.target(e)
	case 'n':
		return strconv.Itoa(e.Links)
	case 'i':
		return strconv.FormatUint(e.Inode, 10)
	case 'u', 'g':
		return attr.Owner
	case 'U', 'G':
		return "0"
	}
	return calendar.Format(e.ModTime.In(s.now.Location()), cmp.Or(preciseTimes[name[1:]], "%"+name[1:]))
}

// preciseTimes has the forms of %t and %T in which find shows ten decimals.
var preciseTimes = map[string]string{
	"": "%a %b %e %T.%N0 %Y", "@": "%s.%N0", "+": "%F+%T.%N0", "S": "%S.%N0", "T": "%T.%N0", "X": "%T.%N0",
}

func (s *search) parseExec(name string) (test, error) {
	end := 0
	for end < len(s.args) && s.args[end] != ";" && (end == 0 || s.args[end] != "+" || !hasPlaceholder(s.args[end-1])) {
		end++
	}
	if end == 0 || end == len(s.args) {
		return nil, fmt.Errorf("missing argument to `%s'", name)
	}
	command, gathers := s.args[:end], s.args[end] == "+"
	s.args, s.hasAction = s.args[end+1:], true
	locate := func(e *walk.Entry) (dir, path string) {
		if name == "-execdir" {
			return walk.Dir(e.Path), "./" + e.Name
		}
		return "", e.Path
	}
	if !gathers {
		return func(e *walk.Entry) bool {
			dir, path := locate(e)
			return s.run(dir, replaceIn(command, placeholder, path))
		}, nil
	}
	if command[end-1] != placeholder || slices.ContainsFunc(command[:end-1], hasPlaceholder) {
		return nil, errors.New("with -exec ... +, {} must appear once, by itself and last")
	}
	b := &batch{search: s, command: command[:end-1]}
	s.batches = append(s.batches, b)
	return func(e *walk.Entry) bool { b.add(locate(e)); return true }, nil
}

func hasPlaceholder(arg string) bool { return strings.Contains(arg, placeholder) }

func replaceIn(args []string, old, replacement string) []string {
	replaced := make([]string, len(args))
	for i, arg := range args {
		replaced[i] = strings.ReplaceAll(arg, old, replacement)
	}
	return replaced
}

// run reports whether a command succeeds in dir, or in find's own folder if that is "".
func (s *search) run(dir string, args []string) bool {
	child := s.Child(args...)
	if dir != "" {
		child.Dir, _ = s.Realpath(dir) // the walk has just been there
	}
	status, err := child.Exec()
	if err != nil {
		s.Eprintf("find: ‘%s’: %v\n", args[0], startFailure(err))
	}
	return status == 0
}

// startFailure words a missing command as execvp does.
func startFailure(err error) error {
	if errors.Is(err, proc.ErrNotFound) {
		return posix.ErrNotExist
	}
	return err
}

// A batch gathers the files of an -exec that ends in +.
type batch struct {
	search  *search
	command []string
	dir     string
	paths   []string
	size    int
}

func (b *batch) add(dir, path string) {
	if dir != b.dir || b.size+len(path) >= maxCommandSize {
		b.flush()
	}
	b.dir, b.paths, b.size = dir, append(b.paths, path), b.size+len(path)+1
}

func (b *batch) flush() {
	if len(b.paths) > 0 && !b.search.run(b.dir, slices.Concat(b.command, b.paths)) {
		b.search.failed = true
	}
	b.paths, b.size = nil, 0
}
