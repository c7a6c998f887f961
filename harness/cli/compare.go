package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
	"skillslate/tasks/skill"
)

const maxBaselineBytes = 256 << 20

type compareFlags struct {
	view           view
	gate           score.Gate
	junit, summary string
}

// rules is a flag that gathers METRIC=NUMBER. If it is for tolerances, a metric alone has none.
type rules struct {
	list       *[]score.Rule
	tolerances bool
}

func (r rules) Set(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		if r.tolerances && !strings.Contains(text, "=") {
			text += "=0"
		}
		rule, err := score.ParseRule(text)
		if err != nil {
			return err
		}
		if r.tolerances && rule.Name == "success" {
			return errors.New("success is always gated, by --tolerance")
		}
		*r.list = append(*r.list, rule)
	}
	return nil
}

func (rules) String() string { return "" }

func (rules) Type() string { return "rules" }

func compareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare BASE NEW",
		Short: "Fail if a new run does worse than a base",
		Long: "Compare exits with 1 if overall success drops by more than --tolerance, and the drop's 95% interval excludes zero.\n" +
			"It also tests each skill of a team's own cases. BASE and NEW are run folders, or files that baseline wrote.\n\n" +
			"The metrics are " + strings.Join(score.MetricNames(), ", ") + ".",
		Example: "  harness compare runs/main runs/candidate --condition mixed --tolerance 0.02\n" +
			"  harness compare baseline.json runs/new --gate tokens=0.1 --min success=0.8 --junit gate.xml",
		Args: operands(2, 2),
		RunE: func(_ *cobra.Command, args []string) error { return f.run(args[0], args[1]) },
	}
	f.view.register(cmd, "every skill, and every task that flipped")
	flags := cmd.Flags()
	flags.Float64Var(&f.gate.Tolerance, "tolerance", 0, "the drop that is borne, as a share: two points are 0.02")
	flags.StringSliceVar(&f.gate.Conditions, "condition", nil, "compare only these conditions")
	flags.StringArrayVar(&f.gate.Policies, "policy", nil, "compare only this policy of the base; may be repeated")
	flags.Var(rules{&f.gate.Metrics, true}, "gate", "also fail if a metric gets worse, as `METRIC[=TOLERANCE]`; for an amount, 0.1 bears a tenth more")
	flags.Var(rules{list: &f.gate.Floors}, "min", "fail if the new run is under a floor, as `METRIC=NUMBER`")
	flags.Var(rules{list: &f.gate.Ceilings}, "max", "fail if the new run is over a ceiling, as `METRIC=NUMBER`")
	flags.Var(&f.gate.Prices, "price", "dollars for a million tokens, as `[POLICY=]IN,OUT`, for the metric cost")
	flags.StringVar(&f.junit, "junit", "", "also write the findings to a `FILE` of JUnit XML")
	flags.StringVar(&f.summary, "summary", "", "also write them to a `FILE` of Markdown")
	return cmd
}

func (f *compareFlags) run(basePath, newPath string) error {
	if !(f.gate.Tolerance >= 0 && f.gate.Tolerance <= 1) { //nolint:staticcheck // in this form, NaN fails too
		return errors.New("--tolerance is a share from 0 to 1: two points are 0.02")
	}
	base, baseErr := openBaseline(basePath)
	next, newErr := openBaseline(newPath)
	if err := cmp.Or(baseErr, newErr); err != nil {
		return err
	}
	comparison, err := score.Compare(base, next, f.gate)
	if err != nil {
		return err
	}
	err = errors.Join(
		table.WriteComparison(os.Stdout, comparison, f.view.format, f.view.wide),
		saveIfNamed(f.junit, func(w io.Writer) error { return table.WriteJUnit(w, comparison) }),
		saveIfNamed(f.summary, func(w io.Writer) error { return table.WriteComparison(w, comparison, table.Markdown, f.view.wide) }))
	switch {
	case err == nil && comparison.Regressed:
		return exit{status: statusFailed}
	case err == nil && len(comparison.Unpaired) > 0:
		return fmt.Errorf("%s lacks %s; run that too, or leave it out with --condition or --policy", newPath, strings.Join(comparison.Unpaired, ", "))
	}
	return err
}

func saveIfNamed(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	return store.WriteWhole(path, write)
}

// openBaseline takes a baseline's file, or a run's folder.
func openBaseline(path string) (*score.Baseline, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		if info.Size() > maxBaselineBytes {
			return nil, fmt.Errorf("%s is over a baseline's limit of %d MB; name a run's folder in its place", path, maxBaselineBytes>>20)
		}
		text, err := skill.ReadText(path, maxBaselineBytes)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return score.ParseBaseline(path, text)
	} else if err != nil && filepath.Ext(path) == ".json" {
		return nil, fmt.Errorf("%w; harness baseline RUN --out %s records it", err, path)
	}
	folders, err := store.OpenAll(path)
	if err != nil {
		return nil, err
	}
	return score.Summarise(folders)
}

func baselineCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use: "baseline RUN", Short: "Sum up a run in a small file, which compare takes in place of its folder", Args: operands(1, 1),
		Example: "  harness baseline runs/main --out baseline.json",
		RunE: func(_ *cobra.Command, args []string) error {
			baseline, err := openBaseline(args[0])
			if err != nil {
				return err
			}
			if out == "" {
				return baseline.Write(os.Stdout)
			}
			return store.WriteWhole(out, baseline.Write)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `FILE` to write or replace (default: stdout)")
	return cmd
}
