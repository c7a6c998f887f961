package feedback

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillslate/harness/evolve"
	"skillslate/results/record"
	"skillslate/results/stats"
)

// A marking gives a predictor's outcome on any record of validation or test.
type marking func(*Record) evolve.Outcome

func (m marking) all(records []*Record) []evolve.Outcome {
	outcomes := make([]evolve.Outcome, len(records))
	for i, r := range records {
		outcomes[i] = m(r)
	}
	return outcomes
}

func markBaseline(predict func(*Record) Label) marking {
	return func(r *Record) evolve.Outcome { return r.outcome(verdict{Label: predict(r)}, 0) }
}

func markSkill(scored evolve.Scored) marking {
	outcomes := map[string]evolve.Outcome{}
	for _, o := range slices.Concat(scored.Validation, scored.Test) {
		outcomes[o.Item] = o
	}
	return func(r *Record) evolve.Outcome { return outcomes[r.ID] }
}

// report adds the table of predictors to a result, and restates its test on the balanced part.
func (s *Split) report(result *evolve.Result, seed uint64) {
	fixed, evolved, test := markSkill(result.Initial), markSkill(result.Improved), s.Balanced[evolve.Test]
	names := []string{"majority", "bag of words", "fixed prompt", "evolved skill"}
	predictors := []marking{markBaseline(fitMajority(s.All[evolve.Train])), markBaseline(fitBagOfWords(s.Balanced[evolve.Train])), fixed, evolved}
	result.Feedback = &record.Feedback{Census: s.Census}
	for _, part := range []struct {
		name    string
		records []*Record
	}{{"validation", s.Balanced[evolve.Validation]}, {"test", test}, {"unbalanced test", s.All[evolve.Test]}} {
		for i, mark := range predictors {
			row := tally(part.records, mark)
			row.Predictor, row.Part = names[i], part.name
			result.Feedback.Rows = append(result.Feedback.Rows, row)
		}
	}
	if slices.ContainsFunc(result.Feedback.Rows, func(p record.Predictions) bool { return p.Unparsable > 0 }) {
		result.Notes = append(result.Notes, "An unparsable reply counts as wrong. A model that thinks first may need a higher --max-tokens.")
	}
	result.Test = evolve.Compare(items(test), fixed.all(test), evolved.all(test))
	gain := [2]float64(stats.Bootstrap(changes(test, fixed, evolved), seed))
	result.Gain = &gain
}

func tally(records []*Record, mark marking) record.Predictions {
	p := record.Predictions{Records: len(records), Conversations: conversations(records)}
	for _, r := range records {
		o := mark(r)
		switch right := o.Score == 1; {
		case r.Label == Resolved && right:
			p.TP++
		case r.Label == Resolved:
			p.FN++
		case right:
			p.TN++
		default:
			p.FP++
		}
		if o.Unparsable {
			p.Unparsable++
		}
	}
	p.Accuracy, p.Interval = float64(p.TP+p.TN)/float64(p.Records), stats.Wilson(p.TP+p.TN, p.Records)
	p.BalancedAccuracy = (float64(p.TP)/float64(p.TP+p.FN) + float64(p.TN)/float64(p.TN+p.FP)) / 2
	return p
}

// changes has a cluster for each conversation, whose turns are not independent.
func changes(records []*Record, before, after marking) (clusters []stats.Cluster) {
	byName := map[string]stats.Cluster{}
	for _, r := range records {
		c := byName[r.Conversation]
		byName[r.Conversation] = stats.Cluster{Sum: c.Sum + after(r).Score - before(r).Score, Trials: c.Trials + 1}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		clusters = append(clusters, byName[name])
	}
	return clusters
}

// fewConversations is where resampling them starts to understate the spread.
const fewConversations = 10

// caveats say what the labels are, and so what the figures are worth.
func (l *Log) caveats(s *Split) (notes []string) {
	if l.RatedSet != "" {
		notes = append(notes, l.RatedSet+"'s labels are outside raters' opinions. They are stand-ins for the users' own reactions.")
	}
	labelled, labellers := 0, map[string]bool{}
	for _, r := range slices.Concat(s.All[:]...) {
		if r.LabelledBy != "" {
			labelled, labellers[r.LabelledBy] = labelled+1, true
		}
	}
	if labelled > 0 {
		notes = append(notes, fmt.Sprintf("%d of the records that were kept are model-labelled, by %s. On those, accuracy is agreement with that model.",
			labelled, strings.Join(slices.Sorted(maps.Keys(labellers)), " and ")))
	}
	if n := conversations(s.Balanced[evolve.Test]); n < fewConversations {
		notes = append(notes, fmt.Sprintf("The test has too few conversations (%d) for its intervals to be trusted.", n))
	}
	return append(notes, "These figures are for predicting reactions to logged answers. They do not show that answers tuned to the skill would satisfy users.")
}
