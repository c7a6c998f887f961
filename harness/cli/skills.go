package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/results/table"
	"skillslate/tasks/search"
	"skillslate/tasks/skill"
)

type listedSkill struct {
	Path        string   `json:"path"`
	ID          string   `json:"id"` // what an agent sees
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Problems    []string `json:"problems"`
	Broken      bool     `json:"broken,omitempty"` // it cannot be used
	Score       float64  `json:"score,omitempty"`
}

func listSkill(s *skill.Skill) listedSkill {
	return listedSkill{Path: s.Path, ID: s.ID, Name: s.Name, Description: s.Description, Problems: append([]string{}, s.Problems...)}
}

func skillsCheckCommand() *cobra.Command {
	var v view
	cmd := &cobra.Command{
		Use: "check DIR", Short: "Load a library and report its problems", Example: "  harness skills check ~/.claude/skills", Args: operands(1, 1),
		Long: "Check loads every SKILL.md under DIR. It exits with 1 if one cannot be used; lesser problems, and descriptions that are alike, are only listed.",
		RunE: func(_ *cobra.Command, args []string) error {
			library, err := skill.Load(args[0])
			if err != nil {
				return err
			}
			err = libraryDocument(library).Write(os.Stdout, v.format)
			if err == nil && len(library.Broken) > 0 {
				first := library.Broken[0]
				return exit{statusFailed, fmt.Errorf("%d cannot be used; the first is %s: %w", len(library.Broken), first.Path, first.Err)}
			}
			return err
		},
	}
	v.register(cmd, "")
	return cmd
}

func libraryDocument(library *skill.Library) table.Document {
	var listed []listedSkill
	for _, s := range library.AllUsable() {
		listed = append(listed, listSkill(s))
	}
	usable := len(listed)
	for _, broken := range library.Broken {
		listed = append(listed, listedSkill{Path: broken.Path, Problems: []string{broken.Err.Error()}, Broken: true})
	}
	flat := &table.Grid{Head: []string{"path", "broken", "problem"}, Labels: 3}
	var lines []string
	flawed, paths := 0, map[string]string{}
	for _, s := range listed {
		paths[s.ID] = s.Path
		flawed += min(len(s.Problems), 1)
		for _, problem := range s.Problems {
			flat.Rows = append(flat.Rows, []string{s.Path, fmt.Sprint(s.Broken), problem})
			if s.Broken {
				problem = "CANNOT BE USED: " + problem
			}
			lines = append(lines, s.Path+": "+problem)
		}
	}
	summary := fmt.Sprintf("%d skills load, %d of them with problems; %d cannot be used.", usable, flawed-len(library.Broken), len(library.Broken))
	alike := library.Alike()
	for _, twins := range alike {
		problem := fmt.Sprintf("its description is %.0f%% like that of %s, so they are likely to be confused", 100*twins.Likeness, twins.Skills[1])
		lines, flat.Rows = append(lines, twins.Skills[0]+": "+problem), append(flat.Rows, []string{paths[twins.Skills[0]], "false", problem})
	}
	return table.Document{List: lines, Notes: []string{summary}, Flat: flat, Value: map[string]any{"skills": listed, "alike": alike}}
}

func skillsSearchCommand() *cobra.Command {
	var v view
	var top uint
	cmd := &cobra.Command{
		Use: "search DIR QUERY", Short: "Rank a library's skills for a query, by BM25 on names and descriptions", Args: operands(2, -1),
		Example: `  harness skills search ~/.claude/skills "fill in a PDF form"`,
		RunE: func(_ *cobra.Command, args []string) error {
			query := strings.Join(args[1:], " ")
			if len(slices.Collect(search.Words(query))) == 0 {
				return errors.New("the query has no words")
			}
			debug.SetGCPercent(1000) // nearly all that a search allocates is kept until it ends
			matches, broken, err := skill.Search(args[0], query, int(min(top, math.MaxInt32)))
			if err != nil {
				return err
			}
			reportBroken(&skill.Library{Broken: broken})
			listed, grid := []listedSkill{}, table.Grid{Head: []string{"skill", "description", "score"}, Labels: 2, Widths: []int{30, 54}}
			for _, match := range matches {
				item := listSkill(match.Skill)
				item.Score = match.Score
				listed, grid.Rows = append(listed, item), append(grid.Rows, []string{item.ID, item.Description, fmt.Sprintf("%.2f", item.Score)})
			}
			return table.Document{Grids: []table.Grid{grid}, Value: map[string]any{"skills": listed}}.Write(os.Stdout, v.format)
		},
	}
	v.register(cmd, "")
	cmd.Flags().UintVar(&top, "top", 10, "how many to list")
	return cmd
}
