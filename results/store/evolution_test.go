package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillslate/results/record"
)

func TestAnEvolutionWritesToNoFileOfAUsers(t *testing.T) {
	for _, name := range []string{EvolvedFile, LabelledFile, OutcomesFile, RepliesFile} {
		dir := t.TempDir()
		must(0, os.WriteFile(filepath.Join(dir, name), []byte("{}\n"), 0o644))
		if _, err := BeginEvolution(dir, newRun()); err == nil || !strings.Contains(err.Error(), name+" of its own") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAResultThatWasEditedIsKept(t *testing.T) {
	e := must(BeginEvolution(t.TempDir(), newRun()))
	defer e.Close()
	must(0, e.Finish("made", record.Evolved{}))
	must(0, e.Finish("made", record.Evolved{}))
	path := filepath.Join(e.Dir, EvolvedFile)
	must(0, os.WriteFile(path, []byte("polished"), 0o644))
	if err := e.Finish("made", record.Evolved{}); err == nil || !strings.Contains(err.Error(), path) || string(must(os.ReadFile(path))) != "polished" {
		t.Error(err)
	}
}
