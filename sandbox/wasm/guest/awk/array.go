package awk

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A cell is a variable or an element. An unset one that is passed to a function shares a tentative
// array with the parameter, so that both become that array if either is used as one.
type cell struct {
	value
	array *array
}

func (c *cell) isArray() bool { return c.array != nil && !c.array.tentative }

// A key is a subscript. One that spells an integer in the usual way is always held as that integer.
type key struct {
	text  string
	index int
	isInt bool
}

func intKey(i int) key { return key{index: i, isInt: true} }

func stringKey(s string) key {
	digits := strings.TrimPrefix(s, "-")
	if digits == "" || len(digits) > maxExactDigits || digits[0] == '0' && s != "0" {
		return key{text: s}
	}
	for i := range len(digits) {
		if digits[i]-'0' > 9 {
			return key{text: s}
		}
	}
	i, _ := strconv.Atoi(s) // it was just seen to be one
	return intKey(i)
}

func (m *machine) toKey(v value) key {
	const limit = 1e15 // has more than maxExactDigits
	if v.kind == numberKind && -limit < v.n && v.n < limit && v.n == float64(int(v.n)) {
		return intKey(int(v.n))
	}
	return stringKey(m.toString(v))
}

func (k key) String() string {
	if k.isInt {
		return strconv.Itoa(k.index)
	}
	return k.text
}

// value is what a for-in loop assigns.
func (k key) value() value {
	if k.isInt {
		return value{kind: indexKind, s: k.String()}
	}
	return stringValue(k.text)
}

type element struct {
	cell
	key    key
	serial int // orders elements by age
}

type array struct {
	dense     []*element // those with keys from 1 up, or nil where deleted
	sparse    map[int]*element
	named     map[string]*element
	length    int
	serial    int
	tentative bool
}

func (a *array) isDense(k key) bool { return k.index > 0 && k.index <= len(a.dense) }

func (a *array) find(k key) *element {
	switch {
	case !k.isInt:
		return a.named[k.text]
	case a.isDense(k):
		return a.dense[k.index-1]
	}
	return a.sparse[k.index]
}

// at returns an element, which it creates if need be.
func (a *array) at(k key) *cell {
	e := a.find(k)
	if e == nil {
		k.text = strings.Clone(k.text) // or it would keep a whole record alive
		e = &element{key: k, serial: a.serial}
		a.insert(e)
	}
	return &e.cell
}

func (a *array) insert(e *element) {
	a.serial++
	a.length++
	switch k := e.key; {
	case !k.isInt:
		if a.named == nil {
			a.named = map[string]*element{}
		}
		a.named[k.text] = e
	case a.isDense(k):
		a.dense[k.index-1] = e
	case k.index == len(a.dense)+1:
		a.dense = append(a.dense, e)
	default:
		if a.sparse == nil {
			a.sparse = map[int]*element{}
		}
		a.sparse[k.index] = e
	}
}

func (a *array) remove(k key) {
	if a.find(k) == nil {
		return
	}
	a.length--
	switch {
	case !k.isInt:
		delete(a.named, k.text)
	case a.isDense(k):
		a.dense[k.index-1] = nil
	default:
		delete(a.sparse, k.index)
	}
}

func (a *array) clear() { *a = array{} }

// reset makes a hold count unset elements, with keys from 1, in one allocation, and returns them.
func (a *array) reset(count int) []element {
	*a = array{dense: slices.Grow(a.dense[:0], count), length: count, serial: count}
	elements := make([]element, count)
	for i := range elements {
		elements[i].key, elements[i].serial = intKey(i+1), i
		a.dense = append(a.dense, &elements[i])
	}
	return elements
}

// elements lists a by ascending key if all keys are integers, and otherwise in the order of insertion.
func (a *array) elements() []*element {
	list := append(make([]*element, 0, a.length), a.dense...)
	list = slices.DeleteFunc(list, func(e *element) bool { return e == nil })
	list = slices.AppendSeq(list, maps.Values(a.sparse))
	list = slices.AppendSeq(list, maps.Values(a.named))
	if len(a.named) > 0 {
		slices.SortFunc(list, func(x, y *element) int { return cmp.Compare(x.serial, y.serial) })
	} else if len(a.sparse) > 0 {
		slices.SortFunc(list, func(x, y *element) int { return cmp.Compare(x.key.index, y.key.index) })
	}
	return list
}
