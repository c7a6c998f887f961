package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/guest/guesttest"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

// run runs each command in turn on one machine, and returns the regular files that are then in /workspace.
func run(t testing.TB, files sandbox.Tree, commands ...string) (left map[string]string, statuses []int) {
	t.Helper()
	left = map[string]string{}
	programs := map[string]proc.Program{"test": func(p *proc.Proc) error {
		for _, command := range commands {
			child := p.Child(strings.Fields(command)...)
			statuses = append(statuses, child.Run(Programs[child.Args[0]]))
		}
		return walk.Walker{Enter: func(e *walk.Entry) bool {
			if e.Mode.IsRegular() {
				data, _ := p.ReadInput(e.Path)
				left[e.Below()] = string(data)
			}
			return true
		}}.Walk(p, ".")
	}}
	guesttest.Setup{Programs: programs, Files: files}.Run(t, "test")
	return left, statuses
}

func TestRoundTrip(t *testing.T) {
	guesttest.Property(t, func(rt *rapid.T) {
		name := "in/" + rapid.StringMatching(`([a-zé ]{1,70}/){0,2}[A-Z]{1,9}`).Draw(rt, "name")
		data := strings.Repeat(string(rapid.SliceOf(rapid.Byte()).Draw(rt, "data")), rapid.IntRange(1, 3000).Draw(rt, "times"))
		left, statuses := run(t, sandbox.Tree{name: {Data: data}, "tar": {Mode: fs.ModeDir}},
			"gzip -r in", "gunzip -r in", "tar czf a.tgz in", "tar xf a.tgz -C tar", "zip -r a.zip in", "unzip a.zip -d zip")
		for _, path := range []string{name, "tar/" + name, "zip/" + name} {
			if got, ok := left[path]; !ok || got != data || slices.Max(statuses) != 0 {
				rt.Fatalf("%s has %d bytes of %d, after statuses %v", path, len(got), len(data), statuses)
			}
		}
	})
}

func TestMembersStayInTheirFolder(t *testing.T) {
	var tarData, zipData bytes.Buffer
	tarFile, zipFile := tar.NewWriter(&tarData), zip.NewWriter(&zipData)
	for _, name := range []string{"../up", "/workspace/absolute"} {
		if _, err := zipFile.Create(name); err != nil || tarFile.WriteHeader(&tar.Header{Name: name}) != nil {
			t.Fatalf("cannot add %s", name)
		}
	}
	if tarFile.Close() != nil || zipFile.Close() != nil {
		t.Fatal("cannot finish the archives")
	}
	files := sandbox.Tree{"out/a.tar": {Data: tarData.String()}, "out/a.zip": {Data: zipData.String()}}
	left, statuses := run(t, files, "tar xf out/a.tar -C out", "unzip -o out/a.zip -d out")
	if !slices.Equal(statuses, []int{2, 1}) {
		t.Errorf("got statuses %v", statuses)
	}
	for name := range left {
		if !strings.HasPrefix(name, "out/") {
			t.Errorf("%s was written", name)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	seeds, _ := run(f, sandbox.Tree{"d/f": {Data: "text"}}, "tar cf a.tar d", "tar czf a.tgz d", "zip -r a.zip d")
	for _, name := range []string{"a.tar", "a.tgz", "a.zip"} {
		f.Add(seeds[name])
	}
	f.Fuzz(func(t *testing.T, data string) {
		_, statuses := run(t, sandbox.Tree{"a": {Data: data}}, "tar xvvf a", "unzip -l a", "unzip -o a", "gzip -l a", "tar rf a a")
		if slices.Max(statuses) > unzipNoMatch {
			t.Errorf("got statuses %v", statuses)
		}
	})
}
