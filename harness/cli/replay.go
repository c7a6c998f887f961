package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/agent"
	"skillslate/harness/eval"
	"skillslate/harness/replay"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/results/table"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
)

type replayFlags struct {
	suite   suiteFlags
	sandbox sandboxFlag
	view    view
	jobs    int

	// What shards share.
	suites map[string]*tasks.Suite  // by fingerprint
	starts map[string]sandbox.Start // by description
}

// A replayed is what came of a replay.
type replayed struct {
	Confirmed int              `json:"confirmed"`
	Different int              `json:"different"`
	Errors    int              `json:"errors"`   // in the replay
	Ungraded  int              `json:"ungraded"` // recorded as errors, so with nothing to confirm
	Missing   int              `json:"missing"`  // of the run, and not in its folder
	Findings  []replay.Finding `json:"findings"`
}

func replayCommand() *cobra.Command {
	f := replayFlags{suites: map[string]*tasks.Suite{}, starts: map[string]sandbox.Start{}}
	cmd := &cobra.Command{
		Use:   "replay RUN...",
		Short: "Run the recorded calls again, with no model, and confirm each outcome and read",
		Long: "Replay exits with 1 if a trial's record differs from what its calls do. It takes the run's settings from its folder. " +
			"A run holds no paths, so give the --suite, --skills or --slates that it was made with, unless it used a built-in suite alone.",
		Example: "  harness replay runs/qwen\n  harness replay runs/shards --suite ./tasks --skills ./skills",
		Args:    operands(1, -1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	f.suite.register(cmd, builtin.Eval)
	f.sandbox.register(cmd)
	f.view.register(cmd, "")
	flags := cmd.Flags()
	flags.Var(within(&f.jobs, 1, maxJobs), "jobs", "trials at once (default: one for each core)")
	flags.Lookup("suite").Usage = "the `PATH` of the run's tasks, if they are not built in"
	for _, recorded := range []string{"suite-seed", "split", "as-published", "sandbox"} {
		flags.Lookup(recorded).Hidden = true
	}
	return cmd
}

func (f *replayFlags) run(ctx context.Context, dirs []string) error {
	folders, err := store.OpenAll(dirs...)
	if err != nil {
		return err
	}
	result := replayed{Findings: []replay.Finding{}}
	for _, folder := range folders {
		if err := f.replay(ctx, folder, &result); err != nil {
			return fmt.Errorf("%s: %w", folder.Dir, err)
		}
	}
	if result.Confirmed+len(result.Findings) == 0 {
		return fmt.Errorf("nothing to run: %s has no graded trial", strings.Join(dirs, ", "))
	}
	switch err := result.document().Write(os.Stdout, f.view.format); {
	case err != nil:
		return err
	case result.Different > 0:
		return exit{status: statusFailed}
	case result.Errors > 0:
		return exit{statusNotRun, errors.New("some trials could not be run again")}
	}
	return nil
}

func (f *replayFlags) replay(ctx context.Context, folder *store.Folder, result *replayed) error {
	if folder.Run.Training != nil {
		return errors.New("it is a training run; replay takes the runs of eval")
	}
	trials, err := folder.Select(func(record.Trial) bool { return true })
	if err != nil {
		return err
	}
	stored := len(trials)
	trials = slices.DeleteFunc(trials, func(trial record.Trial) bool { return trial.Status == record.Error })
	again, err := f.prepare(ctx, folder)
	if err != nil {
		return err
	}
	logf("replaying %d trials of %s", len(trials), folder.Dir)
	shown := startProgress(len(trials))
	defer shown.stop()
	findings, err := again.Run(ctx, trials, shown.add)
	if err != nil {
		return exit{statusNotRun, err}
	}
	result.Confirmed += len(trials) - len(findings)
	result.Ungraded += stored - len(trials)
	result.Missing += folder.Run.TrialCount() - stored
	for _, finding := range findings {
		if result.Findings = append(result.Findings, finding); finding.Error != "" {
			result.Errors++
		} else {
			result.Different++
		}
	}
	return nil
}

func (f *replayFlags) prepare(ctx context.Context, folder *store.Folder) (*replay.Replay, error) {
	settings := folder.Run.Settings
	suite, planned, err := f.tasksOf(folder.Run)
	if err != nil {
		return nil, fmt.Errorf("%w; give the --suite, --skills, --slates, --slate-size and --judge that it was made with", err)
	}
	runner := newRunner(suite)
	runner.Jobs = cmp.Or(f.jobs, runner.Jobs)
	runner.Settings.Prompt = cmp.Or(agent.Prompt(settings.Prompt), runner.Settings.Prompt)
	runner.Settings.MaxTurns, runner.Settings.MaxTokens = settings.MaxTurns, settings.MaxTokens
	if f.sandbox.kind = autoSandbox; strings.HasPrefix(settings.Sandbox, sandbox.Docker) {
		f.sandbox.kind = sandbox.Docker
	}
	used, err := f.sandbox.resolve(suite)
	if err != nil {
		return nil, err
	}
	if used != settings.Sandbox {
		logf("%s ran in the sandbox %q, and this is %q, so the output of calls is not compared", folder.Dir, settings.Sandbox, used)
	}
	if f.starts[used] == nil {
		f.starts[used], err = f.sandbox.open(ctx)
	}
	runner.Sandbox = f.starts[used]
	solves := func(name string) bool {
		_, is := scriptedPolicies[name].(eval.Reference)
		return is
	}
	return &replay.Replay{Folder: folder, Runner: runner, Tasks: planned, Solves: solves, SameSandbox: used == settings.Sandbox}, err
}

// tasksOf loads a run's tasks, and proves by their hashes that they and their slates are the very same.
func (f *replayFlags) tasksOf(run *record.Run) (*tasks.Suite, []tasks.Planned, error) {
	if suite := f.suites[run.Fingerprint()]; suite != nil {
		planned, err := suite.Plan(run.Protocol, run.Tasks[0].Repeats)
		return suite, planned, err
	}
	flags := f.suite
	flags.seed, flags.asPublished = run.SuiteSeed, run.Settings.AsPublished
	if run.Split != wholeSuite {
		flags.split = run.Split
	}
	suite, err := flags.load(run.Suite)
	if err != nil {
		return nil, nil, err
	}
	planned, err := suite.Plan(run.Protocol, run.Tasks[0].Repeats)
	if err != nil {
		return nil, nil, err
	}
	loaded := *run
	if loaded.Tasks, err = (eval.Plan{Tasks: planned}).TaskInfos(); err != nil {
		return nil, nil, err
	}
	if differences := run.TaskDifferences(&loaded); differences != nil {
		return nil, nil, fmt.Errorf("its tasks or slates are not those of %s; it has %s", suite.Name, strings.Join(differences, "; "))
	}
	f.suites[run.Fingerprint()] = suite
	return suite, planned, nil
}

func (r replayed) document() table.Document {
	document := table.Document{
		Title: fmt.Sprintf("Replayed %d trials: %d confirmed, %d different, %d could not be run", r.Confirmed+len(r.Findings), r.Confirmed, r.Different, r.Errors),
		Flat:  &table.Grid{Head: []string{"run", "policy", "trial", "finding"}, Labels: 4}, Value: r,
	}
	for _, finding := range r.Findings {
		said := cmp.Or(strings.Join(finding.Differences, "; "), "error: "+finding.Error)
		document.List = append(document.List, fmt.Sprintf("%s: %s %s: %s", finding.Run, finding.Policy, finding.Key, said))
		document.Flat.Rows = append(document.Flat.Rows, []string{finding.Run, finding.Policy, finding.String(), said})
	}
	if r.Ungraded > 0 {
		document.Notes = []string{fmt.Sprintf("%d more are recorded as errors, which have no outcome to confirm.", r.Ungraded)}
	}
	if r.Missing > 0 {
		document.Notes = append(document.Notes, fmt.Sprintf("The run is incomplete: it has no record of %d of its trials.", r.Missing))
	}
	return document
}
