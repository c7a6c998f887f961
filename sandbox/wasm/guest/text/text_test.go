package text

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/guest/guesttest"
	"skillslate/sandbox/wasm/guest/proc"
)

func filter(t *testing.T, input string, args ...string) string {
	t.Helper()
	stdout, stderr, status := guesttest.Setup{Programs: Programs, Stdin: input}.Run(t, args...)
	if status != 0 {
		t.Fatalf("%q: status %d: %s", args, status, stderr)
	}
	return stdout
}

func asText(lines []string) string { return strings.Join(append(slices.Clone(lines), ""), "\n") }

func TestSortAgreesWithAPlainComparison(t *testing.T) {
	// Shared starts of these lengths reach the second word and the comparison of whole rows.
	start := rapid.SampledFrom([]string{"", "aaaaaa", strings.Repeat("a", maxWordDepth+10)})
	guesttest.Property(t, func(rt *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringMatching("[ab\x00]{0,3},[ab\x00]{0,3}"), 0, 400).Draw(rt, "lines")
		for i := range lines {
			lines[i] = start.Draw(rt, "start") + lines[i]
		}
		input := asText(lines)
		slices.SortStableFunc(lines, func(a, b string) int {
			return strings.Compare(strings.Split(b, ",")[0], strings.Split(a, ",")[0])
		})
		if got := filter(t, input, "sort", "-s", "-t,", "-k1,1r"); got != asText(lines) {
			rt.Errorf("by key: %q", got)
		}
		slices.Sort(lines)
		if got := filter(t, input, "sort"); got != asText(lines) {
			rt.Errorf("by line: %q", got)
		}
	})
}

func TestNumberKeysCompareAsTheirValues(t *testing.T) {
	decimal := rapid.StringMatching(`-?[019]{1,3}(\.[019]{0,3})?`)
	guesttest.Property(t, func(t *rapid.T) {
		a, b := decimal.Draw(t, "a"), decimal.Draw(t, "b")
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		exact := bytes.Compare(appendNumberKey(nil, []byte(a), false), appendNumberKey(nil, []byte(b), false))
		general := bytes.Compare(appendFloatKey(nil, []byte(a)), appendFloatKey(nil, []byte(b)))
		if want := x.Cmp(y); exact != want || general != want {
			t.Errorf("-n gives %d and -g %d, want %d", exact, general, want)
		}
	})
}

func TestHeadAndTailPartitionTheirInput(t *testing.T) {
	guesttest.Property(t, func(rt *rapid.T) {
		input := rapid.StringMatching("[a\n]{0,12}").Draw(rt, "input")
		unit, n := rapid.SampledFrom([]string{"-n", "-c"}).Draw(rt, "unit"), rapid.IntRange(0, 8).Draw(rt, "n")
		fromStart := filter(t, input, "head", unit, strconv.Itoa(n)) + filter(t, input, "tail", unit, fmt.Sprint("+", n+1))
		fromEnd := filter(t, input, "head", unit, fmt.Sprint("-", n)) + filter(t, input, "tail", unit, strconv.Itoa(n))
		if fromStart != input || fromEnd != input {
			rt.Errorf("got %q and %q", fromStart, fromEnd)
		}
	})
}

func TestTailFollowsAFileUntilKilled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		programs := map[string]proc.Program{"tail": func(p *proc.Proc) error {
			writer := p.Child("writer")
			time.AfterFunc(250*time.Millisecond, func() { _ = writer.WriteFile("log", []byte("old\nnew\n")) })
			return tail(p)
		}}
		setup := guesttest.Setup{Programs: programs, Files: sandbox.Tree{"log": {Data: "old\n"}}}
		if stdout, _, status := setup.Run(t, "tail", "-f", "log"); stdout != "old\nnew\n" || status != 128+int(proc.SigTerm) {
			t.Errorf("got %q, status %d", stdout, status)
		}
	})
}

func TestNumfmtRefusesAHugePrecision(t *testing.T) {
	if _, stderr, status := (guesttest.Setup{Programs: Programs}).Run(t, "numfmt", "--format", "%.9999999f", "1"); status != 1 {
		t.Errorf("status %d: %s", status, stderr)
	}
}

// FuzzArguments covers the small languages of the commands: keys, lists, sets, formats and sizes.
func FuzzArguments(f *testing.F) {
	commands := [][]string{
		{"sort", "-k"}, {"sort", "-t,", "-k"}, {"cut", "-f"}, {"cut", "--complement", "-c"}, {"tr", "-d"}, {"tr", "a-z"},
		{"seq", "-f", "", "3"}, {"seq", "-w", "", "1e9", "2"}, {"head", "-c"}, {"paste", "-sd"}, {"expand", "-t"}, {"fmt", "-w"},
		{"numfmt", "--from=auto", "--to=iec"}, {"numfmt", "1", "--format"}, {"envsubst"}, {"column", "-ts"}, {"join", "-", "-", "-o"},
	}
	for i := range commands {
		for _, arg := range []string{"2.2bn,3.1r", "1V", "1-3,5-", `[:alpha:]\101[x*]`, "%05.1f", "1.5Ki", "${A}$B", "1.2,0"} {
			f.Add(uint8(i), arg, "a,1.5 b\tc\n$A -2K\n")
		}
	}
	f.Add(uint8(15), ".\xb1", "\x80.")
	f.Fuzz(func(t *testing.T, which uint8, arg, input string) {
		args := slices.Clone(commands[int(which)%len(commands)])
		if hole := slices.Index(args, ""); hole >= 0 {
			args[hole] = arg
		} else {
			args = append(args, arg)
		}
		setup := guesttest.Setup{Programs: Programs, Stdin: input, Timeout: 100 * time.Millisecond}
		if _, stderr, _ := setup.Run(t, args...); strings.Contains(stderr, ": internal error: ") {
			t.Errorf("%q: %s", args, stderr)
		}
	})
}
