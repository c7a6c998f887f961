// Package family turns one kind of procedure into any number of tasks, each with an oracle and five siblings.
//
// A family has five knobs, one for each fault that a misleading skill can have. A [Variant] sets them all,
// and is the right procedure for some task. A task draws six variants and only then picks its oracle from them,
// so nothing but the task's own words tells the six apart.
package family

import (
	"skillslate/sandbox"
	"skillslate/tasks/builtin/service"
)

// A Family is one kind of procedure.
//
// Its texts are templates of package text/template. In Describe, {{.scope}} and the like are the
// option's Says; in Ask, one of its Asks; and in Title and Steps, its Key, beside all the options' Vars.
type Family struct {
	Name string // lower-case words and hyphens; task ids and skill names start with it

	Command Knob // the command, API or source that is used
	Output  Knob // where the result goes, or its form
	Order   Knob // an order of steps, or a validation
	Rule    Knob // a house rule: always hidden, with nine options or more
	Scope   Knob // what is worked on, or to what end

	Describe string   // a skill's description, within 300 characters
	Ask      []string // wordings of the task
	Title    string   // a skill's heading
	Inputs   []Input
	Steps    []Step

	// Generate makes a task's world. It may depend on the variant's stated knobs, but not on the hidden
	// ones, or the world would give them away. Only the Case's Want depends on them.
	Generate func(r *Rand, v Variant) Case
}

// A Knob is one choice in a procedure. It is stated if its options have wordings, and else hidden:
// only the skill's body tells. The stated knobs must allow six combinations or more.
type Knob []Option

// An Option is one setting of a knob.
type Option struct {
	Key   string   // one word; the terse suite's descriptions show it
	Alias string   // another word for it, which the terse suite's tasks mostly use
	Says  string   // how a description puts it
	Asks  []string // how a task puts it: in the terms of Says, in a paraphrase, and against another option
	Vars  Vars     // for Steps, and for Generate
}

// Vars are named pieces of text.
type Vars map[string]string

// Hidden makes a hidden knob whose options are just these values.
func Hidden(keys ...string) Knob {
	knob := make(Knob, len(keys))
	for i, key := range keys {
		knob[i].Key = key
	}
	return knob
}

func (k Knob) stated() bool { return k[0].Says != "" }

// An Input is a value that differs from task to task. The steps find it in the shell variable of its Name.
type Input struct {
	Name  string // one lower-case word
	About string
}

// A Step is a rule in words and the commands that carry it out. A hard task's skills show
// the words alone, so these must say all that the verifier holds the agent to.
type Step struct {
	Text   string
	Script string
}

// A Case is one task's world, and what should become of it.
type Case struct {
	Files  sandbox.Tree
	Setup  string // a script that finishes the world, for what only a tool can make, such as a database
	Office *service.State
	Values map[string]Value // by input
	Want   Want
}

// A Value is an input's value. A task that is not easy gives the Clue in its place, if there is one.
type Value struct {
	Is   string // without quotes, backticks or line ends
	Clue string // leads to just this value, for one who looks at the world and thinks
}
