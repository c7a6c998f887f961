package skill

import (
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

const clean = "---\nname: pdf\ndescription: Fill forms, café\n---\n# PDF\nSteps.\n"

func TestSavedFormsGiveTheCleanFile(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"), "UTF-16": string(wide),
	} {
		if s, err := Parse("pdf", []byte(text)); err != nil || s.Text != clean || s.Name != "pdf" || s.Description != "Fill forms, café" || s.Problems != nil {
			t.Errorf("%s: %+v, %v", name, s, err)
		}
	}
}

var parseCases = []struct{ text, description, problem, err string }{
	{text: "\n\n--- \nName: pdf\nDESCRIPTION: Forms\n---", description: "Forms"},
	{text: "---\nname: pdf\ndescription: >-\n  One\n  two\n---\n", description: "One two"},
	{text: "---\nname: pdf\ndescription: |\n  One\n  ---\n  two\n---\n", description: "One\n---\ntwo"},
	{text: "---\nname: &n pdf\ndescription: *n\n---\n", description: "pdf"},
	{text: "---\nname: pdf\ndescription: Use when: a form\n  is to be filled\nlicense: MIT\n---\n", description: "Use when: a form is to be filled", problem: "not valid YAML"},
	{text: "---\nname: pdf\ndescription: \"Say \\\"hi\\\"\"\ntags:\n  - @scope\n---\n", description: `Say "hi"`, problem: "not valid YAML"},
	{text: "---\nname: pdf\ndescription: [beta] Forms\n---\n", description: "[beta] Forms", problem: "not valid YAML"},
	{text: "name: pdf\ndescription: Forms\n\nText", description: "Forms", problem: "no --- lines"},
	{text: "# Title\n```\n\nFirst words.\n", description: "First words.", problem: "no front matter"},
	{text: "---\nname: pdf\ndescription:\n---\nFirst words.", description: "First words.", problem: "no description"},
	{text: "---\nname: PDF_x\ndescription: Forms\n---\n", description: "Forms", problem: "lower-case"},
	{text: "---\nname: pdf--forms\ndescription: Forms\n---\n", description: "Forms", problem: "single hyphens"},
	{text: "---\nname: other\ndescription: Forms\n---\n", description: "Forms", problem: "differs from the folder"},
	{text: "\n---\nname: pdf\ndescription: Forms\n", err: "line 2: the front matter is never closed"},
	{text: "---\nname: pdf\ndescription: caf\xe9\n---\n", err: "line 3: not UTF-8"},
	{text: "\ufffd\rtwo\rcaf\xe9", err: "line 3: not UTF-8"},
	{text: "---\nname: pdf\n---\n# Only a title\n", err: "no description"},
	{text: "", err: "no description"},
}

func TestParse(t *testing.T) {
	for _, test := range parseCases {
		s, err := Parse("pdf", []byte(test.text))
		if test.err != "" {
			if err == nil || !strings.Contains(err.Error(), test.err) {
				t.Errorf("%q: %v, want %q", test.text, err, test.err)
			}
		} else if err != nil || s.Description != test.description ||
			(test.problem == "") != (s.Problems == nil) || !strings.Contains(strings.Join(s.Problems, ";"), test.problem) {
			t.Errorf("%q: %+v, %v", test.text, s, err)
		}
	}
}

func TestANameMayBeInAnyScript(t *testing.T) {
	for folder, name := range map[string]string{"cafe\u0301-2": "café-2", "表格": "表格", strings.Repeat("é", maxName): strings.Repeat("é", maxName)} {
		if s, err := Parse(folder, []byte("---\nname: "+name+"\ndescription: Forms\n---\n")); err != nil || s.Problems != nil {
			t.Errorf("%+v, %v", s, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range parseCases {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse("pdf", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") {
				t.Fatalf("no line in %v", err)
			}
			return
		}
		if s.Name == "" || s.Description == "" || !utf8.ValidString(s.Text) {
			t.Fatalf("%+v", s)
		}
		if windows, err := Parse("pdf", []byte("\ufeff"+strings.ReplaceAll(s.Text, "\n", "\r\n"))); err != nil || windows.Description != s.Description {
			t.Fatalf("saved on Windows: %+v, %v", windows, err)
		}
	})
}
