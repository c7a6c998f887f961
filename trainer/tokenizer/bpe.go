package tokenizer

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
)

const (
	maxCachedWords     = 1 << 16
	maxCachedWordBytes = 128
	noToken            = -1
)

type modelSpec struct {
	Type         string           `json:"type"`
	Dropout      float64          `json:"dropout,omitempty"`
	Unknown      string           `json:"unk_token,omitempty"`
	Prefix       string           `json:"continuing_subword_prefix,omitempty"`
	Suffix       string           `json:"end_of_word_suffix,omitempty"`
	FuseUnknown  bool             `json:"fuse_unk"`
	ByteFallback bool             `json:"byte_fallback"`
	IgnoreMerges bool             `json:"ignore_merges"`
	Vocab        map[string]int32 `json:"vocab"`
	Merges       []any            `json:"merges"` // each "a b" or ["a", "b"]
}

// bpe turns a word into ids.
type bpe struct {
	vocab                                map[string]int32
	merges                               mergeTable
	byteTokens                           map[byte]int32
	unknown                              int32
	byteLevel, fuseUnknown, ignoreMerges bool

	mu    sync.RWMutex
	cache map[string][]int32
}

// newBPE builds a model that never makes a special token out of ordinary characters, so that quoting holds. It takes
// over the spec's vocabulary.
func newBPE(spec *modelSpec, byteLevel bool, special map[int32]bool) (*bpe, error) {
	switch {
	case spec.Dropout != 0:
		return nil, errors.New("the model's dropout is not supported")
	case spec.Prefix != "" || spec.Suffix != "":
		return nil, errors.New("the model's continuing_subword_prefix and end_of_word_suffix are not supported")
	}
	m := &bpe{
		vocab: spec.Vocab, merges: make(mergeTable, len(spec.Merges)), byteTokens: map[byte]int32{}, unknown: noToken,
		byteLevel: byteLevel, fuseUnknown: spec.FuseUnknown, ignoreMerges: spec.IgnoreMerges, cache: map[string][]int32{},
	}
	if spec.Unknown != "" {
		var ok bool
		if m.unknown, ok = m.vocab[spec.Unknown]; !ok {
			return nil, fmt.Errorf("unk_token %q is not in the vocabulary", spec.Unknown)
		}
	}
	for b := range 256 {
		if id, ok := m.vocab[byteToken(byte(b))]; ok && spec.ByteFallback {
			m.byteTokens[byte(b)] = id
		}
	}
	for rank, entry := range spec.Merges {
		left, right := mergeParts(entry)
		leftID, hasLeft := m.vocab[left]
		rightID, hasRight := m.vocab[right]
		id, hasJoined := m.vocab[left+right]
		if !hasLeft || !hasRight || !hasJoined {
			return nil, fmt.Errorf("merge %d, %q, does not join two tokens of the vocabulary into a third", rank+1, entry)
		}
		if !special[id] {
			m.merges[pair{leftID, rightID}] = merge{int32(rank), id}
		}
	}
	maps.DeleteFunc(m.vocab, func(_ string, id int32) bool { return special[id] })
	return m, nil
}

func mergeParts(entry any) (left, right string) {
	switch entry := entry.(type) {
	case string:
		left, right, _ = strings.Cut(entry, " ")
	case []any:
		if len(entry) == 2 {
			left, _ = entry[0].(string)
			right, _ = entry[1].(string)
		}
	}
	return left, right
}

func (m *bpe) appendWord(ids []int32, word string) []int32 {
	if len(word) > maxCachedWordBytes {
		return append(ids, m.encode(word)...)
	}
	m.mu.RLock()
	encoded, ok := m.cache[word]
	m.mu.RUnlock()
	if !ok {
		encoded = m.encode(word)
		m.mu.Lock()
		if len(m.cache) >= maxCachedWords {
			clear(m.cache)
		}
		m.cache[strings.Clone(word)] = encoded // A slice of the text would keep all of it alive.
		m.mu.Unlock()
	}
	return append(ids, encoded...)
}

func (m *bpe) encode(word string) []int32 {
	if m.byteLevel {
		word = toAlphabet(word)
	}
	if id, ok := m.vocab[word]; ok && m.ignoreMerges {
		return []int32{id}
	}
	return m.merges.apply(m.spell(word))
}

// spell gives each character its token, or else its bytes' tokens, or else the unknown token if there is one.
func (m *bpe) spell(word string) []int32 {
	ids := make([]int32, 0, len(word))
	for char := range strings.SplitSeq(word, "") {
		if id, ok := m.vocab[char]; ok {
			ids = append(ids, id)
		} else if extended, ok := m.appendBytes(ids, char); ok {
			ids = extended
		} else if fused := m.fuseUnknown && len(ids) > 0 && ids[len(ids)-1] == m.unknown; m.unknown != noToken && !fused {
			ids = append(ids, m.unknown)
		}
	}
	return ids
}

func (m *bpe) appendBytes(ids []int32, char string) ([]int32, bool) {
	for _, b := range []byte(char) {
		id, ok := m.byteTokens[b]
		if !ok {
			return nil, false
		}
		ids = append(ids, id)
	}
	return ids, true
}
