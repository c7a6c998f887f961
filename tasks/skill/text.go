package skill

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// DecodeText takes a text file however it was saved, and returns it as UTF-8 with Unix line ends.
func DecodeText(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	if !isText(data) {
		lines := strings.Split(withUnixEnds(string(data)), "\n")
		return "", fmt.Errorf("line %d: not UTF-8 text; save it as UTF-8", 1+slices.IndexFunc(lines, func(line string) bool { return !isText([]byte(line)) }))
	}
	return withUnixEnds(string(data)), nil
}

func withUnixEnds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// ReadText is [DecodeText] for a file of at most limit bytes. Its errors leave out the path.
func ReadText(path string, limit int) (string, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return "", err
	}
	return DecodeText(data)
}

// ReadBytes is [ReadText] without the decoding.
func ReadBytes(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err == nil && len(data) > limit {
		err = fmt.Errorf("over the limit of %d bytes", limit)
	}
	return data, err
}

// byteOrderMarks start the encodings that [DecodeText] takes, beside plain UTF-8.
var byteOrderMarks = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

var (
	anyLineEnd = regexp.MustCompile(`\r\n?|\n`)
	anyLine    = regexp.MustCompile(`[^\r\n]*(\r\n?|\n)|[^\r\n]+`)
)

// EncodeLike undoes [DecodeText] for an edit of a file's text. The lines before and after the edit keep their bytes,
// and the rest take the file's encoding and its first line end.
func EncodeLike(file []byte, edited string) ([]byte, error) {
	saved := encoding.Nop
	for mark, marked := range byteOrderMarks {
		if bytes.HasPrefix(file, []byte(mark)) {
			saved = marked
		}
	}
	original, err := saved.NewDecoder().String(string(file))
	if err != nil {
		return nil, err
	}
	old, lines := anyLine.FindAllString(original, -1), slices.Collect(strings.Lines(edited))
	head, tail, most := 0, 0, min(len(old), len(lines))
	for head < most && withUnixEnds(old[head]) == lines[head] {
		head++
	}
	for head+tail < most && withUnixEnds(old[len(old)-1-tail]) == lines[len(lines)-1-tail] {
		tail++
	}
	middle := strings.ReplaceAll(strings.Join(lines[head:len(lines)-tail], ""), "\n", cmp.Or(anyLineEnd.FindString(original), "\n"))
	return saved.NewEncoder().Bytes([]byte(strings.Join(old[:head], "") + middle + strings.Join(old[len(old)-tail:], "")))
}
