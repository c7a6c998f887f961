package qa

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"skillslate/sandbox"
	"skillslate/tasks/builtin"
	"skillslate/tasks/world"
	"skillslate/tasks/world/worldtest"
)

const (
	aPassage  = `{"id": "0", "contents": "\"Mount Ayr\"\nMount Ayr is 1200 m\nhigh."}`
	aQuestion = `{"id": "test_0", "question": "how high is mount ayr", "golden_answers": ["1200 m", "1,200 metres"]}`
)

func open(t *testing.T, files map[string]string) (*Folder, error) {
	t.Helper()
	return Open(save(t, files))
}

func save(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, tree := t.TempDir(), sandbox.Tree{}
	for name, text := range files {
		tree[name] = sandbox.File{Data: text}
	}
	if err := tree.Save(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func numbered(n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, `{"id": %d, "question": "Number %[1]d?", "golden_answers": %[1]d}`+"\n", i)
	}
	return lines.String()
}

func TestSetsAreDividedIntoSplits(t *testing.T) {
	folder, err := open(t, map[string]string{
		"corpus.jsonl":         aPassage,
		"hotpotqa/train.jsonl": numbered(10),
		"hotpotqa/dev.jsonl": `{"id": "dev_0", "question": "the number 1", "golden_answers": ["1"]}
			{"id": "dev_1", "question": "Which?", "golden_answers": ["That"], "metadata": {"type": "comparison"}}`,
		"nq/Test.JSONL":       "\ufeff" + aQuestion + "\r\n\r\n",
		"nq/validation.jsonl": `{"question": "Who?", "golden_answers": "She", "metadata": null}`,
		"test.jsonl":          `{"id": "test_0", "question": "What?", "golden_answers": ["It"], "data_source": "popqa"}`,
		".old/test.jsonl":     "not JSON",
	})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, split := range world.Splits {
		suite, _ := folder.Suite(split)
		for _, task := range suite.Tasks()[:min(4, len(suite.Tasks()))] {
			got = append(got, fmt.Sprint(split, " ", task.Benchmark, "/", task.ID, " ", strings.TrimPrefix(task.Slate.Entries[0].ID, "search-")))
		}
		got = append(got, fmt.Sprint(len(suite.Tasks()), ": ", suite.Note))
	}
	const want = `eval popqa/test_0 attribute
eval hotpotqa/dev_0 multi-hop
eval hotpotqa/dev_1 comparison
eval nq/test_0 single-hop
4: Exact match, with BM25 over 1 passages.
validation hotpotqa/train_9 multi-hop
validation nq/dev_1 single-hop
2: Exact match, with BM25 over 1 passages.
train hotpotqa/train_0 multi-hop
train hotpotqa/train_2 multi-hop
train hotpotqa/train_3 multi-hop
train hotpotqa/train_4 multi-hop
8: Exact match, with BM25 over 1 passages. Questions left out, since another split has them: 1.`
	if text := strings.Join(got, "\n"); text != want {
		t.Errorf("got\n%s", text)
	}
}

func TestASetOpensAloneAndAFileDoesNot(t *testing.T) {
	dir := save(t, map[string]string{"corpus.jsonl": aPassage, "popqa/test.jsonl": aQuestion, "nq/test.jsonl": numbered(2), "swe/records.jsonl": "{}"})
	for path, want := range map[string]bool{".": true, "popqa": true, "popqa/test.jsonl": true, "corpus.jsonl": true, "swe": false, "swe/records.jsonl": false} {
		if Holds(filepath.Join(dir, path)) != want {
			t.Errorf("Holds(%s) is not %v", path, want)
		}
	}
	if _, err := Open(filepath.Join(dir, "popqa", "test.jsonl")); err == nil || !strings.HasSuffix(err.Error(), "name its folder, "+filepath.Join(dir, "popqa")) {
		t.Errorf("got %v", err)
	}
	folder, err := Open(filepath.Join(dir, "popqa"))
	if err != nil {
		t.Fatal(err)
	}
	suite, _ := folder.Suite(builtin.Eval)
	if all := suite.Tasks(); len(all) != 1 || all[0].Benchmark != "popqa" || !strings.HasPrefix(worldtest.Host(t, all[0]).Say("search ayr"), "[1] Mount Ayr") {
		t.Errorf("got %v", all)
	}
}

func TestPassagesOfEitherFormAreSearched(t *testing.T) {
	const want = "[1] Mount Ayr: Mount Ayr is 1200 m high.\n[2] 1984: Ayr had snow.\n[3] Ayr is also a town by the sea."
	digests := map[string]bool{}
	for _, other := range []string{"Elsewhere", "Nowhere"} {
		folder, err := open(t, map[string]string{"test.jsonl": aQuestion, "corpus.jsonl": aPassage + `
			{"text": "Ayr is also a town by the sea."}
			{"title": 1984, "text": "Ayr had snow."}
			{"contents": "` + other + `"}`})
		if err != nil {
			t.Fatal(err)
		}
		suite, _ := folder.Suite(builtin.Eval)
		task := suite.Tasks()[0]
		if got := worldtest.Host(t, task).Say("search mount ayr"); got != want || !worldtest.Wins(t, task, "answer 1200 Metres") {
			t.Errorf("got\n%s", got)
		}
		digest, _ := task.Digest()
		digests[digest] = true
	}
	if len(digests) != 2 {
		t.Error("another corpus must make another task")
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ corpus, name, text, want string }{
		{aPassage, "questions.jsonl", aQuestion, "has a corpus but no questions"},
		{"\n", "test.jsonl", aQuestion, "corpus.jsonl has no passages"},
		{aPassage + "\n" + `{"body": "x"}`, "test.jsonl", aQuestion, "corpus.jsonl: line 2: a passage needs contents, or text"},
		{aPassage, "test.jsonl", `{"golden_answers": ["x"]}`, "test.jsonl: line 1: it has no question"},
		{aPassage, "test.jsonl", `{"question": "Q", "golden_answers": [" "]}`, "line 1: it has no golden_answers"},
		{aPassage, "test.jsonl", `{"question": "Q", "golden_answers": [["x"]]}`, "line 1: golden_answers must be a list of texts"},
		{aPassage, "test.jsonl", aQuestion + "\n" + aQuestion, "line 2: the set questions has the id test_0 twice"},
		{aPassage, "test.jsonl", "\n", "test.jsonl has no questions"},
		{aPassage, "test.jsonl", "{\"question\": \"Q\", \"golden_answers\": \"caf\xe9\"}", "test.jsonl: line 1: not UTF-8"},
		{aPassage, "test.jsonl", aQuestion[:30], "line 1: unexpected end"},
	} {
		if _, err := open(t, map[string]string{"corpus.jsonl": c.corpus, c.name: c.text}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func FuzzQuestions(f *testing.F) {
	f.Add(aQuestion)
	f.Add(`{"question": "a\nb", "golden_answers": "it's $x", "metadata": {"type": 1}}`)
	corpus := newCorpus([]string{"A passage."})
	f.Fuzz(func(t *testing.T, line string) {
		var r questionRecord
		if json.Unmarshal([]byte(line), &r) != nil {
			return
		}
		q, err := r.question("set", testFile, 1)
		if err != nil {
			return
		}
		task := q.task(corpus)
		if len(world.Moves(task)) != 2 || len(q.answers[0]) < 4000 && !worldtest.Wins(t, task, "answer "+q.answers[0]) {
			t.Errorf("%q is not solved by %q", line, task.Solution)
		}
	})
}
