//go:build real

package tokenizer

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var everyFile = flag.Bool("every-file", false, "give every tokenizer every skill file, which takes minutes")

// pipelines are named in testdata/peer.py. The first is a published model's, and always gets every file.
var pipelines = []string{"smollm2", "qwen", "llama3", "llama2", "metaspace", "flags", "trained"}

func skillFiles(t *testing.T) []string {
	var texts []string
	skills := os.DirFS("../../../shared/data/skills")
	err := fs.WalkDir(skills, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(skills, path)
		texts = append(texts, strings.ToValidUTF8(string(data), "\uFFFD"))
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("no skills: %v", err)
	}
	return texts
}

func awkwardTexts() []string {
	parts := []string{
		"<s>", "</s>", "<|im_start|>", "<|im_end|>", "<think>", "<left>", "<right>", "word", "two words", "\n- name: ",
		" ", "  ", "\n", "\r\n", "\t", "\u00a0", "\u0085", "\u2028", "\u001c", "\u200d", "\x00", "\x04", "▁", "_", ".", "<",
		"the", "I'M", "'ſ", "'ll", "1234", "²", "٣", "e", "\u0301", "\u0323", "\u034f", strings.Repeat("\u0300", 31),
		"\u212a", "日本語", "\u1112\u1161", "\u11ab", "👩", "\U0010ffff",
	}
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 2000)
	for i := range texts {
		for range random.IntN(10) {
			texts[i] += parts[random.IntN(len(parts))]
		}
	}
	return texts
}

func TestRealIDsAgreeWithTransformers(t *testing.T) {
	skills, root := skillFiles(t), t.TempDir()
	texts := map[string][]string{}
	for i, name := range pipelines {
		texts[name] = awkwardTexts()
		for j, text := range skills {
			if i == 0 || *everyFile || j%(len(pipelines)-1) == i-1 {
				texts[name] = append(texts[name], text)
			}
		}
	}
	sample := append(awkwardTexts(), skills[:40]...)
	own, err := Train(slices.Values(sample), Recipe{
		Size: 4000, Pattern: qwenPattern, Special: []string{"<|im_start|>", "<|im_end|>"}, Added: []string{"\n- name: ", "two words"},
	})
	if err != nil {
		t.Fatal(err)
	}
	request, _ := json.Marshal(map[string]any{"texts": texts, "sample": sample, "trained": string(own)})
	peer := exec.CommandContext(t.Context(), os.Getenv("PEER_PYTHON"), "testdata/peer.py", root)
	peer.Stdin, peer.Stderr = bytes.NewReader(request), t.Output()
	reply, err := peer.Output()
	if err != nil {
		t.Fatalf("transformers in $PEER_PYTHON: %v", err)
	}
	var want map[string][][]int32
	if err := json.Unmarshal(reply, &want); err != nil {
		t.Fatal(err)
	}
	for _, name := range pipelines {
		t.Run(name, func(t *testing.T) {
			tok, err := Load(os.DirFS(filepath.Join(root, name)))
			if err != nil {
				t.Fatal(err)
			}
			for i, text := range texts[name] {
				if got := tok.mustEncode(text); !slices.Equal(got, want[name][i]) {
					t.Fatalf("text %d, %+.200q: got %.100s, want %.100s", i, text, fmt.Sprint(got), fmt.Sprint(want[name][i]))
				}
			}
		})
	}
}
