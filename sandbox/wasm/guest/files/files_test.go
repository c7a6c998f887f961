package files

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/guest/guesttest"
)

var loops = sandbox.Tree{
	"a/file": {Data: "text"},
	"a/up":   {Mode: fs.ModeSymlink, Data: ".."},
	"a/self": {Mode: fs.ModeSymlink, Data: "self"},
}

// What the GNU tools do in these cases depends on the host, so the corpus cannot have them.
func TestRefusals(t *testing.T) {
	for command, want := range map[string]string{
		"cp -rL a b":           "loop",
		"cp -r . a/copy":       "into itself",
		"du -L a":              "Too many levels",
		"chown nobody a":       "root is the only one",
		"ls --color=always":    "unsupported",
		"stat -c %C a":         "unsupported",
		"touch -d 2500-1-1 a":  "between the years",
		"touch -h a/up":        "symbolic link",
		"truncate -s 1T a/big": "No space left",
	} {
		_, stderr, status := guesttest.Setup{Programs: Programs, Files: loops}.Run(t, strings.Fields(command)...)
		if status == 0 || status > 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %q", command, status, stderr)
		}
	}
}

func TestRelativeLeadsThere(t *testing.T) {
	paths := rapid.StringMatching(`/|(/[ab]{1,2}){1,4}`)
	guesttest.Property(t, func(t *rapid.T) {
		dir, name := paths.Draw(t, "dir"), paths.Draw(t, "name")
		if way := relative(dir, name); path.Join(dir, way) != name {
			t.Fatalf("got %s", way)
		}
	})
}

func FuzzSniff(f *testing.F) {
	for _, seed := range []string{"#!/usr/bin/env\n", "\xff\xfea\x00", "{}\n[]", "a,b,c\n", "\x89PNG\r\n\x1a\n", "%PDF-1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if kind := sniff(data); kind.description == "" || kind.mime == "" || kind.charset == "" {
			t.Errorf("got %+v", kind)
		}
	})
}
