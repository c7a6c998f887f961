package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoticesCoverTheEmbeddedProgramsToo(t *testing.T) {
	t.Chdir("../..")
	notices, err := thirdPartyNotices("linux/amd64")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"== std@go", "== github.com/tetratelabs/wazero@", "== github.com/itchyny/gojq@", "== github.com/hashicorp/yamux@", "Mozilla Public License", "/NOTICE =="} {
		if !strings.Contains(string(notices), want) {
			t.Errorf("the notices lack %q", want)
		}
	}
}

func TestAModuleWithNoLicenceIsRefused(t *testing.T) {
	m := module{Path: "example.com/bare", Version: "v1.0.0", Dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(m.Dir, "license.go"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := m.notices([]string{m.Dir}); err == nil || !strings.Contains(err.Error(), m.Path) {
		t.Errorf("got %v", err)
	}
}
