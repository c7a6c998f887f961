package shell

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
)

// hiddenPrefix starts the names of the variables that no script can spell.
const hiddenPrefix = "$"

// A special is a parameter that the shell sets. It is kept up to date only for the scripts that mention it.
type special struct {
	name   string
	scalar func(*shell) string
	list   func(*shell) []string
}

func constant(value string) func(*shell) string { return func(*shell) string { return value } }

var specials = []special{
	{name: "?", scalar: func(sh *shell) string { return strconv.Itoa(sh.status) }},
	{name: "$", scalar: func(sh *shell) string { return strconv.Itoa(sh.pid) }},
	{name: "!", scalar: func(sh *shell) string { return strings.TrimPrefix(strconv.Itoa(sh.lastJob), "0") }},
	{name: "0", scalar: func(sh *shell) string { return sh.name }},
	{name: "_", scalar: func(sh *shell) string { return sh.lastArg }},
	{name: "-", scalar: (*shell).optionLetters},
	{name: "LINENO", scalar: func(sh *shell) string { return strconv.Itoa(int(sh.line)) }},
	{name: "PPID", scalar: constant("1")},
	{name: "BASHPID", scalar: func(sh *shell) string { return strconv.Itoa(sh.process.pid) }},
	{name: "BASH_COMMAND", scalar: func(sh *shell) string { return sh.commandText }},
	{name: "SECONDS", scalar: (*shell).elapsed},
	{name: "EPOCHSECONDS", scalar: func(*shell) string { return strconv.FormatInt(time.Now().Unix(), 10) }},
	{name: "EPOCHREALTIME", scalar: func(*shell) string {
		now := time.Now()
		return strconv.FormatInt(now.Unix(), 10) + now.Format(".000000")
	}},
	{name: "OSTYPE", scalar: constant("linux-gnu")},
	{name: "BASH_VERSINFO", list: func(*shell) []string { return []string{"5", "2", "15", "1", "release"} }},
	{name: "PIPESTATUS", list: func(sh *shell) (statuses []string) {
		for _, status := range sh.pipeStatus {
			statuses = append(statuses, strconv.Itoa(status))
		}
		return statuses
	}},
	{name: "FUNCNAME", list: func(sh *shell) []string {
		if !sh.inFunction() {
			return nil
		}
		return sh.stack(func(f *frame) string { return f.name })
	}},
	{name: "BASH_SOURCE", list: func(sh *shell) []string { return sh.stack(func(f *frame) string { return f.script.file }) }},
	{name: "BASH_LINENO", list: func(sh *shell) []string {
		return sh.stack(func(f *frame) string { return strconv.Itoa(int(f.line)) })
	}},
}

// isRenamed reports whether interp would answer for a parameter itself, so that ours needs a hidden name.
func isRenamed(name string) bool {
	return len(name) == 1 && strings.ContainsAny(name, "?$!0_-") || name == "LINENO" || name == "PPID"
}

func specialsIn(source string) (mentioned []special) {
	for _, s := range specials {
		mentions := strings.Contains(source, s.name)
		if mentions && len(s.name) == 1 {
			mentions = slices.ContainsFunc([]string{"$", "${", "${#"}, func(before string) bool {
				return strings.Contains(source, before+s.name)
			})
		}
		if !mentions {
			continue
		}
		if isRenamed(s.name) {
			s.name = hiddenPrefix + s.name
		}
		mentioned = append(mentioned, s)
	}
	return mentioned
}

func (sh *shell) refreshSpecials() {
	for _, s := range sh.script.specials {
		old := sh.vars.Get(s.name)
		if s.scalar != nil {
			if value := s.scalar(sh); value != old.Str || !old.Set {
				sh.setOwn(scalarAssignment(s.name, value))
			}
		} else if values := s.list(sh); old.Kind != expand.Indexed || !slices.Equal(values, old.List) {
			sh.setOwn(arrayAssignment(s.name, values))
		}
	}
}

// elapsed is SECONDS, which counts on from whatever the script assigned to it.
func (sh *shell) elapsed() string {
	if current := sh.vars.Get("SECONDS"); current.Set && current.Str != sh.seconds {
		offset, _ := strconv.Atoi(current.Str)
		sh.started = time.Now().Add(-time.Duration(offset) * time.Second)
	}
	sh.seconds = strconv.Itoa(int(time.Since(sh.started) / time.Second))
	return sh.seconds
}
