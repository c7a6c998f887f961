package skill

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillslate/tasks/search"
)

// Search gives what [Load] and [Library.Search] would, several times as fast: it parses only the matches in full.
func Search(dir, query string, n int) ([]Match, []Broken, error) {
	library, err := load(dir, skim)
	if err != nil {
		return nil, nil, err
	}
	var matches []Match
	texts := make([][2]string, len(library.Skills))
	for i, s := range library.Skills {
		texts[i] = [2]string{s.ID, s.Description}
	}
	for _, hit := range search.Top(search.ScoresOnce(texts, query), n) {
		skimmed := library.Skills[hit.Text]
		s, err := LoadFolder(filepath.Dir(skimmed.Path))
		if err != nil {
			return nil, nil, fmt.Errorf("skills: %w", err)
		}
		s.ID, s.Problems = skimmed.ID, append(s.Problems, skimmed.Problems...)
		matches = append(matches, Match{s, hit.Score})
	}
	return matches, library.Broken, nil
}

// skim is a [parser] that gives only an ID, and a description that has the words of the real one.
func skim(folder string, data []byte) (*Skill, error) {
	words, sure := descriptionWords(data)
	if !sure {
		s, err := Parse(folder, data)
		if err != nil {
			return nil, err
		}
		words = s.Description
	}
	return &Skill{ID: folder, Description: words}, nil
}

// descriptionWords returns the description as it is written. Quotes, folding and indentation are not words, so the usual
// file needs no YAML parser. It is not sure of a file that has anything else.
func descriptionWords(data []byte) (words string, sure bool) {
	front, sure := plainFront(data)
	for sure && front != "" {
		var key, value string
		key, value, front = cutEntry(front)
		switch {
		case key == "description" && words == "":
			words, sure = value, isLiteral(value)
		case key == "" || key == "description":
			sure = false
		case words == "":
			sure = isClosed(value) // or the description might be a line of this value
		}
	}
	return words, sure && words != ""
}

// plainFront returns the front matter of a text file that has it between two bare fences, and with one kind of line end.
func plainFront(data []byte) (string, bool) {
	for _, lineEnd := range [...]string{"\n", "\r\n"} {
		if rest, opened := bytes.CutPrefix(data, []byte("---"+lineEnd)); opened {
			front, after, _ := bytes.Cut(rest, []byte("\n---"))
			text := strings.TrimSuffix(strings.ReplaceAll(string(front), "\r\n", "\n"), "\r")
			return text, bytes.HasPrefix(after, []byte(lineEnd)) && isText(data) && !hasRareLineEnd(text)
		}
	}
	return "", false
}

func hasRareLineEnd(text string) bool {
	return slices.ContainsFunc([]string{"\r", "\u0085", "\u2028", "\u2029"}, func(end string) bool { return strings.Contains(text, end) })
}

// cutEntry cuts off a line and the indented or empty lines after it. The key is empty unless the first is "key: value" or "key:".
func cutEntry(front string) (key, value, rest string) {
	length := 0
	for line := range strings.Lines(front) {
		if length > 0 && line[0] != ' ' && line != "\n" {
			break
		}
		length += len(line)
	}
	_, value, _ = strings.Cut(front[:length], ":")
	if value != "" && value[0] != ' ' && value[0] != '\n' {
		return "", "", ""
	}
	return keyOf(front), strings.TrimSpace(value), front[length:]
}

// isClosed reports whether a value surely ends with its entry.
func isClosed(value string) bool {
	if value == "" || value[0] != '"' && value[0] != '\'' {
		return !strings.ContainsAny(value, "[{\"'")
	}
	escaped := `\"`
	if value[0] == '\'' {
		escaped = "''"
	}
	inner := strings.ReplaceAll(value[1:], escaped, "")
	return inner != "" && strings.IndexByte(inner, value[0]) == len(inner)-1 && !strings.Contains(inner, `\`)
}

// isLiteral reports whether a value has words, and none of them is a comment, an escape, a tag or the like.
func isLiteral(value string) bool {
	text := strings.TrimLeft(value, "\"'>|+-/ \n")
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case !unicode.IsLetter(first) || strings.EqualFold(text, "null"):
		return false
	case value[0] == '"' || value[0] == '\'':
		return isClosed(value)
	}
	return !strings.Contains(value, " #") && !strings.Contains(value, "\t#")
}
