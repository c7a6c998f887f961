package jq

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
)

func TestEveryDefinitionOfThePreludeCompiles(t *testing.T) {
	for line := range strings.Lines(prelude) {
		rest, ok := strings.CutPrefix(line, "def ")
		if !ok {
			continue
		}
		call, _, _ := strings.Cut(rest, ":")
		if name, parameters, ok := strings.Cut(call, "("); ok {
			call = name + "(." + strings.Repeat(";.", strings.Count(parameters, ";")) + ")"
		}
		if _, stderr, status := (guesttest.Setup{Programs: Programs}).Run(t, "jq", call); status != 0 {
			t.Errorf("%s: %s", call, stderr)
		}
	}
}

// The corpus is recorded from jq 1.6, which lacks these.
func TestAdditionsOfLaterVersions(t *testing.T) {
	for _, c := range []struct{ flag, query, want string }{
		{"-c", `pick(.z, .m.y, .a)`, `{"z":1,"m":{"y":2},"a":12345678901234567890}` + "\n"},
		{"-c", `add(.m, {c: 1})`, `{"y":2,"b":3,"c":1}` + "\n"},
		{"--raw-output0", `keys_unsorted[]`, "z\x00a\x00m\x00"},
	} {
		setup := guesttest.Setup{Programs: Programs, Stdin: `{"z": 1, "a": 12345678901234567890, "m": {"y": 2, "b": 3}}`}
		if got, stderr, _ := setup.Run(t, "jq", c.flag, c.query); got != c.want {
			t.Errorf("%s: got %q, want %q; %s", c.query, got, c.want, stderr)
		}
	}
}

func TestQueriesOnStreams(t *testing.T) {
	for _, c := range []struct {
		query, input, want string
		status             int
	}{
		{`. + 1`, `1 "a" 2`, "2 3", 0},
		{`. + 1`, `1 "a"`, "2", statusError},
		{`label $out | ., break $out`, `1 2`, "1 2", 0},
		{`[., input]`, `{"b":1,"a":2} {"d":1,"c":2} {"z":1,"y":2} 3`, `[{"b":1,"a":2},{"d":1,"c":2}] [{"z":1,"y":2},3]`, 0},
		{`., (.a.z += 1), ., (.a = (5, 6)), (.b |= (7, 8)), (.a |= .)`, `{"b":1}`, `{"b":1} {"b":1,"a":{"z":1}} {"b":1} {"b":1,"a":5} {"b":1,"a":6} {"b":7} {"b":1,"a":null}`, 0},
		{`.b.c = 1`, `{"b":1}`, "", statusError},
		{`length`, strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1), "", statusError},
		{`def f: .; f`, `1 } 2`, "1", statusError},
		{`import "a" as a; .`, `1`, "", statusCompile},
	} {
		got, stderr, status := guesttest.Setup{Programs: Programs, Stdin: c.input}.Run(t, "jq", "-c", c.query)
		if strings.Join(strings.Fields(got), " ") != c.want || status != c.status {
			t.Errorf("%s on %s: got %q and status %d; %s", c.query, c.input, got, status, stderr)
		}
	}
}

func TestEndlessQueryCanBeKilled(t *testing.T) {
	setup := guesttest.Setup{Programs: Programs, Timeout: 20 * time.Millisecond}
	if _, _, status := setup.Run(t, "jq", "-n", "try until(false; .) catch 0"); status != 143 {
		t.Errorf("status %d", status)
	}
}

func TestKeysStayInOrderOfInsertion(t *testing.T) {
	guesttest.Property(t, func(rt *rapid.T) {
		query, keys := "{o: {}}", []string{}
		for range rapid.IntRange(1, 12).Draw(rt, "steps") {
			key := rapid.StringMatching("[a-f]").Draw(rt, "key")
			edit := rapid.SampledFrom([]string{
				`.o.K = 1`, `.o.K += 1`, `.o += {K: 1}`, `. * {o: {K: 1}}`, `setpath(["o", "K"]; 1)`, `.o |= ([., {K: 1}] | add)`,
				`del(.o.K)`, `.o.K |= empty`, `.o |= with_entries(select(.key != "K"))`,
			}).Draw(rt, "edit")
			query += " | " + strings.Replace(edit, "K", key, 1)
			if !strings.Contains(edit, "1") {
				keys = slices.DeleteFunc(keys, func(k string) bool { return k == key })
			} else if !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
		got, stderr, _ := guesttest.Setup{Programs: Programs}.Run(t, "jq", "-nj", query+" | .o | keys_unsorted[]")
		if want := strings.Join(keys, ""); got != want || stderr != "" {
			rt.Fatalf("%s: got %q, want %q; %s", query, got, want, stderr)
		}
	})
}

func TestOrderForgetsDeadObjects(t *testing.T) {
	o := newOrder()
	kept := o.build("b", 1, "a", 2)
	for i := range 1000 {
		o.build("n", i)
	}
	runtime.GC()
	o.prune()
	if keys := fmt.Sprint(o.keys(kept)); keys != "[b a]" || len(o.records) > 10 {
		t.Errorf("keys %s among %d records", keys, len(o.records))
	}
}

// FuzzDecoder holds that valid JSON is read, however it is cut up, and reads the same once written.
func FuzzDecoder(f *testing.F) {
	f.Add(`[{"b": 1.5e3, "a": [null, "\u00e9\n"], "b": -0}, {"b": 1, "c": true}]`)
	f.Fuzz(func(t *testing.T, text string) {
		o := newOrder()
		d := decoder{note: o.set, source: iotest.OneByteReader(strings.NewReader(text))}
		v, err := d.next()
		if err != nil {
			if json.Valid([]byte(text)) && len(text) < maxDepth {
				t.Fatal(err)
			}
			return
		}
		if _, err := d.next(); json.Valid([]byte(text)) && !errors.Is(err, io.EOF) {
			t.Fatalf("after the only value: %v", err)
		}
		e := encoder{keys: o.keys}
		written := string(e.append(nil, v, 0))
		again, err := decodeOne(o, written)
		if err != nil || !json.Valid([]byte(written)) || string(e.append(nil, again, 0)) != written {
			t.Fatalf("%s reads back as %v, %v", written, again, err)
		}
	})
}
