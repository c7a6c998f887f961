package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/author/slates"
	"skillslate/harness/eval"
	"skillslate/harness/train"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/cases"
	"skillslate/tasks/pack"
	"skillslate/tasks/skill"
	"skillslate/tasks/world/household"
	"skillslate/tasks/world/qa"
)

// suiteFlags choose the tasks and their slates.
type suiteFlags struct {
	name, split, skills, slates string
	seed                        uint64
	slateSize                   int
	asPublished                 bool
	claw                        clawFlags
	given                       func(flag string) bool

	library   *skill.Library
	questions map[string]*qa.Folder // by path
}

// wholeSuite is the split of a suite whose format has none.
const wholeSuite = "all"

const maxSlateSize = 1_000_000

func (s *suiteFlags) register(cmd *cobra.Command, split string) {
	flags := cmd.Flags()
	flags.StringVar(&s.name, "suite", "", strings.Join(builtinSuites(), ", ")+", or the `PATH` of a cases file or of tasks in an outside format "+
		"(default: the first, or the second for a shipped model or one trained from it)")
	flags.Uint64Var(&s.seed, "suite-seed", 0, "generates another set of built-in tasks")
	flags.StringVar(&s.split, "split", split, "eval, validation or train, of a suite that has splits")
	flags.StringVar(&s.skills, "skills", "", "the library in `DIR`: all the skills of a cases file, or else the relevant and irrelevant ones")
	flags.Var(within(&s.slateSize, 1, maxSlateSize), "slate-size", "offer each case of a cases file only this many skills: its own, and the best matches (default: all)")
	flags.StringVar(&s.slates, "slates", "", "take the slates from the `DIR` that slate build made")
	flags.BoolVar(&s.asPublished, "as-published", false,
		"run the asset pack as the paper did: its prompts, tools in text, reads found by the authors' pattern, and errors scored 0")
	s.claw.register(cmd)
	s.given = flags.Changed
}

func builtinSuites() []string {
	return []string{builtin.Name, builtin.MiniName, builtin.RecurringName, builtin.MiniRecurringName, builtin.AbstainName, builtin.MiniAbstainName, household.Name, qa.Name}
}

func (s *suiteFlags) isBuiltin() bool {
	_, known := builtin.Named(s.name)
	return known
}

func (s *suiteFlags) isCases() bool { return !s.isBuiltin() && cases.Holds(s.name) }

// load makes the suite. Without --suite, that is the one which the model needs, if it needs one.
func (s *suiteFlags) load(modelSuite string) (_ *tasks.Suite, err error) {
	switch s.name = cmp.Or(s.name, modelSuite, builtin.Name); {
	case s.skills != "" && s.slates != "":
		return nil, errors.New("--slates brings its own skills, so it does not go with --skills")
	case s.seed != 0 && !s.isGenerated():
		return nil, errors.New("--suite-seed goes with a built-in suite")
	case s.slateSize != 0 && !s.isCases():
		return nil, errors.New("--slate-size goes with a cases file")
	case s.skills != "":
		if s.library, err = skill.Load(s.skills); err != nil {
			return nil, err
		}
		defer reportBroken(s.library) // making slates can find more
	}
	if s.asPublished && !pack.Holds(s.name) {
		return nil, errors.New("--as-published goes with the asset pack: name its folder with --suite")
	}
	suite, err := s.loadSplit(s.split)
	if err != nil || suite.Splits {
		return suite, err
	}
	if s.given("split") {
		return nil, fmt.Errorf("%s has no splits, so it does not go with --split", s.name)
	}
	s.split = wholeSuite
	return suite, nil
}

// loadSplit makes a split of the suite, with its slates. Once a suite has turned out to have no splits, any other is empty.
func (s *suiteFlags) loadSplit(split string) (*tasks.Suite, error) {
	suite, err := s.loadTasks(split)
	switch {
	case err != nil:
		return nil, err
	case s.slates != "":
		return suite, slates.Use(s.slates, suite.Tasks())
	case s.library != nil && !s.isBuiltin() && !s.isCases():
		return suite, s.fillSlates(suite)
	}
	return suite, nil
}

func (s *suiteFlags) loadTasks(split string) (*tasks.Suite, error) {
	switch options, isBuiltin := builtin.Named(s.name); {
	case isBuiltin:
		options.Seed, options.Split, options.Library = s.seed, split, s.library
		return builtin.Generate(options)
	case worlds[s.name] != nil:
		return worlds[s.name](s.seed, split)
	case s.split == wholeSuite && !s.given("split"):
		return &tasks.Suite{}, nil
	}
	return s.loadPath(split)
}

// fillSlates sets the library's relevant and irrelevant skills beside each task's own, in place of any that it had.
func (s *suiteFlags) fillSlates(suite *tasks.Suite) error {
	for _, task := range suite.Tasks() {
		task.Slate.Key = task.OrderKey()
		task.Slate.Entries = slices.DeleteFunc(task.Slate.Entries, func(e tasks.Entry) bool {
			return e.Category == record.Relevant || e.Category == record.Irrelevant
		})
		if err := task.Slate.Fill(s.library, task.Prompt); err != nil {
			return err
		}
	}
	return nil
}

// loadForTraining leaves out the tasks that cannot be run, and refuses a split that shares anything with the evaluation's.
func (s *suiteFlags) loadForTraining(modelSuite string) (*tasks.Suite, error) {
	suite, err := s.load(modelSuite)
	if err != nil {
		return nil, err
	}
	for i, benchmark := range suite.Benchmarks {
		suite.Benchmarks[i].Tasks = slices.DeleteFunc(benchmark.Tasks, func(task *tasks.Task) bool {
			err := task.Obstructed()
			if err != nil {
				logf("left out %s/%s: %v", task.Benchmark, task.ID, err)
			}
			return err != nil
		})
	}
	if len(suite.Tasks()) == 0 {
		return nil, fmt.Errorf("nothing to run: %s has no task that can be trained on", s.name)
	}
	held, err := s.loadTasks(builtin.Eval)
	if err != nil {
		return nil, err
	}
	if err := train.Apart(suite.Tasks(), held.Tasks(), suite.Recurring); err != nil {
		return nil, fmt.Errorf("%w; use --split %s", err, builtin.Train)
	}
	return suite, nil
}

// describe starts a run.json.
func (s *suiteFlags) describe(suite *tasks.Suite, protocol string, plan eval.Plan, settings record.Settings) *record.Run {
	run := &record.Run{
		Format: record.Format, Suite: suite.Name, SuiteSeed: s.seed, Split: s.split, Note: suite.Note,
		Protocol: protocol, Shard: plan.Shard, Conditions: eval.Names(plan.Conditions), Settings: settings,
	}
	if s.library != nil {
		run.Library = cases.Describe(s.library, s.isCases())
	}
	return run
}

func reportBroken(library *skill.Library) {
	for _, broken := range library.Broken {
		logf("left out %s: %v", broken.Path, broken.Err)
	}
}
