package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"skillslate/harness/evolve"
	"skillslate/harness/evolve/feedback"
	"skillslate/results/record"
	"skillslate/results/store"
)

type answerFlags struct {
	evolveFlags
	models modelSource
	skill  string
}

func evolveAnswerCommand() *cobra.Command {
	var f answerFlags
	cmd := &cobra.Command{
		Use: "answer RUN", Short: "Turn what evolve feedback learnt into edits of the answering skill: a " + feedback.Unverified, Args: operands(1, 1),
		Example: "  harness evolve answer runs/feedback --skill skills/support/SKILL.md --optimizer openai:gpt-4.1 --out runs/answer",
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.skill == "" {
				return usageError(cmd, errors.New("name the skill that answers with --skill"))
			}
			return f.run(cmd.Context(), args[0])
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&f.skill, "skill", "", "the answering skill's `FILE`, which is never changed")
	f.registerProposing(cmd)
	f.models.register(cmd)
	return cmd
}

// loadLessons reads what a run of evolve feedback learnt.
func loadLessons(learnt *store.Folder) (predictor feedback.Skill, reasons []string, err error) {
	result, err := learnt.Evolved()
	if err == nil && (result == nil || result.Feedback == nil) {
		err = fmt.Errorf("%s is not a finished run of evolve feedback", learnt.Dir)
	}
	if err != nil {
		return predictor, nil, err
	}
	predictor, err = feedback.LoadSkill(filepath.Join(learnt.Dir, store.EvolvedFile))
	return predictor, result.Feedback.Reasons, err
}

func (f *answerFlags) run(ctx context.Context, dir string) error {
	answer, err := f.loadSkill(f.skill)
	if err != nil {
		return err
	}
	learnt, err := store.Open(dir)
	if err != nil {
		return err
	}
	predictor, reasons, err := loadLessons(learnt)
	if err != nil {
		return err
	}
	run := &record.Run{Policies: learnt.Run.Policies, Evolution: &record.Evolution{
		Target: "answer", Settings: map[string]string{"skill": store.Hash(answer.File(answer.Body)), "feedback": store.Hash([]any{predictor.Body, reasons})},
	}}
	if err := f.describe(ctx, run, &f.models, "", ""); err != nil {
		return err
	}
	folder, err := f.conduct(run, func(session *evolve.Session) (*evolve.Result, error) {
		return feedback.ProposeAnswer(ctx, session, answer, predictor, reasons)
	})
	if err != nil {
		return err
	}
	return printEvolution(folder, f.view)
}
