package jq

import (
	"fmt"
	"strings"

	"github.com/dlclark/regexp2/v2"
	"github.com/itchyny/gojq"
)

const (
	maxBacktrack     = 1 << 24
	maxCachedRegexps = 64
)

// posixClasses spells the classes that regexp2 lacks.
var posixClasses = []string{
	"[:alpha:]", `\p{L}`, "[:digit:]", `\d`, "[:alnum:]", `\p{L}\d`, "[:upper:]", `\p{Lu}`, "[:lower:]", `\p{Ll}`,
	"[:space:]", `\s`, "[:blank:]", `\p{Zs}\t`, "[:punct:]", "\\p{P}$+<=>^`|~", "[:xdigit:]", `0-9a-fA-F`, "[:word:]", `\w`,
	"[:cntrl:]", `\p{Cc}`, "[:ascii:]", `\x00-\x7f`, "[:graph:]", `!-~\u00a1-\uffff`, "[:print:]", ` -~\u00a0-\uffff`,
}

// A pattern is a regular expression and its flags.
type pattern struct{ source, flags string }

// compile uses regexp2, which like jq's engine and unlike gojq's has look-around and a \w for all of Unicode.
func (p pattern) compile() (*regexp2.Regexp, error) {
	var options regexp2.RegexOptions
	for _, flag := range p.flags {
		switch flag {
		case 'i':
			options |= regexp2.IgnoreCase
		case 'x':
			options |= regexp2.IgnorePatternWhitespace
		case 'm', 'p':
			options |= regexp2.Singleline
		case 'g', 'n', 's':
		default:
			return nil, fmt.Errorf("%s is not a valid modifier string", p.flags)
		}
	}
	source := p.source
	if strings.Contains(source, "[:") {
		source = strings.NewReplacer(posixClasses...).Replace(source)
	}
	return regexp2.Compile(source, options, regexp2.OptionMaintainCaptureOrder(),
		regexp2.OptionMaxBacktrackingStackSize(maxBacktrack))
}

// regexp returns the compiled form of args, which are a pattern and its flags or null.
func (s *session) regexp(subject any, args []any) (re *regexp2.Regexp, flags string, err error) {
	source, _ := args[0].(string)
	flags, _ = args[1].(string)
	for i, v := range []any{subject, args[0], args[1]} {
		if _, ok := v.(string); !ok && (i < 2 || v != nil) {
			return nil, "", fmt.Errorf("%s (%s) cannot be matched, as it is not a string", gojq.TypeOf(v), gojq.Preview(v))
		}
	}
	key := pattern{source, flags}
	if re = s.regexps[key]; re == nil {
		if len(s.regexps)%maxCachedRegexps == 0 {
			s.regexps = map[pattern]*regexp2.Regexp{}
		}
		re, err = key.compile()
		s.regexps[key] = re
	}
	return re, flags, err
}

func (s *session) test(v any, args []any) any {
	re, _, err := s.regexp(v, args)
	if err != nil {
		return err
	}
	found, err := re.MatchString(v.(string))
	if err != nil {
		return err
	}
	return found
}

// matches returns an array of match objects.
func (s *session) matches(v any, args []any) any {
	re, flags, err := s.regexp(v, args)
	if err != nil {
		return err
	}
	found := []any{}
	m, err := re.FindStringMatch(v.(string))
	for ; m != nil && err == nil; m, err = re.FindNextMatch(m) {
		if m.RuneLength == 0 && strings.Contains(flags, "n") {
			continue
		}
		if found = append(found, s.matchObject(m)); !strings.Contains(flags, "g") {
			break
		}
	}
	if err != nil {
		return err
	}
	return found
}

func (s *session) matchObject(m *regexp2.Match) object {
	captures := []any{}
	for _, group := range m.Groups()[1:] {
		var name any
		if !isInteger(group.Name) {
			name = group.Name
		}
		fields := []any{"offset", -1, "string", nil, "length", 0, "name", name}
		if len(group.Captures) > 0 {
			fields = []any{"offset", group.RuneIndex, "length", group.RuneLength, "string", group.String(), "name", name}
		}
		captures = append(captures, s.order.build(fields...))
	}
	return s.order.build("offset", m.RuneIndex, "length", m.RuneLength, "string", m.String(), "captures", captures)
}
