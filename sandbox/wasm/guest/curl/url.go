package curl

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// maxTargets bounds the URLs that one pattern stands for.
const maxTargets = 100_000

// parseURL reads a URL as the user typed it.
func parseURL(text string) (*url.URL, error) {
	if scheme, _, ok := strings.Cut(text, "://"); !ok || strings.ContainsAny(scheme, "/?") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || strings.Contains(text, " ") {
		return nil, fail(statusURL, "URL using bad/illegal format or missing URL")
	}
	u.Path = cmp.Or(u.Path, "/")
	return u.ResolveReference(u), nil // which drops dot segments
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// A target is one URL of a pattern, with what each set or range in it stood for.
type target struct {
	url     string
	choices []string
}

// fill replaces #1, #2 and so on in the name of an output file.
func (t target) fill(name string) string {
	for i, choice := range slices.Backward(t.choices) {
		name = strings.ReplaceAll(name, "#"+strconv.Itoa(i+1), choice)
	}
	return name
}

// expandGlobs lists the URLs of a pattern with sets such as {a,b} and ranges such as [1-9].
func expandGlobs(pattern string) ([]target, error) {
	targets := []target{{}}
	for rest := pattern; rest != ""; {
		choices, length, isGlob := nextChoices(rest)
		if len(choices) == 0 || len(choices)*len(targets) > maxTargets {
			return nil, fail(statusURL, "bad range or brace in URL position %d (-g turns globbing off):\n%s",
				len(pattern)-len(rest)+1, pattern)
		}
		var longer []target
		for _, t := range targets {
			for _, choice := range choices {
				next := target{t.url + choice, t.choices}
				if isGlob {
					next.choices = append(slices.Clip(t.choices), choice)
				}
				longer = append(longer, next)
			}
		}
		targets, rest = longer, rest[length:]
	}
	return targets, nil
}

// nextChoices reads the set, range or plain text that starts a pattern. A bad one has no choices.
func nextChoices(pattern string) (choices []string, length int, isGlob bool) {
	const special = "{}[]"
	switch first := pattern[0]; {
	case first == '\\' && len(pattern) > 1 && strings.Contains(special, pattern[1:2]):
		return []string{pattern[1:2]}, 2, false
	case strings.HasPrefix(pattern, "[]"):
		return []string{"[]"}, 2, false
	case first == '{':
		if set, _, closed := strings.Cut(pattern[1:], "}"); closed && set != "" && !strings.ContainsAny(set, special) {
			return strings.Split(set, ","), len(set) + 2, true
		}
	case first == '[':
		if bounds, _, closed := strings.Cut(pattern[1:], "]"); closed {
			return expandRange(bounds), len(bounds) + 2, true
		}
	case first != '}' && first != ']':
		length = cmp.Or(strings.IndexAny(pattern[1:], special+`\`)+1, len(pattern))
		return []string{pattern[:length]}, length, false
	}
	return nil, 0, false
}

// expandRange lists FROM-TO or FROM-TO:STEP, in numbers or letters.
func expandRange(text string) (choices []string) {
	bounds, stride, _ := strings.Cut(text, ":")
	from, to, _ := strings.Cut(bounds, "-")
	step, err := strconv.ParseUint(cmp.Or(stride, "1"), 10, 32)
	if err != nil || step == 0 {
		return nil
	}
	first, firstErr := strconv.ParseUint(from, 10, 62)
	last, lastErr := strconv.ParseUint(to, 10, 62)
	format := "%0" + strconv.Itoa(len(from)) + "d"
	if firstErr != nil && lastErr != nil && len(from) == 1 && len(to) == 1 {
		first, last, format = uint64(from[0]), uint64(to[0]), "%c"
	} else if firstErr != nil || lastErr != nil {
		return nil
	}
	for n := first; n <= last && len(choices) <= maxTargets; n += step {
		choices = append(choices, fmt.Sprintf(format, n))
	}
	return choices
}
