package proc

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/abi"
)

// maxDepth bounds a chain of processes that start one another.
const maxDepth = 200

// ErrNotFound is the failure to find a command on the PATH.
var ErrNotFound = errors.New("command not found")

// Child returns a process that inherits from p, to be changed at will and then run with Exec or Run.
func (p *Proc) Child(args ...string) *Proc {
	if p.Stdout != nil {
		p.Stdout.Flush()
	}
	return &Proc{
		Machine: p.Machine, Ctx: p.Ctx, Args: args, Env: p.Env, Dir: p.Dir, Umask: p.Umask,
		Files: p.Files, depth: p.depth + 1,
	}
}

// Redirect points a descriptor of this process at file, or closes it with nil. Its relatives keep theirs.
func (p *Proc) Redirect(fd int, file *File) {
	p.Files = maps.Clone(p.Files)
	p.Files[fd] = file
}

func (m *Machine) builtIn(file string) Program {
	if dir, name := path.Split(file); dir == abi.BinDir+"/" || dir == "/bin/" {
		return m.Programs[name]
	}
	return nil
}

// LookPath finds the executable that a command name means, in the folders of searchPath.
func (p *Proc) LookPath(name, searchPath string) (string, error) {
	if strings.Contains(name, "/") {
		return name, p.checkExecutable(name)
	}
	for dir := range strings.SplitSeq(searchPath, ":") {
		if file := cmp.Or(dir, ".") + "/" + name; p.checkExecutable(file) == nil {
			return file, nil
		}
	}
	return "", ErrNotFound
}

func (p *Proc) checkExecutable(file string) error {
	if p.Machine.builtIn(file) != nil {
		return nil
	}
	info, err := p.Stat(file)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return posix.ErrIsDir
	case info.Mode&0o111 == 0:
		return posix.ErrDenied
	}
	return nil
}

// Exec runs the command in Args to its end. If it cannot start, the status is 126 or 127
// and the error, which nobody has printed, says why.
func (p *Proc) Exec() (status int, err error) {
	main, err := p.load()
	switch {
	case err == nil:
		return p.Run(main), nil
	case errors.Is(err, ErrNotFound), errors.Is(err, posix.ErrNotExist):
		return 127, err
	}
	return 126, err
}

// load finds the program for Args, and rewrites them for a script's interpreter.
func (p *Proc) load() (Program, error) {
	if p.depth++; p.depth > maxDepth {
		return nil, posix.ErrAgain
	}
	name, err := p.LookPath(p.Args[0], cmp.Or(p.Getenv("PATH"), abi.BinDir))
	if err != nil {
		return nil, err
	}
	if main := p.Machine.builtIn(name); main != nil {
		return main, nil
	}
	script, err := p.Open(name)
	if err != nil {
		return nil, err
	}
	defer script.Close()
	interpreter := []string{"/bin/bash"}
	first, _, _ := script.ReadLine('\n')
	if line, ok := strings.CutPrefix(string(first), "#!"); ok {
		interpreter = strings.SplitN(strings.Trim(line, " \t"), " ", 2)
	}
	p.Args = slices.Concat(interpreter, []string{name}, p.Args[1:])
	return p.load()
}

// Login returns a first process, on three of the host's streams and with none of the host's variables.
func (m *Machine) Login(ctx context.Context, dir string, streams int) *Proc {
	return &Proc{
		Machine: m, Ctx: ctx, Args: []string{"bash"}, Dir: dir, Umask: 0o022,
		Env: []string{
			"HOME=/root", "LANG=C.UTF-8", "PATH=/usr/local/bin:/usr/bin:/bin", "SHELL=/bin/bash", "TZ=UTC", "USER=root",
		},
		Files: map[int]*File{0: m.Stream(streams), 1: m.Stream(streams + 1), 2: m.Stream(streams + 2)},
	}
}
