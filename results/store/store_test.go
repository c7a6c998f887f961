package store

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillslate/results/record"
)

func newRun() *record.Run {
	return &record.Run{
		Format: record.Format, Shard: record.Shard{Count: 1}, Conditions: []string{"mixed"},
		Policies: []record.Policy{{Name: "p", Settings: map[string]string{"sampling": "0.6"}}},
		Tasks:    []record.TaskInfo{{Benchmark: "b", Task: "t", Repeats: 3, Content: "c1", Slate: "s1"}},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func add(dir string, repeats ...int) {
	w := must(Begin(dir, newRun()))
	for _, repeat := range repeats {
		must(0, w.Append(record.Trial{
			Key:    record.Key{Policy: "p", Condition: "mixed", Benchmark: "b", Task: "t", Repeat: repeat},
			Status: record.Failed, Messages: []record.Message{{Content: strings.Repeat("é", repeat)}},
		}))
	}
	must(0, w.Close())
}

// stored returns each trial's repeat as a digit, having checked its transcript.
func stored(dir string) (repeats string, err error) {
	folder, err := Open(dir)
	if err != nil {
		return "", err
	}
	for trial, err := range folder.Trials() {
		if err != nil {
			return "", err
		}
		if must(folder.Transcript(trial))[0].Content == strings.Repeat("é", trial.Repeat) {
			repeats += string(rune('0' + trial.Repeat))
		}
	}
	return repeats, nil
}

func edit(dir, name string, change func([]byte) []byte) {
	path := filepath.Join(dir, name)
	must(0, os.WriteFile(path, change(must(os.ReadFile(path))), 0o644))
}

func TestKillInMidWriteLosesOnlyThatTrial(t *testing.T) {
	t.Parallel()
	for _, lost := range []int{1, 2, 50, 150} {
		dir := t.TempDir()
		add(dir, 0, 1)
		edit(dir, trialsFile, func(data []byte) []byte { return data[:len(data)-lost] })
		edit(dir, transcriptsFile, func(data []byte) []byte { return append(data, `{"policy": "p`...) })
		want := "0"
		if lost == 1 { // only the line's end
			want = "01"
		}
		before := must(stored(dir))
		add(dir, 2)
		if after := must(stored(dir)); before != want || after != want+"2" {
			t.Errorf("with %d bytes lost: %q, then %q", lost, before, after)
		}
	}
}

func TestSavedFormsAreRead(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	add(dir, 0, 1)
	for _, name := range []string{runFile, trialsFile, transcriptsFile} {
		edit(dir, name, func(data []byte) []byte {
			return append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n\r\n"))...)
		})
	}
	add(dir, 2)
	if got := must(stored(dir)); got != "012" {
		t.Error(got)
	}
}

func TestDamageIsNamed(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ file, old, new, want string }{
		{trialsFile, `"repeat":0`, `"repeat":`, "trials.jsonl: line 1 is damaged"},
		{trialsFile, `"repeat":1`, `"repeat":3`, "line 2 is damaged: run.json has no trial"},
		{trialsFile, `"failed"`, `"maybe"`, `the status "maybe"`},
		{runFile, `"count": 1`, `"count": 0`, "run.json is damaged"},
		{runFile, `"format": 1`, `"format": 99`, "use a newer one"},
	} {
		dir := t.TempDir()
		add(dir, 0, 1)
		edit(dir, test.file, func(data []byte) []byte { return bytes.Replace(data, []byte(test.old), []byte(test.new), 1) })
		if _, err := stored(dir); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%v, want %q", err, test.want)
		}
	}
}

func TestResumingAnotherRunIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	add(dir, 0)
	for want, change := range map[string]func(*record.Run){
		"policy: [p], not [q]":        func(r *record.Run) { r.Policies[0].Name = "q" },
		"sampling of p: 0.6, not 1":   func(r *record.Run) { r.Policies[0].Settings["sampling"] = "1" },
		"content of task b/t":         func(r *record.Run) { r.Tasks[0].Content = "c2" },
		"slate of task b/t":           func(r *record.Run) { r.Tasks[0].Slate = "s2" },
		"seed: 0, not 1":              func(r *record.Run) { r.Settings.Seed = 1 },
		"prompt":                      func(r *record.Run) { r.Settings.Prompt = "other" },
		"number of tasks: 1, not 2":   func(r *record.Run) { r.Tasks = append(r.Tasks, r.Tasks...) },
		"conditions: [mixed], not []": func(r *record.Run) { r.Conditions = nil },
	} {
		run := newRun()
		change(run)
		if _, err := Begin(dir, run); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
	w := must(Begin(dir, newRun()))
	defer w.Close()
	if _, err := Begin(dir, newRun()); err == nil || !strings.Contains(err.Error(), "in use") || must(stored(dir)) != "0" {
		t.Errorf("a second writer: %v", err)
	}
}

func TestDamagedFolderIsLeftAlone(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(dir string){
		"text after the trials": func(dir string) { edit(dir, trialsFile, func(data []byte) []byte { return append(data, "notes"...) }) },
		"a bad line, a torn end": func(dir string) {
			edit(dir, trialsFile, func(data []byte) []byte { return data[1 : len(data)-9] })
		},
		"transcripts cut short": func(dir string) { edit(dir, transcriptsFile, func(data []byte) []byte { return data[:len(data)-9] }) },
		"no transcripts":        func(dir string) { must(0, os.Remove(filepath.Join(dir, transcriptsFile))) },
		"no trials":             func(dir string) { must(0, os.Remove(filepath.Join(dir, trialsFile))) },
		"an empty run.json":     func(dir string) { edit(dir, runFile, func([]byte) []byte { return nil }) },
	} {
		dir := t.TempDir()
		contents := func() map[string]string {
			files := map[string]string{}
			for _, entry := range must(os.ReadDir(dir)) {
				files[entry.Name()] = string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
			}
			return files
		}
		add(dir, 0, 1)
		damage(dir)
		before := contents()
		if _, err := Begin(dir, newRun()); err == nil || !strings.Contains(err.Error(), "damaged") || !maps.Equal(before, contents()) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLongJournalsKeepTheirOrderAndLineNumbers(t *testing.T) {
	t.Parallel()
	const lines = 50_000
	path := filepath.Join(t.TempDir(), "journal")
	var text []byte
	for i := range lines {
		text = fmt.Appendf(text, "%100d\n", i)
	}
	must(0, os.WriteFile(path, append(text, "\n?\n"...), 0o644))
	read := 0
	for number, err := range readJournal(path, deleteLine, plainDecoder[int]) {
		if read < lines && (number != read || err != nil) || read == lines && !strings.Contains(fmt.Sprint(err), "line 50002 is damaged") {
			t.Fatal(read, number, err)
		}
		read++
	}
	if read != lines+1 {
		t.Error(read)
	}
}
