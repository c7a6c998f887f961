package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"skillslate/harness/eval"
	"skillslate/harness/train"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/skill"
)

// suiteFlags choose the tasks and their slates.
type suiteFlags struct {
	name, split, skills string
	seed                uint64

	library *skill.Library
}

func (s *suiteFlags) register(cmd *cobra.Command, split string) {
	flags := cmd.Flags()
	flags.StringVar(&s.name, "suite", "", fmt.Sprintf("%s or %s (default: the first, or the second for a shipped model or one trained from it)", builtin.Name, builtin.MiniName))
	flags.Uint64Var(&s.seed, "suite-seed", 0, "generates another set of tasks")
	flags.StringVar(&s.split, "split", split, "eval, validation or train")
	flags.StringVar(&s.skills, "skills", "", "take the relevant and irrelevant skills from the library in `DIR`")
}

// load makes the suite. Without --suite, that is the one which the model needs, if it needs one.
func (s *suiteFlags) load(modelSuite string) (_ *tasks.Suite, err error) {
	if s.name = cmp.Or(s.name, modelSuite, builtin.Name); s.name != builtin.Name && s.name != builtin.MiniName {
		return nil, fmt.Errorf("no suite %q: use %s or %s", s.name, builtin.Name, builtin.MiniName)
	}
	if s.skills != "" {
		if s.library, err = skill.Load(s.skills); err != nil {
			return nil, err
		}
		defer reportBroken(s.library) // making slates can find more
	}
	return s.loadSplit(s.split)
}

// loadSplit makes another split of the suite that has been loaded.
func (s *suiteFlags) loadSplit(split string) (*tasks.Suite, error) {
	return builtin.Generate(builtin.Options{Seed: s.seed, Split: split, Terse: s.name == builtin.MiniName, Library: s.library})
}

// loadForTraining refuses a split that shares anything with the evaluation's.
func (s *suiteFlags) loadForTraining(modelSuite string) (*tasks.Suite, error) {
	suite, err := s.load(modelSuite)
	if err != nil {
		return nil, err
	}
	held, err := s.loadSplit(builtin.Eval)
	if err != nil {
		return nil, err
	}
	if err := train.Apart(suite.Tasks(), held.Tasks()); err != nil {
		return nil, fmt.Errorf("%w; use --split %s", err, builtin.Train)
	}
	return suite, nil
}

// describe starts a run.json.
func (s *suiteFlags) describe(suite *tasks.Suite, protocol string, plan eval.Plan, settings record.Settings) *record.Run {
	return &record.Run{
		Format: record.Format, Suite: suite.Name, SuiteSeed: s.seed, Split: s.split, Note: suite.Note,
		Protocol: protocol, Shard: plan.Shard, Conditions: eval.Names(plan.Conditions), Settings: settings,
	}
}

func reportBroken(library *skill.Library) {
	for _, broken := range library.Broken {
		logf("left out %s: %v", broken.Path, broken.Err)
	}
}
