// Package dataset reads files of records, in Parquet or JSON lines, into structs by their JSON tags.
package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"skillslate/results/jsonl"
)

// maxBytes bounds a file's records once unpacked. All of SWE-bench's training split is under 2 GiB.
const maxBytes = 4 << 30

func isParquet(path string) bool { return strings.EqualFold(filepath.Ext(path), ".parquet") }

// Named reports whether a file's name is that of either format.
func Named(path string) bool {
	return isParquet(path) || strings.EqualFold(filepath.Ext(path), ".jsonl")
}

// Each calls use with each record of a file. An error, use's too, comes back with the file and the line or row.
func Each[T any](path string, use func(T) error) error { return EachWithin(path, maxBytes, use) }

// EachWithin is Each with another limit on the records' size, which is a whole number of GiB.
func EachWithin[T any](path string, limit int64, use func(T) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("the records are over the limit of %d GiB", limit>>30)
	if info, err := file.Stat(); err != nil || info.Size() > limit {
		return fmt.Errorf("%s: %w", path, cmp.Or(err, tooLarge))
	}
	var size int64
	decode := func(text []byte) error {
		if size += int64(len(text)); size > limit {
			return tooLarge
		}
		var record T
		if err := json.Unmarshal(text, &record); err != nil {
			return explain(err)
		}
		return use(record)
	}
	if isParquet(path) {
		err = eachRow(file, decode)
	} else {
		err = eachLine(file, decode)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// explain words a mismatch without Go's types.
func explain(err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case wrong.Field == "":
		return errors.New("a record must be a JSON object")
	}
	return fmt.Errorf("%s cannot be of type %s", wrong.Field, wrong.Value)
}

func eachLine(file *os.File, decode func([]byte) error) error {
	for line, err := range jsonl.Lines(file) {
		if err == nil && !utf8.Valid(line.Text) { // package json would put another character in silently
			err = errors.New("not UTF-8 text; save the file in that encoding")
		} else if err == nil {
			err = decode(line.Text)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", line.Number, err)
		}
	}
	return nil
}

func eachRow(file *os.File, decode func([]byte) error) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var rows *parquet.GenericReader[any]
	err = guarded(func() error {
		opened, err := parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err == nil {
			rows = parquet.NewGenericReader[any](opened)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("not a whole Parquet file: %w", err)
	}
	defer rows.Close()
	for number := int64(1); number <= rows.NumRows(); number++ {
		var text []byte
		err := guarded(func() error {
			row := make([]any, 1)
			read, err := rows.Read(row)
			if read == 1 {
				text, err = json.Marshal(plain(row[0]))
			}
			return err
		})
		if err == nil {
			err = decode(text)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", number, err)
		}
	}
	return nil
}

// guarded turns into an error the panic with which package parquet meets some damaged files.
func guarded(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return read()
}

// plain makes a value one that JSON can hold. pandas writes NaN for a number that is missing.
func plain(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = plain(item)
		}
	case []any:
		for i, item := range value {
			value[i] = plain(item)
		}
	case []byte:
		return string(value)
	case float32:
		return plain(float64(value))
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil
		}
	}
	return value
}

// Text is a string that a file may have as a number, as SETA's ids and some versions are.
type Text string

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*t = Text(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}
