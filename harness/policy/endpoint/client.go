package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"skillslate/harness/policy"
	"skillslate/results/record"
)

const (
	attempts     = 3 // the protocol's
	firstWait    = 500 * time.Millisecond
	maxWait      = 2 * time.Minute
	maxReplySize = 16 << 20
)

// A client sends requests to one server, with bounded retries that it tells of. No key leaves it but in a request.
type client struct {
	server              Server
	http                *http.Client
	redact, redactReply func(string) string
	firstWait           time.Duration
	budget              *policy.Budget
	logf                func(format string, args ...any)
}

func newClient(server Server, options Options) *client {
	secrets := server.secrets(options.ExtraBody)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, 1024 // one for each trial at work
	return &client{
		server: server, redact: redactor(secrets, mayBeSecret), redactReply: redactor(secrets, isNoWord), firstWait: firstWait, logf: options.Logf,
		http: &http.Client{
			Transport: transport, Timeout: server.timeout,
			// A redirect could carry the key to a URL that it was not given for.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// A cost is what failed attempts took.
type cost struct {
	retries int
	lost    time.Duration
}

// An api is a path of the server's, and what an answer there is called.
type api struct{ path, answer string }

func (c *client) complete(ctx context.Context, request map[string]any) (completion, cost, error) {
	answer, spent, err := post(ctx, c, api{"chat/completions", "chat completion"}, request, completion.whole)
	tokens := answer.Usage.PromptTokens + answer.Usage.CompletionTokens
	if tokens == 0 && err == nil && c.budget != nil { // a server that does not count must not make a budget endless
		tokens = policy.EstimateTokens(record.JSON([]any{request, answer.message()}))
	}
	c.budget.Spend(tokens)
	return answer, spent, err
}

// post sends a request until it gets an answer that is whole, or fails for good.
func post[T any](ctx context.Context, c *client, to api, request map[string]any, whole func(T) bool) (T, cost, error) {
	body, started, failures := record.JSON(request), time.Now(), 0
	for spent := (cost{}); ; spent.retries++ {
		var answer, none T
		again, err := c.attempt(ctx, &failures, func() error {
			spent.lost = time.Since(started)
			return c.send(ctx, to, body, func(data []byte) bool { return json.Unmarshal(data, &answer) == nil && whole(answer) })
		})
		if !again && err != nil {
			return none, spent, err
		} else if !again {
			return answer, spent, nil
		}
	}
}

// attempt sends a request once the throttle allows, and after a passing failure waits until it may be sent again.
// It keeps its place while it waits, so that no other request is sent in its stead.
func (c *client) attempt(ctx context.Context, failures *int, send func() error) (again bool, err error) {
	throttle := c.server.throttle
	place := throttle.enter(ctx)
	defer throttle.leave()
	err = send()
	failed, _ := errors.AsType[*failure](err)
	switch {
	case ctx.Err() != nil:
		return false, context.Cause(ctx)
	case err == nil:
		throttle.accept()
		return false, nil
	case failed == nil || !failed.passing():
		return false, err
	}
	wait := c.firstWait << (2 * *failures)
	wait = min(max(wait+rand.N(wait/2), failed.retryAfter), maxWait)
	limit, crowded := 0, false
	if failed.status == http.StatusTooManyRequests {
		limit, crowded = throttle.refuse(place)
	}
	if crowded { // the fault is ours, so it uses up no attempt
		c.logf("%v; backing off to %d at once, and retrying in %s", err, limit, wait.Round(100*time.Millisecond))
	} else if *failures++; *failures == attempts {
		failed.advice = cmp.Or(failed.advice, "check the server's log, or try again later")
		return false, fmt.Errorf("after %d attempts: %w", attempts, err)
	} else {
		c.logf("%v; retry %d of %d in %s", err, *failures, attempts-1, wait.Round(100*time.Millisecond))
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	return true, nil
}

func (c *client) send(ctx context.Context, to api, body string, accept func(data []byte) bool) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server.url.JoinPath(to.path).String(), strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.server.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.server.key)
	}
	response, data, err := c.roundTrip(request)
	if err == nil && response.StatusCode == http.StatusOK && accept([]byte(c.redactReply(data))) {
		return nil
	}
	failed := &failure{address: c.server.Address(), wanted: to.answer, cause: err}
	if err != nil {
		failed.message = c.redact(c.explain(err))
	} else {
		failed.read(response, c.redact(data))
	}
	failed.advice = c.advice(failed)
	return failed
}

func (c *client) roundTrip(request *http.Request) (*http.Response, string, error) {
	response, err := c.http.Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplySize))
	return response, string(data), err
}
