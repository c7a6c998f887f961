package codec

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
)

func TestEncodingsRoundTrip(t *testing.T) {
	run := func(input, command string) string {
		stdout, _, _ := guesttest.Setup{Programs: Programs, Stdin: input}.Run(t, strings.Fields(command)...)
		return stdout
	}
	guesttest.Property(t, func(t *rapid.T) {
		// The repeats carry the data across the edges of buffers.
		data := strings.Repeat(string(rapid.SliceOf(rapid.Byte()).Draw(t, "data")), rapid.IntRange(1, 900).Draw(t, "repeats"))
		for _, pair := range [][2]string{
			{"base64", "base64 -d"}, {"base64 -w 7", "base64 -d"}, {"xxd", "xxd -r"}, {"xxd -p", "xxd -r -p"},
			{"od -An -v -tx1", "xxd -r -p"}, {"iconv -f latin1 -t utf-16", "iconv -f utf-16 -t latin1"},
		} {
			if got := run(run(data, pair[0]), pair[1]); got != data {
				t.Errorf("%s | %s gives %q", pair[0], pair[1], got)
			}
		}
	})
}

func FuzzDecoders(f *testing.F) {
	commands := []string{"base64 -d", "base64 -di", "xxd -r -p", "xxd -r", "md5sum -c", "iconv -c -f utf-16 -t ascii//TRANSLIT", "od -t"}
	for i := range commands {
		for _, input := range []string{"YQ==Yg", "00000001: 6162  ab\n", "MD5 (a) = d41d8cd98f00b204e9800998ecf8427e\n", "x1zd8c"} {
			f.Add(uint8(i), input)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, input string) {
		args := strings.Fields(commands[int(which)%len(commands)])
		if args[0] == "od" {
			args, input = append(args, input), "one row"
		}
		if _, stderr, _ := (guesttest.Setup{Programs: Programs, Stdin: input}).Run(t, args...); strings.Contains(stderr, ": internal error: ") {
			t.Errorf("%q: %s", args, stderr)
		}
	})
}
