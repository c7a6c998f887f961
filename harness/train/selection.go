package train

import (
	"fmt"
	"strings"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/tasks"
)

// Selection makes the lessons of the paper's two offline baselines, which teach the first read and nothing else.
type Selection struct {
	Runner *eval.Runner
	Tasks  []*tasks.Task

	seen map[[2]string]record.Message // the shortest first turn that read the oracle, by benchmark and task
}

// Learn takes a run's own ways of reading the oracle, in place of the template: the first turns, cut after their first
// call, of trials whose only read is the oracle and is that call.
func (s *Selection) Learn(folder *store.Folder) error {
	clean := func(t record.Trial) bool {
		return len(t.Reads) == 1 && t.Reads[0].Category == record.Oracle && t.Reads[0].Turn == 1 && t.Reads[0].Call == 0
	}
	size := func(m record.Message) int { return len(m.Reasoning) + len(m.Content) }
	if s.seen == nil {
		s.seen = map[[2]string]record.Message{}
	}
	for trial, err := range kept(folder, clean) {
		if err != nil {
			return err
		}
		if len(trial.Messages) < 3 || len(trial.Messages[2].Calls) == 0 {
			return fmt.Errorf("%s: the transcript of %s lacks the call that read the oracle", folder.Dir, trial.Key)
		}
		first := trial.Messages[2]
		call := first.Calls[0]
		if call.InText() {
			first.Content = strings.TrimSpace(first.Content[:min(int(call.Span.Offset), len(first.Content))])
		}
		first.Calls = []record.Call{{ID: call.ID, Name: call.Name, Arguments: call.Arguments}}
		task := [2]string{trial.Benchmark, trial.Task}
		if old, has := s.seen[task]; !has || size(first) < size(old) {
			s.seen[task] = first
		}
	}
	return nil
}

// Lessons yields, for each task, a turn that reads its oracle under the mixed condition. With pairs, there is one lesson
// for each misleading skill, in which the same turn with that skill in the oracle's place is rejected.
func (s *Selection) Lessons(pairs bool) Lessons {
	return func(yield func(Lesson, error) bool) {
		for _, task := range s.Tasks {
			oracle, has := task.Oracle()
			if !has {
				yield(Lesson{}, fmt.Errorf("%s/%s has no oracle to teach; make slates with slate build", task.Benchmark, task.ID))
				return
			}
			episode := s.Runner.Episode(eval.Request{Player: &eval.Player{}, Task: task, Condition: eval.Mixed})
			lesson := Lesson{Origin: task.Benchmark + "/" + task.ID, Messages: episode.Opening(), Tools: episode.Setup().Tools, Chosen: []record.Message{s.target(task, oracle)}}
			if !pairs && !yield(lesson, nil) {
				return
			}
			for _, entry := range task.Slate.Entries {
				if !pairs || entry.Category != record.Misleading {
					continue
				}
				if lesson.Rejected = []record.Message{swapped(lesson.Chosen[0], oracle, entry)}; !yield(lesson, nil) {
					return
				}
			}
		}
	}
}

func (s *Selection) target(task *tasks.Task, oracle tasks.Entry) record.Message {
	// A run on another suite seed has tasks of the same names, with other oracles.
	if seen, has := s.seen[[2]string{task.Benchmark, task.ID}]; has && strings.Contains(seen.Calls[0].Arguments, "/"+oracle.ID+"/") {
		return seen
	}
	read := record.Call{ID: "call00100", Name: "read", Arguments: record.JSON(map[string]string{"path": agent.Location(oracle.Skill)})}
	target := record.Message{Role: record.Assistant, Calls: []record.Call{read}}
	if !s.Runner.Settings.Terse {
		target.Content = fmt.Sprintf("The skill %s fits this task: %s", oracle.ID, agent.Advertised(oracle.Skill))
	}
	return target
}

func swapped(m record.Message, from, to tasks.Entry) record.Message {
	swap := strings.NewReplacer(agent.Advertised(from.Skill), agent.Advertised(to.Skill), from.ID, to.ID).Replace
	call := m.Calls[0]
	call.Arguments = swap(call.Arguments)
	return record.Message{Role: m.Role, Content: swap(m.Content), Reasoning: swap(m.Reasoning), Calls: []record.Call{call}}
}
