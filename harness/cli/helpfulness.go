package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"skillslate/harness/eval"
	"skillslate/harness/skill0"
	"skillslate/results/record"
	"skillslate/results/score"
	"skillslate/results/store"
	"skillslate/results/table"
	"skillslate/tasks"
)

// helpfulnessFlags make a run as eval does, of other requests.
type helpfulnessFlags struct {
	evalFlags
	only []string
}

func skillsHelpfulnessCommand() *cobra.Command {
	var f helpfulnessFlags
	cmd := &cobra.Command{
		Use:   "helpfulness",
		Short: "Measure what each skill adds to a policy's success, and say whether to keep, fix or delete it",
		Long:  "Each task that a skill serves is played in pairs of trials with the same seed: one with that skill in the prompt, and one with none.",
		Example: `  harness skills helpfulness --suite cases.yaml --skills ./skills --policy openai:Qwen/Qwen3-8B --base-url http://localhost:8000/v1
  harness skills helpfulness --suite builtin:recurring --policy builtin:lexical`,
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.only, "skill", nil, "measure only this `NAME`, and if it serves no task, on all that are offered it; may be repeated")
	flags.Var(within(&f.repeats, 1, maxRepeats), "repeats", fmt.Sprintf("pairs of trials for each task (default: 1, or %d for a team's own cases)", score.CaseRepeats))
	f.register(cmd, "each trial of a dry run")
	flags.Lookup("policy").Usage = allPolicies + "; may be repeated (default: " + lexical + ")"
	flags.Lookup("router").Hidden, flags.Lookup("reranker").Hidden = true, true
	return cmd
}

func (f *helpfulnessFlags) run(ctx context.Context) error {
	if f.given("router") || f.given("reranker") {
		return errors.New("a skill is put in the prompt, so nothing is left for --router or --reranker to choose")
	}
	if f.suite.skills != "" && f.only == nil && !f.suite.isCases() {
		return errors.New("only a cases file says which tasks a library's skills serve: give one as --suite, or name a skill to measure with --skill")
	}
	if len(f.players.policies) == 0 {
		f.players.policies = []string{lexical}
	}
	run, runner, requests, err := f.prepare(ctx)
	if err != nil {
		return err
	}
	return f.play(ctx, run, runner, requests, func(folder *store.Folder) (bool, error) { return printHelpfulness(folder, f.view) })
}

func (f *helpfulnessFlags) prepare(ctx context.Context) (*record.Run, *eval.Runner, []eval.Request, error) {
	contestants, suite, runner, err := f.load(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	plan, survey, err := f.plan(suite)
	if err != nil {
		return nil, nil, nil, err
	}
	run, err := f.describe(ctx, contestants, suite, plan)
	if err != nil {
		return nil, nil, nil, err
	}
	var requests []eval.Request
	for _, c := range contestants {
		own, entries := survey.Plan(&c.Player, f.repeats)
		if !f.dryRun {
			probed, err := c.probe(ctx, runner, own)
			if entries[0].Settings = probed.Settings; err != nil {
				return nil, nil, nil, err
			}
		}
		requests, run.Policies = append(requests, own...), append(run.Policies, entries...)
	}
	return run, runner, requests, nil
}

func (f *helpfulnessFlags) plan(suite *tasks.Suite) (plan eval.Plan, survey skill0.Survey, err error) {
	if f.suite.isCases() {
		f.repeats = cmp.Or(f.repeats, score.CaseRepeats)
	}
	f.protocol, f.repeats = tasks.ProtocolAll, cmp.Or(f.repeats, 1)
	plan = eval.Plan{Shard: record.Shard{Count: 1}, Conditions: []eval.Condition{eval.WithSkills, eval.NoSkill}}
	if plan.Tasks, err = suite.Plan(f.protocol, f.repeats); err != nil {
		return plan, survey, err
	}
	all := make([]*tasks.Task, len(plan.Tasks))
	for i, planned := range plan.Tasks {
		all[i] = planned.Task
	}
	if survey, err = skill0.NewSurvey(all, f.only); err != nil {
		return plan, survey, fmt.Errorf("--skill: %w", err)
	}
	if slices.ContainsFunc(all, (*tasks.Task).ChoiceOnly) {
		logf("cases with no check are left out: they pass only by reading their skill")
	}
	if len(survey.Skills()) == 0 {
		err = fmt.Errorf("nothing to run: no task of %s has both a check and a skill of its own", suite.Name)
	}
	return plan, survey, err
}

func printHelpfulness(folder *store.Folder, v view) (incomplete bool, err error) {
	h, err := score.Appraise(folder)
	if err != nil {
		return false, err
	}
	return h.Incomplete(), table.WriteHelpfulness(os.Stdout, h, v.format)
}

// reportHelpfulness is report, of one such run.
func reportHelpfulness(folder *store.Folder, v view, page *pageFlags) error {
	if err := page.writeUnranked(folder); err != nil {
		return err
	}
	incomplete, err := printHelpfulness(folder, v)
	if err == nil && incomplete {
		return exit{statusNotRun, errors.New("some trials have not been run; the command that made their folder resumes it")}
	}
	return err
}
