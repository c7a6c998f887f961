package claw

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"unicode/utf8"

	"skillslate/results/record"
)

// Limits of one trial's calls. Past the last two, a call is neither made nor recorded.
const (
	maxRequestBytes = 1 << 20
	maxRequestDepth = 64
	maxCalls        = 5000
	maxRecordBytes  = 64 << 20
)

type object = map[string]any

// A call is one use of a tool, as its service saw it.
type call struct {
	Tool, URL         string
	Request, Response json.RawMessage
	Status            int
}

// A gateway is all that an agent can reach of the services. It lives on the host, and passes on the task's tools and
// nothing else, so that neither its record nor a service's own can be read or reset.
type gateway struct {
	endpoints []endpoint
	stage     *backstage

	mutex  sync.Mutex
	calls  []call
	size   int
	closed bool
	fault  error
}

// handlers are by port. They work in ctx and not in the request's, so that hanging up does not keep a call off the record.
func (g *gateway) handlers(ctx context.Context) map[string]http.Handler {
	handlers := map[string]http.Handler{}
	for _, e := range g.endpoints {
		handlers[e.port] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			status, body := g.answer(ctx, e.port, r)
			respond(w, status, body)
		})
	}
	return handlers
}

func (g *gateway) answer(ctx context.Context, port string, r *http.Request) (int, json.RawMessage) {
	e := g.route(port, r)
	if e == nil {
		return http.StatusNotFound, refusal("no such tool")
	}
	arguments, valid := readArguments(r.Body)
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.closed || g.fault != nil || len(g.calls) == maxCalls || g.size > maxRecordBytes {
		return http.StatusServiceUnavailable, refusal("the service takes no more calls")
	}
	c := call{Tool: e.Tool, URL: e.URL, Request: arguments}
	switch {
	case r.Method != e.Method:
		c.Status, c.Response = http.StatusMethodNotAllowed, refusal("use "+e.Method)
	case !valid || r.URL.RawQuery != "":
		c.Status, c.Response = http.StatusUnprocessableEntity, refusal("send the parameters as one JSON object, of at most 1 MiB, in the body")
	default:
		if c.Status, c.Response, g.fault = g.stage.request(ctx, e.Method, e.URL, arguments); g.fault != nil {
			return http.StatusBadGateway, refusal("the service is down")
		}
	}
	g.calls, g.size = append(g.calls, c), g.size+len(c.Request)+len(c.Response)
	return c.Status, c.Response
}

// route returns the tool at the request's path, and of several the one with its method.
func (g *gateway) route(port string, r *http.Request) (found *endpoint) {
	for i, e := range g.endpoints {
		if e.port == port && e.path == strings.TrimRight(r.URL.Path, "/") && (found == nil || e.Method == r.Method) {
			found = &g.endpoints[i]
		}
	}
	return found
}

// readArguments takes only what Claw-Eval's dispatcher could have sent, so that service and grader read it alike.
// An empty body, like one that is not valid, gives no arguments.
func readArguments(body io.Reader) (arguments json.RawMessage, valid bool) {
	data, err := io.ReadAll(io.LimitReader(body, maxRequestBytes+1))
	none := json.RawMessage("{}")
	if err != nil || len(data) > maxRequestBytes || !utf8.Valid(data) {
		return none, false
	}
	if data = bytes.TrimSpace(data); len(data) == 0 {
		return none, true
	}
	var fields object
	if json.Unmarshal(data, &fields) != nil || fields == nil || depth(fields) > maxRequestDepth {
		return none, false
	}
	// Written again, it has no repeated key or half of a surrogate pair. Numbers keep their digits.
	exact := json.NewDecoder(bytes.NewReader(data))
	exact.UseNumber()
	if exact.Decode(&fields) != nil {
		return none, false
	}
	return json.RawMessage(record.JSON(fields)), true
}

func depth(value any) (deepest int) {
	switch value := value.(type) {
	case object:
		for _, inner := range value {
			deepest = max(deepest, depth(inner))
		}
	case []any:
		for _, inner := range value {
			deepest = max(deepest, depth(inner))
		}
	}
	return deepest + 1
}

// close waits for a call under way, and returns the record. An error means that a service was lost.
func (g *gateway) close() ([]call, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.closed = true
	return g.calls, g.fault
}

func refusal(reason string) json.RawMessage {
	return json.RawMessage(record.JSON(object{"error": reason}))
}

func respond(w http.ResponseWriter, status int, body json.RawMessage) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a caller that has hung up needs no answer
}
