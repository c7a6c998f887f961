package cases

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

// A value is a piece of text, and its line in the file.
type value struct {
	text string
	line int
}

func (v value) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", v.line, fmt.Errorf(format, args...))
}

// A written case is as the file has it.
type written struct {
	name, prompt, files, check value
	skills                     []value
}

// A node is a YAML node, with an alias followed. The file's shape is fixed, so aliases cannot nest and blow up.
type node struct{ *yaml.Node }

func resolved(n *yaml.Node) node { return node{cmp.Or(n.Alias, n)} }

func (n node) errorf(format string, args ...any) error {
	return value{line: n.Line}.errorf(format, args...)
}

// parse reads the text of a cases file. An error has its line.
func parse(text string) ([]written, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(document.Content) == 0 {
		return nil, errNoCases
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		return nil, cmp.Or(err, node{&second}.errorf("a second document; keep all cases in one list"))
	}
	top, err := resolved(document.Content[0]).fields("cases")
	if err != nil {
		return nil, err
	}
	list, has := top["cases"]
	switch {
	case !has || list.ShortTag() == "!!null" || list.Kind == yaml.SequenceNode && len(list.Content) == 0:
		return nil, errNoCases
	case list.Kind != yaml.SequenceNode:
		return nil, list.errorf("cases is a list: start each case with a dash")
	case len(list.Content) > MaxCases:
		return nil, list.errorf("over the limit of %d cases", MaxCases)
	}
	all := make([]written, len(list.Content))
	for i, item := range list.Content {
		if all[i], err = resolved(item).asCase(); err != nil {
			return nil, err
		}
	}
	return all, nil
}

var errNoCases = errors.New("nothing to run: it has no cases")

// fields returns a mapping's values by lower-case key.
func (n node) fields(keys ...string) (map[string]node, error) {
	if n.Kind != yaml.MappingNode {
		return nil, n.errorf("expected a key, such as %q", keys[0]+":")
	}
	fields := map[string]node{}
	for pair := range slices.Chunk(n.Content, 2) {
		at, key := node{pair[0]}, strings.ToLower(pair[0].Value)
		if !slices.Contains(keys, key) {
			return nil, at.errorf("no key %.80q; the nearest is %q", at.Value, nearest(key, keys))
		}
		if _, twice := fields[key]; twice {
			return nil, at.errorf("%s is given twice; does a case lack its dash?", key)
		}
		fields[key] = resolved(pair[1])
	}
	return fields, nil
}

// tag starts a comment that was surely meant as part of a prompt, as in: Close issue #12.
var tag = regexp.MustCompile(`^#[^\s#]`)

func (n node) asText(key string) (value, error) {
	text := strings.TrimSpace(n.Value)
	switch {
	case n.Kind != yaml.ScalarNode:
		return value{}, n.errorf("%s is not text; put it in quotes", key)
	case n.Style&yaml.TaggedStyle != 0 && n.ShortTag() != "!!str", n.Tag == "!":
		return value{}, n.errorf("YAML drops a leading !; put the %s in quotes", key)
	case key == "prompt" && n.Style == 0 && tag.MatchString(n.LineComment):
		return value{}, n.errorf("YAML drops %.40q; put the prompt in quotes, or a space after a comment's #", n.LineComment)
	case text == "" || n.ShortTag() == "!!null":
		return value{}, n.errorf("%s is empty", key)
	}
	return value{text, n.Line}, nil
}

func (n node) asCase() (c written, err error) {
	keys, values := []string{"prompt", "name", "files", "check"}, []*value{&c.prompt, &c.name, &c.files, &c.check}
	fields, err := n.fields(append(keys, "skill")...)
	if err != nil {
		return c, err
	}
	for i, key := range keys {
		if field, has := fields[key]; has {
			if *values[i], err = field.asText(key); err != nil {
				return c, err
			}
		}
	}
	wanted, has := fields["skill"]
	if c.prompt.text == "" {
		return c, n.errorf("the case has no prompt")
	} else if !has {
		return c, n.errorf("the case has no skill; where reading nothing is right, write skill: %s", None)
	}
	items := []*yaml.Node{wanted.Node}
	if wanted.Kind == yaml.SequenceNode {
		items = wanted.Content
	}
	if len(items) == 0 || len(items) > maxAlternatives {
		return c, wanted.errorf("skill lists from 1 to %d alternatives", maxAlternatives)
	}
	c.skills = make([]value, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		c.skills[i], err = resolved(items[i]).asText("skill")
	}
	return c, err
}

// nearest returns the name that the fewest edits turn a word into, preferring one that it is a part of.
func nearest(word string, names []string) string {
	word = fmt.Sprintf("%.200s", strings.ToLower(word))
	distance := func(name string) int {
		name = strings.ToLower(name)
		if edits := levenshtein.ComputeDistance(word, name); len(word) < 3 || !strings.Contains(name, word) {
			return edits
		}
		return 1
	}
	return slices.MinFunc(names, func(a, b string) int { return cmp.Or(distance(a)-distance(b), len(a)-len(b)) })
}
