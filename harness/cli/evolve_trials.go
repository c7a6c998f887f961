package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"skillslate/harness/eval"
	"skillslate/harness/evolve"
	"skillslate/harness/evolve/trials"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/results/table"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/skill"
)

const (
	sampledRepeats = 5
	trialEpochs    = 8
	// bodyGrowth is how many characters a long body may gain.
	bodyGrowth = 4000
)

// evolveTrialsFlags are those of the commands that score a text by trials.
type evolveTrialsFlags struct {
	evolveFlags
	suite    suiteFlags
	players  playerFlags
	episodes episodeFlags

	field           trials.Field
	skill           string
	repeats, others int
	given           func(flag string) bool
}

func evolveDescriptionCommand() *cobra.Command {
	f := evolveTrialsFlags{field: trials.Description, others: 100}
	cmd := f.command("Improve the description that gets a skill read, by trials")
	cmd.Flags().Var(within(&f.others, 4, 1_000_000), "others", "the most cases to take that do not want the skill; half are those nearest to it")
	return cmd
}

func evolveBodyCommand() *cobra.Command {
	f := evolveTrialsFlags{field: trials.Body}
	return f.command("Improve the body that gets a skill's tasks done, by trials")
}

func (f *evolveTrialsFlags) command(about string) *cobra.Command {
	cmd := &cobra.Command{
		Use: string(f.field) + " --skill NAME", Short: about, Args: operands(0, 0),
		Example: fmt.Sprintf("  harness evolve %s --skill pdf-forms --suite cases.yaml --skills skills --policy openai:MODEL --out runs/mended", f.field),
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.skill, "skill", "", "the skill's `NAME`, folder or SKILL.md, which is never changed")
	f.suite.register(cmd, builtin.Train)
	f.players.register(cmd)
	f.register(cmd)
	f.episodes.register(cmd, "as for eval")
	flags.Var(within(&f.repeats, 1, maxRepeats), "repeats", fmt.Sprintf("trials of each case (default: %d for a policy that samples, else 1)", sampledRepeats))
	flags.Lookup("policy").Usage = "the agent: " + allPolicies + " (default: " + lexical + ")"
	flags.Lookup("suite").Usage = "the `PATH` of a cases file, or any suite in which several tasks want the skill, such as " + builtin.RecurringName
	flags.Lookup("router").Hidden, flags.Lookup("reranker").Hidden = true, true
	// These follow from the cases and the text: see fit.
	for name, value := range map[string]string{"epochs": strconv.Itoa(trialEpochs), "batch": "all", "max-chars": f.defaultChars()} {
		flags.Lookup(name).DefValue = value
	}
	f.given = flags.Changed
	return cmd
}

func (f *evolveTrialsFlags) defaultChars() string {
	if f.field == trials.Description {
		return strconv.Itoa(skill.MaxDescription)
	}
	return fmt.Sprintf("%d, or %d more than it has", f.options.MaxChars, bodyGrowth)
}

func (f *evolveTrialsFlags) check() error {
	switch {
	case f.skill == "":
		return errors.New("name the skill with --skill")
	case slices.Contains([]string{"", builtin.Name, builtin.MiniName}, f.suite.name) && f.suite.slates == "":
		return fmt.Errorf("name a cases file with --suite, or a suite whose tasks share their skills, such as %s; each task of %s has its own",
			builtin.RecurringName, builtin.Name)
	case len(f.players.policies) > 1:
		return errors.New("a text evolves for one --policy")
	case f.given("router") || f.given("reranker"):
		return errors.New("the agent makes its own choice here, so there is no --router or --reranker")
	case f.suite.skills != "" && !f.dryRun && isWithin(cmp.Or(f.out, "runs"), f.suite.skills):
		return fmt.Errorf("the new %s would become a skill of %s; give an --out outside it", store.EvolvedFile, f.suite.skills)
	}
	if len(f.players.policies) == 0 {
		f.players.policies = []string{lexical}
	}
	f.episodes.settings.Seed = f.options.Seed
	return f.players.shape.fit(f.suite)
}

// isWithin reports whether a path, which need not exist, is in a folder or is that folder.
func isWithin(path, dir string) bool {
	folder, err := os.Stat(dir)
	for path, _ = filepath.Abs(path); err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}

