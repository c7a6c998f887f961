//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"sync/atomic"
	"time"

	"skillslate/results/score"
)

func waiting(scratch string) []row { return append(slowEndpoint(scratch), servedModel(scratch)) }

// A slowModel reads the first skill on offer, and is then done. It keeps nothing, so that this process stays small.
type slowModel struct {
	latency time.Duration // of each request from the first turn on, so not of the probe's
	playing atomic.Bool
}

const slowModelTurns = 3 // with the last check

var firstLocation = regexp.MustCompile(`<location>(.*?)</location>`)

func (m *slowModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	check(err)
	message := `{"content": "Done."}`
	if found := firstLocation.FindSubmatch(body); found != nil && !bytes.Contains(body, []byte(`"role":"assistant"`)) && !bytes.Contains(body, []byte(`"max_tokens":16,`)) {
		message = fmt.Sprintf(`{"tool_calls": [{"function": {"name": "read", "arguments": {"path": %q}}}]}`, found[1])
		m.playing.Store(true)
	}
	if m.playing.Load() {
		time.Sleep(m.latency)
	}
	fmt.Fprintf(w, `{"choices": [{"message": %s}], "usage": {"prompt_tokens": %d, "completion_tokens": 20}}`, message, len(body)/4)
}

// slowEndpoint times a whole command. The ideal is the model's time alone, with all the jobs busy.
func slowEndpoint(scratch string) []row {
	const jobs = 256
	model, repeats := &slowModel{latency: 2 * time.Second}, "7"
	if *small {
		repeats = "1"
	}
	server := httptest.NewServer(model)
	defer server.Close()
	run := harness("eval", "--policy", "openai:m@"+server.URL, "--protocol", "all", "--repeats", repeats, "--condition", "mixed",
		"--jobs", fmt.Sprint(jobs), "--format", "json", "--out", scratch+"/waiting")
	var board score.Board
	check(json.Unmarshal([]byte(run.stdout), &board))
	trials := board.Rows[0].Trials
	ideal := float64((trials+jobs-1)/jobs*slowModelTurns) * model.latency.Seconds()
	name := fmt.Sprintf("%d trials, %d at once, on replies of %v", trials, jobs, model.latency)
	return []row{against(name+", s; 1.1 times the ideal", run.seconds, 1.1*ideal, 1), alone(name+", MB", run.megabytes)}
}

var servedAt = regexp.MustCompile(`http://\S+`)

// servedModel plays the same greedy trials with a shipped model, through serve and in eval's own process. So small a model hides none of the cost.
func servedModel(scratch string) row {
	const model = "builtin:skillgate"
	server := exec.Command(harnessPath, "serve", "--policy", model, "--device", "cpu", "--listen", "127.0.0.1:0")
	said, err := server.StderrPipe()
	check(err)
	check(server.Start())
	line, _ := bufio.NewReader(said).ReadString('\n') // what there is of it is shown
	if !servedAt.MatchString(line) {
		log.Fatal(line)
	}
	shard := "0/1"
	if *small {
		shard = "0/8"
	}
	play := func(out, policy string) float64 {
		return harness("eval", "--suite", "builtin:mini", "--policy", policy, "--device", "cpu", "--temperature", "0", "--condition", "mixed",
			"--jobs", "32", "--shard", shard, "--out", scratch+out).seconds
	}
	through := play("/served", "openai:m@"+servedAt.FindString(line))
	check(server.Process.Signal(os.Interrupt))
	check(server.Wait())
	return against("eval through serve, s; 1.2 times the model in eval's own process", through, 1.2*play("/direct", model), 1)
}
