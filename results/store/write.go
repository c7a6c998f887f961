package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"skillslate/results/record"
)

// A Writer adds trials to a run folder, which it holds locked.
type Writer struct {
	*Folder
	lock                *flock.Flock
	trials, transcripts *journal
	synced              time.Time
}

// NewDir makes a new folder under parent, named for the time.
func NewDir(parent string, now time.Time) (string, error) {
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", err
	}
	base := filepath.Join(parent, now.Format("20060102-150405"))
	for dir, n := base, 2; ; dir, n = fmt.Sprintf("%s-%d", base, n), n+1 {
		if err := os.Mkdir(dir, 0o755); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// Lock makes a folder if need be, and keeps other runs out of it until it is unlocked.
func Lock(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("%s is in use by another run; wait for that to end, or use another --out", dir)
	}
	return lock, nil
}

// Begin starts a run in dir, or resumes the very same run there. It changes nothing in a folder that holds another.
func Begin(dir string, run *record.Run) (*Writer, error) {
	lock, err := Lock(dir)
	if err != nil {
		return nil, err
	}
	w := &Writer{Folder: newFolder(dir, run), lock: lock, synced: time.Now()}
	if err := w.open(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Writer) open() error {
	stored, err := Open(w.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = w.writeRun()
	} else if err == nil {
		// A training run drops all that follows its checkpoint, damaged or not.
		if err = stored.Holds(w.Run); err == nil && w.Run.Training == nil {
			err = stored.checkWhole()
		}
	}
	if err == nil {
		w.trials, err = openJournal(filepath.Join(w.Dir, trialsFile))
	}
	if err == nil {
		w.transcripts, err = openJournal(filepath.Join(w.Dir, transcriptsFile))
	}
	return err
}

// Holds returns an error that says how the folder's run differs from this one, if it does.
func (f *Folder) Holds(run *record.Run) error {
	differences, was, now := f.Run.Differences(run), f.Run.Settings.Sandbox, run.Settings.Sandbox
	switch {
	case len(differences) == 0:
		return nil
	case len(differences) == 1 && was != now && guestVersion.ReplaceAllString(was, "wasm") == guestVersion.ReplaceAllString(now, "wasm"):
		return fmt.Errorf("%s was begun by another release, whose sandbox may give other results. Finish it with that release, or use another --out. "+
			"To go on with this one all the same, replace %q by %q in %s", f.Dir, was, now, filepath.Join(f.Dir, runFile))
	}
	return fmt.Errorf("%s holds another run, so it cannot be resumed; it has %s. Use its settings, or another --out", f.Dir, strings.Join(differences, "; "))
}

var guestVersion = regexp.MustCompile(`^wasm \w+`)

// checkWhole finds the damage that a resume would write over or build on.
func (f *Folder) checkWhole() error {
	path, size := filepath.Join(f.Dir, transcriptsFile), int64(0)
	if info, err := os.Stat(path); err == nil {
		size = info.Size()
	}
	whole := 0
	for trial, err := range f.Trials() {
		switch {
		case errors.Is(err, fs.ErrNotExist) && size == 0: // killed before it had made its journals
			return nil
		case errors.Is(err, fs.ErrNotExist):
			err = fmt.Errorf("%w; restore it, or use another --out", err)
		case err == nil && trial.Transcript.Offset+trial.Transcript.Length > size:
			if _, lost := f.Transcript(trial); lost != nil {
				err = fmt.Errorf("%s is missing or cut short; restore it, or keep only the first %d lines of %s, and a resume runs the other trials again", path, whole, trialsFile)
			}
		}
		if err != nil {
			return fmt.Errorf("%s is damaged, and is left as it is: %w", f.Dir, err)
		}
		whole++
	}
	return nil
}

func (w *Writer) writeRun() error {
	for _, name := range []string{trialsFile, transcriptsFile, stepsFile, checkpointsDir, ModelDir} {
		if _, err := os.Stat(filepath.Join(w.Dir, name)); err == nil {
			return fmt.Errorf("%s has a %s but no %s; use another --out", w.Dir, name, runFile)
		}
	}
	return WriteWhole(filepath.Join(w.Dir, runFile), func(file io.Writer) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(w.Run)
	})
}

// syncInterval bounds what a loss of power can cost. A killed process costs nothing that was appended.
const syncInterval = 5 * time.Second

// Append stores a trial. The transcript goes first, so that a stored trial always has one.
func (w *Writer) Append(trial record.Trial) (err error) {
	trial.Digest = record.Digest(trial.Messages)
	if trial.Transcript, err = w.transcripts.append(transcript{trial.Key, trial.Messages}); err != nil {
		return err
	}
	if _, err = w.trials.append(trial); err != nil || time.Since(w.synced) < syncInterval {
		return err
	}
	w.synced = time.Now()
	return errors.Join(w.transcripts.sync(), w.trials.sync())
}

// Close syncs the files and frees the folder.
func (w *Writer) Close() (err error) {
	for _, j := range []*journal{w.transcripts, w.trials} {
		if j != nil {
			err = errors.Join(err, j.close())
		}
	}
	return errors.Join(err, w.lock.Unlock())
}
