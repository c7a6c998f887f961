package sampler

import (
	"reflect"
	"testing"

	"skillslate/kernels"
	"skillslate/trainer/model"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
)

// A stutterer mostly repeats itself. It counts its passes, and its picks that are not the one repeated.
type stutterer struct {
	kernels.Device
	passes, breaks int
}

func (s *stutterer) Sample(logits kernels.Tensor, draws []kernels.Draw) ([]kernels.Pick, error) {
	picks, err := s.Device.Sample(logits, draws)
	for i := range picks {
		if draws[i].Luck < 0.96 {
			picks[i].Token = 7 // its log-probability still depends on all that came before
		} else {
			s.breaks++
		}
	}
	s.passes++
	return picks, err
}

func TestALoopTakesFewPassesAndChangesNothing(t *testing.T) {
	device := &stutterer{Device: CPU(t)}
	m, request := Random(t, device, Files(t, nil), model.Options{}), Request{Prompt: count(5), MaxTokens: 150, Draw: kernels.Draw{Temperature: 1}}
	plain, guessing := New(m), New(m)
	defer plain.Reset()
	defer guessing.Reset()
	plain.makeCache()
	plain.rows = 1 // which leaves no room for a guess
	want := converse(t, plain, request, 0)
	passes, breaks := device.passes, device.breaks
	if got := converse(t, guessing, request, 0); !reflect.DeepEqual(got, want) || breaks == 0 || device.passes-passes > passes*2/3 {
		t.Errorf("in %d passes and not %d, with %d breaks:\ngot  %v\nwant %v", device.passes-passes, passes, breaks, got, want)
	}
}
