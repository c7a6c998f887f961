package code

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

// A language is how a project's library is written, run and tested.
type language struct {
	extension string
	head      string // a function's first line, with %s for its name
	tail      string // and its last
	contract  string // what a function takes and gives
	common    string // a library file that the entry script needs
	run       string // the end of the entry script: applies $handler to each line of input
	probe     func(name, command string, want []string) family.Probe
}

var shell = language{
	extension: "sh", head: "%s() {", tail: "}",
	contract: "takes one line of input as its only argument, and prints one line",
	common:   "# Prints its argument without the carriage return of a Windows line end.\nchomp() {\n  printf '%s\\n' \"${1%$'\\r'}\"\n}\n",
	run: `for file in "$root"/lib/*.sh; do . "$file"; done
while IFS= read -r line; do
  "$handler" "$(chomp "$line")"
done`,
	probe: func(name, command string, want []string) family.Probe {
		return family.Probe{Name: name, Script: command, Stdout: family.Text(family.LinesText(want))}
	},
}

var jq = language{
	extension: "jq", head: "def %s:", tail: ";",
	contract: "is a jq filter that takes one JSON object, and gives one",
	common:   "# Skips the nulls with which exports are padded.\ndef records:\n  select(type == \"object\")\n;\n",
	run:      `jq -c "$(cat "$root"/lib/*.jq) records | $handler"`,
	probe: func(name, command string, want []string) family.Probe {
		values := json.RawMessage("[" + strings.Join(want, ",") + "]")
		return family.Probe{Name: name, Script: "{\n" + command + "\n} | jq -s .", Stdout: family.JSON{Value: values}}
	},
}

// A project is a command that serves three clients, each through a function of its own.
// All three fall short of the house specification, but only one is to be repaired.
type project struct {
	language
	tool      string
	about     string   // for the README: what it does, and what its input looks like
	files     []string // names that library files may have
	functions []string // and that functions may have
	drafts    [3]draft
	sample    string // an input on which every draft is wrong
	smoke     [2]testCase
}

// A draft is a function as the agent finds it.
type draft struct {
	body  string
	gives string // for the project's sample
}

// A testCase is a line of input and its result. A smoke test asks only that the result contains want,
// so that it holds for every draft and every variant.
type testCase struct{ input, want string }

// A client is one whom a project serves, and its function.
type client struct {
	draft
	name, key, function string
}

var repairInputs = []family.Input{{Name: "handler", About: "the name of the function to repair"}}

// steps puts the parts of a specification between finding the function and replacing it.
// Each part's script is its share of the new body.
func (p project) steps(parts ...family.Step) []family.Step {
	head := fmt.Sprintf(p.head, "$handler")
	steps := []family.Step{{
		Text: "Find the file in `lib/` that defines the function. It " + p.contract + ". " +
			"Write it a new body, to the specification in the next steps, which replaces all that it does now.",
		Script: fmt.Sprintf("file=$(grep -lxF \"%s\" lib/*.%s)\n: > /tmp/body", head, p.extension),
	}}
	for _, part := range parts {
		steps = append(steps, family.Step{Text: part.Text, Script: "cat >> /tmp/body <<'EOF'" + part.Script + "\nEOF"})
	}
	return append(steps, family.Step{
		Text: "Put the new body in place, under the same name, and run `tests/run.sh`. " +
			"Leave `etc/clients.conf` as it is. The other clients must get just what they get now, right or wrong.",
		Script: fmt.Sprintf(`awk -v head="%s" '$0 == "%s" { inside = 0 } !inside { print }
  $0 == head { inside = 1; while ((getline line < "/tmp/body") > 0) print line }' "$file" > /tmp/repaired
cp /tmp/repaired "$file"
bash tests/run.sh`, head, p.tail),
	})
}

// repair makes a task of the project. Its hidden tests write each input as a line and hold the repaired
// function to what solve makes of it, and the other functions to what they did before.
func repair[T any](r *family.Rand, p project, inputs []T, line func(T) string, solve func(T) string) family.Case {
	clients := p.drawClients(r)
	files := p.repository(r, family.Shuffled(r, clients))
	p.addIssues(r, files, clients)

	want := family.Want{Files: map[string]family.Check{}}
	for name := range files {
		if name != clientsFile {
			want.Files[name] = family.Anything
		}
	}
	var lines, results []string
	for _, input := range inputs {
		lines, results = append(lines, line(input)), append(results, solve(input))
	}
	want.Probes = append(want.Probes, p.probe("the specification", p.command(clients[0], lines), results))
	for _, c := range clients[1:] {
		want.Probes = append(want.Probes, p.probe("no change for "+c.key, p.command(c, []string{p.sample}), []string{c.gives}))
	}
	return family.Case{Files: files, Want: want, Values: map[string]family.Value{"handler": {
		Is: clients[0].function, Clue: "the function behind the one report in issues/ that still calls for a fix",
	}}}
}

// verbatim is the line of an input that is already text.
func verbatim(input string) string { return input }

// jsonLine encodes a value on one line.
func jsonLine[T any](value T) string { return strings.TrimSpace(family.JSONLines([]T{value})) }

func (p project) command(c client, lines []string) string {
	return fmt.Sprintf("bash bin/%s %s <<'EOF'\n%sEOF", p.tool, c.key, family.LinesText(lines))
}

// drawClients returns first the client whose function is to be repaired.
func (p project) drawClients(r *family.Rand) []client {
	drafts, functions := family.Shuffled(r, p.drafts[:]), family.Shuffled(r, p.functions)
	var clients []client
	for i, company := range r.Companies(len(drafts)) {
		clients = append(clients, client{drafts[i], company.Name, strings.TrimSuffix(company.Domain, ".example"), functions[i]})
	}
	return clients
}

