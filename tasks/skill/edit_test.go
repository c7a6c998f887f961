package skill

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"pgregory.net/rapid"

	"skillslate/sandbox"
)

func mustParse(t *testing.T, text string) *Skill {
	t.Helper()
	s, err := Parse("pdf", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestWithDescription(t *testing.T) {
	const entry = "description: Fill forms\n"
	for text, want := range map[string]string{
		"---\nname:  'pdf' # ours\ndescription: Old\n---\nBody":               "---\nname:  'pdf' # ours\n" + entry + "---\nBody",
		"\n--- \nDescription: >-\n  One\n\n  two\n\n# why\nname: pdf\n---\n":  "\n--- \n" + entry + "\n# why\nname: pdf\n---\n",
		"---\ndescription: Use when: a\nform\nmeta:\n  description: x\n---\n": "---\n" + entry + "meta:\n  description: x\n---\n",
		"---\nname: pdf\n---\nFirst words.\ndescription: in the body\n":       "---\nname: pdf\n" + entry + "---\nFirst words.\ndescription: in the body\n",
		"# Title\nFirst words.":                                                "---\n" + entry + "---\n# Title\nFirst words.",
		"name: pdf\ndescription: Old\n\nBody":                                  "name: pdf\n" + entry + "\nBody",
		"---\ndescription: &d Old\nsummary: *d\n---\n":                         "",
		"---\n\"description\": Old\n---\n":                                     "",
		"---\n  name: pdf\n  description: Old\n---\n":                          "",
		"---\nname: pdf\ndescription: Old\n\"allowed-tools\": [Read]\n---\nHi": "---\nname: pdf\n" + entry + "\"allowed-tools\": [Read]\n---\nHi",
	} {
		edited, err := mustParse(t, text).WithDescription("Fill forms")
		if want == "" && err == nil || want != "" && (err != nil || edited.Text != want) {
			t.Errorf("%q: %+v, %v", text, edited, err)
		}
	}
}

func TestWithBody(t *testing.T) {
	for text, want := range map[string]string{
		clean:                           "---\nname: pdf\ndescription: Fill forms, café\n---\n---\nname: new\n---\n",
		"---\ndescription: Forms\n---":  "---\ndescription: Forms\n---\n---\nname: new\n---\n",
		"description: Forms":            "description: Forms\n\n---\nname: new\n---\n",
		"---\nname: pdf\n---\nStand-in": "",
		"No front matter":               "",
	} {
		edited, err := mustParse(t, text).WithBody("---\nname: new\n---\n")
		if want == "" && err == nil || want != "" && (err != nil || edited.Text != want) {
			t.Errorf("%q: %+v, %v", text, edited, err)
		}
	}
}

func TestAnEditKeepsTheOtherFilesAndLeavesTheOriginal(t *testing.T) {
	original := New("pdf", "Forms", "Old\n", sandbox.Tree{"more.md": {Data: "more"}})
	edited, err := original.WithBody("New\n")
	if err != nil {
		t.Fatal(err)
	}
	now, _ := edited.Files()
	before, _ := original.Files()
	if now["more.md"].Data != "more" || now[FileName].Data != edited.Text || before[FileName].Data != original.Text {
		t.Errorf("%v, from %v", now, before)
	}
}

func TestAnyDescriptionChangesOnlyItsOwnBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"})
		before := "---" + end.Draw(t, "end") + "name: pdf" + end.Draw(t, "end")
		after := "license: MIT" + end.Draw(t, "end") + "---" + end.Draw(t, "end") + "café" + end.Draw(t, "end") + "last"
		saved := rapid.SampledFrom([]encoding.Encoding{encoding.Nop, byteOrderMarks["\xef\xbb\xbf"], byteOrderMarks["\xff\xfe"], byteOrderMarks["\xfe\xff"]}).Draw(t, "encoding")
		encode := func(text string) []byte {
			data, _ := saved.NewEncoder().Bytes([]byte(text))
			return data
		}
		description := strings.TrimSpace("a" + rapid.OneOf(rapid.String(), rapid.StringMatching(`[a:#'"\\ \n-]*`)).Draw(t, "description"))
		file := encode(before + "description: Old" + end.Draw(t, "end") + after)
		original, _ := Parse("pdf", file)
		edited, err := original.WithDescription(description)
		if err != nil {
			t.Fatal(err)
		}
		data, _ := EncodeLike(file, edited.Text)
		again, err := Parse("pdf", data)
		if err != nil || again.Description != description || again.Problems != nil ||
			!bytes.HasPrefix(data, encode(before)) || !bytes.HasSuffix(data, encode(after)[len(encode("")):]) {
			t.Fatalf("%q: %+v, %v", data, again, err)
		}
	})
}

func FuzzEdit(f *testing.F) {
	for _, test := range parseCases {
		f.Add(test.text, "Fill: forms")
	}
	f.Fuzz(func(t *testing.T, text, change string) {
		s, err := Parse("pdf", []byte(text))
		if err != nil {
			return
		}
		if edited, err := s.WithDescription(change); err == nil &&
			(edited.Name != s.Name || strings.TrimSpace(edited.WrittenBody()) != strings.TrimSpace(s.WrittenBody())) {
			t.Fatalf("the description: %q", edited.Text)
		}
		if edited, err := s.WithBody(change); err == nil && !strings.HasSuffix(edited.Text, change) {
			t.Fatalf("the body: %q", edited.Text)
		}
	})
}
