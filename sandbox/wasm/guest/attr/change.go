package attr

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

const (
	allBits   = 0o7777
	setIDBits = 0o6000
	operators = "+-="
)

var letterBits = map[rune]uint32{
	'u': 0o4700, 'g': 0o2070, 'o': 0o1007, 'a': allBits,
	'r': 0o444, 'w': 0o222, 'x': 0o111, 's': setIDBits, 't': 0o1000,
}

// A Change is the mode operand of chmod: 644, or u+x,go=r.
type Change []action

type action struct {
	operator byte
	who      uint32 // 0 if the umask decides
	bits     uint32
	letters  string
	spared   uint32 // what a folder keeps unless it is given in bits
}

// ParseChange reads an octal or symbolic mode.
func ParseChange(text string) (Change, error) {
	if bits, err := strconv.ParseUint(text, 8, 12); err == nil {
		set := action{operator: '=', who: allBits, bits: uint32(bits)}
		if len(text) < len("00755") {
			set.spared = setIDBits
		}
		return Change{set}, nil
	}
	var change Change
	for clause := range strings.SplitSeq(text, ",") {
		actions := parseClause(clause)
		if actions == nil {
			return nil, fmt.Errorf("invalid mode: ‘%s’", text)
		}
		change = append(change, actions...)
	}
	return change, nil
}

func bitsOf(letters string) (bits uint32) {
	for _, letter := range letters {
		bits |= letterBits[letter]
	}
	return bits
}

func isClass(letters string) bool { return letters == "u" || letters == "g" || letters == "o" }

// parseClause returns nil for a malformed clause.
func parseClause(clause string) (actions []action) {
	rest := strings.TrimLeft(clause, "ugoa")
	who := bitsOf(strings.TrimSuffix(clause, rest))
	for rest != "" {
		end := 1 + strings.IndexAny(rest[1:]+operators, operators)
		next := action{operator: rest[0], who: who, letters: rest[1:end], spared: setIDBits}
		octal, err := strconv.ParseUint(next.letters, 8, 12)
		switch rest = rest[end:]; {
		case strings.IndexByte(operators, next.operator) < 0:
			return nil
		case err == nil && who == 0:
			next = action{operator: next.operator, who: allBits, bits: uint32(octal)}
		case strings.Trim(next.letters, "rwxXst") == "":
			next.bits = bitsOf(next.letters)
		case !isClass(next.letters):
			return nil
		}
		actions = append(actions, next)
	}
	return actions
}

// Apply returns what the change makes of mode.
func (c Change) Apply(mode, umask fs.FileMode) fs.FileMode {
	octal := Octal(mode)
	for _, a := range c {
		bits, affected := a.bits, a.who
		if isClass(a.letters) {
			bits = (octal >> (3 * strings.Index("ogu", a.letters)) & 7) * 0o111
		} else if strings.Contains(a.letters, "X") && (mode.IsDir() || octal&0o111 != 0) {
			bits |= 0o111
		}
		if a.who == 0 {
			bits, affected = bits&^uint32(umask), allBits
		}
		if mode.IsDir() {
			affected &^= a.spared &^ bits
		}
		switch bits &= affected; a.operator {
		case '+':
			octal |= bits
		case '-':
			octal &^= bits
		default:
			octal = octal&^affected | bits
		}
	}
	return mode.Type() | fromOctal(octal)
}
