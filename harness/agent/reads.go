package agent

import (
	"bytes"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// noteReads records the skills that the sandbox saw a call open.
func (e *episode) noteReads(run *toolRun, call int) {
	earlier := len(e.trial.Reads)
	for _, opened := range run.opened {
		inside, ok := strings.CutPrefix(opened, tasks.SkillsRoot+"/")
		id, file, _ := strings.Cut(inside, "/")
		entry, offered := named(e.Offer.Skills, id)
		if !ok || !offered {
			continue
		}
		isThis := func(read record.Read) bool { return read.Skill == id }
		first := !slices.ContainsFunc(e.trial.Reads, isThis)
		again := file == skill.FileName && !slices.ContainsFunc(e.trial.Reads[earlier:], isThis) && showsTop(run.output.kept, entry.Skill)
		if first || again {
			e.trial.Reads = append(e.trial.Reads, record.Read{Offer: entry.Offer(), Turn: e.trial.Turns, Call: call})
		}
		if first && !e.Offer.Preload {
			e.trial.Tokens.Skills += entry.Tokens()
		}
	}
}

func named(entries []tasks.Entry, id string) (tasks.Entry, bool) {
	if at := slices.IndexFunc(entries, func(entry tasks.Entry) bool { return entry.ID == id }); at >= 0 {
		return entries[at], true
	}
	return tasks.Entry{}, false
}

// showsTop tells a second reading from a further page, by whether the output has the skill's first line of words.
func showsTop(output []byte, s *skill.Skill) bool {
	top, _, _ := strings.Cut(strings.TrimLeft(s.Text, "- \t\n"), "\n")
	return bytes.Contains(output, []byte(strings.TrimSpace(top)))
}
