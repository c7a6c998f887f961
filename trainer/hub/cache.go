package hub

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"skillslate/trainer/textfile"
)

const lockPoll = 50 * time.Millisecond

// symlink is replaced in tests by one that refuses, as Windows may.
var symlink = os.Symlink

func (r *repo) path(parts ...string) string {
	return filepath.Join(r.cache, r.folder, filepath.Join(parts...))
}

func (r *repo) snapshot(commit string) string { return r.path("snapshots", commit) }

func exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}

func makeParents(paths ...string) (err error) {
	for _, path := range paths {
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777))
	}
	return err
}

// knownCommit is the commit that the revision is or last named, if any.
func (r *repo) knownCommit() string {
	if isCommit(r.revision) {
		return r.revision
	}
	commit, _ := os.ReadFile(r.path("refs", r.revision))
	return strings.TrimSpace(string(commit))
}

func (r *repo) setRef(commit string) error {
	if r.knownCommit() == commit {
		return nil
	}
	ref, draft := r.path("refs", r.revision), r.path("blobs", rand.Text()+".incomplete")
	defer os.Remove(draft)
	if err := cmp.Or(makeParents(ref, draft), os.WriteFile(draft, []byte(commit), 0o666)); err != nil {
		return err
	}
	// Windows refuses the rename while another process reads the ref, which that one may just have set.
	if err := os.Rename(draft, ref); err != nil && r.knownCommit() != commit {
		return err
	}
	return nil
}

// get puts a file into a commit's snapshot, or returns errNoFile.
func (r *repo) get(ctx context.Context, commit, file string) error {
	absent := r.path(".no_exist", commit, file)
	if exists(r.snapshot(commit), file) {
		return nil
	}
	if exists(absent) {
		return errNoFile
	}
	meta, err := r.head(ctx, attempts, commit, file)
	if errors.Is(err, errNeverThere) && makeParents(absent) == nil {
		_ = os.WriteFile(absent, nil, 0o666) // it only saves a request, and the cache may be read-only
	}
	switch {
	case err != nil:
		return err
	case meta.size > textfile.MaxBytes && !strings.HasSuffix(file, weightsSuffix):
		return fmt.Errorf("%d bytes is over the limit of %d MiB", meta.size, textfile.MaxBytes>>20)
	}
	if err = r.store(ctx, file, meta); errors.Is(err, errNoFile) {
		return errors.New("the server lists the file but does not send it: try again")
	}
	return err
}

// store downloads a blob unless it is there and links the snapshot to it, under the lock that huggingface_hub takes.
func (r *repo) store(ctx context.Context, file string, meta metadata) error {
	blob, pointer := r.path("blobs", meta.etag), filepath.Join(r.snapshot(meta.commit), file)
	lock := flock.New(filepath.Join(r.cache, ".locks", r.folder, meta.etag+".lock"), flock.SetPermissions(0o664))
	if err := makeParents(blob, pointer, lock.Path()); err != nil {
		return err
	}
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	defer lock.Close()
	if exists(pointer) {
		return nil
	}
	shared := exists(blob)
	if !shared {
		partial := blob + ".incomplete"
		if err := retry(ctx, attempts, func() error { return r.resume(ctx, file, meta, partial) }); err != nil {
			return err
		}
		if err := os.Rename(partial, blob); err != nil {
			return err
		}
	}
	_ = os.Remove(pointer) // a link whose blob was deleted
	if target, err := filepath.Rel(filepath.Dir(pointer), blob); err == nil && symlink(target, pointer) == nil {
		return nil
	}
	if shared {
		return os.Link(blob, pointer)
	}
	return os.Rename(blob, pointer)
}

// resume brings a partial download to its end and verifies it. It empties one that proves wrong.
func (r *repo) resume(ctx context.Context, file string, meta metadata, partial string) (err error) {
	f, err := os.OpenFile(partial, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, f.Close()) }()
	have, err := f.Seek(0, io.SeekEnd)
	if err == nil && have < meta.size {
		err = r.request(ctx, http.MethodGet, meta.commit, file, have, func(resp *http.Response, body io.Reader) error {
			if resp.StatusCode != http.StatusPartialContent {
				have = 0
			}
			return r.receive(f, body, file, have, meta.size)
		})
	}
	if err != nil {
		return err
	}
	if err = verify(f, meta); err == nil {
		return f.Sync()
	}
	if have > 0 {
		err = transient{error: err} // the fault may lie in the part from before
	}
	return cmp.Or(f.Truncate(0), err)
}

// receive writes body to f from have on, stopping one byte past size so that verify sees an overrun.
func (r *repo) receive(f *os.File, body io.Reader, file string, have, size int64) error {
	body = io.LimitReader(body, size-have+1)
	if r.Progress != nil {
		progress := r.Progress(file, have, size)
		defer progress.Close()
		body = io.TeeReader(body, progress)
	}
	_, err := io.Copy(io.NewOffsetWriter(f, have), body)
	return err
}

// verify checks a file's size and, where the etag is one, its hash: SHA-256 for a large file, else git's id of the blob.
func verify(f *os.File, meta metadata) error {
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size != meta.size {
		return fmt.Errorf("got %d bytes, not %d: try again", size, meta.size)
	}
	var sum hash.Hash
	switch want, err := hex.DecodeString(meta.etag); {
	case err == nil && len(want) == sha256.Size:
		sum = sha256.New()
	case err == nil && len(want) == sha1.Size:
		sum = sha1.New()
		fmt.Fprintf(sum, "blob %d\x00", size)
	default:
		return nil
	}
	if _, err := io.Copy(sum, io.NewSectionReader(f, 0, size)); err != nil {
		return err
	}
	if !strings.EqualFold(hex.EncodeToString(sum.Sum(nil)), meta.etag) {
		return errors.New("the download does not match its hash: try again")
	}
	return nil
}
