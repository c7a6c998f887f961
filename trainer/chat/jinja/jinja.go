// Package jinja runs the part of the Jinja language that chat templates use, set up as transformers sets it up and
// with Python's rules for values. A template can reach nothing but its variables, and its time, memory and depth are
// bounded. What is not implemented is an error.
package jinja

import (
	"fmt"
	"strings"
)

const (
	maxSourceBytes = 1 << 20
	maxNesting     = 200  // of tags and brackets in the source
	maxDepth       = 2000 // of evaluation, macro calls included

	// A rendering pays from one budget for each byte and item that it handles and each step that it takes.
	budget   = 1 << 28
	itemCost = 16
	stepCost = 32
)

// A Template is a parsed template. It is safe for concurrent use.
type Template struct{ body statement }

// Parse parses a template's source.
func Parse(source string) (t *Template, err error) {
	if len(source) > maxSourceBytes {
		return nil, fmt.Errorf("the template is over %d bytes", maxSourceBytes)
	}
	p := &parser{}
	defer catch(&err, &p.line)
	p.tokens = lex(source, &p.line)
	body, _ := p.body()
	return &Template{body}, nil
}

// Render runs the template. Values are those that FromJSON returns, and Func.
func (t *Template) Render(variables *Dict) (text string, err error) {
	r := &run{out: &strings.Builder{}, scope: &scope{parent: &scope{variables.values, &scope{values: globals}}}}
	defer catch(&err, &r.line)
	t.body(r)
	return r.out.String(), nil
}

// A Func is a function of one string that a template can call.
type Func func(string) string

// A failure unwinds the parser or the interpreter up to catch.
type failure string

func fail(format string, args ...any) any { panic(failure(fmt.Sprintf(format, args...))) }

func catch(err *error, line *int) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = fmt.Errorf("line %d: %.500s", *line, cause)
	default:
		panic(cause)
	}
}

// A run is the state of one rendering.
type run struct {
	out                *strings.Builder
	scope              *scope
	spent, depth, line int
}

func (r *run) spend(count, cost int) {
	if cost > 0 && count > (budget-r.spent)/cost {
		fail("the template does too much work")
	}
	r.spent += count * cost
}

// handle pays for one pass over a value, without descending into it.
func (r *run) handle(v any) any {
	if s, ok := asString(v); ok {
		r.spend(len(s), 1)
	} else if items, ok := asItems(v); ok {
		r.spend(len(items), itemCost)
	} else if d, ok := v.(*Dict); ok {
		r.spend(len(d.keys), itemCost)
	}
	return v
}

func (r *run) enter() {
	r.spend(1, stepCost)
	if r.depth++; r.depth > maxDepth {
		fail("the template or its data nests too deeply")
	}
}

func (r *run) leave() { r.depth-- }

func (r *run) eval(e expression) any {
	r.enter()
	v := e(r)
	r.leave()
	return v
}

func (r *run) write(text string) {
	r.spend(len(text), 1)
	r.out.WriteString(text)
}

// capture returns what f writes.
func (r *run) capture(f func()) string {
	outer := r.out
	r.out = &strings.Builder{}
	f()
	text := r.out.String()
	r.out = outer
	return text
}

// within runs f in a new scope under parent.
func (r *run) within(parent *scope, f func()) {
	r.spend(4, stepCost)
	outer := r.scope
	r.scope = &scope{parent: parent}
	f()
	r.scope = outer
}

type scope struct {
	values map[string]any
	parent *scope
}

func (s *scope) get(name string) any {
	for ; s != nil; s = s.parent {
		if v, ok := s.values[name]; ok {
			return v
		}
	}
	return undefined{name}
}

func (s *scope) set(name string, v any) {
	if s.values == nil {
		s.values = map[string]any{}
	}
	s.values[name] = v
}
