package replay

import (
	"fmt"
	"slices"

	"skillslate/results/record"
	"skillslate/sandbox"
)

// differences lists what a record says that its replay does not bear out.
func differences(recorded, again record.Trial, sameSandbox bool) (found []string) {
	note := func(what string, was, is any) {
		if was, is := record.JSON(was), record.JSON(is); was != is {
			found = append(found, fmt.Sprintf("%s: recorded %s, replayed %s", what, was, is))
		}
	}
	if recorded.Stop == record.TimeLimit && again.Stop == record.ContextOverflow {
		again.Stop = record.TimeLimit // the recording ended there
	}
	note("status", recorded.Status, again.Status)
	note("reward", recorded.Reward, again.Reward)
	note("images' tokens and rewards", recorded.Rendered, again.Rendered)
	note("reads", describe(recorded.Reads), describe(again.Reads))
	note("stop", recorded.Stop, again.Stop)
	note("turns", recorded.Turns, again.Turns)
	note("router's choice", recorded.Routed, again.Routed)
	note("skill tokens", recorded.Tokens.Skills, again.Tokens.Skills)
	note("preload tokens", recorded.Tokens.Preload, again.Tokens.Preload)
	if !slices.Equal(recorded.Slate, again.Slate) {
		found = append(found, "slate: it is not the task's")
	}
	// A container's output has times and process ids in it.
	exact := sameSandbox && again.Sandbox == sandbox.Wasm
	if where := firstDifference(recorded.Messages, again.Messages, exact); where != "" {
		found = append(found, where)
	}
	if recorded.Digest != "" && recorded.Digest != record.Digest(recorded.Messages) {
		found = append(found, "transcript: it has been changed since the trial was stored")
	}
	return found
}

func describe(reads []record.Read) []string {
	described := []string{}
	for _, read := range reads {
		described = append(described, fmt.Sprintf("%s (%s) in turn %d, call %d", read.Skill, read.Category, read.Turn, read.Call))
	}
	return described
}

// firstDifference tells where two transcripts part. It looks into the results of calls only if they must be exact.
func firstDifference(recorded, again []record.Message, exact bool) string {
	sameCall := func(a, b record.Call) bool { return a.Name == b.Name && a.Arguments == b.Arguments }
	turn := 0
	for i, was := range recorded {
		if was.Role == record.Assistant {
			turn++
		}
		switch {
		case i == len(again):
			return fmt.Sprintf("turn %d: the transcript goes on after the episode has ended", turn)
		case was.Role != again[i].Role:
			return fmt.Sprintf("turn %d: recorded a message of the %s, replayed one of the %s", turn, was.Role, again[i].Role)
		case !slices.EqualFunc(was.Calls, again[i].Calls, sameCall):
			return fmt.Sprintf("turn %d: the recorded calls are not those of the reply", turn)
		case was.Content != again[i].Content && (exact || was.Role != record.Tool):
			was, is := fromDifference(was.Content, again[i].Content)
			return fmt.Sprintf("turn %d, the %s's message: recorded %.60q, replayed %.60q", turn, again[i].Role, was, is)
		}
	}
	return ""
}

// fromDifference drops what two texts start with, but for a few characters.
func fromDifference(a, b string) (string, string) {
	const context = 20
	first, second, same := []rune(a), []rune(b), 0
	for same < min(len(first), len(second)) && first[same] == second[same] {
		same++
	}
	from := max(same-context, 0)
	return string(first[from:]), string(second[from:])
}
