package trainer

import (
	"regexp"
	"strings"

	"skillslate/trainer/credit"
)

var (
	// callOpening runs through the first word of a call's first argument, in either syntax. By then it is plain whether a skill is being read.
	callOpening = regexp.MustCompile(`(?s)^.*?(?:"arguments"\s*:.*?:|<parameter=\w+>)\W*\w+`)
	firstWord   = regexp.MustCompile(`^\s*\S+`)
)

// decision finds the tokens that commit a rollout to reading or to not reading. It is empty if a limit left no choice,
// or if one token both opens a call and names a skill.
func (r *rollout) decision() (span credit.Span) {
	switch {
	case len(r.turns) == 0 || r.trial.Choice().Unmade:
		return span
	case len(r.Reads) == 0:
		span = r.opening(0, 0)
	case r.Reads[0].Identity == span:
		span = r.opening(r.trial.Reads[0].Turn-1, r.trial.Reads[0].Call)
	default:
		span = r.Reads[0].Call
	}
	for _, read := range r.Reads {
		if read.Identity[1] > span[0] {
			span[1] = min(span[1], read.Identity[0])
		}
	}
	if span[1] <= span[0] {
		return credit.Span{}
	}
	return span
}

// opening returns the first tokens of a call, or of the turn's reply if that has no call.
func (r *rollout) opening(turn, call int) credit.Span {
	message := r.turns[turn]
	if len(message.Calls) == 0 {
		if strings.TrimSpace(message.Content) == "" { // all that it says is its end token
			end := r.starts[turn] + len(r.replies[turn].Ends)
			return credit.Span{end - 1, end}
		}
		return r.tokens(turn, 0, len(firstWord.FindString(message.Content)))
	}
	offset, length := int(message.Calls[call].Span.Offset), int(message.Calls[call].Span.Length)
	if head := callOpening.FindString(message.Content[offset : offset+length]); head != "" {
		length = len(head)
	}
	return r.tokens(turn, offset, length)
}
