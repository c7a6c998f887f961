package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"skillslate/harness/evolve"
	"skillslate/harness/evolve/feedback"
	"skillslate/harness/policy/local"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/results/table"
)

// The ways of predicting.
const byRationale, byLogProbs = "rationale", "logprobs"

type feedbackFlags struct {
	evolveFlags
	models                             modelSource
	data, skill                        string
	policy, labeller, extraBody, style string
	jobs, maxTokens, partSize          int
}

func evolveFeedbackCommand() *cobra.Command {
	f := feedbackFlags{maxTokens: 2048}
	cmd := &cobra.Command{
		Use: "feedback", Short: "Learn from a log which answers leave users unsatisfied", Args: operands(0, 0),
		Example: `  harness evolve feedback --data log.jsonl --dry-run
  harness evolve feedback --data log.jsonl --policy openai:gpt-4.1-mini --optimizer openai:gpt-4.1 --out runs/feedback`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(); err != nil {
				return usageError(cmd, err)
			}
			return f.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.data, "data", "", "the log: a `FILE` of JSON lines, of ConTurE or of USS")
	flags.StringVar(&f.skill, "skill", "", "the `FILE` to start from, which is never changed (default: a short, general skill)")
	flags.StringVar(&f.policy, "policy", "", "the frozen `MODEL` that predicts: "+askedModels)
	flags.StringVar(&f.style, "predict", "", "rationale, or logprobs to weigh the two labels on a local model (default: logprobs where it can)")
	flags.StringVar(&f.labeller, "labeller", "", "the `MODEL` that labels records that have no label, from each user's next message")
	f.register(cmd)
	flags.Var(within(&f.partSize, 2, 1_000_000_000), "part-size", "records that a part is cut down to, before it is balanced (default: all)")
	flags.BoolVar(&f.options.Ties, "accept-ties", false, "also accept an edit that keeps the accuracy and lowers 2*FP + FN")
	flags.Var(within(&f.jobs, 1, maxJobs), "jobs", fmt.Sprintf("requests at once (default: %d, or %d on a local model)", endpointJobs, localJobs))
	flags.Var(within(&f.maxTokens, 1, 10_000_000), "max-tokens", "in a prediction, or in the labeller's reply")
	flags.StringVar(&f.extraBody, "extra-body", "", "a `JSON` object laid over each request to the policy; null takes a field out")
	f.models.register(cmd)
	offer(cmd, "predict", []string{byRationale, byLogProbs})
	return cmd
}

func (f *feedbackFlags) check() error {
	switch {
	case f.data == "":
		return errors.New("name the log with --data")
	case f.policy == "" && !f.dryRun:
		return errors.New("name the model that predicts with --policy")
	case f.style != "" && f.style != byRationale && f.style != byLogProbs:
		return fmt.Errorf("--predict is %s or %s, not %q", byRationale, byLogProbs, f.style)
	}
	return nil
}

// A study is the input of a run, checked. It has no split while it has records to label.
type study struct {
	skill                    feedback.Skill
	log                      *feedback.Log
	fewestLabels, mostLabels int
	split                    *feedback.Split
	plan                     evolve.Plan
}

func (f *feedbackFlags) load() (s study, err error) {
	if s.skill, err = f.loadSkill(f.skill); err != nil {
		return s, err
	}
	if s.log, err = feedback.Load(f.data, f.labeller != ""); err != nil {
		return s, err
	}
	if s.fewestLabels, s.mostLabels = s.log.LabelsNeeded(f.salt, f.partSize); s.mostLabels > 0 {
		return s, feedback.CheckLabels(f.options, s.fewestLabels)
	}
	if s.split, err = s.log.Split(f.salt, f.partSize); err != nil {
		return s, fmt.Errorf("%s: %w", f.data, err)
	}
	s.plan, err = s.split.Plan(s.skill, f.options)
	return s, err
}

func (f *evolveFlags) loadSkill(path string) (feedback.Skill, error) {
	skill, err := feedback.LoadSkill(path)
	if err == nil {
		err = f.options.CheckLength(skill.Body)
	}
	return skill, err
}

