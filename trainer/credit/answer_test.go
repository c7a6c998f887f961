package credit

import (
	"strings"
	"testing"
)

const answer = `{"task_advantage": 0.5, "task_weight": [1,0,0], "selector_weight": [0,2,0], "selector_advantage": [0,-1,0]}`

var asked = []Rollout{{Reward: new(1.0), LossMask: []int{1, 1, 0}}, {Reward: new(0.0), LossMask: []int{1, 1, 0}}}

func TestBadAnswersAreNamed(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{`[1,0,0]`, `[1,0]`, "task_weight has 2 numbers"}, {`[0,-1,0]`, `[0,0,0,0]`, "selector_advantage has 4"}, {`"selector_weight"`, `"x"`, "selector_weight has 0"},
		{`0.5`, `NaN`, "NaN is not a finite"}, {`-1`, `-Infinity`, "-Infinity is not a finite"}, {`-1`, `null`, "null is not a finite"},
		{`-1`, `1e999`, "1e999 is not a finite"}, {`0.5`, `null`, "not a finite"}, {`0.5`, `"1"`, "not a finite"},
		{`[1,0,0]`, `[1,1,0]`, "token 1 is in both channels"}, {`[1,0,0]`, `[-1,0,0]`, "negative"}, {`[1,0,0]`, `[1,0,1]`, "not generated"},
		{`{`, `debug {`, "invalid character"},
	} {
		text := "\ufeff" + answer + "\r\n\r\n" + strings.Replace(answer, test.old, test.new, 1)
		if _, err := readCredits(strings.NewReader(text), asked); err == nil || !strings.HasPrefix(err.Error(), "line 3 ") || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%v, want %q", err, test.want)
		}
	}
	if _, err := readCredits(strings.NewReader(strings.Repeat(answer+"\n", 3)), asked); err == nil || !strings.Contains(err.Error(), "line 3 of its output: the batch has only 2") {
		t.Error(err)
	}
}

func FuzzReadCredits(f *testing.F) {
	f.Add(answer + "\n" + answer)
	f.Fuzz(func(t *testing.T, text string) {
		credits, _ := readCredits(strings.NewReader(text), asked)
		for _, c := range credits {
			if len(c.SelectorAdvantage) != 3 || c.TaskWeight[0]*c.SelectorWeight[0] != 0 || c.TaskWeight[2]+c.SelectorWeight[2] != 0 {
				t.Errorf("%+v", c)
			}
		}
	})
}
