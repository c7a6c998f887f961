package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sourcegraph/conc/iter"
	"github.com/spf13/cobra"

	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/harbor"
)

func tasksExportCommand() *cobra.Command {
	var from suiteFlags
	var out string
	cmd := &cobra.Command{
		Use: "export", Short: "Write built-in tasks as Harbor folders", Args: operands(0, 0),
		Example: "  harness tasks export --suite builtin --out exported\n  harbor run --path exported --agent oracle",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if out == "" {
				return usageError(cmd, errors.New("--out is required"))
			}
			suite, err := from.load("")
			if err != nil {
				return err
			}
			if !from.isGenerated() {
				return errors.New("only built-in suites can be exported")
			}
			return exportTasks(suite.Tasks(), out)
		},
	}
	from.register(cmd, builtin.Eval)
	cmd.Flags().StringVar(&out, "out", "", "a new or empty `DIR`, which gets a folder for each task")
	return cmd
}

func makeEmptyDir(out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	if entries, err := os.ReadDir(out); err != nil || len(entries) > 0 {
		return cmp.Or(err, fmt.Errorf("--out %s is not empty", out))
	}
	return nil
}

func exportTasks(all []*tasks.Task, out string) error {
	if err := makeEmptyDir(out); err != nil {
		return err
	}
	errs := iter.Map(all, func(task **tasks.Task) error {
		files, err := harbor.Export(*task)
		dir := filepath.Join(out, (*task).ID)
		if err == nil {
			err = os.Mkdir(dir, 0o755)
		}
		if err != nil {
			return err
		}
		return files.Save(dir)
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	logf("wrote %d tasks into %s", len(all), out)
	return nil
}
