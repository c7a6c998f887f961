package skill

import (
	"fmt"
	"io/fs"
	"maps"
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
	for _, s := range library.Skills {
		if library.Usable(s) {
			files, _ := s.Files()
			loaded = append(loaded, fmt.Sprint(s.ID, slices.Sorted(maps.Keys(files))))
		}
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
