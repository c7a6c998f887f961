package docker

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowFailureIsTriedTwiceAndThenLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var builds memo[string, int]
		tries, broken := 0, errors.New("broken")
		build := func() (int, error) {
			time.Sleep(time.Minute)
			if tries++; tries <= 2 {
				return 0, broken
			}
			return tries, nil
		}
		for range 5 {
			if _, err := builds.get(t.Context(), "task", build); !errors.Is(err, broken) {
				t.Fatalf("got %v after %d tries", err, tries)
			}
		}
		time.Sleep(10 * time.Minute)
		for range 2 {
			if got, err := builds.get(t.Context(), "task", build); got != 3 || err != nil {
				t.Errorf("got %d, %v", got, err)
			}
		}
	})
}
