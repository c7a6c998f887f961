package docker

import (
	"archive/tar"
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"skillslate/sandbox"
)

func save(t testing.TB, files sandbox.Tree) string {
	t.Helper()
	dir := t.TempDir()
	if err := files.Save(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestComposeFileGetsNothingOfTheHost(t *testing.T) {
	t.Setenv("SECRET", "host-only")
	outside := save(t, sandbox.Tree{"env": {Data: "A=1\n"}})
	for service, words := range map[string]string{
		"privileged: true":                  "services.main.privileged",
		"cap_add: [SYS_ADMIN]":              "services.main.cap_add",
		"pid: host":                         "services.main.pid",
		"extends: {file: x, service: y}":    "services.main.extends",
		"build: {context: ., ssh: [a]}":     "services.main.build.ssh",
		"network_mode: host":                "network_mode host",
		"volumes: ['..:/host']":             "not in the task's folder",
		"volumes: ['./link:/host']":         "not in the task's folder",
		"env_file: link/env":                "not in the task's folder",
		"build: ..":                         "not in the task's folder",
		"build: {dockerfile: ../other}":     "outside its context",
		"environment: {KEY: 'x ${SECRET}'}": "--pass-env SECRET",
	} {
		dir := save(t, sandbox.Tree{"c.yaml": {Data: "services: {main: {" + service + "}}"}, "link": {Data: outside, Mode: fs.ModeSymlink}})
		_, err := loadProject(t.Context(), &sandbox.Container{Dir: dir, Compose: "c.yaml"}, nil)
		if !errors.Is(err, sandbox.ErrUnsupported) || !strings.Contains(err.Error(), words) {
			t.Errorf("%s gives %v", service, err)
		}
	}
}

func TestComposeFileHasLimits(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("#", maxComposeBytes+1):                                                  "at most 64 KiB",
		"x-a: " + strings.Repeat("[", maxComposeDepth) + strings.Repeat("]", maxComposeDepth):   "32 levels",
		"x-a: &a [" + strings.Repeat("1,", 100) + "]\nx-b: [" + strings.Repeat("*a,", 60) + "]": "5000 values",
	} {
		_, err := loadProject(t.Context(), &sandbox.Container{Dir: save(t, sandbox.Tree{"c.yaml": {Data: text}}), Compose: "c.yaml"}, nil)
		if !errors.Is(err, sandbox.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gives %v", text, err)
		}
	}
}

func TestComposeFileTakesInNoOther(t *testing.T) {
	other := filepath.Join(save(t, sandbox.Tree{"c.yaml": {Data: "services: {main: {environment: {KEY: host-only}}}"}}), "c.yaml")
	for _, file := range []sandbox.File{
		{Data: other, Mode: fs.ModeSymlink},
		{Data: "services: {}\n---\ninclude: ['" + other + "']"},
		{Data: "services: {}\n---\nservices: {main: {extends: {file: '" + other + "', service: main}}}"},
	} {
		_, err := loadProject(t.Context(), &sandbox.Container{Dir: save(t, sandbox.Tree{"c.yaml": file}), Compose: "c.yaml"}, nil)
		if !errors.Is(err, sandbox.ErrUnsupported) {
			t.Errorf("%s gives %v", file.Data, err)
		}
	}
}

func TestComposeVariables(t *testing.T) {
	t.Setenv("SECRET", "host-only")
	const file = "services:\n  main:\n    privileged: false\n    environment: [SECRET, 'A=${SECRET:-none} $PASSED $GIVEN ${OWN} $$SHELLS']\n"
	for _, text := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n")} {
		dir := save(t, sandbox.Tree{"c.yaml": {Data: text}, ".env": {Data: "OWN=own\n"}})
		c := &sandbox.Container{Dir: dir, Compose: "c.yaml", ComposeEnv: map[string]string{"GIVEN": "given"}}
		project, err := loadProject(t.Context(), c, map[string]string{"PASSED": "passed"})
		if err != nil {
			t.Fatal(err)
		}
		if env := project.Services[mainService].Environment; env["SECRET"] != nil || valueOf(env["A"]) != "none passed given own $SHELLS" {
			t.Error(env.ToMapping())
		}
	}
}

func FuzzComposeFile(f *testing.F) {
	f.Add("services: {main: {build: ., volumes: ['./a:/b'], networks: [n], environment: ['A=${B:-c}']}}\nnetworks: {n: {}}")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if err := (sandbox.Tree{"c.yaml": {Data: text}}).Save(dir); err != nil {
			t.Fatal(err)
		}
		project, err := loadProject(t.Context(), &sandbox.Container{Dir: dir, Compose: "c.yaml"}, nil)
		if err == nil && project.Services[mainService].Privileged {
			t.Error("privileged")
		}
	})
}

func TestContextDependsOnContentAlone(t *testing.T) {
	contextOf := func(modified time.Time, ignored string) []byte {
		dir := save(t, sandbox.Tree{
			"Dockerfile": {}, ".dockerignore": {Data: "*\n!src\n**/*.log\n"}, "other": {Data: ignored}, "src/a.log": {},
			"src/a": {Data: "a", ModTime: modified}, "src/link": {Data: "../other", Mode: fs.ModeSymlink},
		})
		var data bytes.Buffer
		if err := (recipe{dir: dir, file: "Dockerfile"}).writeContext(&data, false); err != nil {
			t.Fatal(err)
		}
		return data.Bytes()
	}
	data := contextOf(sandbox.Epoch, "1")
	var names []string
	files := tar.NewReader(bytes.NewReader(data))
	for header, err := files.Next(); err == nil; header, err = files.Next() {
		names = append(names, header.Name)
	}
	if !slices.Equal(names, []string{".dockerignore", "Dockerfile", "src", "src/a", "src/link"}) || !bytes.Equal(data, contextOf(time.Now(), "2")) {
		t.Error(names)
	}
}
