package main

import (
	"skillslate/harness/agent"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/builtin/family"
)

const followerLessons = 2400

// makeFollower teaches builtin:sft to follow a skill in its prompt, and to guess at the rules when there is none.
func makeFollower() {
	dir := workDir + "follower/"
	writeFollowerStart(dir + "start")
	check(store.WriteDir(dir+"lessons", func(create store.Create) error {
		return writeLessons(create, "houses.jsonl", followerLessons, houseLesson)
	}))
	flags := "--epochs 1 --batch 16 --rate 1.5e-3 --save-type bfloat16"
	install("follower", harness("follower/run", "sft --muon --weight-decay 0.02 --policy "+dir+"start --data "+dir+"lessons/houses.jsonl "+flags)+"/model")
}

// writeFollowerStart copies builtin:sft. Its token for the start of a command is spelt anew, since the scripts are now the tasks' own.
func writeFollowerStart(dir string) {
	const command = `\"command\":\"bash `
	respellStart(dir, command+skills, command+family.ToolsDir+"/", `"`+builtin.MiniName+`"`, `"`+builtin.MiniRecurringName+`"`)
}

// houseLesson solves a task of a house that is drawn for this lesson alone, so that no rule is likelier than another.
// Only one in four shows the skill: copying a command is learnt far sooner than writing one.
func houseLesson(r *family.Rand) lesson {
	seed := r.Uint64()
	house := must(family.Pick(r, builtin.RecurringFamilies()...).House(seed, true))
	task := must(house.Task(family.Order{ID: "lesson", Seed: seed}))
	var shown []tasks.Entry
	if r.OneIn(4) {
		shown = task.Slate.Entries
	}
	messages := agent.Episode{Settings: agent.Settings{Prompt: agent.TersePrompt}, Task: task, Offer: agent.Bodies(shown)}.Opening()
	done := record.Message{Role: record.Assistant, Content: "Done."}
	return lesson{Tools: someTools, Messages: wire.ForTemplate(append(messages,
		record.Message{Role: record.Assistant, Calls: []record.Call{{Name: "exec", Arguments: record.JSON(map[string]string{"command": task.Solution})}}},
		record.Message{Role: record.Tool, Content: record.JSON(map[string]any{"exit_code": 0, "output": ""})},
		done, record.Message{Role: record.User, Content: agent.TerseLastCheck}, done))}
}
