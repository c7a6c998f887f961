package slates

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

func TestATasksNameCannotLeaveItsFolder(t *testing.T) {
	name := rapid.StringOfN(rapid.RuneFrom([]rune(`a./\ :é%`)), 1, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		dir := (&slateFolder{dir: "slates"}).taskDir(&tasks.Task{Benchmark: name.Draw(t, "benchmark"), ID: name.Draw(t, "task")})
		if inside, _ := filepath.Match(filepath.Join("slates", "tasks", "*", "*"), dir); !inside {
			t.Fatal(dir)
		}
	})
}

func TestASavedSlateLoadsTheSame(t *testing.T) {
	folder, task := &slateFolder{dir: t.TempDir()}, &tasks.Task{Benchmark: "..", ID: `a./\ :é%`}
	slate := tasks.Slate{Key: task.OrderKey(), Entries: []tasks.Entry{
		{Skill: skill.New("right", "Does it", "Steps\n", sandbox.Tree{"bin/run": {Data: "true", Mode: 0o755}}), Category: record.Oracle},
		{Skill: skill.New("near", "Does less", "", nil), Category: record.Relevant},
	}}
	if err := errors.Join(folder.save(task, slate.Entries, nil), Use(folder.dir, []*tasks.Task{task})); err != nil {
		t.Fatal(err)
	}
	saved, _ := slate.Digest()
	if loaded, err := task.Slate.Digest(); loaded != saved {
		t.Errorf("%s, not %s: %v", loaded, saved, err)
	}
	if err := errors.Join(os.Truncate(folder.path(task), maxFileBytes+1), Use(folder.dir, []*tasks.Task{task})); !strings.Contains(fmt.Sprint(err), "slate.json: over the limit") {
		t.Error(err)
	}
}

const oracleListed = `{"skill": "a", "category": "oracle"}`

var slateFileCases = map[string]string{
	"\ufeff{\"skills\": [{\"skill\": \"b\", \"category\": \"Relevant\"},\r\n" + oracleListed + "]}\r\n": "",

	"{\n\"skills\": [" + oracleListed + ",]}":                 "line 2",
	`{"skills": [` + oracleListed + `]} {}`:                   "text after",
	`{"skills": [` + oracleListed + `]}}`:                     "text after",
	`{"skils": []}`:                                           "unknown field",
	`{"skills": []}`:                                          "this has 0",
	`{"skills": [` + oracleListed + `,` + oracleListed + `]}`: "listed twice",
	`{"skills": [{"skill": "../a", "category": "oracle"}]}`:   "not the name of a folder",
	`{"skills": [{"skill": "a", "category": "gold"}]}`:        "is not one of",
}

func TestFiles(t *testing.T) {
	for text, want := range slateFileCases {
		if _, err := parseFile([]byte(text)); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	for text := range slateFileCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := parseFile([]byte(text)); err == nil && file.Skills[0].Category != record.Oracle {
			t.Errorf("the oracle is not first: %+v", file)
		}
	})
}
