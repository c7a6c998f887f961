package skill

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"skillslate/sandbox"
)

func TestLoad(t *testing.T) {
	link := func(target string) sandbox.File { return sandbox.File{Mode: fs.ModeSymlink, Data: target} }
	main := sandbox.File{Data: clean}
	dir := t.TempDir()
	err := sandbox.Tree{
		"lib/flat/skill.md": main, "lib/a/twin/SKILL.md": main, "lib/b/twin/SKILL.md": main, "lib/a-twin/SKILL.md": main,
		"lib/bad/SKILL.md": {Data: "---\n"}, "lib/.git/x/SKILL.md": main, "lib/a/loop": link(".."),
		"lib/linked": link("../elsewhere"), "elsewhere/SKILL.md": main, "secret": {Data: "key"},
		"lib/flat/scripts/run.sh": {Mode: 0o755}, "lib/flat/.env": {Data: "key"}, "lib/flat/leak": link("../../secret"),
		"lib/flat/inner/SKILL.md": main, "lib/huge/SKILL.md": main, "lib/huge/data": {Data: strings.Repeat("x", maxFolderBytes+1)},
	}.Save(dir)
	if err != nil {
		t.Fatal(err)
	}
	library, err := Load(filepath.Join(dir, "lib"))
	if err != nil {
		t.Fatal(err)
	}
	var loaded []string
	for _, s := range library.AllUsable() {
		files, _ := s.Files()
		loaded = append(loaded, fmt.Sprint(s.ID, slices.Sorted(maps.Keys(files))))
	}
	const want = "a-twin-2[SKILL.md] a-twin[SKILL.md] b-twin[SKILL.md] flat[SKILL.md scripts/run.sh] inner[SKILL.md] linked[SKILL.md]"
	if got := strings.Join(loaded, " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if b := library.Broken; len(b) != 2 || !strings.Contains(b[0].Path, "bad") || !strings.Contains(b[1].Err.Error(), "over the limit") {
		t.Errorf("broken: %v", b)
	}
}

func TestALinkedSkillFileMustBeMarkdown(t *testing.T) {
	dir := t.TempDir()
	err := sandbox.Tree{
		"credentials": {Data: "key = 123"}, "notes/pdf.md": {Data: clean}, "notes/alias.md": {Mode: fs.ModeSymlink, Data: "../credentials"},
		"lib/pdf/SKILL.md":      {Mode: fs.ModeSymlink, Data: "../../notes/pdf.md"},
		"lib/direct/SKILL.md":   {Mode: fs.ModeSymlink, Data: "../../credentials"},
		"lib/indirect/SKILL.md": {Mode: fs.ModeSymlink, Data: "../../notes/alias.md"},
	}.Save(dir)
	if err != nil {
		t.Fatal(err)
	}
	library, err := Load(filepath.Join(dir, "lib"))
	if err != nil || len(library.Skills) != 1 || library.Skills[0].ID != "pdf" || len(library.Broken) != 2 {
		t.Errorf("%+v, %v", library, err)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	dir, deepest := t.TempDir(), strings.Repeat("d/", maxDepth)
	err := sandbox.Tree{
		deepest + FileName: {Data: clean}, deepest + "d/" + FileName: {Data: clean},
		"long/SKILL.md": {Data: clean + strings.Repeat("x", maxTextBytes)}, "many/SKILL.md": {Data: clean}, "many/file": {},
	}.Save(dir)
	for i := 0; i < maxFolderFiles && err == nil; i++ {
		err = os.Link(filepath.Join(dir, "many/file"), filepath.Join(dir, "many", fmt.Sprint(i)))
	}
	if err != nil {
		t.Fatal(err)
	}
	library, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	usable := library.AllUsable()
	for i, want := range []string{"over 16 folders deep", "over the limit of 1048576 bytes", "in 5000 files"} {
		if len(usable) != 1 || len(library.Broken) != 3 || !strings.Contains(library.Broken[i].Err.Error(), want) {
			t.Fatalf("%d are usable, and broken are %v", len(usable), library.Broken)
		}
	}
	nearlyFull := walk{parse: skim}
	nearlyFull.folders.Store(maxFolders - 1)
	if _, err := nearlyFull.load(dir); err == nil || !strings.Contains(err.Error(), "over 500000 folders") {
		t.Error(err)
	}
}

// It takes several calls to list so many names.
func TestALongListingIsWholeAndInOrder(t *testing.T) {
	t.Parallel()
	dir, files := t.TempDir(), sandbox.Tree{}
	for i := range 200 {
		files[fmt.Sprintf("%0200d/%s", i, FileName)] = sandbox.File{Data: clean}
	}
	if err := files.Save(dir); err != nil {
		t.Fatal(err)
	}
	library, err := Load(dir)
	if err != nil || len(library.Skills) != len(files) || !slices.IsSortedFunc(library.Skills, func(a, b *Skill) int { return strings.Compare(a.ID, b.ID) }) {
		t.Error(err)
	}
}
