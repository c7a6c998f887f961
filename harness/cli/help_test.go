package cli

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func leaves(cmd *cobra.Command) (all []*cobra.Command) {
	for _, child := range cmd.Commands() {
		all = append(all, leaves(child)...)
	}
	if all == nil {
		return []*cobra.Command{cmd}
	}
	return all
}

// calls returns the arguments of each call of the harness in a script.
func calls(t *testing.T, script string) (all [][]string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		t.Errorf("%v in\n%s", err, script)
		return nil
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && strings.TrimPrefix(call.Args[0].Lit(), "bin/") == "harness" {
			args, err := expand.Fields(nil, call.Args[1:]...)
			if err != nil {
				t.Errorf("%v in\n%s", err, script)
			}
			all = append(all, args)
		}
	}
	return all
}

// parse returns the command that some arguments name, if it takes the rest of them.
func parse(args []string) (*cobra.Command, error) {
	cmd, rest, err := rootCommand().Find(args)
	if err == nil {
		err = cmd.ParseFlags(rest)
	}
	if err == nil {
		err = cmd.ValidateArgs(cmd.Flags().Args())
	}
	return cmd, err
}

func TestEachCommandHasAnExampleThatItAccepts(t *testing.T) {
	for _, cmd := range leaves(rootCommand()) {
		shown := false
		for _, args := range calls(t, cmd.Example) {
			named, err := parse(args)
			if err != nil {
				t.Errorf("harness %s: %v", strings.Join(args, " "), err)
			}
			shown = shown || named.CommandPath() == cmd.CommandPath()
		}
		if !shown {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
	}
}

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md") // the pattern is well formed
	seen := 0
	for _, page := range append(pages, "../../README.md") {
		for _, block := range shellBlock.FindAllSubmatch(read(t, page), -1) {
			for _, args := range calls(t, string(block[1])) {
				if cmd, err := parse(args); err != nil || cmd.HasSubCommands() && args[0] != "--version" {
					t.Errorf("%s: harness %s: %v", page, strings.Join(args, " "), err)
				}
				seen++
			}
		}
	}
	if seen == 0 {
		t.Error("no command was found")
	}
}

func TestTheManualNamesOnlyTestsThatExist(t *testing.T) {
	var tests []byte
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, "_test.go") {
			tests = append(tests, read(t, path)...)
		}
		return err
	})
	pages, _ := filepath.Glob("../../docs/*.md") // the pattern is well formed
	if err != nil || len(pages) == 0 {
		t.Fatal(pages, err)
	}
	for _, page := range pages {
		for _, name := range regexp.MustCompile("`(Test\\w+)`").FindAllSubmatch(read(t, page), -1) {
			if !bytes.Contains(tests, fmt.Appendf(nil, "func %s(", name[1])) {
				t.Errorf("%s names %s, which is no test", page, name[1])
			}
		}
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
