// Package tasks has what a trial is given: a task, its slate of skills, and the protocols that pick tasks.
package tasks

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"time"

	"skillslate/sandbox"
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
	Slate    Slate `json:"-"`
}

// Limits bound an episode.
type Limits struct {
	Turns        int
	Time         time.Duration // checked before each turn
	MaxTokens    int           // of one reply
	CallsPerTurn int
	ResultChars  int
}

// A Grader holds what a task is judged by. Its JSON encoding is part of the task's [Task.Digest].
type Grader interface {
	// Begin returns the task's services, by port and in their first state, and the function that
	// judges them and the frozen sandbox once the agent is done.
	Begin() (map[string]http.Handler, Verify)
}

// Verify judges a final state. An error means that it could not, and is no score.
type Verify func(ctx context.Context, box sandbox.Sandbox) (Verdict, error)

// A Verdict is a reward from 0 to 1, where 1 passes, and the reason for less.
type Verdict struct {
	Reward float64
	Reason string
}

// Digest is a hash of all that the task holds, but for its slate.
func (t *Task) Digest() (string, error) { return digest([]any{t, t.Files.Digest()}) }

func digest(content any) (string, error) {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(content); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)[:8]), nil
}
