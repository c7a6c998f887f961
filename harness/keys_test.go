package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/parquet-go/parquet-go"

	"skillslate/results/record"
	"skillslate/sandbox"
)

const secret = "sk-Zq7xLeak/Wv93+Tail="

// traceOfSecret finds it as it is, with its letters escaped too, and in base 64 after "user:".
var traceOfSecret = regexp.MustCompile(`Zq7xLeak|u005a\\+u0071|dXNlcjpzay1acTd4`)

// echoOf spells the credentials of a request in each way that servers do.
func echoOf(r *http.Request, inBody string) (echo string) {
	_, password, _ := r.BasicAuth()
	_, inHeader, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	for _, sent := range []string{inHeader, password, r.URL.Query().Get("api-key"), inBody} {
		if sent == inHeader && password != "" {
			echo += sent + " "
		} else if sent != "" {
			echo += fmt.Sprint(sent, " ", url.QueryEscape(sent), " ", url.PathEscape(sent), " ", strings.ReplaceAll(sent, "/", `\/`), " ")
			for _, letter := range sent {
				echo += fmt.Sprintf(`\u%04x`, letter)
			}
		}
	}
	return echo
}

// A parrot is a model's server, or the hub, that repeats a key wherever it can. It fails each model's first request, in the way that the model's name asks for.
type parrot struct{ met sync.Map }

func (p *parrot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model, Key                        string
		Messages, Tools, Input, Documents []any
	}
	_ = json.NewDecoder(r.Body).Decode(&request) // the hub is sent none
	echo := echoOf(r, request.Key)
	for _, name := range []string{"X-Error-Message", "Retry-After", "Location", "WWW-Authenticate", "Etag", "X-Repo-Commit"} {
		w.Header().Set(name, echo)
	}
	said := record.JSON(map[string]any{"error": map[string]string{"message": echo, "code": echo}})
	switch _, met := p.met.LoadOrStore(request.Model, true); {
	case request.Model == "refusing", strings.Contains(r.URL.Path, "/refusing/"):
		http.Error(w, said, http.StatusUnauthorized)
	case met || request.Model == "":
		fmt.Fprint(w, parrotsAnswer(echo, len(request.Tools) > 0 && len(request.Messages) == 2, len(request.Input)+len(request.Documents)))
	case request.Model == "raw":
		rawReply(w, echo+"\r\n\r\n")
	case request.Model == "short":
		rawReply(w, "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n"+said)
	case request.Model == "page":
		http.Error(w, "<html>"+echo, http.StatusOK)
	default:
		http.Error(w, said, http.StatusServiceUnavailable)
	}
}

func rawReply(w http.ResponseWriter, text string) {
	if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
		fmt.Fprint(connection, text)
		connection.Close()
	}
}

// parrotsAnswer suits every role at once.
func parrotsAnswer(echo string, calls bool, texts int) string {
	message := map[string]any{"reasoning_content": echo, "content": record.JSON(map[string]any{
		"skill_name": echo, "label": "resolved", "confidence": 1, "rationale": echo, "prompts": []string{echo},
		"edits": []record.Edit{{Op: "append", Content: echo}}, "name": "parrot", "description": echo, "body": echo,
	})}
	if calls {
		arguments := record.JSON(map[string]string{"command": "env; echo '" + echo + "'"})
		message["tool_calls"] = []any{map[string]any{"id": echo, "function": map[string]string{"name": "exec", "arguments": arguments}}}
	}
	var items []any
	for i := range texts {
		items = append(items, map[string]any{"index": i, "embedding": []int{i, 1}, "relevance_score": i, "document": echo})
	}
	return record.JSON(map[string]any{"model": echo, "choices": []any{map[string]any{"message": message}}, "data": items, "results": items})
}

// A keyedSession runs commands in a folder of its own, and looks through all that they print and write.
type keyedSession struct {
	*testing.T
	dir, server string
}

