// Package spans finds the reads of another trainer's rollout, and their tokens, from its token ids and its slate.
//
// No sandbox is there to report the files opened, so a read is known by the path that a call spells.
package spans

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"skillslate/harness/agent"
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
	"skillslate/trainer"
	"skillslate/trainer/chat"
	"skillslate/trainer/credit"
	"skillslate/trainer/tokenizer"
)

// maxPadding is more than any model's vocabulary has beyond its tokenizer's.
const maxPadding = 1024

// A Finder knows one model's tokens.
type Finder struct {
	tokenizer *tokenizer.Tokenizer
	ends      []int32
}

// NewFinder reads the tokenizer in a model's folder.
func NewFinder(dir fs.FS) (f Finder, err error) {
	if f.tokenizer, err = tokenizer.Load(dir); err == nil {
		f.ends, err = chat.EndTokens(dir, f.tokenizer)
	}
	return f, err
}

// Find is a [credit.Finder].
func (f Finder) Find(line []byte, r *credit.Rollout) error {
	var written struct {
		TokenIDs []int32 `json:"token_ids"`
		Slate    []offer `json:"slate"`
	}
	if err := json.Unmarshal(line, &written); err != nil {
		return err
	}
	if err := f.check(written.TokenIDs, r.LossMask); err != nil {
		return err
	}
	slate, err := index(written.Slate)
	if err != nil {
		return err
	}
	trial, turns := record.Trial{}, split(written.TokenIDs, r.LossMask)
	for _, o := range written.Slate {
		trial.Slate = append(trial.Slate, o.Offer)
	}
	for i, t := range turns[:len(turns)-1] {
		message := f.message(t)
		if trial.Messages, trial.Turns = append(trial.Messages, message), i+1; message.CutOff {
			trial.CutOff++
		}
		if err := slate.noteReads(&trial, message.Calls, f.spell(turns[i+1].given).Text); err != nil {
			return err
		}
	}
	place(trainer.Spans(&trial), r)
	return nil
}

func (f Finder) check(ids []int32, mask []int) error {
	if len(ids) != len(mask) || len(ids) == 0 {
		return fmt.Errorf("token_ids has %d ids and loss_mask %d numbers; each needs one for every token", len(ids), len(mask))
	}
	if at := slices.IndexFunc(ids, func(id int32) bool { return id < 0 || int(id) >= f.tokenizer.Size()+maxPadding }); at >= 0 {
		return fmt.Errorf("token %d has the id %d, and the tokenizer has %d; is it the model's?", at, ids[at], f.tokenizer.Size())
	}
	return nil
}

// A turn is the tokens that the model was given, and those that it then generated.
type turn struct{ given, reply []int32 }

// split always ends with a turn that has no reply.
func split(ids []int32, mask []int) (turns []turn) {
	at := 0
	take := func(generated bool) []int32 {
		from := at
		for at < len(mask) && (mask[at] == 1) == generated {
			at++
		}
		return ids[from:at]
	}
	for len(turns) == 0 || len(turns[len(turns)-1].reply) > 0 {
		turns = append(turns, turn{take(false), take(true)})
	}
	return turns
}

func (f Finder) spell(ids []int32) *record.Sampled {
	var text strings.Builder
	ends := make([]int, len(ids))
	for i, id := range ids {
		text.WriteString(f.tokenizer.Text(id))
		ends[i] = text.Len()
	}
	return &record.Sampled{Text: text.String(), Ends: ends}
}

// message reads a reply as an episode would: a call within its reasoning is none.
func (f Finder) message(t turn) record.Message {
	sampled, last := f.spell(t.reply), t.reply[len(t.reply)-1]
	message, said := record.Message{Sampled: sampled, CutOff: !slices.Contains(f.ends, last)}, sampled.Text
	if !message.CutOff {
		said = strings.TrimSuffix(said, f.tokenizer.Text(last))
	}
	thinking := strings.HasSuffix(strings.TrimSpace(f.spell(t.given).Text), wire.ThinkOpen)
	if len(t.given) == 0 { // the prompt is not there to say
		thinking = strings.Contains(said, wire.ThinkClose)
	}
	_, sampled.ContentAt = wire.Thoughts(said, thinking)
	message.Content = said[sampled.ContentAt:]
	message.Calls = agent.ParseCalls(message.Content)
	return message
}

// place gives a rollout the spans that were found, which count only its generated tokens.
func place(found credit.Rollout, r *credit.Rollout) {
	var positions []int
	for position, generated := range r.LossMask {
		if generated == 1 {
			positions = append(positions, position)
		}
	}
	moved := func(s credit.Span) credit.Span {
		if s == (credit.Span{}) {
			return s
		}
		return credit.Span{positions[s[0]], positions[s[1]-1] + 1}
	}
	for _, read := range found.Reads {
		r.Reads = append(r.Reads, credit.Read{Category: read.Category, Call: moved(read.Call), Identity: moved(read.Identity)})
	}
	r.NothingFits, r.Decision = found.NothingFits, new(moved(*found.Decision))
}
