package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"skillslate/results/record"
)

// maxLine is far above any record that an episode's limits allow.
const maxLine = 64 << 20

// A journal is a file of JSON lines that only grows. Each is written in one call, so a kill can tear only the last.
type journal struct {
	file *os.File
	size int64
	line bytes.Buffer

	unsynced bool
}

// openJournal opens or creates a journal, and leaves it ending in a whole line.
func openJournal(path string) (*journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	j := &journal{file: file}
	if err := j.mend(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return j, nil
}

func (j *journal) mend() (err error) {
	if j.size, err = j.file.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	j.unsynced = j.size > 0 // a run that was killed may have left its lines so
	var tail []byte         // what follows the last line end
	for bytes.IndexByte(tail, '\n') < 0 && int64(len(tail)) < j.size {
		tail = make([]byte, min(int64(2*len(tail)+4096), j.size))
		if _, err := j.file.ReadAt(tail, j.size-int64(len(tail))); err != nil {
			return err
		}
	}
	if bytes.HasSuffix(tail, []byte("\n\x00")) || bytes.HasSuffix(tail, []byte("\x00\n")) {
		return fmt.Errorf("%s is in UTF-16; save it as UTF-8 to go on", j.file.Name())
	}
	switch tail = tail[bytes.LastIndexByte(tail, '\n')+1:]; {
	case json.Valid(trimBOM(tail)):
		return j.write([]byte{'\n'})
	case !isTorn(tail):
		return fmt.Errorf("%s is damaged: its last line is no record; delete that line to go on", j.file.Name())
	}
	j.size -= int64(len(tail))
	return j.file.Truncate(j.size)
}

func (j *journal) write(data []byte) error {
	j.unsynced = true
	if _, err := j.file.WriteAt(data, j.size); err != nil {
		_ = j.file.Truncate(j.size) // or a shorter line, which a full disk may yet take, would leave the end of this one behind it
		return err
	}
	j.size += int64(len(data))
	return nil
}

func (j *journal) append(value any) (record.Extent, error) {
	j.line.Reset()
	encoder := json.NewEncoder(&j.line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return record.Extent{}, err
	}
	extent := record.Extent{Offset: j.size, Length: int64(j.line.Len())}
	return extent, j.write(j.line.Bytes())
}

func (j *journal) sync() error {
	if !j.unsynced {
		return nil
	}
	j.unsynced = false
	return j.file.Sync()
}

func (j *journal) close() error { return errors.Join(j.sync(), j.file.Close()) }

// isTorn reports whether a last line is what a kill or a loss of power leaves: the start of a record, perhaps with zeros for the rest.
func isTorn(line []byte) bool {
	line = bytes.TrimSpace(bytes.TrimRight(trimBOM(line), "\x00"))
	if len(line) == 0 {
		return true
	}
	return line[0] == '{' && (json.Valid(line) || errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(any)), io.ErrUnexpectedEOF))
}

func trimBOM(line []byte) []byte { return bytes.TrimPrefix(line, []byte("\ufeff")) }
