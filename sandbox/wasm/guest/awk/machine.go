package awk

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// Bounds on what a runaway program can take.
const (
	maxCallDepth = 20_000
	maxFields    = 1 << 22
	maxString    = 256 << 20
)

const defaultNumberFormat = "%.6g"

// A machine is the state of one run.
type machine struct {
	proc       *proc.Proc
	sourceName string
	line       int // of the statement being compiled or run
	status     int

	globals   map[string]*cell
	functions map[string]*function
	stack     []*cell // the locals of all calls in progress
	frame     int     // where in stack the innermost call's start
	depth     int
	result    value // of the return statement that is unwinding

	nr, fnr, rt, ofs, ors, convfmt, ofmt *cell
	argv, procinfo                       *array
	ignoreCase                           bool

	record    record
	fields    splitter  // for the next record
	fieldRule string    // the variable that fields comes from
	records   separator // from RS
	input     mainInput
	stdout    *proc.Output
	streams   map[streamID]*stream
	opened    int // how many streams there have been

	patterns map[string]*pattern
	values   []value // a stack of evaluated arguments
	scratch  []byte  // in use only while no expression runs
	spans    []span  // likewise
	ascii    string  // the last string that was found to be all ASCII
	seed     float64
	random   rand.PCG
}

func newMachine(p *proc.Proc, operands []string) *machine {
	m := &machine{
		proc: p, stdout: p.Stdout, globals: map[string]*cell{}, functions: map[string]*function{},
		streams: map[streamID]*stream{}, patterns: map[string]*pattern{},
		fields: splitBlanks, fieldRule: "FS", records: separator{char: '\n'},
	}
	m.record.splitter = m.fields
	m.reseed(1)
	define := func(name string, v value) *cell {
		m.globals[name] = &cell{value: v}
		return m.globals[name]
	}
	m.nr, m.fnr, m.rt = define("NR", intValue(0)), define("FNR", intValue(0)), define("RT", stringValue(""))
	m.ofs, m.ors = define("OFS", stringValue(" ")), define("ORS", stringValue("\n"))
	m.convfmt, m.ofmt = define("CONVFMT", stringValue(defaultNumberFormat)), define("OFMT", stringValue(defaultNumberFormat))
	define("SUBSEP", stringValue("\x1c"))
	define("FS", stringValue(" "))
	define("RS", stringValue("\n"))
	define("FPAT", stringValue("[^[:space:]]+"))
	define("RSTART", intValue(0))
	define("RLENGTH", intValue(0))
	define("IGNORECASE", intValue(0))
	define("ARGIND", intValue(0))
	define("ARGC", intValue(len(operands)+1))

	m.argv, m.procinfo = m.globalArray("ARGV"), m.globalArray("PROCINFO")
	for i, arg := range append([]string{p.Name()}, operands...) {
		m.argv.at(intKey(i)).value = inputValue(arg)
	}
	m.procinfo.at(stringKey("version")).value = stringValue(version)
	environ := m.globalArray("ENVIRON")
	for _, pair := range p.Env {
		name, text, _ := strings.Cut(pair, "=")
		environ.at(stringKey(name)).value = inputValue(text)
	}
	return m
}

func (m *machine) global(name string) *cell {
	if m.globals[name] == nil {
		m.globals[name] = &cell{}
	}
	return m.globals[name]
}

func (m *machine) globalArray(name string) *array { return m.asArray(m.global(name), name) }

// watcher returns what must follow each assignment to a global variable, or nil.
func (m *machine) watcher(name string) func() {
	switch name {
	case "FS", "FPAT", "FIELDWIDTHS":
		return func() {
			m.fieldRule = name
			m.chooseFields()
		}
	case "RS":
		return func() {
			m.chooseRecords()
			m.chooseFields()
		}
	case "IGNORECASE":
		return func() { m.ignoreCase = m.global(name).truth() }
	}
	return nil
}

type failure string

func (m *machine) failf(format string, args ...any) { panic(failure(fmt.Sprintf(format, args...))) }

func (m *machine) warnf(format string, args ...any) {
	m.proc.Warnf("%swarning: %s", m.where(), fmt.Sprintf(format, args...))
}

func (m *machine) where() string {
	if m.line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d: ", m.sourceName, m.line)
}

// attempt runs work, and returns any failure as an error with that exit status.
func (m *machine) attempt(status int, severity string, work func()) error {
	message, failed := catch[failure](work)
	if !failed {
		return nil
	}
	where := m.where()
	if m.fnr.number() > 0 {
		where += fmt.Sprintf("(FILENAME=%s FNR=%.0f) ", m.global("FILENAME").s, m.fnr.number())
	}
	return proc.WithStatus(status, fmt.Errorf("%s%s: %s", where, severity, message))
}

// catch runs work, and stops a panic whose value is a T.
func catch[T any](work func()) (thrown T, caught bool) {
	defer func() {
		cause := recover()
		if thrown, caught = cause.(T); !caught && cause != nil {
			panic(cause)
		}
	}()
	work()
	return thrown, false
}

// guard runs an action, out of whose function calls next, nextfile and exit come as a panic.
func (m *machine) guard(run action) (result flow) {
	frame, stack, values, depth := m.frame, len(m.stack), len(m.values), m.depth
	if jump, caught := catch[flow](func() { result = run() }); caught {
		m.frame, m.stack, m.values, m.depth = frame, m.stack[:stack], m.values[:values], depth
		return jump
	}
	return result
}

func (m *machine) run(p *program) {
	m.input.beginFile, m.input.endFile = p.beginFile, p.endFile
	if m.runOnce(p.begin) != flowExit && p.readsInput {
		// The guard is outside the loop over records, so that a record does not pay for it.
		for m.guard(func() flow { return m.runRules(p.rules) }) != flowExit {
			m.proc.Checkpoint()
		}
	}
	m.finishEdit()
	m.runOnce(p.end)
}

func (m *machine) runOnce(run action) flow {
	result := m.guard(run)
	if result == flowNext {
		m.failf("`next' and `nextfile' cannot be called from a BEGIN or END rule")
	}
	return result
}

func (m *machine) runRules(rules action) flow {
	for {
		text, ok := m.nextRecord()
		if !ok {
			return flowExit
		}
		m.setRecord(text)
		if rules() == flowExit {
			return flowExit
		}
		m.proc.Checkpoint()
	}
}
