package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesHead = `harness contains the Go modules below, each under its own licence. Their source is unchanged, and is at
https://pkg.go.dev/MODULE@VERSION or from "go mod download MODULE@VERSION".
`

// embeddedPrograms are compiled into the harness as data, so its own imports do not list theirs.
var embeddedPrograms = map[string]platform{"./sandbox/wasm/guest": "wasip1/wasm", "./sandbox/docker/keeper": "linux/amd64"}

var noticeFile = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents)([-_.][-\w]*)?(\.txt|\.md)?$`)

type module struct {
	Path, Version, Dir string
	Main               bool
}

// thirdPartyNotices gathers the licences of all that a platform's binary holds. A module with none is an error.
func thirdPartyNotices(p platform) ([]byte, error) {
	goRoot, err := p.goTool("env", "GOROOT", "GOVERSION")
	if err != nil {
		return nil, err
	}
	root, version, _ := strings.Cut(strings.TrimSpace(string(goRoot)), "\n")
	folders := map[module][]string{{Path: "std", Version: version, Dir: root}: {root}}
	programs := maps.Clone(embeddedPrograms)
	programs["./harness"] = p
	for program, platform := range programs {
		if err := addImports(folders, program, platform); err != nil {
			return nil, err
		}
	}
	out := []byte(noticesHead)
	for _, m := range slices.SortedFunc(maps.Keys(folders), func(a, b module) int { return strings.Compare(a.Path, b.Path) }) {
		notices, err := m.notices(slices.Compact(slices.Sorted(slices.Values(folders[m]))))
		if err != nil {
			return nil, err
		}
		out = append(out, notices...)
	}
	return out, nil
}

// addImports adds the folder of each outside package that a program imports, and those above it in its module.
func addImports(folders map[module][]string, program string, p platform) error {
	listed, err := p.goTool("list", "-deps", "-json=Dir,Module", program)
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var imported struct {
			Dir    string
			Module *module
		}
		if err := decoder.Decode(&imported); err != nil {
			return err
		}
		if m := imported.Module; m != nil && !m.Main {
			for dir := imported.Dir; len(dir) >= len(m.Dir); dir = filepath.Dir(dir) {
				folders[*m] = append(folders[*m], dir)
			}
		}
	}
	return nil
}

func (m module) notices(folders []string) (out []byte, _ error) {
	for _, folder := range folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeFile.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			out = fmt.Appendf(out, "\n======== %s@%s%s ========\n\n%s", m.Path, m.Version, filepath.ToSlash(strings.TrimPrefix(path, m.Dir)), text)
		}
	}
	if out == nil {
		return nil, fmt.Errorf("%s@%s has no licence file", m.Path, m.Version)
	}
	return out, nil
}
