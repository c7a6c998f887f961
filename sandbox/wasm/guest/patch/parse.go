package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"
)

const devNull = "/dev/null"

// A line of a hunk is marked ' ', '-' or '+', and keeps its newline if it has one.
type line struct {
	mark byte
	text string
}

// A side is where a hunk lies in one version of the file. start counts the lines before it.
type side struct{ start, count int }

type hunk struct {
	old, new side
	heading  string // what follows the second @@
	lines    []line
}

// A version is the file as it is before a patch or after.
type version struct {
	name   string
	absent bool
	mode   fs.FileMode // zero unless git's headers give it
}

// A filePatch is the changes to one file.
type filePatch struct {
	old, new  version
	hunks     []hunk
	git       bool
	moved     string   // "renamed" or "copied", if git's headers say so
	preamble  []string // the lines before its first hunk
	position  int      // the number of the line that follows them
	dos       bool     // the patch itself has DOS line ends
	malformed error    // what is wrong with the hunk after the last, which ends the input
}

type parser struct {
	lines []string
	at    int
}

// parse reads unified and normal diffs, and skips the text around them.
func parse(text string) (patches []*filePatch, err error) {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	p := &parser{lines: slices.Collect(strings.Lines(text))}
	for p.at < len(p.lines) {
		f, err := p.file()
		if err != nil {
			return nil, err
		}
		if len(f.hunks) > 0 || f.git || f.malformed != nil {
			patches = append(patches, f)
		}
	}
	if patches == nil && text != "" {
		return nil, errors.New("Only garbage was found in the patch input.") //nolint:revive,staticcheck // GNU's words
	}
	return patches, nil
}

func (p *parser) peek(ahead int) string {
	if p.at+ahead < len(p.lines) {
		return p.lines[p.at+ahead]
	}
	return ""
}

func (p *parser) file() (*filePatch, error) {
	f, start := &filePatch{}, p.at
	for ; p.at < len(p.lines) && p.hunkReader() == nil; p.at++ {
		text := strings.TrimRight(p.peek(0), "\r\n")
		if f.git && strings.HasPrefix(text, "diff --git ") {
			break
		}
		if err := f.header(text); err != nil {
			return nil, err
		}
	}
	f.preamble, f.position = p.lines[start:p.at], p.at+1
	for read := p.hunkReader(); read != nil; read = p.hunkReader() {
		h, ok := read()
		if !ok {
			f.malformed = fmt.Errorf("malformed patch at line %d: %s", min(p.at+1, len(p.lines)), p.peek(0))
			p.at = len(p.lines)
			break
		}
		f.hunks = append(f.hunks, h)
		for p.peek(0) == "\n" && strings.HasPrefix(p.peek(1), "@@ -") {
			p.at++
		}
	}
	f.dos = slices.ContainsFunc(f.preamble, func(text string) bool {
		return strings.HasPrefix(text, "+++ ") && strings.HasSuffix(text, "\r\n")
	})
	return f, nil
}

// stripReturns undoes the conversion of the patch itself to DOS line ends.
func (f *filePatch) stripReturns() {
	for _, h := range f.hunks {
		for i, l := range h.lines {
			h.lines[i].text = strings.Replace(l.text, "\r\n", "\n", 1)
		}
	}
}

func (f *filePatch) header(text string) error {
	var value string
	starts := func(prefix string) (ok bool) {
		value, ok = strings.CutPrefix(text, prefix)
		return ok
	}
	switch {
	case starts("--- "):
		f.old.setName(value)
	case starts("+++ "):
		f.new.setName(value)
	case starts("diff --git "):
		*f = filePatch{git: true}
		f.old.name, f.new.name, _ = strings.Cut(value, " ")
	case text == "***************", text == "GIT binary patch":
		return errors.New("only unified and normal diffs are supported")
	case !f.git:
	case starts("rename from "):
		f.moved = "renamed"
	case starts("copy from "):
		f.moved = "copied"
	case starts("old mode "):
		return f.old.setMode(value)
	case starts("new mode "):
		return f.new.setMode(value)
	case starts("deleted file mode "):
		f.new.absent = true
		return f.old.setMode(value)
	case starts("new file mode "):
		f.old.absent = true
		return f.new.setMode(value)
	}
	return nil
}

// setName reads a name and a time, which diff -N sets to the epoch for a file that is absent.
func (v *version) setName(text string) {
	name, stamp, tabbed := strings.Cut(text, "\t")
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		name, _ = strconv.Unquote(quoted)
	} else if !tabbed {
		name, stamp, _ = strings.Cut(strings.TrimLeft(text, " "), " ")
	}
	v.name, v.absent = name, name == devNull || isEpoch(stamp)
}

