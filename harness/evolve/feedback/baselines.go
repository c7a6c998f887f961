package feedback

import (
	"math"
	"regexp"
	"strings"
)

var wordPattern = regexp.MustCompile(`[a-z0-9']+`)

func (t *Turn) words() []string {
	return wordPattern.FindAllString(strings.ToLower(t.Request+" "+t.Answer), -1)
}

// fitBagOfWords returns multinomial naive Bayes, with add-one smoothing and equal priors. It ignores words that it has not seen.
func fitBagOfWords(train []*Record) func(*Record) Label {
	counts, totals, vocabulary := map[Label]map[string]float64{Resolved: {}, Unresolved: {}}, map[Label]float64{}, map[string]bool{}
	for _, r := range train {
		for _, word := range r.words() {
			counts[r.Label][word]++
			totals[r.Label]++
			vocabulary[word] = true
		}
	}
	logProb := func(label Label, word string) float64 {
		return math.Log((counts[label][word] + 1) / (totals[label] + float64(len(vocabulary))))
	}
	return func(r *Record) Label {
		logOdds := 0.0
		for _, word := range r.words() {
			if vocabulary[word] {
				logOdds += logProb(Resolved, word) - logProb(Unresolved, word)
			}
		}
		return verdictOfOdds(logOdds).Label
	}
}

// fitMajority returns the predictor that always gives the commoner label, and unresolved on a tie.
func fitMajority(train []*Record) func(*Record) Label {
	label := verdictOfOdds(float64(count(train, Resolved) - count(train, Unresolved))).Label
	return func(*Record) Label { return label }
}
