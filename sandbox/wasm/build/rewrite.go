package main

import (
	"encoding/binary"
	"errors"
	"strconv"

	"skillslate/sandbox/wasm/abi"
)

// Sections of a WebAssembly module.
const (
	sectionCustom    = 0
	sectionImport    = 2
	sectionGlobal    = 6
	sectionExport    = 7
	sectionCode      = 10
	sectionData      = 11
	sectionDataCount = 12
)

// A reader consumes the output of Go's linker, which it trusts to be well formed.
type reader struct{ rest []byte }

func (r *reader) take(n int) []byte {
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte { return r.take(1)[0] }

// number reads a LEB128 number. It is right for signed ones too, unless they are negative.
func (r *reader) number() int {
	value := 0
	for shift := 0; ; shift += 7 {
		b := r.byte()
		value |= int(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
}

func (r *reader) sized() []byte { return r.take(r.number()) }

func appendNumber(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendSized(b, content []byte) []byte { return append(appendNumber(b, len(content)), content...) }

// rewrite fits Go's output for snapshots and for limits. The data moves out of the module, so that a new
// instance copies nothing; the globals are exported, so that they can be restored; and the code is metered.
func rewrite(module []byte) (code, memory []byte, err error) {
	in := reader{module}
	code = append(code, in.take(8)...)
	var meter meter
	for len(in.rest) > 0 {
		id, content := in.byte(), in.sized()
		section := reader{content}
		switch id {
		case sectionCustom, sectionDataCount:
			continue
		case sectionData:
			memory = layOut(section)
			continue
		case sectionImport:
			meter.tick, err = findTick(section)
		case sectionGlobal:
			meter.fuel = section.number()
			content = append(appendNumber(nil, meter.fuel+1), section.rest...)
			content = append(content, typeI32, 1, opI32Const, 0, opEnd) // mutable, from 0
		case sectionExport:
			content = exportGlobals(section, meter.fuel+1)
		case sectionCode:
			content, err = meter.functions(section)
		}
		if err != nil {
			return nil, nil, err
		}
		code = appendSized(append(code, id), content)
	}
	return code, memory, nil
}

func findTick(imports reader) (int, error) {
	for index := range imports.number() {
		imports.sized() // the module's name
		if name := imports.sized(); string(name) == "tick" {
			return index, nil
		}
		imports.byte() // Go imports only functions
		imports.number()
	}
	return 0, errors.New("the guest does not import tick")
}

func exportGlobals(exports reader, globals int) []byte {
	const kindGlobal = 3
	out := appendNumber(nil, exports.number()+globals)
	out = append(out, exports.rest...)
	for index := range globals {
		out = appendSized(out, []byte(abi.GlobalPrefix+strconv.Itoa(index)))
		out = appendNumber(append(out, kindGlobal), index)
	}
	return out
}

// layOut returns the memory that the data segments describe.
func layOut(data reader) (memory []byte) {
	for range data.number() {
		data.take(2) // memory 0, i32.const
		offset := data.number()
		data.byte() // end
		segment := data.sized()
		memory = append(memory, make([]byte, max(offset+len(segment)-len(memory), 0))...)
		copy(memory[offset:], segment)
	}
	return memory
}
