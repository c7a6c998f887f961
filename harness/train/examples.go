package train

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"slices"

	parallel "github.com/sourcegraph/conc/iter"

	"skillslate/harness/policy"
	"skillslate/harness/policy/local"
	"skillslate/results/record"
	"skillslate/trainer"
	"skillslate/trainer/model"
)

// A Lesson is a conversation whose assistant messages are to be learnt or, if it has Chosen and Rejected, the prompt of a preference.
type Lesson struct {
	Origin           string // names it in an error
	Messages         []record.Message
	Tools            []policy.Tool
	Chosen, Rejected []record.Message
	Unlearnt         []int // the positions of messages that are only context, in rising order
}

// learnt leaves out the replies that are only context. It is given one for each of the last assistant messages.
func (l *Lesson) learnt(replies []record.Sampled) []record.Sampled {
	next := len(replies) - 1
	for i := len(l.Messages) - 1; i >= 0 && next >= 0; i-- {
		if l.Messages[i].Role != record.Assistant {
			continue
		}
		if _, found := slices.BinarySearch(l.Unlearnt, i); found {
			replies = slices.Delete(replies, next, next+1)
		}
		next--
	}
	return replies
}

// Lessons yields an error last, if it meets one.
type Lessons = iter.Seq2[Lesson, error]

// maxExampleTokens bounds the examples of one run, which are held in memory.
const maxExampleTokens = 1 << 30

// An Encoder turns lessons into examples for one model.
type Encoder struct {
	Format *local.Format
	Pairs  bool // each lesson must be a preference; otherwise its chosen reply, if it has one, is imitated

	Examples []trainer.Example
	TooLong  []string // the origins of lessons that were left out
	Longest  int      // of the examples, in tokens
	tokens   int
}

// Add encodes lessons on all cores, and keeps their order.
func (e *Encoder) Add(lessons Lessons) error {
	var waiting []Lesson
	for lesson, err := range lessons {
		if err != nil {
			return err
		}
		if waiting = append(waiting, lesson); len(waiting) == 256 {
			if err := e.addAll(waiting); err != nil {
				return err
			}
			waiting = waiting[:0]
		}
	}
	return e.addAll(waiting)
}

func (e *Encoder) addAll(lessons []Lesson) error {
	type encoded struct {
		trainer.Example
		err error
	}
	for i, result := range parallel.Map(lessons, func(l *Lesson) encoded {
		example, err := e.encode(l)
		return encoded{example, err}
	}) {
		if errors.Is(result.err, policy.ErrOverflow) {
			e.TooLong = append(e.TooLong, lessons[i].Origin)
			continue
		} else if result.err != nil {
			return fmt.Errorf("%s: %w", lessons[i].Origin, result.err)
		}
		for _, s := range slices.Concat(result.Chosen, result.Rejected) {
			e.tokens, e.Longest = e.tokens+len(s.Tokens), max(e.Longest, len(s.Tokens))
		}
		if e.Examples = append(e.Examples, result.Example); e.tokens > maxExampleTokens {
			return fmt.Errorf("%s: the examples have over %d tokens in all", lessons[i].Origin, maxExampleTokens)
		}
	}
	return nil
}

func (e *Encoder) encode(l *Lesson) (example trainer.Example, err error) {
	from := 0
	if l.Chosen != nil {
		from = len(l.Messages)
	}
	with := func(reply []record.Message) ([]model.Sequence, error) {
		replies, err := e.Format.Replies(slices.Concat(l.Messages, reply), l.Tools, from)
		if replies = l.learnt(replies); err == nil && len(replies) == 0 {
			err = errors.New("it has no assistant message to learn from")
		}
		return trainer.Sequences(replies), err
	}
	if e.Pairs && (l.Chosen == nil || l.Rejected == nil) {
		return example, errors.New("a preference needs chosen and rejected")
	}
	var rejectedErr error
	if example.Chosen, err = with(l.Chosen); e.Pairs {
		example.Rejected, rejectedErr = with(l.Rejected)
	}
	return example, cmp.Or(err, rejectedErr)
}

// Digest is a hash of the examples.
func (e *Encoder) Digest() string {
	hash, raw := sha256.New(), []byte(nil)
	for _, example := range e.Examples {
		for _, s := range slices.Concat(example.Chosen, example.Rejected) {
			raw, _ = binary.Append(raw[:0], binary.LittleEndian, s.Tokens) // the type is one that it takes
			hash.Write(binary.AppendUvarint(raw, uint64(len(s.Targets))))
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
