package curl

import (
	"cmp"
	"errors"
	"io"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/posix"
)

// A transfer is the fetching of one URL, with its redirects and retries.
type transfer struct {
	*client
	given      string
	output     string
	remoteName bool
	start      time.Time

	request   request
	response  response
	heads     []byte // of each response in the latest attempt
	redirects int
}

func (t *transfer) perform() error {
	u, err := parseURL(t.given)
	if err != nil {
		return err
	}
	if name := t.opts.Value("T", "-"); name != "-" && strings.HasSuffix(u.Path, "/") {
		u = u.JoinPath(path.Base(name))
	}
	if query := t.payload.query; len(query) > 0 {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+strings.Join(query, "&"), "&")
	}
	if err := t.prepareOutput(u); err != nil {
		return err
	}
	backoff := time.Second
	for left := t.numbers["retry"]; ; left-- {
		err := t.attempt(u)
		limit := t.numbers["retry-max-time"]
		if left < 1 || !t.isTransient(err) || limit > 0 && time.Since(t.start).Seconds() >= limit {
			return err
		}
		t.report(err)
		asked, _ := strconv.Atoi(t.response.header("Retry-After")) // a date counts as no wish
		delay := max(time.Duration(asked)*time.Second, cmp.Or(time.Duration(t.numbers["retry-delay"])*time.Second, backoff))
		if !t.opts.Has("s") {
			t.p.Eprintf("Warning: Transient problem. Will retry in %.0f seconds. %.0f retries left.\n", delay.Seconds(), left)
		}
		t.p.Sleep(delay)
		backoff = min(2*backoff, 10*time.Minute)
	}
}

func (t *transfer) isTransient(err error) bool {
	return slices.Contains([]int{408, 429, 500, 502, 503, 504}, t.response.code) ||
		err != nil && t.opts.Has("retry-all-errors") ||
		asFailure(err).status == statusConnect && t.opts.Has("retry-connrefused")
}

func (t *transfer) prepareOutput(u *url.URL) error {
	if t.remoteName {
		if _, t.output = path.Split(u.EscapedPath()); t.output == "" {
			return fail(statusWrite, "Remote file name has no length")
		}
	}
	if dir := t.opts.Value("output-dir", ""); dir != "" && t.output != "" && t.output != "-" {
		t.output = dir + "/" + t.output
	}
	if t.opts.Has("create-dirs") {
		if err := t.p.MkdirAll(path.Dir(t.output)); err != nil {
			return fail(statusWrite, "Error creating directory %s: %v", path.Dir(t.output), err)
		}
	}
	return nil
}

// attempt follows u to a last response, and writes that out.
func (t *transfer) attempt(u *url.URL) error {
	t.request, t.heads, t.redirects = request{t.payload, u, true}, nil, 0
	for {
		if err := t.exchange(); err != nil {
			return err
		}
		next := t.location()
		if next == nil || !t.opts.Has("L") {
			return t.deliver()
		}
		if limit := int(t.numbers["max-redirs"]); t.redirects == limit {
			return fail(statusRedirects, "Maximum (%d) redirects followed", limit)
		}
		t.redirects++
		if code := t.response.code; code < 303 && t.request.method == "POST" || code == 303 && t.request.hasBody() {
			t.request.payload = payload{method: "GET"}
		}
		t.request.url, t.request.trusted = next, next.Host == u.Host
	}
}

// location returns where the response redirects to, or nil.
func (t *transfer) location() *url.URL {
	if location := t.response.header("Location"); t.response.code/100 == 3 && location != "" {
		if next, err := t.request.url.Parse(location); err == nil {
			return next
		}
	}
	return nil
}

// exchange sends the request and reads its response.
func (t *transfer) exchange() error {
	t.p.Checkpoint()
	t.response = response{}
	head := t.head(t.request)
	message, err := t.send(strings.Join(head, "\r\n") + "\r\n\r\n" + t.request.body)
	if err != nil {
		return err
	}
	if t.response, err = parseResponse(message); err != nil {
		return err
	}
	if t.method(t.request) == "HEAD" || t.response.code == 204 || t.response.code == 304 {
		t.response.body = nil
	}
	if t.opts.Has("v") {
		t.p.Eprintf("* Connected to %s port %s\n> %s\r\n> \r\n< %s\r\n< \r\n", t.request.url.Hostname(), port(t.request.url),
			strings.Join(head, "\r\n> "), strings.Join(t.response.lines(), "\r\n< "))
	}
	t.jar.receive(t.request.url, t.response)
	t.heads = append(t.heads, t.response.head...)
	return t.dumpHead()
}

func (t *transfer) send(message string) ([]byte, error) {
	u := t.request.url
	if u.Scheme == "https" {
		message = "" // no service speaks TLS, so this only finds out why the connection fails
	} else if u.Scheme != "http" {
		return nil, fail(statusProtocol, "Protocol %q not supported or disabled in libcurl", u.Scheme)
	}
	reply, err := t.p.Request(strings.ToLower(u.Hostname()), port(u), []byte(message))
	if errors.Is(err, posix.ErrUnknownHost) {
		return nil, fail(statusResolve, "Could not resolve host: %s", u.Hostname())
	} else if err != nil {
		return nil, fail(statusConnect, "Failed to connect to %s port %s after 0 ms: %v", u.Hostname(), port(u), err)
	}
	defer reply.Close()
	if u.Scheme == "https" {
		return nil, fail(statusTLS, "SSL connect error: the server speaks plain HTTP")
	}
	return io.ReadAll(reply)
}

func (t *transfer) dumpHead() error {
	name := t.opts.Value("D", "")
	if name == "" {
		return nil
	}
	if name == "-" || strings.HasPrefix(name, "/dev/") {
		t.dump = nil // a stream keeps what it was given before
	}
	t.dump = append(t.dump, t.response.head...)
	return t.write(name, t.dump)
}

func (t *transfer) deliver() (err error) {
	var refusal error
	if t.response.code >= 400 && t.opts.Has("f", "fail-with-body") {
		refusal = fail(statusHTTP, "The requested URL returned error: %d", t.response.code)
		if !t.opts.Has("fail-with-body") {
			t.response.body = nil
		}
	}
	data := t.response.body
	if t.opts.Has("compressed") {
		if data, err = t.response.decoded(); err != nil {
			return err
		}
	}
	if t.opts.Has("i", "I") {
		data = slices.Concat(t.heads, data)
	}
	if refusal != nil && len(data) == 0 {
		return refusal
	}
	return cmp.Or(t.write(t.output, data), refusal)
}
