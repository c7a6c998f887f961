package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// bar records what Progress is told.
type bar struct {
	strings.Builder
	have   int64
	closed bool
}

func (b *bar) Close() error {
	b.closed = true
	return nil
}

func TestAnyLeftoverEndsInTheRightFile(t *testing.T) {
	m := newMock(t, model())
	m.fetches(t, "org/model", firstCommit, model())
	blob := m.path("blobs", etagOf(modelWeights, weights))
	rapid.Check(t, func(rt *rapid.T) {
		leftover := weights[:rapid.IntRange(0, len(weights)).Draw(rt, "kept")] + rapid.SampledFrom([]string{"", "junk"}).Draw(rt, "tail")
		ranges := rapid.Bool().Draw(rt, "ranges")
		m.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if !ranges {
				r.Header.Del("Range")
			}
			return false
		}
		_ = errors.Join(os.Remove(blob), os.Remove(m.path("snapshots", firstCommit, modelWeights)))
		write(t, blob+".incomplete", leftover)
		m.fetches(t, "org/model", firstCommit, model())
	})
}

// sendPart answers with the start of the weights and leaves the rest owing.
func sendPart(w http.ResponseWriter) {
	w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
	_, _ = io.WriteString(w, weights[:4000])
	w.(http.Flusher).Flush()
}

func TestResumesAfterACutOrAStall(t *testing.T) {
	for _, stall := range []bool{false, true} {
		m := newMock(t, model())
		m.env["HF_HUB_DOWNLOAD_TIMEOUT"] = "1"
		m.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if !toStore(r) || len(m.downloads) > 1 {
				return false
			}
			if sendPart(w); stall {
				<-r.Context().Done()
			}
			return true
		}
		var last *bar
		m.client.Progress = func(_ string, have, _ int64) io.WriteCloser {
			last = &bar{have: have}
			return last
		}
		m.fetches(t, "org/model", firstCommit, model())
		if !slices.Equal(m.downloads, []string{"", "bytes=4000-"}) || last.have != 4000 || last.String() != weights[4000:] || !last.closed {
			t.Errorf("stall %v: ranges %q, progress of %d bytes from %d, closed %v", stall, m.downloads, last.Len(), last.have, last.closed)
		}
	}
}

func TestCancellingEndsADownload(t *testing.T) {
	m := newMock(t, model())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if toStore(r) {
			sendPart(w)
			cancel()
		}
		return toStore(r)
	}
	if _, err := m.client.Fetch(ctx, "org/model"); !errors.Is(err, context.Canceled) || exists(m.path("snapshots", firstCommit, modelWeights)) {
		t.Errorf("got %v, or half the weights are in the snapshot", err)
	}
}

func TestBadDownloadsNeverAppear(t *testing.T) {
	for _, c := range []struct {
		status, tries int
		body, want    string
	}{
		{http.StatusOK, 1, "x" + weights[1:], "hash"},
		{http.StatusOK, 1, weights[1:], "9999 bytes"},
		{http.StatusOK, 1, weights + weights, "10001 bytes"},
		{http.StatusTooManyRequests, attempts, "", "HTTP 429"},
		{http.StatusServiceUnavailable, attempts, "", "HTTP 503"},
		{http.StatusNotFound, 1, "", "does not send it"},
		{http.StatusBadRequest, 1, secret, "HTTP 400"},
	} {
		m := newMock(t, model())
		m.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if toStore(r) {
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}
			return toStore(r)
		}
		m.fails(t, "org/model", c.want)
		if len(m.downloads) != c.tries || exists(m.path("blobs", etagOf(modelWeights, weights))) {
			t.Errorf("%s: %d tries, want %d and no blob", c.want, len(m.downloads), c.tries)
		}
		m.intercept = nil
		m.fetches(t, "org/model", firstCommit, model())
	}
}

func TestConcurrentFetchesDownloadOnce(t *testing.T) {
	t.Cleanup(func() { symlink = os.Symlink })
	for _, symlink = range []func(string, string) error{os.Symlink, func(string, string) error { return os.ErrPermission }} {
		m := newMock(t, model())
		write(t, m.path("blobs", etagOf(modelConfig, model()[modelConfig])), model()[modelConfig])
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() { m.fetches(t, "org/model", firstCommit, model()) })
		}
		group.Wait()
		if len(m.downloads) != 1 || !exists(m.path("blobs", etagOf(modelConfig, model()[modelConfig]))) {
			t.Errorf("%d downloads of the weights, or a blob that was there has gone", len(m.downloads))
		}
	}
}
