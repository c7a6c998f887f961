// Package sqlite is the sqlite3 command, on SQLite itself as package go-sqlite3 translates it to Go.
package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{"sqlite3": run}

const optionSpec = `header|headers noheader csv json line column list table box markdown tabs quote
	separator: newline: nullvalue: cmd: init: readonly bail batch version`

// A shell is one run of sqlite3.
type shell struct {
	p     *proc.Proc
	db    *database
	style style
	bail  bool
	depth int // of scripts that read one another

	out     *proc.Output
	outFile *proc.File // behind out, unless that is standard output
	once    bool       // outFile is for the next command alone
}

func run(p *proc.Proc) error {
	p.Args = append(p.Args[:1:1], doubleDashes(optionSpec, p.Args[1:])...)
	opts, err := p.Parse(optionSpec)
	if err != nil {
		return err
	}
	s := &shell{p: p, out: p.Stdout, style: newStyle(opts), bail: opts.Has("bail")}
	name, commands := ":memory:", opts.Operands
	if len(commands) > 0 {
		name, commands = commands[0], commands[1:]
	}
	if s.db, err = openDatabase(p, name, opts.Has("readonly")); err != nil {
		return s.report(err)
	}
	defer s.closeOutput()
	defer func() { s.db.close() }()
	if opts.Has("version") {
		return s.argument("SELECT sqlite_version() || ' ' || sqlite_source_id()")
	}
	if opts.Has("init") {
		if err := s.report(s.read([]string{opts.Value("init", "")})); s.stopsAt(err) {
			return err
		}
	}
	for _, command := range opts.Values("cmd") {
		if err := s.argument(command); s.stopsAt(err) {
			return err
		}
	}
	if len(commands) == 0 {
		return s.script(p.Stdin())
	}
	for _, command := range commands {
		if err := s.argument(command); err != nil {
			return err
		}
	}
	return nil
}

// doubleDashes spells options such as -header as getopt wants them.
func doubleDashes(spec string, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args); i++ {
		if strings.HasPrefix(args[i], "-") {
			name := strings.TrimPrefix(args[i][1:], "-")
			if args[i] = "--" + name; slices.Contains(strings.Fields(spec), name+":") {
				i++
			}
		}
	}
	return args
}

// A quit ends the shell, from however deep in scripts.
type quit struct{ proc.Exit }

func (q quit) Unwrap() error { return q.Exit }

func (s *shell) stopsAt(err error) bool {
	_, quits := errors.AsType[quit](err)
	return quits || err != nil && s.bail
}

// report prints err unless that was done, and returns the exit status that it stands for.
func (s *shell) report(err error) error {
	if _, isExit := errors.AsType[proc.Exit](err); isExit || err == nil {
		return err
	}
	s.complain("Error: " + message(err))
	return proc.Exit(1)
}

func (s *shell) complain(text string) {
	for s.p.Ctx.Err() != nil {
		s.p.Checkpoint() // the statement failed because the process was killed
	}
	s.p.Eprintf("%s\n", text)
}

// argument runs SQL or a dot-command from the command line.
func (s *shell) argument(text string) error {
	if strings.HasPrefix(text, ".") {
		return s.dotCommand(text)
	}
	failure := s.execute(text)
	if failure == nil {
		return nil
	}
	stage := "in prepare, "
	if failure.running {
		stage = "stepping, "
	}
	s.complain("Error: " + stage + failure.describe())
	return proc.Exit(resultCode(failure.err))
}

// script runs the SQL and dot-commands of a file, and goes on after errors unless told to bail.
func (s *shell) script(file *proc.File) (result error) {
	var pending statement
	var number, start int
	for more := true; more; {
		var line []byte
		line, _, more = file.ReadLine('\n')
		number++
		var err error
		switch first := string(line[:min(len(line), 1)]); {
		case pending.blank() && first == "#":
		case pending.blank() && first == ".":
			err = s.dotCommand(string(line))
		default:
			if pending.blank() {
				pending, start = statement{}, number
			}
			if pending.add(line); pending.complete() || !more && !pending.blank() {
				err = s.scriptSQL(string(pending.text), start)
				pending = statement{}
			}
		}
		if errors.Is(err, quit{}) && result != nil {
			return quit{1}
		} else if s.stopsAt(err) {
			return err
		}
		result = cmp.Or(result, err)
	}
	return cmp.Or(result, s.report(file.Err()))
}

func (s *shell) scriptSQL(sql string, line int) error {
	failure := s.execute(sql)
	if s.once {
		s.closeOutput()
	}
	if failure == nil {
		return nil
	}
	stage := "Parse"
	if failure.running {
		stage = "Runtime"
	}
	s.complain(fmt.Sprintf("%s error near line %d: %s", stage, line, failure.describe()))
	return proc.Exit(1)
}
