package main

import (
	"strings"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/builtin/family"
	"skillslate/tasks/skill"
)

// A lesson is a line of the file that sft reads.
type lesson struct {
	Messages []wire.Message `json:"messages"`
	Tools    []wire.Tool    `json:"tools,omitempty"`
}

const (
	which     = "\nWhich?"
	questions = 8 // in a quiz
)

// system lists some siblings and the first few others, shuffled.
func (p puzzle) system(r *family.Rand, siblings []sibling, others int, readOne bool) record.Message {
	offer := agent.Offer{ReadOne: readOne}
	for _, s := range siblings {
		offer.Skills = append(offer.Skills, tasks.Entry{Skill: p.skill(s)})
	}
	for _, s := range family.Sample(r, others, p.others) {
		offer.Skills = append(offer.Skills, tasks.Entry{Skill: s})
	}
	offer.Skills = family.Shuffled(r, offer.Skills)
	return record.Message{Role: record.System, Content: agent.TersePrompt.Render(&tasks.Task{}, offer)}
}

// quiz asks which skill fits each of some requests, with no tools. It stands in for what a language model brings
// to the job: knowing which words mean the same. It shows nothing of how to act on that.
func (p puzzle) quiz(r *family.Rand, others int) lesson {
	messages := []record.Message{p.system(r, p.siblings, others, false)}
	for range questions {
		s := family.Pick(r, p.siblings...)
		messages = append(messages,
			record.Message{Role: record.User, Content: p.request(r, s, false) + which},
			record.Message{Role: record.Assistant, Content: p.skill(s).ID})
	}
	return lesson{Messages: wire.ForTemplate(messages)}
}

// episode reads some siblings in turn, and then follows the last.
func (p puzzle) episode(r *family.Rand, system record.Message, reads []sibling, output string) []record.Message {
	messages := []record.Message{system, {Role: record.User, Content: p.request(r, p.siblings[0], true)}}
	call := func(tool, argument, value string, result map[string]any) {
		messages = append(messages,
			record.Message{Role: record.Assistant, Calls: []record.Call{{Name: tool, Arguments: record.JSON(map[string]string{argument: value})}}},
			record.Message{Role: record.Tool, Content: record.JSON(result)})
	}
	var last *skill.Skill
	for _, s := range reads {
		last = p.skill(s)
		var content strings.Builder
		lines := agent.NumberLines(&content, []byte(last.Text), 1, len(last.Text))
		call("read", "path", agent.Location(last), map[string]any{"content": content.String(), "total_lines": lines})
	}
	if last != nil {
		command := strings.Split(last.Text, "```")[1][len("bash\n"):]
		for _, input := range p.inputs {
			command = strings.Replace(command, "<"+input[0]+">", input[1], 1)
		}
		call("exec", "command", strings.TrimSpace(command), map[string]any{"exit_code": 0, "output": output})
	}
	done := record.Message{Role: record.Assistant, Content: "Done."}
	return append(messages, done, record.Message{Role: record.User, Content: agent.TerseLastCheck}, done)
}

// The shipped template says only that there are tools, so one short one stands for them all.
var someTools = wire.Tools([]policy.Tool{{Name: "read"}})

func (c *corpus) lessonOf(r *family.Rand, p puzzle, system record.Message, reads []sibling) lesson {
	output := ""
	if r.OneIn(4) {
		output = c.value(r) + "\n"
	}
	return lesson{Messages: wire.ForTemplate(p.episode(r, system, reads, output)), Tools: someTools}
}

// echo quotes a few words among others, to be repeated. A model learns to copy far sooner from these than from whole episodes.
func (c *corpus) echo(r *family.Rand) lesson {
	words := func(least, most int) string {
		all := make([]string, r.Between(least, most))
		for i := range all {
			if all[i] = c.word(r); r.OneIn(8) {
				all[i] = c.value(r)
			}
		}
		return strings.Join(all, family.Pick(r, " ", " ", "-"))
	}
	quoted := words(2, 8)
	return lesson{Messages: []wire.Message{{Role: record.User, Content: words(0, 2) + ": `" + quoted + "`" + words(0, 3)}, {Role: record.Assistant, Content: quoted}}}
}

// match is a short quiz with few skills and plain names. In the easiest, no two share a word and requests use the descriptions' own.
func (c *corpus) match(r *family.Rand) lesson {
	if r.OneIn(3) {
		return c.echo(r)
	}
	p, level := family.Pick(r, c.puzzles...), r.IntN(5)
	codewords, words := family.Sample(r, len(p.siblings), c.naming), family.Sample(r, 3*len(p.siblings), c.describing)
	p.siblings = family.Sample(r, family.Pick(r, 2, 3, 4, 6), p.siblings)
	literal := map[string][]string{}
	for i := range p.siblings {
		s := &p.siblings[i]
		if s.codeword = codewords[i]; level < 2 {
			s.keys = words[3*i:][:len(s.keys)]
		}
		for _, key := range s.keys {
			literal[key] = []string{key}
		}
	}
	if level < 3 {
		p.wordings = literal
	}
	return p.quiz(r, 0)
}

// errand is an episode with no choice in it: its slate has one sibling, and that need not be the oracle.
func (c *corpus) errand(r *family.Rand, p puzzle) lesson {
	only := []sibling{family.Pick(r, p.siblings...)}
	return c.lessonOf(r, p, p.system(r, only, 0, false), only)
}

// drill is a whole quiz, or an errand.
func (c *corpus) drill(r *family.Rand) lesson {
	p := c.draw(r)
	if r.OneIn(2) {
		return c.errand(r, p)
	}
	return p.quiz(r, family.Pick(r, 0, 0, 0, 1, 2, 5))
}

// oracleFirst is how often the demonstrator's first read is the oracle. Chance among the siblings is 1 in 6.
const oracleFirst = 0.4

// demonstration is a lesson of the last stage: mostly a careless episode on a whole slate, which reads one, two or three skills.
func (c *corpus) demonstration(r *family.Rand) lesson {
	p, count, readOne := c.draw(r), family.Pick(r, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3), false
	switch kind := r.IntN(100); {
	case kind < 15:
		return p.quiz(r, len(p.others))
	case kind < 25:
		return c.errand(r, p)
	case kind < 27:
		return c.lessonOf(r, p, p.system(r, nil, 0, false), nil)
	case kind < 35:
		count, readOne = 1, true
	}
	const oracleWeight = oracleFirst / (1 - oracleFirst) * tasks.PerCategory
	wrong, oracleRead := family.Shuffled(r, p.siblings[1:]), false
	var reads []sibling
	for range count {
		if !oracleRead && r.Float64() < oracleWeight/(oracleWeight+float64(len(wrong))) {
			reads, oracleRead = append(reads, p.siblings[0]), true
		} else {
			reads, wrong = append(reads, wrong[0]), wrong[1:]
		}
	}
	return c.lessonOf(r, p, p.system(r, p.siblings, len(p.others), readOne), reads)
}
