package score

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/results/record"
	"skillslate/results/store"
)

// played makes a rollout from P, F or E and then what was read.
func played(group, length int, word string) record.Trial {
	trial := record.Trial{
		Status:  map[byte]record.Status{'P': record.Passed, 'F': record.Failed, 'E': record.Error}[word[0]],
		Rollout: &record.Rollout{Step: 1, Group: group, Length: length},
	}
	for _, letter := range word[1:] {
		trial.Reads = append(trial.Reads, reads[letter])
	}
	return trial
}

// credited marks a rollout as trained on. A negative share is none.
func credited(trial record.Trial, share float64, onOracle ...float64) record.Trial {
	if trial.Rollout.Trained, trial.Rollout.OracleAdvantages = true, onOracle; share >= 0 {
		trial.Rollout.IdentityShare = &share
	}
	return trial
}

func numbered(trials ...record.Trial) []record.Trial {
	for i := range trials {
		trials[i].Key = record.Key{Policy: "p", Condition: "mixed", Benchmark: "x", Task: "t", Repeat: i}
	}
	return trials
}

func trainRun(t *testing.T, method string, seed uint64, trials []record.Trial) *store.Folder {
	t.Helper()
	return folderOf(t, &record.Run{
		Format: 1, Policies: []record.Policy{{Name: "p"}}, Settings: record.Settings{Seed: seed},
		Tasks: []record.TaskInfo{{Benchmark: "x", Task: "t", Repeats: 1}}, Training: &record.Training{Method: method},
	}, trials)
}

