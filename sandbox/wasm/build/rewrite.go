package main

import (
	"errors"
	"fmt"
	"strconv"

	"skillslate/sandbox/wasm/abi"
)

// Sections of a WebAssembly module.
const (
	sectionCustom    = 0
	sectionImport    = 2
	sectionFunction  = 3
	sectionGlobal    = 6
	sectionExport    = 7
	sectionCode      = 10
	sectionData      = 11
	sectionDataCount = 12
)

// A module is Go's output, and what the passes need to know of it.
type module struct {
	order    []byte
	sections map[byte][]byte
	names    map[int]string // of functions, by index
	tick     int            // the index of that import
	globals  int
}

const preambleSize = 8

func parse(binary []byte) (*module, error) {
	m := &module{sections: map[byte][]byte{}, names: map[int]string{}, tick: -1}
	for in := (reader{binary[preambleSize:]}); len(in.rest) > 0; {
		id, content := in.byte(), reader{in.sized()}
		if id != sectionCustom {
			m.order, m.sections[id] = append(m.order, id), content.rest
		} else if string(content.sized()) == "name" {
			content.byte() // Go writes only the names of functions
			names := reader{content.sized()}
			for range names.number() {
				index := names.number()
				m.names[index] = string(names.sized())
			}
		}
	}
	imports := m.section(sectionImport)
	for index := range imports.number() {
		imports.sized() // the module's name
		if string(imports.sized()) == "tick" {
			m.tick = index
		}
		imports.byte() // Go imports only functions
		imports.number()
	}
	if m.tick < 0 || len(m.names) == 0 {
		return nil, errors.New("the guest must import tick, and keep the names of its functions")
	}
	m.globals = m.section(sectionGlobal).number()
	return m, nil
}

func (m *module) section(id byte) *reader { return &reader{m.sections[id]} }

// rewrite fits Go's output for snapshots and for limits. The data moves out of the module, so that a new instance
// copies nothing; the globals are exported, so that they can be restored; and the code is tightened and metered.
func rewrite(binary []byte) (code, memory []byte, err error) {
	m, err := parse(binary)
	if err != nil {
		return nil, nil, err
	}
	code = append(code, binary[:preambleSize]...)
	for _, id := range m.order {
		content := m.sections[id]
		switch id {
		case sectionData, sectionDataCount:
			continue
		case sectionGlobal:
			content = m.withCounter()
		case sectionExport:
			content = m.withGlobalsExported()
		case sectionCode:
			if content, err = m.rewriteCode(); err != nil {
				return nil, nil, err
			}
		}
		code = appendSized(append(code, id), content)
	}
	return code, m.memory(), nil
}

// withCounter adds the meter's global after Go's.
func (m *module) withCounter() []byte {
	const mutable = 1
	globals := m.section(sectionGlobal)
	out := appendNumber(nil, globals.number()+1)
	return append(append(out, globals.rest...), typeI32, mutable, opI32Const, 0, opEnd)
}

func (m *module) withGlobalsExported() []byte {
	const kindGlobal = 3
	exports := m.section(sectionExport)
	out := appendNumber(nil, exports.number()+m.globals)
	out = append(out, exports.rest...)
	for index := range m.globals {
		out = appendSized(out, []byte(abi.GlobalPrefix+strconv.Itoa(index)))
		out = appendNumber(append(out, kindGlobal), index)
	}
	return out
}

func (m *module) memory() (memory []byte) {
	data := m.section(sectionData)
	for range data.number() {
		data.take(2) // memory 0, i32.const
		offset := data.signed()
		data.byte() // end
		segment := data.sized()
		memory = append(memory, make([]byte, max(offset+len(segment)-len(memory), 0))...)
		copy(memory[offset:], segment)
	}
	return memory
}

func (m *module) rewriteCode() ([]byte, error) {
	types, bodies := m.section(sectionFunction), m.section(sectionCode)
	out := appendNumber(nil, bodies.number())
	for index := range types.number() {
		body, err := m.rewriteFunction(reader{bodies.sized()}, types.number())
		if err != nil {
			return nil, fmt.Errorf("function %d: %w", index, err)
		}
		out = appendSized(out, body)
	}
	return out, nil
}

// goType is the type of the functions that Go compiles, which take one parameter. The rest are a few in assembly.
const goType = 0

func (m *module) rewriteFunction(body reader, functionType int) ([]byte, error) {
	groups := body.number()
	out, locals := appendNumber(nil, groups+1), 1
	for range groups {
		count := body.number()
		out, locals = append(appendNumber(out, count), body.byte()), locals+count
	}
	out = append(appendNumber(out, locals+1), typeI32) // an address for each local, and one for the frame
	code, err := decode(body)
	if functionType == goType && startsWith(code, do(opGlobalGet, spGlobal), do(opLocalSet, spLocal)) {
		code = nestLoops(foldNegations(cutDeadReturns(code, m.names)), m.names)
		code = shareFieldChecks(shareFrameChecks(code, 2*locals), locals)
	}
	return encode(out, meter(code, m.globals, m.tick)), err
}
