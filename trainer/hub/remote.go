package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	attempts     = 5
	longestPause = 5 * time.Minute // the window of the hub's rate limits
	maxRedirects = 10
	briefWait    = 3 * time.Second // for a hub whose model is cached already
)

// firstPause doubles with each retry.
var firstPause = 500 * time.Millisecond

var (
	errNoFile     = errors.New("the repository has no such file")
	errNoRevision = errors.New("no such revision: check the branch, tag or commit after the @")
	// errNeverThere is the hub's own word that a commit lacks a file. A mirror's bare 404 may not last.
	errNeverThere = fmt.Errorf("%w", errNoFile)
)

// transient is a failure that another attempt may get past.
type transient struct {
	error
	pause time.Duration // what the server asked for
}

func retry(ctx context.Context, tries int, try func() error) error {
	for pause := firstPause; ; pause *= 2 {
		err := try()
		failure, again := errors.AsType[transient](err)
		if tries--; !again || tries == 0 {
			return cmp.Or(ctx.Err(), err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(max(pause, failure.pause), longestPause)):
		}
	}
}

// metadata is what the hub says of a file.
type metadata struct {
	commit, etag string
	size         int64
}

// resolve asks which commit the revision is. With a cached snapshot to fall back on it asks once, briefly.
func (r *repo) resolve(ctx context.Context, cached bool) (string, error) {
	tries := attempts
	if cached {
		brief, cancel := context.WithTimeout(ctx, briefWait)
		defer cancel()
		ctx, tries = brief, 1
	}
	for _, file := range []string{modelConfig, adapterConfig} {
		meta, err := r.head(ctx, tries, r.revision, file)
		if errors.As(err, new(transient)) {
			return "", fmt.Errorf("not cached, and %s cannot be reached (%w): check the network and HF_ENDPOINT", r.endpoint.Host, err)
		}
		if !errors.Is(err, errNoFile) {
			return meta.commit, err
		}
	}
	return "", fmt.Errorf("no such model or revision, or it has neither %s nor %s: check the name", modelConfig, adapterConfig)
}

func (r *repo) head(ctx context.Context, tries int, revision, file string) (meta metadata, err error) {
	err = retry(ctx, tries, func() error {
		return r.request(ctx, http.MethodHead, revision, file, 0, func(resp *http.Response, _ io.Reader) (err error) {
			meta, err = parseMetadata(resp.Header)
			return err
		})
	})
	if err == nil && r.hasToken(meta.etag) { // it would name a file
		err = errors.New("the server's etag repeats the token: check HF_ENDPOINT and any proxy")
	} else if err == nil && isCommit(revision) && meta.commit != revision {
		err = fmt.Errorf("the server answered from commit %s, not %s", meta.commit, revision)
	}
	return meta, err
}

func parseMetadata(h http.Header) (metadata, error) {
	etag := strings.Trim(strings.TrimPrefix(cmp.Or(h.Get("X-Linked-Etag"), h.Get("Etag")), "W/"), `"`)
	size, err := strconv.ParseInt(cmp.Or(h.Get("X-Linked-Size"), h.Get("Content-Length")), 10, 64)
	meta := metadata{commit: h.Get("X-Repo-Commit"), etag: etag, size: size}
	if err != nil || size < 0 || !plainName(etag) || !isCommit(meta.commit) {
		return metadata{}, errors.New("the answer lacks a valid commit, etag or size: check HF_ENDPOINT and any proxy")
	}
	return meta, nil
}

// request asks for a file from a byte on and hands a good answer to use. It ends when the server falls silent.
func (r *repo) request(ctx context.Context, method, revision, file string, from int64, use func(*http.Response, io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(r.stall, func() { cancel(fmt.Errorf("stalled for %v", r.stall)) })
	defer watchdog.Stop()
	address := strings.Join([]string{r.endpoint.String(), r.id, "resolve", url.PathEscape(revision), file}, "/")
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Accept-Encoding", "identity")
	if r.token != "" {
		req.Header.Set("Authorization", "Bearer "+r.token)
	}
	if from > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	resp, err := (&http.Client{CheckRedirect: r.redirect}).Do(req)
	if err != nil {
		// Unwrapped, since the address that url.Error quotes may be a signed one.
		return transient{error: cmp.Or(context.Cause(ctx), r.redact(errors.Unwrap(err)))}
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusBadRequest {
		return refusal(resp)
	}
	return use(resp, readerFunc(func(p []byte) (int, error) {
		watchdog.Reset(r.stall)
		n, err := resp.Body.Read(p)
		if err != nil && !errors.Is(err, io.EOF) {
			err = transient{error: cmp.Or(context.Cause(ctx), r.redact(err))}
		}
		return n, err
	}))
}

func (r *repo) hasToken(text string) bool { return r.token != "" && strings.Contains(text, r.token) }

// redact is for the errors of net/http, which quote what a server sent.
func (r *repo) redact(err error) error {
	if !r.hasToken(err.Error()) {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), r.token, "[redacted]"))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (r *repo) redirect(req *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return errors.New("too many redirects")
	}
	if req.Method == http.MethodHead && req.Response.Header.Get("X-Linked-Size") != "" {
		return http.ErrUseLastResponse // the hub describes a large file; the store that holds it does not
	}
	if req.URL.Scheme != r.endpoint.Scheme || req.URL.Host != r.endpoint.Host {
		req.Header.Del("Authorization") // net/http would keep it for a subdomain or another port
	}
	return nil
}

// refusal explains a failed request in words of its own, since a server's could repeat the token.
func refusal(resp *http.Response) error {
	code, status := resp.Header.Get("X-Error-Code"), resp.StatusCode
	switch {
	case code == "RevisionNotFound":
		return errNoRevision
	case code == "EntryNotFound":
		return errNeverThere
	case code == "GatedRepo":
		return errors.New("the model is gated: accept its terms on its page, and set HF_TOKEN to a token of that account")
	case code == "RepoNotFound", status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("no such model, or it is private (HTTP %d): check the name, or set HF_TOKEN to a token that may read it", status)
	case status == http.StatusNotFound:
		return errNoFile
	}
	err := fmt.Errorf("HTTP %d %s", status, http.StatusText(status))
	if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		return transient{err, askedPause(resp.Header)}
	}
	return err
}

var spentLimit = regexp.MustCompile(`;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)`)

// askedPause reads the hub's RateLimit, as in "api";r=0;t=55, or else another server's Retry-After.
func askedPause(h http.Header) time.Duration {
	seconds := h.Get("Retry-After")
	if match := spentLimit.FindStringSubmatch(h.Get("RateLimit")); match != nil {
		seconds = match[1]
	}
	pause, _ := time.ParseDuration(seconds + "s") // 0 if it asked for none
	return pause
}
