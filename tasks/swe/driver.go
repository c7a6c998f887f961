package swe

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
)

// A driver gives the agent one container, and tests its diff in another, where nothing else that it did can count.
type driver struct {
	Image  string
	Env    sandbox.Env
	Online bool // the agent's container; the tests' always is, as in SWE-bench

	Patch      string   // the solution
	Withheld   []string // git pathspecs of the files in which the agent's changes do not count
	TestPatch  string
	Stage      string // applies the test patch, unless the script does that itself
	Script     string
	Parser     string
	FailToPass []string
	PassToPass []string
}

const (
	startMark, endMark = ">>>>> Start Test Output", ">>>>> End Test Output"

	conda     = "/opt/miniconda3"
	condaPath = conda + "/envs/testbed/bin:" + conda + "/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	activate  = "[ ! -d " + conda + "/envs/testbed ] || . " + conda + "/bin/activate testbed"

	gitTimeout  = 10 * time.Minute
	testTimeout = 30 * time.Minute // SWE-bench's
	// maxLog bounds a diff, and the output of the tests.
	maxLog = 256 << 20
)

// gitStart lets git work in a checkout that another user made, and stops at the first failure.
const gitStart = "set -e; export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*'\n"

// An index of our own notes the files as the image has them, which is not always as they were committed. The agent may commit, or not.
const ownIndex = "export GIT_INDEX_FILE=.git/index.start\n"

// prepare also takes away the later commits, which some images have, and one of which is the solution.
const prepare = gitStart + `git for-each-ref --format='%(refname)' | sort >.git/refs.all
git for-each-ref --format='%(refname)' --merged HEAD | sort | comm -13 - .git/refs.all | sed 's/^/delete /' | git update-ref --no-deref --stdin
rm -rf .git/refs.all .git/logs .git/ORIG_HEAD .git/FETCH_HEAD
git -c pack.window=0 gc --quiet --prune=now
cp -p .git/index .git/index.start
` + ownIndex + "git add -A"

var pytestID = regexp.MustCompile(`^\S+\.\w+::`)

func newDriver(r *Record, options Options) (d *driver, obstacles []string) {
	recipe, image := r.recipe(options)
	touched := changes(r.TestPatch)
	d = &driver{
		Image: cmp.Or(r.Image, image), Online: options.AsPublished, Patch: r.Patch, Withheld: withheld(r, touched), TestPatch: r.TestPatch,
		Script: r.EvalScript, FailToPass: r.FailToPass, PassToPass: r.PassToPass,
	}
	if options.AsPublished {
		d.PassToPass = nil
	}
	if strings.Contains(d.Image, "sweb.eval.") {
		d.Env = sandbox.Env{"PATH": condaPath} // these images leave that to a login shell
	}
	if d.Script == "" {
		d.Script = recipe.script(r, touched)
	}
	if r.EvalScript == "" && touched != nil {
		d.Stage = stage(r, touched)
	}
	d.Parser = cmp.Or(strings.TrimPrefix(r.LogParser, "parse_log_"), recipe.parser, "pytest")
	d.Parser = cmp.Or(parserAliases[d.Parser], d.Parser)

	note := func(holds bool, format string, args ...any) {
		if holds {
			obstacles = append(obstacles, fmt.Sprintf(format, args...))
		}
	}
	note(len(r.FailToPass) == 0, "its FAIL_TO_PASS is empty, so that doing nothing would pass")
	note(strings.TrimSpace(r.TestPatch) != "" && len(touched) == 0, "its test_patch is not a patch")
	note(parsers[d.Parser] == nil, "its log_parser %s is not supported: only those for Python are", r.LogParser)
	note(cmp.Or(r.EvalType, "pass_and_fail") != "pass_and_fail", "its eval_type %s is not supported", r.EvalType)
	note(recipe.command == "" && r.EvalScript == "" && len(r.FailToPass) > 0 && !slices.ContainsFunc(r.FailToPass, pytestID.MatchString),
		"its tests are not pytest's: give the record an eval_script and a log_parser")
	return d, obstacles
}

// withheld are the test patch's files and, unless the solution changes one too, any conftest.py, which could pass every test.
func withheld(r *Record, touched []change) (pathspecs []string) {
	for _, c := range touched {
		for _, name := range slices.Compact([]string{c.from, c.to}) {
			if name != "" {
				pathspecs = append(pathspecs, ":(exclude,literal)"+name)
			}
		}
	}
	if !slices.ContainsFunc(changes(r.Patch), func(c change) bool { return path.Base(c.to) == "conftest.py" }) {
		pathspecs = append(pathspecs, ":(exclude,glob)**/conftest.py")
	}
	return pathspecs
}

// stage puts back any test that the image's build changed, and applies the test patch from stdin.
func stage(r *Record, touched []change) string {
	script := gitStart
	for _, c := range touched {
		if c.from != "" {
			script += "git checkout -q " + sandbox.Quote(cmp.Or(r.BaseCommit, "HEAD")) + " -- " + sandbox.Quote(":(literal)"+c.from) + "\n"
		}
	}
	return script + "git apply"
}

