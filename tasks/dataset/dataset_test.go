package dataset

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type sample struct {
	ID     Text
	Tests  []string
	Prompt []struct{ Role, Content string }
	Extra  struct {
		Task   Text
		Weight float64
		Names  []string
	}
}

func read(path string) (string, error) {
	var all []sample
	err := Each(path, func(s sample) error {
		if all = append(all, s); s.ID == "refused" {
			return errors.New("not this one")
		}
		return nil
	})
	return fmt.Sprint(all), err
}

func saved(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBothFormatsGiveTheSameRecords(t *testing.T) {
	lines := saved(t, "a.JSONL", "\uFEFF"+`{"id": "a", "tests": ["x", "y é"], "extra": {"task": 12}, `+
		`"prompt": [{"role": "system", "content": "s"}, {"role": "user", "content": "u"}]}`+"\r\n\r\n"+
		`{"id": "b", "extra": {"task": "7", "weight": 0.5, "names": ["n"]}}`+"\r\n"+`{"id": null}`)
	const want = "[{a [x y é] [{system s} {user u}] {12 0 []}} {b [] [] {7 0.5 [n]}} { [] [] { 0 []}}]"
	for _, path := range []string{lines, "testdata/element.parquet", "testdata/item.parquet"} {
		if got, err := read(path); got != want || err != nil {
			t.Errorf("%s: %s, %v", path, got, err)
		}
	}
}

func TestErrorsNameTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"a.jsonl", "{}\n\n{\"tests\": 3}", "a.jsonl: line 3: Tests cannot be of type number"},
		{"a.jsonl", "[]", "line 1: a record must be a JSON object"},
		{"a.jsonl", `{"id": "refused"}`, "line 1: not this one"},
		{"a.parquet", "version https://git-lfs.github.com/spec/v1\n", "a.parquet: not a whole Parquet file"},
	} {
		if _, err := read(saved(t, c[0], c[1])); err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(c[2])) {
			t.Errorf("%q: %v", c[1], err)
		}
	}
}

func TestRecordsHaveALimitOfSize(t *testing.T) {
	path := saved(t, "a.jsonl", "")
	if err := os.Truncate(path, maxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := read(path); err == nil || !strings.Contains(err.Error(), "over the limit of 4 GiB") {
		t.Error(err)
	}
}

func FuzzParquet(f *testing.F) {
	seed, err := os.ReadFile("testdata/element.parquet")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := read(saved(t, "a.parquet", string(content))); err != nil && !strings.Contains(err.Error(), "a.parquet: ") {
			t.Errorf("the file is not named: %v", err)
		}
	})
}
