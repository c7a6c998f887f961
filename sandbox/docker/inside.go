package docker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"skillslate/sandbox"
)

// readInside returns the text of a file that lies in dir.
func readInside(dir, file string, limit int64) (string, error) {
	if err := checkInside(dir, file); err != nil {
		return "", err
	}
	if info, err := os.Stat(file); err == nil && (!info.Mode().IsRegular() || info.Size() > limit) {
		return "", fmt.Errorf("%w: %s is not a plain file of at most %d KiB", sandbox.ErrUnsupported, file, limit>>10)
	}
	data, err := os.ReadFile(file)
	return strings.TrimPrefix(string(data), "\ufeff"), err
}

// checkInside refuses a path that leads out of dir, by its name or by a link.
func checkInside(dir, file string) error {
	outside := fmt.Errorf("%w: %s is not in the task's folder, and no other file of the host enters a sandbox", sandbox.ErrUnsupported, file)
	inside, err := filepath.Rel(dir, file)
	if err != nil || !filepath.IsLocal(inside) {
		return outside
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err := root.Stat(inside); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return outside
	}
	return nil
}
