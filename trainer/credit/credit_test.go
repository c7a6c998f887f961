package credit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/results/record"
)

// rollout generates one token, a call for each read with a name of that many tokens, and then some work.
func rollout(reward float64, name, work int, categories ...record.Category) Rollout {
	r := Rollout{Group: "g", Reward: &reward, NoSkillReward: new(0.25), NothingFits: new(false), Decision: &Span{1, 2}, LossMask: []int{1}}
	for _, category := range categories {
		at := len(r.LossMask)
		r.Reads = append(r.Reads, Read{category, Span{at, at + name + 2}, Span{at + 1, at + 1 + name}})
		r.LossMask = append(append(r.LossMask, slices.Repeat([]int{1}, name+2)...), 0, 0)
	}
	r.LossMask = append(r.LossMask, slices.Repeat([]int{1}, work)...)
	return r
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func TestTaskAdvantages(t *testing.T) {
	batch := []Rollout{rollout(1, 1, 1), rollout(1, 1, 1, record.Oracle), rollout(0, 1, 1, record.Oracle, record.Misleading), rollout(0, 1, 1, record.Relevant)}
	for name, want := range map[string]string{
		"outcome":          "[0.866 0.866 -0.866 -0.866]", // ±0.5 over the deviation √(1/3)
		"group-regret":     "[0.991 0.991 -0.741 -0.741]", // and half of 0.5 - 0.25
		"trajectory-bonus": "[0.886 0.828 -1.031 -0.683]", // of the rewards 1.35, 1.3, -0.3 and 0
	} {
		var got []float64
		for _, credit := range methods[name].Assign(batch) {
			got = append(got, credit.TaskAdvantage)
		}
		if fmt.Sprintf("%.3f", got) != want {
			t.Errorf("%s: %.3f", name, got)
		}
	}
}

func TestEqualRewardsGiveExactlyZero(t *testing.T) {
	for size := 1; size <= 12; size++ {
		batch := slices.Repeat([]Rollout{rollout(0.35, 1, 1)}, size)
		if got := methods["outcome"].Assign(batch)[0].TaskAdvantage; got != 0 {
			t.Errorf("%d equal rewards: %g", size, got)
		}
		batch[0] = rollout(0.35+1e-12, 1, 1)
		if got := methods["outcome"].Assign(batch)[0].TaskAdvantage; math.Abs(got) > 1e-5 {
			t.Errorf("%d rewards that all but tie: %g", size, got)
		}
	}
}

func TestSevenToOneStaysBounded(t *testing.T) {
	batch := append(slices.Repeat([]Rollout{rollout(0.35, 1, 1)}, 7), rollout(1, 1, 1))
	if credits := methods["outcome"].Assign(batch); fmt.Sprintf("%.3f %.3f", credits[0].TaskAdvantage, credits[7].TaskAdvantage) != "-0.354 2.475" {
		t.Error(credits[0].TaskAdvantage, credits[7].TaskAdvantage)
	}
}

func TestChoiceWeighsTheSameWhateverItsLength(t *testing.T) {
	credits := methods["skillgate"].Assign([]Rollout{rollout(0, 1, 3, record.Oracle), rollout(0, 9, 3000, record.Oracle), rollout(1, 2, 5, record.Misleading)})
	if short, long := sum(credits[0].SelectorWeight), sum(credits[1].SelectorWeight); short == 0 || math.Abs(short-long) > 1e-9 {
		t.Error(short, long)
	}
	if right := credits[1]; right.TaskAdvantage >= 0 || slices.Max(right.SelectorAdvantage) <= 0 {
		t.Error("a right choice was blamed for the failure that followed it")
	}
}

func TestUnspelledReadCountsButStaysInTheTaskChannel(t *testing.T) {
	globbed := rollout(1, 1, 1, record.Oracle, record.Relevant)
	globbed.Reads[1].Identity = Span{}
	credit := methods["skillgate"].Assign([]Rollout{globbed, rollout(1, 1, 1, record.Oracle)})[0]
	if named, unnamed := globbed.Reads[0], globbed.Reads[1]; credit.SelectorAdvantage[named.Identity[0]] >= 0 ||
		credit.TaskWeight[named.Call[0]] != 0 || credit.TaskWeight[unnamed.Call[0]] == 0 {
		t.Errorf("%+v", credit)
	}
}

func checkChannels(t rapid.TB, method Method, batch []Rollout) {
	t.Helper()
	var generated, task, selector float64
	for i, credit := range method.Assign(batch) {
		for token, mask := range batch[i].LossMask {
			if batch[i].Reward == nil {
				mask = 0
			}
			generated += float64(mask)
			if a, b := credit.TaskWeight[token], credit.SelectorWeight[token]; a*b != 0 || mask == 0 && a+b != 0 || math.IsNaN(credit.TaskAdvantage) {
				t.Fatalf("rollout %d, token %d: %+v", i, token, credit)
			}
		}
		task, selector = task+sum(credit.TaskWeight), selector+sum(credit.SelectorWeight)
	}
	for _, total := range []float64{task, selector} {
		if total != 0 && math.Abs(total-generated) > 1e-6 {
			t.Fatalf("a channel sums to %v, of %v tokens", total, generated)
		}
	}
}

func TestChannelsAreDisjointAndWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var batch []Rollout
		for range 1 + random.IntN(24) {
			categories := []record.Category{record.Oracle, record.Misleading, record.Oracle, record.Relevant}[random.IntN(4):]
			r := rollout(float64(random.IntN(2)), 1+random.IntN(6), 1+random.IntN(50), categories[:random.IntN(len(categories)+1)]...)
			r.Group = fmt.Sprint(random.IntN(3))
			batch = append(batch, r)
		}
		failed := rollout(0, 1, 9, record.Oracle)
		failed.Group, failed.Reward = "0", nil
		for _, method := range methods {
			checkChannels(t, method, append(batch, failed))
			if without, with := method.Assign(batch), method.Assign(append(batch, failed)); fmt.Sprint(without[0]) != fmt.Sprint(with[0]) {
				t.Fatal("an error changed another rollout's credit")
			}
		}
	}
}

