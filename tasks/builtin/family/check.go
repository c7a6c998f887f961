package family

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/sandbox"
)

// A Check judges a file by what it means, so that any correct way of making it passes.
type Check interface {
	// mismatch says what is wrong with the file, or returns "".
	mismatch(file sandbox.File) string
	// script is a command of checks.sh that succeeds for the same files.
	script() string
}

type presence string

// The checks that a missing file passes.
const (
	Absent   presence = "absent"
	Anything presence = "anything" // frees a file of the world to change or go
)

func (p presence) mismatch(sandbox.File) string {
	if p == Absent {
		return "should not be there"
	}
	return ""
}

// Same is this very file: its kind, bytes and permissions.
type Same sandbox.File

func (s Same) mismatch(file sandbox.File) string {
	switch want := sandbox.File(s); {
	case want.Mode.Type() != file.Mode.Type(), want.Data != file.Data:
		return "its contents differ"
	case want.Mode.IsRegular() && want.Perm() != file.Mode.Perm():
		return fmt.Sprintf("its mode is %o, want %o", file.Mode.Perm(), want.Perm())
	}
	return ""
}

// Link is a symbolic link to this target.
func Link(target string) Check { return Same{Mode: fs.ModeSymlink, Data: target} }

// WithMode adds permission bits to a check.
type WithMode struct {
	Mode  fs.FileMode
	Check Check
}

func (w WithMode) mismatch(file sandbox.File) string {
	if file.Mode.Perm() != w.Mode {
		return fmt.Sprintf("its mode is %o, want %o", file.Mode.Perm(), w.Mode)
	}
	return w.Check.mismatch(file)
}

// Text is these lines, give or take space at their ends and blank lines after the last.
type Text string

func (t Text) mismatch(file sandbox.File) string {
	return firstDifference(linesOf(string(t)), linesOf(file.Data))
}

// Unordered is Text with its lines in any order.
type Unordered string

func (u Unordered) mismatch(file sandbox.File) string {
	return firstDifference(slices.Sorted(slices.Values(linesOf(string(u)))), slices.Sorted(slices.Values(linesOf(file.Data))))
}

// maxLines is more than any check wants. Splitting no further keeps a huge file cheap.
const maxLines = 100_000

func linesOf(text string) []string {
	lines := strings.SplitN(strings.TrimRight(text, " \t\r\n"), "\n", maxLines)
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	return lines
}

func firstDifference(want, got []string) string {
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			return fmt.Sprintf("line %d is %.120q, want %.120q", i+1, got[i], want[i])
		}
	}
	if len(want) != len(got) {
		return fmt.Sprintf("%d lines, want %d", len(got), len(want))
	}
	return ""
}

// maxParsed bounds what a check will parse or unpack.
const maxParsed = 8 << 20

func bounded(data string) io.Reader { return io.LimitReader(strings.NewReader(data), maxParsed) }

// CSV is these rows, however they are quoted.
type CSV [][]string

func (c CSV) mismatch(file sandbox.File) string {
	rows, err := csv.NewReader(bounded(file.Data)).ReadAll()
	if err != nil {
		return "not CSV: " + err.Error()
	}
	return firstDifference(linesOf(CSVText(c)), linesOf(CSVText(rows)))
}

// JSON is a document equal to Value, whatever its layout and the order of its keys.
type JSON struct{ Value any }

func (j JSON) mismatch(file sandbox.File) string {
	var want, got any
	if err := json.Unmarshal([]byte(JSONText(j.Value)), &want); err != nil {
		panic(err) // JSONText wrote it
	}
	if err := json.Unmarshal([]byte(file.Data[:min(len(file.Data), maxParsed)]), &got); err != nil {
		return "not JSON: " + err.Error()
	}
	return jsonDifference("", want, got)
}

func jsonDifference(at string, want, got any) string {
	switch want := want.(type) {
	case float64:
		// The order of a sum leaves noise in its last digits.
		if number, ok := got.(float64); ok && math.Abs(number-want) < 1e-6 {
			return ""
		}
	case []any:
		if items, ok := got.([]any); ok && len(items) == len(want) {
			reason := ""
			for i := 0; reason == "" && i < len(want); i++ {
				reason = jsonDifference(fmt.Sprintf("%s[%d]", at, i), want[i], items[i])
			}
			return reason
		}
	case map[string]any:
		keys := slices.Sorted(maps.Keys(want))
		if fields, ok := got.(map[string]any); ok && slices.Equal(keys, slices.Sorted(maps.Keys(fields))) {
			reason := ""
			for i := 0; reason == "" && i < len(keys); i++ {
				reason = jsonDifference(at+"."+keys[i], want[keys[i]], fields[keys[i]])
			}
			return reason
		}
	default:
		if want == got {
			return ""
		}
	}
	return fmt.Sprintf("%s is %.120s, want %.120s", cmp.Or(at, "the document"), record.JSON(got), record.JSON(want))
}

// Gzip is a compressed file whose contents pass a check.
type Gzip struct{ Check Check }

func (g Gzip) mismatch(file sandbox.File) string {
	var data []byte
	reader, err := gzip.NewReader(strings.NewReader(file.Data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, maxParsed))
	}
	if err != nil {
		return "not gzip: " + err.Error()
	}
	file.Data = string(data)
	return g.Check.mismatch(file)
}

// Tar is an archive of just these files. Entries for folders, and a leading "./", make no difference.
type Tar map[string]Check

func (t Tar) mismatch(file sandbox.File) string {
	members := sandbox.Tree{}
	archive := tar.NewReader(bounded(file.Data))
	for left := int64(maxParsed); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return treeMismatch(t, members, func(string) bool { return true })
		}
		var data []byte
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(archive, left))
		}
		if err != nil {
			return "not a tar archive: " + err.Error()
		}
		left -= int64(len(data))
		members[path.Clean(header.Name)] = sandbox.File{Data: string(data) + header.Linkname, Mode: header.FileInfo().Mode()}
	}
}
