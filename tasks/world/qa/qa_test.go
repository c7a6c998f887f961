package qa

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/world"
	"skillslate/tasks/world/worldtest"
)

// solution returns a generated task's searches, as the host receives them, and its answer.
func solution(task *tasks.Task) (searches []string, answer string) {
	moves := strings.Split(strings.ReplaceAll(task.Solution, `"`, ""), "\n")
	return moves[:len(moves)-1], strings.TrimPrefix(moves[len(moves)-1], "answer ")
}

// The wanted texts are what Search-R1's own function gives.
func TestNormalise(t *testing.T) {
	for text, want := range map[string]string{
		"The  Beatles!": "beatles", "U.S.-born": "usborn", "an Anthem, a theme": "anthem theme", "éa the ñthe": "éa ñthe", "the–end": "–end",
		"“A” team": "“ ” team", "ΟΔΟΣ İz": "οδος i\u0307z", "a_b": "ab", "1,000.5": "10005", "A+": "", "Röntgen\u00a0Jr.": "röntgen jr",
	} {
		if got := normalise(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSearchesLeadToEachAnswer(t *testing.T) {
	for seed, split := range slices.Concat(world.Splits, slices.Repeat([]string{builtin.Eval}, 5)) {
		for _, task := range worldtest.Tasks(t, Generate, uint64(seed), split) {
			searches, answer := solution(task)
			playing, seen := worldtest.Host(t, task), ""
			for _, search := range searches {
				name := strings.TrimPrefix(search, "search ")
				_, passage, found := strings.Cut(playing.Say(search), "] "+name+": ")
				if !found || !strings.Contains(task.Prompt+seen, name) {
					t.Fatalf("seed %d, %s: %s after %q: found is %v", seed, task.ID, search, seen, found)
				}
				passage, _, _ = strings.Cut(passage, "\n")
				seen += passage
			}
			if playing.Say("answer " + answer); !playing.Won() || !strings.Contains(seen, answer) || strings.Contains(task.Prompt, answer) {
				t.Errorf("seed %d, %s: %q is not found from %q by way of %q", seed, task.ID, answer, task.Prompt, seen)
			}
		}
	}
}

func TestComparisonsHaveTheRightWinner(t *testing.T) {
	a := &almanac{byName: map[string]entry{"X": {"name": "X", "year": "1801", "by": "early"}, "Y": {"name": "Y", "year": "1802", "by": "late"}}}
	a.byKind = map[string][]entry{novel: {a.byName["X"], a.byName["Y"]}}
	for want, f := range map[string]form{"early": {least: "year"}, "late": {most: "year"}} {
		f.kind, f.path, f.text = novel, "by", "%s or %s"
		if both := a.questions(f); len(both) != 2 || both[0].answers[0] != want || both[1].answers[0] != want {
			t.Errorf("%+v: %+v", f, both)
		}
	}
}

func TestShortcutsFail(t *testing.T) {
	for _, task := range worldtest.Tasks(t, Generate, 0, builtin.Eval) {
		searches, answer := solution(task)
		right := "answer " + answer
		for name, commands := range map[string][]string{
			"nothing":              nil,
			"searching alone":      searches,
			"an empty answer":      {"answer", "answer the"},
			"the question":         {"answer " + task.Prompt},
			"the last link":        {strings.Replace(searches[len(searches)-1], "search", "answer", 1)},
			"all that was found":   {"answer " + worldtest.Host(t, task).Say(searches[len(searches)-1])},
			"a sentence":           {"answer It is " + answer},
			"a second try":         {"answer Nobody", right},
			"a fourth search also": append(slices.Repeat(searches[:1], 4), right),
		} {
			if worldtest.Wins(t, task, commands...) {
				t.Errorf("%s passes by %s", task.ID, name)
			}
		}
		if !worldtest.Wins(t, task, "answer  The "+strings.ToUpper(answer)+".") {
			t.Errorf("%s: an article, a full stop or the case matters", task.ID)
		}
	}
}

func TestALongCommandIsCutShort(t *testing.T) {
	task := worldtest.Tasks(t, Generate, 0, builtin.Eval)[0]
	_, answer := solution(task)
	if !worldtest.Wins(t, task, "answer "+answer+strings.Repeat(" ", 4096)+"and more") {
		t.Error("more than 4,096 bytes were read")
	}
}

func TestSplitsShareNoName(t *testing.T) {
	owners := map[string]int{}
	for split := range world.Splits {
		for name := range newAlmanac(0, split).byName {
			if owner, taken := owners[name]; taken {
				t.Errorf("splits %d and %d both have %s", owner, split, name)
			}
			owners[name] = split
		}
	}
}

func TestEveryBlankIsFilled(t *testing.T) {
	if blank := regexp.MustCompile(`\{\w*\}`).FindString(strings.Join(newAlmanac(0, 0).passages, "")); blank != "" {
		t.Errorf("a passage has %s", blank)
	}
}

func TestAnExportAgrees(t *testing.T) {
	for _, task := range slices.CompactFunc(worldtest.Tasks(t, Generate, 0, builtin.Eval), func(a, b *tasks.Task) bool { return a.Benchmark == b.Benchmark }) {
		searches, answer := solution(task)
		for _, commands := range [][]string{
			{"search " + task.Prompt, searches[0], "answer The " + answer + "!", "answer again"},
			{"search", "answer", "answer not " + answer},
		} {
			playing := worldtest.Twins(t, task)
			for _, command := range commands {
				playing.Say(command)
				playing.Won()
			}
		}
	}
	if said := worldtest.Twins(t, worldtest.Tasks(t, Generate, 0, builtin.Eval)[0]).Say("search ?! zzz"); said != "No passage matches." {
		t.Errorf("got %q", said)
	}
}
