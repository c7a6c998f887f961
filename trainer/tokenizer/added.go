package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// An addedToken is cut out of the text whole, before the rest is split into words.
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"`
	LStrip     bool   `json:"lstrip"`
	RStrip     bool   `json:"rstrip"`
	Normalised bool   `json:"normalized"`
	Special    bool   `json:"special"`
}

// An addedSet finds added tokens in text with a trie for each first byte. The zero value is empty.
type addedSet struct{ roots [256]*trieNode }

type trieNode struct {
	next  map[byte]*trieNode
	token *addedToken
}

func (s *addedSet) add(spelling string, token *addedToken) {
	if s.roots[spelling[0]] == nil {
		s.roots[spelling[0]] = &trieNode{next: map[byte]*trieNode{}}
	}
	node := s.roots[spelling[0]]
	for _, b := range []byte(spelling[1:]) {
		if node.next[b] == nil {
			node.next[b] = &trieNode{next: map[byte]*trieNode{}}
		}
		node = node.next[b]
	}
	node.token = token
}

// find returns the longest of the leftmost tokens in text[from:], or a nil token.
func (s *addedSet) find(text string, from int) (start, end int, token *addedToken) {
	for start = from; start < len(text); start++ {
		for node, at := s.roots[text[start]], start+1; node != nil; node, at = node.next[text[at]], at+1 {
			if node.token != nil {
				end, token = at, node.token
			}
			if at == len(text) {
				break
			}
		}
		if token != nil {
			break
		}
	}
	return start, end, token
}

func (s *addedSet) hasSpecial(text string) bool {
	for start, _, token := s.find(text, 0); token != nil; start, _, token = s.find(text, start+1) {
		if token.Special {
			return true
		}
	}
	return false
}

// split reports, in order, the added tokens in text and the non-empty stretches between them.
func (s *addedSet) split(text string, onToken func(int32), onText func(string)) {
	done := 0
	for start, end, token := s.find(text, 0); token != nil; start, end, token = s.find(text, end) {
		if token.SingleWord && touchesWord(text[:start], text[end:]) {
			continue
		}
		before := text[min(done, start):start]
		if token.LStrip {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if before != "" {
			onText(before)
		}
		onToken(token.ID)
		if token.RStrip {
			done = len(text) - len(strings.TrimLeftFunc(text[max(done, end):], unicode.IsSpace))
		} else {
			done = end
		}
	}
	if done < len(text) {
		onText(text[done:])
	}
}

// wordCharacters is \w as Unicode defines it.
var wordCharacters = []*unicode.RangeTable{
	unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control,
}

func touchesWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	return unicode.In(last, wordCharacters...) || unicode.In(first, wordCharacters...)
}
