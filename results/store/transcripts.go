package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/conc/stream"

	"skillslate/results/record"
)

type transcript struct {
	record.Key
	Messages []record.Message `json:"messages"`
}

// decodeTranscript reads long strings several times as fast as encoding/json.
func decodeTranscript(line []byte, into any) bool {
	return json.Unmarshal(line, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) == nil
}

// Transcript returns a trial's messages. Where an edit or other line ends have moved them, it finds the trial's last by its name.
func (f *Folder) Transcript(trial record.Trial) ([]record.Message, error) {
	file, err := os.Open(filepath.Join(f.Dir, transcriptsFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	at := func(extent record.Extent) ([]record.Message, bool) {
		if extent.Offset < 0 || extent.Length < 0 || extent.Length > info.Size()-extent.Offset {
			return nil, false
		}
		var stored transcript
		line := make([]byte, extent.Length)
		_, err := file.ReadAt(line, extent.Offset)
		found := err == nil && decodeTranscript(line, &stored) && stored.Key == trial.Key
		return stored.Messages, found
	}
	messages, found := at(trial.Transcript)
	if !found {
		f.indexOnce.Do(func() { f.index = f.indexTranscripts(file) })
		messages, found = at(f.index[trial.Key])
	}
	if !found {
		return nil, fmt.Errorf("%s is damaged: it lacks the transcript of %s under %s; %s", file.Name(), trial.Policy, trial.Key,
			f.remedy("delete that trial's line from "+trialsFile))
	}
	return messages, nil
}

// indexTranscripts passes over what it cannot read, so that damage costs only the trials that it touches.
func (f *Folder) indexTranscripts(file io.Reader) map[record.Key]record.Extent {
	index, copies, offset := map[record.Key]record.Extent{}, map[record.Key]int{}, 0
	for blocks := scanBlocks(file); blocks.Scan(); {
		for line := range bytes.Lines(blocks.Bytes()) {
			var key record.Key
			if offset, line = offset+len(line), trimBOM(line); decodeTranscript(line, &key) {
				index[key] = record.Extent{Offset: int64(offset - len(line)), Length: int64(len(line))}
				copies[key]++
			}
		}
	}
	// A trial that was run again has a transcript for each attempt, and an earlier one must not stand in for the last.
	for trial, err := range f.Trials() {
		if copies[trial.Key]--; err == nil && copies[trial.Key] < 0 {
			delete(index, trial.Key)
		}
	}
	return index
}

// WithTranscripts gives some of a folder's trials their messages and has them prepared, several at once.
// It then has each result used, in the trials' order, until there is an error.
func WithTranscripts[T any](ctx context.Context, f *Folder, trials []record.Trial, prepare func(record.Trial) (T, error), use func(T) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	pipeline := stream.New()
	for i := 0; i < len(trials) && ctx.Err() == nil; i++ {
		pipeline.Go(func() stream.Callback {
			var prepared T
			var err error
			trial := trials[i]
			if trial.Messages, err = f.Transcript(trial); err == nil {
				prepared, err = prepare(trial)
			}
			return func() {
				if err = cmp.Or(ctx.Err(), err); err == nil {
					err = use(prepared)
				}
				if err != nil {
					stop(err)
				}
			}
		})
	}
	pipeline.Wait()
	return context.Cause(ctx)
}
