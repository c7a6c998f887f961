package files

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"skillslate/sandbox/wasm/guest/proc"
)

// How much of a file is looked at: for its format, and for the traits of its text.
const (
	sniffLimit = 7 << 20
	textLimit  = 64 << 10
)

type fileType struct{ description, mime, charset string }

func binaryType(description, mime string) fileType { return fileType{description, mime, "binary"} }

var signatures = []struct {
	offset                   int
	magic, description, mime string
}{
	{0, "\x1f\x8b", "gzip compressed data", "application/gzip"},
	{0, "PK\x03\x04", "Zip archive data", "application/zip"},
	{0, "PK\x05\x06", "Zip archive data (empty)", "application/zip"},
	{0, "BZh", "bzip2 compressed data", "application/x-bzip2"},
	{0, "\xfd7zXZ\x00", "XZ compressed data", "application/x-xz"},
	{0, "\x28\xb5\x2f\xfd", "Zstandard compressed data", "application/zstd"},
	{257, "ustar  \x00", "POSIX tar archive (GNU)", "application/x-tar"},
	{257, "ustar\x00", "POSIX tar archive", "application/x-tar"},
	{0, "\x89PNG\r\n\x1a\n", "PNG image data", "image/png"},
	{0, "\xff\xd8\xff", "JPEG image data", "image/jpeg"},
	{0, "GIF8", "GIF image data", "image/gif"},
	{0, "%PDF-", "PDF document", "application/pdf"},
	{0, "SQLite format 3\x00", "SQLite 3.x database", "application/vnd.sqlite3"},
	{0, "PAR1", "Apache Parquet", "application/octet-stream"},
	{0, "\x7fELF", "ELF", "application/x-executable"},
}

var interpreters = map[string]struct{ name, mime string }{
	"sh": {"POSIX shell script", "text/x-shellscript"}, "bash": {"Bourne-Again shell script", "text/x-shellscript"},
	"python": {"Python script", "text/x-script.python"}, "node": {"Node.js script", "application/javascript"},
	"awk": {"awk script", "text/x-awk"},
}

func file(p *proc.Proc) error {
	opts, err := parse(p, "b|brief i|mime mime-type mime-encoding L|dereference h|no-dereference")
	if err != nil {
		return err
	}
	width := 0
	for _, name := range opts.Operands {
		width = max(width, utf8.RuneCountInString(name))
	}
	for _, name := range opts.Operands {
		if name == "-" {
			name = "/dev/stdin"
		}
		if !opts.Has("b") {
			p.Stdout.Printf("%-*s ", width+1, name+":")
		}
		switch kind, err := identify(p, name, opts.Last("L", "h") == "L"); {
		case err != nil:
			p.Stdout.Printf("cannot open `%s' (%v)\n", name, err)
		case opts.Has("i"), opts.Has("mime-type") && opts.Has("mime-encoding"):
			p.Stdout.Print(kind.mime, "; charset=", kind.charset, "\n")
		case opts.Has("mime-type"):
			p.Stdout.Print(kind.mime, "\n")
		case opts.Has("mime-encoding"):
			p.Stdout.Print(kind.charset, "\n")
		default:
			p.Stdout.Print(kind.description, "\n")
		}
	}
	return nil
}

func identify(p *proc.Proc, name string, follow bool) (fileType, error) {
	info, err := p.Stat(name)
	if target, linkErr := p.Readlink(name); linkErr == nil && !follow {
		if err != nil {
			return binaryType("broken symbolic link to "+target, "inode/symlink"), nil //nolint:nilerr // that is the answer
		}
		return binaryType("symbolic link to "+target, "inode/symlink"), nil
	}
	if info.IsDir() {
		return binaryType("directory", "inode/directory"), nil
	}
	input, err := p.Open(name)
	if err != nil {
		return fileType{}, err
	}
	defer input.Close()
	data, err := io.ReadAll(io.LimitReader(input, sniffLimit))
	return sniff(data), err
}

func sniff(data []byte) fileType {
	switch len(data) {
	case 0:
		return binaryType("empty", "inode/x-empty")
	case 1:
		return binaryType("very short file (no magic)", "application/octet-stream")
	}
	for _, s := range signatures {
		if bytes.HasPrefix(data[min(s.offset, len(data)):], []byte(s.magic)) {
			return binaryType(s.description+binaryDetails(s.mime, data), s.mime)
		}
	}
	text, encoding, charset := decodeText(data)
	if encoding == "" {
		return binaryType("data", "application/octet-stream")
	}
	if description, mime := dataFormat(data); mime != "" {
		return fileType{description, mime, charset}
	}
	pattern, mime := textFormat(text)
	return fileType{strings.Replace(pattern, "%s", encoding, 1) + textTraits(text), mime, charset}
}

