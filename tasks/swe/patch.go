package swe

import (
	"regexp"
	"strconv"
	"strings"
)

// A change is one file of a patch. from is empty for a new file, and to for one that is deleted.
type change struct{ from, to string }

// changes lists the files of a patch, in git's format or in that of diff -u.
func changes(patch string) []change {
	if all := gitChanges(patch); all != nil {
		return all
	}
	var all []change
	for _, header := range unifiedHeader.FindAllStringSubmatch(patch, -1) {
		all = append(all, change{patchPath(header[1]), patchPath(header[2])})
	}
	return all
}

var unifiedHeader = regexp.MustCompile(`(?m)^--- ([^\t\r\n]+).*\n\+\+\+ ([^\t\r\n]+).*\n@@ `)

func gitChanges(patch string) (all []change) {
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		if names, isHeader := strings.CutPrefix(line, "diff --git "); isHeader {
			at := max(strings.LastIndex(names, " b/"), strings.LastIndex(names, ` "b/`), 0)
			all = append(all, change{patchPath(names[:at]), patchPath(strings.TrimPrefix(names[at:], " "))})
		} else if len(all) > 0 && strings.HasPrefix(line, "new file mode ") {
			all[len(all)-1].from = ""
		} else if len(all) > 0 && strings.HasPrefix(line, "deleted file mode ") {
			all[len(all)-1].to = ""
		}
	}
	return all
}

// patchPath drops a name's first folder, and the quotes that git puts around one that is not ASCII.
func patchPath(written string) string {
	if written == "/dev/null" {
		return ""
	}
	if name, err := strconv.Unquote(written); err == nil {
		written = name
	}
	_, name, _ := strings.Cut(written, "/")
	return name
}
