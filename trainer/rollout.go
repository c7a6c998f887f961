package trainer

import (
	"slices"
	"sort"
	"strings"

	"skillslate/results/record"
	"skillslate/trainer/credit"
)

// A rollout is a trial with its generated tokens counted through all its replies, as package credit takes them.
type rollout struct {
	credit.Rollout
	trial   *record.Trial
	turns   []*record.Message
	replies []record.Sampled
	starts  []int // of each reply
}

func newRollout(trial *record.Trial) rollout {
	r, generated := rollout{trial: trial, Rollout: credit.Rollout{Reward: trial.Reward}}, 0
	for i, message := range trial.Messages {
		if message.Sampled != nil {
			r.turns, r.replies, r.starts = append(r.turns, &trial.Messages[i]), append(r.replies, *message.Sampled), append(r.starts, generated)
			generated += len(message.Sampled.Ends)
		}
	}
	r.LossMask = slices.Repeat([]int{1}, generated)
	for _, read := range trial.Reads {
		r.addRead(read)
	}
	r.NothingFits, r.Decision = new(trial.NothingFits()), new(r.decision())
	return r
}

// Spans finds the tokens of a trial's reads and of its decision, counted through those that it generated.
func Spans(trial *record.Trial) credit.Rollout { return newRollout(trial).Rollout }

// tokens finds those of some bytes of a turn's content. A token that is partly in a span is in it.
func (r *rollout) tokens(turn, offset, length int) credit.Span {
	reply := r.replies[turn]
	from := reply.ContentAt + offset
	first, last := sort.SearchInts(reply.Ends, from+1), sort.SearchInts(reply.Ends, from+length)
	return credit.Span{r.starts[turn] + first, r.starts[turn] + last + 1}
}

func (r *rollout) addRead(read record.Read) {
	message := r.turns[read.Turn-1]
	offset, length := int(message.Calls[read.Call].Span.Offset), int(message.Calls[read.Call].Span.Length)
	spans := credit.Read{Category: read.Category, Call: r.tokens(read.Turn-1, offset, length)}
	if at := findName(message.Content[offset:offset+length], read.Skill); at >= 0 {
		identity := r.tokens(read.Turn-1, offset+at, len(read.Skill))
		// A token can be credited for one choice only.
		if !slices.ContainsFunc(r.Reads, func(other credit.Read) bool {
			return other.Identity[0] < identity[1] && identity[0] < other.Identity[1]
		}) {
			spans.Identity = identity
		}
	}
	r.Reads = append(r.Reads, spans)
}

// findName returns where a call spells a skill's name as a whole, and not within a longer one, or -1.
// A folder in a path is taken before any other mention, since the skill could be named like a tool or a command.
func findName(call, name string) int {
	if at := strings.LastIndex(call, "/"+name+"/"); at >= 0 {
		return at + 1
	}
	inName := func(at int) bool {
		return at >= 0 && at < len(call) && strings.IndexByte("-_0123456789abcdefghijklmnopqrstuvwxyz", strings.ToLower(call[at : at+1])[0]) >= 0
	}
	for end := len(call); ; {
		at := strings.LastIndex(call[:end], name)
		if at < 0 || !inName(at-1) && !inName(at+len(name)) {
			return at
		}
		end = at + len(name) - 1
	}
}

// note writes a rollout's place in the run into its trial.
func (r rollout) note(step, group int) {
	r.trial.Rollout = &record.Rollout{Step: step, Group: group, Generated: len(r.LossMask)}
	for _, reply := range r.replies {
		r.trial.Rollout.Length = max(r.trial.Rollout.Length, len(reply.Tokens))
	}
}

// noteCredit adds what the audit and the transcript need of its credit.
func (r rollout) noteCredit(l Loss, c credit.Credit) {
	noted, total, onNames, named := r.trial.Rollout, 0.0, 0.0, false
	noted.Trained, noted.Advantage = true, c.TaskAdvantage
	for turn, reply := range r.replies {
		stretches, start := &r.turns[turn].Credit, 0
		for i, end := range reply.Ends {
			channel, weight, advantage := l.weigh(c, r.starts[turn]+i)
			last := len(*stretches) - 1
			if last < 0 || (*stretches)[last].Channel != channel || (*stretches)[last].Weight != weight || (*stretches)[last].Advantage != advantage {
				*stretches, last = append(*stretches, record.Stretch{Channel: channel, Weight: weight, Advantage: advantage}), last+1
			}
			s := &(*stretches)[last]
			s.Text, s.Tokens = reply.Text[start-len(s.Text):end], s.Tokens+1
			start, total = end, total+weight
		}
	}
	for _, read := range r.Reads {
		for token := read.Identity[0]; token < read.Identity[1]; token++ {
			_, weight, advantage := l.weigh(c, token)
			if onNames, named = onNames+weight, true; token == read.Identity[0] && read.Category == record.Oracle {
				noted.OracleAdvantages = append(noted.OracleAdvantages, advantage)
			}
		}
	}
	if named && total > 0 {
		noted.IdentityShare = new(onNames / total)
	}
}
