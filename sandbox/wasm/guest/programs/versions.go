package programs

import (
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// releases names the GNU release that each command follows. Scripts ask for it to tell GNU's flags from BSD's.
var releases = map[string]string{
	"(GNU coreutils) 9.1": "base64 basename cat chgrp chmod chown cksum comm cp csplit cut date dd dirname du env expand " +
		"expr fmt fold head id install join ln ls md5sum mkdir mktemp mv nl numfmt od paste readlink realpath rm rmdir " +
		"seq sha1sum sha256sum sha512sum shuf sleep sort split stat tac tail tee timeout touch tr truncate tsort uname " +
		"unexpand uniq wc",
	"(GNU diffutils) 3.8":   "cmp diff",
	"(GNU findutils) 4.9.0": "find xargs",
	"(GNU grep) 3.8":        "grep",
	"(GNU sed) 4.9":         "sed",
	"(GNU tar) 1.34":        "tar",
}

// answerVersion makes the GNU commands among all answer a lone --version.
func answerVersion(all map[string]proc.Program) {
	for release, names := range releases {
		for name := range strings.FieldsSeq(names) {
			main := all[name]
			all[name] = func(p *proc.Proc) error {
				if len(p.Args) != 2 || p.Args[1] != "--version" {
					return main(p)
				}
				p.Stdout.Print(name, " ", release, "\nThis is a compatible implementation.\n")
				return nil
			}
		}
	}
}
