package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/builtin/family"
	"skillslate/tasks/skill"
)

// A puzzle is a task of builtin:mini, taken apart so that it can be worded anew.
type puzzle struct {
	family   string              // in words
	siblings []sibling           // the oracle first
	others   []*skill.Skill      // the relevant and the irrelevant
	wordings map[string][]string // the words that tasks use for each key, as often as they do
	inputs   [][2]string         // a label and a value
}

type sibling struct {
	codeword string
	keys     []string
}

// A corpus is all that the shipped models are taught from. It comes from the training split alone.
type corpus struct {
	puzzles []puzzle
	// Words of the slates' names and of their descriptions, which are one token there, and of the split's full wording, which mostly are not.
	naming, describing, strange []string
}

var (
	inputLine = regexp.MustCompile("- (\\w+): `(.*)`\n")
	plainWord = regexp.MustCompile(`[a-z]{3,}`)
	anyRun    = regexp.MustCompile(`[a-zA-Z]+|[0-9]`)
)

// gather reads the training split of some suite seeds.
func gather(seeds int) (*corpus, error) {
	c, wordings := &corpus{}, map[string]map[string][]string{}
	for seed := range uint64(seeds) {
		suite, err := builtin.Generate(builtin.Options{Seed: seed, Split: builtin.Train, Terse: true})
		if err != nil {
			return nil, err
		}
		if seed == 0 {
			c.naming = wordsOf(suite, func(s *skill.Skill) string { return afterFirst(s.ID, "-") })
			c.describing = wordsOf(suite, func(s *skill.Skill) string { return afterFirst(s.Description, " ") })
		}
		for _, task := range suite.Tasks() {
			if wordings[task.Family] == nil {
				wordings[task.Family] = map[string][]string{}
			}
			c.puzzles = append(c.puzzles, takeApart(task, wordings[task.Family]))
		}
	}
	full, err := builtin.Generate(builtin.Options{Split: builtin.Train})
	if err != nil {
		return nil, err
	}
	c.strange = wordsOf(full, func(s *skill.Skill) string { return s.Text })
	return c, nil
}

func afterFirst(text, separator string) string {
	_, rest, _ := strings.Cut(text, separator)
	return rest
}

func wordsOf(suite *tasks.Suite, text func(*skill.Skill) string) []string {
	words := map[string]bool{}
	for _, task := range suite.Tasks() {
		for _, entry := range task.Slate.Entries {
			for _, word := range plainWord.FindAllString(text(entry.Skill), -1) {
				words[word] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(words))
}

func takeApart(task *tasks.Task, wordings map[string][]string) puzzle {
	name, asked, _ := strings.Cut(inputLine.ReplaceAllString(task.Prompt, ""), ": ")
	p := puzzle{family: name, wordings: wordings}
	for _, entry := range task.Slate.Entries {
		if keys, isSibling := strings.CutPrefix(entry.Description, name+": "); isSibling && entry.Script != "" {
			p.siblings = append(p.siblings, sibling{strings.TrimPrefix(entry.ID, task.Family+"-"), strings.Fields(keys)})
		} else {
			p.others = append(p.others, entry.Skill)
		}
	}
	for i, word := range strings.Fields(asked) {
		wordings[p.siblings[0].keys[i]] = append(wordings[p.siblings[0].keys[i]], word)
	}
	for _, match := range inputLine.FindAllStringSubmatch(task.Prompt, -1) {
		p.inputs = append(p.inputs, [2]string{match[1], match[2]})
	}
	return p
}

func (p puzzle) skill(s sibling) *skill.Skill {
	labels := make([]string, len(p.inputs))
	for i, input := range p.inputs {
		labels[i] = input[0]
	}
	return family.TerseSkill(strings.ReplaceAll(p.family, " ", "-")+"-"+s.codeword, p.family+": "+strings.Join(s.keys, " "), labels, nil)
}

// request words a task that a sibling would be the oracle of.
func (p puzzle) request(r *family.Rand, s sibling, withInputs bool) string {
	text := ""
	for i := 0; withInputs && i < len(p.inputs); i++ {
		text += fmt.Sprintf("- %s: `%s`\n", p.inputs[i][0], p.inputs[i][1])
	}
	text += p.family + ":"
	for _, key := range s.keys {
		text += " " + family.Pick(r, p.wordings[key]...)
	}
	return text
}

// How often each part of a puzzle is disguised.
const newCodewords, newFamily, newInputs = 0.8, 0.25, 0.5

// draw returns a puzzle with made-up words in place of some of its own. Other splits have other names, so a model must learn to copy and not to recall.
func (c *corpus) draw(r *family.Rand) puzzle {
	p := family.Pick(r, c.puzzles...)
	taken := map[string]bool{}
	fresh := func() string {
		for {
			if word := c.word(r); !taken[word] {
				taken[word] = true
				return word
			}
		}
	}
	if p.siblings = slices.Clone(p.siblings); r.Float64() < newCodewords {
		for i := range p.siblings {
			p.siblings[i].codeword = fresh()
		}
	}
	if r.Float64() < newFamily {
		p.family, p.wordings = fresh()+" "+fresh(), map[string][]string{}
		renamed := map[string]string{}
		for i := range p.siblings {
			keys := slices.Clone(p.siblings[i].keys)
			for k, key := range keys {
				if renamed[key] == "" {
					renamed[key] = fresh()
					p.wordings[renamed[key]] = []string{renamed[key], renamed[key], fresh()}
				}
				keys[k] = renamed[key]
			}
			p.siblings[i].keys = keys
		}
	}
	if r.Float64() < newInputs {
		p.inputs = make([][2]string, 1+r.IntN(3))
		for i := range p.inputs {
			p.inputs[i] = [2]string{fresh(), c.value(r)}
		}
	}
	return p
}

// word is a real one, or the start of one and the end of another.
func (c *corpus) word(r *family.Rand) string {
	a, b := family.Pick(r, c.strange...), family.Pick(r, c.strange...)
	switch r.IntN(5) {
	case 0:
		return family.Pick(r, c.naming...)
	case 1:
		return family.Pick(r, c.describing...)
	case 2, 3:
		return a
	}
	return a[:1+r.IntN(3)] + b[len(b)-2-r.IntN(2):]
}

// value has the shape of one or two real values, with other words and digits.
func (c *corpus) value(r *family.Rand) string {
	shape := family.Pick(r, family.Pick(r, c.puzzles...).inputs...)[1]
	if r.OneIn(3) && len(shape) < 16 {
		shape += family.Pick(r, " ", " ", ", ", ",", "@", ".", ":", "_", "-", "/", "=") + family.Pick(r, "a", "a.a", "A", "Aa", "00", "00:00", "A-0000")
	}
	return anyRun.ReplaceAllStringFunc(shape, func(run string) string {
		word := c.word(r)
		switch {
		case run[0] <= '9' && r.OneIn(2):
			return run
		case run[0] <= '9':
			return fmt.Sprint(r.IntN(10))
		case run == strings.ToUpper(run):
			return strings.ToUpper(word[:min(len(run)+r.IntN(2), len(word))])
		case run[0] <= 'Z':
			return strings.ToUpper(word[:1]) + word[1:]
		}
		return word
	})
}
