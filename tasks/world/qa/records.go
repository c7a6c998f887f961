package qa

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillslate/tasks/dataset"
)

// maxCorpusBytes admits the 2018 Wikipedia of Search-R1 and FlashRAG.
const maxCorpusBytes = 16 << 30

// A passageRecord has its title and text together, as FlashRAG's and Search-R1's do, or apart.
type passageRecord struct {
	Contents, Text *string
	Title          dataset.Text
}

func readCorpus(path string) (*corpus, error) {
	var passages []string
	err := dataset.EachWithin(path, maxCorpusBytes, func(r passageRecord) error {
		switch {
		case r.Contents != nil:
			passages = append(passages, *r.Contents)
		case r.Text == nil:
			return errors.New("a passage needs contents, or text")
		case r.Title != "":
			passages = append(passages, string(r.Title)+"\n"+*r.Text)
		default:
			passages = append(passages, *r.Text)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(passages) == 0 {
		return nil, fmt.Errorf("%s has no passages", path)
	}
	return newCorpus(passages), nil
}

// A questionRecord is FlashRAG's. Search-R1's Parquet files keep its fields, and add the name of the set.
type questionRecord struct {
	ID       dataset.Text
	Question string
	Answers  alternatives `json:"golden_answers"`
	Source   string       `json:"data_source"`
	Metadata struct{ Type any }
}

// alternatives is a list of answers, or just one.
type alternatives []dataset.Text

func (a *alternatives) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	if json.Unmarshal(data, (*[]dataset.Text)(a)) != nil {
		return errors.New("golden_answers must be a list of texts")
	}
	return nil
}

// kindsByType has the types of HotpotQA and 2WikiMultiHopQA beside our own, and kindsBySet the sets that are all of one kind.
var (
	kindsByType = map[string]string{
		singleHop: singleHop, attribute: attribute, multiHop: multiHop, comparison: comparison,
		"bridge": multiHop, "compositional": multiHop, "inference": multiHop, "bridge_comparison": comparison,
	}
	kindsBySet = map[string]string{"popqa": attribute, "hotpotqa": multiHop, "2wikimultihopqa": multiHop, "musique": multiHop, "bamboogle": multiHop}
)

// question takes the name of the record's file, and its number there.
func (r questionRecord) question(set, file string, number int) (question, error) {
	q := question{benchmark: cmp.Or(r.Source, set), id: cmp.Or(string(r.ID), fmt.Sprint(number)), text: strings.TrimSpace(r.Question)}
	if !strings.HasPrefix(q.id, file) { // files may each number theirs from the start
		q.id = file + "_" + q.id
	}
	stated, _ := r.Metadata.Type.(string)
	q.kind, q.queries = cmp.Or(kindsByType[strings.ToLower(stated)], kindsBySet[strings.ToLower(q.benchmark)], singleHop), []string{q.text}
	for _, answer := range r.Answers {
		if text := oneLine(string(answer)); text != "" {
			q.answers = append(q.answers, text)
		}
	}
	switch {
	case q.text == "":
		return q, errors.New("it has no question")
	case q.answers == nil:
		return q, errors.New("it has no golden_answers")
	}
	return q, nil
}

// A set is the questions of one benchmark, by the names of their files.
type set struct {
	name  string
	files map[string][]question
	ids   map[string]bool
}

type setList []*set

// readSets reads the question files of a folder, as the set with a name, and those of its subfolders.
func readSets(dir, name string) (sets setList, err error) {
	entries, err := os.ReadDir(dir)
	if err == nil {
		err = sets.read(dir, name)
	}
	for i := 0; err == nil && i < len(entries); i++ {
		if name := entries[i].Name(); !strings.HasPrefix(name, ".") {
			err = sets.read(filepath.Join(dir, name), name)
		}
	}
	return sets, err
}

func (l *setList) read(dir, name string) error {
	for _, file := range questionFiles {
		for _, path := range filesFor(dir, file) {
			number := 0
			err := dataset.Each(path, func(r questionRecord) error {
				number++
				q, err := r.question(name, file, number)
				if err != nil {
					return err
				}
				return l.add(file, q)
			})
			if err != nil {
				return err
			} else if number == 0 { // or another file would silently take its split
				return fmt.Errorf("%s has no questions", path)
			}
		}
	}
	return nil
}

func (l *setList) add(file string, q question) error {
	at := slices.IndexFunc(*l, func(s *set) bool { return s.name == q.benchmark })
	if at < 0 {
		at, *l = len(*l), append(*l, &set{q.benchmark, map[string][]question{}, map[string]bool{}})
	}
	s := (*l)[at]
	if s.ids[q.id] {
		return fmt.Errorf("the set %s has the id %s twice", s.name, q.id)
	}
	s.ids[q.id], s.files[file] = true, append(s.files[file], q)
	return nil
}
