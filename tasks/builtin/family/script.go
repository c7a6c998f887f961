package family

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/builtin/service"
)

// checksScript defines the commands that a check's script is made of.
//
//go:embed checks.sh
var checksScript string

// Scripts implements [tasks.Portable].
func (g *grader) Scripts() tasks.Scripts {
	var scripts tasks.Scripts
	lines := []string{checksScript, "cd " + Workdir + " || fail 'the working directory is gone'"}
	if g.Office != nil {
		scripts.Service, scripts.Ready = g.Office.Server(), service.ReadyScript
		lines = append(lines, service.MismatchScript(g.Office, g.Want.Office))
	}
	lines = append(lines, treeScript(g.checks(), g.Want.Exact))
	for _, probe := range g.Want.Probes {
		lines = append(lines, fmt.Sprintf("probe %s %s %s", sandbox.Quote(probe.Name), sandbox.Quote(probe.Script), probe.Stdout.script()))
	}
	scripts.Test = LinesText(lines)
	return scripts
}

// treeScript is [treeMismatch] for the current directory.
func treeScript(checks map[string]Check, closed []string) string {
	var lines, names []string
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		names = append(names, sandbox.Quote(name))
		lines = append(lines, "expect "+sandbox.Quote(name)+" "+checks[name].script())
	}
	for _, dir := range closed {
		lines = append(lines, "only "+sandbox.Quote(dir)+" "+strings.Join(names, " "))
	}
	return strings.Join(lines, "\n")
}

func (p presence) script() string { return string(p) }

func (s Same) script() string {
	switch s.Mode.Type() {
	case fs.ModeDir:
		return "folder"
	case fs.ModeSymlink:
		return "link_to " + sandbox.Quote(s.Data)
	}
	return fmt.Sprintf("with_mode %o %s", sandbox.File(s).Perm(), hashed(s.Data))
}

func (w WithMode) script() string { return fmt.Sprintf("with_mode %o %s", w.Mode, w.Check.script()) }

func quoteLines(lines []string) string { return sandbox.Quote(strings.Join(lines, "\n")) }

func hashed(data string) string { return fmt.Sprintf("hashed %x", sha256.Sum256([]byte(data))) }

func (t Text) script() string {
	if !utf8.ValidString(string(t)) { // a shell's words cannot hold just any bytes
		return hashed(string(t))
	}
	return "text " + quoteLines(linesOf(string(t)))
}

func (u Unordered) script() string {
	return "unordered " + quoteLines(slices.Sorted(slices.Values(linesOf(string(u)))))
}

func (c CSV) script() string { return "csv " + quoteLines(linesOf(CSVText(c))) }

func (j JSON) script() string { return "json " + sandbox.Quote(record.JSON(j.Value)) }

func (g Gzip) script() string { return "gzipped " + g.Check.script() }

func (t Tar) script() string { return "archive " + sandbox.Quote(treeScript(t, []string{"."})) }
