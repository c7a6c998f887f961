package main

import (
	"fmt"
	"slices"

	"skillslate/harness/policy/wire"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/plain"
)

// unsure demonstrates both reading and not reading, and nothing of when: it passes one slate in four over, whether or not anything fits.
type unsure struct{ *corpus }

const passOver = 4

// warmUp makes the start of both methods. builtin:sft has never worked unaided, nor passed a slate over, and GRPO cannot reward what is never tried.
func warmUp() (model string) {
	const lessons, dir, file = 1920, workDir + "abstain/", "warm-up.jsonl"
	u := unsure{must(gather(suiteSeeds))}
	check(store.WriteDir(dir+"lessons", func(create store.Create) error { return writeLessons(create, file, lessons, u.lesson) }))
	withCommandToken(dir + "sft")
	flags := "--muon --weight-decay 0.02 --epochs 1 --batch 12 --rate 1.5e-3"
	return harness("abstain/start", fmt.Sprintf("sft %s --policy %ssft --data %slessons/%s", flags, dir, dir, file)) + "/model"
}

// withCommandToken copies builtin:sft, and respells the token that ends a quiz as the opening of any command.
// The model has one only for a skill's script, and a short warm-up does not teach it to spell that letter by letter.
func withCommandToken(dir string) {
	const opening = `<tool_call>{"name":"exec","arguments":{"command":"`
	respellStart(dir, record.JSON(which), record.JSON(opening))
}

func (u unsure) lesson(r *family.Rand) lesson {
	p, kind := u.draw(r), family.Pick(r, "", "", "", "", builtin.Plain, builtin.Plain, builtin.Plain, builtin.Plain, builtin.NoMatch, builtin.NearMiss)
	shown, asked := p.siblings, p
	switch kind {
	case builtin.NearMiss:
		shown = shown[1:]
	case builtin.NoMatch:
		for asked.family == p.family {
			asked = u.draw(r)
		}
		p.inputs = asked.inputs
	}
	reads := []sibling{family.Pick(r, p.siblings[1:]...)}
	if kind == "" && r.Float64() < oracleFirst {
		reads = p.siblings[:1]
	}
	system, skips := p.system(r, shown, family.Pick(r, 0, 2, len(p.others)), false), r.OneIn(passOver)
	if skips && kind != builtin.Plain {
		reads = nil
	}
	messages := p.episode(r, system, reads, "")
	if messages[1].Content = asked.request(r, asked.siblings[0], true); kind == builtin.Plain {
		messages = unaided(messages, plainTask(r), skips)
	}
	return lesson{Messages: wire.ForTemplate(messages), Tools: someTools}
}

func plainTask(r *family.Rand) *tasks.Task {
	const trainingSplit = 1
	return plain.Task(family.Order{Seed: r.Uint64(), Split: trainingSplit, Terse: true}, r.Int())
}

// unaided turns an episode with one read into one that does a plain task. Like a large model, it is not led astray by a skill that does not apply.
func unaided(messages []record.Message, task *tasks.Task, skipsRead bool) []record.Message {
	const request, read, command = 1, 2, 4
	messages[request].Content = task.Prompt
	messages[command].Calls[0].Arguments = record.JSON(map[string]string{"command": task.Solution})
	if skipsRead {
		return slices.Delete(messages, read, command)
	}
	return messages
}
