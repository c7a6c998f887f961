package cases

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"skillslate/tasks"
	"skillslate/tasks/skill"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cases.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, text string) ([]*tasks.Task, error) {
	t.Helper()
	var skills []*skill.Skill
	for _, name := range []string{"deploy", "ledger-report", "mail", "pdf-forms"} {
		skills = append(skills, skill.New(name, "About "+name, "", nil))
	}
	skills[0].Manual = true
	return Load(write(t, text), skill.NewLibrary(skills), 0)
}

const start = "cases:\n  - prompt: Do it\n"

var faults = map[string]string{
	"":                                   "it has no cases",
	"cases: []":                          "it has no cases",
	"case:\n  - prompt: x":               `line 1: no key "case"; the nearest is "cases"`,
	"- prompt: x":                        `line 1: expected a key, such as "cases:"`,
	"cases:\n  prompt: x":                "line 2: cases is a list",
	start:                                "line 2: the case has no skill",
	start + "    skills: mail":           `line 3: no key "skills"; the nearest is "skill"`,
	start + "    skill: pdf":             `line 3: no skill "pdf" in the library; the nearest is "pdf-forms"`,
	start + "    skill: non":             `the nearest is "none"`,
	start + "    skill:\n    - mial":     `line 4: no skill "mial" in the library; the nearest is "mail"`,
	start + "    skill: deploy":          "line 3: deploy is marked disable-model-invocation",
	start + "    skill: [mail, none]":    "cannot be one of several",
	start + "    skill:":                 "line 3: skill is empty",
	start + "    prompt: Again":          "line 3: prompt is given twice",
	start + "    skill: mail\n---\na: b": "a second document",
	"cases:\n  - prompt: Close issue #12\n    skill: mail":      `line 2: YAML drops "#12"`,
	start + "    skill: mail\n    check: ! grep x y":            "line 4: YAML drops a leading !",
	start + "    skill: mail\n    check: [ -f x ]":              "line 4: check is not text",
	start + "    skill: mail\n    check: test 'x":               "line 4: check:1:6",
	start + "    skill: mail\n    files: absent":                "line 4: files: ",
	start + "    skill: mail\n  - {prompt: Do it, skill: none}": "line 4: the case at line 2 has the same name or prompt",
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range faults {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "cases.yaml: ") {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	many := func(cases int) string {
		return "cases: [&a {prompt: x, skill: mail}" + strings.Repeat(",*a", cases-1) + "]"
	}
	for text, want := range map[string]string{
		many(MaxCases + 1):                  "over the limit of 50000 cases",
		strings.Repeat(" ", maxFileBytes+1): "over the limit of 16777216 bytes",
		start + "    skill: [" + strings.Repeat("mail,", maxAlternatives+1) + "]": "from 1 to 100 alternatives",
	} {
		if _, err := load(t, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
	skills := make([]*skill.Skill, 2000)
	for i := range skills {
		skills[i] = skill.New(fmt.Sprint("s", i), "About it", "", nil)
	}
	if _, err := Load(write(t, many(maxOffers/len(skills)+1)), skill.NewLibrary(skills), 0); !strings.Contains(fmt.Sprint(err), "--slate-size") {
		t.Error(err)
	}
	large, crowded := t.TempDir(), fstest.MapFS{}
	if err := errors.Join(os.WriteFile(large+"/a", nil, 0o644), os.Truncate(large+"/a", maxFixtureBytes+1)); err != nil {
		t.Fatal(err)
	}
	for i := range maxFixtureFiles + 1 {
		crowded[fmt.Sprint(i)] = &fstest.MapFile{}
	}
	for _, files := range []fs.FS{os.DirFS(large), crowded} {
		if _, err := readTree(files); !strings.Contains(fmt.Sprint(err), "128 MiB in 50000 files") {
			t.Error(err)
		}
	}
}

func TestACommentMayFollowAPrompt(t *testing.T) {
	all, err := load(t, "cases:\n  - prompt: Do it # why\n    skill: mail #why\n  - prompt: 'Close #12' #why\n    skill: mail")
	if err != nil || all[0].Prompt != "Do it" || all[1].Prompt != "Close #12" {
		t.Error(all, err)
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "cases:\n  - prompt: |\n      Do\n      it\n    skill: [pdf-forms, mail]\n"
	var first string
	for _, text := range []string{clean, "\ufeff\n" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.Replace(clean, "skill", "Skill", 1)} {
		all, err := load(t, text)
		if err != nil {
			t.Fatal(err)
		}
		var shown []any
		for _, entry := range all[0].Slate.Shuffled(0) {
			shown = append(shown, entry.Offer())
		}
		if got := fmt.Sprint(shown); got != "[{ledger-report misleading} {mail oracle} {pdf-forms oracle}]" {
			t.Error(got)
		}
		digest, err := all[0].Digest()
		if first == "" {
			first = digest
		}
		if err != nil || digest != first {
			t.Errorf("%q: %s, %v", text, digest, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range faults {
		f.Add(text)
	}
	f.Add("cases: &all\n  - &one {prompt: &p x, skill: [*p]}\n  - *one\n  - *all")
	f.Fuzz(func(t *testing.T, text string) {
		all, _ := parse(text)
		for _, c := range all {
			if c.prompt.text == "" || len(c.skills) == 0 {
				t.Errorf("%+v was accepted", c)
			}
		}
	})
}
