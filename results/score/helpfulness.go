package score

import (
	"cmp"
	"fmt"
	"slices"

	"skillslate/results/record"
	"skillslate/results/stats"
	"skillslate/results/store"
)

// An Advice is what to do with a skill.
type Advice string

// The advice.
const (
	Keep    Advice = "keep"
	Fix     Advice = "fix"
	Delete  Advice = "delete"
	Unclear Advice = "unclear"
)

// Negligible is a gain too small to be worth a skill's upkeep, and a rate of failure too small to need a skill.
const Negligible = 0.1

// A Worth is what one skill does for one policy. Its figures are over the pairs of trials that were both graded.
type Worth struct {
	Policy  string `json:"policy"`
	Skill   string `json:"skill"`
	Verdict Advice `json:"verdict"`
	Reason  string `json:"reason"`
	Tasks   int    `json:"tasks"`
	Pairs   int    `json:"pairs"`
	Missing int    `json:"missing"` // pairs with an error, or not yet run

	With     *float64        `json:"success_with"`
	Without  *float64        `json:"success_without"`
	Delta    *float64        `json:"delta"`
	Interval *stats.Interval `json:"interval"`

	SkillTokens *float64 `json:"skill_tokens"` // of its SKILL.md, estimated
	ExtraTokens *float64 `json:"extra_tokens"` // in and out, in a trial with it less in one without; nil if nobody counted
}

// Helpfulness is the skills of some runs: for each policy, the most helpful first.
type Helpfulness struct {
	Title      string   `json:"-"`
	Skills     []Worth  `json:"skills"`
	Unmeasured []string `json:"unmeasured"` // skills of a team's library
	Notes      []string `json:"notes"`
}

// Incomplete reports whether any trial is an error or has not been run.
func (h Helpfulness) Incomplete() bool {
	return slices.ContainsFunc(h.Skills, func(w Worth) bool { return w.Missing > 0 })
}

// A sitting is one policy's repeats of one task.
type sitting struct{ policy, benchmark, task string }

// Appraise reads a run of skills helpfulness.
func Appraise(folder *store.Folder) (Helpfulness, error) {
	run, outcomes := folder.Run, map[sitting][]outcome{}
	for trial, err := range folder.Trials() {
		if err != nil {
			return Helpfulness{}, err
		}
		own := sitting{trial.Policy, trial.Benchmark, trial.Task}
		if outcomes[own] == nil {
			outcomes[own] = make([]outcome, run.Tasks[folder.Position(trial.Key)].Repeats)
		}
		outcomes[own][trial.Repeat] = summarise(trial)
	}
	h, places := Helpfulness{Title: "What each skill is worth on " + run.Suite}, map[string]int{}
	for place, policy := range run.Policies {
		if policy.Skill == "" {
			places[policy.Name] = place
			continue
		}
		var p paired
		for _, task := range run.TasksOf(policy) {
			p.add(task.Repeats, outcomes[sitting{policy.Name, task.Benchmark, task.Task}], outcomes[sitting{policy.Unaided(), task.Benchmark, task.Task}])
		}
		h.Skills = append(h.Skills, p.worth(policy, run.Library.HasCases()))
	}
	rank := func(w Worth) float64 { return *cmp.Or(w.Delta, new(-2.0)) }
	slices.SortStableFunc(h.Skills, func(a, b Worth) int { return cmp.Or(places[a.Policy]-places[b.Policy], cmp.Compare(rank(b), rank(a))) })
	h.explain(run)
	return h, nil
}

// paired sums a skill's pairs of trials.
type paired struct {
	with, without            []stats.Cluster // of each task that has a graded pair
	planned                  int
	skillTokens, extraTokens float64
	counted                  bool // a model has counted tokens
}

func (p *paired) add(repeats int, with, without []outcome) {
	var a, b stats.Cluster
	for i := range min(len(with), len(without)) {
		if with[i].graded() && without[i].graded() {
			a = stats.Cluster{Sum: a.Sum + float64(one(with[i].status == record.Passed)), Trials: a.Trials + 1}
			b = stats.Cluster{Sum: b.Sum + float64(one(without[i].status == record.Passed)), Trials: b.Trials + 1}
			p.skillTokens += float64(with[i].skillTokens)
			p.extraTokens += float64(with[i].prompt + with[i].completion - without[i].prompt - without[i].completion)
			p.counted = p.counted || with[i].prompt > 0
		}
	}
	if p.planned += repeats; a.Trials > 0 {
		p.with, p.without = append(p.with, a), append(p.without, b)
	}
}

func (p *paired) worth(policy record.Policy, cases bool) Worth {
	with, without := total(p.with), total(p.without)
	w := Worth{Policy: policy.Unaided(), Skill: policy.Skill, Tasks: len(policy.Tasks), Pairs: int(with.Trials), Missing: p.planned - int(with.Trials)}
	if w.Verdict, w.Reason = Unclear, "incomplete"; w.Pairs == 0 {
		return w
	}
	// As in the gate, a benchmark's tasks stand for others like them, and a team's cases are the very things that it cares about.
	differ := stats.Sampled
	if cases && !slices.ContainsFunc(p.with, func(c stats.Cluster) bool { return c.Trials < 2 }) {
		differ = stats.Repeated
	}
	d := differ(p.without, p.with)
	w.With, w.Without, w.Delta, w.Interval = new(with.Sum/with.Trials), new(without.Sum/without.Trials), &d.Change, &d.Interval
	if w.SkillTokens = new(p.skillTokens / with.Trials); p.counted {
		w.ExtraTokens = new(p.extraTokens / with.Trials)
	}
	if w.Missing == 0 {
		w.Verdict, w.Reason = p.advise(d.Interval)
	}
	return w
}

// advise claims an effect only if an exact test bears the interval out, since that is too narrow on a handful of trials.
func (p *paired) advise(gain stats.Interval) (Advice, string) {
	reason := "no gain"
	switch {
	case gain[0] > 0 && stats.DropChance(p.with, p.without) <= stats.Level:
		return Keep, "helps"
	case gain[1] < 0 && stats.DropChance(p.without, p.with) <= stats.Level:
		reason = "harms"
	case gain[1] >= Negligible || gain[0] <= -Negligible:
		return Unclear, "few trials"
	}
	if unaided := total(p.without); unaided.Trials-unaided.Sum <= Negligible*unaided.Trials {
		return Delete, reason
	}
	return Fix, reason
}

func (h *Helpfulness) explain(run *record.Run) {
	h.Unmeasured = []string{}
	more := "more tasks for it narrow the interval"
	if run.Library.HasCases() {
		more = "more cases or --repeats narrow the interval"
		measured := map[string]bool{}
		for _, w := range h.Skills {
			measured[w.Skill] = true
		}
		for _, s := range run.Library.Skills {
			if !measured[s.Skill] {
				h.Unmeasured = append(h.Unmeasured, s.Skill)
			}
		}
	}
	h.Notes = []string{fmt.Sprintf("keep: the skill raises success. fix or delete: it lowers success, or moves it by under %[1]g points; "+
		"delete if at least %[2]g%% of trials pass without it. unclear: %[3]s.", 100*Negligible, 100-100*Negligible, more)}
	if h.Incomplete() {
		h.Notes = append(h.Notes, "Incomplete: some trials are errors or have not been run. Their pairs are left out, and their skills have no verdict.")
	}
	if run.Note != "" {
		h.Notes = append(h.Notes, run.Note)
	}
}
