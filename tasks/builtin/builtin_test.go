package builtin

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

var generated sync.Map // by Options

// generate shares each suite among the tests, which leave it as it is.
func generate(t *testing.T, options Options) *tasks.Suite {
	t.Helper()
	once, _ := generated.LoadOrStore(options, sync.OnceValues(func() (*tasks.Suite, error) { return Generate(options) }))
	suite, err := once.(func() (*tasks.Suite, error))()
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

func digests(t *testing.T, task *tasks.Task) [2]string {
	t.Helper()
	content, err := task.Digest()
	slate, slateErr := task.Slate.Digest()
	if err != nil || slateErr != nil {
		t.Fatal(err, slateErr)
	}
	return [2]string{content, slate}
}

func TestProtocolsHaveThePapersShape(t *testing.T) {
	suite := generate(t, Options{Split: Eval})
	for protocol, want := range map[string]string{
		tasks.Protocol385: "map[code:40 data:32 office:161 ops:120 terminal:32]",
		tasks.Protocol280: "map[code:40 data:32 office:56 ops:120 terminal:32]",
	} {
		plan, err := suite.Plan(protocol, 0)
		trials, families, levels := map[string]int{}, map[string]bool{}, map[string]bool{}
		for _, task := range plan {
			trials[task.Benchmark] += task.Repeats
			families[task.Family], levels[task.Benchmark+task.Level] = true, true
		}
		if fmt.Sprint(trials) != want || len(families) < 30 || len(levels) != 15 || err != nil {
			t.Errorf("%s: %v in %d families, %v", protocol, trials, len(families), err)
		}
	}
}

func TestSlatesAreWhole(t *testing.T) {
	for _, task := range generate(t, Options{Split: Eval}).Tasks() {
		var ids, descriptions []string
		counts := map[record.Category]int{}
		for _, entry := range task.Slate.Entries {
			ids, descriptions = append(ids, entry.ID), append(descriptions, entry.Description)
			counts[entry.Category]++
		}
		distinct := func(texts []string) int { return len(slices.Compact(slices.Sorted(slices.Values(texts)))) }
		if fmt.Sprint(counts) != "map[irrelevant:5 misleading:5 oracle:1 relevant:5]" || distinct(ids) != 16 || distinct(descriptions) != 16 {
			t.Errorf("%s: %v, %v", task.ID, counts, ids)
		}
	}
}

func TestSplitsShareNoOracle(t *testing.T) {
	owner := map[string]string{}
	for _, split := range splits {
		// A terse skill's script is its procedure, with nothing of the task in it.
		all := generate(t, Options{Split: split, Terse: true}).Tasks()
		for _, task := range all {
			oracle := task.Slate.Entries[0]
			files, _ := oracle.Files()
			for _, mark := range []string{task.ID, oracle.ID, files["run.sh"].Data} {
				if other, seen := owner[mark]; seen && other != split {
					t.Errorf("%s and %s share %s", other, split, mark)
				}
				owner[mark] = split
			}
		}
		hasOffice := slices.ContainsFunc(all, func(task *tasks.Task) bool { return task.Benchmark == "office" })
		if split == Train && len(all) != 491 || hasOffice != (split == Eval) {
			t.Errorf("%s has %d tasks; office: %v", split, len(all), hasOffice)
		}
	}
}

// A stored run resumes only if its tasks are the same, so not even a new version of a compressor may change them.
func TestReleasedTasksAreTheSameBytes(t *testing.T) {
	for options, want := range map[Options]string{
		{Split: Eval}:                                "275e7ead1839f476",
		{Split: Train, Terse: true}:                  "d1d8795349bc18af",
		{Split: Validation, Abstain: true}:           "da353e08638ff63e",
		{Split: Eval, Recurring: true}:               "ea0b9b15f6fac384",
		{Split: Train, Recurring: true, Terse: true}: "639e4a11f5ff5cd6",
	} {
		hash := sha256.New()
		for _, task := range generate(t, options).Tasks() {
			fmt.Fprint(hash, digests(t, task))
		}
		if got := hex.EncodeToString(hash.Sum(nil)[:8]); got != want {
			t.Errorf("%+v: got %s, want %s", options, got, want)
		}
	}
}

func TestAnotherSeedChangesEveryTaskAndSlate(t *testing.T) {
	others := generate(t, Options{Split: Eval, Seed: 1}).Tasks()
	for i, task := range generate(t, Options{Split: Eval}).Tasks() {
		if first, other := digests(t, task), digests(t, others[i]); first[0] == other[0] || first[1] == other[1] {
			t.Errorf("%s: %s, and with another seed %s", task.ID, first, other)
		}
	}
}

func TestASmallLibraryIsOneError(t *testing.T) {
	_, err := Generate(Options{Split: Validation, Recurring: true, Library: skill.NewLibrary(nil)})
	if err == nil || strings.Count(err.Error(), "too few") != 1 {
		t.Errorf("got %v", err)
	}
}

func TestNothingInTheSandboxNamesACategory(t *testing.T) {
	for _, task := range generate(t, Options{Split: Eval}).Tasks() {
		for _, entry := range task.Slate.Entries[:1+tasks.PerCategory] {
			if text := strings.ToLower(entry.Text + task.Prompt); strings.Contains(text, "oracle") || strings.Contains(text, "misleading") {
				t.Errorf("%s: %s", task.ID, entry.ID)
			}
		}
	}
}
