//go:build real

package skill

import (
	"os"
	"strings"
	"testing"

	otheryaml "go.yaml.in/yaml/v3"
)

func TestRealSkillsAgreeWithYAML(t *testing.T) {
	library, err := Load("../../../shared/data/skills")
	if err != nil {
		t.Fatal(err)
	}
	compared, ids := 0, map[string]bool{}
	for _, s := range library.Skills {
		ids[s.ID] = true
		data, err := os.ReadFile(s.Path)
		if err != nil {
			t.Fatal(err)
		}
		var front struct{ Description string }
		fenced, _, _ := strings.Cut(string(data), "\n---")
		if !strings.HasPrefix(fenced, "---") || otheryaml.Unmarshal([]byte(fenced), &front) != nil {
			continue
		}
		if compared++; strings.TrimSpace(front.Description) != s.Description {
			t.Errorf("%s:\n%q\n%q", s.Path, s.Description, front.Description)
		}
	}
	if len(ids) != 1373 || len(library.Broken) > 0 || compared < 1300 {
		t.Errorf("%d distinct skills, %d compared; broken: %v", len(ids), compared, library.Broken)
	}
}

func TestRealSkillsCanBeEdited(t *testing.T) {
	library, err := Load("../../../shared/data/skills")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range library.Skills {
		file, err := os.ReadFile(s.Path)
		if err != nil {
			t.Fatal(err)
		}
		described, err := s.WithDescription("Use when: it is #1")
		if err != nil || strings.TrimSpace(described.Body) != strings.TrimSpace(s.Body) {
			t.Errorf("%s: %v", s.Path, err)
		}
		longer, err := s.WithBody(s.WrittenBody() + "More.")
		if err != nil {
			t.Fatalf("%s: %v", s.Path, err)
		}
		if data, err := EncodeLike(file, longer.Text); err != nil || !strings.HasPrefix(string(data), string(file)) {
			t.Errorf("%s was not kept: %v", s.Path, err)
		}
	}
}
