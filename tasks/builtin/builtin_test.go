package builtin

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/tasks"
)

func generate(t *testing.T, options Options) *tasks.Suite {
	t.Helper()
	suite, err := Generate(options)
	if err != nil {
		t.Fatal(err)
	}
	return suite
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

func TestSeedDecidesAll(t *testing.T) {
	digests := func(seed uint64) (all []string) {
		for _, task := range generate(t, Options{Split: Eval, Seed: seed}).Tasks() {
			content, err := task.Digest()
			slate, slateErr := task.Slate.Digest()
			if err != nil || slateErr != nil {
				t.Fatal(err, slateErr)
			}
			all = append(all, task.ID+" "+content, task.ID+" "+slate)
		}
		return all
	}
	first, again, other := digests(0), digests(0), digests(1)
	for i := range first {
		if first[i] != again[i] || first[i] == other[i] {
			t.Errorf("%s, then %s; with another seed, %s", first[i], again[i], other[i])
		}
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