func isEpoch(stamp string) bool {
	when, err := time.Parse("2006-01-02 15:04:05 -0700", stamp)
	return err == nil && when.Unix() == 0 || err != nil && strings.HasPrefix(stamp, "1970-01-01 00:00:00")
}

func (v *version) setMode(text string) error {
	mode, err := strconv.ParseUint(strings.TrimPrefix(text, "100"), 8, 9)
	if err != nil {
		return errors.New("unsupported file mode " + text)
	}
	v.mode = fs.FileMode(mode)
	return nil
}

// hunkReader returns the reader for the hunk that starts at this line, or nil.
func (p *parser) hunkReader() func() (hunk, bool) {
	if strings.HasPrefix(p.peek(0), "@@ -") {
		return p.unified
	}
	if next := p.peek(1); strings.HasPrefix(next, "<") || strings.HasPrefix(next, ">") {
		if _, ok := normalHeader(p.peek(0)); ok {
			return p.normal
		}
	}
	return nil
}

// numbers reads "N,M" or "N", for which second is -1.
func numbers(text string) (first, second int, ok bool) {
	left, right, both := strings.Cut(text, ",")
	n, err := strconv.ParseUint(left, 10, 30)
	if err != nil || !both {
		return int(n), -1, err == nil
	}
	m, err := strconv.ParseUint(right, 10, 30)
	return int(n), int(m), err == nil
}

func unifiedSide(text string) (side, bool) {
	first, count, ok := numbers(strings.TrimSpace(text))
	if count == 0 {
		return side{first, 0}, ok
	}
	return side{max(first-1, 0), max(count, 1)}, ok
}

// maxChopped is how many blank lines of context a patch may have lost from its end.
const maxChopped = 3

func (p *parser) unified() (h hunk, ok bool) {
	ranges, heading, _ := strings.Cut(strings.TrimPrefix(p.peek(0), "@@ -"), "@@")
	oldRange, newRange, _ := strings.Cut(ranges, "+")
	oldSide, oldOK := unifiedSide(oldRange)
	newSide, newOK := unifiedSide(newRange)
	if !oldOK || !newOK {
		return h, false
	}
	h = hunk{old: oldSide, new: newSide, heading: strings.TrimRight(heading, "\r\n")}
	p.at++
	for oldLeft, newLeft := h.old.count, h.new.count; oldLeft > 0 || newLeft > 0; {
		text := p.peek(0)
		if text == "" && newLeft <= maxChopped {
			text = "\n"
		}
		if text == "\n" || text == "\r\n" || strings.HasPrefix(text, "\t") {
			text = " " + text // editors drop the space that marks context
		}
		switch {
		case strings.HasPrefix(text, " ") && oldLeft > 0 && newLeft > 0:
			oldLeft, newLeft = oldLeft-1, newLeft-1
		case strings.HasPrefix(text, "-") && oldLeft > 0:
			oldLeft--
		case strings.HasPrefix(text, "+") && newLeft > 0:
			newLeft--
		default:
			return h, false
		}
		p.take(&h, line{text[0], text[1:]})
	}
	return h, slices.ContainsFunc(h.lines, line.changed)
}

func (l line) changed() bool { return l.mark != ' ' }

// take moves past a line of a hunk, and past a note that it has no newline.
func (p *parser) take(h *hunk, l line) {
	if p.at = min(p.at+1, len(p.lines)); strings.HasPrefix(p.peek(0), `\`) {
		l.text = strings.TrimSuffix(l.text, "\n")
		p.at++
	}
	h.lines = append(h.lines, l)
}

func normalHeader(text string) (hunk, bool) {
	verb := strings.IndexAny(text, "acd")
	if verb < 0 {
		return hunk{}, false
	}
	oldSide, oldOK := normalSide(text[:verb], text[verb] == 'a')
	newSide, newOK := normalSide(strings.TrimSpace(text[verb+1:]), text[verb] == 'd')
	return hunk{old: oldSide, new: newSide}, oldOK && newOK && oldSide.count+newSide.count > 0
}

func normalSide(text string, empty bool) (side, bool) {
	first, last, ok := numbers(text)
	if empty {
		return side{first, 0}, ok
	}
	return side{first - 1, max(last-first, 0) + 1}, ok && first > 0
}

func (p *parser) normal() (hunk, bool) {
	h, _ := normalHeader(p.peek(0))
	p.at++
	block := func(count int, prefix string, mark byte) bool {
		for range count {
			text, ok := strings.CutPrefix(p.peek(0), prefix)
			if !ok {
				return false
			}
			p.take(&h, line{mark, strings.TrimPrefix(text, " ")})
		}
		return true
	}
	if !block(h.old.count, "<", '-') {
		return h, false
	}
	if p.peek(0) == "---\n" {
		p.at++
	}
	ok := block(h.new.count, ">", '+')
	return h, ok
}
