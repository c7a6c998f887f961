// Package packtest writes small asset packs in the authors' layout, for tests.
package packtest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/skill"
	"skillslate/tasks/swe"
)

// The authors' splits, and the folders of their sets and of the paper's prompts.
const (
	Eval70  = "eval70"
	Claw147 = "eval_claw_147"
	Train   = "train"

	Sets    = "skill_libraries/snapshots/rl/"
	Prompts = "datasets/rl/parquet_4bench_final_hybridtrain_v8prodfixed4eval_20260720/"
)

// Manifests has the manifest of each split.
var Manifests = map[string]string{
	Eval70:  Sets + "eval70_final_v8prod_fixed4/slate_manifest_eval70.jsonl",
	Claw147: Sets + "eval_claw_147/slate_manifest_eval_claw_147.jsonl",
	Train:   Sets + "slate_skills_final_hybrid_train/manifest/slate_manifest_train.jsonl",
}

// A Task is one of a pack's.
type Task struct {
	Split, Bench, ID string
	Like             *tasks.Task // lends it a slate and an instruction, if set
}

// Small has all five benchmarks, and a training split of the four that the paper trains on.
var Small = []Task{
	{Eval70, "claw", "T1_refund", nil}, {Claw147, "claw", "T2_refund", nil},
	{Eval70, "sb_ns", "greet", nil}, {Eval70, "seta_synth", "12", nil}, {Eval70, "swe_lite", "demo__calc-1", nil}, {Eval70, "tb2", "hello", nil},
	{Train, "sb_ns", "wave", nil}, {Train, "seta_synth", "13", nil}, {Train, "swe_lite", "demo__calc-2", nil}, {Train, "tb2", "salute", nil},
}

// Oracle is the name of a task's oracle.
func (t Task) Oracle() string { return "way-" + strings.ToLower(strings.ReplaceAll(t.ID, "_", "")) }

// SystemPrompt has the landmarks of the authors', in our own words.
const SystemPrompt = `# Tools
<tools>
{"name": "exec"}
</tools>

You are the pack's assistant.
## Skills (mandatory)
Scan <available_skills> first.
<available_skills>
  <skill><name>stale</name></skill>
</available_skills>
## Memory Recall
## Workspace
Your working directory is: WORKDIR
# Project Context
## WORKDIR/AGENTS.md
This is a task of BENCH.
## Silent Replies
Never be silent.`

var harborDirs = map[string]string{
	"sb_ns": "datasets/skillsbench/tasks-no-skills", "seta_synth": "datasets/seta/dataset/synth_data_harbor", "tb2": "datasets/terminal-bench-v2",
}

type message struct {
	Role    string `parquet:"role"`
	Content string `parquet:"content"`
}

type promptRow struct {
	Prompt []message `parquet:"prompt,list"`
	Extra  struct {
		Bench string `parquet:"bench"`
		ID    string `parquet:"task_id"`
	} `parquet:"extra_info"`
}

type sweRow struct {
	ID         string   `parquet:"instance_id"`
	Problem    string   `parquet:"problem_statement"`
	Patch      string   `parquet:"patch"`
	TestPatch  string   `parquet:"test_patch"`
	FailToPass []string `parquet:"FAIL_TO_PASS,list"`
	PassToPass []string `parquet:"PASS_TO_PASS,list"`
}

// Write makes a pack of the tasks in dir. Its Claw-Eval and SWE tasks are those of their packages' tests.
func Write(t testing.TB, dir string, all []Task) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	module, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	check(err)
	formats := filepath.Join(filepath.Dir(string(bytes.TrimSpace(module))), "tasks")
	clawRepo, clawDir := filepath.Join(formats, "claw", "testdata", "repo"), filepath.Join(dir, "datasets", "claw-eval")
	check(os.CopyFS(clawDir, os.DirFS(clawRepo)))
	records, err := swe.Read(filepath.Join(formats, "swe", "testdata"))
	check(err)

	files, prompts, r := sandbox.Tree{}, map[string][]promptRow{}, records[0]
	var sweRows []sweRow
	for _, task := range all {
		task.addSlate(files)
		switch task.Bench {
		case "claw":
			check(os.CopyFS(filepath.Join(clawDir, "tasks", task.ID), os.DirFS(filepath.Join(clawRepo, "tasks", "refund_order"))))
			continue
		case "swe_lite":
			sweRows = append(sweRows, sweRow{task.ID, r.Problem, r.Patch, r.TestPatch, r.FailToPass, r.PassToPass})
		default:
			task.addHarbor(files)
		}
		file := strings.TrimSuffix(task.Split, "70") + ".parquet"
		prompts[file] = append(prompts[file], task.prompt())
	}
	check(addParquet(files, "datasets/swe-gym/lite/data/train-00000-of-00001.parquet", sweRows))
	for file, rows := range prompts {
		check(addParquet(files, Prompts+file, rows))
	}
	check(files.Save(dir))
}

