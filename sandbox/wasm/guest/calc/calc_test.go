package calc

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
	"skillslate/sandbox/wasm/guest/proc"
)

func TestLibraryAgreesWithPackageMath(t *testing.T) {
	references := map[string]func(float64) float64{"a": math.Atan, "c": math.Cos, "e": math.Exp, "l": math.Log, "s": math.Sin}
	guesttest.Property(t, func(t *rapid.T) {
		thousandths := rapid.Int64Range(-200_000, 200_000).Draw(t, "thousandths")
		for name, reference := range references {
			if name == "l" && thousandths <= 0 {
				continue
			}
			value := must(callLibrary(name, number{big.NewInt(thousandths), 3}, libraryScale, func(n number) number { return n }))
			got, err := strconv.ParseFloat(value.decimal(), 64)
			if want := reference(float64(thousandths) / 1000); err != nil || math.Abs(got-want) > 1e-12*max(1, math.Abs(want)) {
				t.Errorf("%s gives %s, want %g", name, value.decimal(), want)
			}
		}
	})
}

func TestBcBoundsItsWork(t *testing.T) {
	for program, want := range map[string]string{
		"9^9^9":                             "digits",
		"e(10^9)":                           "digits",
		"define f(x) { return f(x) }; f(1)": "nested too deeply",
		strings.Repeat("(", 10_000):         "nested too deeply",
	} {
		stdout, stderr, _ := guesttest.Setup{Programs: Programs, Stdin: program + "\n7\n"}.Run(t, "bc", "-l")
		if stdout != "7\n" || !strings.Contains(stderr, want) {
			t.Errorf("%.20s: got %q and %q", program, stdout, stderr)
		}
	}
}

func TestBcCanBeKilled(t *testing.T) {
	for _, program := range []string{"while (1) {}", "e(99999)", "scale = 50000; l(2)", "obase = 20; while (1) 9^99999"} {
		setup := guesttest.Setup{Programs: Programs, Stdin: program + "\n", Timeout: 10 * time.Millisecond}
		if _, _, status := setup.Run(t, "bc", "-l"); status != 128+int(proc.SigTerm) {
			t.Errorf("%s: status %d", program, status)
		}
	}
}

func FuzzCalculators(f *testing.F) {
	f.Add("define f(x) { auto a[]; if (x < 1) return 1 else return x * f(x - 1) }\nobase=20; print f(5) / 1.5, \"\\n\"\n")
	f.Add("for (i = 0; i < 3; i++) { a[i] ^= sqrt(l(2)) /* c */ }; ibase=16; 1F.8 % .3\n")
	f.Add(`( 1 + 2 ) * length abc | substr abc 1 2 : \(a\)`)
	f.Fuzz(func(t *testing.T, source string) {
		setup := guesttest.Setup{Programs: Programs, Stdin: source, Timeout: 50 * time.Millisecond}
		for _, args := range [][]string{{"bc", "-l"}, strings.Split("expr "+source, " ")} {
			if _, stderr, _ := setup.Run(t, args...); strings.Contains(stderr, ": internal error: ") {
				t.Errorf("%s: %s", args[0], stderr)
			}
		}
	})
}
