// Package serve answers OpenAI's chat API with a model that runs in this process.
package serve

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"skillslate/harness/policy"
	"skillslate/harness/policy/local"
	"skillslate/kernels"
	"skillslate/results/record"
)

const (
	maxBodyBytes  = 4 << 20
	headerTimeout = 10 * time.Second
	clientTimeout = time.Minute // to send a request, to take a piece of its reply, or to send the next
	shutdownGrace = 5 * time.Second
)

// Sampling is what one choice asks of a model. Its fields are those of [local.Policy].
type Sampling struct {
	Draw      kernels.Draw
	Variables json.RawMessage // nil leaves the model's own
	Stream    func(text string, thinking bool)
}

// A Model returns a policy that samples in a given way, and that streams its reply a token at a time.
type Model func(Sampling) policy.Policy

// Local returns the model of a policy. All its requests share the policy's sampler.
func Local(shared local.Policy) Model {
	return func(sampling Sampling) policy.Policy {
		own := shared
		own.Draw, own.Stream = sampling.Draw, sampling.Stream
		if sampling.Variables != nil {
			own.Variables = sampling.Variables
		}
		return own
	}
}

// A Server serves one model.
type Server struct {
	Model       Model
	Name        string // of the model, in replies; a request may call it anything
	Key         string // that clients must send, unless it is empty
	MaxRequests int    // under way at once
	Logf        func(format string, args ...any)
}

// Serve answers requests until ctx ends, and then gives those under way a few seconds to finish.
func (s Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s.handler(), ErrorLog: log.New(os.Stderr, "", 0), ReadHeaderTimeout: headerTimeout, ReadTimeout: clientTimeout, IdleTimeout: clientTimeout,
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		s.Logf("ending the requests that are still under way")
	}
	return nil
}

func (s Server) handler() http.Handler {
	models := map[string]any{"object": "list", "data": []any{
		map[string]any{"id": s.Name, "object": "model", "created": time.Now().Unix(), "owned_by": "skillslate"},
	}}
	mux := http.NewServeMux()
	mux.Handle("GET /health", always(map[string]string{"status": "ok"}))
	mux.Handle("GET /v1/models", s.requireKey(always(models)))
	mux.Handle("POST /v1/chat/completions", s.requireKey(limit(s.MaxRequests, http.HandlerFunc(s.complete))))
	mux.Handle("/", failf(http.StatusNotFound, "unknown_url", "this server has POST /v1/chat/completions, GET /v1/models and GET /health"))
	return s.refuseWebPages(mux)
}

func always(body any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, body) }
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = send(w, record.JSON(body)+"\n") // there is nobody left to tell
}

// send gives up on a client that has stopped reading, which would otherwise keep its place for ever.
func send(w http.ResponseWriter, text string) error {
	controller := http.NewResponseController(w)
	err := controller.SetWriteDeadline(time.Now().Add(clientTimeout))
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return errors.Join(err, controller.Flush())
}

func (s Server) complete(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		failf(http.StatusRequestEntityTooLarge, "request_too_large", "the body is over %d MiB", maxBodyBytes>>20).ServeHTTP(w, r)
		return
	} else if err != nil {
		failf(http.StatusBadRequest, "", "reading the body: %v", err).ServeHTTP(w, r)
		return
	}
	asked, refused := parseRequest(body)
	if refused != nil {
		refused.ServeHTTP(w, r)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	out := newResponder(w, s.Name, asked, cancel)
	if cost, err := s.Model.answer(ctx, asked, out); err == nil {
		out.finish(cost)
	} else if ctx.Err() == nil {
		out.fail(s.explain(err))
	}
}

// explain logs only the server's own faults: a template's refusal may quote a message.
func (s Server) explain(err error) *failure {
	switch {
	case errors.Is(err, policy.ErrOverflow):
		return failf(http.StatusBadRequest, "context_length_exceeded", "%v", err).about("messages")
	case errors.Is(err, policy.ErrRefused):
		return invalidf("messages", "%v", err)
	}
	s.Logf("a request failed: %v", err)
	return failf(http.StatusInternalServerError, "", "%v", err)
}
