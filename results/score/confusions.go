package score

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/results/store"
)

// Confusions are the wrong choices of one row of a leaderboard. Each list has its worst first.
type Confusions struct {
	Policy      string      `json:"policy"`
	Condition   string      `json:"condition"`
	Taken       []Confusion `json:"taken"`        // one skill for another
	Unrelated   []Confusion `json:"unrelated"`    // fired where reading nothing is right; Wanted is NoSkill
	NeverChosen []Unchosen  `json:"never_chosen"` // offered, and read in no trial
}

// NoSkill is what a task wants if reading nothing is right, and what a trial chose if it read nothing.
const NoSkill = "none"

// A Confusion counts the trials that wanted one skill and read another, or none.
type Confusion struct {
	Wanted string `json:"wanted"` // alternatives are joined by " or "
	Chosen string `json:"chosen"`
	Trials int    `json:"trials"`
	Of     int    `json:"of"` // the graded trials that wanted it
}

// Unchosen is a skill that no trial read.
type Unchosen struct {
	Skill  string `json:"skill"`
	Wanted int    `json:"wanted"` // the trials that it was right for
}

// choosing are the conditions that leave the choice among skills to the agent.
var choosing = []string{"mixed", "read-one", "no-oracle"}

// Confusions reads the tally's folders again, for each row whose agent had the choice.
func (t *Tally) Confusions(folders []*store.Folder) ([]Confusions, error) {
	rows, err := t.choices(folders)
	var all []Confusions
	for _, s := range t.series {
		if row := rows[s]; row != nil {
			all = append(all, row.confusions(s))
		}
	}
	return all, err
}

// choices are those of one row's graded trials.
type choices struct {
	made    map[place]record.Choice
	offered map[string]bool
}

// A place is a task's position in the run, and a repeat.
type place struct{ task, repeat int }

// at finds nothing in a row whose agent had no choice, which is nil.
func (c *choices) at(p place) (choice record.Choice, made bool) {
	if c != nil {
		choice, made = c.made[p]
	}
	return choice, made
}

func (t *Tally) choices(folders []*store.Folder) (map[*series]*choices, error) {
	rows := map[*series]*choices{}
	for _, folder := range folders {
		own := map[[2]string]*choices{}
		for _, policy := range folder.Run.Policies {
			for _, condition := range folder.Run.ConditionsOf(policy) {
				s, err := t.seriesFor(folder, policy, condition)
				if err != nil {
					return nil, err
				}
				if slices.Contains(choosing, condition) {
					rows[s] = cmp.Or(rows[s], &choices{map[place]record.Choice{}, map[string]bool{}})
					own[[2]string{policy.Name, condition}] = rows[s]
				}
			}
		}
		for trial, err := range folder.Trials() {
			if err != nil {
				return nil, err
			}
			if row := own[[2]string{trial.Policy, trial.Condition}]; row != nil && trial.Status != record.Error {
				row.made[place{folder.Position(trial.Key), trial.Repeat}] = trial.Choice()
				for _, offer := range trial.Slate {
					row.offered[offer.Skill] = true
				}
			}
		}
	}
	return rows, nil
}

func wantedName(skills []string) string { return cmp.Or(strings.Join(skills, " or "), NoSkill) }

// mistakes lists what a trial chose in place of what it should have.
func mistakes(choice record.Choice) []string {
	if len(choice.Read) == 0 && len(choice.Wanted) > 0 {
		return []string{NoSkill}
	}
	return choice.Wrong()
}

func (c *choices) confusions(s *series) Confusions {
	pairs, totals, wanted, unread := map[[2]string]int{}, map[string]int{}, map[string]int{}, maps.Clone(c.offered)
	for _, choice := range c.made {
		name := wantedName(choice.Wanted)
		totals[name]++
		for _, skill := range choice.Wanted {
			wanted[skill]++
		}
		for _, skill := range choice.Read {
			delete(unread, skill)
		}
		for _, skill := range mistakes(choice) {
			pairs[[2]string{name, skill}]++
		}
	}
	found := Confusions{Policy: s.policy, Condition: s.condition, Taken: []Confusion{}, Unrelated: []Confusion{}, NeverChosen: []Unchosen{}}
	for pair, trials := range pairs {
		list := &found.Taken
		if pair[0] == NoSkill {
			list = &found.Unrelated
		}
		*list = append(*list, Confusion{pair[0], pair[1], trials, totals[pair[0]]})
	}
	for skill := range unread {
		found.NeverChosen = append(found.NeverChosen, Unchosen{skill, wanted[skill]})
	}
	slices.SortFunc(found.Taken, worstFirst)
	slices.SortFunc(found.Unrelated, worstFirst)
	slices.SortFunc(found.NeverChosen, func(a, b Unchosen) int { return cmp.Or(b.Wanted-a.Wanted, strings.Compare(a.Skill, b.Skill)) })
	return found
}

func worstFirst(a, b Confusion) int {
	return cmp.Or(b.Trials-a.Trials, strings.Compare(a.Wanted, b.Wanted), strings.Compare(a.Chosen, b.Chosen))
}
