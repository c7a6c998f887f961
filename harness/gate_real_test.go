//go:build real

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestRealGateNamesTheSpoiledSkill(t *testing.T) {
	params := scripts(t, "testdata/gate")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := os.CopyFS(filepath.Join(env.WorkDir, "skills"), os.DirFS("../../shared/data/skills/superpowers")); err != nil {
			return err
		}
		return setup(env)
	}
	testscript.Run(t, params)
}
