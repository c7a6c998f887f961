package tokenizer

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"
)

const qwenPattern = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`

var (
	corpus = []string{"the cat sat on the mat\n\n", "aaaaaaaa        banana", "naïve café <|end|> the end"}
	recipe = Recipe{Size: 290, Pattern: qwenPattern, Special: []string{"<|end|>", "|>>"}, Added: []string{"\n- name: "}}
)

func loadData(t testing.TB, data []byte) *Tokenizer {
	t.Helper()
	loaded, err := Load(fstest.MapFS{fileName: {Data: data}})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func trained(t testing.TB) *Tokenizer {
	t.Helper()
	data, err := Train(slices.Values(corpus), recipe)
	if err != nil {
		t.Fatal(err)
	}
	return loadData(t, data)
}

func must(ids []int32, err error) []int32 {
	if err != nil {
		panic(err)
	}
	return ids
}

func (t *Tokenizer) mustEncode(text string) []int32   { return must(t.Encode(text)) }
func (t *Tokenizer) mustContinue(text string) []int32 { return must(t.Continue(text)) }

func pieces(t *Tokenizer, ids []int32) []string {
	var texts []string
	for _, id := range ids {
		texts = append(texts, t.Text(id))
	}
	return texts
}

// sentencePiece returns a small SentencePiece-style file, with the fields of a JSON object's body replacing its own.
func sentencePiece(fields string) []byte {
	var file map[string]json.RawMessage
	const base = `{
		"added_tokens": [{"id": 1, "content": "<s>", "special": true}],
		"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": false},
		"decoder": {"type": "Sequence", "decoders": [
			{"type": "Replace", "pattern": {"String": "▁"}, "content": " "}, {"type": "ByteFallback"}]},
		"model": {"type": "BPE", "unk_token": "?", "fuse_unk": true, "byte_fallback": true,
			"vocab": {"?": 0, "<s>": 1, "▁": 2, "a": 3, "▁a": 4, "aa": 5, "<0xC3>": 6, "<0xA9>": 7, "<": 8, "s": 9, ">": 10, "<s": 11},
			"merges": ["a a", ["▁", "a"], "< s", "<s >"]}}`
	if err := errors.Join(json.Unmarshal([]byte(base), &file), json.Unmarshal([]byte("{"+fields+"}"), &file)); err != nil {
		panic(err)
	}
	data, _ := json.Marshal(file)
	return data
}

func TestEncode(t *testing.T) {
	const prependFirst = `"pre_tokenizer": null, "normalizer": {"type": "Sequence", "normalizers": [
		{"type": "Prepend", "prepend": "▁"}, {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]}`
	flagged := func(flag string) string {
		return `"added_tokens": [{"id": 12, "content": "b", "` + flag + `": true}]`
	}
	for _, c := range []struct{ fields, text, want string }{
		{"", "a aaa", " a| |aa|a"},
		{"", "a<s>a", " a|<s>|a"},
		{"", "éxyz", " |\xc3|\xa9|?"},
		{prependFirst, "a<s>a", " a|<s>| a"},
		{flagged("lstrip"), "a  b a", " a|b| a"},
		{flagged("rstrip"), "a b  a", " a| |b|a"},
		{flagged("single_word"), "ab b", " a|?| |b"},
		{prependFirst + "," + flagged("normalized"), "ab b", " a|?|b"},
	} {
		tok := loadData(t, append([]byte("\ufeff"), sentencePiece(c.fields)...))
		if got := strings.Join(pieces(tok, tok.mustEncode(c.text)), "|"); got != c.want {
			t.Errorf("%q with %s: got %q, want %q", c.text, c.fields, got, c.want)
		}
	}
}

func TestContinueAddsNoSpace(t *testing.T) {
	if got := loadData(t, sentencePiece("")).mustContinue("a"); !slices.Equal(got, []int32{3}) {
		t.Errorf("got %v", got)
	}
}

func TestQuoteOutlastsMergesAndNormalisers(t *testing.T) {
	const disguise = `"added_tokens": [{"id": 1, "content": "<s>", "special": true, "normalized": true}],
		"normalizer": {"type": "Replace", "pattern": {"String": "S"}, "content": "s"}`
	for fields, text := range map[string]string{"": "<s>", disguise: "<S>"} {
		tok := loadData(t, sentencePiece(fields))
		if plain, quoted := tok.mustContinue(text), tok.mustContinue(tok.Quote(text)); plain[0] != 1 || !slices.Equal(quoted, []int32{11, 10}) {
			t.Errorf("%q: got %v, and %v when quoted", text, plain, quoted)
		}
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	repeated := func(step string, times int) string {
		return `"normalizer": {"type": "Sequence", "normalizers": [` + strings.Repeat(step+",", times-1) + step + `]}`
	}
	for fields, want := range map[string]string{
		repeated(`{"type": "NFC"}`, maxSteps+1):                                          "over 16 steps",
		repeated(`{"type": "Replace", "pattern": {"String": "a"}, "content": "aaa"}`, 4): "64 times as long",

		`"model": {"type": "Unigram", "vocab": [["a", 0]]}`:         "Unigram",
		`"model": {"vocab": {"a": -1}}`:                             "id -1",
		`"model": {"vocab": {"a": 0, "<s>": 1}, "dropout": 0.1}`:    "dropout",
		`"model": {"vocab": {"a": 0, "<s>": 1}, "merges": ["a a"]}`: "merge 1",
		`"normalizer": {"type": "Lowercase"}`:                       "Lowercase",
		`"pre_tokenizer": {"type": "Whitespace"}`:                   "Whitespace",
		`"pre_tokenizer": {"type": "Split", "behavior": "Removed"}`: "Removed", //nolint:misspell // the format's spelling
		`"decoder": {"type": "WordPiece"}`:                          "WordPiece",
		`"added_tokens": [{"id": 99, "content": "b"}]`:              "id 99",
	} {
		_, err := Load(fstest.MapFS{fileName: {Data: sentencePiece(fields)}})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), fileName) {
			t.Errorf("%s: got %v, want %q", fields, err, want)
		}
	}
}

func TestTrain(t *testing.T) {
	tok := trained(t)
	want := []string{"the", " cat", "\n- name: ", "<|end|>"}
	if got := pieces(tok, tok.mustEncode(strings.Join(want, ""))); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if id, _ := tok.ID("<|end|>"); tok.Size() != recipe.Size || id != 287 || tok.Text(290)+tok.Text(-1) != "" {
		t.Errorf("size %d, <|end|> at %d", tok.Size(), id)
	}
	reversed := slices.Clone(corpus)
	slices.Reverse(reversed)
	first, _ := Train(slices.Values(corpus), recipe)
	if second, _ := Train(slices.Values(reversed), recipe); !slices.Equal(first, second) {
		t.Error("the order of the texts changed the result")
	}
	for _, bad := range []Recipe{
		{Size: 255, Pattern: "."}, {Size: 300}, {Size: 300, Pattern: "("},
		{Size: 300, Pattern: ".", Added: []string{"ab", "ab"}}, {Size: 300, Pattern: ".", Added: []string{""}},
	} {
		if _, err := Train(slices.Values(corpus), bad); err == nil {
			t.Errorf("%+v was accepted", bad)
		}
	}
}

func TestQuotedBytesComeBackAsOrdinaryTokens(t *testing.T) {
	tok := trained(t)
	part := rapid.SampledFrom([]string{"<|end|>", "<|", "end", "|>", ">", " ", "\n", "a", "é", "\xff", "\xc3", "\n- name: "})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(part).Draw(t, "parts"), "")
		isSpecial := func(piece string) bool { return slices.Contains(recipe.Special, piece) }
		if got := pieces(tok, tok.mustEncode(tok.Quote(text))); strings.Join(got, "") != text || slices.ContainsFunc(got, isSpecial) {
			t.Fatalf("got %q", got)
		}
		if spelled := slices.ContainsFunc(pieces(tok, tok.mustEncode(text)), isSpecial); spelled == (tok.Quote(text) == text) {
			t.Fatalf("quoted as %q", tok.Quote(text))
		}
	})
}

func TestLongRunsAtOnce(t *testing.T) {
	tok := trained(t)
	var group sync.WaitGroup
	for _, unit := range []string{"a", " ", "\n", "<|", "the "} {
		group.Go(func() {
			text := strings.Repeat(unit, 1<<18/len(unit))
			if strings.Join(pieces(tok, tok.mustEncode(text)), "") != text {
				t.Errorf("a run of %q did not come back", unit)
			}
		})
	}
	group.Wait()
}

func TestNFCKeepsLongRunsOfMarks(t *testing.T) {
	marks := strings.Repeat("\u0301", 40)
	if got, want := nfc("e"+marks+"\u0323"), "\u1eb9"+marks; got != want {
		t.Errorf("got %+q", got)
	}
}

func hurry(t testing.TB) {
	usual := maxSplitTime
	maxSplitTime = 50 * time.Millisecond
	t.Cleanup(func() { maxSplitTime = usual })
}

func splitBy(pattern string) []byte {
	return sentencePiece(`"pre_tokenizer": {"type": "Split", "behavior": "Isolated", "pattern": {"Regex": "` + pattern + `"}}`) //nolint:misspell // the format's spelling
}

func TestAPatternThatRunsAwayIsAnError(t *testing.T) {
	hurry(t)
	for pattern, length := range map[string]int{`(a|aa)+b`: 80, `a(?!(a|b)*(a|c)*b)`: 500, `(a?){2000000000}`: 2} {
		if _, err := loadData(t, splitBy(pattern)).Encode(strings.Repeat("a", length) + "?b"); err == nil || !strings.Contains(err.Error(), pattern) {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	hurry(f)
	f.Add(splitBy(`[a-z]+|\\s+(?!\\S)`), "a  a")
	f.Add(sentencePiece(""), "a <s>é\xff")
	f.Add(sentencePiece(`"normalizer": {"type": "NFC"}, "pre_tokenizer": {"type": "ByteLevel"}`), "e\u0301\u034f 1")
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		tok, err := parse(data)
		if err != nil {
			return
		}
		ids, _ := tok.Encode(tok.Quote(text))
		for _, id := range ids {
			if id < 0 || int(id) >= tok.Size() {
				t.Fatalf("id %d is outside the vocabulary", id)
			}
		}
	})
}
