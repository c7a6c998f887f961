//go:build real

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	mock "skillslate/harness/policy/endpoint/endpointtest"
)

func slurm(t *testing.T, command string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), command, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestRealSlurmShardsGiveOneRunsTable(t *testing.T) {
	serverURL(t, "SLURM_CONF")
	t.Parallel()
	dir := t.TempDir()
	await := func(what string, holds func() bool) {
		t.Helper()
		for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("no sign of %s:\n%s\n%s", what, slurm(t, "squeue"), slurm(t, "sh", "-c", `tail "$0"/*.log`, dir))
			}
		}
	}
	args := func(server *mock.Server, out string) []string {
		return []string{"--protocol", "280", "--policy", "openai:m", "--base-url", server.Start(t), "--condition", "mixed", "--jobs", "1", "--out", filepath.Join(dir, out)}
	}
	single := &mock.Server{Answer: reader}
	want := harness(t, append([]string{"eval", "--wide"}, args(single, "single")...)...)

	// The model hangs, once, on the second task of shard 3.
	var openings [][]mock.Message
	for _, r := range slices.DeleteFunc(single.Requests(), func(r mock.Request) bool { return !r.IsTurn() }) {
		openings = append(openings, r.Messages[:2])
	}
	sameTask := func(a, b []mock.Message) bool { return a[0].Content == b[0].Content && a[1].Content == b[1].Content }
	fatal := slices.CompactFunc(openings, sameTask)[8+3]
	var hung atomic.Bool
	sharded := &mock.Server{Answer: func(r mock.Request) mock.Reply {
		if r.IsTurn() && sameTask(r.Messages, fatal) && hung.CompareAndSwap(false, true) {
			<-t.Context().Done()
		}
		return reader(r)
	}}
	job := slurm(t, "sbatch", append([]string{"--parsable", "--output", filepath.Join(dir, "%a.log"), "../deploy/slurm.sbatch"}, args(sharded, "shards")...)...)
	t.Cleanup(func() { _ = exec.Command("scancel", job).Run() }) // it is gone unless the test has failed
	victim := filepath.Join(dir, "shards", "shard-3-of-8", "trials.jsonl")
	await("the hang", func() bool {
		stored, _ := os.ReadFile(victim) // it may not be there yet
		return hung.Load() && bytes.Count(stored, []byte("\n")) == 4
	})
	slurm(t, "scancel", "--signal=KILL", job+"_3.0")
	await("the end", func() bool { return slurm(t, "squeue", "--noheader", "--jobs", job) == "" })

	if state := slurm(t, "scontrol", "show", "job", job+"_3"); !strings.Contains(state, "Restarts=1") || !strings.Contains(state, "JobState=COMPLETED") {
		t.Errorf("shard 3 was not requeued once:\n%s", state)
	}
	if log := readFile(t, filepath.Join(dir, "3.log")); !strings.Contains(log, "4 of 36 trials are done") {
		t.Errorf("shard 3 did not resume:\n%s", log)
	}
	if got := harness(t, "report", filepath.Join(dir, "shards"), "--wide"); !bytes.Equal(got, want) {
		t.Errorf("the shards give:\n%s\nand one run:\n%s", got, want)
	}
}

func TestRealManifestPassesKubernetesSchema(t *testing.T) {
	const manifest = "../deploy/job.yaml"
	misspelt := filepath.Join(t.TempDir(), "job.yaml")
	writeFile(t, misspelt, strings.Replace(readFile(t, manifest), "completionMode", "completionsMode", 1))
	for path, resources := range map[string]int{manifest: 2, misspelt: 1} {
		out, err := exec.CommandContext(t.Context(), serverURL(t, "KUBERNETES_VALIDATE"), "--strict", path).CombinedOutput()
		if bytes.Count(out, []byte("passed for resource")) != resources || (err == nil) != (path == manifest) {
			t.Errorf("%s: %v\n%s", path, err, out)
		}
	}
}
