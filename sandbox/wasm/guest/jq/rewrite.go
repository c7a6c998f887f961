package jq

import (
	"cmp"
	_ "embed"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

//go:embed prelude.jq
var prelude string

var definitions = strings.Split(strings.ReplaceAll(prelude, "\n  ", " "), "\n")

// A rewriter changes a query so that each object it makes has an [order], and each walk over one follows it.
type rewriter struct {
	loaded   map[string]bool
	defs     []*gojq.FuncDef // from the prelude, each after those it calls
	literals [][]string      // the keys of each object literal, by the number that _literal is given
}

// rewrite changes q in place, and returns the keys of its object literals.
func rewrite(q *gojq.Query) [][]string {
	r := rewriter{loaded: map[string]bool{}}
	r.walk(reflect.ValueOf(q))
	q.FuncDefs = append(r.defs, q.FuncDefs...)
	return r.literals
}

// eachTurn returns a query that runs q on each of the session's inputs.
func eachTurn(q *gojq.Query) *gojq.Query {
	body := parenthesize(q)
	whole := pipe(&gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: "_turns"}}}, &gojq.Query{Term: &body})
	whole.Imports = q.Imports
	return whole
}

// walk rewrites the tree from its leaves up. Reflection spares it a case for each kind of node.
func (r *rewriter) walk(node reflect.Value) {
	switch node.Kind() {
	case reflect.Slice:
		for i := range node.Len() {
			r.walk(node.Index(i))
		}
	case reflect.Pointer:
		if node.IsNil() {
			return
		}
		for fields, i := node.Elem(), 0; i < fields.NumField(); i++ {
			r.walk(fields.Field(i))
		}
		switch node := node.Interface().(type) {
		case *gojq.Query:
			if replacement := r.operation(node); replacement != nil {
				replacement.Meta, replacement.Imports, replacement.FuncDefs = node.Meta, node.Imports, node.FuncDefs
				*node = *replacement
			}
		case *gojq.String:
			if node.Queries != nil {
				r.load("tostring")
			}
		case *gojq.Term:
			r.term(node)
		}
	}
}

// load adds the prelude's definitions of name, if it has any.
func (r *rewriter) load(name string) {
	if r.loaded[name] {
		return
	}
	r.loaded[name] = true
	var defs []*gojq.FuncDef
	for _, source := range definitions {
		if rest, ok := strings.CutPrefix(source, "def "+name); !ok || rest[0] != ':' && rest[0] != '(' {
			continue
		}
		parsed, err := gojq.Parse(source)
		if err != nil {
			panic(err)
		}
		defs = append(defs, parsed.FuncDefs...)
	}
	if name[0] != '_' {
		r.walk(reflect.ValueOf(defs))
	}
	r.defs = append(r.defs, defs...)
}

func (r *rewriter) call(name string, args ...*gojq.Query) *gojq.Query {
	r.load(name)
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

func pipe(left, right *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: left, Op: gojq.OpPipe, Right: right}
}

func parenthesize(q *gojq.Query) gojq.Term { return gojq.Term{Type: gojq.TermTypeQuery, Query: q} }

// updateOperators gives the operator in each of += and its like.
var updateOperators = map[gojq.Operator]gojq.Operator{
	gojq.OpUpdateAdd: gojq.OpAdd, gojq.OpUpdateSub: gojq.OpSub, gojq.OpUpdateMul: gojq.OpMul,
	gojq.OpUpdateDiv: gojq.OpDiv, gojq.OpUpdateMod: gojq.OpMod, gojq.OpUpdateAlt: gojq.OpAlt,
}

// operation returns what replaces an operator that can make an object, or nil.
func (r *rewriter) operation(q *gojq.Query) *gojq.Query {
	switch {
	case q.Op == gojq.OpAssign:
		return r.call("_set", q.Left, q.Right)
	case q.Op == gojq.OpModify:
		return r.call("_update", q.Left, q.Right)
	case q.Op == gojq.OpAdd && mayBeObject(q.Left) && mayBeObject(q.Right):
		return r.call("_sum", q.Left, q.Right)
	case q.Op == gojq.OpMul && mayBeObject(q.Left) && mayBeObject(q.Right):
		return r.call("_product", q.Left, q.Right)
	}
	op, ok := updateOperators[q.Op]
	if !ok {
		return nil
	}
	const operand = "$%operand" // no query can spell it
	step := &gojq.Query{Left: &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeIdentity}}, Op: op, Right: r.call(operand)}
	bind := pipe(q.Right, r.call("_update", q.Left, cmp.Or(r.operation(step), step)))
	bind.Patterns = []*gojq.Pattern{{Name: operand}}
	return bind
}

