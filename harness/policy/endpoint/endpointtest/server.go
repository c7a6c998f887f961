// Package endpointtest is an OpenAI-compatible server for tests, which can be given the faults of real ones.
package endpointtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Request is one that the server got.
type Request struct {
	Header   http.Header
	Fields   map[string]any
	Messages []Message
	Images   []image.Image // from the parts of messages
}

// A Message is one of a request's.
type Message struct {
	Role, Content string
	ToolCallID    string `json:"tool_call_id"`
	ToolCalls     []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

// IsTurn tells a turn of an episode from a probe or a router's request.
func (r Request) IsTurn() bool {
	return !strings.HasPrefix(r.Messages[1].Content, "Reply with") && r.Fields["response_format"] == nil &&
		r.Fields["max_tokens"] != 16.0 && r.Fields["max_completion_tokens"] != 16.0
}

// A Reply is a message, or with a Status, a response as it stands.
type Reply struct {
	Message map[string]any
	Status  int
	Header  map[string]string
	Body    string
}

// Say is a reply of text.
func Say(content string) Reply { return Reply{Message: map[string]any{"content": content}} }

// Call is a reply with one call in the API's field. Its arguments may be a string or an object.
func Call(name string, arguments any) Reply {
	call := map[string]any{"id": "c1", "type": "function", "function": map[string]any{"name": name, "arguments": arguments}}
	return Reply{Message: map[string]any{"content": nil, "tool_calls": []any{call}}}
}

// Refuse is an error in OpenAI's form.
func Refuse(status int, message string) Reply {
	return Reply{Status: status, Body: fmt.Sprintf(`{"error": {"message": %q, "code": null}}`, message)}
}

// A Server counts four bytes as a token.
type Server struct {
	Answer      func(Request) Reply
	Name        string // that it gives its model, if not the request's
	Window      int    // if set, older messages are dropped in silence to fit this many tokens, as Ollama does
	IgnoreTools bool   // the tools field is not in the prompt
	Blind       bool   // nor are images

	mu       sync.Mutex
	requests []Request
}

// Start serves on loopback until the test ends, and returns the base URL.
func (s *Server) Start(t testing.TB) string {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

// Requests returns all that the server has got.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := Request{Header: r.Header}
	body, _ := io.ReadAll(r.Body) // a short body fails to parse
	if r.URL.Path != "/v1/chat/completions" || json.Unmarshal(body, &request.Fields) != nil {
		http.NotFound(w, r)
		return
	}
	if err := request.readMessages(body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	reply := s.Answer(request)
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	if reply.Status != 0 {
		http.Error(w, reply.Body, reply.Status)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{ // the client may have gone
		"model":   cmp.Or(s.Name, fmt.Sprint(request.Fields["model"])),
		"choices": []any{map[string]any{"message": reply.Message, "finish_reason": "stop"}},
		"usage":   map[string]int{"prompt_tokens": s.count(request), "completion_tokens": 7},
	})
}

func (s *Server) count(r Request) int {
	sizes := make([]int, len(r.Messages))
	for i, message := range r.Messages {
		sizes[i] = len(fmt.Sprint(message)) / 4
	}
	if r.Fields["tools"] != nil && !s.IgnoreTools {
		sizes[0] += len(fmt.Sprint(r.Fields["tools"])) / 4
	}
	for _, seen := range r.Images {
		if size := seen.Bounds().Size(); !s.Blind {
			sizes[0] += size.X * size.Y / (28 * 28)
		}
	}
	for ; ; sizes = slices.Delete(sizes, 1, 2) {
		total := 0
		for _, size := range sizes {
			total += size
		}
		if s.Window == 0 || total <= s.Window {
			return total
		}
		if len(sizes) == 2 {
			return s.Window
		}
	}
}
