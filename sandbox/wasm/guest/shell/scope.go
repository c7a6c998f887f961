package shell

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

const defaultPath = "/usr/local/bin:/usr/bin:/bin"

// A scope holds the variables that a shell sees. A subshell shares them until either side writes.
type scope struct {
	vars       map[string]*variable
	varsOwner  *generation
	generation *generation
	shadowed   []binding // what local and temporary variables hide, outermost first
	depth      int       // of calls to functions
	exports    []string  // nil when out of date
}

type binding struct {
	name     string
	variable *variable
}

// A generation owns what a shell may change in place, for as long as no subshell is alive to read it.
type generation struct {
	readers atomic.Int32
	parent  *generation
}

func newScope(environ []string, dir string) scope {
	s := scope{vars: make(map[string]*variable, len(environ)+12), generation: &generation{}}
	s.varsOwner = s.generation
	storage := make([]variable, 0, len(environ)+12)
	define := func(name, text string, attributes attribute) {
		storage = append(storage, variable{attributes: attributes, assigned: true, owner: s.generation, text: text})
		s.vars[name] = &storage[len(storage)-1]
	}
	define("HOME", "/root", 0)
	define("PATH", defaultPath, 0)
	define("HOSTNAME", "sandbox", 0)
	s.vars["OLDPWD"] = &variable{attributes: exported}
	for _, pair := range environ {
		if name, value, _ := strings.Cut(pair, "="); !strings.HasPrefix(name, functionPrefix) {
			define(name, value, exported)
		}
	}
	define("PWD", dir, exported)
	define("IFS", blanks, 0)
	define("OPTIND", "1", integer)
	define("UID", "0", integer|readOnly)
	define("EUID", "0", integer|readOnly)
	return s
}

// branch returns the scope of a subshell, which is to release it.
func (s *scope) branch() scope {
	s.generation.countReader(1)
	return scope{
		vars: s.vars, generation: &generation{parent: s.generation},
		shadowed: slices.Clone(s.shadowed), depth: s.depth, exports: s.exported(),
	}
}

func (s *scope) release() { s.generation.parent.countReader(-1) }

func (g *generation) countReader(change int32) {
	for ; g != nil; g = g.parent {
		g.readers.Add(change)
	}
}

func (s *scope) ownVars() {
	if s.generation.readers.Load() > 0 {
		s.generation = &generation{parent: s.generation.parent}
	}
	if s.varsOwner != s.generation {
		s.vars, s.varsOwner = maps.Clone(s.vars), s.generation
	}
}

// bind gives a name to a variable, or to none, and returns the one that had it.
func (s *scope) bind(name string, v *variable) (old *variable) {
	s.ownVars()
	if old = s.vars[name]; old.is(exported) || v.is(exported) {
		s.exports = nil
	}
	if v == nil {
		delete(s.vars, name)
	} else {
		s.vars[name] = v
	}
	return old
}

// writable returns a variable that may be changed, declaring it if need be.
func (s *scope) writable(name string) *variable {
	s.ownVars()
	v := s.vars[name]
	if v.is(exported) {
		s.exports = nil
	}
	if v != nil && v.owner == s.generation {
		return v
	}
	own := &variable{}
	if v != nil {
		*own = *v
		own.elements, own.table, own.joined = slices.Clone(v.elements), maps.Clone(v.table), nil
	}
	own.owner, s.vars[name] = s.generation, own
	return own
}

// shadow hides a variable behind a new one until unshadow.
func (s *scope) shadow(name string, attributes attribute) {
	s.ownVars()
	v := &variable{attributes: attributes, depth: s.depth, owner: s.generation}
	s.shadowed = append(s.shadowed, binding{name, s.bind(name, v)})
}

func (s *scope) unshadow(mark int) {
	for _, hidden := range slices.Backward(s.shadowed[mark:]) {
		s.bind(hidden.name, hidden.variable)
	}
	s.shadowed = s.shadowed[:mark]
}

// swapGlobal exchanges a local variable with the global one that it hides.
func (s *scope) swapGlobal(name string) {
	if i := slices.IndexFunc(s.shadowed, func(b binding) bool { return b.name == name }); i >= 0 {
		s.swap(i)
	}
}

func (s *scope) swap(i int) {
	s.shadowed[i].variable = s.bind(s.shadowed[i].name, s.shadowed[i].variable)
}

// unshadowed runs body with the variables that have been hidden since mark.
func (s *scope) unshadowed(mark int, body func()) {
	for i := len(s.shadowed) - 1; i >= mark; i-- {
		s.swap(i)
	}
	body()
	for i := mark; i < len(s.shadowed); i++ {
		s.swap(i)
	}
}

// names lists in order the variables for which keep is true.
func (s *scope) names(keep func(*variable) bool) []string {
	names := []string{}
	for name, v := range s.vars {
		if keep(v) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (s *scope) exported() []string {
	if s.exports == nil {
		s.exports = s.names(func(v *variable) bool { return v.is(exported) && v.assigned && !v.is(indexed|associative) })
		for i, name := range s.exports {
			s.exports[i] = name + "=" + s.vars[name].text
		}
	}
	return slices.Clip(s.exports)
}

// environ returns the environment for a program.
func (sh *shell) environ() []string {
	pairs := sh.exported()
	variables := len(pairs)
	for name, f := range sh.functions {
		if f.exported {
			pairs = append(pairs, functionPrefix+name+functionSuffix+"=() "+f.text())
		}
	}
	slices.Sort(pairs[variables:])
	return pairs
}
