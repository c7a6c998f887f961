//go:build real

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestRealSpoiledDescriptionIsRepaired(t *testing.T) {
	params := repairScript(t, "superpowers")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := os.CopyFS(filepath.Join(env.WorkDir, "skills"), os.DirFS("../../shared/data/skills/superpowers")); err != nil {
			return err
		}
		return setup(env)
	}
	params.Cmds["spoil"] = func(ts *testscript.TestScript, _ bool, args []string) {
		spoiled := regexp.MustCompile(`(?m)^description: .*`).ReplaceAllString(ts.ReadFile(args[0]), "description: A careful way of going about things")
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(spoiled), 0o644))
	}
	testscript.Run(t, params)
}
