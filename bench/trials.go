//go:build linux

package main

import (
	"context"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/harness/policy/scripted"
	"skillslate/results/record"
	"skillslate/sandbox/wasm"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/builtin/service"
)

// trialCost plays protocol 385 with each task's solution, one trial at a time. Ours is a whole trial: set-up, the
// episode, grading and, through the command, start-up and the record. The peer is only its two commands, in one bash.
func trialCost(scratch string) []row {
	suite, err := builtin.Generate(builtin.Options{Split: builtin.Eval})
	check(err)
	plan, err := suite.Plan(tasks.Protocol385, 0)
	check(err)
	engine, err := wasm.NewEngine(context.Background(), wasm.CacheDir())
	check(err)
	runner := &eval.Runner{Sandbox: engine.Start, Jobs: 1, Logf: log.Printf, Settings: agent.Settings{Prompt: agent.DefaultPrompt}}

	ours, bare, trials := map[string]float64{}, map[string]float64{}, map[string]float64{}
	for _, task := range plan {
		for range task.Repeats {
			ours[task.Benchmark] += inSandbox(runner, task.Task)
			bare[task.Benchmark] += inBash(scratch, task.Task)
			trials[task.Benchmark]++
		}
	}
	var rows []row
	allBare, allTrials := 0.0, 0.0
	for _, benchmark := range suite.Benchmarks {
		name := benchmark.Name
		rows = append(rows, against(name+" trial, ms; bare bash", 1000*ours[name]/trials[name], 1000*bare[name]/trials[name], 1))
		allBare, allTrials = allBare+bare[name], allTrials+trials[name]
	}
	whole := harness("eval", "--protocol", "385", "--policy", "builtin:solution", "--condition", "mixed", "--jobs", "1", "--out", scratch+"/solution")
	return append(rows, against("trial through eval, ms; bare bash", 1000*whole.seconds/allTrials, 1000*allBare/allTrials, 1))
}

func inSandbox(runner *eval.Runner, task *tasks.Task) float64 {
	started := time.Now()
	for trial, err := range runner.Run(context.Background(), []eval.Request{{Player: &eval.Player{Policy: scripted.Solution}, Task: task, Condition: eval.Mixed}}) {
		if check(err); trial.Status != record.Passed {
			log.Fatalf("%s: %s", task.ID, trial.Detail)
		}
	}
	return time.Since(started).Seconds()
}

func bash(dir, script string) *exec.Cmd {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "LANG=C.UTF-8", "TZ=UTC"}
	return cmd
}

func inBash(scratch string, task *tasks.Task) float64 {
	dir := filepath.Join(scratch, "bare")
	work, oracle := filepath.Join(dir, "work"), filepath.Join(dir, "SKILL.md")
	check(os.MkdirAll(work, 0o755))
	check(os.Mkdir(dir+"/tmp", 0o755))
	check(task.Files.Save(work))
	check(os.WriteFile(oracle, []byte(task.Slate.Entries[0].Text), 0o644))
	moves := []string{"/tmp", dir + "/tmp", task.Workdir, work}
	if services, _ := task.Grader.Begin(); services[service.Port] != nil {
		server := httptest.NewServer(services[service.Port])
		defer server.Close()
		moves = append(moves, "http://localhost:"+service.Port, server.URL)
	}
	onHost := strings.NewReplacer(moves...)
	measure(bash(work, onHost.Replace(task.Setup)))
	used := measure(bash(work, "cat "+oracle+"\n"+onHost.Replace(task.Solution)))
	if used.stderr != "" {
		log.Panicf("%s in bash: %s", task.ID, used.stderr)
	}
	check(os.RemoveAll(dir))
	return used.seconds
}
