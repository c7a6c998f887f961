// Package glob matches names against shell patterns, as fnmatch(3) does with no flags:
// wildcards match slashes and leading dots too.
package glob

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// A Matcher reports whether all of name matches a pattern.
type Matcher func(name string) bool

// Compile returns the matcher for a pattern. A malformed pattern matches nothing.
func Compile(glob string) Matcher {
	if strings.ContainsAny(glob, `?[\`) {
		return viaRegexp(glob, 0)
	}
	parts := strings.Split(glob, "*")
	return func(name string) bool { return matchParts(parts, name) }
}

// CompileFold is Compile without regard to case.
func CompileFold(glob string) Matcher {
	if strings.Contains(glob, "[") {
		return viaRegexp(glob, pattern.NoGlobCase)
	}
	match := Compile(strings.ToLower(glob))
	return func(name string) bool { return match(strings.ToLower(name)) }
}

// Any returns a matcher for names that match at least one of the patterns.
func Any(globs []string) Matcher {
	matchers := make([]Matcher, len(globs))
	for i, glob := range globs {
		matchers[i] = Compile(glob)
	}
	return func(name string) bool {
		for _, match := range matchers {
			if match(name) {
				return true
			}
		}
		return false
	}
}

// matchParts matches the plain text between a pattern's stars, which spares most patterns a regexp.
func matchParts(parts []string, name string) bool {
	last := len(parts) - 1
	name, ok := strings.CutPrefix(name, parts[0])
	if last == 0 {
		return ok && name == ""
	}
	for i := 1; ok && i < last; i++ {
		_, name, ok = strings.Cut(name, parts[i])
	}
	return ok && strings.HasSuffix(name, parts[last])
}

func viaRegexp(glob string, mode pattern.Mode) Matcher {
	if expr, err := pattern.Regexp(glob, mode|pattern.EntireString); err == nil {
		if re, err := regexp.Compile(expr); err == nil {
			return re.MatchString
		}
	}
	return func(string) bool { return false }
}
