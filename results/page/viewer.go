package page

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/gzip"

	"skillslate/results/record"
	"skillslate/results/table"
)

// maxViewerBytes keeps the viewer's data well within the longest string that a browser can hold.
const maxViewerBytes = 256 << 20

// A text is a place in the viewer's Texts. Prompts and skills recur in many trials, and are stored and searched once.
type text int32

// A viewer is the data of assets/search.js and assets/viewer.js.
type viewer struct {
	Rows   []string      `json:"rows"`
	Right  int           `json:"right"` // the row that starts beside the first
	Trials []viewedTrial `json:"trials"`
	Texts  []string      `json:"texts"`

	places map[string]text
	size   int
}

type viewedTrial struct {
	Row      int             `json:"row"`
	Name     text            `json:"name"`
	Status   record.Status   `json:"status"`
	Summary  text            `json:"summary"`
	Detail   text            `json:"detail,omitempty"`
	Skills   []viewedSkill   `json:"skills"`
	Messages []viewedMessage `json:"messages"`
}

// A viewedSkill is a read, or with no turn an oracle that was not read.
type viewedSkill struct {
	Name     text            `json:"name"`
	Category record.Category `json:"category"`
	Turn     int             `json:"turn,omitempty"`
}

type viewedMessage struct {
	Role      record.Role `json:"role"`
	Content   text        `json:"content,omitempty"`
	Reasoning text        `json:"reasoning,omitempty"`
	Calls     [][2]text   `json:"calls,omitempty"` // names and arguments
	CutOff    bool        `json:"cutOff,omitempty"`
}

func newViewer() *viewer { return &viewer{Texts: []string{""}, places: map[string]text{"": 0}} }

func (v *viewer) intern(s string) text {
	const reference = 16 // bytes, about
	v.size += reference
	place, known := v.places[s]
	if !known {
		place = text(len(v.Texts))
		v.places[s], v.Texts, v.size = place, append(v.Texts, table.Printable(s)), v.size+len(s)
	}
	return place
}

// readable has a trial's messages as the viewer shows them.
func readable(trial record.Trial) (record.Trial, error) {
	for i := range trial.Messages {
		m := &trial.Messages[i]
		if m.Content = m.Prose(); m.Role == record.Tool {
			m.Content = table.Unfold(m.Content)
		}
		for j, call := range m.Calls {
			m.Calls[j].Arguments = table.Unfold(call.Arguments)
		}
	}
	return trial, nil
}

// add takes a trial that is readable.
func (v *viewer) add(row int, trial record.Trial) error {
	viewed := viewedTrial{
		Row: row, Status: trial.Status, Name: v.intern(fmt.Sprintf("%s/%s/%d", trial.Benchmark, trial.Task, trial.Repeat)),
		Summary: v.intern(summary(trial)), Detail: v.intern(trial.Detail), Skills: []viewedSkill{}, Messages: make([]viewedMessage, 0, len(trial.Messages)),
	}
	read := map[string]bool{}
	for _, r := range trial.Reads {
		viewed.Skills, read[r.Skill] = append(viewed.Skills, viewedSkill{v.intern(r.Skill), r.Category, r.Turn}), true
	}
	for _, offer := range trial.Slate {
		if offer.Category == record.Oracle && !read[offer.Skill] {
			viewed.Skills = append(viewed.Skills, viewedSkill{Name: v.intern(offer.Skill), Category: offer.Category})
		}
	}
	for _, m := range trial.Messages {
		message := viewedMessage{Role: m.Role, Content: v.intern(m.Content), Reasoning: v.intern(m.Reasoning), CutOff: m.CutOff}
		for _, call := range m.Calls {
			message.Calls = append(message.Calls, [2]text{v.intern(call.Name), v.intern(call.Arguments)})
		}
		viewed.Messages = append(viewed.Messages, message)
	}
	if v.Trials = append(v.Trials, viewed); v.size > maxViewerBytes {
		return fmt.Errorf("the transcripts are more than the %d MB that a page can hold; name fewer runs, or use --no-transcripts", maxViewerBytes>>20)
	}
	return nil
}

func summary(trial record.Trial) string {
	summary := fmt.Sprintf("turns: %d", trial.Turns)
	if trial.Reward != nil {
		summary = fmt.Sprintf("reward: %.4g · %s · stop: %s", *trial.Reward, summary, trial.Stop)
	}
	if tokens := trial.Tokens; tokens.Prompt > 0 {
		summary += fmt.Sprintf(" · tokens: %d in, %d out", tokens.Prompt, tokens.Completion)
	}
	return summary
}

// encode gives gzipped JSON in base 64, in which no text can end its element. It is empty if there are no trials.
func (v *viewer) encode(entries []entry) (string, error) {
	if v.Trials == nil {
		return "", nil
	}
	for _, e := range entries {
		v.Rows = append(v.Rows, table.Printable(e.Name))
	}
	v.Right = 1 + max(slices.IndexFunc(entries[1:], func(e entry) bool { return e.Condition == entries[0].Condition }), 0)
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	// Unlike encoding/json, this does not hold the whole text before it writes any.
	err := errors.Join(json.MarshalWrite(zipped, v, jsonv1.OmitEmptyWithLegacySemantics(true), jsontext.AllowInvalidUTF8(true)), zipped.Close())
	return base64.RawURLEncoding.EncodeToString(packed.Bytes()), err
}
