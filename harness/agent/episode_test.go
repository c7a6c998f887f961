package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// A script is a policy that gives its replies in turn, then its error, and then has nothing to say.
type script struct {
	replies []record.Message
	err     error
}

func (s script) Start(context.Context, policy.Setup) (policy.Chat, error) { return &s, nil }

func (s *script) Reply(context.Context, []record.Message) (reply policy.Reply, err error) {
	if len(s.replies) == 0 {
		return reply, s.err
	}
	reply.Message, s.replies = s.replies[0], s.replies[1:]
	return reply, nil
}

func call(name, arguments string) record.Message {
	return record.Message{Calls: []record.Call{{Name: name, Arguments: arguments}}}
}

func exec(command string) record.Message {
	return call("exec", record.JSON(result{"command": command}))
}

type grader struct{ verify tasks.Verify }

func (g grader) Begin() (map[string]http.Handler, tasks.Verify) { return nil, g.verify }

func wantsDoneFile(ctx context.Context, box sandbox.Sandbox) (tasks.Verdict, error) {
	files, err := box.Get(ctx, "/work")
	if _, done := files["done"]; done {
		return tasks.Verdict{Reward: 1}, err
	}
	return tasks.Verdict{Reason: "not done"}, err
}

func newEpisode(replies ...record.Message) Episode {
	slate := []tasks.Entry{
		{Category: record.Oracle, Skill: skill.New("right", "The one", "step 1\nstep 2\n", sandbox.Tree{"more.md": {Data: "more\n"}})},
		{Category: record.Misleading, Skill: skill.New("wrong", "Not it", "oops\n", nil)},
	}
	return Episode{
		Settings: Settings{Prompt: DefaultPrompt}, Policy: script{replies: replies}, Offer: Offer{Skills: slate},
		Task: &tasks.Task{
			Prompt: "Make the file done.", Workdir: "/work", Files: sandbox.Tree{"a.txt": {Data: "one  \ntwo\none more\n"}},
			Limits: tasks.Limits{Turns: 30, Time: time.Hour, CallsPerTurn: 2, ResultChars: 8000},
			Grader: grader{wantsDoneFile}, Slate: tasks.Slate{Entries: slate},
		},
	}
}

func play(t *testing.T, e Episode) (trial record.Trial, results []string) {
	t.Helper()
	trial, err := e.Run(t.Context(), wasmtest.Start)
	if err != nil {
		t.Fatal(err)
	}
	for _, message := range trial.Messages {
		if message.Role == record.Tool {
			results = append(results, message.Content)
		}
	}
	return trial, results
}

