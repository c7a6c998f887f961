package endpoint

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	mock "skillslate/harness/policy/endpoint/endpointtest"
)

func TestConcurrencyBacksOffOn429(t *testing.T) {
	t.Parallel()
	const capacity, askers, questions = 3, 24, 4
	var active, refused atomic.Int32
	e, _ := connect(t, &mock.Server{Answer: func(mock.Request) mock.Reply {
		defer active.Add(-1)
		if active.Add(1) > capacity {
			refused.Add(1)
			return mock.Refuse(429, "too many at once")
		}
		time.Sleep(10 * time.Millisecond)
		return mock.Say("yes")
	}}, Options{})
	e.guard.off.Store(true)
	var group sync.WaitGroup
	for range askers {
		group.Go(func() {
			for range questions {
				if _, err := e.Ask(t.Context(), Question{User: "well?"}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if limit := e.client.server.throttle.limit; refused.Load() > 0 && (limit == 0 || limit >= askers) {
		t.Errorf("after %d refusals the limit is %d", refused.Load(), limit)
	}
}

func TestLimitIsHalvedOnceAndRisesAgain(t *testing.T) {
	var th throttle
	var tickets []ticket
	for range 8 {
		tickets = append(tickets, th.enter(t.Context()))
	}
	for _, sent := range tickets {
		if limit, crowded := th.refuse(sent); limit != 4 || !crowded {
			t.Fatal(limit, crowded)
		}
	}
	th.waiting = append(th.waiting, make(chan struct{}))
	for range 4 * roundsPerRaise {
		th.accept()
	}
	if th.limit != 5 {
		t.Error(th.limit)
	}
}
