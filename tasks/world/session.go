package world

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/builtin/service"
)

// maxCommand bounds the work of one command, in bytes. Whatever follows is dropped.
const maxCommand = 4096

// ended answers any command after the last.
const ended = "The episode is over."

// A grader judges the host's state, and never looks at the sandbox.
type grader struct {
	World    World
	Commands int
}

func (g *grader) Begin() (map[string]http.Handler, tasks.Verify) {
	s := &session{play: g.World.Begin(), left: g.Commands}
	return map[string]http.Handler{service.Port: s}, s.verify
}

// A session counts commands, so that a loop in the shell gets no more of them than turns would.
type session struct {
	mu   sync.Mutex // a job in the background may send a command while the episode asks whether it is over
	play Play
	left int
}

// ServeHTTP takes a command as the body of any request.
func (s *session) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxCommand))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintln(w, s.act(strings.Join(strings.Fields(string(body)), " ")))
}

func (s *session) act(command string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.over() {
		return ended
	}
	s.left--
	return s.play.Act(command)
}

func (s *session) over() bool { return s.left == 0 || s.play.Over() }

// Over implements [tasks.Ending].
func (s *session) Over() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.over()
}

func (s *session) verify(context.Context, sandbox.Sandbox) (tasks.Verdict, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if fault := s.play.Fault(); fault != "" {
		return tasks.Verdict{Reason: fault}, nil
	}
	return tasks.Verdict{Reward: 1}, nil
}
