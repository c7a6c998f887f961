package sqlite

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3/vfs"
	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
	"skillslate/sandbox/wasm/guest/proc"
)

func TestEndlessQueryCanBeKilled(t *testing.T) {
	setup := guesttest.Setup{Programs: Programs, Timeout: 100 * time.Millisecond}
	const query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
	if _, stderr, status := setup.Run(t, "sqlite3", "d", "BEGIN EXCLUSIVE", query); status != 143 || len(held.locks) > 0 {
		t.Errorf("status %d, %d locks left; %s", status, len(held.locks), stderr)
	}
}

func TestAttachKeepsToTheSandboxFiles(t *testing.T) {
	attach := "ATTACH 'file:" + t.TempDir() + "/d?vfs=os' AS d"
	_, stderr, _ := guesttest.Setup{Programs: Programs}.Run(t, "sqlite3", ":memory:", attach)
	if !strings.Contains(stderr, "not authorized") {
		t.Errorf("stderr %q", stderr)
	}
}

func TestOpensDatabaseInWALMode(t *testing.T) {
	stdout, stderr, _ := guesttest.Setup{Programs: Programs}.Run(t, "sqlite3", "d",
		"PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; CREATE TABLE t AS SELECT 7", ".open d", "SELECT * FROM t")
	if stdout != "exclusive\nwal\n7\n" {
		t.Errorf("stdout %q, stderr %q", stdout, stderr)
	}
}

func TestLocksAllowOneWriter(t *testing.T) {
	var a, b lock
	for i, step := range []struct {
		lock    *lock
		level   vfs.LockLevel
		granted bool
	}{
		{&a, vfs.LOCK_SHARED, true}, {&b, vfs.LOCK_SHARED, true},
		{&a, vfs.LOCK_RESERVED, true}, {&b, vfs.LOCK_RESERVED, false},
		{&a, vfs.LOCK_EXCLUSIVE, false}, {&b, vfs.LOCK_NONE, true}, {&b, vfs.LOCK_SHARED, false},
		{&a, vfs.LOCK_EXCLUSIVE, true}, {&a, vfs.LOCK_NONE, true},
	} {
		move := step.lock.Lock
		if step.level == vfs.LOCK_NONE {
			move = step.lock.Unlock
		}
		if err := move(step.level); (err == nil) != step.granted {
			t.Errorf("step %d: %v", i, err)
		}
	}
}

func TestExactRealsReadBack(t *testing.T) {
	guesttest.Property(t, func(t *rapid.T) {
		f := rapid.Float64().Draw(t, "f")
		text := string(appendReal(nil, f, exactDigits))
		if back, err := strconv.ParseFloat(text, 64); err != nil || back != f || !strings.Contains(text, ".") {
			t.Fatalf("%v is written as %s", f, text)
		}
	})
}

func FuzzCSVReader(f *testing.F) {
	f.Add("a,\"b\"\"\n\"x", "\"")
	f.Fuzz(func(t *testing.T, first, second string) {
		want := []string{"x" + first, second}
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll([][]string{want}); err != nil {
			t.Fatal(err)
		}
		text.WriteString(first) // any text at all must come to an end
		r := csvReader{file: proc.NewFile(&text, nil, nil), separator: ','}
		if !r.next() || len(r.ends) != 2 || !slices.Equal([]string{string(r.field(0)), string(r.field(1))}, want) {
			t.Fatalf("read %q, cut at %v", r.text, r.ends)
		}
		for r.next() {
			r.field(len(r.ends) - 1)
		}
	})
}

func FuzzStatement(f *testing.F) {
	f.Add("create trigger t begin select ';' /* ; */; end; -- '")
	f.Fuzz(func(t *testing.T, text string) {
		var raw, quoted statement
		if raw.add([]byte(text)); raw.complete() && !strings.Contains(text, ";") {
			t.Error("complete without a semicolon")
		}
		if quoted.add([]byte("SELECT '" + strings.ReplaceAll(text, "'", "''") + "';")); !quoted.complete() {
			t.Error("a string hid the end")
		}
	})
}

func FuzzSplitWords(f *testing.F) {
	f.Add(`import "a \" b" 'c\t' \`)
	f.Fuzz(func(t *testing.T, text string) {
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `" `
		if words := splitWords(quoted + text); len(words) == 0 || words[0] != text {
			t.Errorf("words %q", words)
		}
	})
}
