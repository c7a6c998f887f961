package sed

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/regex"
)

// maxSpace stops a script that doubles its text for ever before it takes the shell's memory too.
const maxSpace = 256 << 20

// A space is the pattern space or the hold space.
type space struct {
	text         []byte
	unterminated bool
}

func (s *space) set(other space) {
	s.text, s.unterminated = append(s.text[:0], other.text...), other.unterminated
}

func (s *space) join(other space, eol byte) {
	s.text, s.unterminated = append(append(s.text, eol), other.text...), other.unterminated
}

// An editor runs a script.
type editor struct {
	p                              *proc.Proc
	commands                       []*command
	eol                            byte
	wrap                           int
	quiet, unbuffered, singleBytes bool
	stdout                         *output
	opened                         []*proc.File

	in            input
	out           *output
	name          string // of the file that the line is from
	line          int
	pattern, hold space
	scratch       []byte
	appended      []byte // to follow this cycle's output
	appending     bool
	replaced      bool
	lastUsed      *regex.Regexp
	ending        error // what to return once this cycle is over
}

// How a cycle goes on after a command.
type flow int

const (
	proceed flow = iota
	branch
	finish  // print the pattern space and end the cycle
	discard // end the cycle
	restart // end the cycle and start the next without reading
)

// edit runs the script on some files as one stream. Its error is a [proc.Exit] if the script quit.
func (e *editor) edit(names []string, out *output) error {
	e.in, e.out, e.line = input{p: e.p, pending: names}, out, 0
	e.hold.text = e.hold.text[:0]
	defer e.in.close()
	for _, c := range e.commands {
		c.active = c.from.kind == atLine && c.from.n == 0
		c.spent = c.active
	}
	for last := finish; e.ending == nil && (last == restart || e.in.more()); {
		if last != restart {
			e.read(e.pattern.text[:0])
		}
		if last = e.cycle(); last == finish && !e.quiet {
			e.print()
		}
		e.flushAppended()
		if e.unbuffered {
			out.Flush()
		}
	}
	return e.ending
}

// read makes the pattern space prefix and the next line, which must exist.
func (e *editor) read(prefix []byte) {
	e.flushAppended()
	line, terminated, _ := e.in.file.ReadLine(e.eol)
	e.pattern = space{append(prefix, line...), !terminated}
	e.name, e.replaced = e.in.name, e.replaced && len(prefix) > 0
	e.line++
}

func (e *editor) flushAppended() {
	if e.appending {
		e.out.text(e.appended)
		e.appended, e.appending = e.appended[:0], false
	}
}

func (e *editor) cycle() flow {
	e.p.Checkpoint()
	for i := 0; i < len(e.commands); {
		c := e.commands[i]
		i++
		if e.selects(c) == c.negated {
			if c.name == '{' {
				i = c.target
			}
			continue
		}
		next := e.run(c)
		if len(e.pattern.text)+len(e.hold.text)+len(e.appended) > maxSpace {
			e.ending = ioFailure("memory exhausted")
			return discard
		}
		if next == branch {
			i = c.target
			e.p.Checkpoint()
		} else if next != proceed {
			return next
		}
	}
	return finish
}

// run carries out the commands that steer the cycle, and hands on the rest.
func (e *editor) run(c *command) flow {
	switch c.name {
	case 'b':
		return branch
	case 't', 'T':
		taken := e.replaced == (c.name == 't')
		if e.replaced = false; taken {
			return branch
		}
	case 'c':
		if !c.active {
			e.insert(c.text)
		}
		return discard
	case 'd':
		return discard
	case 'D':
		end := bytes.IndexByte(e.pattern.text, e.eol)
		if end < 0 {
			return discard
		}
		e.pattern.text = e.pattern.text[end+1:]
		return restart
	case 'n', 'N':
		return e.nextLine(c.name == 'N')
	case 'q':
		e.ending, e.appending = proc.Exit(max(c.number, 0)), true
		return finish
	case 'Q':
		e.ending, e.appending = proc.Exit(max(c.number, 0)), false
		return discard
	default:
		e.act(c)
	}
	return proceed
}

