package feedback

import (
	"context"
	"fmt"

	"skillslate/harness/evolve"
)

const purpose = "The text tells a model how to predict whether an assistant's answer leaves the user's request resolved or unresolved. " +
	"That model sees the history, the request and the answer, and never the user's next message. " +
	"You are shown some of its wrong predictions. Edit the text so that it predicts better. Wrongly predicting resolved is the worse mistake."

// An evaluator scores a skill by its predictions of records' labels.
type evaluator struct {
	predictor Predictor
	records   map[string]*Record
}

func (e evaluator) Evaluate(ctx context.Context, job evolve.Job, done func(evolve.Outcome) error) error {
	records := make([]*Record, len(job.Items))
	for i, item := range job.Items {
		records[i] = e.records[item.ID]
	}
	return e.predictor.predict(ctx, job.Text, records, done)
}

func (e evaluator) Explain(failure evolve.Outcome, chars int) string {
	r := e.records[failure.Item]
	text := r.renderWithNext(chars)
	if failure.Trace != "" {
		text += quoted("The model's rationale", evolve.Clip(failure.Trace, chars/2))
	}
	predicted := map[Label]Label{Resolved: Unresolved, Unresolved: Resolved}[r.Label]
	if failure.Unparsable {
		predicted = "nothing that could be read"
	}
	return text + fmt.Sprintf("The model predicted %s. The true label is %s.", predicted, r.Label)
}

// problem has the whole of the test part, since the report shows it both balanced and not. It is yet to get its evaluator.
func (s *Split) problem(skill Skill) evolve.Problem {
	return evolve.Problem{
		Purpose: purpose, Initial: skill.Body, File: skill.File,
		Train: items(s.Balanced[evolve.Train]), Validation: items(s.Balanced[evolve.Validation]), Test: items(s.All[evolve.Test]),
	}
}

// Plan returns the most calls that a run would make.
func (s *Split) Plan(skill Skill, options evolve.Options) (evolve.Plan, error) {
	return options.Plan(s.problem(skill), 0)
}

// Evolve improves a skill on a split of the log, and reports it beside the baselines.
func (l *Log) Evolve(ctx context.Context, session *evolve.Session, split *Split, skill Skill, predictor Predictor) (*evolve.Result, error) {
	e, problem := evaluator{predictor, make(map[string]*Record, len(l.Records))}, split.problem(skill)
	for _, r := range l.Records {
		e.records[r.ID] = r
	}
	problem.Evaluator = e
	result, err := session.Optimise(ctx, problem)
	if err != nil {
		return nil, err
	}
	split.report(result, session.Seed)
	result.Feedback.Reasons = e.reasons(result.Training)
	result.Notes = append(result.Notes, l.caveats(split)...)
	return result, result.SaveLike(skill.saved)
}
