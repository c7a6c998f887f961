package endpoint

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"

	"skillslate/harness/policy"
)

const visionAdvice = "use a model with vision (for llama.cpp, with its --mmproj), or --context text"

// explain words an error of the transport, without the URL, which may have a key in its query.
func (c *client) explain(err error) string {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	wrapper, wrapped := errors.AsType[*url.Error](err)
	switch {
	case tooLarge:
		return fmt.Sprintf("the reply is over %d MiB", maxReplySize>>20)
	case isTimeout(err):
		return fmt.Sprintf("no whole reply in %v s", c.server.timeout.Seconds())
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection ended before the reply did"
	case wrapped:
		return wrapper.Err.Error()
	}
	return err.Error()
}

func isUnreachable(err error) bool {
	failed, _ := errors.AsType[*net.OpError](err)
	return failed != nil && failed.Op == "dial"
}

func isTimeout(err error) bool { return os.IsTimeout(err) && !isUnreachable(err) }

// advice says what to do about a failure that any request can meet. It is empty where the server's own words must do.
func (c *client) advice(failed *failure) string {
	switch {
	case failed.unauthorised() && c.server.keyVariable == "":
		return "a model with its own URL gets a key only by name: " + Prefix + "MODEL@URL#KEY_VARIABLE"
	case failed.unauthorised():
		return "check the key in " + c.server.keyVariable
	case failed.mentions("insufficient_quota"):
		return "the account has no quota left"
	case failed.redirected():
		return "redirects are not followed, so give the URL that it leads to, which may start with https://"
	case isUnreachable(failed):
		return "start the server, or check --base-url"
	case isTimeout(failed.cause):
		return "lower --jobs, or raise " + timeoutVariable
	case failed.mentions("context size has been exceeded"): // all that llama.cpp is at work on share one context
		return "lower --jobs, or raise the server's --ctx-size"
	case failed.status == 0, failed.status == http.StatusOK:
		return "check the URL, the server's log and any proxy"
	}
	return ""
}

func (f *failure) unauthorised() bool {
	return f.status == http.StatusUnauthorized || f.status == http.StatusForbidden
}

func (f *failure) redirected() bool { return f.status/100 == 3 }

// shutOut reports a server that could not be reached, or that lets no request in.
func (f *failure) shutOut() bool {
	return f.unauthorised() || f.redirected() || isUnreachable(f) || f.mentions("insufficient_quota")
}

// refusal turns a failure that the user can mend into a [policy.ErrRefused] with some advice, and leaves an outage as it is.
func refusal(err error, advice func(*failure) string) error {
	failed, _ := errors.AsType[*failure](err)
	switch {
	case failed == nil:
		return err
	case failed.shutOut():
	case failed.status != http.StatusOK && failed.passing():
		return err
	default:
		failed.advice = advice(failed)
	}
	return policy.Refusef("%v", failed)
}

// advise names the flag, ours or the server's, that mends a failed probe.
func (e *Endpoint) advise(err error) error {
	failed, _ := errors.AsType[*failure](err)
	if failed != nil && e.options.Fold != nil && !failed.shutOut() && failed.mentions("image", "multimodal", "multi-modal", "vision") {
		failed.advice = visionAdvice // some servers say this with status 500
		return policy.Refusef("%v", failed)
	}
	return refusal(err, func(failed *failure) string {
		switch {
		case failed.overflow():
			return "give the server a longer context (vLLM --max-model-len, SGLang --context-length, llama.cpp --ctx-size), or lower --max-tokens"
		case failed.mentions("reasoning_effort"):
			return `set it with --extra-body '{"reasoning_effort": "none"}'`
		case failed.mentions("tool"):
			return "turn tools on (vLLM --enable-auto-tool-choice --tool-call-parser, SGLang --tool-call-parser, llama.cpp --jinja), or use --tools text"
		case failed.names("temperature"):
			return "change or leave out --temperature"
		case failed.mentions("max_tokens", "max_completion_tokens"):
			return "lower --max-tokens"
		case failed.status == http.StatusBadRequest && len(e.options.ExtraBody) > 0:
			return "check --extra-body"
		}
		return "check the model's name, and --base-url, which usually ends in /v1"
	})
}

func (r *Retriever) advise(err error) error {
	return refusal(err, func(failed *failure) string {
		if tooLong(failed) {
			return "give the server a longer context"
		}
		return "check the model's name, its URL, which usually ends in /v1, and that the server does this job (llama.cpp --embeddings or --reranking)"
	})
}
