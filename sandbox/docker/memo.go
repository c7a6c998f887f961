package docker

import (
	"context"
	"sync"
	"time"
)

// A memo keeps what has been made for each key. A failure that repeats is kept too, for ten times as long as it took,
// so that a slow build which cannot succeed is not made again for every trial.
type memo[K comparable, V any] struct{ entries sync.Map }

type memoEntry[V any] struct {
	turn    chan struct{}
	value   *V
	failure error
	retryAt time.Time
}

func (m *memo[K, V]) get(ctx context.Context, key K, produce func() (V, error)) (value V, err error) {
	stored, _ := m.entries.LoadOrStore(key, &memoEntry[V]{turn: make(chan struct{}, 1)})
	entry := stored.(*memoEntry[V])
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	start := time.Now()
	if entry.value != nil {
		return *entry.value, nil
	} else if start.Before(entry.retryAt) {
		return value, entry.failure
	}
	if value, err = produce(); err == nil {
		entry.value = &value
	} else if ctx.Err() == nil {
		if entry.failure != nil {
			entry.retryAt = time.Now().Add(10 * time.Since(start))
		}
		entry.failure = err
	}
	return value, err
}
