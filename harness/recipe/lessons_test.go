package main

import (
	"slices"
	"testing"

	"skillslate/harness/agent"
	"skillslate/harness/policy"
	"skillslate/harness/policy/scripted"
	"skillslate/results/record"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks/builtin"
	"skillslate/tasks/builtin/family"
)

// Demonstrations are written without a sandbox, to save time, so they must be what one would give.
func TestADemonstrationIsARealEpisode(t *testing.T) {
	all := must(builtin.Generate(builtin.Options{Split: builtin.Train, Terse: true})).Tasks()
	for i := 0; i < len(all); i += 29 {
		task, r := all[i], family.NewRand(0, "test")
		p := takeApart(task, map[string][]string{})
		written := p.episode(r, record.Message{}, []sibling{p.siblings[1], p.siblings[0]}, "")
		replay := scripted.Policy(func(_ policy.Setup, messages []record.Message) []record.Call { return written[len(messages)].Calls })
		episode := agent.Episode{Settings: agent.Settings{Prompt: agent.TersePrompt, Terse: true}, Task: task, Offer: agent.Offer{Skills: task.Slate.Entries}, Policy: replay}
		played := must(episode.Run(t.Context(), wasmtest.Start))
		const execResult = 7 // which is the script's own
		played.Messages[0].Content, played.Messages[execResult].Content = "", written[execResult].Content
		same := func(a, b record.Message) bool { return a.Content == b.Content }
		if played.Status != record.Passed || len(played.Reads) != 2 || !slices.EqualFunc(written, played.Messages, same) {
			t.Errorf("%s %s:\n%+v\n%+v", task.ID, played.Status, written, played.Messages)
		}
	}
}
