package curl

import (
	"net/http"
	"strings"
	"testing"

	"skillslate/sandbox"
	"skillslate/sandbox/scripts"
	"skillslate/sandbox/wasm/guest/guesttest"
)

// These cases stay out of the corpus, whose scripts also run with the real curl. Here no socket exists.
func TestExitStatusSaysWhyNoServiceAnswered(t *testing.T) {
	setup := guesttest.Setup{
		Programs: Programs,
		Spec:     sandbox.Spec{Services: map[string]http.Handler{"8080": scripts.Service()}},
	}
	for url, want := range map[string]int{
		"localhost:8080/echo":         0,
		"http://service.invalid/":     statusResolve,
		"localhost:8081":              statusConnect,
		"https://localhost:8080/echo": statusTLS,
		"ftp://localhost:8080/":       statusProtocol,
		"localhost:8080/[0-100000]":   statusURL,
		"http://":                     statusURL,
	} {
		if _, stderr, status := setup.Run(t, "curl", url); status != want || (stderr == "") != (want == 0) {
			t.Errorf("curl %s: status %d, want %d; stderr %q", url, status, want, stderr)
		}
	}
}

func FuzzExpandGlobs(f *testing.F) {
	f.Add(`host/{a,b}/[01-10:3]/[a-c]?x[]=\{`)
	f.Fuzz(func(t *testing.T, pattern string) {
		targets, err := expandGlobs(pattern)
		var first *target
		if err == nil {
			for target := range targets {
				first = &target
				break
			}
		}
		if (first == nil) != (err != nil) || !strings.ContainsAny(pattern, "{}[]") && (err != nil || first.url != pattern) {
			t.Fatalf("got %v, %v", first, err)
		}
	})
}

func FuzzParseResponse(f *testing.F) {
	f.Add("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi")
	f.Fuzz(func(t *testing.T, message string) {
		if r, err := parseResponse([]byte(message)); err == nil && r.head+string(r.body) != message {
			t.Fatalf("split into %q and %q", r.head, r.body)
		}
	})
}
