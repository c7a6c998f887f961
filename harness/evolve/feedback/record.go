// Package feedback evolves instructions with which a frozen model predicts, from a turn of a conversation, whether the answer
// resolved the user's request. The records are fixed, so edits can be scored offline. The method is Zhao and Jiang's (arXiv 2607.18973).
package feedback

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"

	"skillslate/harness/evolve"
)

// A Label is how a user took an answer. It is empty in a record that is yet to be labelled.
type Label string

// The labels.
const (
	Resolved   Label = "resolved"
	Unresolved Label = "unresolved"
	Ambiguous  Label = "ambiguous"
)

// A Message is an earlier one of a conversation.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A Turn is all that a predictor may see of a record.
type Turn struct {
	Context string    `json:"context,omitempty"`
	History []Message `json:"history,omitempty"`
	Tools   string    `json:"tools,omitempty"`
	Request string    `json:"request"`
	Answer  string    `json:"answer"`
}

// A Record is an answered turn, and what came of it.
type Record struct {
	ID           string `json:"id"`
	Conversation string `json:"conversation"`
	Group        string `json:"group"` // conversations that stay in one part
	Turn
	Next       string  `json:"next,omitempty"`
	Label      Label   `json:"label"`
	Confidence float64 `json:"confidence"`
	Proactive  bool    `json:"proactive,omitempty"`
	LabelledBy string  `json:"labelled_by,omitempty"` // the model, if one gave the label
}

func (r *Record) item() evolve.Item { return evolve.Item{ID: r.ID, Kind: string(r.Label)} }

func items(records []*Record) []evolve.Item {
	all := make([]evolve.Item, len(records))
	for i, r := range records {
		all[i] = r.item()
	}
	return all
}

// A Log is the records of a file.
type Log struct {
	Records []*Record
	// RatedSet names the public data set, if it is one whose labels are outside raters' opinions.
	RatedSet string

	unasked int // records that were taken out, since no sample needed their labels
}

// Digest is a hash of the records, however their file was saved.
func (l *Log) Digest() string {
	hash := sha256.New()
	_ = writeRecords(hash, l.Records) // a hash takes every write, and records always encode
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func writeRecords(w io.Writer, records []*Record) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, r := range records {
		if err := encoder.Encode(r); err != nil {
			return err
		}
	}
	return nil
}
