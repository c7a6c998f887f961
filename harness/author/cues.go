package author

import (
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/search"
)

// A Cue is a way to pick among a task's oracle and its siblings without understanding them.
type Cue struct {
	Name  string  `json:"cue"`
	Rate  float64 `json:"rate"` // how often it picks the oracle; a tie counts as its share
	Limit float64 `json:"limit"`
}

// Failed reports whether the cue gives the oracle away.
func (c Cue) Failed() bool { return c.Rate > c.Limit }

const (
	// Chance is a sixth.
	shallowLimit = 0.25
	// Words in common with the task are fair evidence, but must not be enough.
	sharedWordsLimit = 0.5
)

// A measure scores siblings, which come in the order shown. Both its highest and its lowest are cues.
type measure struct {
	highest, lowest string
	scores          func(siblings []tasks.Entry) []float64
}

func each(score func(position int, entry tasks.Entry) float64) func([]tasks.Entry) []float64 {
	return func(siblings []tasks.Entry) []float64 {
		scores := make([]float64, len(siblings))
		for i, entry := range siblings {
			scores[i] = score(i, entry)
		}
		return scores
	}
}

func name(e tasks.Entry) string        { return e.ID }
func description(e tasks.Entry) string { return e.Description }

func body(e tasks.Entry) string {
	files, _ := e.Files() // the trials that go with these cues report a skill that cannot be read
	var text strings.Builder
	for _, file := range files {
		text.WriteString(file.Data + "\n")
	}
	return text.String()
}

func length(text func(tasks.Entry) string) func([]tasks.Entry) []float64 {
	return each(func(_ int, e tasks.Entry) float64 { return float64(len(text(e))) })
}

// likeness scores each sibling by how many of its words the others have.
func likeness(text func(tasks.Entry) string) func([]tasks.Entry) []float64 {
	return func(siblings []tasks.Entry) []float64 {
		words, holders := make([][]string, len(siblings)), map[string]int{}
		for i, entry := range siblings {
			words[i] = slices.Compact(slices.Sorted(search.Words(text(entry))))
			for _, word := range words[i] {
				holders[word]++
			}
		}
		return each(func(i int, _ tasks.Entry) float64 {
			shared := 0
			for _, word := range words[i] {
				shared += holders[word]
			}
			return float64(shared) / float64(max(len(words[i]), 1))
		})(siblings)
	}
}

var measures = []measure{
	{"longest description", "shortest description", length(description)},
	{"longest body", "shortest body", length(body)},
	{"shown last", "shown first", each(func(position int, _ tasks.Entry) float64 { return float64(position) })},
	{"longest name", "shortest name", length(name)},
	{"most parts in the name", "fewest parts in the name", each(func(_ int, e tasks.Entry) float64 { return float64(strings.Count(e.ID, "-")) })},
	{"name last in the alphabet", "name first in the alphabet", func(siblings []tasks.Entry) []float64 {
		return each(func(_ int, e tasks.Entry) float64 {
			return float64(len(slices.DeleteFunc(slices.Clone(siblings), func(other tasks.Entry) bool { return other.ID >= e.ID })))
		})(siblings)
	}},
	{"name most like the others", "name least like the others", likeness(name)},
	{"description most like the others", "description least like the others", likeness(description)},
	{"body most like the others", "body least like the others", likeness(body)},
}

// credit is the chance of getting the oracle by taking a sibling with that score.
func credit(scores []float64, oracle int, wanted float64) float64 {
	if scores[oracle] != wanted {
		return 0
	}
	return 1 / float64(len(slices.DeleteFunc(slices.Clone(scores), func(score float64) bool { return score != wanted })))
}

// MeasureCues tries each cue on tasks that have an oracle.
func MeasureCues(all []*tasks.Task) []Cue {
	var cues []Cue
	for _, m := range measures {
		cues = append(cues, Cue{Name: m.highest, Limit: shallowLimit}, Cue{Name: m.lowest, Limit: shallowLimit})
	}
	cues = append(cues, Cue{Name: "most words shared with the task (BM25)", Limit: sharedWordsLimit},
		Cue{Name: "fewest words shared with the task", Limit: shallowLimit})
	for _, task := range all {
		siblings := slices.DeleteFunc(task.Slate.Shuffled(0), func(e tasks.Entry) bool { return !isSibling(e) })
		oracle := slices.IndexFunc(siblings, func(e tasks.Entry) bool { return e.Category == record.Oracle })
		judge := func(pair []Cue, scores []float64) {
			pair[0].Rate += credit(scores, oracle, slices.Max(scores))
			pair[1].Rate += credit(scores, oracle, slices.Min(scores))
		}
		for i, m := range measures {
			judge(cues[2*i:], m.scores(siblings))
		}
		var texts []string
		for _, entry := range siblings {
			texts = append(texts, entry.ID+" "+entry.Description)
		}
		judge(cues[2*len(measures):], search.NewIndex(texts).Scores(task.Prompt))
	}
	for i := range cues {
		cues[i].Rate /= float64(len(all))
	}
	return cues
}

func isSibling(e tasks.Entry) bool {
	return e.Category == record.Oracle || e.Category == record.Misleading
}
