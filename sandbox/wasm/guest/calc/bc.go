package calc

import (
	"fmt"
	"strconv"

	"skillslate/sandbox/wasm/guest/proc"
)

const (
	maxCallDepth = 5000
	maxIndex     = 1<<24 - 1
	libraryScale = 20
)

// A fault is the value of the panic that abandons a line, while it is parsed or run.
type fault struct{ error }

// A stop is the value of the panic that ends the program.
type stop struct{}

// A variable is an array, or a scalar at one index of its own. An array has [] in its name.
type variable map[int]number

const scalar = -1

type function struct {
	parameters, locals []string
	body               statement
}

// A calculator is the state of one run of bc.
type calculator struct {
	proc      *proc.Proc
	variables map[string]variable
	functions map[string]function
	library   bool

	scale, inputBase, outputBase int

	returned           number
	depth              int
	column, lineLength int
}

func bc(p *proc.Proc) error {
	opts, err := p.Parse("l|mathlib q|quiet")
	if err != nil {
		return err
	}
	c := &calculator{
		proc: p, variables: map[string]variable{}, functions: map[string]function{},
		library: opts.Has("l"), inputBase: 10, outputBase: 10, lineLength: 70,
	}
	if c.library {
		c.scale = libraryScale
	}
	if n, err := strconv.Atoi(p.Getenv("BC_LINE_LENGTH")); err == nil && (n == 0 || n >= 3) {
		c.lineLength = n
	}
	for _, name := range append(opts.Operands, "-") {
		source, err := p.ReadInput(name)
		if err != nil {
			return err
		}
		if name == "-" {
			name = "(standard_in)"
		}
		if stopped := c.run(name, string(source)); stopped {
			break
		}
	}
	return nil
}

// run runs each line as soon as it is parsed. As in GNU bc, an error costs that line and leaves the exit status alone.
func (c *calculator) run(name, source string) (stopped bool) {
	p := newParser(c, source)
	for p.token.kind != endToken && !stopped {
		var line statement
		var err error
		if stopped, err = attempt(func() { line = p.parseLine() }); err != nil {
			c.proc.Eprintf("%s %d: %v\n", name, p.line+1, err)
			p.skipLine()
		} else if !stopped {
			if stopped, err = attempt(func() { line() }); err != nil {
				c.proc.Eprintf("Runtime error: %v\n", err)
			}
		}
	}
	return stopped
}

func attempt(work func()) (stopped bool, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stop:
			stopped = true
		case fault:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	work()
	return false, nil
}

func failf(format string, args ...any) { panic(fault{fmt.Errorf(format, args...)}) }

func must(n number, err error) number {
	if err != nil {
		panic(fault{err})
	}
	return n
}

// write breaks long lines with a backslash.
func (c *calculator) write(text string) {
	for _, b := range []byte(text) {
		if c.column++; b == '\n' {
			c.column = 0
		} else if c.column == c.lineLength-1 {
			c.proc.Stdout.Print("\\\n")
			c.column = 1
		}
		c.proc.Stdout.Byte(b)
	}
}

func (c *calculator) print(n number) {
	c.write(c.spend(n).format(c.outputBase))
	c.store("last", scalar, n)
}

// setting returns the place and range of a special variable, or nil.
func (c *calculator) setting(name string) (place *int, least, most int) {
	switch name {
	case "scale":
		return &c.scale, 0, maxDigits
	case "ibase":
		return &c.inputBase, 2, 36
	case "obase":
		return &c.outputBase, 2, maxIndex
	}
	return nil, 0, 0
}

func (c *calculator) load(name string, index int) number {
	if place, _, _ := c.setting(name); place != nil {
		return integer(*place)
	}
	if n, ok := c.variables[name][index]; ok {
		return n
	}
	return integer(0)
}

func (c *calculator) store(name string, index int, n number) {
	if place, least, most := c.setting(name); place != nil {
		if *place = min(max(n.toInt(), least), most); *place != n.toInt() {
			c.proc.Eprintf("Runtime warning: %s is out of range, set to %d\n", name, *place)
		}
		return
	}
	if c.variables[name] == nil {
		c.variables[name] = variable{}
	}
	c.variables[name][index] = n
}

// spend lets the process be killed the sooner, the larger the number that it has worked on.
func (c *calculator) spend(n number) number {
	for range 1 + n.size()/32 {
		c.proc.Checkpoint()
	}
	return n
}

func (c *calculator) operate(op byte, a, b number) number {
	if op == '^' && b.scale > 0 {
		c.proc.Eprintf("Runtime warning: non-zero scale in exponent\n")
	}
	return c.spend(must(arithmetic(op, c.spend(a), b, c.scale)))
}

func (c *calculator) squareRoot(n number) number {
	if n.sign() < 0 {
		failf("Square root of a negative number")
	}
	if n.sign() == 0 || n.compare(integer(1)) == 0 {
		return n.withScale(0)
	}
	return c.spend(n.root(max(c.scale, n.scale)))
}

func (c *calculator) call(name string, args []number) number {
	f, defined := c.functions[name]
	switch {
	case !defined && c.library && mathLibrary[name] != nil && len(args) == 1:
		return must(callLibrary(name, args[0], c.scale, c.spend))
	case !defined:
		failf("Function %s not defined.", name)
	case len(args) != len(f.parameters):
		failf("Parameter number mismatch")
	case c.depth == maxCallDepth:
		failf("functions are nested too deeply")
	}
	c.proc.Checkpoint()
	c.depth++
	defer func() { c.depth-- }()
	// Names have dynamic scope: a local hides the caller's for as long as the call lasts.
	for _, names := range [][]string{f.parameters, f.locals} {
		for _, local := range names {
			hidden := c.variables[local]
			defer func() { c.variables[local] = hidden }()
			c.variables[local] = nil
		}
	}
	for i, arg := range args {
		c.store(f.parameters[i], scalar, arg)
	}
	if f.body() == returning {
		return c.returned
	}
	return integer(0)
}
