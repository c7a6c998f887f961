// Package tasks has what a trial is given: a task, its slate of skills, and the protocols that pick tasks.
package tasks

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks/skill"
)

// A Task is one job for an agent. Trials share it and none changes it.
type Task struct {
	Benchmark string
	ID        string
	Family    string // the kind of procedure, where a suite has kinds
	Level     string // how hard it is meant to be, where a suite says

	Prompt  string // the user's message
	Notes   string // what the system prompt says of the machine
	Workdir string
	Files   sandbox.Tree `json:"-"` // in Workdir
	Setup   string       // a script that runs before the agent starts
	Limits  Limits

	Solution string // a script that passes
	Grader   Grader
	Slate    Slate `json:"-"` // empty, or only the task's own skills, where its suite has no slates

	// A task in an outside format has a Driver in place of Files, Setup and Grader, and needs a container.
	// Its Workdir may be empty, for the image's.
	Driver Driver `json:",omitempty"`
	// Frame is the system prompt, where a suite is run as it was published.
	Frame *Frame `json:",omitempty"`
	// OwnSkills are those that came with the task.
	OwnSkills []*skill.Skill `json:"-"`
	// DriverSolves means that the solution is no script: the Driver applies it, in a task that is a Reference.
	DriverSolves bool `json:"-"`
	// SolutionText is the text of such a solution, for whoever writes the task's oracle.
	SolutionText string `json:"-"`
	// Reference marks the copy of a task that its own solution plays.
	Reference bool `json:"-"`
	// Obstacles say why the task cannot be run: a feature that we lack, or something that the user has not supplied.
	Obstacles []string `json:"-"`
}

// HasSolution reports whether the task comes with a way to pass it.
func (t *Task) HasSolution() bool { return t.Solution != "" || t.DriverSolves }

// Oracle returns the slate's oracle, or its first if it has several.
func (t *Task) Oracle() (Entry, bool) {
	if len(t.Slate.Entries) == 0 || t.Slate.Entries[0].Category != record.Oracle {
		return Entry{}, false
	}
	return t.Slate.Entries[0], true
}

// OrderKey is the key of the task's slate, or for a task that has none, the protocol's.
func (t *Task) OrderKey() string { return cmp.Or(t.Slate.Key, ShuffleKey(false, t.Benchmark, t.ID)) }

// Limits bound an episode.
type Limits struct {
	Turns        int
	Time         time.Duration // checked before each turn
	MaxTokens    int           // of one reply
	CallsPerTurn int
	ResultChars  int
}

// ShellLimits are the protocol's for tasks at a terminal.
var ShellLimits = Limits{Turns: 30, Time: 850 * time.Second, MaxTokens: 8192, CallsPerTurn: 10, ResultChars: 16000}

// A Grader holds what a task is judged by. Its JSON encoding is part of the task's [Task.Digest].
type Grader interface {
	// Begin returns the task's services, by port and in their first state, and the function that
	// judges them and the frozen sandbox once the agent is done.
	Begin() (map[string]http.Handler, Verify)
}

// Verify judges a final state. An error means that it could not, and is no score.
type Verify func(ctx context.Context, box sandbox.Sandbox) (Verdict, error)

// A Verdict is a reward from 0 to 1, and the reason for less than a pass.
type Verdict struct {
	Reward   float64
	Reason   string
	PassMark float64            // the least reward that passes, if that is not 1
	Parts    map[string]float64 // named scores behind the reward, if there are several

	// Next is set while a task of several steps has more: the agent goes on with it, and is graded again.
	Next *Step
}

// A Step is a further instruction, with turns and time of its own.
type Step struct {
	Prompt string
	Time   time.Duration
}

// Passed reports whether the reward is enough.
func (v Verdict) Passed() bool { return v.Reward >= cmp.Or(v.PassMark, 1) }

// Digest is a hash of all that the task holds, but for its slate.
func (t *Task) Digest() (string, error) { return digest([]any{t, t.Files.Digest()}) }

// PromptHash is a hash of the prompt's words.
func (t *Task) PromptHash() string {
	hash, _ := digest(strings.Fields(t.Prompt)) // strings always encode
	return hash
}

func digest(content any) (string, error) {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(content); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)[:8]), nil
}
