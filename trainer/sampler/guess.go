package sampler

import "slices"

// A small model can repeat itself until its limit, a token at a time, long after the rest of its batch has ended. So a step
// also takes the tokens that would come next in such a loop. Each position has its own luck, so that changes no result.

const (
	longestLoop = 16
	loopProof   = 12 // tokens that must have repeated
)

// mayGuess is false where a wrong guess could not be taken back, as from a recurrent state, and on a GPU,
// which replays a step of one token each as a graph, and rounds a longer run otherwise.
func (s *Sampler) mayGuess() bool { return s.states == nil && !s.model.Device.Traits().Dedicated }

// A drawing asks for the token that follows one at some position, which may be a guess.
type drawing struct {
	sequence *sequence
	at       int
	token    int32
	luck     float64
}

// counts reports whether the sequence has come to end in the drawing's token.
func (d drawing) counts() bool {
	tokens := d.sequence.result.Tokens
	return len(tokens) == d.at+1 && tokens[d.at] == d.token
}

// luck returns that of the next token, or of one so many after it.
func (s *sequence) luck(ahead int) float64 {
	for len(s.lucks) <= ahead {
		s.lucks = append(s.lucks, s.random.Float64())
	}
	return s.lucks[ahead]
}

// guess continues a reply that is in a loop, by at most so many tokens. They never start or fill a page, so none is published.
func (s *sequence) guess(most int) (guesses []int32) {
	reply := s.result.Tokens[len(s.Prompt):]
	most = min(most, s.MaxTokens-len(reply)-1, pageRows-2-(len(s.result.Tokens)-1)%pageRows)
	for period := 1; period <= min(longestLoop, len(reply)-loopProof); period++ {
		if end := len(reply); slices.Equal(reply[end-loopProof:], reply[end-loopProof-period:end-period]) {
			for i := range most {
				guesses = append(guesses, reply[end-period+i%period])
			}
			break
		}
	}
	return guesses
}
