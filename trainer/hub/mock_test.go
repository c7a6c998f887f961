package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const secret = "hf_secret"

var (
	firstCommit  = strings.Repeat("a", 40)
	secondCommit = strings.Repeat("b", 40)
	weights      = strings.Repeat("0123456789", 1000)
)

func TestMain(m *testing.M) {
	firstPause = time.Millisecond
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type files = map[string]string

func model() files {
	return files{modelConfig: `{"a":1}`, tokenizerFile: `{"b":2}`, modelWeights: weights}
}

// mock is a hub that holds org/model, with a second server as its store of large files.
type mock struct {
	hub, store *httptest.Server
	env        map[string]string
	client     Client
	commits    map[string]files
	refs       map[string]string
	// intercept sees each request to either server first, and reports whether it answered.
	intercept func(http.ResponseWriter, *http.Request) bool

	mu        sync.Mutex
	requests  int
	downloads []string // the Range header of each request to the store
}

func newMock(t *testing.T, content files) *mock {
	m := &mock{commits: map[string]files{firstCommit: content}, refs: map[string]string{"main": firstCommit}}
	serve := func(handler http.Handler) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.requests++
			if toStore(r) {
				m.downloads = append(m.downloads, r.Header.Get("Range"))
				if r.Header.Get("Authorization") != "" {
					t.Error("the token reached the store")
				}
			}
			if m.intercept == nil || !m.intercept(w, r) {
				handler.ServeHTTP(w, r)
			}
		}))
		t.Cleanup(server.Close)
		return server
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/org/model/resolve/{revision}/{file...}", m.resolve)
	mux.HandleFunc("/api/resolve-cache/{commit}/{file...}", m.content)
	mux.HandleFunc("/store/{commit}/{file...}", m.content)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusUnauthorized, "") })
	m.hub, m.store = serve(mux), serve(mux)
	m.env = map[string]string{"HF_HOME": t.TempDir(), "HF_ENDPOINT": m.hub.URL + "/", "HF_TOKEN": secret}
	m.client.Getenv = func(name string) string { return m.env[name] }
	return m
}

func toStore(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/store/") }

func refuse(w http.ResponseWriter, status int, code string) bool {
	w.Header().Set("X-Error-Code", code)
	w.Header().Set("X-Error-Message", "refused "+secret)
	w.WriteHeader(status)
	return true
}

func etagOf(file, content string) string {
	if strings.HasSuffix(file, weightsSuffix) {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	}
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

func (m *mock) resolve(w http.ResponseWriter, r *http.Request) {
	commit, file := r.PathValue("revision"), r.PathValue("file")
	if named, ok := m.refs[commit]; ok {
		commit = named
	}
	if m.commits[commit] == nil {
		refuse(w, http.StatusNotFound, "RevisionNotFound")
		return
	}
	w.Header().Set("X-Repo-Commit", commit)
	content, ok := m.commits[commit][file]
	if !ok {
		refuse(w, http.StatusNotFound, "EntryNotFound")
		return
	}
	w.Header().Set("X-Linked-Etag", `"`+etagOf(file, content)+`"`)
	if !strings.HasSuffix(file, weightsSuffix) {
		http.Redirect(w, r, path.Join("/api/resolve-cache", commit, file), http.StatusTemporaryRedirect)
		return
	}
	w.Header().Set("X-Linked-Size", fmt.Sprint(len(content)))
	http.Redirect(w, r, m.store.URL+path.Join("/store", commit, file)+"?signature="+secret, http.StatusFound)
}

func (m *mock) content(w http.ResponseWriter, r *http.Request) {
	commit, file := r.PathValue("commit"), r.PathValue("file")
	if !toStore(r) {
		w.Header().Set("X-Repo-Commit", commit)
		w.Header().Set("Etag", `W/"`+etagOf(file, m.commits[commit][file])+`"`)
	}
	http.ServeContent(w, r, file, time.Time{}, strings.NewReader(m.commits[commit][file]))
}

func (m *mock) path(parts ...string) string {
	return filepath.Join(m.env["HF_HOME"], "hub", "models--org--model", filepath.Join(parts...))
}

// fetches checks that name gives the commit's snapshot, holding want and nothing else.
func (m *mock) fetches(t *testing.T, name, commit string, want files) {
	t.Helper()
	dir, err := m.client.Fetch(t.Context(), name)
	if err != nil || dir != m.path("snapshots", commit) {
		t.Errorf("Fetch(%q) = %q, %v", name, dir, err)
		return
	}
	if entries, _ := os.ReadDir(dir); len(entries) != len(want) {
		t.Errorf("the snapshot holds %v, want %d files", entries, len(want))
	}
	for file, content := range want {
		if got, err := os.ReadFile(filepath.Join(dir, file)); string(got) != content {
			t.Errorf("%s holds %.40q (%v), want %.40q", file, got, err, content)
		}
	}
}

func (m *mock) fails(t *testing.T, name, want string) {
	t.Helper()
	_, err := m.client.Fetch(t.Context(), name)
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
		t.Errorf("Fetch(%q) = %v, want an error with %q and without the token", name, err, want)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := makeParents(path); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}
