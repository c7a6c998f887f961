package trainer

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"skillslate/results/store"
)

// ErrEdited means that a file which decides the gradients is not as it was for the steps so far.
var ErrEdited = errors.New("has changed during the run")

const (
	watchFile = "watched.json"
	// watchedBytes is how much of a file is compared, since that is done at every step.
	watchedBytes = 64 << 20
)

// A Watch keeps a run from mixing two versions of some files unnoticed. The zero value watches none.
type Watch struct {
	Files     []string
	MayChange bool

	hashes map[string]string // by path
}

// hashFile returns "" for a file that cannot be read, which so differs from any that can.
func hashFile(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, io.LimitReader(file, watchedBytes)); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// check holds the files to their hashes, and then notes how they are now.
func (w *Watch) check() error {
	now := map[string]string{}
	for _, path := range w.Files {
		now[path] = hashFile(path)
	}
	for _, path := range slices.Sorted(maps.Keys(w.hashes)) {
		if now[path] != w.hashes[path] && !w.MayChange {
			return fmt.Errorf("%s %w", path, ErrEdited)
		}
	}
	w.hashes = now
	return nil
}

func (w *Watch) save(create store.Create) error {
	if len(w.hashes) == 0 {
		return nil
	}
	return create(watchFile, func(file io.Writer) error { return json.NewEncoder(file).Encode(w.hashes) })
}

// restore takes the hashes of a checkpoint, if it has any.
func (w *Watch) restore(dir string) error {
	path := filepath.Join(dir, watchFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &w.hashes); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
