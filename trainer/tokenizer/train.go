package tokenizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Recipe describes a byte-level BPE tokenizer. Its ids are the 256 bytes, the learnt tokens, Special, then Added.
type Recipe struct {
	Size    int      // tokens in all; the result has fewer if the texts run out of pairs to merge
	Pattern string   // a regular expression that splits text into words, which no learnt token crosses
	Special []string // control tokens
	Added   []string // ordinary tokens that are kept whole, and may hold spaces and newlines
}

// Train learns a tokenizer from texts and returns its tokenizer.json, which does not depend on the texts' order.
func Train(texts iter.Seq[string], r Recipe) ([]byte, error) {
	whole := slices.Concat(r.Special, r.Added)
	if err := r.check(whole); err != nil {
		return nil, err
	}
	// A tokenizer with nothing learnt splits the texts just as the trained one will.
	l := newLearner(whole)
	data, err := r.file(l)
	if err != nil {
		return nil, err
	}
	blank, err := parse(data)
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for text := range texts {
		if err := blank.scan(text, true, func(int32) {}, func(word string) { counts[strings.Clone(word)]++ }); err != nil {
			return nil, err
		}
	}
	l.learn(counts, r.Size-len(whole))
	return r.file(l)
}

func (r Recipe) check(whole []string) error {
	if least := len(alphabet) + len(whole); r.Size < least || r.Size > maxID {
		return fmt.Errorf("a vocabulary of %d tokens is outside %d to %d", r.Size, least, maxID)
	}
	if r.Pattern == "" {
		return errors.New("the recipe has no pattern")
	}
	seen := newLearner(nil).ids
	for _, token := range whole {
		if _, repeated := seen[token]; repeated || !utf8.ValidString(token) {
			return fmt.Errorf("token %q is repeated, spells a single byte's token or is not UTF-8", token)
		}
		seen[token] = noToken
	}
	return nil
}

func (r Recipe) file(l *learner) ([]byte, error) {
	type object = map[string]any
	added := []addedToken{}
	for i, content := range slices.Concat(r.Special, r.Added) {
		added = append(added, addedToken{ID: int32(len(l.tokens) + i), Content: content, Special: i < len(r.Special)})
	}
	split := object{"type": "Split", "pattern": object{"Regex": r.Pattern}, "behavior": "Isolated", "invert": false} //nolint:misspell // the format's spelling
	byteLevel := object{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": false}
	return json.Marshal(object{
		"version":        "1.0",
		"added_tokens":   added,
		"normalizer":     nil,
		"pre_tokenizer":  object{"type": "Sequence", "pretokenizers": []object{split, byteLevel}},
		"post_processor": nil,
		"decoder":        byteLevel,
		"model":          modelSpec{Type: "BPE", Vocab: l.ids, Merges: l.merges},
	})
}

// A learner merges the commonest pair of neighbouring tokens, again and again.
type learner struct {
	tokens   []string
	ids      map[string]int32
	merges   []any
	reserved []string // spellings that no learnt token may take
	pairs    map[pair]*occurrences
	changed  map[pair]bool // pairs whose counts are not yet in the queue
}

type word struct {
	ids   []int32
	count int
}

type occurrences struct {
	count int
	words []*word // may include words that no longer hold the pair
}

type rankedPair struct {
	pair
	count int
}

func newLearner(reserved []string) *learner {
	l := &learner{
		ids: map[string]int32{}, merges: []any{}, reserved: reserved,
		pairs: map[pair]*occurrences{}, changed: map[pair]bool{},
	}
	for _, letter := range alphabet {
		l.intern(string(letter))
	}
	return l
}

func (l *learner) intern(token string) int32 {
	if _, known := l.ids[token]; !known {
		l.ids[token] = int32(len(l.tokens))
		l.tokens = append(l.tokens, token)
	}
	return l.ids[token]
}

func (l *learner) learn(counts map[string]int, size int) {
	for text, count := range counts {
		w := &word{make([]int32, len(text)), count}
		for i := range len(text) {
			if w.ids[i] = int32(text[i]); i > 0 {
				l.tally(pair{w.ids[i-1], w.ids[i]}, w, 1)
			}
		}
	}
	best := queue[rankedPair]{before: func(a, b rankedPair) bool {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.left, b.left), cmp.Compare(a.right, b.right)) < 0
	}}
	for len(l.tokens) < size {
		for p := range l.changed {
			if count := l.pairs[p].count; count > 0 {
				best.add(rankedPair{p, count})
			}
		}
		clear(l.changed)
		if best.Len() == 0 {
			return
		}
		if top := best.take(); top.count == l.pairs[top.pair].count {
			l.merge(top.pair)
		}
	}
}

func (l *learner) merge(p pair) {
	left, right := l.tokens[p.left], l.tokens[p.right]
	if slices.Contains(l.reserved, left+right) {
		return
	}
	l.merges = append(l.merges, []string{left, right})
	id := l.intern(left + right)
	for _, w := range l.pairs[p].words {
		l.mergeIn(w, p, id)
	}
	l.pairs[p].words = nil
}

func (l *learner) mergeIn(w *word, p pair, id int32) {
	merged := w.ids[:0]
	for i := 0; i < len(w.ids); i++ {
		if i+1 == len(w.ids) || (pair{w.ids[i], w.ids[i+1]}) != p {
			merged = append(merged, w.ids[i])
			continue
		}
		l.tally(p, w, -1)
		if len(merged) > 0 {
			l.tally(pair{merged[len(merged)-1], p.left}, w, -1)
			l.tally(pair{merged[len(merged)-1], id}, w, 1)
		}
		if i++; i+1 < len(w.ids) {
			l.tally(pair{p.right, w.ids[i+1]}, w, -1)
			l.tally(pair{id, w.ids[i+1]}, w, 1)
		}
		merged = append(merged, id)
	}
	w.ids = merged
}

// tally counts one more (sign 1) or one fewer (sign -1) occurrence of p in w.
func (l *learner) tally(p pair, w *word, sign int) {
	o := l.pairs[p]
	if o == nil {
		o = &occurrences{}
		l.pairs[p] = o
	}
	o.count += sign * w.count
	if sign > 0 && (len(o.words) == 0 || o.words[len(o.words)-1] != w) {
		o.words = append(o.words, w)
	}
	l.changed[p] = true
}
