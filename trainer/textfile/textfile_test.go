package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestByteOrderMarks(t *testing.T) {
	for _, saved := range []string{"é", "\ufeffé", "\xff\xfe\xe9\x00"} {
		if got, err := Read(fstest.MapFS{"file": {Data: []byte(saved)}}, "file"); string(got) != "é" || err != nil {
			t.Errorf("%q: %q, %v", saved, got, err)
		}
	}
}

func TestAFileOverTheLimitIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.json")
	if err := errors.Join(os.WriteFile(path, nil, 0o644), os.Truncate(path, MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(os.DirFS(filepath.Dir(path)), "huge.json"); err == nil || !strings.Contains(err.Error(), "huge.json: over the limit") {
		t.Error(err)
	}
}
