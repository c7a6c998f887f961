package sed

import (
	"testing"

	"skillslate/sandbox/wasm/guest/regex"
)

func FuzzParse(f *testing.F) {
	f.Add(`:a;$!{N;ba};0,/x[/]/Is|\(a\)|\U\1&\n|2gw out`, false)
	f.Add("1~2,+3!y/ab/\\n\\x41/;$a\\\ntext\\\n more\nq5", true)
	f.Fuzz(func(t *testing.T, script string, extended bool) {
		var flags regex.Flags
		if extended {
			flags = regex.Extended
		}
		commands, _ := parse(script, flags)
		for i, c := range commands {
			if c.target > len(commands) || c.name == '{' && c.target <= i {
				t.Errorf("command %d goes to %d of %d", i, c.target, len(commands))
			}
		}
	})
}
