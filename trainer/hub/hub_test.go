package hub

import (
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func sharded(index string) files {
	return files{modelConfig: "{}", tokenizerFile: "{}", shardIndex: index, "1.safetensors": "one", "2.safetensors": "two"}
}

func TestFetchesWhatAFolderNeedsAndFindsItOffline(t *testing.T) {
	for name, want := range map[string]files{
		"single":  model(),
		"sharded": sharded(`{"weight_map":{"a":"1.safetensors","b":"2.safetensors","c":"1.safetensors"}}`),
		"adapter": {adapterConfig: "{}", adapterWeights: weights, "chat_template.jinja": "", toolsTemplate: "tools"},
	} {
		t.Run(name, func(t *testing.T) {
			all := files{"pytorch_model.bin": "x", "other.safetensors": "y"}
			maps.Copy(all, want)
			m := newMock(t, all)
			m.fetches(t, "org/model", firstCommit, want)
			m.requests, m.env["HF_HUB_OFFLINE"] = 0, "yes"
			m.fetches(t, "org/model", firstCommit, want)
			m.fetches(t, "org/model@"+firstCommit, firstCommit, want)
			m.fails(t, "org/model@v2", "offline and not cached")
			if m.requests != 0 || !exists(m.path(".no_exist", firstCommit, "generation_config.json")) {
				t.Errorf("%d requests offline, or an absent file is not noted", m.requests)
			}
		})
	}
}

func TestFilesComeFromOneCommit(t *testing.T) {
	m := newMock(t, model())
	next := model()
	next[tokenizerFile] = "new"
	m.commits[secondCommit], m.refs["refs/pr/1"] = next, firstCommit
	m.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet {
			m.refs["refs/pr/1"] = secondCommit
		}
		return false
	}
	m.fetches(t, "org/model@refs/pr/1", firstCommit, model())
	m.fetches(t, "org/model@refs/pr/1", secondCommit, next)
	if ref, _ := os.ReadFile(m.path("refs", "refs", "pr", "1")); string(ref) != secondCommit || len(m.downloads) != 1 {
		t.Errorf("ref %q after %d downloads of unchanged weights", ref, len(m.downloads))
	}
}

func TestAcceptComesBeforeWeights(t *testing.T) {
	m := newMock(t, model())
	tooLarge := errors.New("too large")
	refuseAll := func(dir string) error { return errors.Join(tooLarge, checkSmallFiles(dir)) }
	m.client.Accept = refuseAll
	if _, err := m.client.Fetch(t.Context(), "org/model"); !errors.Is(err, tooLarge) || errors.Is(err, errNoFile) || len(m.downloads) > 0 {
		t.Errorf("got %v after %d downloads", err, len(m.downloads))
	}
	m.client.Accept = nil
	m.fetches(t, "org/model", firstCommit, model())
	m.client.Accept, m.env["HF_HUB_OFFLINE"] = refuseAll, "1"
	m.fails(t, "org/model", "too large")
}

func TestCacheStandsInForTheHub(t *testing.T) {
	m := newMock(t, model())
	m.fetches(t, "org/model", firstCommit, model())
	m.commits[secondCommit], m.refs["main"] = files{modelConfig: "{}"}, secondCommit
	m.fails(t, "org/model", tokenizerFile)
	m.requests = 0
	m.intercept = func(w http.ResponseWriter, _ *http.Request) bool { return refuse(w, http.StatusBadGateway, "") }
	m.fetches(t, "org/model", firstCommit, model())
	if m.requests != 1 {
		t.Errorf("%d requests before using the cache, want 1", m.requests)
	}
	m.intercept = func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }
	m.fetches(t, "org/model", firstCommit, model())
	if err := os.Remove(m.path("snapshots", firstCommit, modelWeights)); err != nil {
		t.Fatal(err)
	}
	m.fails(t, "org/model", "not cached")
}

func TestErrorsSayWhatToDo(t *testing.T) {
	m := newMock(t, files{modelConfig: "{}", tokenizerFile: "{}", "pytorch_model.bin": "x"})
	m.fails(t, "org/model", "no safetensors weights")
	m.fails(t, "org/model@v2", "no such revision")
	m.fails(t, "org/other", "no such model, or it is private")
	m.intercept = func(w http.ResponseWriter, _ *http.Request) bool { return refuse(w, http.StatusForbidden, "GatedRepo") }
	m.fails(t, "org/model", "set HF_TOKEN")
	m.intercept = func(w http.ResponseWriter, _ *http.Request) bool { return refuse(w, http.StatusNotFound, "") }
	m.fails(t, "org/model", "no such model or revision")
	m.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Location", "http://["+secret)
		return refuse(w, http.StatusFound, "")
	}
	m.fails(t, "org/model", "[redacted]")
	m.env["HF_ENDPOINT"] = secret
	m.fails(t, "org/model", "HF_ENDPOINT")
}

