package train

import (
	"fmt"
	"strings"
	"testing"

	"skillslate/harness/policy/local"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
)

func newEncoder(t testing.TB) *Encoder {
	return &Encoder{Format: Must(local.NewFormat(Open(t, Files(t, map[string]any{"max_position_embeddings": 400}))))(t)}
}

const twoTurns = `{"messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b", "weight": %v},` +
	`{"role": "user", "content": "c"}, {"role": "assistant", "content": "d", "weight": %v}]}`

func TestAReplyOfWeightZeroIsOnlyContext(t *testing.T) {
	targets := func(first, second any) ([]int, error) {
		e := newEncoder(t)
		if err := e.Add(FromFile(strings.NewReader(fmt.Sprintf(twoTurns, first, second)), "file")); err != nil {
			return nil, err
		}
		return e.Examples[0].Chosen[0].Targets, nil
	}
	both, first, second := Must(targets(1, "null"))(t), Must(targets(1, 0))(t), Must(targets(0, 1))(t)
	if len(first) != 2 || fmt.Sprint(both) != fmt.Sprint(append(first, second...)) {
		t.Error(both, first, second)
	}
	for weight, want := range map[float64]string{0: "no assistant message to learn from", 0.5: "file: line 1: message 4 has the weight 0.5"} {
		if _, err := targets(0, weight); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

// Each turn renders all before it, so this one would take hours to encode whole.
func TestALessonOverTheContextIsLeftOutEarly(t *testing.T) {
	long := `{"messages": [{"role": "user"}` + strings.Repeat(`,{"role": "assistant", "content": "b"},{"role": "user"}`, 20_000) + "]}"
	e := newEncoder(t)
	if err := e.Add(FromFile(strings.NewReader(fmt.Sprintf(twoTurns, 1, 1)+"\n"+long), "file")); err != nil || fmt.Sprint(len(e.Examples), e.TooLong) != "1 [file: line 2]" {
		t.Error(err, e.TooLong)
	}
}

func FuzzFromFile(f *testing.F) {
	f.Add(fmt.Sprintf(twoTurns, 0, 1))
	f.Add(`{"messages": [{"role": "user", "content": "a"}], "chosen": "b", "rejected": [{"role": "assistant", "tool_calls": [{"function": {"name": "f"}}]}]}`)
	format := newEncoder(f).Format
	f.Fuzz(func(t *testing.T, text string) {
		for _, pairs := range []bool{false, true} {
			e := &Encoder{Format: format, Pairs: pairs}
			_ = e.Add(FromFile(strings.NewReader(text), "file"))
			for _, example := range e.Examples {
				if len(example.Chosen) == 0 || (len(example.Rejected) > 0) != pairs || example.Chosen[0].Targets[0] < 1 {
					t.Errorf("%+v", example)
				}
			}
		}
	})
}
