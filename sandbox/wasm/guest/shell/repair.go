package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// repair rewords what bash accepts but the parser has rejected.
func repair(source string, err error) (repaired string, ok bool) {
	pos, _ := describeSyntaxError(err)
	offset := min(int(pos.Offset()), len(source))
	before, rest := source[:offset], source[offset:]
	if strings.HasPrefix(rest, ":}") { // ${name:1:}
		return before + ":0" + rest[1:], true
	} else if repaired, ok = quoteSubscriptAt(source, offset); ok {
		return repaired, true
	}
	return repairArithmeticAt(source, offset)
}

// quoteSubscriptAt quotes the subscript around offset, if there is one. The parser takes each for arithmetic,
// which a key such as that of sizes[a.txt] is not.
func quoteSubscriptAt(source string, offset int) (repaired string, ok bool) {
	offset = min(offset, len(source)-1)
	start := strings.LastIndexByte(source[:offset+1], '[') + 1
	key, rest, closed := strings.Cut(source[start:], "]")
	if start < 2 || !closed || key == "" || start+len(key) < offset || strings.ContainsAny(key, "\"'\\\n") {
		return "", false
	}
	if isElement := syntax.ValidName("_" + source[start-2:start-1]); !isElement && !strings.HasPrefix(rest, "=") {
		return "", false
	}
	return source[:start] + `"` + key + `"]` + rest, true
}

// repairArithmeticAt quotes the inside of the (( )) around offset, if there is one. What the parser rejects there
// may make sense once expanded, as $((1 $op 2)) does, and is otherwise an error only if it is reached.
// Parentheses that do not close together are those of subshells, and are set apart.
func repairArithmeticAt(source string, offset int) (repaired string, ok bool) {
	for start := min(offset+len("$(("), len(source)); ; {
		if start = strings.LastIndex(source[:start], "(("); start < 0 {
			return "", false
		}
		for start > 0 && source[start-1] == '(' {
			start--
		}
		end := start + 2
		for depth := 0; end < len(source) && (depth > 0 || source[end] != ')'); end++ {
			depth += strings.Count(source[end:end+1], "(") - strings.Count(source[end:end+1], ")")
		}
		if end < offset || end == len(source) {
			continue
		} else if !strings.HasPrefix(source[end:], "))") {
			return source[:start+1] + " " + source[start+1:], true
		}
		inside := source[start+2 : end]
		return source[:start+2] + `"` + inside + `"` + source[end:], !strings.HasPrefix(inside, `"`) && !strings.Contains(inside, ";")
	}
}
