package table

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
)

const reasonWidth = 64

// WriteEvolution prints a run of evolve: its scores, its steps and the diff of its result. A wide view has each step's diff too.
func WriteEvolution(w io.Writer, e score.Evolution, format Format, wide bool) error {
	d, steps := EvolutionSummary(e), stepGrid(e.Steps)
	if d.Flat, d.Value = flatSteps(e.Steps), e; steps.Rows != nil {
		d.Grids = append(d.Grids, steps)
	}
	for _, step := range e.Steps {
		if text := StepChange(step); wide && text != "" {
			d.Listings = append(d.Listings, Listing{fmt.Sprintf("Step %d, %s", step.Step, step.Decision), text})
		}
	}
	if e.Result != nil && e.Result.Diff != "" {
		d.Listings = append(d.Listings, Listing{"The result", e.Result.Diff})
		d.Notes = append(d.Notes, fmt.Sprintf("The new file is %s, and its diff is beside it.", filepath.Join(e.Dir, store.EvolvedFile)))
	}
	return d.Write(w, format)
}

// EvolutionSummary has a run's title, scores and notes.
func EvolutionSummary(e score.Evolution) Document {
	subject := "The " + e.Target + " skill"
	if e.Target == "description" || e.Target == "body" {
		subject = fmt.Sprintf("The %s of %s", e.Target, e.Settings["skill"])
	}
	d := Document{Title: fmt.Sprintf("%s for %s, with edits by %s", subject, e.Policy, e.Settings["optimizer"])}
	r := e.Result
	if r == nil {
		d.Notes = []string{"This run is not finished."}
		return d
	}
	if r.Feedback != nil {
		d.Grids = feedbackGrids(r.Feedback)
	} else if r.Test != nil && r.Validation != nil {
		d.Grids = []Grid{fitnessGrid(r)}
	}
	d.Notes = slices.Concat([]string{outcomeNote(r)}, r.Notes, []string{effortNote(r)})
	return d
}

func fitnessGrid(r *record.Evolved) Grid {
	g := Grid{Caption: "Shares of trials, %", Head: []string{"part", "text", "trials"}, Labels: 2}
	var kinds []string // with only one, the score is success
	if len(r.Test.Before.Kinds) > 1 {
		kinds = slices.Sorted(maps.Keys(r.Test.Before.Kinds))
		g.Caption, g.Head = g.Caption+"; the gate's score is the mean of the first two", slices.Concat(g.Head, kinds, []string{"score"})
	}
	g.Head = append(g.Head, "success")
	add := func(part, text string, f record.Fitness) {
		row := []string{part, text, strconv.Itoa(f.Items)}
		for _, kind := range kinds {
			row = append(row, percent(new(f.Kinds[kind])))
		}
		if kinds != nil {
			row = append(row, percent(&f.Score))
		}
		g.Rows = append(g.Rows, append(row, percent(&f.Success)))
	}
	add("validation", "original", r.Validation.Before)
	add("validation", "result", r.Validation.After)
	if r.NoSkill != nil {
		add("test", "no skill", *r.NoSkill)
	}
	add("test", "original", r.Test.Before)
	add("test", "result", r.Test.After)
	return g
}

func outcomeNote(r *record.Evolved) string {
	if r.Diff == "" {
		return "No edit was kept, so the text is as it was."
	}
	note := fmt.Sprintf("Tokens added to the skill: about %+d.", r.TokensAdded)
	if r.Gain == nil || r.Test == nil {
		return note
	}
	metric, change := "accuracy", r.Test.After.Score-r.Test.Before.Score
	if r.NoSkill != nil {
		metric, change = "success", r.Test.After.Success-r.Test.Before.Success
	}
	doubt := ""
	if r.Gain[0] <= 0 && r.Gain[1] >= 0 {
		doubt = ", which cannot be told from chance"
	}
	return fmt.Sprintf("On the test part %s changed by %s points (95%% interval %s to %s)%s. %s",
		metric, signed(change, true), signed(r.Gain[0], true), signed(r.Gain[1], true), doubt, note)
}

func effortNote(r *record.Evolved) string {
	note := fmt.Sprintf("Calls: %d, with %d tokens.", r.Calls, r.Tokens)
	if r.Stop != "" {
		note += " It stopped because " + r.Stop + "."
	}
	return note
}

// A StepRun is a step, and those after it that were skipped as it was.
type StepRun struct {
	record.EvolutionStep
	Label string // as 3, or 3-8
}

// StepRuns gathers steps that were skipped in a row.
func StepRuns(steps []record.EvolutionStep) (runs []StepRun) {
	for _, step := range steps {
		if last := len(runs) - 1; last >= 0 && step.Decision == record.Skipped && runs[last].Decision == record.Skipped {
			runs[last].Label = fmt.Sprintf("%d-%d", runs[last].Step, step.Step)
		} else {
			runs = append(runs, StepRun{step, strconv.Itoa(step.Step)})
		}
	}
	return runs
}

// StepChange is a step's diff, and a line for each edit that was not made.
func StepChange(step record.EvolutionStep) string {
	var text strings.Builder
	text.WriteString(step.Diff)
	for _, edit := range step.Edits {
		if edit.Skipped != "" {
			fmt.Fprintf(&text, "Not made: %s %.120q: %s\n", oneLine(edit.Op), cmp.Or(edit.Target, edit.Content), edit.Skipped)
		}
	}
	return text.String()
}

func stepGrid(steps []record.EvolutionStep) Grid {
	g := Grid{Caption: "Steps", Head: []string{"step", "decision", "why"}, Labels: 3, Widths: []int{reasonWidth, reasonWidth, reasonWidth}}
	for _, run := range StepRuns(steps) {
		g.Rows = append(g.Rows, []string{run.Label, string(run.Decision), run.Reason})
	}
	return g
}

func flatSteps(steps []record.EvolutionStep) *Grid {
	g := &Grid{Head: []string{"step", "decision", "reason", "diff", "before", "after", "calls", "tokens"}, Labels: 4}
	for _, step := range steps {
		var before, after *float64
		if c := step.Validation; c != nil {
			before, after = &c.Before.Score, &c.After.Score
		}
		g.Rows = append(g.Rows, []string{
			strconv.Itoa(step.Step), string(step.Decision), step.Reason, step.Diff, exact(before), exact(after), strconv.Itoa(step.Calls), strconv.Itoa(step.Tokens),
		})
	}
	return g
}
