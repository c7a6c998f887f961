package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Format is the version of a run folder's files.
const Format = 1

// A Run is run.json: all that decides a run's results. It never holds a key.
type Run struct {
	Format     int        `json:"format"`
	Suite      string     `json:"suite"`
	SuiteSeed  uint64     `json:"suite_seed"`
	Split      string     `json:"split"`
	Note       string     `json:"note,omitempty"`
	Protocol   string     `json:"protocol"`
	Shard      Shard      `json:"shard"`
	Policies   []Policy   `json:"policies"`
	Conditions []string   `json:"conditions"`
	Settings   Settings   `json:"settings"`
	Tasks      []TaskInfo `json:"tasks"` // of the whole protocol, whatever the shard
	// Library is that of --skills, if it was given.
	Library *Library `json:"library,omitempty"`
	// Training marks a training run, whose one policy is the model that it started from.
	Training *Training `json:"training,omitempty"`
	// Evolution marks a run that evolves a skill's text, whose one policy is the frozen model.
	Evolution *Evolution `json:"evolution,omitempty"`
}

// A Shard is the tasks whose position leaves Index when divided by Count.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Has reports whether the task at that position is the shard's.
func (s Shard) Has(position int) bool { return position%s.Count == s.Index }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// A Policy is one of a run's policies, with what shapes its replies and its router's.
type Policy struct {
	Name       string            `json:"name"`
	Settings   map[string]string `json:"settings,omitempty"`
	Conditions []string          `json:"conditions,omitempty"` // if it has only some of the run's
	Tasks      []int             `json:"tasks,omitempty"`      // likewise, by their positions in rising order
	Skill      string            `json:"skill,omitempty"`      // the one that it is given, in a run that measures skills
}

// ConditionsOf lists the conditions that a policy of the run is under.
func (r *Run) ConditionsOf(p Policy) []string {
	if p.Conditions != nil {
		return p.Conditions
	}
	return r.Conditions
}

// TrialCount is how many trials an evaluation's shard has once it is whole.
func (r *Run) TrialCount() (count int) {
	for _, policy := range r.Policies {
		for _, task := range r.TasksOf(policy) {
			count += task.Repeats * len(r.ConditionsOf(policy))
		}
	}
	return count
}

// Settings are those that all of a run's policies share. A limit of zero is each task's own.
type Settings struct {
	Sandbox   string `json:"sandbox"`
	Seed      uint64 `json:"seed"`
	Reshuffle bool   `json:"reshuffle"`
	MaxTurns  int    `json:"max_turns"`
	MaxTokens int    `json:"max_tokens"`
	Prompt    string `json:"prompt"`
	// AsPublished marks a run with the paper's prompts and its way of finding reads, whose tables score errors 0.
	AsPublished bool `json:"as_published,omitempty"`
}

// TaskInfo is a task of the run, with hashes of its content and of its slate.
type TaskInfo struct {
	Benchmark string `json:"benchmark"`
	Task      string `json:"task"`
	Repeats   int    `json:"repeats"`
	Content   string `json:"content"`
	Slate     string `json:"slate"`
}

// Name is the task's name within a suite.
func (t TaskInfo) Name() string { return t.Benchmark + "/" + t.Task }

// Differences lists, as "what: this, not that", how two things differ.
type Differences []string

func (d *Differences) note(what string, this, that any) {
	if fmt.Sprint(this) != fmt.Sprint(that) {
		*d = append(*d, fmt.Sprintf("%s: %v, not %v", what, shown(this), shown(that)))
	}
}

func (d *Differences) noteSettings(suffix string, this, that map[string]string) {
	either := map[string]string{}
	maps.Copy(either, this)
	maps.Copy(either, that)
	for _, setting := range slices.Sorted(maps.Keys(either)) {
		d.note(setting+suffix, this[setting], that[setting])
	}
}

func shown(value any) string { return cmp.Or(fmt.Sprint(value), "none") }

// TaskDifferences tells how the tasks and slates of two runs differ.
func (r *Run) TaskDifferences(other *Run) (d Differences) {
	d.note("suite", r.Suite, other.Suite)
	d.note("suite seed", r.SuiteSeed, other.SuiteSeed)
	d.note("split", r.Split, other.Split)
	d.note("protocol", r.Protocol, other.Protocol)
	d.note("number of tasks", len(r.Tasks), len(other.Tasks))
	d.note("as-published", r.Settings.AsPublished, other.Settings.AsPublished)
	d.note("reshuffle", r.Settings.Reshuffle, other.Settings.Reshuffle)
	for i := 0; d == nil && i < len(r.Tasks); i++ {
		this, that := r.Tasks[i], other.Tasks[i]
		if this == that {
			continue
		}
		if d.note("task", this.Name(), that.Name()); d == nil {
			d.note("repeats of "+this.Name(), this.Repeats, that.Repeats)
			d.note("content of task "+this.Name(), this.Content, that.Content)
			d.note("slate of task "+this.Name(), this.Slate, that.Slate)
			if this.Slate != that.Slate {
				d.noteEdit(r.Library, other.Library)
			}
		}
	}
	return d
}

// Differences tells how two runs differ in anything that decides their results.
func (r *Run) Differences(other *Run) Differences {
	var d Differences
	this, that := cmp.Or(r.Training, &Training{}), cmp.Or(other.Training, &Training{})
	thisText, thatText := cmp.Or(r.Evolution, &Evolution{}), cmp.Or(other.Evolution, &Evolution{})
	d.note("evolution", thisText.Target, thatText.Target)
	if d.note("training method", this.Method, that.Method); d != nil {
		return d
	}
	d = r.TaskDifferences(other)
	d.noteSettings("", thisText.Settings, thatText.Settings)
	d.noteSettings("", this.Settings, that.Settings)
	d.note("shard", r.Shard, other.Shard)
	d.note("conditions", r.Conditions, other.Conditions)
	d.note("sandbox", r.Settings.Sandbox, other.Settings.Sandbox)
	d.note("seed", r.Settings.Seed, other.Settings.Seed)
	d.note("max-turns", r.Settings.MaxTurns, other.Settings.MaxTurns)
	d.note("max-tokens", r.Settings.MaxTokens, other.Settings.MaxTokens)
	if r.Settings.Prompt != other.Settings.Prompt {
		d = append(d, "prompt: another text")
	}
	if !slices.Equal(r.policyNames(), other.policyNames()) {
		d.note("policy", r.policyNames(), other.policyNames())
		return d
	}
	for i, this := range r.Policies {
		d.note("own conditions of "+this.Name, this.Conditions, other.Policies[i].Conditions)
		d.noteSettings(" of "+this.Name, this.Settings, other.Policies[i].Settings)
	}
	return d
}

// Overlaps reports whether two runs have trials in common: they differ at most in their shards, and those share a task.
func (r *Run) Overlaps(other *Run) bool {
	share := r.Shard == other.Shard
	for position := r.Shard.Index; !share && min(r.Shard.Count, other.Shard.Count) > 0 && position < len(r.Tasks); position += r.Shard.Count {
		share = other.Shard.Has(position)
	}
	resharded := *other
	resharded.Shard = r.Shard
	return share && len(r.Differences(&resharded)) == 0
}

func (r *Run) policyNames() (names []string) {
	for _, policy := range r.Policies {
		names = append(names, policy.Name)
	}
	return names
}
