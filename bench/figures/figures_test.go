package figures

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAGroupIsReplacedInItsPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.json")
	save := func(group string, rows ...Row) {
		if err := Save(path, group, rows); err != nil {
			t.Fatal(err)
		}
	}
	save("first", Alone("old", 1), Alone("older", 2))
	save("second", Alone("size", 12345.6))
	save("first", Against("time", 3, 4, 1.5))

	rows, err := Load(path)
	want := []Row{{"time", 3, 4, 1.333, 1.5, "first"}, {"size", 12346, 0, 0, 0, "second"}}
	if err != nil || !slices.Equal(rows, want) || !rows[0].Missed() || rows[1].Missed() {
		t.Errorf("got %v, %v; want %v", rows, err, want)
	}
	if text, _ := os.ReadFile(path); !strings.Contains(string(text), `"peer": null`) {
		t.Errorf("a row lacks its keys:\n%s", text)
	}
}
