package find

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/cformat"
	"skillslate/sandbox/wasm/guest/proc"
)

// maxCommandSize is how many bytes of arguments GNU's tools give one command.
const maxCommandSize = 128 << 10

// The statuses of xargs.
const (
	commandFailed  = 123
	commandStopped = 124
	commandKilled  = 125
)

// A dispatcher is a run of xargs. Its commands run one at a time even with -P, which keeps their output in one order.
type dispatcher struct {
	*proc.Proc
	opts                       proc.Options
	command                    []string
	replace                    string
	maxArgs, maxLines, maxSize int

	items       []string
	lines, size int
	ran, failed bool
}

func xargs(p *proc.Proc) error {
	opts, err := p.Parse("+0|null d|delimiter: n|max-args: L|max-lines: s|max-chars: I: i|replace:: " +
		"r|no-run-if-empty P|max-procs: t|verbose a|arg-file: x|exit")
	if err != nil {
		return err
	}
	d, err := newDispatcher(p, opts)
	if err != nil {
		return err
	}
	input, err := p.OpenInput(opts.Value("a", "-"))
	if err != nil {
		return err
	}
	defer input.Close()
	readErr := d.read(input)
	if len(d.items) > 0 || readErr == nil && !d.ran && !opts.Has("r") && d.replace == "" {
		err = d.run()
	}
	if err = cmp.Or(err, readErr); err == nil && d.failed {
		return proc.Exit(commandFailed)
	}
	return err
}

func newDispatcher(p *proc.Proc, opts proc.Options) (*dispatcher, error) {
	d := &dispatcher{Proc: p, opts: opts, command: opts.Operands, maxSize: maxCommandSize}
	if len(d.command) == 0 {
		d.command = []string{"echo"}
	}
	for _, option := range opts.List {
		number, err := strconv.Atoi(option.Value)
		if strings.ContainsAny(option.Name, "nLsP") && (err != nil || number < 0 || number == 0 && option.Name != "P") {
			return nil, fmt.Errorf("invalid number %q for -%s option", option.Value, option.Name)
		}
		// The last of -I, -n and -L wins, save that -n 1 only repeats what -I says.
		switch name := option.Name; {
		case name == "I" || name == "i":
			d.replace, d.maxArgs, d.maxLines = cmp.Or(option.Value, placeholder), 1, 0
		case name == "n" && (number > 1 || d.replace == ""):
			d.replace, d.maxArgs, d.maxLines = "", number, 0
		case name == "L":
			d.replace, d.maxArgs, d.maxLines = "", 0, number
		case name == "s":
			d.maxSize = number
		}
	}
	d.maxSize -= len(strings.Join(d.command, " ")) + 1
	return d, nil
}

func (d *dispatcher) read(input *proc.File) error {
	delimiter, split := []byte{'\n'}, d.split
	if option := d.opts.Last("0", "d"); option != "" {
		delimiter, _ = cformat.AppendUnescaped(nil, cmp.Or(d.opts.Value(option, ""), `\0`), cformat.Format)
		split = func(line string) ([]string, bool, error) { return []string{line}, true, nil }
	}
	if len(delimiter) != 1 {
		return fmt.Errorf("invalid input delimiter %q: it must be one character or an escape", delimiter)
	}
	for line := range input.Lines(delimiter[0]) {
		d.Checkpoint()
		items, endsLine, splitErr := split(string(line))
		for _, item := range items {
			if err := d.add(item); err != nil {
				return err
			}
		}
		if splitErr != nil {
			return splitErr
		}
		if endsLine {
			d.lines++
		}
		if d.maxLines > 0 && d.lines == d.maxLines {
			if err := d.run(); err != nil {
				return err
			}
		}
	}
	return input.Err()
}

// split takes the quotes off a line's items. A line that ends in a blank goes on in the next, for -L.
func (d *dispatcher) split(line string) (items []string, endsLine bool, err error) {
	var item []byte
	inItem := false
	for ; line != ""; line = line[1:] {
		switch c := line[0]; {
		case (c == ' ' || c == '\t') && (d.replace == "" || !inItem):
			if inItem {
				items, item, inItem = append(items, string(item)), item[:0], false
			}
			continue
		case c == '\'' || c == '"':
			quoted, _, closed := strings.Cut(line[1:], line[:1])
			if !closed {
				return items, false, fmt.Errorf("unmatched %s quote; by default quotes are special to xargs unless you use the -0 option",
					map[byte]string{'\'': "single", '"': "double"}[c])
			}
			item, line = append(item, quoted...), line[len(quoted)+1:]
		case c == '\\' && len(line) > 1:
			item, line = append(item, line[1]), line[1:]
		default:
			item = append(item, c)
		}
		inItem = true
	}
	if inItem {
		items = append(items, string(item))
	}
	return items, inItem, nil
}

func (d *dispatcher) add(item string) error {
	if len(item) >= d.maxSize {
		return errors.New("argument line too long")
	}
	if d.size+len(item) >= d.maxSize {
		if err := d.run(); err != nil {
			return err
		}
	}
	d.items, d.size = append(d.items, item), d.size+len(item)+1
	if len(d.items) == d.maxArgs {
		return d.run()
	}
	return nil
}

// run gives the command the items so far. An error ends xargs.
func (d *dispatcher) run() error {
	args := slices.Concat(d.command, d.items)
	if d.replace != "" {
		args = slices.Concat(d.command[:1], replaceIn(d.command[1:], d.replace, d.items[0]))
	}
	d.items, d.lines, d.size, d.ran = d.items[:0], 0, 0, true
	if d.opts.Has("t") {
		d.Eprintf("%s\n", quoteCommand(args))
	}
	child := d.Child(args...)
	if !d.opts.Has("a") {
		child.Redirect(0, proc.Null())
	}
	switch status, err := child.Exec(); {
	case err != nil:
		return proc.WithStatus(status, fmt.Errorf("%s: %w", args[0], startFailure(err)))
	case status == 255:
		return proc.WithStatus(commandStopped, fmt.Errorf("%s: exited with status 255; aborting", args[0]))
	case status == 128+int(proc.SigPipe):
		return proc.WithStatus(commandKilled, fmt.Errorf("%s: terminated by signal %d", args[0], int(proc.SigPipe)))
	case status != 0:
		d.failed = true
	}
	return nil
}

func quoteCommand(args []string) string {
	words := slices.Clone(args)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n!\"$&'()*;<=>?[\\^`|") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
