package docker

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestARemovalThatFailsWithinTheEngineIsTriedAgain(t *testing.T) {
	var removals atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodDelete {
			fmt.Fprint(w, `{"Os": "linux", "Arch": "amd64"}`)
		} else if removals.Add(1) == 1 {
			http.Error(w, "directory not empty", http.StatusInternalServerError)
		}
	}))
	defer server.Close()
	engine, err := Open(t.Context(), Options{Host: "tcp://" + server.Listener.Addr().String()})
	if err != nil {
		t.Fatal(err)
	}
	if removed, err := engine.remove(holdings{containers: []string{"ending"}}); err != nil || removed.Containers != 1 || removals.Load() != 2 {
		t.Errorf("%+v after %d tries: %v", removed, removals.Load(), err)
	}
}
