package swe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The lists name tests as SWE-bench's and SWE-Gym's parsers once read them from a log, oddities included, so these must agree with those.

// The statuses of a test, as pytest prints them.
const (
	passed  = "PASSED"
	xfail   = "XFAIL"
	skipped = "SKIPPED"
	failed  = "FAILED"
	errored = "ERROR"
)

// outcomes are statuses by test.
type outcomes map[string]string

// parsers are by SWE-bench's names for them, less "parse_log_".
var parsers = map[string]func(log string) outcomes{
	"pytest":         pytestStyle{name: firstWord}.parse,
	"pytest_options": pytestStyle{name: shortOption}.parse,
	"pytest_v2":      pytestStyle{name: allWords, coloured: true, progress: true}.parse,
	"pydantic":       pytestStyle{name: firstWord, coloured: true, progress: true}.parse,
	"seaborn":        pytestStyle{name: firstWord, progress: true}.parse,
	"matplotlib":     pytestStyle{name: func(words []string) string { return mouseButtons.Replace(words[0]) }}.parse,
	"django":         parseDjango,
	"sympy":          parseSympy,
}

// parserAliases are the names that SWE-bench also has for them.
var parserAliases = map[string]string{
	"astroid": "pytest", "flask": "pytest", "marshmallow": "pytest", "pvlib": "pytest", "pyvista": "pytest", "sqlfluff": "pytest", "xarray": "pytest",
	"pydicom": "pytest_options", "pylint": "pytest_options", "requests": "pytest_options",
	"astropy": "pytest_v2", "scikit": "pytest_v2", "sphinx": "pytest_v2",
}

// A pytestStyle reads the summary of pytest -rA.
type pytestStyle struct {
	name     func(words []string) string
	coloured bool // the log may have colours
	progress bool // lines of the form "TEST STATUS" count too
}

var (
	colour       = regexp.MustCompile(`\[\d+m|[\x01-\x09\x0b-\x1f]`)
	percentage   = regexp.MustCompile(`\s+\[ *\d+%\]$`)
	option       = regexp.MustCompile(`^(.*?)\[(.*)\]`)
	mouseButtons = strings.NewReplacer("MouseButton.LEFT", "1", "MouseButton.RIGHT", "3")
)

func isStatus(word string) bool {
	return slices.Contains([]string{passed, xfail, skipped, failed, errored}, word)
}

func (s pytestStyle) parse(log string) outcomes {
	if s.coloured {
		log = colour.ReplaceAllString(log, "")
	}
	found := outcomes{}
	for line := range strings.SplitSeq(log, "\n") {
		if strings.HasPrefix(line, failed) {
			line, _, _ = strings.Cut(line, " - ")
		}
		words := strings.Fields(line)
		if len(words) > 1 && isStatus(words[0]) && strings.HasPrefix(line, words[0]) {
			found[s.name(words[1:])] = words[0]
		} else if s.progress {
			words = strings.Fields(percentage.ReplaceAllString(line, ""))
			if last := len(words) - 1; last > 0 && isStatus(words[last]) {
				found[s.name(words[:last])] = words[last]
			}
		}
	}
	return found
}

func firstWord(words []string) string { return words[0] }

func allWords(words []string) string { return strings.Join(words, " ") }

// shortOption keeps only the last part of a parameter that is a path, since the rest differs from machine to machine.
func shortOption(words []string) string {
	match := option.FindStringSubmatch(words[0])
	if match == nil {
		return words[0]
	}
	parameter := match[2]
	if strings.HasPrefix(parameter, "/") && !strings.HasPrefix(parameter, "//") && !strings.Contains(parameter, "*") {
		parameter = parameter[strings.LastIndex(parameter, "/"):]
	}
	return match[1] + "[" + parameter + "]"
}

// Two of Django's tests write over their own lines of the log.
const (
	djangoVersionTest = "--version is equivalent to version"
	djangoMigration   = "Applying sites.0002_alter_domain_unique..."
)

var djangoEndings = map[string]string{"ok": passed, "OK": passed, "FAIL": failed, "ERROR": errored}

// parseDjango reads unittest's "TEST ... STATUS", in which a test's own output may come before the status.
func parseDjango(log string) outcomes {
	const dots = " ... "
	found, last := outcomes{}, ""
	for line := range strings.SplitSeq(log, "\n") {
		line = strings.TrimSpace(line)
		if strings.Contains(line, djangoVersionTest) {
			found[djangoVersionTest] = passed
		}
		if at := strings.LastIndex(line, dots); at >= 0 {
			last, _, _ = strings.Cut(line, dots)
			if status, ends := djangoEndings[strings.TrimSpace(line[at+len(dots):])]; ends {
				found[strings.TrimPrefix(line[:at], djangoMigration)] = status
			} else if test, _, skips := strings.Cut(line, dots+"skipped"); skips {
				found[test] = skipped
			}
		}
		if words := strings.Fields(line); len(words) > 1 && (words[0] == "FAIL:" || words[0] == "ERROR:") {
			found[words[1]] = djangoEndings[strings.TrimSuffix(words[0], ":")]
		}
		if strings.HasPrefix(line, "ok") && last != "" {
			found[last] = passed
		}
	}
	return found
}

var sympyEndings = map[string]string{"ok": passed, "F": failed, "E": errored}

func parseSympy(log string) outcomes {
	found := outcomes{}
	for line := range strings.SplitSeq(log, "\n") {
		if words := strings.Fields(line); len(words) > 1 && strings.HasPrefix(words[0], "test_") && sympyEndings[words[len(words)-1]] != "" {
			found[words[0]] = sympyEndings[words[len(words)-1]]
		}
	}
	return found
}

// holds reports whether a test has one of the statuses. Some lists have a name cut off within its parameters: that stands for all that it starts.
func (o outcomes) holds(test string, statuses ...string) bool {
	if status, exact := o[test]; exact || strings.Count(test, "[") <= strings.Count(test, "]") {
		return slices.Contains(statuses, status)
	}
	matched := false
	for name, status := range o {
		if strings.HasPrefix(name, test) {
			if matched = true; !slices.Contains(statuses, status) {
				return false
			}
		}
	}
	return matched
}

// tally returns the share of a list's tests that have one of the statuses and, if that is not all, says which do not.
func (o outcomes) tally(list string, tests []string, statuses ...string) (share float64, reason string) {
	wrong := slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return o.holds(test, statuses...) })
	if len(wrong) == 0 {
		return 1, ""
	}
	return 1 - float64(len(wrong))/float64(len(tests)), fmt.Sprintf("%d of the %d tests of %s did not pass, first %s", len(wrong), len(tests), list, wrong[0])
}
