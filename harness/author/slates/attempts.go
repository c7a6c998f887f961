package slates

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/results/table"
	"skillslate/tasks"
)

// attemptsShown is how many passed attempts at a task, and how many failed ones, the protocol shows a writer.
const attemptsShown = 2

// Attempts are stored trials in which an agent had no skills.
type Attempts map[attemptKey][]attempt

type attemptKey struct {
	benchmark, task string
	status          record.Status
}

type attempt struct {
	folder *store.Folder
	trial  record.Trial
}

// LoadAttempts finds the attempts at the tasks in run folders. It is an error if they have none.
func LoadAttempts(dirs []string, all []*tasks.Task) (Attempts, error) {
	folders, err := store.OpenAll(dirs...)
	if err != nil {
		return nil, err
	}
	attempts := Attempts{}
	for _, folder := range folders {
		trials, err := folder.Select(func(t record.Trial) bool { return t.Condition == string(eval.NoSkill) })
		if err != nil {
			return nil, err
		}
		for _, trial := range trials {
			if key := (attemptKey{trial.Benchmark, trial.Task, trial.Status}); len(attempts[key]) < attemptsShown {
				attempts[key] = append(attempts[key], attempt{folder, trial})
			}
		}
	}
	if !slices.ContainsFunc(all, func(task *tasks.Task) bool { return attempts.at(task) != nil }) {
		return nil, fmt.Errorf("%s has no graded trial of these tasks under --condition %s", strings.Join(dirs, ", "), eval.NoSkill)
	}
	return attempts, nil
}

func (a Attempts) at(task *tasks.Task) []attempt {
	return slices.Concat(a[attemptKey{task.Benchmark, task.ID, record.Passed}], a[attemptKey{task.Benchmark, task.ID, record.Failed}])
}

// material leaves out the opening messages, which the brief has, and the verifier's reason, which may hold the answer.
func (a Attempts) material(task *tasks.Task) (string, error) {
	var material strings.Builder
	for _, stored := range a.at(task) {
		messages, err := stored.folder.Transcript(stored.trial)
		if err != nil {
			return "", err
		}
		shown := stored.trial
		shown.Detail, shown.Messages = "", messages[min(2, len(messages)):]
		var text strings.Builder
		if err := table.WriteTranscript(&text, shown, table.Terminal, false); err != nil {
			return "", err
		}
		material.WriteString(excerpt(string(shown.Status)+"_attempt", text.String()))
	}
	return material.String(), nil
}
