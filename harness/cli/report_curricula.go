package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
)

func lacksCurriculum(folder *store.Folder) bool { return !folder.Run.HasCurriculum() }

// reportCurricula is report, of runs of SKILL0 alone.
func reportCurricula(folders []*store.Folder, v view, page *pageFlags) error {
	var runs []score.Curriculum
	for _, folder := range folders {
		steps, err := folder.AllSteps()
		if err != nil {
			return err
		}
		runs = append(runs, score.CurriculumOf(folder.Dir, steps))
	}
	if err := page.writeUnranked(folders...); err != nil {
		return err
	}
	return table.WriteCurricula(os.Stdout, runs, v.format)
}

// logChecks tells of a step's checks, if it has a curriculum.
func logChecks(line *record.Curriculum) {
	if line == nil {
		return
	}
	for _, check := range line.Checks {
		var counts []string
		for _, h := range check.Skills {
			counts = append(counts, fmt.Sprintf("%s %d-%d of %d", h.Skill, h.With, h.Without, h.Pairs))
		}
		logf("check after step %d, successes with-without: %s; selected: %s", check.AfterStep, strings.Join(counts, ", "), cmp.Or(strings.Join(check.Selected, ", "), "none"))
	}
}
