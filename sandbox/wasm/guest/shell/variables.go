package shell

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// An attribute is a set of the flags of declare, in the order of attributeLetters.
type attribute uint8

const (
	indexed attribute = 1 << iota
	associative
	integer
	nameRef
	readOnly
	exported
	lowerCase
	upperCase

	attributeLetters = "aAinrxlu"
)

func attributesOf(flags string) (set attribute) {
	for _, flag := range flags {
		if i := strings.IndexRune(attributeLetters, flag); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

func (a attribute) String() (letters string) {
	for i, letter := range attributeLetters {
		if a&(1<<i) != 0 {
			letters += string(letter)
		}
	}
	return letters
}

// A variable has its value in text, elements or table, as its attributes say. It is nil if it was never declared.
type variable struct {
	attributes attribute
	assigned   bool
	depth      int // of the function that it is local to
	owner      *generation
	text       string
	elements   []element // by rising index
	table      map[string]string
	joined     *strings.Builder // the last result of +=, with room for more
}

type element struct {
	index int64
	value string
}

func scalar(text string) *variable { return &variable{assigned: true, text: text} }

func array(values []string) *variable {
	v := &variable{attributes: indexed, assigned: true, elements: make([]element, len(values))}
	for i, value := range values {
		v.elements[i] = element{int64(i), value}
	}
	return v
}

func (v *variable) is(a attribute) bool { return v != nil && v.attributes&a != 0 }

func (v *variable) isAssigned() bool { return v != nil && v.assigned }

// find returns where the element with an index is, or belongs.
func (v *variable) find(index int64) (position int, found bool) {
	if 0 <= index && index < int64(len(v.elements)) && v.elements[index].index == index {
		return int(index), true
	}
	return slices.BinarySearchFunc(v.elements, index, func(e element, index int64) int { return cmp.Compare(e.index, index) })
}

// end returns the index after the last.
func (v *variable) end() int64 {
	if v.is(indexed) && len(v.elements) > 0 {
		return v.elements[len(v.elements)-1].index + 1
	}
	return truth(v.isAssigned() && !v.is(indexed))
}

func (v *variable) get(at place) (value string, ok bool) {
	switch {
	case !v.isAssigned():
	case v.is(associative):
		value, ok = v.table[at.tableKey()]
	case v.is(indexed):
		if i, found := v.find(at.index); found {
			return v.elements[i].value, true
		}
	case at.index == 0:
		return v.text, true
	}
	return value, ok
}

func (v *variable) put(at place, value string) {
	if at.subscripted {
		v.makeArray(indexed)
	}
	switch v.assigned = true; {
	case v.is(associative):
		v.table[at.tableKey()] = value
	case !v.is(indexed):
		v.text = value
	default:
		if i, found := v.find(at.index); found {
			v.elements[i].value = value
		} else {
			v.elements = slices.Insert(v.elements, i, element{at.index, value})
		}
	}
}

// join is old + more, without copying old if it came from the last join.
func (v *variable) join(old, more string) string {
	if old == "" {
		return more
	}
	if v.joined == nil || v.joined.String() != old {
		v.joined = &strings.Builder{}
		v.joined.WriteString(old)
	}
	v.joined.WriteString(more)
	return v.joined.String()
}

func (v *variable) remove(at place) {
	if v.is(associative) {
		delete(v.table, at.key)
	} else if i, found := v.find(at.index); found {
		v.elements = slices.Delete(v.elements, i, i+1)
	}
}

// makeArray turns a scalar into an array of a kind.
func (v *variable) makeArray(kind attribute) {
	if v.is(indexed | associative) {
		return
	}
	if v.attributes |= kind; kind == associative {
		v.table = map[string]string{}
	}
	if v.assigned {
		v.put(place{}, v.text)
	}
}

func (v *variable) keys() (keys []string) {
	switch {
	case !v.isAssigned():
	case v.is(associative):
		return slices.Sorted(maps.Keys(v.table))
	case v.is(indexed):
		for _, e := range v.elements {
			keys = append(keys, strconv.FormatInt(e.index, 10))
		}
	default:
		return []string{"0"}
	}
	return keys
}

func (v *variable) count() int {
	if v.is(indexed | associative) {
		return len(v.elements) + len(v.table)
	}
	return int(v.end())
}

func (v *variable) values() []string {
	values := make([]string, 0, v.count())
	switch {
	case v.is(associative):
		for _, key := range v.keys() {
			values = append(values, v.table[key])
		}
	case v.is(indexed):
		for _, e := range v.elements {
			values = append(values, e.value)
		}
	case v.isAssigned():
		values = append(values, v.text)
	}
	return values
}

// slice returns up to count elements of an indexed array, from an index on.
func (v *variable) slice(index, count int64) (values []string) {
	first, _ := v.find(index)
	rest := v.elements[first:]
	for _, e := range rest[:min(count, int64(len(rest)))] {
		values = append(values, e.value)
	}
	return values
}
