package family

import (
	"archive/tar"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"skillslate/sandbox"
)

// must is for encoders that write to memory, which fail only by a fault in a family.
func must(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		panic(err)
	}
}

// LinesText ends each line and joins them.
func LinesText(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// List is the value of an input that has several items. Sorting hides which part each was drawn to play.
func List(items []string) string { return strings.Join(slices.Sorted(slices.Values(items)), " ") }

// CSVText encodes rows.
func CSVText(rows [][]string) string {
	var out strings.Builder
	must(csv.NewWriter(&out).WriteAll(rows))
	return out.String()
}

// JSONText encodes a value, indented.
func JSONText(value any) string { return encodeJSON("  ", value) }

// JSONLines encodes values, one to a line.
func JSONLines[T any](values []T) string { return encodeJSON("", values...) }

func encodeJSON[T any](indent string, values ...T) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	for _, value := range values {
		must(encoder.Encode(value))
	}
	return out.String()
}

// Gzipped compresses data.
func Gzipped(data string) string {
	var out strings.Builder
	// The stateless level sets up no tables, which would cost more than all the rest of a task.
	writer, err := gzip.NewWriterLevel(&out, gzip.StatelessCompression)
	must(err)
	_, err = writer.Write([]byte(data))
	must(err, writer.Close())
	return out.String()
}

// Tarred archives regular files.
func Tarred(files sandbox.Tree) string {
	var out strings.Builder
	writer := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		must(writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(file.Data)), Mode: int64(file.Perm()), ModTime: DaysAgo(1)}))
		_, err := writer.Write([]byte(file.Data))
		must(err)
	}
	must(writer.Close())
	return out.String()
}

// Money writes cents with two decimals.
func Money(cents int) string { return fmt.Sprintf("%.2f", float64(cents)/100) }
