package sed

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/regex"
)

type addressKind int

const (
	noAddress  addressKind = iota
	atLine                 // N
	atStep                 // N~STEP
	atLast                 // $
	atMatch                // /RE/
	afterLines             // +N
	atMultiple             // ~N
)

type address struct {
	kind    addressKind
	n, step int
	re      *regex.Regexp // nil for the last one used
}

type command struct {
	name     byte
	from, to address
	negated  bool

	text   []byte // of a, i and c
	label  string
	target int // the command that a branch goes to, or that follows a block
	number int // of q, Q and l; -1 if there is none
	file   string
	subst  *substitution
	table  map[string]string // of y

	// State while the script runs.
	active, spent bool // its range is open; has been opened
	endLine       int
	sink          *output
	source        *proc.File
}

type parser struct {
	rest     string
	flags    regex.Flags
	commands []*command
	blocks   []*command
	labels   map[string]int
}

func parse(script string, flags regex.Flags) ([]*command, error) {
	p := &parser{rest: script, flags: flags, labels: map[string]int{}}
	for p.skip(" \t\r\n;"); p.rest != ""; p.skip(" \t\r\n;") {
		if err := p.command(); err != nil {
			return nil, fmt.Errorf("-e expression #1, char %d: %w", len(script)-len(p.rest), err)
		}
	}
	if len(p.blocks) > 0 {
		return nil, errors.New("-e expression #1, char 0: unmatched `{'")
	}
	p.labels[""] = len(p.commands)
	for _, c := range p.commands {
		if c.name == 'b' || c.name == 't' || c.name == 'T' {
			var ok bool
			if c.target, ok = p.labels[c.label]; !ok {
				return nil, ioFailure("can't find label for jump to `%s'", c.label)
			}
		}
	}
	return p.commands, nil
}

func (p *parser) skip(set string) { p.rest = strings.TrimLeft(p.rest, set) }

func (p *parser) skipBlanks() { p.skip(" \t\r") }

// accept takes prefix if it is next after any blanks.
func (p *parser) accept(prefix string) (ok bool) {
	p.skipBlanks()
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

// next returns the next byte, or a newline at the end.
func (p *parser) next() byte {
	if p.rest == "" {
		return '\n'
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

// until skips blanks and takes what comes before any of stops.
func (p *parser) until(stops string) string {
	p.skipBlanks()
	end := strings.IndexAny(p.rest, stops)
	if end < 0 {
		end = len(p.rest)
	}
	text := p.rest[:end]
	p.rest = p.rest[end:]
	return text
}

// number returns -1 if none is next.
func (p *parser) number() int {
	p.skipBlanks()
	text := p.rest
	p.skip("0123456789")
	n, err := strconv.Atoi(text[:len(text)-len(p.rest)])
	if err != nil {
		p.rest = text
		return -1
	}
	return n
}

func (p *parser) command() error {
	c := &command{}
	if err := p.addresses(c); err != nil {
		return err
	}
	c.negated = p.accept("!")
	p.skipBlanks()
	c.name = p.next()
	if c.from.kind != noAddress && strings.IndexByte("#:}", c.name) >= 0 {
		return fmt.Errorf("%c doesn't want any addresses", c.name)
	}
	switch c.name {
	case '#':
		p.until("\n")
		return nil
	case ':':
		label := p.until(" \t\r\n;")
		if label == "" {
			return errors.New(`":" lacks a label`)
		}
		p.labels[label] = len(p.commands)
		return nil
	case '}':
		last := len(p.blocks) - 1
		if last < 0 {
			return errors.New("unexpected `}'")
		}
		p.blocks[last].target, p.blocks = len(p.commands), p.blocks[:last]
		return p.end()
	}
	p.commands = append(p.commands, c)
	return p.arguments(c)
}

func (p *parser) arguments(c *command) error {
	switch c.name {
	case '{':
		p.blocks = append(p.blocks, c)
		return nil
	case 'a', 'i', 'c':
		return p.text(c)
	case 'b', 't', 'T':
		c.label = p.until(" \t\r\n;}")
		return nil
	case 'r', 'R', 'w', 'W':
		return p.fileName(c)
	case 's':
		return p.substitution(c)
	case 'y':
		return p.transliteration(c)
	case 'q', 'Q', 'l':
		if c.name != 'l' && c.to.kind != noAddress {
			return errors.New("command only uses one address")
		}
		c.number = p.number()
	case '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
	case '\n':
		return errors.New("missing command")
	default:
		return fmt.Errorf("unknown command: `%c'", c.name)
	}
	return p.end()
}

func (p *parser) atEnd() bool {
	p.skipBlanks()
	return p.rest == "" || strings.IndexByte("\n;}#", p.rest[0]) >= 0
}

func (p *parser) end() error {
	if !p.atEnd() {
		p.next()
		return errors.New("extra characters after command")
	}
	return nil
}

func (p *parser) fileName(c *command) error {
	if c.file = p.until("\n"); c.file == "" {
		return errors.New("missing filename in r/R/w/W commands")
	}
	return nil
}

func (p *parser) addresses(c *command) (err error) {
	if c.from, err = p.address(); err != nil || c.from.kind == noAddress {
		return err
	}
	switch {
	case !p.accept(","):
	case p.accept("+"):
		c.to = address{kind: afterLines, n: max(p.number(), 0)}
	case p.accept("~"):
		if c.to = (address{kind: atMultiple, n: p.number()}); c.to.n <= 0 {
			c.to = address{kind: afterLines}
		}
	default:
		if c.to, err = p.address(); err != nil {
			return err
		} else if c.to.kind == noAddress {
			p.next()
			return errors.New("unexpected `,'")
		}
	}
	if c.from.kind == atLine && c.from.n == 0 && c.to.kind != atMatch {
		p.next()
		return errors.New("invalid usage of line address 0")
	}
	return nil
}

func (p *parser) address() (address, error) {
	switch n := p.number(); {
	case n >= 0:
		if p.accept("~") {
			if step := p.number(); step > 0 {
				return address{kind: atStep, n: n, step: step}, nil
			}
		}
		return address{kind: atLine, n: n}, nil
	case p.accept("$"):
		return address{kind: atLast}, nil
	case p.accept("/"):
		return p.matchAddress('/')
	case p.accept(`\`):
		return p.matchAddress(p.next())
	}
	return address{}, nil
}

func (p *parser) matchAddress(delimiter byte) (address, error) {
	pattern, ok := p.delimited(delimiter, true)
	if !ok {
		return address{}, errors.New("unterminated address regex")
	}
	for flags := p.flags; ; {
		switch {
		case p.accept("I"):
			flags |= regex.IgnoreCase
		case p.accept("M"):
			flags |= regex.Multiline
		default:
			re, err := compile(pattern, flags)
			return address{kind: atMatch, re: re}, err
		}
	}
}
