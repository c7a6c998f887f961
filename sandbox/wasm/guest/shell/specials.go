package shell

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// lookup returns a variable, or a parameter that the shell works out when it is read.
func (sh *shell) lookup(name string) *variable {
	if v := sh.vars[name]; v != nil {
		return v
	}
	if text, ok := sh.specialText(name); ok {
		return scalar(text)
	}
	return sh.specialArray(name)
}

func (sh *shell) specialText(name string) (text string, ok bool) {
	switch name {
	case "#":
		return strconv.Itoa(len(sh.args)), true
	case "?":
		return strconv.Itoa(sh.status), true
	case "$":
		return strconv.Itoa(sh.pid), true
	case "!":
		if sh.lastJob != nil {
			return strconv.Itoa(sh.lastJob.pid), true
		}
	case "0":
		return sh.name, true
	case "_":
		return sh.lastArg, true
	case "-":
		return sh.optionLetters(), true
	case "LINENO":
		return strconv.Itoa(int(sh.line)), true
	case "PPID":
		return "1", true
	case "BASH":
		return "/bin/bash", true
	case "BASH_VERSION":
		return version, true
	case "OSTYPE":
		return "linux-gnu", true
	case "BASHPID":
		return strconv.Itoa(sh.process.pid), true
	case "BASH_SUBSHELL":
		return strconv.Itoa(sh.subshells), true
	case "BASH_COMMAND":
		return sh.commandText, true
	case "RANDOM":
		return strconv.Itoa(sh.random.next()), true
	case "SRANDOM":
		return strconv.Itoa(int(rand.Uint32())), true //nolint:gosec // nothing in the sandbox is secret
	case "SECONDS":
		return strconv.Itoa(int(time.Since(sh.started) / time.Second)), true
	case "EPOCHSECONDS":
		return strconv.FormatInt(time.Now().Unix(), 10), true
	case "EPOCHREALTIME":
		now := time.Now()
		return strconv.FormatInt(now.Unix(), 10) + now.Format(".000000"), true
	}
	return "", false
}

func (sh *shell) specialArray(name string) *variable {
	switch name {
	case "BASH_VERSINFO":
		return array(strings.Fields("5 2 15 1 release x86_64-pc-linux-gnu"))
	case "PIPESTATUS":
		statuses := make([]string, len(sh.pipeStatus))
		for i, status := range sh.pipeStatus {
			statuses[i] = strconv.Itoa(status)
		}
		return array(statuses)
	case "FUNCNAME":
		if sh.depth > 0 {
			return array(sh.stack(func(f *frame) string { return f.name }))
		}
	case "BASH_SOURCE":
		return array(sh.stack(func(f *frame) string { return f.script.file }))
	case "BASH_LINENO":
		return array(sh.stack(func(f *frame) string { return strconv.Itoa(int(f.line)) }))
	}
	return nil
}

// setSpecial reports whether an assignment is to a parameter that is not kept as a variable.
func (sh *shell) setSpecial(name, value string) bool {
	switch name {
	case "SECONDS":
		sh.started = time.Now().Add(-time.Duration(sh.arithmetic(value)) * time.Second)
	case "RANDOM":
		sh.random = generator{seed: sh.arithmetic(value) & 0xffffffff, seeded: true}
	case "OPTIND":
		sh.getopts.letters = 0
		return false
	default:
		return name == "_"
	}
	return true
}

// A generator gives the numbers that bash does for a seed: those of Park and Miller, folded to 15 bits.
type generator struct {
	seed   int64
	seeded bool
	last   int
}

func (g *generator) next() int {
	const modulus = 1<<31 - 1
	if !g.seeded {
		g.seed, g.seeded = rand.Int64N(modulus), true //nolint:gosec // nothing in the sandbox is secret
	}
	for previous := g.last; g.last == previous; {
		if g.seed%modulus == 0 {
			g.seed = 123459876
		}
		g.seed = g.seed * 16807 % modulus
		g.last = int(g.seed>>16^g.seed) & 0x7fff
	}
	return g.last
}
