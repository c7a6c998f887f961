//go:build unix

package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/store"
)

var kills = flag.Int("kills", 3, "how often TestMishaps kills each long command")

var extent = regexp.MustCompile(`"offset":\d+`)

// A longRun is a command that resumes, and the files that hold its result, whose lines may come in any order.
type longRun struct {
	args    []string
	results []string
}

func longRuns(t *testing.T) map[string]longRun {
	return map[string]longRun{
		"eval": {strings.Fields("eval --suite builtin:mini --policy builtin:lexical --condition mixed --shard 0/8"), []string{"trials.jsonl"}},
		"evolve": {
			feedbackArgs(t, supportLog(t, true), &mock.Server{Answer: foresee}, &mock.Server{Answer: learnFromRejection}),
			[]string{"steps.jsonl", "result.json", "SKILL.md"},
		},
		"train": {
			strings.Fields("train --steps 3 --prompts 1 --oversample 1 --group-size 4 --max-turns 3 --lora 2 --checkpoint-every 1 --validate-every 2 --validation-tasks 2"),
			[]string{"steps.jsonl", "transcripts.jsonl", "model/adapter_model.safetensors"},
		},
	}
}

// A victim is a long command, and what it gives when nothing befalls it.
type victim struct {
	longRun
	clean, want string // a folder, and the result in it
	took        time.Duration
}

func (v *victim) command(ctx context.Context, dir string) *exec.Cmd {
	return exec.CommandContext(ctx, "harness", append(slices.Clone(v.args), "--out", dir)...)
}

func (v *victim) result(t *testing.T, dir string) string {
	t.Helper()
	var lines []string
	for _, name := range v.results {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		lines = slices.AppendSeq(lines, strings.Lines(string(extent.ReplaceAll(timing.ReplaceAll(data, nil), nil))))
	}
	slices.Sort(lines)
	return store.Hash(lines)
}

// finish runs the command to its end, where it must have the clean run's result.
func (v *victim) finish(t *testing.T, dir, after string) {
	t.Helper()
	if output, err := v.command(t.Context(), dir).CombinedOutput(); err != nil {
		t.Fatalf("after %s: %v\n%s", after, err, output)
	}
	if v.result(t, dir) != v.want {
		t.Errorf("after %s, the result differs", after)
	}
}

func withEachVictim(t *testing.T, test func(*victim, *testing.T)) {
	t.Parallel()
	for name, run := range longRuns(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v, started := &victim{longRun: run, clean: t.TempDir()}, time.Now()
			harness(t, append(slices.Clone(v.args), "--out", v.clean)...)
			v.took, v.want = time.Since(started), v.result(t, v.clean)
			test(v, t)
		})
	}
}

func TestMishaps(t *testing.T) {
	withEachVictim(t, func(v *victim, t *testing.T) {
		t.Run("kills", v.isKilled)
		t.Run("two at once", v.meetsAnother)
		t.Run("cut files", v.hasFilesCut)
	})
}

func (v *victim) isKilled(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for killed := 0; killed < *kills; {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.Int64N(int64(v.took))))
		cmd := v.command(ctx, dir)
		output, err := cmd.CombinedOutput()
		switch cancel(); {
		case cmd.ProcessState == nil: // the time was up before it started
		case !cmd.ProcessState.Exited():
			killed++
		case !cmd.ProcessState.Success():
			t.Fatalf("after %d kills: %v\n%s", killed, err, output)
		default:
			v.finish(t, dir, fmt.Sprint(killed, " kills"))
			dir, v.took = t.TempDir(), v.took*49/50 // in case that the clean run was a slow one
		}
	}
	v.finish(t, dir, "the last kill")
}

// files returns the sizes of those of the clean run that are not empty.
func (v *victim) files(t *testing.T) map[string]int64 {
	t.Helper()
	sizes := map[string]int64{}
	err := fs.WalkDir(os.DirFS(v.clean), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.Size() > 0 {
			sizes[name] = info.Size()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sizes
}

func (v *victim) meetsAnother(t *testing.T) {
	dir := t.TempDir()
	second := make(chan string)
	run := func() string {
		if output, err := v.command(t.Context(), dir).CombinedOutput(); err != nil {
			return string(output)
		}
		return ""
	}
	go func() { second <- run() }()
	if refusals := run() + <-second; refusals != "" && strings.Count(refusals, "is in use by another run") != 1 {
		t.Error(refusals)
	}
	v.finish(t, dir, "two runs at once")
}

// A command may refuse a folder with a file cut short, if it names the file. It may not give another result.
func (v *victim) hasFilesCut(t *testing.T) {
	for name, size := range v.files(t) {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(v.clean)); err != nil {
			t.Fatal(err)
		}
		if err := os.Truncate(filepath.Join(dir, name), size/2); err != nil {
			t.Fatal(err)
		}
		output, err := v.command(t.Context(), dir).CombinedOutput()
		if err != nil && (!bytes.Contains(output, []byte(filepath.Base(name))) || bytes.Contains(output, []byte("goroutine"))) {
			t.Errorf("with %s cut: %v\n%s", name, err, output)
		} else if err == nil && v.result(t, dir) != v.want {
			t.Errorf("with %s cut, the result differs", name)
		}
	}
}