const line = `{"group": 7, "reward": 1, "loss_mask": [1,1,1,0], "reads": [{"category": "oracle", "call": [0,3], "identity": [1,2]}]}`

func TestBadLinesAreNamed(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{`"group": 7`, `"groop": 7`, "group is missing"}, {`"reward"`, `"score"`, "needs reads"}, {`"reads"`, `"read"`, "needs reads"},
		{`1,0]`, `1,2]`, "a 0 or a 1"}, {`1,0]`, `1,0.5]`, "a 0 or a 1"}, {`"oracle"`, `"gold"`, `category "gold"`}, {`[0,3]`, `[0,5]`, "the 4 tokens"},
		{`[1,2]`, `[2,4]`, "within the call"}, {`[1,1,1,0]`, `[1,0,1,0]`, "not generated"}, {`}]}`, `}]`, "unexpected end"},
		{`}]}`, `}` + strings.Repeat(`,{}`, MaxReads) + `]}`, "over 10000 reads"},
	} {
		text := "\ufeff" + strings.Replace(line, "[1,1,", "[1.0,1e0,", 1) + "\r\n\r\n" + strings.Replace(line, test.old, test.new, 1)
		if _, err := methods["skillgate"].ReadBatch(strings.NewReader(text), nil); err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%v, want %q", err, test.want)
		}
	}
}

func TestABatchOverTheLimitIsRefused(t *testing.T) {
	mask := slices.Repeat([]int{1}, maxBatchTokens/64)
	_, err := methods["outcome"].ReadBatch(strings.NewReader(strings.Repeat(`{"group": 1, "reward": 1}`+"\n", 65)), func(_ []byte, r *Rollout) error {
		r.LossMask = mask
		return nil
	})
	if err == nil || !strings.HasPrefix(err.Error(), "line 65: the batch has over") {
		t.Error(err)
	}
}

func FuzzReadBatch(f *testing.F) {
	f.Add(line + "\n" + strings.ReplaceAll(line, "oracle", "misleading"))
	f.Fuzz(func(t *testing.T, text string) {
		if batch, err := methods["skillgate"].ReadBatch(strings.NewReader(text), nil); err == nil {
			checkChannels(t, methods["skillgate"], batch)
		}
	})
}
