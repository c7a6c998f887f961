package curl

import (
	"cmp"
	"fmt"
	"iter"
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

// A piece of a pattern is plain text, a set or a range. It spells its choices only when asked.
type piece struct {
	count  int // 0 if it is malformed
	choice func(i int) string
	isGlob bool
}

func oneOf(isGlob bool, choices ...string) piece {
	return piece{len(choices), func(i int) string { return choices[i] }, isGlob}
}

// expandGlobs yields the URLs of a pattern with sets such as {a,b} and ranges such as [1-9].
func expandGlobs(pattern string) (iter.Seq[target], error) {
	var pieces []piece
	total := 1
	for rest := pattern; rest != ""; {
		next, length := nextPiece(rest)
		if total *= next.count; total == 0 || total > maxTargets {
			return nil, fail(statusURL, "bad range or brace in URL position %d (-g turns globbing off):\n%s",
				len(pattern)-len(rest)+1, pattern)
		}
		pieces, rest = append(pieces, next), rest[length:]
	}
	return func(yield func(target) bool) {
		for n := 0; n < total && yield(nthTarget(pieces, n, total)); {
			n++
		}
	}, nil
}

// nthTarget counts through the choices, with those of the last piece changing fastest.
func nthTarget(pieces []piece, n, total int) (t target) {
	var text strings.Builder
	for _, p := range pieces {
		total /= p.count
		choice := p.choice(n / total % p.count)
		if text.WriteString(choice); p.isGlob {
			t.choices = append(t.choices, choice)
		}
	}
	t.url = text.String()
	return t
}

// nextPiece reads the piece that starts a pattern.
func nextPiece(pattern string) (next piece, length int) {
	const special = "{}[]"
	switch first := pattern[0]; {
	case first == '\\' && len(pattern) > 1 && strings.Contains(special, pattern[1:2]):
		return oneOf(false, pattern[1:2]), 2
	case strings.HasPrefix(pattern, "[]"):
		return oneOf(false, "[]"), 2
	case first == '{':
		if set, _, closed := strings.Cut(pattern[1:], "}"); closed && set != "" && !strings.ContainsAny(set, special) {
			return oneOf(true, strings.Split(set, ",")...), len(set) + 2
		}
	case first == '[':
		if bounds, _, closed := strings.Cut(pattern[1:], "]"); closed {
			return parseRange(bounds), len(bounds) + 2
		}
	case first != '}' && first != ']':
		length = cmp.Or(strings.IndexAny(pattern[1:], special+`\`)+1, len(pattern))
		return oneOf(false, pattern[:length]), length
	}
	return piece{}, 0
}

// parseRange reads FROM-TO or FROM-TO:STEP, in numbers or letters.
func parseRange(text string) piece {
	bounds, stride, _ := strings.Cut(text, ":")
	from, to, _ := strings.Cut(bounds, "-")
	step, stepErr := strconv.ParseUint(cmp.Or(stride, "1"), 10, 32)
	first, firstErr := strconv.ParseUint(from, 10, 62)
	last, lastErr := strconv.ParseUint(to, 10, 62)
	format := "%0" + strconv.Itoa(len(from)) + "d"
	if firstErr != nil && lastErr != nil && len(from) == 1 && len(to) == 1 {
		first, last, format = uint64(from[0]), uint64(to[0]), "%c"
	} else if firstErr != nil || lastErr != nil {
		return piece{}
	}
	if stepErr != nil || step == 0 || last < first {
		return piece{}
	}
	count := int(min((last-first)/step, maxTargets)) + 1
	return piece{count, func(i int) string { return fmt.Sprintf(format, first+uint64(i)*step) }, true}
}
