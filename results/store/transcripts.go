package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"skillslate/results/record"
)

type transcript struct {
	record.Key
	Messages []record.Message `json:"messages"`
}

// Transcript returns a trial's messages. Where an edit or other line ends have moved them, it finds the trial's last by its name.
func (f *Folder) Transcript(trial record.Trial) ([]record.Message, error) {
	file, err := os.Open(filepath.Join(f.Dir, transcriptsFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	at := func(extent record.Extent) ([]record.Message, bool) {
		var stored transcript
		err := json.NewDecoder(io.NewSectionReader(file, extent.Offset, extent.Length)).Decode(&stored)
		return stored.Messages, err == nil && stored.Key == trial.Key
	}
	messages, found := at(trial.Transcript)
	if !found {
		f.indexOnce.Do(func() { f.index = indexTranscripts(file) })
		messages, found = at(f.index[trial.Key])
	}
	if !found {
		return nil, fmt.Errorf("%s is damaged: the transcript of %s is not at byte %d", file.Name(), trial.Key, trial.Transcript.Offset)
	}
	return messages, nil
}

// indexTranscripts passes over what it cannot read, so that damage costs only the trials that it touches.
func indexTranscripts(file io.Reader) map[record.Key]record.Extent {
	index, offset := map[record.Key]record.Extent{}, 0
	for blocks := scanBlocks(file); blocks.Scan(); {
		for line := range bytes.Lines(blocks.Bytes()) {
			var key record.Key
			if offset, line = offset+len(line), trimBOM(line); json.Unmarshal(line, &key) == nil {
				index[key] = record.Extent{Offset: int64(offset - len(line)), Length: int64(len(line))}
			}
		}
	}
	return index
}