func TestTools(t *testing.T) {
	t.Parallel()
	steps := []struct{ tool, arguments, want string }{
		{"read", `{"path": "a.txt"}`, `{"content":"  1\tone\n  2\ttwo\n  3\tone more","total_lines":3}`},
		{"read", `{"path": "/work/a.txt", "offset": "2", "limit": 1}`, `{"content":"  2\ttwo","total_lines":3}`},
		{"read", `{"path": "none"}`, `{"error":"none: No such file or directory"}`},
		{"exec", `{"command": "cd /tmp; PATH=; cat() { echo fake; }; echo out; echo err >&2; false"}`, `{"exit_code":1,"output":"out\nerr\n"}`},
		{"write", `{"path": "-d/it's $(new)", "content": "a<b\n"}`, `{"bytes":4,"written":"-d/it's $(new)"}`},
		{"exec", `{"command": "/bin/cat *", "workdir": "/work/-d"}`, `{"exit_code":0,"output":"a<b\n"}`},
		{"exec", `{"command": "pwd"}`, `{"exit_code":0,"output":"/tmp\n"}`},
		{"edit", `{"path": "a.txt", "edits": [{"oldText": "two", "newText": "2"}, {"oldText": "one", "newText": "1"}]}`,
			`{"error":"the oldText of edit 2 occurs 2 times, not once; nothing was changed"}`},
		{"edit", `{"path": "a.txt", "edits": [{"oldText": "two", "newText": "2"}, {"oldText": "2\none", "newText": ""}]}`, `{"edited":"a.txt","replacements":2}`},
		{"read", `{"path": "~/../work/a.txt"}`, `{"content":"  1\tone\n  2\t more","total_lines":2}`},
		{"write", `{"path": "/root/.claude/skills/right/SKILL.md", "content": ""}`, "Read-only file system"},
		{"exec", `{"command": "while :; do :; done", "timeout": 1}`, `{"error":"the command was stopped at the time limit","exit_code":-1,"note":`},
		{"exec", `{"command": "pwd; printf '\\xf0'"}`, `{"exit_code":0,"output":"/work\n` + "\uFFFD" + `"}`},
		{"exec", `{"command": "ls`, `{"error":"the arguments are not valid JSON`},
		{"exec", `["ls"]`, `{"error":"the arguments must be a JSON object"}`},
		{"exec", `{"command": ["ls"]}`, `{"error":"the argument command cannot be of type array"}`},
		{"exec", ``, `{"error":"command is required"}`},
		{"write", `{"path": "a.txt"}`, `{"error":"content is required"}`},
		{"browse", `{}`, `{"error":"there is no tool \"browse\"`},
		{"write", `{"path": "done", "content": ""}`, `{"bytes":0,"written":"done"}`},
	}
	var replies []record.Message
	for _, step := range steps {
		replies = append(replies, call(step.tool, step.arguments))
	}
	trial, results := play(t, newEpisode(replies...))
	for i, step := range steps {
		if !strings.Contains(results[i], step.want) {
			t.Errorf("%s %s\ngives %s\n want %s", step.tool, step.arguments, results[i], step.want)
		}
	}
	if trial.Status != record.Passed || trial.Stop != record.Finished {
		t.Errorf("%s, %s", trial.Status, trial.Stop)
	}
}

func TestHugeOutputIsCutAndSaysSo(t *testing.T) {
	t.Parallel()
	trial, results := play(t, newEpisode(exec("echo first; head -c 1G /dev/zero | tr '\\0' x"), exec("touch done")))
	if utf8.RuneCountInString(results[0]) > 8000 || !strings.Contains(results[0], "chars truncated") ||
		!strings.Contains(results[0], "output limit") || !strings.Contains(results[0], "first") || trial.Cut != 1 || trial.Status != record.Passed {
		t.Errorf("%s with %d cut: %.300s", trial.Status, trial.Cut, results[0])
	}
}

func TestReadsAreAsTheSandboxSawThem(t *testing.T) {
	const right = tasks.SkillsRoot + "/right/"
	e := newEpisode(
		exec("ls -R ~/.claude; echo "+right+"SKILL.md"),
		call("read", `{"path": "`+right+`missing.md"}`),
		exec("cd ~/.claude/skills/wr*; cat *.md"),
		record.Message{Content: `<tool_call>{"name": "read", "arguments": {"path": "` + right + `SKILL.md", "limit": 4}}</tool_call>`},
		call("read", `{"path": "`+right+`SKILL.md", "offset": 5}`),
		exec("cat "+right+"more.md; tail -1 "+right+"SKILL.md"),
		exec("cat "+right+"*"),
	)
	trial, _ := play(t, e)
	const want = "[{{wrong misleading} 3 0} {{right oracle} 4 0} {{right oracle} 7 0}]"
	if got := fmt.Sprint(trial.Reads); got != want || trial.Tokens.Skills != trial.Tokens.Preload {
		t.Errorf("reads %s, tokens %+v", got, trial.Tokens)
	}
}

