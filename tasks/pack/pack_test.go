package pack

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/tasks"
	"skillslate/tasks/pack/packtest"
)

const evalSet = packtest.Sets + "eval70_final_v8prod_fixed4/"

// A folder is a pack that a test changes.
type folder struct {
	*testing.T
	dir string
}

func written(t *testing.T, all []packtest.Task) folder {
	f := folder{t, t.TempDir()}
	packtest.Write(t, f.dir, all)
	return f
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) remove(name string) { f.must(os.RemoveAll(filepath.Join(f.dir, name))) }

func (f folder) move(from, to string) {
	f.must(os.MkdirAll(filepath.Dir(filepath.Join(f.dir, to)), 0o755))
	f.must(os.Rename(filepath.Join(f.dir, from), filepath.Join(f.dir, to)))
}

// replace changes a file, which may be a new one.
func (f folder) replace(name, old, next string) {
	data, _ := os.ReadFile(filepath.Join(f.dir, name))
	f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(strings.Replace(string(data), old, next, 1)), 0o644))
}

func (f folder) load(options Options) *tasks.Suite {
	f.Helper()
	suite, err := Load(f.dir, options)
	f.must(err)
	return suite
}

func names(suite *tasks.Suite) (all []string) {
	for _, task := range suite.Tasks() {
		all = append(all, task.Benchmark+"/"+task.ID)
	}
	return all
}

func TestSplits(t *testing.T) {
	f := written(t, packtest.Small)
	for split, want := range map[string]string{
		Eval:         "[claw/T1_refund claw/T2_refund sb_ns/greet seta_synth/12 swe_lite/demo__calc-1 tb2/hello]",
		Train:        "[sb_ns/wave seta_synth/13 swe_lite/demo__calc-2 tb2/salute]",
		"validation": "[]",
	} {
		if suite := f.load(Options{Split: split}); fmt.Sprint(names(suite)) != want || suite.Missing != nil {
			t.Errorf("%s: %v, less %q", split, names(suite), suite.Missing)
		}
	}
	task := f.load(Options{Split: Eval}).Tasks()[5]
	if shown := task.Slate.Shuffled(0); shown[0].ID != "irrelevant-4" || shown[15].ID != "way-hello" || task.Limits != tasks.ShellLimits {
		t.Errorf("shown from %s to %s, within %+v", shown[0].ID, shown[15].ID, task.Limits)
	}
	if slate := f.load(Options{Split: Train}).Tasks()[1].Slate; slate.Order != nil || slate.Key != "slate-train-shuffle::seta_synth::13" {
		t.Errorf("order %v, key %s", slate.Order, slate.Key)
	}
}

func TestSkillsAreFoundWhereverThePackHasThem(t *testing.T) {
	f := written(t, packtest.Small)
	f.move(evalSet+"skills/way-hello", evalSet+"skills/0123456789abcdef__way-hello")
	f.replace(evalSet+"source_to_frozen.jsonl", "", `{"logical_name": "way-hello", "frozen_path": "/mnt/x/skills/0123456789abcdef__way-hello"}`)
	f.move(evalSet+"skills/way-greet", packtest.Sets+"older/skills/way-greet")
	f.replace(evalSet+"slate_manifest_eval70.jsonl", evalSet+`skills/way-greet"`, packtest.Sets+`older/skills/way-greet"`)
	f.move(evalSet+"skills/way-12", "skill_libraries/merged/way-12")
	f.move(evalSet, packtest.Sets+"slate_skills_20260708")
	suite := f.load(Options{Split: Eval})
	if suite.Missing != nil || suite.Tasks()[5].Slate.Entries[0].ID != "way-hello" ||
		!strings.Contains(suite.Note, "slate_skills_20260708 (not the paper's eval70_final_v8prod_fixed4), eval_claw_147") {
		t.Errorf("%q\n%s", suite.Missing, suite.Note)
	}
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	f := written(t, packtest.Small)
	f.remove(packtest.Manifests[packtest.Claw147])
	f.remove("datasets/claw-eval/tasks/T1_refund")
	f.remove(evalSet + "skills/way-greet-3")
	f.replace(evalSet+"snapshot_eval70/seta_synth.jsonl", `"way-12-0"`, `"way-12-1"`)
	f.remove("datasets/swe-gym")
	f.replace(packtest.Manifests[packtest.Eval70], `"name":"way-hello"`, `"name":"../merged/relevant-0"`)
	suite := f.load(Options{Split: Eval})
	for i, want := range []string{
		"has a slate_manifest_eval_claw_147.jsonl", "claw/T1_refund: ", "sb_ns/greet: skill way-greet-3: the pack has no folder of it",
		"seta_synth/12: its order file has other skills", "has no SWE records", "tb2/hello: skill ../merged/relevant-0: that is no folder's name",
	} {
		if len(suite.Missing) != 6 || !strings.Contains(suite.Missing[i], want) {
			t.Fatalf("%q is not in %q", want, suite.Missing)
		}
	}
	if len(suite.Tasks()) != 0 || !strings.Contains(suite.Note, "files or skills: 5.") {
		t.Errorf("%v; %s", names(suite), suite.Note)
	}
}

