package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"skillslate/results/record"
	"skillslate/results/table"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
)

type listedTask struct {
	Benchmark string         `json:"benchmark"`
	Task      string         `json:"task"`
	Family    string         `json:"family"`
	Level     string         `json:"level"`
	Oracle    string         `json:"oracle"`
	Prompt    string         `json:"prompt"`
	Slate     []record.Offer `json:"slate"`               // in the order shown
	Obstacles []string       `json:"obstacles,omitempty"` // why it cannot be run
}

func tasksListCommand() *cobra.Command {
	var from suiteFlags
	var v view
	cmd := &cobra.Command{
		Use: "list", Short: "List a suite's tasks", Example: "  harness tasks list --split train --format json", Args: operands(0, 0),
		RunE: func(*cobra.Command, []string) error {
			suite, err := from.load("")
			if err != nil {
				return err
			}
			return listDocument(suite, from.split, v.format == table.JSON).Write(os.Stdout, v.format)
		},
	}
	from.register(cmd, builtin.Eval)
	v.register(cmd, "")
	return cmd
}

// listDocument leaves out the slates where they are not shown, since each may be a whole library.
func listDocument(suite *tasks.Suite, split string, withSlates bool) table.Document {
	listed, notes := []listedTask{}, slices.Clone(suite.Missing)
	grid := table.Grid{Head: []string{"benchmark", "task", "level", "oracle"}, Labels: 4}
	for _, task := range suite.Tasks() {
		item := listedTask{task.Benchmark, task.ID, task.Family, task.Level, "", task.Prompt, []record.Offer{}, task.Obstacles}
		if oracle, has := task.Oracle(); has {
			item.Oracle = oracle.ID
		}
		if withSlates {
			for _, entry := range task.Slate.Shuffled(0) {
				item.Slate = append(item.Slate, entry.Offer())
			}
		}
		listed, grid.Rows = append(listed, item), append(grid.Rows, []string{item.Benchmark, item.Task, item.Level, item.Oracle})
		notes = append(notes, about(task, task.Obstacles...)...)
	}
	title := fmt.Sprintf("%d tasks in %s", len(listed), suite.Name)
	if suite.Splits {
		title += ", " + split + " split"
	}
	value := map[string]any{"tasks": listed, "missing": append([]string{}, suite.Missing...)}
	return table.Document{Title: title, Grids: []table.Grid{grid}, Notes: notes, Value: value}
}

// about puts a task's name before each remark.
func about(task *tasks.Task, remarks ...string) (lines []string) {
	for _, remark := range remarks {
		lines = append(lines, task.Benchmark+"/"+task.ID+": "+remark)
	}
	return lines
}
