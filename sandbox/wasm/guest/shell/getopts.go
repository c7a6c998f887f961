package shell

import (
	"cmp"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// A getoptsPosition is how far getopts has come in a group such as -abc, for as long as OPTIND is index.
type getoptsPosition struct{ index, letters int }

// nextOption is getopts.
func (sh *shell) nextOption(args []string) error {
	if len(args) < 2 {
		return usagef("usage: getopts optstring name [arg ...]")
	}
	spec, silent := strings.CutPrefix(args[0], ":")
	words := args[2:]
	if len(words) == 0 {
		words = sh.args
	}
	if index, _ := strconv.Atoi(sh.variable("OPTIND")); index != sh.getopts.index {
		sh.getopts = getoptsPosition{index: index}
	}
	at := sh.getopts
	at.index = max(at.index, 1)
	if err := sh.unsetPlace(place{name: "OPTARG"}); err != nil {
		return err
	}
	letter, ok := at.next(words)
	value, hasValue := letter, true
	switch {
	case !ok:
		letter, hasValue = "?", false
	case letter == ":" || !strings.Contains(spec, letter):
		if letter, hasValue = "?", silent; !silent {
			sh.eprint(sh.name + ": illegal option -- " + value + "\n")
		}
	case !strings.Contains(spec, letter+":"):
		hasValue = false
	case at.index <= len(words):
		value = at.argument(words)
	case silent:
		letter = ":"
	default:
		sh.eprint(sh.name + ": option requires an argument -- " + letter + "\n")
		letter, hasValue = "?", false
	}
	err := cmp.Or(sh.assign(args[1], letter), sh.assign("OPTIND", strconv.Itoa(at.index)))
	if sh.getopts = at; hasValue {
		return cmp.Or(err, sh.assign("OPTARG", value))
	}
	return cmp.Or(err, error(proc.Exit(statusOf(ok))))
}

func (at *getoptsPosition) next(words []string) (letter string, ok bool) {
	if at.index > len(words) {
		return "", false
	}
	word := words[at.index-1]
	if word == "--" {
		at.index++
		return "", false
	} else if len(word) < 2 || word[0] != '-' {
		return "", false
	}
	at.letters = at.letters%(len(word)-1) + 1
	letter = word[at.letters : at.letters+1]
	if at.letters == len(word)-1 {
		*at = getoptsPosition{index: at.index + 1}
	}
	return letter, true
}

// argument takes the rest of the group, or the next word.
func (at *getoptsPosition) argument(words []string) string {
	value := words[at.index-1]
	if at.letters > 0 {
		value = value[at.letters+1:]
	}
	*at = getoptsPosition{index: at.index + 1}
	return value
}
