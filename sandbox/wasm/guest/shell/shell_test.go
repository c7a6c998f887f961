package shell

import (
	"context"
	"maps"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"skillslate/sandbox/wasm/guest/guesttest"
	"skillslate/sandbox/wasm/guest/proc"
)

// What bash itself does is in the corpus of package scripts. Here is what cannot be compared with it.

func runAsProgram(t testing.TB, main proc.Program) (stdout, stderr string) {
	programs := maps.Clone(Programs)
	programs["main"] = main
	stdout, stderr, _ = guesttest.Setup{Programs: programs, Timeout: time.Minute}.Run(t, "main")
	return stdout, stderr
}

func TestSessionKeepsItsState(t *testing.T) {
	for name, c := range map[string]struct {
		scripts []string
		want    string
	}{
		"state":        {[]string{`cd /tmp; v=1; f() { echo "$PWD $v $(echo $?)"; }; false`, `f`}, "<1>/tmp 1 1\n<0>"},
		"jobs":         {[]string{`(sleep 0.01; exit 3) &`, `wait $!`}, "<0><3>"},
		"descriptors":  {[]string{`exec 3>&1`, `echo x >&3`}, "<0>x\n<0>"},
		"exit trap":    {[]string{`trap 'echo bye' EXIT`, `echo hi`, `exit 4`}, "<0>hi\n<0>bye\n<4 exited>"},
		"set -e":       {[]string{`set -e`, `false; echo no`}, "<0><1 exited>"},
		"syntax error": {[]string{`if`, `echo $((1/0)); echo no`, `echo on`}, "<2><1>on\n<0>"},
		"killed":       {[]string{`kill $$; echo no`}, "<143 exited>"},
	} {
		got, _ := runAsProgram(t, func(p *proc.Proc) error {
			session := NewSession(p)
			for _, script := range c.scripts {
				status, exited := session.Run(script)
				p.Stdout.Printf("<%d%s>", status, map[bool]string{true: " exited"}[exited])
				p.Stdout.Flush()
			}
			return nil
		})
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRunawayAndUnsupportedScriptsEndWithAnError(t *testing.T) {
	for script, want := range map[string]string{
		`f() { f | f & }; f; sleep 1`:             "fork: Resource temporarily unavailable",
		`f() { f | f; }; f`:                       "fork: Resource temporarily unavailable",
		`while :; do sleep 1 & done`:              "fork: Resource temporarily unavailable",
		`f() { f; f; }; f`:                        "maximum nesting level exceeded",
		`f() { x=$(f); }; f`:                      "maximum nesting level exceeded",
		`e='eval "$e"'; eval "$e"`:                "maximum nesting level exceeded",
		`echo '. ./s' > s; . ./s`:                 "maximum nesting level exceeded",
		`echo 'bash s' > s; bash s`:               "Resource temporarily unavailable",
		`x=$(while printf %99999s; do :; done)`:   "would exceed",
		`x=a; while :; do x=$x$x; done`:           "would exceed",
		`printf %99999999999d 1`:                  "too large",
		`() :`:                                    "needs a name",
		`coproc :`:                                "not supported",
		`select x in a; do :; done`:               "not supported",
		`shopt -s cdspell`:                        "unsupported",
		`x=x; echo $((x))`:                        "maximum nesting level exceeded",
		`declare -n a=b b=a; echo $a`:             "circular",
		`set -- {1..9999}; : ${*/*/$*}`:           "would exceed",
		`a=(x); while :; do a+=("${a[@]}"); done`: "would exceed",
	} {
		_, stderr, status := guesttest.Setup{Programs: Programs, Timeout: 2 * time.Minute}.Run(t, "bash", "-c", script)
		if !strings.Contains(stderr, want) || status == 128+int(proc.SigTerm) {
			t.Errorf("%s: status %d, stderr %.200q, want %q in time", script, status, stderr, want)
		}
	}
}

// A context that is never cancelled stays in its parent's, with all the variables of its shell.
func TestEndedShellLetsGoOfItsContext(t *testing.T) {
	var inner context.Context
	programs := maps.Clone(Programs)
	programs["keep"] = func(p *proc.Proc) error { inner = p.Ctx; return nil }
	programs["check"] = func(p *proc.Proc) error { p.Stdout.Printf("%v;", inner.Err()); return nil }
	stdout, _, _ := guesttest.Setup{Programs: programs}.Run(t, "bash", "-c", "keep; check; bash -c keep; check; keep & wait; check")
	if stdout != "<nil>;context canceled;context canceled;" {
		t.Errorf("got %q", stdout)
	}
}

func TestQuotedTextReadsBackTheSame(t *testing.T) {
	guesttest.Property(t, func(rt *rapid.T) {
		text := rapid.StringMatching(`[ -~\t\n\x01é]*`).Draw(rt, "text")
		for _, quote := range []func(string) string{backslashQuote, doubleQuote, singleQuote, quoteIfNeeded} {
			if got, _, _ := (guesttest.Setup{Programs: Programs}).Run(t, "bash", "-c", "printf %s "+quote(text)); got != text {
				rt.Fatalf("%s gives %q", quote(text), got)
			}
		}
	})
}

func FuzzScript(f *testing.F) {
	for _, seed := range []string{
		`declare -A m=([a.b]=1); for k in "${!m[@]}"; do echo ${m[$k]:+"x" y} | read -n1 v; done`,
		`printf '%*.2f%(%s)T%b' 3 1.5 0 '\c'; [ ! \( a -o 1 -lt 2 \) ]; getopts a:b o -ba x`,
		"f() { local -i n=$1; case $n in 1) return;; esac; } 3<<-E\n\t$(echo ~x)\nE\nf 1 > >(:) & wait",
		`shopt -s extglob; [[ $0 =~ (b)a && -v a[1] ]] || echo ${0##+(b)}; trap : EXIT; unset 'a[$i]'`,
		`a=(1 [3]=x); o=+; echo $((a[0] $o 2 ? i++ : -1)) "${a[@]:1:}" ${0///&} ${!o@} ${o@Q} {a,b}*/ b=~:~; declare -n r='a[1]'; r+=$r`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		setup := guesttest.Setup{Programs: Programs, Timeout: 100 * time.Millisecond}
		if _, stderr, _ := setup.Run(t, "bash", "-c", script); strings.Contains(stderr, "internal error") {
			t.Error(stderr)
		}
	})
}

func BenchmarkScripts(b *testing.B) {
	for _, c := range []struct{ name, script string }{
		{"count", `i=0; while [ $i -lt 10000 ]; do i=$((i + 1)); done`},
		{"read", `while IFS=, read -r a b; do [[ $a == *5 ]] && n=$((n + ${b%.*})); done < lines`},
		{"call", `f() { local x=$1; r=$x; }; for ((i = 0; i < 10000; i++)); do f $i; done`},
		{"capture", `for i in {1..1000}; do x=$(echo a); done`},
		{"pipeline", `for i in {1..1000}; do env | printenv | sleep 0; done`},
		{"append", `a=(); for i in {1..10000}; do a+=(x); done`},
		{"concatenate", `s=; for i in {1..10000}; do s+="line $i"; done`},
		{"tally", `declare -A m=(); for i in {1..3000}; do ((m[k$i]++)); done`},
		{"start", `for i in {1..1000}; do bash -c 'sleep 0'; done`},
	} {
		b.Run(c.name, func(b *testing.B) {
			runAsProgram(b, func(p *proc.Proc) error {
				session := NewSession(p)
				session.Run(`printf '%s,1.5\n' {1..10000} > lines`)
				for b.Loop() {
					session.Run(c.script)
				}
				return nil
			})
		})
	}
}
