package serve

import (
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
	"time"

	"skillslate/harness/policy/wire"
	"skillslate/results/record"
)

// A delta is a piece of a choice's message.
type delta struct {
	Role      record.Role `json:"role,omitempty"`
	Content   string      `json:"content,omitempty"`
	Reasoning string      `json:"reasoning_content,omitempty"`
	Calls     []callDelta `json:"tool_calls,omitempty"`
}

type callDelta struct {
	Index int `json:"index"`
	wire.Call
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
}

// An envelope is a completion, or a chunk of one.
type envelope struct {
	ID      string   `json:"id"`
	Object  string   `json:"object"`
	Created int64    `json:"created"`
	Model   string   `json:"model"`
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage"`
}

type choice struct {
	Index    int      `json:"index"`
	Message  *message `json:"message,omitempty"`
	Delta    *delta   `json:"delta,omitempty"`
	LogProbs any      `json:"logprobs"`
	Reason   *string  `json:"finish_reason"`
}

type message struct {
	Role      record.Role `json:"role"`
	Content   *string     `json:"content"`
	Refusal   *string     `json:"refusal"`
	Reasoning string      `json:"reasoning_content,omitempty"`
	Calls     []wire.Call `json:"tool_calls,omitempty"`
}

// A responder writes a request's reply. Each choice may add from a goroutine of its own, and gives a reason with its last piece.
type responder interface {
	add(index int, d delta, reason string)
	finish(usage)
	fail(*failure)
}

// newResponder calls abandon if the client turns out to have gone.
func newResponder(w http.ResponseWriter, model string, r *request, abandon func()) responder {
	head := envelope{ID: "chatcmpl-" + rand.Text(), Object: "chat.completion", Created: time.Now().Unix(), Model: model, Choices: []choice{}}
	if !r.stream {
		return &plain{w: w, head: head, drafts: make([]draft, r.choices)}
	}
	head.Object += ".chunk"
	return &stream{w: w, head: head, choices: r.choices, includeUsage: r.includeUsage, abandon: abandon}
}

// plain adds the pieces up.
type plain struct {
	w      http.ResponseWriter
	head   envelope
	drafts []draft
}

type draft struct {
	content, reasoning strings.Builder
	calls              []wire.Call
	reason             string
}

func (p *plain) add(index int, d delta, reason string) {
	to := &p.drafts[index]
	to.content.WriteString(d.Content)
	to.reasoning.WriteString(d.Reasoning)
	for _, call := range d.Calls {
		to.calls = append(to.calls, call.Call)
	}
	to.reason = reason
}

func (p *plain) finish(cost usage) {
	whole := p.head
	whole.Usage = &cost
	for i := range p.drafts {
		d := &p.drafts[i]
		m := &message{Role: record.Assistant, Content: new(d.content.String()), Reasoning: d.reasoning.String(), Calls: d.calls}
		if len(d.calls) > 0 {
			m.Content = orNull(*m.Content)
		}
		whole.Choices = append(whole.Choices, choice{Index: i, Message: m, Reason: &d.reason})
	}
	writeJSON(p.w, http.StatusOK, whole)
}

func (p *plain) fail(f *failure) { writeJSON(p.w, f.status, f.body()) }

// stream sends server-sent events. It starts with the first piece, so that a prompt that is refused still gets its status.
type stream struct {
	w            http.ResponseWriter
	head         envelope
	choices      int
	includeUsage bool
	abandon      func()

	mu    sync.Mutex
	begun bool
}

func (s *stream) add(index int, d delta, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.begun {
		s.begin()
	}
	s.piece(index, d, reason)
}

// begin opens every choice in order, as OpenAI's client needs.
func (s *stream) begin() {
	s.begun = true
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.w.Header().Set("Cache-Control", "no-cache")
	for index := range s.choices {
		s.piece(index, delta{Role: record.Assistant}, "")
	}
}

func (s *stream) piece(index int, d delta, reason string) {
	chunk := s.head
	chunk.Choices = []choice{{Index: index, Delta: &d, Reason: orNull(reason)}}
	s.event(record.JSON(chunk))
}

func (s *stream) finish(cost usage) {
	if s.includeUsage {
		chunk := s.head
		chunk.Usage = &cost
		s.event(record.JSON(chunk))
	}
	s.event("[DONE]")
}

func (s *stream) fail(f *failure) {
	if !s.begun {
		writeJSON(s.w, f.status, f.body())
	} else {
		s.event(record.JSON(f.body()))
	}
}

func (s *stream) event(data string) {
	if send(s.w, "data: "+data+"\n\n") != nil {
		s.abandon()
	}
}
