// Dist builds the release archives and their checksums. Run it through `make dist`, from the repository's root.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var targets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func main() {
	out := flag.String("out", "dist", "the `DIR` of the archives")
	if flag.Parse(); flag.NArg() > 0 {
		targets = flag.Args()
	}
	if err := release(*out); err != nil {
		log.Fatal(err)
	}
}

func release(out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		name, data, err := pack(platform(target))
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), data, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		fmt.Println(filepath.Join(out, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

// A platform is GOOS/GOARCH.
type platform string

func (p platform) goTool(args ...string) ([]byte, error) {
	system, arch, _ := strings.Cut(string(p), "/")
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"), os.Stderr
	return cmd.Output()
}

func (p platform) compile() ([]byte, error) {
	scratch, err := os.MkdirTemp("", "dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "harness")
	if _, err := p.goTool("build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", binary, "./harness"); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// pack returns a platform's archive, which unpacks into one folder.
func pack(p platform) (name string, data []byte, err error) {
	binary, compileErr := p.compile()
	notices, noticesErr := thirdPartyNotices(p)
	files, manualErr := manual()
	if err := errors.Join(compileErr, noticesErr, manualErr); err != nil {
		return "", nil, err
	}
	folder, program, extension, archive := "skillslate-"+strings.ReplaceAll(string(p), "/", "-"), "bin/harness", ".tar.gz", tarball
	if strings.HasPrefix(string(p), "windows/") {
		program, extension, archive = "bin/harness.exe", ".zip", zipped
	}
	data, err = archive(folder, append(files, file{program, 0o755, binary}, file{"THIRD_PARTY_NOTICES.txt", 0o644, notices}))
	return folder + extension, data, err
}

func manual() (files []file, err error) {
	root := os.DirFS(".")
	pages, err := fs.Glob(root, "docs/*.*")
	if err != nil {
		return nil, err
	}
	for _, name := range append(pages, "README.md", "CHANGELOG.md", "harness/testdata/skillgate_trl.py") {
		data, err := fs.ReadFile(root, name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, data})
	}
	return files, nil
}