var keyedModel = regexp.MustCompile(`=(\w+)$`)

// run takes --flag=NAME for a model of the parrot's, and checks that the output has something, so that the command went as far as it should.
func (s keyedSession) run(line, want string) {
	s.Helper()
	args := strings.Fields(line)
	for i := range args {
		args[i] = keyedModel.ReplaceAllString(args[i], "=openai:$1@"+s.server+"/v1#KEY")
	}
	cmd := exec.CommandContext(s.Context(), "harness", args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "KEY="+secret, "OPENAI_API_KEY="+secret, "HF_TOKEN="+secret, "HF_HUB_OFFLINE=0",
		"HF_ENDPOINT="+s.server, "HF_HUB_CACHE="+filepath.Join(s.dir, "hub"), "DOCKER_HOST=unix://"+filepath.Join(s.dir, "none.sock"))
	output, err := cmd.CombinedOutput()
	if traceOfSecret.Match(output) || !regexp.MustCompile("(?s)"+want).Match(output) {
		s.Errorf("%s has the key, or no %s (%v):\n%s", line, want, err, output)
	}
}

// inspect reads every file. The named ones must show that the key was echoed into them.
func (s keyedSession) inspect(echoed ...string) {
	s.Helper()
	err := filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && traceOfSecret.MatchString(path) || entry.Type().IsRegular() && traceOfSecret.MatchString(unpacked(s.T, path)) {
			s.Errorf("%s has the key", path)
		}
		return err
	})
	if err != nil {
		s.Fatal(err)
	}
	for _, name := range echoed {
		if !strings.Contains(unpacked(s.T, filepath.Join(s.dir, name)), "[redacted]") {
			s.Errorf("no echo has reached %s", name)
		}
	}
}

var gzipInBase64 = regexp.MustCompile(`H4sI[\w-]+`)

// unpacked returns a file's text, with what is compressed in it.
func unpacked(t *testing.T, path string) string {
	t.Helper()
	text := readFile(t, path)
	if strings.HasPrefix(text, "PAR1") {
		rows, err := parquet.ReadFile[any](path)
		if err != nil {
			t.Fatal(err)
		}
		return text + fmt.Sprintf("%s", rows)
	}
	for _, packed := range gzipInBase64.FindAllString(text, -1) {
		var plain bytes.Buffer
		zipped, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed)))
		if err == nil {
			_, err = io.Copy(&plain, zipped)
		}
		if text += plain.String(); err != nil {
			t.Fatal(err)
		}
	}
	return text
}

const (
	blanked  = `\[redacted\]`
	oneTrial = "eval --suite cases.yaml --skills skills --shard 0/8 --repeats 1 "
)

