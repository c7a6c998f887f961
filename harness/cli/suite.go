package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/skill"
)

// suiteFlags choose the tasks and their slates.
type suiteFlags struct {
	name, split, skills string
	seed                uint64
}

func (s *suiteFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.name, "suite", builtin.Name, builtin.Name+" or "+builtin.MiniName)
	flags.Uint64Var(&s.seed, "suite-seed", 0, "generates another set of tasks")
	flags.StringVar(&s.split, "split", builtin.Eval, "eval, validation or train")
	flags.StringVar(&s.skills, "skills", "", "take the relevant and irrelevant skills from the library in `DIR`")
}

func (s *suiteFlags) load() (_ *tasks.Suite, err error) {
	if s.name != builtin.Name && s.name != builtin.MiniName {
		return nil, fmt.Errorf("no suite %q: use %s or %s", s.name, builtin.Name, builtin.MiniName)
	}
	options := builtin.Options{Seed: s.seed, Split: s.split, Terse: s.name == builtin.MiniName}
	if s.skills == "" {
		return builtin.Generate(options)
	}
	if options.Library, err = skill.Load(s.skills); err != nil {
		return nil, err
	}
	defer reportBroken(options.Library) // making slates can find more
	return builtin.Generate(options)
}

func reportBroken(library *skill.Library) {
	for _, broken := range library.Broken {
		logf("left out %s: %v", broken.Path, broken.Err)
	}
}