// bench loads the suite and splits its cases.
func (f *evolveTrialsFlags) bench(c *contestant) (*tasks.Suite, *trials.Bench, error) {
	modelSuite, jobs := needs([]*contestant{c})
	suite, err := f.suite.load(modelSuite)
	if err != nil {
		return nil, nil, err
	}
	subject := trials.Subject{Field: f.field}
	if subject.Skill, err = trials.Find(suite.Tasks(), f.skill); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", suite.Name, err)
	}
	everything, err := suite.Plan(tasks.ProtocolAll, 1)
	if err != nil {
		return nil, nil, err
	}
	reportGaps(suite, everything)
	split, err := trials.Divide(subject, suite.Tasks(), f.others, f.salt)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", suite.Name, err)
	}
	// A server's replies may differ even at a temperature of 0.
	settings := trials.Settings{Player: &c.Player, Sampled: c.policyAt != nil || c.local != nil && f.players.temperature > 0}
	if settings.Repeats = cmp.Or(f.repeats, 1); settings.Sampled {
		settings.Repeats = cmp.Or(f.repeats, sampledRepeats)
	}
	if settings.Runner, err = f.episodes.runner(suite, jobs); err != nil {
		return nil, nil, err
	}
	bench, err := trials.NewBench(subject, split, settings)
	return suite, bench, err
}

// fit gives the options their defaults for trials. A text's training trials are run once, so each step may as well see them all.
func (f *evolveTrialsFlags) fit(p evolve.Problem) {
	if !f.given("batch") {
		f.options.Batch = len(p.Train)
	}
	if !f.given("epochs") {
		f.options.Epochs = trialEpochs
	}
	if chars := utf8.RuneCountInString(p.Initial); !f.given("max-chars") && f.field == trials.Description {
		f.options.MaxChars = max(skill.MaxDescription, chars)
	} else if !f.given("max-chars") {
		f.options.MaxChars = max(f.options.MaxChars, chars+bodyGrowth)
	}
}

// record probes the models, and returns run.json.
func (f *evolveTrialsFlags) record(ctx context.Context, suite *tasks.Suite, bench *trials.Bench, c *contestant) (run *record.Run, err error) {
	openings := bench.Openings()
	plan := eval.Plan{Shard: record.Shard{Count: 1}, Conditions: []eval.Condition{openings[0].Condition}}
	for _, request := range openings {
		plan.Tasks = append(plan.Tasks, tasks.Planned{Task: request.Task, Repeats: bench.Repeats})
	}
	run = f.suite.describe(suite, tasks.ProtocolAll, plan, f.episodes.settings)
	run.Evolution = &record.Evolution{Target: string(f.field), Settings: map[string]string{"skill": bench.Skill.ID}}
	if run.Tasks, err = plan.TaskInfos(); err != nil {
		return nil, err
	}
	spec := f.players.policies[0]
	models := &modelSource{baseURL: f.players.baseURL, device: &f.players.device, loaded: map[string]*localModel{spec: c.local}}
	if err := f.describe(ctx, run, models, spec, f.players.shape.extraBody); err != nil {
		return nil, err
	}
	if err := f.suite.claw.probe(ctx, plan.Tasks, run); err != nil {
		return nil, err
	}
	entry, err := c.probe(ctx, bench.Runner, openings)
	run.Policies = append([]record.Policy{entry}, run.Policies...)
	return run, err
}

func (f *evolveTrialsFlags) run(ctx context.Context) error {
	if err := f.check(); err != nil {
		return err
	}
	contestants, err := f.players.contestants(ctx)
	if err != nil {
		return err
	}
	suite, bench, err := f.bench(contestants[0])
	if err != nil {
		return err
	}
	f.fit(bench.Problem)
	plan, err := f.options.Plan(bench.Problem, 0)
	if err != nil {
		return err
	}
	if f.dryRun {
		return printTrialsPlan(bench, plan, f.view)
	}
	run, err := f.record(ctx, suite, bench, contestants[0])
	if err != nil {
		return err
	}
	if bench.Runner.Sandbox, err = f.episodes.sandbox.open(ctx); err != nil {
		return err
	}
	logf("%s", bench.Census())
	folder, err := f.conduct(run, func(session *evolve.Session) (*evolve.Result, error) { return bench.Evolve(ctx, session) })
	if err != nil {
		return err
	}
	return printEvolution(folder, f.view)
}

// printTrialsPlan is --dry-run.
func printTrialsPlan(bench *trials.Bench, plan evolve.Plan, v view) error {
	grid, parts := table.Grid{Head: []string{"part", "case", "wants the skill"}, Labels: 3}, map[string][]string{}
	for part, cases := range [][]trials.Case{evolve.Train: bench.Train, evolve.Validation: bench.Validation, evolve.Test: bench.Test} {
		name := evolve.Part(part).String()
		for _, c := range cases {
			parts[name], grid.Rows = append(parts[name], c.Name()), append(grid.Rows, []string{name, c.Name(), strconv.FormatBool(c.Wants)})
		}
	}
	return table.Document{
		Title: fmt.Sprintf("Dry run for the %s of %s: at most %d steps, and %d trials and proposals", bench.Field, bench.Skill.ID, plan.Steps, plan.Calls),
		Grids: []table.Grid{grid}, Notes: []string{bench.Census()}, Value: map[string]any{"plan": plan, "cases": parts},
	}.Write(os.Stdout, v.format)
}
