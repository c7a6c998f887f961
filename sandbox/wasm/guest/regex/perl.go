package regex

import (
	"errors"
	"regexp/syntax"
	"strings"
)

func compilePerl(patterns []string, flags Flags) (*Regexp, error) {
	if len(patterns) > 1 {
		return nil, errors.New("the -P option only supports a single pattern")
	}
	expr, err := rewritePerl(patterns[0], flags)
	if err != nil {
		return nil, err
	}
	switch {
	case flags&WholeText != 0:
		expr = `\A(?:` + expr + `)\z`
	case flags&WholeWord != 0:
		expr = `(?<!\w)(?:` + expr + `)(?!\w)`
	}
	if flags&IgnoreCase != 0 {
		expr = "(?i)" + expr
	}
	re := &Regexp{flags: flags}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err == nil {
		re.required = requiredLiterals(tree)
	}
	if err != nil || flags&Bytes != 0 || strings.Contains(expr, keepGroup) {
		re.engine, err = newBacktracker(expr, flags)
		return re, err
	}
	re.groups, re.engine = tree.MaxCap(), newAutomaton(tree, expr, false)
	if uses(tree, syntax.OpWordBoundary, syntax.OpNoWordBoundary) || strings.Join(tree.CapNames(), "") != "" {
		return re, nil // a DFA has other letters at word edges, and takes a named group for an edge
	}
	steps, err := newStepper(tree, flags)
	if err == nil {
		re.engine = newDFA(steps, re.engine, true) // it finds where a match starts, but Perl's need not be the longest
	}
	return re, err
}

// perlEscapes are the escapes that the engines lack or read otherwise, outside brackets and inside.
var perlEscapes = map[byte][2]string{
	'K': {"(?<" + keepGroup + ">)", `\K`},
	'h': {`[\t\p{Zs}]`, `\t\p{Zs}`},
	'H': {`[^\t\p{Zs}]`, `\x00-\x08\n-\x1f!-\x{10ffff}`},
	'v': {`[\n-\r]`, `\n-\r`},
	'R': {`(?:\r\n|[\n-\r])`, `\R`},
	'N': {`[^\n]`, `\N`},
	'e': {`\x1b`, `\x1b`},
	'<': {"<", "<"},
}

// rewritePerl spells a pattern so that both engines read it as PCRE does.
func rewritePerl(pattern string, flags Flags) (string, error) {
	var out []byte
	inBrackets := 0
	for rest := pattern; rest != ""; {
		size := 1
		switch c := rest[0]; {
		case strings.HasPrefix(rest, `\Q`):
			var quoted string
			quoted, rest, _ = strings.Cut(rest[2:], `\E`)
			for _, r := range quoted {
				out = appendLiteral(out, r)
			}
			continue
		case c == '\\' && len(rest) > 1:
			size = 2
			if forms, ok := perlEscapes[rest[1]]; ok {
				out, rest = append(out, forms[inBrackets]...), rest[2:]
				continue
			}
			if strings.IndexByte("CFIJLMOTUVXYgijlmoquy", rest[1]) >= 0 {
				return "", errors.New("unsupported escape " + rest[:2])
			}
		case c >= 0x80 && flags&Bytes != 0:
			out, rest = appendLiteral(out, rune(c)), rest[1:]
			continue
		case c == '[' && inBrackets == 0:
			inBrackets = 1
			size = len(rest) - len(strings.TrimPrefix(strings.TrimPrefix(rest[1:], "^"), "]"))
		case strings.HasPrefix(rest, "[:") && strings.Contains(rest[2:], ":]"):
			size = strings.Index(rest[2:], ":]") + 4
		case c == '[':
			out = append(out, '\\')
		case c == ']':
			inBrackets = 0
		}
		out, rest = append(out, rest[:size]...), rest[size:]
	}
	return string(out), nil
}
