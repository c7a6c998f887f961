package tasks

import (
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks/skill"
)

func TestASavedSlateLoadsTheSameAndStaysInItsFolder(t *testing.T) {
	parent := t.TempDir()
	name := rapid.StringOfN(rapid.RuneFrom([]rune(`a./\ :é%`)), 1, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		task := &Task{Benchmark: name.Draw(t, "benchmark"), ID: name.Draw(t, "task")}
		slate := Slate{Key: task.OrderKey(), Entries: []Entry{
			{Skill: skill.New("right", "Does it", "Steps\n", sandbox.Tree{"bin/run": {Data: "true", Mode: 0o755}}), Category: record.Oracle},
			{Skill: skill.New("near", "Does less", "", nil), Category: record.Relevant},
		}}
		folder := &SlateFolder{Dir: parent}
		if inside, _ := filepath.Match(filepath.Join(parent, "tasks", "*", "*"), folder.TaskDir(task)); !inside {
			t.Fatal(folder.TaskDir(task))
		}
		if err := folder.Save(task, slate.Entries, nil); err != nil {
			t.Fatal(err)
		}
		if err := UseSlates(parent, []*Task{task}); err != nil {
			t.Fatal(err)
		}
		saved, _ := slate.Digest()
		if loaded, err := task.Slate.Digest(); loaded != saved {
			t.Fatalf("%s, not %s: %v", loaded, saved, err)
		}
	})
}

const oracleListed = `{"skill": "a", "category": "oracle"}`

var slateFileCases = map[string]string{
	"\ufeff{\"skills\": [{\"skill\": \"b\", \"category\": \"Relevant\"},\r\n" + oracleListed + "]}\r\n": "",

	"{\n\"skills\": [" + oracleListed + ",]}":                 "line 2",
	`{"skills": [` + oracleListed + `]} {}`:                   "text after",
	`{"skils": []}`:                                           "unknown field",
	`{"skills": []}`:                                          "this has 0",
	`{"skills": [` + oracleListed + `,` + oracleListed + `]}`: "listed twice",
	`{"skills": [{"skill": "../a", "category": "oracle"}]}`:   "not the name of a folder",
	`{"skills": [{"skill": "a", "category": "gold"}]}`:        "is not one of",
}

func TestSlateFiles(t *testing.T) {
	for text, want := range slateFileCases {
		if _, err := parseSlateFile([]byte(text)); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func FuzzSlateFile(f *testing.F) {
	for text := range slateFileCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := parseSlateFile([]byte(text)); err == nil && file.Skills[0].Category != record.Oracle {
			t.Errorf("the oracle is not first: %+v", file)
		}
	})
}
