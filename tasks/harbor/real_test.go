//go:build real

package harbor

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"skillslate/results/record"
)

const publicManifests = "../../../shared/data/task-manifests/*/*/"

func glob(t *testing.T, pattern string, want int) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) != want {
		t.Fatalf("%s matches %d files, want %d: %v", pattern, len(paths), want, err)
	}
	return paths
}

// withoutBlanks drops what is unset, which Python writes as null and Go as a zero value.
func withoutBlanks(value any) any {
	switch value := value.(type) {
	case table:
		for key, item := range value {
			if value[key] = withoutBlanks(item); value[key] == nil {
				delete(value, key)
			}
		}
		if len(value) == 0 {
			return nil
		}
	case []any:
		for i, item := range value {
			value[i] = withoutBlanks(item)
		}
		if len(value) == 0 {
			return nil
		}
	}
	if value == "" || value == 0.0 {
		return nil
	}
	return value
}

// spellOut expands the two shorthands that Harbor's model keeps.
func spellOut(part table) {
	artifacts, _ := part["artifacts"].([]any)
	for i, artifact := range artifacts {
		if source, short := artifact.(string); short {
			artifacts[i] = table{"source": source}
		}
	}
	if least, short := part["min_reward"].(float64); short {
		part["min_reward"] = table{mainReward: least}
	}
	steps, _ := part["steps"].([]any)
	for _, step := range steps {
		spellOut(step.(table))
	}
}

func TestRealManifestsAgreeWithHarbor(t *testing.T) {
	paths := glob(t, publicManifests+manifestFile, 49)
	peer := exec.CommandContext(t.Context(), os.Getenv("HARBOR_PYTHON"), append([]string{"testdata/manifests.py"}, paths...)...)
	peer.Stderr = os.Stderr
	out, err := peer.Output()
	var theirs map[string]table
	if err != nil || json.Unmarshal(out, &theirs) != nil {
		t.Fatalf("$HARBOR_PYTHON: %v\n%s", err, out)
	}
	compared := 0
	for _, path := range paths {
		manifest, err := parseFile(folder(filepath.Dir(path)), manifestFile, ParseManifest)
		if err != nil {
			t.Error(err)
		}
		if err != nil || theirs[path] == nil {
			continue
		}
		var ours table
		if err := json.Unmarshal([]byte(record.JSON(manifest)), &ours); err != nil {
			t.Fatal(err)
		}
		spellOut(theirs[path])
		if got, want := withoutBlanks(ours), withoutBlanks(theirs[path]); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", path, record.JSON(got), record.JSON(want))
		}
		compared++
	}
	if compared != 47 {
		t.Errorf("Harbor accepts %d manifests, want 47", compared)
	}
}

func TestRealDocumentsParse(t *testing.T) {
	refused := map[string]bool{}
	for _, path := range glob(t, publicManifests+documentFile, 11) {
		document, err := parseFile(folder(filepath.Dir(path)), documentFile, ParseDocument)
		if err != nil {
			t.Error(err)
			continue
		}
		if document.Prompt == "" || strings.Contains(document.Prompt, "## role:") {
			t.Errorf("%s has the prompt %q", path, document.Prompt)
		}
		if len(document.Unsupported) > 0 {
			refused[filepath.Base(filepath.Dir(path))] = true
		}
	}
	if want := map[string]bool{"harbor-parity": true, "multi-scene": true, "nudgebench-team": true, "private-facts-nudges": true}; !reflect.DeepEqual(refused, want) {
		t.Errorf("unsupported: %v, want %v", refused, want)
	}
}
