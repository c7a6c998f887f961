package skill

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
)

// WithDescription returns a copy of the skill in which only the lines of that field differ.
func (s *Skill) WithDescription(description string) (*Skill, error) {
	if description == s.Description {
		return s, nil
	}
	if strings.TrimSpace(description) == "" {
		return nil, errors.New("the description is empty")
	}
	before, after, err := s.aroundDescription()
	if err != nil {
		return nil, err
	}
	return s.withText(before+"description: "+scalar(description)+"\n"+after, description)
}

// WrittenBody is what follows the front matter, exactly as the text has it.
func (s *Skill) WrittenBody() string { return s.Text[s.layout().bodyStart:] }

// WithBody returns a copy of the skill in which only the [Skill.WrittenBody] differs.
func (s *Skill) WithBody(body string) (*Skill, error) {
	if body == s.WrittenBody() {
		return s, nil
	}
	parts := s.layout()
	head := s.Text[:parts.bodyStart]
	if parts.hasFront() && !strings.HasSuffix(head, "\n") {
		head += "\n"
	}
	if parts.hasFront() && parts.frontEnd == parts.bodyStart {
		head += "\n" // a blank line ends a front matter that has no fences
	}
	return s.withText(head+body, s.Description)
}

var errTangled = errors.New("the description cannot be changed alone; give it a line of its own in the front matter, as description: TEXT")

// otherKey starts an entry whose key [keyOf] does not take, such as one in quotes.
var otherKey = regexp.MustCompile(`^("[^"]*"|'[^']*'|[^\s#]+)\s*:\s`)

// aroundDescription returns the text on either side of the description's entry, or of the place for one.
func (s *Skill) aroundDescription() (before, after string, err error) {
	parts := s.layout()
	if !parts.hasFront() {
		return "---\n", "---\n" + s.Text, nil
	}
	start, end, at, inside := -1, -1, parts.frontStart, false
	for line := range strings.Lines(s.Text[at:parts.frontEnd]) {
		if key := keyOf(line); key != "" {
			if inside = key == "description"; inside {
				start = at
			}
		} else if otherKey.MatchString(line) {
			inside = false
		}
		if at += len(line); inside && line[0] != '#' && strings.TrimSpace(line) != "" {
			end = at
		}
	}
	if start >= 0 {
		return s.Text[:start], s.Text[end:], nil
	}
	if _, written := s.frontFields()["description"]; written {
		return "", "", errTangled
	}
	return strings.TrimSuffix(s.Text[:at], "\n") + "\n", s.Text[at:], nil
}

// plainScalar is words that every version of YAML reads as that very text.
var plainScalar = regexp.MustCompile(`^\pL[\pL\pN'"(),./;?!-]*( [\pL\pN'"(),./;?!-]+)+$`)

func scalar(text string) string {
	if plainScalar.MatchString(text) {
		return text
	}
	return strconv.Quote(text) // YAML has each of Go's escapes
}

// withText parses an edited text, and refuses it unless it has this description, and the other fields as they were.
func (s *Skill) withText(text, description string) (*Skill, error) {
	if len(text) > maxTextBytes {
		return nil, fmt.Errorf("over the limit of %d bytes", maxTextBytes)
	}
	parsed, err := Parse(s.ID, []byte(text))
	if err != nil {
		return nil, err
	}
	fields := s.frontFields()
	if description != s.Description {
		fields["description"] = description
	}
	if parsed.Description != description || parsed.Text != text || !maps.Equal(fields, parsed.frontFields()) {
		if description != s.Description {
			return nil, errTangled
		}
		return nil, errors.New("the body cannot be changed so without changing the name, the description or the line ends")
	}
	edited := *s
	edited.Text, edited.Description, edited.Body, edited.Problems = text, description, parsed.Body, parsed.Problems
	edited.setFiles(s.Files)
	return &edited, nil
}

func (s *Skill) layout() layout {
	parts, _ := new(Skill).split(s.Text) // it has parsed, and its problems are noted
	return parts
}

func (s *Skill) frontFields() map[string]string { return new(Skill).fields(s.layout().front) }