func TestNothingEscapesTheCache(t *testing.T) {
	m := newMock(t, sharded(`{"weight_map":{"a":"../1.safetensors"}}`))
	for _, name := range []string{"", "model", "../model", "org/..", "org/a/b", `org/a\b`, "a--b/c", "org/model?x"} {
		m.fails(t, name, "ORG/NAME")
	}
	for _, revision := range []string{"", ".", "..", "../x", "/x", "a//b"} {
		m.fails(t, "org/model@"+revision, "not a branch")
	}
	m.fails(t, "org/model", "not a safetensors file beside")
	for _, c := range []struct{ header, value, want string }{
		{"Etag", "../x", "lacks a valid"},
		{"Etag", secret, "repeats the token"},
		{"X-Repo-Commit", "../x", "lacks a valid"},
		{"X-Repo-Commit", secondCommit, "answered from commit"},
		{"X-Linked-Size", "999999999999", "over the limit"},
	} {
		m := newMock(t, model())
		m.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			maps.Copy(w.Header(), http.Header{"Etag": {"x"}, "X-Repo-Commit": {firstCommit}, "X-Linked-Size": {"1"}})
			w.Header().Set(c.header, c.value)
			return strings.Contains(r.URL.Path, "/resolve/"+firstCommit)
		}
		m.fails(t, "org/model", c.want)
	}
}

func TestTokenSources(t *testing.T) {
	m := newMock(t, model())
	write(t, filepath.Join(m.env["HF_HOME"], "token"), "\ufeff"+secret+"\r\n")
	m.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return !toStore(r) && r.Header.Get("Authorization") != "Bearer "+secret && refuse(w, http.StatusUnauthorized, "RepoNotFound")
	}
	m.env["HF_TOKEN"] = "another"
	m.fails(t, "org/model", "HF_TOKEN")
	m.env["HF_TOKEN"], m.env["HF_HUB_DISABLE_IMPLICIT_TOKEN"] = "", "1"
	m.fails(t, "org/model", "HF_TOKEN")
	delete(m.env, "HF_HUB_DISABLE_IMPLICIT_TOKEN")
	m.fetches(t, "org/model", firstCommit, model())
}

func TestAStoreOnTheHubsOwnHost(t *testing.T) {
	m := newMock(t, model())
	m.store, m.env["HF_TOKEN"] = m.hub, ""
	m.fetches(t, "org/model", firstCommit, model())
}

func TestTheServersPauseIsRead(t *testing.T) {
	for want, h := range map[time.Duration]http.Header{
		55: {"Ratelimit": {`"resolvers";r=0;t=55`}}, 7: {"Ratelimit": {`"api";r=10;t=55`}, "Retry-After": {"7"}}, 0: {},
	} {
		if got := askedPause(h); got != want*time.Second {
			t.Errorf("%v: %v", h, got)
		}
	}
}

func TestCacheLocation(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	env := map[string]string{"DISK": "disk"}
	for _, c := range []struct{ name, value, want string }{
		{"", "", ".cache/huggingface/hub"},
		{"XDG_CACHE_HOME", "~/xdg", "xdg/huggingface/hub"},
		{"HF_HOME", "~/$DISK/$UNSET", "disk/$UNSET/hub"},
		{"HUGGINGFACE_HUB_CACHE", "~/old", "old"},
		{"HF_HUB_CACHE", filepath.Join(home, "new"), "new"},
	} {
		env[c.name] = c.value
		r, err := Client{Getenv: func(name string) string { return env[name] }}.open("org/model")
		if err != nil || r.cache != filepath.Join(home, c.want) {
			t.Errorf("with %s: %+v, %v", c.name, r, err)
		}
	}
}

func FuzzNamesStayLocal(f *testing.F) {
	for _, seed := range []string{"org/model@refs/pr/1", `W/"abc"`, `{"weight_map":{"a":"1.safetensors"}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		paths, _ := parseShards([]byte(text))
		if id, revision, err := parseName(text); err == nil {
			paths = append(paths, id, revision)
		}
		if meta, err := parseMetadata(http.Header{"Etag": {text}, "X-Repo-Commit": {firstCommit}, "Content-Length": {"1"}}); err == nil {
			paths = append(paths, meta.etag)
		}
		for _, path := range paths {
			if !filepath.IsLocal(path) || filepath.ToSlash(filepath.Clean(path)) != path {
				t.Errorf("%q gives the path %q", text, path)
			}
		}
	})
}
