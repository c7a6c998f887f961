//go:build unix

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	mock "skillslate/harness/policy/endpoint/endpointtest"
	"skillslate/results/store"
)

var (
	kills = flag.Int("kills", 3, "how often TestMishaps kills each long command")
	cuts  = flag.Int("cuts", 0, "at how many random bytes TestMishaps cuts each stored file, besides its middle")
)

var (
	extent     = regexp.MustCompile(`"offset":\d+`)
	unfinished = regexp.MustCompile(`; .*resume`)
)

// A longRun is a command that resumes, and the files that hold its result, whose lines may come in any order.
type longRun struct {
	args    []string
	results []string
	readers []string // commands that open its folder from within, and may write a file named made
}

func longRuns(t *testing.T) map[string]longRun {
	return map[string]longRun{
		"eval": {
			strings.Fields("eval --suite builtin:mini --policy builtin:lexical --condition mixed --shard 0/8"),
			[]string{"trials.jsonl"},
			[]string{"report . --html made.html", "baseline .", "export parquet . --out made.parquet"},
		},
		"evolve": {
			feedbackArgs(t, supportLog(t, true), &mock.Server{Answer: foresee}, &mock.Server{Answer: learnFromRejection}),
			[]string{"steps.jsonl", "result.json", "SKILL.md"},
			[]string{"report ."},
		},
		"train": {
			strings.Fields("train --steps 3 --prompts 1 --oversample 1 --group-size 4 --max-turns 3 --lora 2 --checkpoint-every 1 --validate-every 2 --validation-tasks 2"),
			[]string{"steps.jsonl", "transcripts.jsonl", "model/adapter_model.safetensors"},
			[]string{"report . --html made.html", "export parquet . --out made.parquet"},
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

// read returns what each reader says of a folder, and a hash of what it makes.
func (v *victim) read(t *testing.T, dir string) (said []string) {
	for _, reader := range v.readers {
		cmd := exec.CommandContext(t.Context(), "harness", strings.Fields(reader)...)
		cmd.Dir = dir
		output, _ := cmd.CombinedOutput()
		made, _ := filepath.Glob(filepath.Join(dir, "made.*"))
		for _, file := range made {
			output = append(output, store.Hash(contentOf(t, file))...)
			os.Remove(file)
		}
		said = append(said, string(output))
	}
	return said
}

// A command may refuse a folder with a file cut short, if it names the file and a remedy. It may not give another result unannounced.
func (v *victim) hasFilesCut(t *testing.T) {
	random, whole, sizes := rand.New(rand.NewPCG(3, 4)), v.read(t, v.clean), v.files(t)
	var model []string // a resume writes all of these again, so one can try them all
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		if path.Dir(name) == store.ModelDir {
			model = append(model, name)
			continue
		}
		v.hasFileCut(t, name, sizes[name]/2, whole)
		if path.Ext(name) == ".jsonl" { // what is left is then well formed
			v.hasFileCut(t, name, int64(slices.Index(contentOf(t, filepath.Join(v.clean, name)), '\n')+1), whole)
		}
		for range *cuts {
			v.hasFileCut(t, name, random.Int64N(sizes[name]), whole)
		}
	}
	if model != nil {
		v.finish(t, v.cutCopy(t, 20, model...), "a cut in each file of the model")
	}
}

func (v *victim) cutCopy(t *testing.T, size int64, names ...string) string {
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS(v.clean))
	for _, name := range names {
		err = errors.Join(err, os.Truncate(filepath.Join(dir, name), size))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func (v *victim) hasFileCut(t *testing.T, name string, size int64, whole []string) {
	dir := v.cutCopy(t, size, name)
	refusal := regexp.MustCompile(`harness: .*` + regexp.QuoteMeta(filepath.Base(name)) + `.*; `)
	if !strings.Contains(name, "/") { // no reader opens weights
		for i, said := range v.read(t, dir) {
			if said != whole[i] && !refusal.MatchString(said) && !unfinished.MatchString(said) {
				t.Errorf("with %s cut at %d, %s says:\n%s", name, size, v.readers[i], said)
			}
		}
	}
	output, err := v.command(t.Context(), dir).CombinedOutput()
	if err != nil && !refusal.Match(output) {
		t.Errorf("with %s cut at %d: %v\n%s", name, size, err, output)
	} else if err == nil && v.result(t, dir) != v.want {
		t.Errorf("with %s cut at %d, the result differs", name, size)
	}
}
