package awk

import (
	"cmp"
	"slices"
	"strings"
)

// A sortKey orders an element by its first three fields in turn, then by its subscript.
type sortKey struct {
	rank      int // numbers, strings, arrays
	number    float64
	text      string
	subscript string
	element   *element
}

// sorted lists an array in a predefined order, such as @val_num_desc, or that of a comparison function.
func (m *machine) sorted(a *array, order string) []*element {
	elements := a.elements()
	if order == "" || order == "@unsorted" {
		return elements
	}
	if compare := m.functions[order]; compare != nil {
		slices.SortStableFunc(elements, func(x, y *element) int {
			base := len(m.stack)
			m.stack = append(m.stack, &cell{value: x.key.value()}, x.argument(), &cell{value: y.key.value()}, y.argument())
			return cmp.Compare(m.invoke(compare, base).number(), 0)
		})
		return elements
	}
	by, descending := strings.CutSuffix(order, "_desc")
	by, ascending := strings.CutSuffix(by, "_asc")
	if ascending == descending || !slices.Contains([]string{"@ind_str", "@ind_num", "@val_str", "@val_num", "@val_type"}, by) {
		m.failf("sort comparison function `%s' is not defined", order)
	}
	keys := make([]*sortKey, len(elements))
	for i, e := range elements {
		keys[i] = m.sortKey(e, by)
	}
	slices.SortFunc(keys, compareSortKeys)
	for i, k := range keys {
		elements[i] = k.element
	}
	if descending {
		slices.Reverse(elements)
	}
	return elements
}

func compareSortKeys(x, y *sortKey) int {
	if order := cmp.Or(x.rank-y.rank, cmp.Compare(x.number, y.number)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(x.text, y.text), strings.Compare(x.subscript, y.subscript))
}

func (m *machine) sortKey(e *element, by string) *sortKey {
	k := &sortKey{subscript: e.key.String(), element: e}
	n, isNumber := e.numeric()
	switch {
	case by == "@ind_str":
		k.text = m.fold(k.subscript)
	case by == "@ind_num":
		k.number = stringValue(k.subscript).number()
	case e.isArray():
		k.rank = 2
	case by == "@val_num":
		k.number, k.text = e.number(), m.toString(e.value)
	case by == "@val_type" && isNumber:
		k.number = n
	default:
		k.rank, k.text = 1, m.fold(m.toString(e.value))
	}
	return k
}

// loopOrder is PROCINFO["sorted_in"].
func (m *machine) loopOrder() string {
	if order := m.procinfo.find(stringKey("sorted_in")); order != nil {
		return order.s
	}
	return ""
}

// sortBuiltin compiles asort or asorti, which keep of each element what pick returns.
func sortBuiltin(defaultOrder string, pick func(*element) cell) func(*call) operand {
	return func(c *call) operand {
		source, order := c.array(c.args[0]), c.textOr(2, defaultOrder)
		dest := source
		if len(c.args) > 1 {
			dest = c.array(c.args[1])
		}
		return c.fromNumber(func() float64 {
			sorted := c.sorted(source(), cmp.Or(order(), defaultOrder))
			elements := dest().reset(len(sorted))
			for i, e := range sorted {
				elements[i].cell = pick(e)
			}
			return float64(len(sorted))
		})
	}
}

func pickValue(e *element) cell { return e.cell }

func pickKey(e *element) cell {
	if e.key.isInt {
		return cell{value: inputValue(e.key.String())}
	}
	return cell{value: stringValue(e.key.text)}
}
