package credit

import (
	"errors"
	"fmt"
	"slices"

	"skillslate/results/record"
)

// Decides reports whether the method credits the decision to read or not, and so needs tasks that nothing fits.
func (m Method) Decides() bool { return m.decides }

// creditDecisions gives each decision whose advantage is not zero a weight of 1, and moves its tokens out of the task channel.
// Decisions have a mean of their own, apart from the names'. Where a group's all agree, nothing changes.
func creditDecisions(batch []Rollout, members []int, credits []Credit) {
	members = slices.DeleteFunc(slices.Clone(members), func(member int) bool { return *batch[member].Decision == Span{} })
	if len(members) == 0 {
		return
	}
	utilities := make([]float64, len(members))
	for i, member := range members {
		if r := batch[member]; *r.NothingFits == (len(r.Reads) == 0) {
			utilities[i] = 1
		}
	}
	advantages, _ := centre(utilities)
	for i, member := range members {
		credits[member].selects(*batch[member].Decision, advantages[i])
	}
}

// checkDecision is given the tokens that name a skill.
func (r Rollout) checkDecision(named []bool) error {
	switch {
	case r.Decision == nil || r.NothingFits == nil:
		return errors.New("this method needs nothing_fits, true or false, and decision, the range of tokens that commit to reading or not")
	case *r.NothingFits && first(r.Reads, record.Oracle) >= 0:
		return errors.New("nothing_fits is true, and yet an oracle was read")
	case *r.Decision != Span{} && !r.Decision.within(Span{0, len(r.LossMask)}):
		return fmt.Errorf("the decision %v is not a range of the %d tokens", *r.Decision, len(r.LossMask))
	}
	for token := r.Decision[0]; token < r.Decision[1]; token++ {
		if r.LossMask[token] == 0 || named[token] {
			return fmt.Errorf("token %d of the decision was not generated, or is in a read's identity too", token)
		}
	}
	return nil
}
