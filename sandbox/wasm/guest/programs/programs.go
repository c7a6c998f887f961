// Package programs lists the commands that the guest has.
package programs

import (
	"maps"

	"skillslate/sandbox/wasm/guest/archive"
	"skillslate/sandbox/wasm/guest/awk"
	"skillslate/sandbox/wasm/guest/calc"
	"skillslate/sandbox/wasm/guest/codec"
	"skillslate/sandbox/wasm/guest/curl"
	"skillslate/sandbox/wasm/guest/diff"
	"skillslate/sandbox/wasm/guest/files"
	"skillslate/sandbox/wasm/guest/find"
	"skillslate/sandbox/wasm/guest/grep"
	"skillslate/sandbox/wasm/guest/jq"
	"skillslate/sandbox/wasm/guest/patch"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/sed"
	"skillslate/sandbox/wasm/guest/shell"
	"skillslate/sandbox/wasm/guest/sqlite"
	"skillslate/sandbox/wasm/guest/system"
	"skillslate/sandbox/wasm/guest/text"
)

// All returns every program by name.
func All() map[string]proc.Program {
	all := map[string]proc.Program{}
	for _, group := range []map[string]proc.Program{
		archive.Programs, awk.Programs, calc.Programs, codec.Programs, curl.Programs, diff.Programs, files.Programs,
		find.Programs, grep.Programs, jq.Programs, patch.Programs, sed.Programs, shell.Programs, sqlite.Programs,
		system.Programs, text.Programs,
	} {
		maps.Copy(all, group)
	}
	answerVersion(all)
	return all
}
