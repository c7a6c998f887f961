package shell

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"skillslate/sandbox/wasm/guest/glob"
)

const (
	patternCharacters = `*?[]\()|!^`
	regexCharacters   = `\.[]()*+?{}|^$`
)

// remember spares a loop from compiling its patterns each time round.
func remember[V any](cache *map[string]V, key string, compile func() V) V {
	const capacity = 64
	value, ok := (*cache)[key]
	if !ok {
		if value = compile(); *cache == nil || len(*cache) == capacity {
			*cache = map[string]V{}
		}
		(*cache)[key] = value
	}
	return value
}

// matches reports whether text matches a word as a shell pattern.
func (sh *shell) matches(word *syntax.Word, text string) bool {
	shape := sh.escaped(word, patternCharacters)
	if sh.has(noCaseMatch) {
		shape, text = strings.ToLower(shape), strings.ToLower(text)
	}
	return sh.matcher(shape, true)(text)
}

func isExtended(shape string) bool {
	return strings.Contains(shape, "(") && slices.ContainsFunc([]string{"?(", "*(", "+(", "@(", "!("}, func(operator string) bool {
		return strings.Contains(shape, operator)
	})
}

func (sh *shell) isPattern(shape string) bool {
	return pattern.HasMeta(shape, 0) || sh.has(extGlob) && isExtended(shape)
}

func (sh *shell) matcher(shape string, extended bool) glob.Matcher {
	if !extended || !isExtended(shape) {
		return remember(&sh.matchers, shape, func() glob.Matcher { return glob.Compile(shape) })
	}
	_, err := pattern.Regexp(shape, pattern.ExtendedOperators)
	if negation, ok := errors.AsType[*pattern.NegExtGlobError](err); ok {
		return sh.negatedMatcher(shape, negation.Groups[0])
	}
	if re := sh.regexp("^", shape, "$", true); re != nil {
		return re.MatchString
	}
	return func(string) bool { return false }
}

// negatedMatcher tries each span of a text for a !(...), which no regular expression can match.
func (sh *shell) negatedMatcher(shape string, group pattern.NegExtGlobGroup) glob.Matcher {
	before, after := sh.matcher(shape[:group.Start], true), sh.matcher(shape[group.End:], true)
	excluded := sh.matcher("@"+shape[group.Start+1:group.End], true)
	return func(text string) bool {
		for start := range len(text) + 1 {
			if sh.proc.Checkpoint(); !before(text[:start]) {
				continue
			}
			for end := start; end <= len(text); end++ {
				if after(text[end:]) && !excluded(text[start:end]) {
					return true
				}
			}
		}
		return false
	}
}

// regexp translates a pattern and puts it between two pieces of a regular expression. It is nil after an error.
func (sh *shell) regexp(start, shape, end string, extended bool) *regexp.Regexp {
	mode := pattern.Mode(0)
	if extended {
		mode = pattern.ExtendedOperators
	}
	expr, err := pattern.Regexp(shape, mode)
	if sh.check(err); err != nil {
		return nil
	}
	expr = start + "(?s:" + expr + ")" + end
	return remember(&sh.regexps, expr, func() *regexp.Regexp {
		re, err := regexp.Compile(expr)
		if sh.check(err); err == nil {
			re.Longest()
		}
		return re
	})
}

// replacer is ${name/pattern/text}, where & in the text stands for the match.
func (sh *shell) replacer(replace *syntax.Replace) func(string) string {
	shape, pieces := sh.escaped(replace.Orig, patternCharacters+"#%"), splitAtAmpersands(sh.escaped(replace.With, `\&`))
	count := 1
	if replace.All {
		count = -1
	}
	find := sh.finder(shape, replace.All)
	return func(text string) string {
		var result strings.Builder
		done := 0
		for _, span := range find(text, count) {
			result.WriteString(text[done:span[0]])
			result.WriteString(strings.Join(pieces, text[span[0]:span[1]]))
			if done = span[1]; result.Len() > maxText {
				sh.check(errTooLong)
				break
			}
		}
		return result.String() + text[done:]
	}
}

// finder returns a function like [regexp.Regexp.FindAllStringIndex] for the pattern of a replacement.
func (sh *shell) finder(shape string, all bool) func(text string, count int) [][]int {
	start, end := "", ""
	switch {
	case shape == "":
		return func(string, int) [][]int { return nil }
	case !all && shape[0] == '#':
		start, shape = "^", shape[1:]
	case !all && shape[0] == '%':
		end, shape = "$", shape[1:]
	}
	if !sh.isPattern(shape) {
		shape = escapeAny(withoutBackslashes.Replace(shape), patternCharacters) // a lone [ is no error
	}
	if sh.has(noCaseMatch) {
		start = "(?i)" + start
	}
	if re := sh.regexp(start, shape, end, sh.has(extGlob)); re != nil {
		return re.FindAllStringIndex
	}
	return sh.finder("", all)
}

func splitAtAmpersands(text string) (pieces []string) {
	var piece []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '&' {
			pieces, piece = append(pieces, string(piece)), piece[:0]
			continue
		}
		if strings.HasPrefix(text[i:], `\&`) || strings.HasPrefix(text[i:], `\\`) {
			i++
		}
		piece = append(piece, text[i])
	}
	return append(pieces, string(piece))
}

// trim removes the shortest or longest prefix or suffix that matches.
func trim(value, op string, match glob.Matcher) string {
	for cut := range len(value) + 1 {
		if op == "##" || op == "%" {
			cut = len(value) - cut
		}
		switch {
		case cut < len(value) && !utf8.RuneStart(value[cut]):
		case op[0] == '#' && match(value[:cut]):
			return value[cut:]
		case op[0] == '%' && match(value[cut:]):
			return value[:cut]
		}
	}
	return value
}
