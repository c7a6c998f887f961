package docker

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/docker/cli/cli/config"

	"skillslate/sandbox"
)

// fakeEngine returns the address of one that, like Docker 29, refuses old versions of the API. It leaves all but greetings to answer.
func fakeEngine(t *testing.T, version string, answer http.HandlerFunc) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/_ping":
			w.Header().Set("Api-Version", "1.52")
		case r.URL.Path < "/v1.44/":
			http.Error(w, "client version is too old", http.StatusBadRequest)
		case strings.HasSuffix(r.URL.Path, "/version"):
			fmt.Fprintf(w, `{"Os": "linux", "Arch": "amd64", "Version": %q}`, version)
		default:
			answer(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return "tcp://" + server.Listener.Addr().String()
}

func openFake(t *testing.T, options Options, answer http.HandlerFunc) *Engine {
	t.Helper()
	options.Host = fakeEngine(t, "29", answer)
	engine, err := Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func TestTheEngineIsThatOfTheDockerCommand(t *testing.T) {
	files := sandbox.Tree{"config.json": {Data: `{"currentContext": "desktop"}`}}
	for _, name := range []string{"desktop", "rootless"} {
		files[fmt.Sprintf("contexts/meta/%x/meta.json", sha256.Sum256([]byte(name)))] = sandbox.File{
			Data: fmt.Sprintf(`{"Name": %q, "Metadata": {}, "Endpoints": {"docker": {"Host": %q}}}`, name, fakeEngine(t, name, nil)),
		}
	}
	defer config.SetDir(config.Dir())
	config.SetDir(save(t, files))
	for _, c := range []struct{ host, context, want string }{
		{"", "", "Docker desktop on"},
		{"", "rootless", "Docker rootless on"},
		{fakeEngine(t, "named", nil), "rootless", "Docker named on"},
		{"", "gone", "the Docker context gone: "},
	} {
		t.Setenv("DOCKER_HOST", c.host)
		t.Setenv("DOCKER_CONTEXT", c.context)
		if got := fmt.Sprint(Open(t.Context(), Options{})); !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestARemovalThatFailsWithinTheEngineIsTriedAgain(t *testing.T) {
	var removals atomic.Int64
	engine := openFake(t, Options{}, func(w http.ResponseWriter, _ *http.Request) {
		if removals.Add(1) == 1 {
			http.Error(w, "directory not empty", http.StatusInternalServerError)
		}
	})
	if removed, err := engine.remove(holdings{containers: []string{"ending"}}); err != nil || removed.Containers != 1 || removals.Load() != 2 {
		t.Errorf("%+v after %d tries: %v", removed, removals.Load(), err)
	}
}

func TestANetworkThatIsNotIsolatedIsRefused(t *testing.T) {
	engine := openFake(t, Options{}, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"Warning": "\"com.docker.network.bridge.enable_icc: false\" is not a recognized option"}`)
	})
	if _, err := engine.outsideNetwork(t.Context()); !errors.Is(err, sandbox.ErrUnsupported) {
		t.Error(err)
	}
}

func TestALimitThatTheEngineDropsIsToldOnce(t *testing.T) {
	var said []string
	logf := func(format string, args ...any) { said = append(said, fmt.Sprintf(format, args...)) }
	engine := openFake(t, Options{Logf: logf}, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"Id": "made", "Warnings": ["No swap.", "Limitation discarded."]}`)
	})
	for range 2 {
		if err := engine.launch(&machine{}, engine.newPlan("image")); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(said, []string{"warning: Docker says: Limitation discarded."}) {
		t.Error(said)
	}
}
