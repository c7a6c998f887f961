package skill

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/unicode/norm"
)

// The specification's limits, in characters.
const (
	maxName        = 64
	MaxDescription = 1024
)

// Parse reads the SKILL.md of a folder. An error starts with its line.
func Parse(folder string, data []byte) (*Skill, error) {
	text, err := DecodeText(data)
	if err != nil {
		return nil, err
	}
	s := &Skill{ID: folder, Text: text}
	parts, err := s.split(text)
	if err != nil {
		return nil, err
	}
	fields := s.fields(parts.front)
	s.Name, s.Description, s.Body = cmp.Or(fields["name"], folder), fields["description"], parts.body
	s.Manual = slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(fields["disable-model-invocation"]))
	if s.Description == "" {
		if s.Description = firstLineOfProse(s.Body); s.Description == "" {
			return nil, errors.New("line 1: no description, and no text to take one from")
		}
		s.notef("no description; the first line of text stands in")
	}
	s.checkRules(fields["name"])
	return s, nil
}

func (s *Skill) notef(format string, args ...any) {
	s.Problems = append(s.Problems, fmt.Sprintf(format, args...))
}

func isFence(line string) bool { return strings.TrimRight(line, " \t\n") == "---" }

// A layout is the parts of a SKILL.md, and their offsets.
type layout struct {
	front                           string // after as many line ends as precede it, so that YAML's line numbers are the file's
	body                            string
	frontStart, frontEnd, bodyStart int
}

func (l layout) hasFront() bool { return l.frontEnd > 0 }

// split finds the front matter, and notes what is wrong with its fences.
func (s *Skill) split(whole string) (layout, error) {
	start := len(whole) - len(strings.TrimLeft(whole, " \t\n"))
	skipped := strings.Count(whole[:start], "\n")
	first, _, _ := strings.Cut(whole[start:], "\n")
	text, ends := whole, isFence
	if isFence(first) {
		skipped, start = skipped+1, min(start+len(first)+1, len(whole))
	} else if key := keyOf(first); key == "name" || key == "description" {
		s.notef("line %d: the front matter has no --- lines", skipped+1)
		text, ends = whole+"\n\n", func(line string) bool { return isFence(line) || line == "\n" }
	} else {
		s.notef("line 1: no front matter")
		return layout{body: whole[start:], bodyStart: start}, nil
	}
	end := start
	for line := range strings.Lines(text[start:]) {
		if after := end + len(line); ends(line) {
			return layout{strings.Repeat("\n", skipped) + text[start:end], text[after:], start, min(end, len(whole)), min(after, len(whole))}, nil
		}
		end += len(line)
	}
	return layout{}, fmt.Errorf("line %d: the front matter is never closed with ---", skipped)
}

// keyOf returns the key that a line starts with, in lower case: a letter, then letters, digits, _ and -, before a colon.
func keyOf(line string) string {
	key, _, found := strings.Cut(line, ":")
	key = strings.TrimRight(key, " \t")
	for i := range len(key) {
		c := key[i]
		if letter := 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && (i == 0 || c != '_' && c != '-' && (c < '0' || c > '9')) {
			return ""
		}
	}
	if !found {
		return ""
	}
	return strings.ToLower(key)
}

// fields returns the front matter's text values by lower-case key. If it is not YAML, each key is read
// alone, and one that still is not YAML is taken as it stands: an unquoted colon is the usual cause.
func (s *Skill) fields(front string) map[string]string {
	fields := map[string]string{}
	err := decodeInto(fields, front)
	if err == nil {
		return fields
	}
	s.notef("the front matter is not valid YAML, so its keys were read one by one: %v", strings.Join(strings.Fields(err.Error()), " "))
	var entries [][]string
	for line := range strings.Lines(front) {
		if keyOf(line) != "" || entries == nil {
			entries = append(entries, nil)
		}
		entries[len(entries)-1] = append(entries[len(entries)-1], line)
	}
	for _, lines := range entries {
		entry := strings.Join(lines, "")
		if key := keyOf(entry); key != "" && decodeInto(fields, entry) != nil {
			_, value, _ := strings.Cut(entry, ":")
			fields[key] = strings.Join(strings.Fields(value), " ")
		}
	}
	return fields
}

// decodeInto works on nodes, so aliases are never expanded and cannot blow up.
func decodeInto(fields map[string]string, text string) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return err
	}
	mapping := document.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: expected key: value", mapping.Line)
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := strings.ToLower(mapping.Content[i].Value), cmp.Or(mapping.Content[i+1].Alias, mapping.Content[i+1])
		if value.Kind != yaml.ScalarNode && key == "description" {
			return fmt.Errorf("line %d: the description is not text", value.Line)
		}
		if value.Kind == yaml.ScalarNode && value.ShortTag() != "!!null" {
			fields[key] = strings.TrimSpace(value.Value)
		}
	}
	return nil
}

func firstLineOfProse(body string) string {
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && !strings.HasPrefix(line, "```") && !isFence(line) {
			return line
		}
	}
	return ""
}

// isValidName takes the letters of any script, as the specification's own validator does.
func isValidName(name string) bool {
	foreign := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	return utf8.RuneCountInString(name) <= maxName && name == strings.ToLower(name) &&
		!strings.ContainsFunc(name, foreign) && !strings.Contains("-"+name+"-", "--")
}

func (s *Skill) checkRules(name string) {
	switch {
	case name == "":
		s.notef("no name; the folder's stands in")
	case !isValidName(norm.NFKC.String(name)):
		s.notef("the name %q is not 1-%d lower-case letters, digits and single hyphens", name, maxName)
	case norm.NFKC.String(name) != norm.NFKC.String(s.ID):
		s.notef("the name %q differs from the folder's", name)
	}
	if length := utf8.RuneCountInString(s.Description); length > MaxDescription {
		s.notef("the description has %d characters, over %d", length, MaxDescription)
	}
}