func addParquet[Row any](files sandbox.Tree, name string, rows []Row) error {
	var out bytes.Buffer
	err := parquet.Write(&out, rows)
	files[name] = sandbox.File{Data: out.String()}
	return err
}

func (t Task) prompt() (row promptRow) {
	workdir := "/root"
	if t.Bench == "swe_lite" {
		workdir = "/testbed"
	}
	row.Extra.Bench, row.Extra.ID = t.Bench, t.ID
	row.Prompt = []message{{"system", strings.NewReplacer("WORKDIR", workdir, "BENCH", t.Bench).Replace(SystemPrompt)}, {"user", "The pack asks for " + t.ID + "."}}
	return row
}

func (t Task) addHarbor(files sandbox.Tree) {
	instruction := "Write hello to /app/hello.txt."
	if t.Like != nil {
		instruction = t.Like.Prompt
	}
	for name, text := range map[string]string{
		"task.toml":              "version = \"1.0\"\n\n[agent]\ntimeout_sec = 60\n",
		"instruction.md":         instruction,
		"environment/Dockerfile": "FROM debian:bookworm-slim\nWORKDIR /app\n",
		"solution/solve.sh":      "#!/bin/bash\necho hello >/app/hello.txt\n",
		"tests/test.sh":          "#!/bin/bash\nif grep -qx hello /app/hello.txt; then echo 1; else echo 0; fi >/logs/verifier/reward.txt\n",
	} {
		files[path.Join(harborDirs[t.Bench], t.ID, name)] = sandbox.File{Data: text}
	}
}

// slate is that of the task that it is like, or else a plain one.
func (t Task) slate() (entries []tasks.Entry) {
	if t.Like != nil {
		return t.Like.Slate.Entries
	}
	add := func(category record.Category, name string) {
		entries = append(entries, tasks.Entry{Category: category, Skill: skill.New(name, "Do it as "+name+".", "Take care.\n", nil)})
	}
	add(record.Oracle, t.Oracle())
	for _, category := range []record.Category{record.Misleading, record.Relevant, record.Irrelevant} {
		stem := string(category)
		if category == record.Misleading {
			stem = t.Oracle()
		}
		for i := range tasks.PerCategory {
			add(category, fmt.Sprint(stem, "-", i))
		}
	}
	return entries
}

// addSlate adds the task's skills, its line of the manifest and, for evaluation, one of an order file that reverses the manifest's.
func (t Task) addSlate(files sandbox.Tree) {
	set := strings.TrimSuffix(path.Dir(Manifests[t.Split]), "/manifest")
	line := map[string]any{"task_key": t.Bench + "::" + t.ID, "bench": t.Bench, "task_id": t.ID}
	var shown []any
	for _, entry := range t.slate() {
		folder := "skill_libraries/merged/" + entry.ID
		if entry.Category == record.Oracle || entry.Category == record.Misleading {
			folder = set + "/skills/" + entry.ID
		}
		files[folder+"/SKILL.md"] = sandbox.File{Data: entry.Text}
		theirs := "/mnt/authors/skillRL/" + folder
		listed, _ := line[string(entry.Category)].([]any)
		line[string(entry.Category)] = append(listed, map[string]any{"name": entry.ID, "path": theirs, "category": entry.Category})
		shown = append(shown, map[string]any{"skill_name": entry.ID, "skill_path": theirs, "score": 1})
	}
	addLine := func(name string, value any) {
		files[name] = sandbox.File{Data: files[name].Data + record.JSON(value) + "\n"}
	}
	if addLine(Manifests[t.Split], line); t.Split != Train {
		slices.Reverse(shown)
		addLine(set+"/snapshot_"+t.Split+"/"+t.Bench+".jsonl", map[string]any{"task_id": t.ID, "reranked_top10": shown})
	}
}
