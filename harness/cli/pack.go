package cli

import (
	"errors"
	"fmt"
	"slices"

	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/pack"
)

func loadPack(s *suiteFlags, split string) (*tasks.Suite, error) {
	if !slices.Contains([]string{builtin.Eval, builtin.Validation, builtin.Train}, split) {
		return nil, fmt.Errorf("no split %q: the pack has %s and %s", split, pack.Eval, pack.Train)
	}
	otherSkills := s.slates != "" || s.skills != ""
	if otherSkills && s.asPublished {
		return nil, errors.New("--as-published uses the pack's slates, so it does not go with --slates or --skills")
	}
	claw, err := s.claw.options()
	if err != nil {
		return nil, err
	}
	suite, err := pack.Load(s.name, pack.Options{Split: split, AsPublished: s.asPublished, Claw: claw})
	if err == nil && otherSkills {
		suite.Note += " --slates or --skills has changed the slates."
	}
	return suite, err
}

// fit puts the tools in the text of a run that is as published.
func (p *promptFlags) fit(suite suiteFlags) error {
	if !suite.asPublished {
		return nil
	}
	if suite.given("tools") && p.tools != "text" {
		return errors.New("--as-published has the tools in text, so it does not go with --tools " + p.tools)
	}
	p.tools = "text"
	return nil
}
