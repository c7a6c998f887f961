package page

import (
	"fmt"
	"path/filepath"
	"slices"

	"skillslate/results/page/plot"
	"skillslate/results/score"
	"skillslate/results/store"
)

// curricula has two plots for each run of SKILL0, in which a skill has one colour.
func curricula(runs []*store.Folder) (section, error) {
	s := section{
		ID: "curriculum", Title: "Curriculum",
		Lead: "Helpfulness is success on validation tasks with a skill in the prompt, less success with none. It should fall as the weights take the skill in.",
	}
	for n, run := range runs {
		steps, err := run.AllSteps()
		if err != nil {
			return s, err
		}
		c := score.CurriculumOf(filepath.Base(run.Dir), steps)
		if skills := skillKeys(c); skills != nil {
			s.draw(fmt.Sprint("helpfulness-", n+1), helpfulnessCurves(c, skills))
			s.draw(fmt.Sprint("active-", n+1), activeSets(c, skills))
		}
	}
	return s, nil
}

func skillKeys(c score.Curriculum) (keys []plot.Key) {
	var names []string
	for _, phase := range c.Phases {
		names = append(names, phase.Active...)
	}
	for _, check := range c.Checks {
		for _, h := range check.Skills {
			names = append(names, h.Skill)
		}
	}
	slices.Sort(names)
	for i, name := range slices.Compact(names) {
		keys = append(keys, plot.Key{Name: name, Colour: plot.Colour(i)})
	}
	return keys
}

func helpfulnessCurves(c score.Curriculum, skills []plot.Key) string {
	points := map[string][]plot.Point{}
	for _, check := range c.Checks {
		for _, h := range check.Skills {
			points[h.Skill] = append(points[h.Skill], point(float64(check.AfterStep), h.Delta(), nil))
		}
	}
	chart := plot.Chart{Title: "Helpfulness in " + c.Run, X: plot.Axis{Label: "after step", Whole: true}, Y: plot.Axis{Label: "gain in success, points"}}
	for _, key := range skills {
		chart.Series = append(chart.Series, plot.Series{Key: key, Points: points[key.Name]})
	}
	return chart.SVG()
}

func activeSets(c score.Curriculum, skills []plot.Key) string {
	tracks := make([]plot.Track, len(skills))
	for i, key := range skills {
		var spans [][2]int
		for _, phase := range c.Phases {
			switch last := len(spans) - 1; {
			case !slices.Contains(phase.Active, key.Name):
			case last >= 0 && spans[last][1] == phase.From-1:
				spans[last][1] = phase.To
			default:
				spans = append(spans, [2]int{phase.From, phase.To})
			}
		}
		tracks[i] = plot.Track{Key: key, Spans: spans}
	}
	return plot.Timeline("Active skills in "+c.Run, "step", c.Phases[len(c.Phases)-1].To, tracks)
}

var adviceColours = map[score.Advice]string{score.Keep: plot.Colour(2), score.Fix: plot.Colour(1), score.Delete: plot.Colour(3), score.Unclear: plot.Colour(8)}

var worthColumns = []column[score.Worth]{
	{"Skill", "And the policy", func(w score.Worth) cell {
		return cell{Text: w.Skill, Under: w.Policy, Colour: adviceColours[w.Verdict]}
	}},
	{"Verdict", "And the reason", func(w score.Worth) cell { return cell{Text: string(w.Verdict), Under: w.Reason} }},
	{"Gain, points", "Success with the skill less success with none", func(w score.Worth) cell {
		c := estimate(w.Delta, w.Interval, "%+.1f")
		if w.Delta != nil {
			c.Class, c.Bar = "main", newBar(*w.Delta, *w.Interval, -1, 1, adviceColours[w.Verdict])
		}
		return c
	}},
	{"With, %", "Success with the skill in the prompt", func(w score.Worth) cell { return percent(w.With) }},
	{"Without, %", "Success with no skill", func(w score.Worth) cell { return percent(w.Without) }},
	{"Pairs", "Of trials, both graded", func(w score.Worth) cell { return integer(w.Pairs) }},
	{"Skill tokens", "Of its SKILL.md, estimated", func(w score.Worth) cell { return number(w.SkillTokens, 1, "%.0f") }},
	{"Extra tokens", "In and out, in a trial with it less in one without", func(w score.Worth) cell { return number(w.ExtraTokens, 1, "%+.0f") }},
}

// worths has a section for each run of skills helpfulness.
func worths(runs []*store.Folder) (sections []section, err error) {
	for n, run := range runs {
		h, err := score.Appraise(run)
		if err != nil {
			return nil, err
		}
		sections = append(sections, section{
			ID: fmt.Sprint("worth-", n+1), Title: "Skills of " + filepath.Base(run.Dir), Sheets: tabulate(h.Skills, worthColumns), Notes: h.Notes,
			Lead: "Each skill's tasks were played with it in the prompt, and with no skill. The gain has a paired 95% interval.",
		})
	}
	return sections, nil
}
