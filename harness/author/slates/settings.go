package slates

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"skillslate/results/store"
	"skillslate/tasks/skill"
)

const settingsFile = "build.json"

// settings are what all slates of a folder share, by flag. The writer is not one: a better model may finish what another could not.
type settings map[string]string

func (o Options) settings() settings {
	s := settings{"seed": fmt.Sprint(o.Seed), "skills": "", "embedder": "", "query-prefix": o.QueryPrefix, "reranker": "", "rewrite": ""}
	if o.Library != nil {
		hashes := iter.Map(o.Library.Skills, func(each **skill.Skill) string { return store.Hash([]string{(*each).ID, (*each).Text}) })
		s["skills"] = fmt.Sprintf("%d skills with the hash %.16s", len(hashes), store.Hash(hashes))
	}
	if o.Embedder != nil {
		s["embedder"] = o.Embedder.Name()
	}
	if o.Reranker != nil {
		s["reranker"] = o.Reranker.Name()
	}
	if o.RewriteOracle {
		s["rewrite"] = "oracle"
	} else if o.RewriteMisleading {
		s["rewrite"] = "misleading"
	}
	return s
}

// agree refuses a folder whose slates were made in another way.
func (s settings) agree(dir string) error {
	path := filepath.Join(dir, settingsFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var stored settings
	text, err := skill.DecodeText(data)
	if err = cmp.Or(err, json.Unmarshal([]byte(text), &stored)); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	var differences []string
	for _, flag := range slices.Sorted(maps.Keys(s)) {
		if stored[flag] != s[flag] {
			differences = append(differences, fmt.Sprintf("--%s: %s, not %s", flag, cmp.Or(stored[flag], "none"), cmp.Or(s[flag], "none")))
		}
	}
	if differences != nil {
		return fmt.Errorf("%s holds another build; it has %s. Use its settings, or another --out", dir, strings.Join(differences, "; "))
	}
	return nil
}

func (s settings) save(dir string) error { return writeJSON(filepath.Join(dir, settingsFile), s) }