var keyedSessions = map[string]func(s keyedSession){
	"policy, router and reranker": func(s keyedSession) {
		s.run(oneTrial+"--policy=raw --router=page --reranker=ranker --condition mixed,router,reranker --out run", `(`+blanked+`.*retry 1.*){3}overall`)
		s.run("show run", blanked)
		s.run("replay run --suite cases.yaml --skills skills", "3 confirmed")
		s.run("report run --html page.html --svg plots --format json", "rows")
		s.run("baseline run --out baseline.json", "")
		s.run("compare baseline.json run --junit junit.xml --summary summary.md", "mixed")
		for _, format := range []string{"atif", "parquet", "chat --status passed,failed --reasoning"} {
			s.run("export "+format+" run --out "+strings.Fields(format)[0], "")
		}
		s.inspect("run/run.json", "run/transcripts.jsonl", "page.html", "parquet", "chat")
	},
	"keys elsewhere than in a variable": func(s keyedSession) {
		inURL := strings.Replace(s.server, "//", "//user:"+url.QueryEscape(secret)+"@", 1)
		s.run(oneTrial+"--policy openai:a@"+inURL+" --policy openai:b@"+s.server+"?api-key="+url.QueryEscape(secret)+" --policy openai:short --base-url "+s.server, "overall")
		s.run(oneTrial+`--policy openai:c@`+s.server+` --extra-body {"key":"`+secret+`"} --out run`, "overall")
		s.inspect("run/run.json")
	},
	"refusals, doctor and the hub": func(s keyedSession) {
		s.run(oneTrial+"--policy=refusing", "401: "+blanked)
		s.run("doctor --format csv --policy=refusing --policy=doctor --policy hf:refusing/m --policy hf:org/m", "401: "+blanked+".*doctor,ok.*set HF_TOKEN.*check HF_ENDPOINT")
		s.inspect()
	},
	"judge": func(s keyedSession) { // whose verdicts take Docker, so that the real tests look at those
		task, _ := filepath.Abs("../tasks/claw/testdata/repo/tasks/refund_letter") // or else the command fails
		s.run("eval --suite "+task+" --policy builtin:nop --claw-graders --judge=judge", "probing the judge.*"+blanked+".*running")
		s.inspect()
	},
	"drafter, writer and embedder": func(s keyedSession) {
		s.run("init skills --policy=drafter --out team", blanked)
		s.run("slate build --suite suite --skills skills --writer=writer --embedder=embedder --reranker=sorter --out slates", `(`+blanked+`.*retry 1.*){3}`)
		s.inspect("team/cases.yaml")
	},
	"predictor, labeller and optimiser": func(s keyedSession) {
		s.run("evolve feedback --data "+supportLog(s.T, true)+" --steps 1 --policy=predictor --optimizer=optimiser --out run", blanked)
		s.run("evolve feedback --data "+supportLog(s.T, false)+" --steps 1 --policy=predictor --labeller=labeller --out labelled", blanked)
		s.run("evolve answer run --skill skills/s0/SKILL.md --optimizer=optimiser --out answer", "")
		s.inspect("run/steps.jsonl")
	},
	"repair and helpfulness": func(s keyedSession) {
		s.run("evolve description --skill s0 --suite cases.yaml --skills skills --repeats 1 --steps 1 --policy=agent --optimizer=editor --out run", blanked)
		s.run("report run --html page.html", "")
		s.run("skills helpfulness --suite cases.yaml --skills skills --repeats 1 --policy=helped --out helped", blanked)
		s.inspect("run/steps.jsonl", "page.html")
	},
	"serve": func(s keyedSession) {
		address := served(s.T, "builtin:sft", "--key-env", "KEY")
		s.run(oneTrial+"--max-tokens 1 --policy openai:m@"+address, "401")
		s.run(oneTrial+"--max-tokens 1 --policy openai:m@"+address+"#KEY", "overall")
		s.inspect()
	},
}

func TestNoKeyAppears(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(&parrot{})
	defer server.Close()
	files, cases := sandbox.Tree{}, "cases:\n"
	for i := range 12 {
		files[fmt.Sprintf("skills/s%d/SKILL.md", i)] = sandbox.File{Data: fmt.Sprintf("---\nname: s%d\ndescription: Topic %[1]d\n---\nSteps.\n", i)}
	}
	for i := range 4 {
		cases += fmt.Sprintf("- {skill: s0, prompt: sum %d, check: 'false'}\n- {skill: none, prompt: chat %[1]d}\n", i)
	}
	files["cases.yaml"] = sandbox.File{Data: cases}
	for name, file := range harborFiles("Sum topic 7") {
		files["suite/sum/"+name] = file
	}
	var sessions sync.WaitGroup // all at once, since they mostly wait to retry
	for name, session := range keyedSessions {
		sessions.Go(func() {
			t.Run(name, func(t *testing.T) {
				s := keyedSession{t, t.TempDir(), server.URL}
				if err := files.Save(s.dir); err != nil {
					t.Fatal(err)
				}
				session(s)
			})
		})
	}
	sessions.Wait()
}