func TestAnOrderFileThatIsCutShortGivesNoOtherOrder(t *testing.T) {
	f := written(t, packtest.Small)
	f.must(os.Truncate(filepath.Join(f.dir, evalSet+"snapshot_eval70/tb2.jsonl"), 0))
	if missing := f.load(Options{Split: Eval}).Missing; len(missing) != 1 || !strings.Contains(missing[0], "tb2/hello: its benchmark's order file lacks it") {
		t.Errorf("%q", missing)
	}
}

func TestABadManifestIsAnError(t *testing.T) {
	for line, want := range map[string]string{
		`{"bench": "tb2", "task_id": "../x"}`:    `line 1: "../x" is no task_id`,
		`{"bench": "gaia", "task_id": "x"}`:      "none of the pack's five",
		`{"bench": "seta_synth", "task_id": 12}`: "seta_synth/12 has a slate already",
		`{"bench": "tb2"`:                        "slate_manifest_eval70.jsonl: line 1",
	} {
		f := written(t, packtest.Small[3:4])
		f.replace(packtest.Manifests[packtest.Eval70], "", line+"\n")
		if _, err := Load(f.dir, Options{Split: Eval}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestOtherTasksAreNotTheProtocol(t *testing.T) {
	var all []packtest.Task
	for i := range 8 {
		all = append(all, packtest.Task{Split: packtest.Eval70, Bench: "tb2", ID: fmt.Sprint("own-", i)})
	}
	suite := written(t, all).load(Options{Split: Eval})
	_, err := suite.Plan(suite.DefaultProtocol(), 1)
	if err == nil || !strings.Contains(err.Error(), "claw has slates for 0 of its 161 tasks") || !strings.Contains(err.Error(), "tb2 has other tasks than the paper's") {
		t.Error(err)
	}
}

func TestPublishedPrompts(t *testing.T) {
	f := written(t, packtest.Small)
	f.move(packtest.Prompts, "datasets/rl/parquet_a_20260710")
	f.must(os.Mkdir(filepath.Join(f.dir, "datasets/rl/parquet_z_20260523"), 0o755))
	f.replace("datasets/rl/parquet_z_20260523/eval.parquet", "", "older")
	suite := f.load(Options{Split: Eval, AsPublished: true})
	claw, swe := suite.Tasks()[0], suite.Tasks()[4]
	if want := (tasks.Frame{
		Before: "# Tools\n<tools>\n{\"name\": \"exec\"}\n</tools>\n\nYou are the pack's assistant.\n", Guidance: "## Skills (mandatory)\nScan <available_skills> first.\n",
		After: strings.NewReplacer("WORKDIR", "/testbed", "BENCH", "swe_lite").Replace(strings.Split(packtest.SystemPrompt, listClose)[1]), Workdir: "/testbed",
	}); *swe.Frame != want || swe.Prompt != "The pack asks for demo__calc-1." {
		t.Errorf("%q\n%s", *swe.Frame, swe.Prompt)
	}
	if after := claw.Frame.After; claw.Frame.Workdir != "/workspace" || strings.Contains(after, "This is a task of") ||
		!strings.Contains(after, "## /workspace/TOOLS.md\n"+claw.Notes+afterContext) || !strings.HasPrefix(claw.Prompt, "Refund") {
		t.Errorf("%q\n%s", *claw.Frame, claw.Prompt)
	}
	oracle := swe.Slate.Entries[0]
	if files, err := oracle.Files(); err != nil || files["README.md"].Data != oracle.Text || !strings.Contains(suite.Note, "parquet_a_20260710/eval.parquet. Tasks that have none there, and borrow another's: 2.") {
		t.Error(files, err, suite.Note)
	}
	f.remove("datasets/rl")
	if _, err := Load(f.dir, Options{Split: Eval, AsPublished: true}); err == nil || !strings.Contains(err.Error(), "the pack has no prompts") {
		t.Error(err)
	}
}

func TestAFrameLosesOnlyTheList(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"a\n", skillsHeading, afterSkills, listOpen})), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		if frame := frameOf(before + listOpen + "skills" + listClose + after); frame.Before+frame.Guidance != before || frame.After != after {
			t.Fatalf("%q", *frame)
		}
	})
}

func FuzzPrompt(f *testing.F) {
	f.Add(packtest.SystemPrompt)
	f.Fuzz(func(t *testing.T, system string) {
		if frame := frameOf(system); !strings.HasPrefix(system+"\n", frame.Before+frame.Guidance) {
			t.Errorf("%q", *frame)
		}
		if got := refit(system, &tasks.Task{Notes: "the endpoints"}); !strings.Contains(got, "the endpoints") {
			t.Error(got)
		}
	})
}