func (d *driver) spec(online bool) sandbox.Spec {
	return sandbox.Spec{Workdir: workdir, Limits: sandbox.Limits{Output: maxLog}, Container: &sandbox.Container{Image: d.Image, Env: d.Env, Online: online}}
}

// Specs implements [tasks.Equipped].
func (d *driver) Specs() []sandbox.Spec { return []sandbox.Spec{d.spec(d.Online)} }

// Begin implements [tasks.Driver].
func (d *driver) Begin(ctx context.Context, attempt *tasks.Attempt) (tasks.Grade, error) {
	if err := attempt.Open(ctx, d.spec(d.Online)); err != nil {
		return nil, err
	}
	if _, err := tasks.MustRun(ctx, attempt, sandbox.Command{Script: prepare, Timeout: gitTimeout}); err != nil {
		return nil, fmt.Errorf("the repository in %s of %s: %w", workdir, d.Image, err)
	}
	return func(ctx context.Context, _ []record.Message) (tasks.Verdict, error) { return d.grade(ctx, attempt) }, nil
}

func (d *driver) grade(ctx context.Context, attempt *tasks.Attempt) (tasks.Verdict, error) {
	if err := attempt.Freeze(ctx); err != nil {
		return tasks.Verdict{}, err
	}
	if attempt.Task.Reference {
		if _, err := tasks.MustRun(ctx, attempt, withPatch(gitStart+"git apply", d.Patch)); err != nil {
			return tasks.Verdict{}, fmt.Errorf("the record's patch: %w", err)
		}
	}
	diff, fault, err := tasks.TryRun(ctx, attempt, sandbox.Command{Script: d.diffScript(), Timeout: gitTimeout})
	switch {
	case err != nil:
		return tasks.Verdict{}, err
	case fault != "":
		return tasks.Verdict{Reason: "the changes to the repository could not be listed: " + fault}, nil
	case diff == "":
		return tasks.Verdict{Reason: "nothing in the repository was changed, tests apart"}, nil
	}
	clean, err := attempt.Start(ctx, d.spec(true))
	if err != nil {
		return tasks.Verdict{}, fmt.Errorf("starting the tests' sandbox: %w", err)
	}
	attempt.OnClose(clean.Close)
	return d.test(ctx, clean, diff)
}

func (d *driver) diffScript() string {
	script := gitStart + ownIndex + "test -f $GIT_INDEX_FILE; start=$(git write-tree); git add -A --ignore-errors || true\n" +
		"git diff-index --cached --patch --binary --ignore-submodules $start -- ."
	for _, pathspec := range d.Withheld {
		script += " " + sandbox.Quote(pathspec)
	}
	return script
}

func withPatch(script, patch string) sandbox.Command {
	if !strings.HasSuffix(patch, "\n") {
		patch += "\n"
	}
	return sandbox.Command{Script: script, Stdin: strings.NewReader(patch), Timeout: gitTimeout}
}

func (d *driver) test(ctx context.Context, clean sandbox.Sandbox, diff string) (tasks.Verdict, error) {
	if d.Stage != "" {
		if _, err := tasks.MustRun(ctx, clean, withPatch(d.Stage, d.TestPatch)); err != nil {
			return tasks.Verdict{}, fmt.Errorf("the test patch: %w", err)
		}
	}
	if _, fault, err := tasks.TryRun(ctx, clean, withPatch(gitStart+"git apply", diff)); fault != "" || err != nil {
		return tasks.Verdict{Reason: "the changes do not apply beside the tests: " + fault}, err
	}
	var log strings.Builder
	// From a file, since a script that holds its test patch can be too long for an argument.
	result, err := clean.Exec(ctx, sandbox.Command{
		Script: "cat >/tmp/eval.sh && bash /tmp/eval.sh </dev/null 2>&1", Stdin: strings.NewReader(d.Script), Fresh: true, Timeout: testTimeout, Stdout: &log,
	})
	if err != nil || result.Limit != "" {
		return tasks.Verdict{Reason: "running the tests, " + result.Limit.Explain()}, err
	}
	return d.judge(log.String())
}

func (d *driver) judge(log string) (tasks.Verdict, error) {
	_, output, started := strings.Cut(log, startMark)
	if !started {
		output = log // a script need have no marks
	}
	output, _, _ = strings.Cut(output, endMark)
	found := parsers[d.Parser](output)
	if missing := noCommand.FindString(output); len(found) == 0 && missing != "" {
		return tasks.Verdict{}, fmt.Errorf("the image cannot run the tests: %.300s", missing)
	}
	fixed, unfixed := found.tally("FAIL_TO_PASS", d.FailToPass, passed, xfail)
	kept, broken := found.tally("PASS_TO_PASS", d.PassToPass, passed, xfail, skipped)
	verdict := tasks.Verdict{Reason: cmp.Or(unfixed, broken), Parts: map[string]float64{"fail_to_pass": fixed}}
	if d.PassToPass != nil {
		verdict.Parts["pass_to_pass"] = kept
	}
	if verdict.Reason == "" {
		verdict.Reward = 1
	}
	return verdict, nil
}

// noCommand finds the script's shell saying that the image lacks a program, which no diff can have caused.
var noCommand = regexp.MustCompile(`(?m)^/tmp/eval\.sh: line \d+: .*command not found$`)