func TestEveryStopIsGraded(t *testing.T) {
	done, say := exec("touch done"), record.Message{Content: "hm"}
	for _, test := range []struct {
		change         func(*Episode)
		stop           record.Stop
		turns, results int
	}{
		{func(e *Episode) { e.Policy = script{replies: []record.Message{say, done}} }, record.Finished, 4, 1},
		{func(e *Episode) { e.MaxTurns = 1 }, record.TurnLimit, 1, 1},
		{func(e *Episode) { e.Policy = script{replies: []record.Message{done, done, done, say}} }, record.Repetition, 3, 2},
		{func(e *Episode) { e.Policy = script{[]record.Message{done}, policy.ErrOverflow} }, record.ContextOverflow, 1, 1},
		{func(e *Episode) { e.Task.Limits.Time, e.Task.Setup = -1, "touch done" }, record.TimeLimit, 0, 0},
	} {
		e := newEpisode(done)
		test.change(&e)
		if trial, results := play(t, e); trial.Stop != test.stop || trial.Turns != test.turns || len(results) != test.results || trial.Status != record.Passed {
			t.Errorf("want %s: %s, %s after %d turns and %d results", test.stop, trial.Status, trial.Stop, trial.Turns, len(results))
		}
	}
}

func TestCallsCollapseBeforeTheCap(t *testing.T) {
	var many record.Message
	for _, word := range []string{"a", "a", "b", "c"} {
		many.Calls = append(many.Calls, record.Call{ID: "same", Name: "exec", Arguments: `{"command": "echo -n ` + word + `"}`})
	}
	trial, results := play(t, newEpisode(many))
	if calls := trial.Messages[2].Calls; fmt.Sprint(results) != `[{"exit_code":0,"output":"a"} {"exit_code":0,"output":"b"}]` || calls[0].ID == calls[1].ID {
		t.Error(results, calls)
	}
}

func TestOurFailuresAreNeverScores(t *testing.T) {
	broken := errors.New("broken")
	verdict := func(reward float64, err error) func(*Episode) {
		return func(e *Episode) {
			e.Task.Grader = grader{func(context.Context, sandbox.Sandbox) (tasks.Verdict, error) {
				return tasks.Verdict{Reward: reward}, err
			}}
		}
	}
	for name, change := range map[string]func(*Episode){
		"sandbox":    nil,
		"set-up":     func(e *Episode) { e.Task.Setup = "exit 3" },
		"policy":     func(e *Episode) { e.Policy = script{err: broken} },
		"verifier":   verdict(0, broken),
		"NaN":        verdict(math.NaN(), nil),
		"above one":  verdict(2, nil),
		"below zero": verdict(-1, nil),
	} {
		e, start := newEpisode(), wasmtest.Start
		if change == nil {
			start = func(context.Context, sandbox.Spec) (sandbox.Sandbox, error) { return nil, broken }
		} else {
			change(&e)
		}
		if trial, err := e.Run(t.Context(), start); err == nil || trial.Reward != nil || trial.Status != "" {
			t.Errorf("%s: %v, %+v", name, err, trial.Status)
		}
	}
}

func TestPrompt(t *testing.T) {
	e := newEpisode()
	e.Offer.Skills[1].Description = "a\n<b> & \"c\" 'd' {{workdir}}" + strings.Repeat(" é", 200)
	const block = "<available_skills>\n  <skill>\n    <name>right</name>\n    <description>The one</description>\n" +
		"    <location>/root/.claude/skills/right/SKILL.md</location>\n  </skill>\n  <skill>\n    <name>wrong</name>\n" +
		"    <description>a &lt;b&gt; &amp; &quot;c&quot; &#x27;d&#x27; {{workdir}}"
	want := block + strings.Repeat(" é", 135) + "...</description>"
	for prompt, start := range map[Prompt]string{"In {{workdir}}.": "In /work.\n\n", "{{skills}} end": "", DefaultPrompt: "You are"} {
		if got := prompt.Render(e.Task, e.Offer); !strings.Contains(got, want) || !strings.HasPrefix(got, cmp.Or(start, block)) {
			t.Errorf("%.20q gives\n%s", prompt, got)
		}
	}
}
