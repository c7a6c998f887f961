package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/agent"
	"skillslate/results/record"
	"skillslate/tasks"
)

// A Condition is a way of putting a task's slate to the agent.
type Condition string

// The conditions.
const (
	Mixed    Condition = "mixed"     // all sixteen
	ReadOne  Condition = "read-one"  // all sixteen, and an instruction to read only one
	Router   Condition = "router"    // the one that a router chose
	Reranker Condition = "reranker"  // the one that a reranker scored highest
	Oracle   Condition = "oracle"    // the oracle alone
	Preload  Condition = "preload"   // the oracle's text, in the prompt
	NoSkill  Condition = "no-skill"  // none
	NoOracle Condition = "no-oracle" // all but the oracle
	// WithSkills puts the body of each of the task's oracles in the prompt, and lists no others.
	WithSkills Condition = "with-skills"
)

var (
	// Conditions lists them all.
	Conditions = []Condition{Mixed, ReadOne, Router, Oracle, Reranker, Preload, NoSkill, NoOracle, WithSkills}
	// DefaultConditions are the paper's comparison.
	DefaultConditions = Conditions[:4:4]
)

// Names returns the names of conditions.
func Names(conditions []Condition) []string {
	names := make([]string, len(conditions))
	for i, condition := range conditions {
		names[i] = string(condition)
	}
	return names
}

// ParseConditions checks a list of names.
func ParseConditions(names []string) ([]Condition, error) {
	var conditions []Condition
	for _, name := range names {
		condition := Condition(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains(Conditions, condition) {
			return nil, fmt.Errorf("no condition %q: use %s", name, strings.Join(Names(Conditions), ", "))
		}
		if !slices.Contains(conditions, condition) {
			conditions = append(conditions, condition)
		}
	}
	if len(conditions) == 0 {
		return nil, errors.New("nothing to run: --condition is empty")
	}
	return conditions, nil
}

// routed reports whether something chooses the one skill that the agent is offered.
func (c Condition) routed() bool { return c == Router || c == Reranker }

// offer is what the condition makes of a shuffled slate. For a routed one it is what is chosen from.
func (c Condition) offer(slate []tasks.Entry) agent.Offer {
	isOracle := func(entry tasks.Entry) bool { return entry.Category == record.Oracle }
	switch c {
	case Oracle, Preload, WithSkills:
		slate = slices.DeleteFunc(slate, func(entry tasks.Entry) bool { return !isOracle(entry) })
	case NoOracle:
		slate = slices.DeleteFunc(slate, isOracle)
	case NoSkill:
		slate = nil
	}
	if c == WithSkills {
		return agent.Bodies(slate)
	}
	return agent.Offer{Skills: slate, ReadOne: c == ReadOne, Preload: c == Preload && len(slate) > 0}
}
