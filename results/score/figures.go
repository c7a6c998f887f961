package score

import (
	"slices"

	"skillslate/results/record"
	"skillslate/results/stats"
	"skillslate/results/store"
)

// RowOf returns the place on the board of a trial of one of the tally's folders.
func (t *Tally) RowOf(folder *store.Folder) func(record.Key) int {
	rows := map[[2]string]int{}
	for _, policy := range folder.Run.Policies {
		for _, condition := range folder.Run.ConditionsOf(policy) {
			s, _ := t.seriesFor(folder, policy, condition) // Load has made it
			rows[[2]string{policy.Name, condition}] = slices.Index(t.series, s)
		}
	}
	return func(key record.Key) int { return rows[[2]string{key.Policy, key.Condition}] }
}

// A Gap is one row's success less another's, on the tasks of which both have every trial graded.
type Gap struct {
	stats.Difference
	Tasks, Better, Worse int
}

// Gap pairs two rows of the board. It has no Tasks if they share none.
func (t *Tally) Gap(base, other int) (gap Gap) {
	var changes []stats.Cluster
	for position, task := range t.run.Tasks {
		old, next := t.series[base].tasks[position], t.series[other].tasks[position]
		before, after := count(old, record.Passed), count(next, record.Passed)
		if before+count(old, record.Failed) < task.Repeats || after+count(next, record.Failed) < task.Repeats {
			continue
		}
		changes = append(changes, stats.Cluster{Sum: float64(after - before), Trials: float64(task.Repeats)})
		if after > before {
			gap.Better++
		} else if after < before {
			gap.Worse++
		}
	}
	if gap.Tasks = len(changes); gap.Tasks > 0 {
		gap.Difference = stats.Paired(changes)
	}
	return gap
}

// Choices counts what a row's graded trials read.
type Choices struct {
	Trials  int
	First   map[record.Category]int // trials by their first read; "" for those with none
	Touched map[record.Category]int // trials that read any such skill
	Places  []Place                 // by position in the slate
}

// A Place counts the skills shown at one position and those of them that were read, and the same for oracles alone.
type Place struct{ Shown, Read, Oracles, OraclesRead int }

// Add counts a trial.
func (c *Choices) Add(trial record.Trial) {
	if c.Trials++; c.First == nil {
		c.First, c.Touched = map[record.Category]int{}, map[record.Category]int{}
	}
	var categories []record.Category
	read := map[string]int{}
	for _, r := range trial.Reads {
		if read[r.Skill] = 1; !slices.Contains(categories, r.Category) {
			categories = append(categories, r.Category)
			c.Touched[r.Category]++
		}
	}
	c.First[append(categories, "")[0]]++
	c.Places = append(c.Places, make([]Place, max(len(trial.Slate)-len(c.Places), 0))...)
	for position, offer := range trial.Slate {
		place := &c.Places[position]
		place.Shown, place.Read = place.Shown+1, place.Read+read[offer.Skill]
		if offer.Category == record.Oracle {
			place.Oracles, place.OraclesRead = place.Oracles+1, place.OraclesRead+read[offer.Skill]
		}
	}
}