func audited(t *testing.T, folders ...*store.Folder) AuditReport {
	t.Helper()
	report, err := Audit(folders)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func described(f Figures) string {
	figure := func(value *float64) string {
		if value == nil {
			return "nil"
		}
		return fmt.Sprintf("%.4g", *value)
	}
	return fmt.Sprintf("%d/%d trained, share %s of %d, sign %s of %d, value %s of %d (%d+%d)",
		f.Trained, f.Rollouts, figure(f.Share), f.Named, figure(f.Sign), f.OracleReads, figure(f.Value), f.Groups, f.With, f.Without)
}

func TestAuditOfAWorkedExample(t *testing.T) {
	report := audited(t, trainRun(t, "outcome", 0, numbered(
		// 1/2 - 0, at a mean length of 3000: the error's length is not in it.
		credited(played(0, 2000, "Po"), 0.04, 1), credited(played(0, 3000, "Foo"), 0.02, -1, -1), credited(played(0, 4000, "Fm"), 0.01), played(0, 90_000, "Eo"),
		// 0 - 0, in a group that was not trained on.
		played(1, 3001, "Fo"), played(1, 16_000, "F"),
		// No rollout is without the oracle. An advantage of zero is not negative, and a share of zero counts.
		credited(played(2, 7000, "Po"), 0, 0), credited(played(2, 20_000, "Fo"), 0.005, -0.5),
		// 1 - 0, with the oracle read through a glob.
		credited(played(3, 11_000, "Po"), -1), credited(played(3, 12_000, "F"), -1),
	)))
	method := report.Methods[0]
	got := []string{described(method.Overall)}
	for _, bin := range method.Bins {
		got = append(got, fmt.Sprintf("%d-%d: %s", bin.From, bin.To, described(bin.Figures)))
	}
	want := []string{
		"7/9 trained, share 0.01 of 5, sign 0.6 of 5, value 0.5 of 3 (4+3)",
		"0-3000: 2/2 trained, share 0.03 of 2, sign 0.6667 of 3, value 0.5 of 1 (2+1)",
		"3001-6000: 1/2 trained, share 0.01 of 1, sign nil of 0, value nil of 0 (0+0)",
		"6001-10000: 1/1 trained, share 0 of 1, sign 0 of 1, value 0 of 1 (1+1)",
		"10001-16000: 2/3 trained, share nil of 0, sign nil of 0, value 1 of 1 (1+1)",
		"16001-20000: 1/1 trained, share 0.005 of 1, sign 1 of 1, value nil of 0 (0+0)",
	}
	if !slices.Equal(got, want) || !report.PaperBins || method.Errors != 1 {
		t.Errorf("%d errors, and\n%s", method.Errors, strings.Join(got, "\n"))
	}
	// With the two imaginary groups, the differences have a mean of 0.3, and their squared residuals add up to 2.8.
	if low := 0.3 - 1.959964*math.Sqrt(2.8/4/5); math.Abs(method.Overall.Interval[0]-low) > 1e-6 || method.Overall.Interval[1] != 1 {
		t.Errorf("%v, want %v to 1", *method.Overall.Interval, low)
	}
}

func TestAuditBins(t *testing.T) {
	for want, lengths := range map[string][]int{
		"[2 4 6 8 10]":            {1, 2, 3, 4, 5, 6, 7, 8, 9, 10},
		"[5 9]":                   {5, 5, 5, 5, 5, 5, 9},
		"[7]":                     {7},
		"[3000 6000 10000 16000]": {1, 4000, 7000, 11_000},
		"[500 11000]":             append(slices.Repeat([]int{500}, 100), 4000, 7000, 11_000),
		"[20000 30000]":           {20_000, 30_000},
	} {
		var trials []record.Trial
		for _, length := range lengths {
			trials = append(trials, played(0, length, "P"))
		}
		var ends []int
		for _, bin := range audited(t, trainRun(t, "outcome", 0, numbered(trials...))).Methods[0].Bins {
			ends = append(ends, bin.To)
		}
		if fmt.Sprint(ends) != want {
			t.Errorf("%v, want %s", ends, want)
		}
	}
}

func TestAuditPoolsSeedsButNotTheirGroups(t *testing.T) {
	report := audited(t,
		trainRun(t, "outcome", 0, numbered(played(0, 1, "Po"), played(0, 1, "F"), played(1, 1, "Fo"))),
		trainRun(t, "skillgate", 0, numbered(played(0, 9, "P"))),
		trainRun(t, "outcome", 1, numbered(played(0, 1, "Po"), played(0, 1, "P"), played(1, 1, "P"))))
	if len(report.Methods) != 2 || len(report.Methods[0].Runs) != 2 || len(report.Notes) != 0 || len(report.Methods[1].Bins) != 1 ||
		described(report.Methods[0].Overall) != "0/6 trained, share nil of 0, sign nil of 0, value 0.5 of 2 (2+2)" {
		t.Error(record.JSON(report))
	}
}

func TestAuditTakesTheLaterRecord(t *testing.T) {
	report := audited(t, trainRun(t, "outcome", 0, append(numbered(played(0, 1, "E")), numbered(played(0, 1, "P"))...)))
	if method := report.Methods[0]; method.Errors != 0 || method.Overall.Rollouts != 1 {
		t.Error(record.JSON(report))
	}
}

func TestAuditIgnoresOrderAndItsBinsAddUp(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(rt *rapid.T) {
		longest := rapid.SampledFrom([]int{3, 20_000}).Draw(rt, "longest")
		trials := numbered(append(rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) record.Trial {
			word := rapid.StringMatching("[PFE][om]?").Draw(rt, "word")
			trial := played(rapid.IntRange(0, 5).Draw(rt, "group"), longest*rapid.IntRange(0, 20).Draw(rt, "length")/20, word)
			if rapid.Bool().Draw(rt, "trained") {
				return credited(trial, rapid.Float64Range(-1, 1).Draw(rt, "share"), rapid.Float64Range(-1, 1).Draw(rt, "advantage"))
			}
			return trial
		}), 0, 60).Draw(rt, "trials"), played(0, 1, "P"))...)
		first := audited(t, trainRun(t, "outcome", 0, trials)).Methods[0]
		second := audited(t, trainRun(t, "outcome", 0, rapid.Permutation(trials).Draw(rt, "order"))).Methods[0]
		if second.Runs = first.Runs; record.JSON(first) != record.JSON(second) {
			rt.Fatalf("%s\n%s", record.JSON(first), record.JSON(second))
		}
		left := first.Overall
		for _, bin := range first.Bins {
			if left.Rollouts, left.Groups = left.Rollouts-bin.Rollouts, left.Groups-bin.Groups; bin.Rollouts == 0 || bin.From > bin.To {
				rt.Fatalf("an empty bin: %s", record.JSON(first))
			}
		}
		if left.Rollouts != 0 || left.Groups != 0 {
			rt.Fatalf("the bins do not add up: %s", record.JSON(first))
		}
	})
}