func mayBeObject(q *gojq.Query) bool {
	return q.Term == nil || len(q.Term.SuffixList) > 0 ||
		q.Term.Type != gojq.TermTypeNumber && q.Term.Type != gojq.TermTypeString && q.Term.Type != gojq.TermTypeArray
}

func (r *rewriter) term(t *gojq.Term) {
	suffixes := t.SuffixList
	t.SuffixList = nil
	switch t.Type {
	case gojq.TermTypeIndex:
		if mayBeNumber(t.Index) {
			suffixes = slices.Insert(suffixes, 0, &gojq.Suffix{Index: t.Index})
			*t = gojq.Term{Type: gojq.TermTypeIdentity}
		}
	case gojq.TermTypeFunc:
		r.load(t.Func.Name)
	case gojq.TermTypeRecurse:
		r.load("recurse")
	case gojq.TermTypeFormat:
		r.format(t)
	case gojq.TermTypeObject:
		if len(t.Object.KeyVals) > 1 {
			*t = parenthesize(r.object(t.Object.KeyVals))
		}
	}
	r.applySuffixes(t, suffixes)
}

// applySuffixes puts suffixes on t, with calls in place of those that iterate or may pick an element.
func (r *rewriter) applySuffixes(t *gojq.Term, suffixes []*gojq.Suffix) {
	const key = "$%key" // no query can spell it
	for i := 0; i < len(suffixes); i++ {
		suffix := suffixes[i]
		var step *gojq.Query
		switch {
		case suffix.Iter:
			step = r.call("_each")
		case mayBeNumber(suffix.Index):
			step = r.call("_at", r.call(key))
		default:
			t.SuffixList = append(t.SuffixList, suffix)
			continue
		}
		if i+1 < len(suffixes) && suffixes[i+1].Optional {
			i++
			step.Term.SuffixList = suffixes[i : i+1]
		}
		subject := *t
		step = pipe(&gojq.Query{Term: &subject}, step)
		if !suffix.Iter {
			value := parenthesize(suffix.Index.Start)
			step = pipe(&gojq.Query{Term: &value}, step)
			step.Patterns = []*gojq.Pattern{{Name: key}}
		}
		*t = parenthesize(step)
	}
}

// format has the values that @csv or its like is given spelled by our encoder first.
func (r *rewriter) format(t *gojq.Term) {
	prepare := "_tostring"
	switch t.Format {
	case "@json":
		r.load("tojson")
		return
	case "@csv", "@tsv", "@sh":
		prepare = "_spell_numbers"
	}
	if t.Str == nil {
		format := *t
		*t = parenthesize(pipe(r.call(prepare), &gojq.Query{Term: &format}))
		return
	}
	for _, piece := range t.Str.Queries {
		if piece.Term.Type == gojq.TermTypeQuery {
			piece.Term.Query = pipe(piece.Term.Query, r.call(prepare))
		}
	}
}

// object returns an object literal whose keys keep the order in which they are written.
func (r *rewriter) object(entries []*gojq.ObjectKeyVal) *gojq.Query {
	literal := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeObject, Object: &gojq.Object{KeyVals: entries}}}
	if len(entries) == 1 {
		return literal
	}
	var keys []string
	for _, entry := range entries {
		key, ok := constantKey(entry)
		if !ok {
			half := len(entries) / 2
			return r.call("_extend", r.object(entries[:half]), r.object(entries[half:]))
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	number := &gojq.Term{Type: gojq.TermTypeNumber, Number: strconv.Itoa(len(r.literals))}
	r.literals = append(r.literals, keys)
	return pipe(literal, r.call("_literal", &gojq.Query{Term: number}))
}

func constantKey(entry *gojq.ObjectKeyVal) (key string, ok bool) {
	if entry.KeyString != nil {
		return entry.KeyString.Str, entry.KeyString.Queries == nil
	}
	key, isVariable := strings.CutPrefix(entry.Key, "$")
	return key, key != "" && (!isVariable || entry.Val == nil)
}
