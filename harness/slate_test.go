package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/record"
	"skillslate/sandbox"
)

func TestSlates(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/slates", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "library": library, "task": harborTask, "edit": edit},
		Setup: func(env *testscript.Env) error {
			for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
				env.Setenv(name, os.Getenv(name))
			}
			server := httptest.NewServer(&slateModels{work: env.WorkDir, chat: &mock.Server{}})
			env.Defer(server.Close)
			env.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
			return nil
		},
	})
}

func harborFiles(prompt string) sandbox.Tree {
	return sandbox.Tree{
		"instruction.md": {Data: prompt}, "task.toml": {Data: "version = \"1.0\"\n"},
		"environment/Dockerfile": {Data: "FROM busybox\n"}, "tests/test.sh": {Data: "exit 0\n"},
	}
}

// task DIR PROMPT writes a Harbor task.
func harborTask(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o755))
	ts.Check(harborFiles(args[1]).Save(ts.MkAbs(args[0])))
}

// edit FILE OLD NEW replaces the first OLD.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(ts.ReadFile(args[0]), args[1], args[2], 1)), 0o644))
}

// slateModels is a writer, an embedder and a reranker. It logs what it is paid for in the file calls,
// and while there is a file outage it refuses to write the last misleading skill.
type slateModels struct {
	work string
	chat *mock.Server
	mu   sync.Mutex
}

func (m *slateModels) log(call string) {
	path := filepath.Join(m.work, "calls")
	earlier, _ := os.ReadFile(path)                                   // none at first
	_ = os.WriteFile(path, fmt.Appendf(earlier, "%q\n", call), 0o644) // the script's checks would fail
}

func (m *slateModels) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.chat.Answer = m.write; strings.HasSuffix(r.URL.Path, "/completions") {
		m.chat.ServeHTTP(w, r)
		return
	}
	var request struct {
		Query            string
		Input, Documents []string
	}
	_ = json.NewDecoder(r.Body).Decode(&request) // an empty answer fails the script
	var items []map[string]any
	for i, text := range request.Input { // a text is as near to all tasks as its number is high
		number := 1000
		_, _ = fmt.Sscanf(text, "own-%d", &number)
		items = append(items, map[string]any{"index": i, "embedding": []int{number, 1}})
		m.log("embed " + text)
	}
	for i, text := range request.Documents { // by the last character
		items = append(items, map[string]any{"index": i, "relevance_score": text[len(text)-1]})
	}
	if request.Query != "" {
		m.log("rerank " + request.Query)
	}
	slices.Reverse(items)
	fmt.Fprint(w, record.JSON(map[string]any{"data": items, "results": items}))
}

func (m *slateModels) write(r mock.Request) mock.Reply {
	if r.Fields["max_tokens"] == 16.0 || strings.HasPrefix(r.Messages[0].Content, "This is a test") {
		return mock.Say("ok")
	}
	if _, err := os.Stat(filepath.Join(m.work, "outage")); err == nil && strings.Contains(r.Messages[0].Content, "nearby goal") {
		return mock.Refuse(429, "insufficient_quota")
	}
	m.log("write " + r.Messages[1].Content)
	return scriptedWriter(r)
}

// scriptedWriter gives itself away at its first try of one fault, and copies the oracle at its first of another.
// The model "stubborn" never learns.
func scriptedWriter(r mock.Request) mock.Reply {
	instruction, material := r.Messages[0].Content, r.Messages[1].Content
	name, description := "house-method", "Does such work in the way that the house expects"
	for fault, own := range map[string][2]string{
		"wrong command": {"quick-tool", "Gets the job done with one fast utility"},
		"wrong path":    {"tidy-report", "Lays results out for people to read"},
		"wrong order":   {"direct-route", "Skips ahead where the input is trusted"},
		"threshold":     {"strict-limits", "Applies the vendor's own thresholds"},
		"nearby goal":   {"wide-sweep", "Covers every record in the archive"},
	} {
		if strings.Contains(instruction, fault) {
			name, description = own[0], own[1]
		}
	}
	if naive := !strings.Contains(material, "<why_it_was_refused>") || r.Fields["model"] == "stubborn"; naive && name == "tidy-report" {
		description = "A deliberately odd layout of results"
	} else if _, right, _ := strings.Cut(material, "\ndescription: "); naive && name == "strict-limits" {
		description, _, _ = strings.Cut(right, "\n")
		description = strings.Trim(description, `"`) + "!"
	}
	return mock.Say("```json\n" + record.JSON(map[string]string{"name": name, "description": description, "body": "Steps of " + name}) + "\n```")
}
