package cpu

import (
	"os"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"skillslate/kernels/contract"
	"skillslate/kernels/cpu/simd"
)

// TestInterpretedSets runs the assembly text of each set, so that AVX-512 is tested on a chip without it. That AVX2 passes
// too is the check on the interpreter.
func TestInterpretedSets(t *testing.T) {
	sets := simd.Sets()
	for _, set := range sets[1:] {
		t.Run(set.Name, func(t *testing.T) {
			file := "simd/avx512_amd64.s"
			if set.Name == "AVX2" {
				file = "simd/avx2_amd64.s"
			}
			text, err := os.ReadFile(file)
			check(t, err)
			interpretAll(reflect.ValueOf(&set.Kernels).Elem(), parse(string(text)))
			check(t, selfCheck(set, sets[0]))
			check(t, contract.Compare(open(t, set, 1), open(t, sets[0], 1), contract.Odd, tolerance(set)))
		})
	}
}

// interpretAll replaces every function within a value.
func interpretAll(v reflect.Value, routines map[string][]instruction) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			interpretAll(field, routines)
		}
	case reflect.Array:
		for i := range v.Len() {
			interpretAll(v.Index(i), routines)
		}
	case reflect.Func:
		if !v.IsNil() {
			_, name, _ := strings.Cut(runtime.FuncForPC(v.Pointer()).Name(), ".")
			code, returns := routines[name], v.Type().NumOut()
			v.Set(reflect.MakeFunc(v.Type(), func(in []reflect.Value) []reflect.Value {
				return []reflect.Value{reflect.ValueOf(call(code, in))}[:returns]
			}))
		}
	}
}

type instruction struct {
	name     string
	operands []operand // the destination is last
	target   int       // of a jump
}

// An operand is a vector register of some lanes, an integer register, a number, or memory.
type operand struct {
	kind                       byte // 'v', 'r', '$', 'm' for an address, 'f' for the frame or 'c' for a constant
	lanes, register            int
	number, index, indexFactor int
	constant                   []uint32
}

var (
	integerRegisters = strings.Fields("AX BX CX DX SI DI R8 R9 R10 R11 R12 R13 R14 R15")
	addressForm      = regexp.MustCompile(`^(\d+)\((\w+)\)(?:\((\w+)\*(\d)\))?$`)
	dataForm         = regexp.MustCompile(`DATA (\w+<>)\+\d+\(SB\)/8, \$0x(\w{8})(\w{8})`)
)

func number(text string) int {
	n, _ := strconv.ParseInt(text, 0, 64)
	return int(n)
}

func parse(text string) map[string][]instruction {
	constants, routines := map[string][]uint32{}, map[string][]instruction{}
	for _, m := range dataForm.FindAllStringSubmatch(text, -1) {
		constants[m[1]+"(SB)"] = append(constants[m[1]+"(SB)"], uint32(number("0x"+m[3])), uint32(number("0x"+m[2])))
	}
	for _, routine := range strings.Split(text, "TEXT ·")[1:] {
		name, _, _ := strings.Cut(routine, "(")
		body, _, _ := strings.Cut(routine, "\n\tRET")
		lines := strings.Split(body, "\n")[1:]
		for _, line := range lines {
			if _, meaning, encoded := strings.Cut(line, "// "); encoded {
				line = meaning
			}
			words := strings.Fields(strings.ReplaceAll(line, ",", ""))
			i := instruction{name: words[0]}
			if i.name[0] == 'J' {
				i.target, words = slices.Index(lines, words[1]+":"), words[:1]
			}
			for _, word := range words[1:] {
				i.operands = append(i.operands, parseOperand(word, constants))
			}
			routines[name] = append(routines[name], i)
		}
	}
	return routines
}

func parseOperand(word string, constants map[string][]uint32) operand {
	switch {
	case word[0] == '$':
		return operand{kind: '$', number: number(word[1:])}
	case strings.HasSuffix(word, "(SB)"):
		return operand{kind: 'c', constant: constants[word]}
	case strings.HasSuffix(word, "(FP)"):
		return operand{kind: 'f', number: number(word[strings.Index(word, "+")+1 : len(word)-len("(FP)")])}
	case word[0] >= 'X' && word[0] <= 'Z':
		return operand{kind: 'v', lanes: 4 << (word[0] - 'X'), register: number(word[1:])}
	case slices.Contains(integerRegisters, word):
		return operand{kind: 'r', register: slices.Index(integerRegisters, word)}
	}
	m := addressForm.FindStringSubmatch(word)
	return operand{
		kind: 'm', number: number(m[1]), register: slices.Index(integerRegisters, m[2]),
		index: max(slices.Index(integerRegisters, m[3]), 0), indexFactor: number(m[4]),
	}
}
