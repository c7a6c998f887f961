// Package trials scores a skill's description or body by real trials, for package evolve to improve.
package trials

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/search"
	"skillslate/tasks/skill"
)

// A Case is a task, and whether it should lead to the skill.
type Case struct {
	*tasks.Task
	Wants bool
}

// Name is the task's name within its suite.
func (c Case) Name() string { return c.Benchmark + "/" + c.ID }

// A Split is the cases that the optimiser sees, those that the gate sees, and those that are scored only at the end.
type Split struct{ Train, Validation, Test []Case }

// All returns the cases of the three parts.
func (s Split) All() []Case { return slices.Concat(s.Train, s.Validation, s.Test) }

// deal is the order in which cases go to the parts: half to training, and a quarter to each other.
func (s *Split) deal() []*[]Case { return []*[]Case{&s.Train, &s.Validation, &s.Test, &s.Train} }

// Divide picks the tasks that bear on the subject, of which at most others do not want its skill, and splits each kind.
// Tasks that the optimiser could not tell apart go to one part.
func Divide(subject Subject, all []*tasks.Task, others int, salt string) (Split, error) {
	var wanting, rest []Case
	for _, task := range all {
		wants := slices.ContainsFunc(task.Slate.Entries, func(e tasks.Entry) bool { return e.Category == record.Oracle && e.ID == subject.Skill.ID })
		switch {
		case task.Obstructed() != nil:
		case wants && (subject.Field == Description || !task.ChoiceOnly()):
			wanting = append(wanting, Case{task, true})
		case !wants && subject.Field == Description:
			rest = append(rest, Case{task, false})
		}
	}
	dealer := dealer{subject: subject, salt: salt, parts: map[string]*[]Case{}}
	wanting, rest = dealer.shuffled(wanting), rivals(subject.Skill, dealer.shuffled(rest), others)
	// Each kind is dealt in turn, since a hash alone could leave a part of a team's few cases without one.
	dealtWanting, dealtRest, least := dealer.add(wanting), dealer.add(rest), len(dealer.deal())
	switch {
	case subject.Field == Body && dealtWanting < least:
		return Split{}, fmt.Errorf("too few cases to split: %d different ones want %s and have a check, and it takes %d; write more, 12 or so",
			dealtWanting, subject.Skill.ID, least)
	case subject.Field == Description && min(dealtWanting, dealtRest) < least:
		return Split{}, fmt.Errorf("too few cases to split: %d different prompts want %s and %d do not, and it takes %d of each; write more, 12 or so",
			dealtWanting, subject.Skill.ID, dealtRest, least)
	}
	return dealer.Split, nil
}

type dealer struct {
	Split
	subject Subject
	salt    string
	parts   map[string]*[]Case // by identity
}

// identity is all of a case that the optimiser could learn by heart.
func (d *dealer) identity(c Case) string {
	prompt := strings.Join(strings.Fields(strings.ToLower(c.Prompt)), " ")
	if d.subject.Field == Description {
		return prompt
	}
	return record.JSON([]string{prompt, c.Files.Digest(), c.Setup})
}

// shuffled is an order that depends on the salt and the cases' contents, and not on their places in a file.
func (d *dealer) shuffled(cases []Case) []Case {
	places := map[*tasks.Task]string{}
	for _, c := range cases {
		hash := sha256.Sum256(fmt.Appendf(nil, "%s:%s", d.salt, d.identity(c)))
		places[c.Task] = string(hash[:]) + c.Name()
	}
	slices.SortFunc(cases, func(a, b Case) int { return cmp.Compare(places[a.Task], places[b.Task]) })
	return cases
}

// add deals out cases, and returns how many were new.
func (d *dealer) add(cases []Case) (dealt int) {
	order := d.deal()
	for _, c := range cases {
		identity := d.identity(c)
		if d.parts[identity] == nil {
			d.parts[identity] = order[dealt%len(order)]
			dealt++
		}
		*d.parts[identity] = append(*d.parts[identity], c)
	}
	return dealt
}

// rivals keeps n of some shuffled cases. Half are those nearest the skill, which it is likeliest to attract.
// They come first, so that each part is dealt its share of them.
func rivals(s *skill.Skill, cases []Case, n int) (kept []Case) {
	prompts := make([]string, len(cases))
	for i, c := range cases {
		prompts[i] = c.Prompt
	}
	near := map[int]bool{}
	for _, hit := range search.NewIndex(prompts).Top(s.Summary()+"\n"+s.Body, min(n, len(cases))/2) {
		kept, near[hit.Text] = append(kept, cases[hit.Text]), true
	}
	for i, c := range cases {
		if len(kept) < n && !near[i] {
			kept = append(kept, c)
		}
	}
	return kept
}