const (
	clientsFile = "etc/clients.conf"

	readmeText = `# %[1]s

%[2]s

    bin/%[1]s CLIENT < input

Each line of input gives one line of output. Clients have come with their own wishes, so each has its own
function in lib/, and etc/clients.conf says which. Run the tests with tests/run.sh. Bug reports are in issues/.
`
	entryScript = `#!/bin/bash
# Usage: %[1]s CLIENT < input
root=$(dirname "$0")/..
handler=$(awk -v client="$1" '$1 == client { print $2 }' "$root/etc/clients.conf")
if [ -z "$handler" ]; then
  echo "%[1]s: unknown client: $1" >&2
  exit 2
fi
%[2]s
`
	testScript = `#!/bin/bash
# Smoke tests: each row of cases.tsv has a client, an input, and text that the output must contain.
cd "$(dirname "$0")/.." || exit
failures=0
while IFS=$'\t' read -r client input want; do
  got=$(bash bin/%s "$client" <<< "$input")
  if [[ $got != *"$want"* ]]; then
    echo "FAIL $client: $input gave $got"
    failures=$((failures + 1))
  fi
done < tests/cases.tsv
echo "$failures failed"
[ "$failures" -eq 0 ]
`
)

func (p project) repository(r *family.Rand, clients []client) sandbox.Tree {
	files := sandbox.Tree{
		"README.md":                 {Data: fmt.Sprintf(readmeText, p.tool, p.about)},
		"bin/" + p.tool:             {Data: fmt.Sprintf(entryScript, p.tool, p.run), Mode: 0o755},
		"lib/common." + p.extension: {Data: p.common},
		"tests/run.sh":              {Data: fmt.Sprintf(testScript, p.tool), Mode: 0o755},
		clientsFile:                 {Data: "# client function\n"},
	}
	add := func(name, format string, args ...any) {
		files[name] = sandbox.File{Data: files[name].Data + fmt.Sprintf(format, args...)}
	}
	// Fewer files than functions, so that a repair often has a neighbour to spare.
	libraries := family.Sample(r, len(clients)-1, p.files)
	for i, c := range clients {
		library := "lib/" + libraries[i%len(libraries)] + "." + p.extension
		add(library, "# Added in %s.\n"+p.head+"%s\n%s\n\n", family.DaysAgo(r.Between(200, 900)).Format("January 2006"), c.function, c.body, p.tail)
		add(clientsFile, "%s %s\n", c.key, c.function)
		for _, test := range p.smoke {
			add("tests/cases.tsv", "%s\t%s\t%s\n", c.key, test.input, test.want)
		}
	}
	return files
}

// The replies to a report, of which the last settles it. THIS is the client that is really meant, and OTHER another.
var (
	confirmedThreads = [][]string{
		{"Reproduced. I thought that last week's deploy had closed this, but it has not.", "Their account manager asked again today. Please go ahead."},
		{"Could we close this? They have a workaround.", "The workaround stopped working on Friday, so it does need doing after all."},
	}
	misfiledThreads = [][]string{
		{"I get something else when I run that for OTHER.", "My mistake, I had two tickets open. This one is from THIS, not OTHER. It still stands."},
		{"Agreed, this should be fixed. Is it really OTHER, though?", "No, sorry: the output that I pasted is from the THIS job. They are the ones who are waiting."},
	}
	settledThreads = [][]string{
		{"Confirmed, and it looks urgent. I can fix it this week.", "Please don't. THIS have built their import around this very output, and a change would break it."},
		{"That is a bug all right. Shall I take it?", "No need: THIS say that they sent that line by accident, and want nothing changed."},
		{"Still open, and still reproducible.", "I spoke to THIS. They correct it on their side, and have asked us to keep it exactly so."},
		{"This needs a fix before the next release.", "THIS leave us at the end of the month, and their setup is frozen until then. Dropping this."},
	}
)

// addIssues writes a report for each client. Only the first client's still stands, and it may be filed under another's name.
func (p project) addIssues(r *family.Rand, files sandbox.Tree, clients []client) {
	other := family.Pick(r, clients[1:]...)
	standing, filedUnder := confirmedThreads, slices.Clone(clients)
	if r.OneIn(2) {
		standing, filedUnder[0] = misfiledThreads, other
	}
	threads := append([][]string{family.Pick(r, standing...)}, family.Sample(r, len(clients)-1, settledThreads)...)
	number := r.Between(20, 300)
	for _, i := range r.Perm(len(clients)) {
		number += r.Between(1, 9)
		people := r.People(2)
		text := fmt.Sprintf("# Wrong output for %s\n\nReported by %s.\n\nThe input\n\n    %s\n\ncomes out as\n\n    %s\n\n**%s:** %s\n\n**%[2]s:** %[7]s\n",
			filedUnder[i].name, people[0].Name, p.sample, clients[i].gives, people[1].Name, threads[i][0], threads[i][1])
		files[fmt.Sprintf("issues/%d.md", number)] = sandbox.File{Data: strings.NewReplacer("THIS", clients[i].name, "OTHER", other.name).Replace(text)}
	}
}

// hiddenNumbers makes a hidden knob of thresholds that a generator also plants cases around.
func hiddenNumbers(numbers []int) family.Knob {
	knob := make(family.Knob, len(numbers))
	for i, n := range numbers {
		knob[i].Key = strconv.Itoa(n)
	}
	return knob
}
