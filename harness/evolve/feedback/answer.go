package feedback

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"skillslate/harness/evolve"
	"skillslate/results/record"
)

const (
	maxReasons = 32

	answerPurpose = "The text tells an assistant how to answer users. You are shown rules that predict whether an answer leaves a user's request unresolved, " +
		"and reasons why some answers did. Edit the text so that the assistant avoids those faults. Write instructions for answering, not for predicting."

	// Unverified marks all that [ProposeAnswer] makes.
	Unverified = "proposal, not verified offline"
)

// reasons returns the latest rationales of training records that were rightly called unresolved.
func (e evaluator) reasons(training []evolve.Outcome) (reasons []string) {
	for _, o := range slices.Backward(training) {
		if o.Score == 1 && e.records[o.Item].Label == Unresolved && !blank(o.Trace) && !slices.Contains(reasons, o.Trace) {
			if reasons = append(reasons, o.Trace); len(reasons) == maxReasons {
				break
			}
		}
	}
	return reasons
}

// ProposeAnswer turns an evolved predictor and its reasons into edits of the skill that answers. Nothing can score them:
// nobody has seen how users take the new answers.
func ProposeAnswer(ctx context.Context, s *evolve.Session, answer, predictor Skill, reasons []string) (*evolve.Result, error) {
	step := record.EvolutionStep{Step: 1, MaxEdits: evolve.MostEdits, Decision: record.Proposed}
	edited, err := s.Propose(ctx, evolve.Brief{Purpose: answerPurpose, Text: answer.Body, Evidence: func(chars int) string {
		var out strings.Builder
		out.WriteString(quoted("The rules that predict", predictor.Body))
		for _, reason := range reasons {
			out.WriteString(quoted("Why an answer left a request unresolved", evolve.Clip(reason, chars)))
		}
		return out.String()
	}}, &step)
	if err != nil {
		return nil, err
	}
	if edited == answer.Body || blank(edited) {
		edited, step.Decision, step.Reason = answer.Body, record.Rejected, cmp.Or(step.Reason, "the edits changed nothing, or left no text")
	}
	result := &evolve.Result{Evolved: record.Evolved{Stop: "there is one step, and no gate", Notes: []string{
		"This is a " + Unverified + ": nobody has seen how users take the new answers. Review it, and try it on live traffic or with evolve body.",
	}}}
	if len(reasons) == 0 {
		result.Notes = append(result.Notes, "The feedback run has no rationales, so the edits come from its skill alone.")
	}
	result.SetFile(answer.File(answer.Body), answer.File(edited))
	step.Reason, step.Diff = cmp.Or(step.Reason, Unverified), result.Diff
	step.Calls, step.Tokens = s.Spent()
	return result, errors.Join(s.Folder.Log(step), result.SaveLike(answer.saved))
}
