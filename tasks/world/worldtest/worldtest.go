// Package worldtest plays a world's task with no sandbox, on the host's rules and on those that an export has.
package worldtest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/itchyny/gojq"

	"skillslate/tasks"
	"skillslate/tasks/builtin/service"
)

// T is a test, of package testing or of rapid.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Tasks returns those of a generated split.
func Tasks(t T, generate func(seed uint64, split string) (*tasks.Suite, error), seed uint64, split string) []*tasks.Task {
	t.Helper()
	suite, err := generate(seed, split)
	must(t, err)
	return suite.Tasks()
}

// A Game is a task under way.
type Game interface {
	Say(command string) (observation string)
	Won() bool
}

// Wins reports whether some commands, as the host receives them, pass a task.
func Wins(t T, task *tasks.Task, commands ...string) bool {
	game := Host(t, task)
	for _, command := range commands {
		game.Say(command)
	}
	return game.Won()
}

type host struct {
	t       T
	handler http.Handler
	verify  tasks.Verify
}

// Host plays a task as a trial does.
func Host(t T, task *tasks.Task) Game {
	services, verify := task.Grader.Begin()
	return host{t, services[service.Port], verify}
}

func (h host) Say(command string) string {
	answer := httptest.NewRecorder()
	h.handler.ServeHTTP(answer, &http.Request{Method: http.MethodPost, Body: io.NopCloser(strings.NewReader(command))})
	return strings.TrimSuffix(answer.Body.String(), "\n")
}

func (h host) Won() bool {
	verdict, err := h.verify(context.Background(), nil)
	must(h.t, err)
	return verdict.Passed()
}

type twins struct {
	host
	filter *gojq.Code
	state  any
}

// Twins is Host, but fails the test once the exported service says anything else than the host.
func Twins(t T, task *tasks.Task) Game {
	files := task.Grader.(tasks.Portable).Scripts().Service
	query, err := gojq.Parse(files["api.jq"].Data)
	must(t, err)
	both := &twins{host: Host(t, task).(host)}
	both.filter, err = gojq.Compile(query, gojq.WithVariables([]string{"$method", "$body"}))
	must(t, err)
	must(t, json.Unmarshal([]byte(files["state.json"].Data), &both.state))
	return both
}

func (w *twins) agree(method, body string, want any) {
	w.t.Helper()
	outputs := w.filter.Run(w.state, method, body)
	outputs.Next() // the status
	state, _ := outputs.Next()
	if got, _ := outputs.Next(); got != want {
		w.t.Fatalf("%s %q: the export gives %v (state: %.200v), and the host %v", method, body, got, state, want)
	}
	if state != nil {
		w.state = state
	}
}

func (w *twins) Say(command string) string {
	said := w.host.Say(command)
	w.agree(http.MethodPost, command, said)
	return said
}

func (w *twins) Won() bool {
	won := w.host.Won()
	w.agree(http.MethodGet, "", won)
	return won
}

func must(t T, err error) {
	if t.Helper(); err != nil {
		t.Fatalf("%v", err)
	}
}