func (e *editor) nextLine(join bool) flow {
	switch {
	case !e.in.more():
		return finish
	case join:
		e.read(append(e.pattern.text, e.eol))
		return proceed
	case !e.quiet:
		e.print()
	}
	e.read(e.pattern.text[:0])
	return proceed
}

func (e *editor) act(c *command) {
	switch c.name {
	case 's':
		e.substitute(c)
	case 'p':
		e.print()
	case 'P':
		first := e.firstLine()
		e.out.line(first.text, !first.unterminated)
	case 'w':
		e.write(c.sink, e.pattern)
	case 'W':
		e.write(c.sink, e.firstLine())
	case 'g':
		e.pattern.set(e.hold)
	case 'G':
		e.pattern.join(e.hold, e.eol)
	case 'h':
		e.hold.set(e.pattern)
	case 'H':
		e.hold.join(e.pattern, e.eol)
	case 'x':
		e.pattern, e.hold = e.hold, e.pattern
	case 'z':
		e.pattern.text = e.pattern.text[:0]
	case 'y':
		e.transliterate(c.table)
	case 'i':
		e.insert(c.text)
	case 'a':
		e.appendText(c.text)
	case 'r':
		data, _ := e.p.ReadInput(c.file) // a missing file counts as empty
		e.appendText(data)
	case 'R':
		e.appendLine(c.source)
	case '=':
		e.out.line(strconv.AppendInt(e.scratch[:0], int64(e.line), 10), true)
	case 'F':
		e.out.line([]byte(e.name), true)
	case 'l':
		e.list(c.number)
	}
}

func (e *editor) print() { e.out.line(e.pattern.text, !e.pattern.unterminated) }

// write does not leave text in a file's buffer, since r may read it back.
func (e *editor) write(sink *output, s space) {
	sink.line(s.text, !s.unterminated)
	if sink != e.stdout {
		sink.Flush()
	}
}

func (e *editor) firstLine() space {
	if end := bytes.IndexByte(e.pattern.text, e.eol); end >= 0 {
		return space{text: e.pattern.text[:end]}
	}
	return e.pattern
}

func (e *editor) insert(text []byte) {
	if len(text) > 0 {
		e.out.line(text[:len(text)-1], true)
	}
}

func (e *editor) appendText(text []byte) { e.appended, e.appending = append(e.appended, text...), true }

func (e *editor) appendLine(source *proc.File) {
	if source == nil {
		return
	}
	line, terminated, ok := source.ReadLine(e.eol)
	if ok {
		e.appendText(line)
	}
	if terminated {
		e.appended = append(e.appended, e.eol)
	}
}

func (e *editor) transliterate(table map[string]string) {
	out := e.scratch[:0]
	for text := e.pattern.text; len(text) > 0; {
		size := characterSize(text, e.singleBytes)
		if to, ok := table[string(text[:size])]; ok {
			out = append(out, to...)
		} else {
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	e.pattern.text, e.scratch = out, e.pattern.text
}

// list shows the pattern space unambiguously, in lines of at most width columns.
func (e *editor) list(width int) {
	if width < 0 {
		width = e.wrap
	}
	out, column := e.scratch[:0], 0
	for _, c := range e.pattern.text {
		shown := string(rune(c))
		if i := strings.IndexByte("\\\a\b\f\n\r\t\v", c); i >= 0 {
			shown = `\` + `\abfnrtv`[i:i+1]
		} else if c < ' ' || c > '~' {
			shown = fmt.Sprintf(`\%03o`, c)
		}
		if width > 0 && column+len(shown) >= width {
			out, column = append(out, '\\', '\n'), 0
		}
		out, column = append(out, shown...), column+len(shown)
	}
	e.out.line(append(out, '$'), true)
}