func binaryDetails(mime string, data []byte) string {
	switch {
	case mime == "image/png" && len(data) >= 24:
		return fmt.Sprintf(", %d x %d", binary.BigEndian.Uint32(data[16:]), binary.BigEndian.Uint32(data[20:]))
	case mime == "application/pdf" && len(data) >= 8:
		return ", version " + string(data[5:8])
	}
	return ""
}

// decodeText returns the start of data as text, and no encoding if it is not text.
func decodeText(data []byte) (text, encoding, charset string) {
	text = string(data[:min(len(data), textLimit)])
	for i := len(text); i > textLimit-utf8.UTFMax && i < len(data) && !utf8.RuneStart(data[i]); i-- {
		text = text[:i-1]
	}
	switch text[:2] {
	case "\xff\xfe":
		text, encoding, charset = fromUTF16(text, binary.LittleEndian), "Unicode text, UTF-16, little-endian text", "utf-16le"
	case "\xfe\xff":
		text, encoding, charset = fromUTF16(text, binary.BigEndian), "Unicode text, UTF-16, big-endian text", "utf-16be"
	}
	hasByteIn := func(low, high byte) bool {
		return slices.ContainsFunc([]byte(text), func(c byte) bool { return low <= c && c <= high })
	}
	switch {
	case strings.ContainsFunc(text, func(r rune) bool { return r < '\a' || '\r' < r && r < ' ' && r != '\x1b' || r == '\x7f' }):
		return "", "", ""
	case encoding != "":
		return text, encoding, charset
	case !hasByteIn(0x80, 0xff):
		return text, "ASCII text", "us-ascii"
	case utf8.ValidString(text) && strings.HasPrefix(text, "\ufeff"):
		return text, "Unicode text, UTF-8 (with BOM) text", "utf-8"
	case utf8.ValidString(text):
		return text, "Unicode text, UTF-8 text", "utf-8"
	case hasByteIn(0x80, 0x9f):
		return text, "Non-ISO extended-ASCII text", "unknown-8bit"
	}
	return text, "ISO-8859 text", "iso-8859-1"
}

func fromUTF16(text string, order binary.ByteOrder) string {
	var runes []rune
	for data := []byte(text[2:]); len(data) >= 2; data = data[2:] {
		runes = append(runes, rune(order.Uint16(data)))
	}
	return string(runes)
}

func dataFormat(data []byte) (description, mime string) {
	if data := bytes.TrimSpace(data); len(data) > 0 && (data[0] == '{' || data[0] == '[') {
		first, rest, _ := bytes.Cut(data, []byte("\n"))
		second, _, _ := bytes.Cut(rest, []byte("\n"))
		if json.Valid(data) {
			return "JSON text data", "application/json"
		} else if json.Valid(first) && json.Valid(second) {
			return "New Line Delimited JSON text data", "application/x-ndjson"
		}
	}
	if isCSV(data) {
		return "CSV text", "text/csv"
	}
	return "", ""
}

// isCSV asks for what file(1) does: three lines or more, of which the first ten agree on two fields or more.
func isCSV(data []byte) bool {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.LazyQuotes = true
	for lines := range 10 {
		if record, err := reader.Read(); err != nil || len(record) < 2 {
			return err == io.EOF && lines >= 3
		}
	}
	return true
}

// textFormat returns a description in which %s stands for the encoding.
func textFormat(text string) (pattern, mime string) {
	first, _, _ := strings.Cut(text, "\n")
	if command, ok := strings.CutPrefix(first, "#!"); ok {
		command = strings.TrimSpace(strings.Replace(command, "/usr/bin/env ", "", 1))
		program, _, _ := strings.Cut(command, " ")
		known := interpreters[strings.TrimRight(path.Base(program), ".0123456789")]
		return cmp.Or(known.name, "a "+command+" script") + ", %s executable", cmp.Or(known.mime, "text/plain")
	}
	switch lower := strings.ToLower(text); {
	case strings.HasPrefix(text, "<?xml"):
		return "XML 1.0 document, %s", "text/xml"
	case strings.Contains(lower, "<!doctype html"), strings.Contains(lower, "<html"):
		return "HTML document, %s", "text/html"
	}
	return "%s", "text/plain"
}

func textTraits(text string) (traits string) {
	const longLine = 300
	longest := 0
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		longest = max(longest, utf8.RuneCountInString(line))
	}
	if longest > longLine {
		traits += ", with very long lines (" + itoa(longest) + ")"
	}
	var endings []string
	pairs := strings.Count(text, "\r\n")
	for i, count := range []int{pairs, strings.Count(text, "\r") - pairs, strings.Count(text, "\n") - pairs} {
		if count > 0 {
			endings = append(endings, []string{"CRLF", "CR", "LF"}[i])
		}
	}
	if list := cmp.Or(strings.Join(endings, ", "), "no"); list != "LF" {
		traits += ", with " + list + " line terminators"
	}
	if strings.Contains(text, "\x1b") {
		traits += ", with escape sequences"
	}
	return traits
}
