package evolve

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"skillslate/results/record"
	"skillslate/results/store"
)

// A Session is a run's folder, and the calls that it has made. Its run.json names the models, so their settings are no part of a call's key.
type Session struct {
	Options
	Folder *store.Evolution

	outcomes *store.Memo[Outcome]
	replies  *store.Memo[Reply]

	mu            sync.Mutex
	counted       map[any]bool
	calls, tokens int
	made          int // of the calls, those that were not stored already
	logged        time.Time
}

// Begin starts a run in dir, or resumes the very same run there.
func Begin(dir string, run *record.Run, options Options) (_ *Session, err error) {
	s := &Session{Options: options, counted: map[any]bool{}, logged: time.Now()}
	if s.Folder, err = store.BeginEvolution(dir, run); err != nil {
		return nil, err
	}
	if s.outcomes, err = store.OpenMemo[Outcome](filepath.Join(dir, store.OutcomesFile)); err != nil {
		return nil, errors.Join(err, s.Folder.Close())
	}
	if s.replies, err = store.OpenMemo[Reply](filepath.Join(dir, store.RepliesFile)); err != nil {
		return nil, errors.Join(err, s.outcomes.Close(), s.Folder.Close())
	}
	return s, nil
}

// Close syncs the files and frees the folder.
func (s *Session) Close() error {
	return errors.Join(s.outcomes.Close(), s.replies.Close(), s.Folder.Close())
}

// Finish stores the evolved file and the result, with the count of all the calls.
func (s *Session) Finish(file string, result record.Evolved) error {
	result.Calls, result.Tokens = s.Spent()
	return s.Folder.Finish(file, result)
}

// Spent returns the run's calls so far, and their tokens.
func (s *Session) Spent() (calls, tokens int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls, s.tokens
}

// count adds a call the first time that the run needs it, stored or not, so that a resumed run spends its budget as one in one go does.
func (s *Session) count(key any, tokens int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.counted[key] {
		s.counted[key], s.calls, s.tokens = true, s.calls+1, s.tokens+tokens
	}
}

const logInterval = 30 * time.Second

func (s *Session) noteProgress() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.made++; time.Since(s.logged) >= logInterval {
		s.logged = time.Now()
		s.Logf("calls made: %d", s.made)
	}
}

// Ask returns the reply that is stored under a name, or else asks and stores that. It is safe for concurrent use.
// A question that overflows the model's context is built again with fewer characters of each item.
func (s *Session) Ask(ctx context.Context, model Model, name string, chars int, build func(chars int) Question) (Reply, error) {
	reply, err := s.replies.Do(name, func() (Reply, error) {
		defer s.noteProgress()
		return Fit(chars, func(chars int) (Reply, error) { return model(ctx, build(chars)) })
	})
	if err == nil {
		s.count(name, reply.Tokens)
	}
	return reply, err
}

// Answered reports whether a reply is stored under a name, so that [Session.Ask] would cost nothing.
func (s *Session) Answered(name string) bool {
	_, known := s.replies.Get(name)
	return known
}

type outcomeKey struct {
	Text, Item string
	Round      int
}

// Evaluate returns a job's outcomes in the order of its items. The evaluator gets only those that are not stored.
func (s *Session) Evaluate(ctx context.Context, evaluator Evaluator, job Job) ([]Outcome, error) {
	hash, pending := store.Hash(job.Text), Job{Text: job.Text, Round: job.Round}
	key := func(item string) outcomeKey { return outcomeKey{hash, item, job.Round} }
	for _, item := range job.Items {
		if _, known := s.outcomes.Get(key(item.ID)); !known {
			pending.Items = append(pending.Items, item)
		}
	}
	if len(pending.Items) > 0 {
		if err := evaluator.Evaluate(ctx, pending, func(o Outcome) error {
			defer s.noteProgress()
			return s.outcomes.Put(key(o.Item), o)
		}); err != nil {
			return nil, err
		}
	}
	outcomes := make([]Outcome, len(job.Items))
	for i, item := range job.Items {
		var known bool
		if outcomes[i], known = s.outcomes.Get(key(item.ID)); !known {
			return nil, errors.Join(context.Cause(ctx), fmt.Errorf("%s was not scored", item.ID))
		}
		s.count(key(item.ID), outcomes[i].Tokens)
	}
	return outcomes, nil
}
