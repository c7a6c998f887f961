package skill

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"skillslate/tasks/search"
)

// headBytes holds nearly every skill's front matter.
const headBytes = 2048

// Search returns the n best of a library's skills that match at all, and those that it found broken. It is
// several times as fast as [Load], since it reads only the matches in full.
func Search(dir, query string, n int) (matches []Match, _ []Broken, err error) {
	library, err := (&walk{parse: skim}).load(dir)
	if err != nil {
		return nil, nil, err
	}
	texts := make([][2]string, len(library.Skills))
	for i, s := range library.Skills {
		texts[i] = [2]string{s.ID, s.Description}
	}
	scores := search.ScoresOnce(texts, query)
	// Each match that turns out to be broken leaves a place for another round.
	for len(matches) < n && slices.ContainsFunc(scores, func(score float64) bool { return score > 0 }) {
		for _, hit := range search.Top(scores, n-len(matches)) {
			if scores[hit.Text] = 0; hit.Score == 0 {
				break
			}
			skimmed := library.Skills[hit.Text]
			s, err := LoadFolder(filepath.Dir(skimmed.Path))
			if err != nil {
				library.Broken = append(library.Broken, *broken(skimmed.Path, err))
				continue
			}
			s.ID, s.Problems = skimmed.ID, append(s.Problems, skimmed.Problems...)
			matches = append(matches, Match{s, hit.Score})
		}
	}
	return matches, library.Broken, nil
}

var heads = sync.Pool{New: func() any { return new([headBytes]byte) }}

// skim is a [parser] that gives only an ID, and a description that has the words of the real one.
func skim(folder string, file io.Reader) (*Skill, error) {
	buffer := heads.Get().(*[headBytes]byte)
	defer heads.Put(buffer)
	size, err := io.ReadFull(file, buffer[:])
	head := buffer[:size]
	if err == nil { // the last line, and its last character, may be cut short
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	} else if !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return nil, err
	}
	words, sure := descriptionWords(head)
	if !sure {
		s, err := parseWhole(folder, io.MultiReader(bytes.NewReader(buffer[:size]), file))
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
