package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillslate/results/record"
)

// eachCut leaves a file with each of its lengths in turn, from the whole down to nothing.
func eachCut(dir, name string, check func(left []byte)) {
	path := filepath.Join(dir, name)
	whole := must(os.ReadFile(path))
	for size := len(whole); size >= 0; size-- {
		must(0, os.Truncate(path, int64(size)))
		check(whole[:size])
	}
	must(0, os.WriteFile(path, whole, 0o644))
}

func TestACutAtAnyByteCostsOnlyWhatFollowsIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	add(dir, 0, 1)
	eachCut(dir, runFile, func(left []byte) {
		if _, err := Open(dir); (err == nil) != bytes.Contains(left, []byte("\n}")) || err != nil && !strings.Contains(err.Error(), "to get it again") {
			t.Fatalf("%d bytes of run.json: %v", len(left), err)
		}
	})
	eachCut(dir, trialsFile, func(left []byte) {
		got, err := stored(dir)
		if err != nil || got != "01"[:bytes.Count(left, []byte(`"}`))] {
			t.Fatalf("%d bytes of trials: %q, %v", len(left), got, err)
		}
	})
	eachCut(dir, transcriptsFile, func(left []byte) {
		whole, err := bytes.Count(left, []byte("}]}")), must(Open(dir)).checkWhole()
		if (err == nil) != (whole == 2) || err != nil && !strings.Contains(err.Error(), fmt.Sprintf("keep only the first %d lines of trials.jsonl", whole)) {
			t.Fatalf("%d bytes of transcripts: %v", len(left), err)
		}
	})
}

func TestTheRemedyForCutTranscriptsWorks(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	add(dir, 0, 1)
	edit(dir, transcriptsFile, func(data []byte) []byte { return data[:len(data)-9] })
	edit(dir, trialsFile, func(data []byte) []byte { return data[:bytes.IndexByte(data, '\n')+1] })
	add(dir, 1, 2)
	if got := must(stored(dir)); got != "012" {
		t.Error(got)
	}
}

func TestAnEarlierAttemptIsNotTakenForALostTranscript(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	add(dir, 1, 1)
	edit(dir, transcriptsFile, func(data []byte) []byte { return data[:len(data)-9] })
	folder := must(Open(dir))
	last := must(folder.Select(func(record.Trial) bool { return true }))[0]
	if messages, err := folder.Transcript(last); err == nil || !strings.Contains(err.Error(), "delete that trial's line") {
		t.Error(messages, err)
	}
}

func TestAPartOfATrainingRunDoesNotPassForTheWhole(t *testing.T) {
	t.Parallel()
	run := newRun()
	run.Training = &record.Training{Method: "m"}
	w := must(BeginTraining(t.TempDir(), run))
	must(0, w.Append(record.Trial{Key: record.Key{Benchmark: "b", Task: "t"}, Status: record.Failed, Rollout: &record.Rollout{}}))
	must(0, errors.Join(w.Log(record.Step{Step: 1}), w.Checkpoint(Progress{Step: 1}, func(Create) error { return nil }), w.Close()))
	for name, read := range map[string]func() error{
		trialsFile: func() error { _, err := collect(w.Trials()); return err },
		stepsFile:  func() error { _, err := w.AllSteps(); return err },
	} {
		eachCut(w.Dir, name, func(left []byte) {
			if err := read(); (err == nil) != bytes.HasSuffix(left, []byte("\n")) || err != nil && !strings.Contains(err.Error(), name+" is shorter") {
				t.Fatalf("%d bytes of %s: %v", len(left), name, err)
			}
		})
	}
}

func TestALinePastTheLimitIsNamed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	add(dir, 0)
	must(0, os.Truncate(filepath.Join(dir, trialsFile), maxLine+4096))
	if _, err := stored(dir); err == nil || !strings.Contains(err.Error(), "line 2 is over the limit of 64 MB") {
		t.Error(err)
	}
}

func TestTranscriptsComeInOrderUntilStopped(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	add(dir, 2, 0, 1)
	folder := must(Open(dir))
	trials := must(folder.Select(func(record.Trial) bool { return true }))
	text := func(trial record.Trial) (string, error) { return trial.Messages[0].Content, nil }
	for _, last := range []string{"é", "none"} {
		ctx, stop := context.WithCancel(t.Context())
		var got []string
		err := WithTranscripts(ctx, folder, trials, text, func(text string) error {
			if got = append(got, text); text == last {
				stop()
			}
			return nil
		})
		stop()
		if want := map[string]string{"é": `["" "é"] context canceled`, "none": `["" "é" "éé"] <nil>`}[last]; fmt.Sprintf("%q %v", got, err) != want {
			t.Errorf("%q, %v", got, err)
		}
	}
}
