package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"skillslate/results/record"
)

// A Memo keeps answers in a journal, so that no question is paid for twice. It is safe for concurrent use.
// A question is any value that JSON encodes, and only its hash is stored.
type Memo[T any] struct {
	mu      sync.Mutex
	answers map[string]T
	journal *journal
}

type memoLine[T any] struct {
	Question string `json:"question"`
	Answer   T      `json:"answer"`
}

// OpenMemo opens or creates a memo. Its user holds the folder's [Lock].
func OpenMemo[T any](path string) (_ *Memo[T], err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	m := &Memo[T]{answers: map[string]T{}}
	if m.journal, err = openJournal(path); err != nil {
		return nil, err
	}
	for line, err := range readJournal(path, deleteLine, plainDecoder[memoLine[T]]) {
		if err != nil {
			return nil, errors.Join(err, m.Close())
		}
		m.answers[line.Question] = line.Answer
	}
	return m, nil
}

// Hash names a value that JSON encodes.
func Hash(value any) string {
	sum := sha256.Sum256([]byte(record.JSON(value)))
	return hex.EncodeToString(sum[:16])
}

// Get returns the stored answer to a question.
func (m *Memo[T]) Get(question any) (answer T, known bool) {
	key := Hash(question)
	m.mu.Lock()
	defer m.mu.Unlock()
	answer, known = m.answers[key]
	return answer, known
}

// Put stores an answer.
func (m *Memo[T]) Put(question any, answer T) error {
	key := Hash(question)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers[key] = answer
	_, err := m.journal.append(memoLine[T]{key, answer})
	return err
}

// Do returns the stored answer to a question, or else asks and stores that.
func (m *Memo[T]) Do(question any, ask func() (T, error)) (T, error) {
	if answer, known := m.Get(question); known {
		return answer, nil
	}
	answer, err := ask()
	if err != nil {
		return answer, err
	}
	return answer, m.Put(question, answer)
}

// Close syncs the file.
func (m *Memo[T]) Close() error { return m.journal.close() }
