package table

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"skillslate/results/record"
	"skillslate/results/score"
)

// trainingRows is about how many stretches of steps a training run's table has.
const trainingRows = 6

// WriteTraining prints how a training run went: the means of some stretches of its steps, and each validation.
func WriteTraining(w io.Writer, run *record.Run, steps []record.Step, model string, format Format) error {
	document := Document{
		Title: fmt.Sprintf("%s from %s, %d steps", run.Training.Method, run.Policies[0].Name, len(steps)),
		Grids: []Grid{{Head: []string{"steps", "loss"}, Labels: 1}},
		Notes: []string{"The model is in " + model + "."},
		Value: map[string]any{"model": model, "steps": steps},
	}
	unfit := slices.ContainsFunc(steps, func(s record.Step) bool { return s.Reinforced != nil && s.NothingFits > 0 })
	behaviourHead, behaviourCells := behaviourColumns(unfit)
	validation := Grid{Caption: "Validation, %", Head: append([]string{"after step"}, behaviourHead...), Labels: 1}
	for some := range slices.Chunk(steps, len(steps)/(trainingRows+1)+1) {
		grid, loss := &document.Grids[0], 0.0
		var played []record.Behaviour
		for _, step := range some {
			if loss += step.Loss / float64(len(some)); step.Reinforced == nil {
				continue
			}
			if played = append(played, step.Behaviour); step.Validation != nil {
				validation.Rows = append(validation.Rows, append([]string{strconv.Itoa(step.Step)}, behaviourCells(*step.Validation)...))
			}
		}
		cells := []string{fmt.Sprintf("%.4f", loss)}
		if played != nil {
			grid.Caption, grid.Head, cells = "Rollouts, %", append([]string{"steps"}, behaviourHead...), behaviourCells(played...)
		}
		grid.Rows = append(grid.Rows, append([]string{fmt.Sprintf("%d-%d", some[0].Step, some[len(some)-1].Step)}, cells...))
	}
	if validation.Rows != nil {
		document.Grids = append(document.Grids, validation)
	}
	if c := score.CurriculumOf("", steps); len(c.Phases) > 0 {
		document.Grids = append(document.Grids, curriculumGrids(c)...)
	}
	return document.Write(w, format)
}

// behaviourColumns has needless reads only for a run with trials in which nothing fitted.
func behaviourColumns(unfit bool) (head []string, cells func(...record.Behaviour) []string) {
	if head = []string{"reward", "oracle", "mislead", "clean", "reads", "trials", "errors"}; !unfit {
		return head, pooledCells
	}
	return append(head, needless.head), func(all ...record.Behaviour) []string {
		read, trials := 0.0, 0.0
		for _, b := range all {
			if b.NeedlessReads != nil {
				read, trials = read+*b.NeedlessReads*float64(b.NothingFits), trials+float64(b.NothingFits)
			}
		}
		if trials == 0 {
			return append(pooledCells(all...), absent)
		}
		return append(pooledCells(all...), percent(new(read/trials)))
	}
}

// pooledCells pools some sets of trials.
func pooledCells(all ...record.Behaviour) (cells []string) {
	var sums [5]float64
	trials, errors := 0, 0
	for _, b := range all {
		for i, mean := range [...]float64{b.Reward, b.OracleExposure, b.MisleadingExposure, b.CleanSingleOracle, b.ReadsPerTrial} {
			sums[i] += mean * float64(b.Trials-b.Errors)
		}
		trials, errors = trials+b.Trials, errors+b.Errors
	}
	graded := float64(max(trials-errors, 1))
	for _, sum := range sums[:4] {
		cells = append(cells, fmt.Sprintf("%.1f", 100*sum/graded))
	}
	return append(cells, fmt.Sprintf("%.2f", sums[4]/graded), strconv.Itoa(trials), strconv.Itoa(errors))
}
