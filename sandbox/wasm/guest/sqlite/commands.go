package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/wasm/guest/proc"
)

const (
	maxScriptDepth = 25
	maxWidth       = 1000
	many           = math.MaxInt
)

// A command is a dot-command, with the least and the most arguments that it takes.
type command struct {
	name, usage string
	least, most int
	run         func(args []string) error
}

// commands are in the order in which an abbreviation picks them.
func (s *shell) commands() []command {
	return []command{
		{"backup", "FILE", 1, 1, func(args []string) error { return s.db.Backup("main", uri(args[0], s.db.vfsName)) }},
		{"bail", "on|off", 1, 1, func(args []string) error { return parseSwitch(args[0], &s.bail) }},
		{"dump", "?PATTERN ...?", 0, many, s.dump},
		{"databases", "", 0, 0, s.databases},
		{"exit", "?CODE?", 0, 1, exit},
		{"headers", "on|off", 1, 1, s.headers},
		{"help", "", 0, 0, s.help},
		{"import", "?--csv? ?--skip N? FILE TABLE", 2, many, s.importFile},
		{"indexes", "?TABLE?", 0, 1, s.indexes},
		{"indices", "?TABLE?", 0, 1, s.indexes},
		{"mode", "MODE ?TABLE?", 1, 2, s.mode},
		{"nullvalue", "STRING", 1, 1, func(args []string) error { s.style.null = args[0]; return nil }},
		{"output", "?FILE?", 0, 1, func(args []string) error { return s.redirect(cmp.Or(args...), false) }},
		{"once", "FILE", 1, 1, func(args []string) error { return s.redirect(args[0], true) }},
		{"open", "FILE", 1, 1, s.open},
		{"print", "STRING ...", 0, many, func(args []string) error { s.out.Print(strings.Join(args, " "), "\n"); return nil }},
		{"quit", "", 0, 0, exit},
		{"read", "FILE", 1, 1, s.read},
		{"schema", "?PATTERN?", 0, 1, s.schema},
		{"separator", "COLUMN ?ROW?", 1, 2, s.separator},
		{"tables", "?PATTERN?", 0, 1, s.tables},
		{"timeout", "MILLISECONDS", 1, 1, s.timeout},
		{"width", "WIDTH ...", 0, many, s.width},
	}
}

// dotCommand runs a line that starts with a dot, and reports its failure.
func (s *shell) dotCommand(line string) error {
	words := splitWords(line[1:])
	if len(words) == 0 {
		return nil
	}
	for _, c := range s.commands() {
		if !strings.HasPrefix(c.name, words[0]) {
			continue
		}
		args := words[1:]
		isOption := func(arg string) bool { return strings.HasPrefix(arg, "--") && c.name != "import" && c.name != "print" }
		if len(args) < c.least || len(args) > c.most || slices.ContainsFunc(args, isOption) {
			return s.report(fmt.Errorf("usage: .%s %s", c.name, c.usage))
		}
		err := c.run(args)
		if s.once && c.name != "once" {
			s.closeOutput()
		}
		return s.report(err)
	}
	return s.report(fmt.Errorf("unknown command or invalid arguments: %q. Enter \".help\" for help", words[0]))
}

// splitWords splits at spaces outside quotes. Backslash escapes count except in single quotes.
func splitWords(line string) (words []string) {
	const spaces = " \t\r\n"
	unescape := strings.NewReplacer(`\t`, "\t", `\n`, "\n", `\r`, "\r", `\"`, `"`, `\\`, `\`).Replace
	for line = strings.TrimLeft(line, spaces); line != ""; line = strings.TrimLeft(line, spaces) {
		quote, enders := line[0], spaces
		if quote == '\'' || quote == '"' {
			line, enders = line[1:], line[:1]
		}
		end := 0
		for ; end < len(line) && strings.IndexByte(enders, line[end]) < 0; end++ {
			if quote == '"' && line[end] == '\\' && end+1 < len(line) {
				end++
			}
		}
		word := line[:end]
		if quote != '\'' {
			word = unescape(word)
		}
		words, line = append(words, word), line[min(end+1, len(line)):]
	}
	return words
}

func parseSwitch(word string, setting *bool) error {
	switch strings.ToLower(word) {
	case "on", "yes", "1":
		*setting = true
	case "off", "no", "0":
		*setting = false
	default:
		return fmt.Errorf("not a boolean value: %q", word)
	}
	return nil
}

func parseNumber(word string) (int, error) {
	n, err := strconv.Atoi(word)
	if err != nil {
		return 0, fmt.Errorf("not a number: %q", word)
	}
	return n, nil
}

func exit(args []string) error {
	status, err := parseNumber(cmp.Or(append(args, "0")...))
	return cmp.Or[error](err, quit{proc.Exit(status)})
}

func (s *shell) help([]string) error {
	for _, c := range s.commands() {
		s.out.Print(strings.TrimSpace("."+c.name+" "+c.usage), "\n")
	}
	return nil
}

func (s *shell) headers(args []string) error {
	s.style.headersSet = true
	return parseSwitch(args[0], &s.style.headers)
}

func (s *shell) mode(args []string) error {
	s.style.table = cmp.Or(append(args[1:], "table")...)
	return s.style.setMode(args[0])
}

func (s *shell) separator(args []string) error {
	if s.style.separator = args[0]; len(args) > 1 {
		s.style.newline = args[1]
	}
	return nil
}

func (s *shell) width(args []string) error {
	s.style.widths = nil
	for _, arg := range args {
		width, err := parseNumber(arg)
		if err != nil {
			return err
		}
		s.style.widths = append(s.style.widths, min(max(width, -maxWidth), maxWidth))
	}
	return nil
}

func (s *shell) timeout(args []string) error {
	milliseconds, err := parseNumber(args[0])
	if err != nil {
		return err
	}
	return s.db.BusyTimeout(time.Duration(milliseconds) * time.Millisecond)
}

func (s *shell) open(args []string) error {
	db, err := openDatabase(s.p, args[0], false)
	if err == nil {
		s.db.close()
		s.db = db
	}
	return err
}

func (s *shell) read(args []string) error {
	if s.depth == maxScriptDepth {
		return errors.New("input nesting limit reached: check recursion")
	}
	file, err := s.p.Open(args[0])
	if err != nil {
		return fmt.Errorf("cannot open %q", args[0])
	}
	defer file.Close()
	s.depth++
	defer func() { s.depth-- }()
	return s.script(file)
}

func (s *shell) redirect(name string, once bool) error {
	if s.closeOutput(); name == "" || name == "stdout" {
		return nil
	} else if name[0] == '|' {
		return errors.New("output to a pipe is not supported")
	}
	s.p.Stdout.Flush() // the name may be /dev/stdout
	file, err := s.p.Create(name)
	if err != nil {
		return fmt.Errorf("cannot write to %q: %w", name, err)
	}
	s.out, s.outFile, s.once = s.p.NewOutput(file), file, once
	return nil
}

func (s *shell) closeOutput() {
	if out, file := s.out, s.outFile; file != nil {
		defer file.Close()
		s.out, s.outFile, s.once = s.p.Stdout, nil, false
		out.Flush()
	}
}
