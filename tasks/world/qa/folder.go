package qa

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/dataset"
	"skillslate/tasks/world"
)

// The names of a folder's files, without .jsonl or .parquet.
const corpusFile, trainFile, devFile, testFile = "corpus", "train", "dev", "test"

var questionFiles = []string{trainFile, devFile, testFile}

// A set with no questions to spare for validation gives it one in so many of its training questions, up to a limit.
const heldOneIn, mostHeld = 10, 1000

// A Folder is a user's corpus and questions.
type Folder struct {
	name     string
	corpus   *corpus
	splits   map[string][]question
	repeated map[string]int // by split: questions left out, since a split before it in [world.Splits] has them
}

// Holds reports whether a path is a folder with a corpus, or that of one of its sets. So is a file of either, which [Open] refuses.
func Holds(path string) bool {
	if roleOf(path) != "" {
		path = filepath.Dir(path)
	}
	return len(filesFor(path, corpusFile)) > 0 || isOneSet(path)
}

func isOneSet(dir string) bool {
	has := func(role string) bool { return len(filesFor(dir, role)) > 0 }
	return !has(corpusFile) && slices.ContainsFunc(questionFiles, has) && len(filesFor(filepath.Join(dir, ".."), corpusFile)) > 0
}

// roleOf tells which of a folder's files a path names, in any case. It is empty for any other.
func roleOf(path string) string {
	switch name := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))); {
	case !dataset.Named(path):
	case name == corpusFile || slices.Contains(questionFiles, name):
		return name
	case name == "validation":
		return devFile
	}
	return ""
}

// filesFor returns a folder's files that have a role. What is not a folder has none.
func filesFor(dir, role string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if roleOf(entry.Name()) == role {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// Open reads a folder that [Holds] a corpus. The questions lie beside it, or in a subfolder for each set, which may be opened alone.
func Open(dir string) (*Folder, error) {
	if roleOf(dir) != "" {
		return nil, fmt.Errorf("%s is one file of a suite of questions: name its folder, %s", dir, filepath.Dir(dir))
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{name: filepath.Base(absolute), splits: map[string][]question{}, repeated: map[string]int{}}
	top, setName := dir, "questions"
	if isOneSet(dir) {
		top, setName = filepath.Join(dir, ".."), f.name
	}
	sets, err := readSets(dir, setName)
	if err != nil {
		return nil, err
	}
	if len(sets) == 0 {
		return nil, fmt.Errorf("%s has a corpus but no questions: put train.jsonl, dev.jsonl or test.jsonl in it, or in a subfolder for each set", dir)
	}
	for _, s := range sets {
		f.divide(s)
	}
	f.dropRepeated()
	corpora := filesFor(top, corpusFile)
	if len(corpora) != 1 {
		return nil, errors.New("there must be one corpus, and not " + cmp.Or(strings.Join(corpora, " and "), "none"))
	}
	f.corpus, err = readCorpus(corpora[0])
	return f, err
}

// divide gives a set's questions to the splits. As in Search-R1, a set with no test file is scored on its dev file.
func (f *Folder) divide(s *set) {
	train, validation, eval := s.files[trainFile], s.files[devFile], s.files[testFile]
	if eval == nil {
		eval, validation = validation, nil
	}
	if validation == nil {
		all := train
		train = nil
		for i, q := range all {
			if i%max(heldOneIn, len(all)/mostHeld) == heldOneIn-1 && len(validation) < mostHeld {
				validation = append(validation, q)
			} else {
				train = append(train, q)
			}
		}
	}
	for split, questions := range map[string][]question{builtin.Eval: eval, builtin.Validation: validation, builtin.Train: train} {
		f.splits[split] = append(f.splits[split], questions...)
	}
}

func (f *Folder) dropRepeated() {
	owners := map[string]string{}
	for _, split := range world.Splits {
		f.splits[split] = slices.DeleteFunc(f.splits[split], func(q question) bool {
			key := normalise(q.text)
			if owners[key] = cmp.Or(owners[key], split); owners[key] == split {
				return false
			}
			f.repeated[split]++
			return true
		})
	}
}

// Suite returns a split. All share one index.
func (f *Folder) Suite(split string) (*tasks.Suite, error) {
	if err := builtin.CheckSplit(split); err != nil {
		return nil, err
	}
	all := make([]*tasks.Task, len(f.splits[split]))
	for i, q := range f.splits[split] {
		all[i] = q.task(f.corpus)
	}
	note := fmt.Sprintf("Exact match, with BM25 over %d passages.", len(f.corpus.passages))
	if n := f.repeated[split]; n > 0 {
		note += fmt.Sprintf(" Questions left out, since another split has them: %d.", n)
	}
	return world.Suite(f.name, note, all), nil
}