func (f *feedbackFlags) run(ctx context.Context) error {
	s, err := f.load()
	if err != nil {
		return err
	} else if f.dryRun {
		return s.forecast().Write(os.Stdout, f.view.format)
	}
	run := &record.Run{Evolution: &record.Evolution{
		Target: "feedback", Settings: map[string]string{"data": s.log.Digest(), "skill": store.Hash(s.skill.File(s.skill.Body))},
	}}
	if f.partSize > 0 {
		run.Evolution.Settings["part-size"] = strconv.Itoa(f.partSize)
	}
	predictor, labeller, err := f.openModels(ctx, run, s.mostLabels > 0)
	if err != nil {
		return err
	}
	folder, err := f.conduct(run, func(session *evolve.Session) (_ *evolve.Result, err error) {
		if s.split == nil {
			if err := labeller.Label(ctx, session, s.log, f.salt, f.partSize); err != nil {
				return nil, fmt.Errorf("the labeller: %w", err)
			}
			if s.split, err = s.log.Split(f.salt, f.partSize); err != nil {
				return nil, err
			}
		}
		return s.log.Evolve(ctx, session, s.split, s.skill, predictor)
	})
	if err != nil {
		return err
	}
	return printEvolution(folder, f.view)
}

func (f *feedbackFlags) reasoner(a *asked) feedback.Reasoner {
	jobs := endpointJobs
	if a.local != nil {
		jobs = localJobs
	}
	return feedback.Reasoner{Model: a.model, MaxTokens: f.maxTokens, Jobs: cmp.Or(f.jobs, jobs)}
}

// openModels opens and probes the policy, the labeller and the optimiser, and enters them in the run.
func (f *feedbackFlags) openModels(ctx context.Context, run *record.Run, labelling bool) (predictor feedback.Predictor, labeller feedback.Labeller, err error) {
	predictor, policyProbe, err := f.predictor(ctx, run)
	if err != nil {
		return nil, labeller, err
	}
	var labellerProbe probing
	if labelling {
		model, err := f.models.open(ctx, "--labeller", f.labeller, "")
		if err != nil {
			return nil, labeller, err
		}
		labeller = feedback.Labeller{Reasoner: f.reasoner(model), Name: model.name}
		labellerProbe = model.probe(ctx, labeller.Probe())
	}
	optimiserErr := f.describe(ctx, run, &f.models, f.policy, f.extraBody)
	entry, err := policyProbe()
	if run.Policies = []record.Policy{entry}; err == nil && labelling {
		entry, err = labellerProbe()
		noteModel(run.Evolution.Settings, "labeller", entry)
	}
	return predictor, labeller, cmp.Or(err, optimiserErr)
}

func (f *feedbackFlags) predictor(ctx context.Context, run *record.Run) (predictor feedback.Predictor, _ probing, err error) {
	policy, err := f.models.open(ctx, "--policy", f.policy, f.extraBody)
	if err != nil {
		return nil, nil, err
	}
	reasoner, settings := f.reasoner(policy), run.Evolution.Settings
	switch {
	case policy.local != nil && f.style != byRationale:
		predictor, settings["predict"] = feedback.Weigher{Chooser: local.Chooser{Policy: policy.local.policy, Model: policy.local.Model}}, byLogProbs
	case f.style == byLogProbs:
		return nil, nil, fmt.Errorf("--predict %s needs a local model, and %s is an endpoint", byLogProbs, policy.name)
	default:
		predictor, settings["predict"] = reasoner, byRationale
	}
	run.Settings.MaxTokens, run.Settings.Prompt = f.maxTokens, predictor.Instruction()
	return predictor, policy.probe(ctx, reasoner.Probe()), nil
}

// forecast is --dry-run.
func (s study) forecast() table.Document {
	calls := table.Grid{Caption: "Calls, at most", Head: []string{"for", "calls"}, Labels: 1}
	document := table.Document{Title: fmt.Sprintf("Dry run on %d records", len(s.log.Records))}
	if s.split == nil {
		calls.Rows = [][]string{{"labels", strconv.Itoa(s.mostLabels)}}
		document.Grids, document.Value = []table.Grid{calls}, map[string]int{"records": len(s.log.Records), "label_calls": s.mostLabels, "fewest_label_calls": s.fewestLabels}
		document.Notes = []string{"The parts, and so the other calls, depend on those labels."}
		if s.fewestLabels < s.mostLabels {
			document.Notes = append(document.Notes, fmt.Sprintf("The samples take %d labels, and one more for each record of theirs that is then dropped.", s.fewestLabels))
		}
		return document
	}
	calls.Rows = [][]string{
		{"validating the initial skill", strconv.Itoa(s.plan.Start)},
		{fmt.Sprintf("each of %d steps", s.plan.Steps), strconv.Itoa(s.plan.EachStep)},
		{"testing both skills", strconv.Itoa(s.plan.End)},
		{"the run", strconv.Itoa(s.plan.Calls)},
	}
	document.Grids, document.Value = append(table.CensusGrids(s.split.Census), calls), struct {
		record.Census
		evolve.Plan
	}{s.split.Census, s.plan}
	document.Notes = []string{"A step's calls are its training records, one proposal and the validation part. An endpoint also gets a few short probes."}
	return document
}
