// Package tokenizer reads, runs and trains BPE tokenizers in Hugging Face's tokenizer.json format, both byte-level
// and SentencePiece-style. It gives the same ids as the tokenizers library.
package tokenizer

import (
	"strings"
	"time"
	"unicode/utf8"
)

// quoteMark is a noncharacter, which Unicode reserves for use inside a program.
const quoteMark = "\uFDD0"

// A Tokenizer turns text into token ids. It is safe for concurrent use.
type Tokenizer struct {
	verbatim   addedSet // found in the text as it is given
	normalised addedSet // found in the text after normalisation
	special    addedSet
	normalise  rewrite
	split      splitter
	model      *bpe
	ids        map[string]int32
	texts      []string
}

// Encode returns the ids of text, with no token added before or after it. It drops U+FDD0, the mark of Quote.
// It fails only if the tokenizer's own pattern passes its limits.
func (t *Tokenizer) Encode(text string) ([]int32, error) { return t.encode(text, true) }

// Continue is Encode for text that follows a special token, and so is not the start of the input.
func (t *Tokenizer) Continue(text string) ([]int32, error) { return t.encode(text, false) }

func (t *Tokenizer) encode(text string, atStart bool) ([]int32, error) {
	ids := make([]int32, 0, len(text)/3)
	err := t.scan(text, atStart,
		func(id int32) { ids = append(ids, id) },
		func(word string) { ids = t.model.appendWord(ids, word) })
	return ids, err
}

// scan reports, in order, the added tokens and the words of text.
func (t *Tokenizer) scan(text string, atStart bool, onToken func(int32), onWord func(string)) error {
	s := &splitting{atStart: atStart, deadline: time.Now().Add(maxSplitTime)}
	onAdded := func(id int32) {
		onToken(id)
		s.atStart = false
	}
	onPlain := func(plain string) {
		if plain = strings.ReplaceAll(plain, quoteMark, ""); plain != "" {
			t.split(s, plain, onWord)
		}
	}
	t.verbatim.split(text, onAdded, func(rest string) { t.normalised.split(t.normalise(rest), onAdded, onPlain) })
	return s.err
}

// Text returns the bytes that a token stands for, which may be part of a character. It returns "" for an id outside
// the vocabulary, since models pad theirs.
func (t *Tokenizer) Text(id int32) string {
	if id < 0 || int(id) >= len(t.texts) {
		return ""
	}
	return t.texts[id]
}

// ID returns the id of a token as tokenizer.json spells it.
func (t *Tokenizer) ID(token string) (int32, bool) {
	id, ok := t.ids[token]
	return id, ok
}

// Size returns one more than the highest id.
func (t *Tokenizer) Size() int { return len(t.texts) }

// Quote marks the special tokens spelled in text, so that Encode takes them as ordinary characters and they cannot end
// a turn or forge a role. The marks survive a chat template. Text that spells no special token comes back unchanged.
func (t *Tokenizer) Quote(text string) string {
	text = t.special.mark(text)
	if t.normalised.hasSpecial(t.normalise(text)) {
		// Normalisation made a special token from other characters, and does not say from which.
		return strings.Join(strings.Split(text, ""), quoteMark)
	}
	return text
}

// mark puts quoteMark after the first character of each of the set's tokens in text, overlapping ones included.
func (s *addedSet) mark(text string) string {
	var marked strings.Builder
	done := 0
	for start, _, token := s.find(text, 0); token != nil; start, _, token = s.find(text, done) {
		_, width := utf8.DecodeRuneInString(text[start:])
		marked.WriteString(text[done:start+width] + quoteMark)
		done = start + width
	}
	if done == 0 {
		return text
	}
	return marked.String() + text[done:]
}
