// Package figures has the rows of bench/results.json, which `make bench` and `make gpu-check` both write.
package figures

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"skillslate/results/table"
)

// A Figure of zero was not measured, or does not apply, and is null in JSON.
type Figure float64

// String rounds to four digits, which is more than repeats from one run to the next.
func (f Figure) String() string {
	switch {
	case f == 0:
		return ""
	case f >= 1000:
		return fmt.Sprintf("%.0f", float64(f))
	}
	return fmt.Sprintf("%.4g", float64(f))
}

// MarshalJSON writes what String does.
func (f Figure) MarshalJSON() ([]byte, error) {
	if f == 0 {
		return []byte("null"), nil
	}
	return []byte(f.String()), nil
}

// A Row holds our figure to a peer's, or to a limit. A higher ratio is better, and the target is the least that it should be.
type Row struct {
	Name   string `json:"name"`
	Ours   Figure `json:"ours"`
	Peer   Figure `json:"peer"`
	Ratio  Figure `json:"ratio"`
	Target Figure `json:"target"`
	Group  string `json:"group"` // the rows that are measured together
}

// Alone is a figure with nothing to hold it to.
func Alone(name string, ours float64) Row { return Row{Name: name, Ours: Figure(ours)} }

// Against compares costs. A target of zero is none.
func Against(name string, ours, peer, target float64) Row {
	return Row{Name: name, Ours: Figure(ours), Peer: Figure(peer), Ratio: Figure(peer / ours), Target: Figure(target)}
}

// RateAgainst compares speeds.
func RateAgainst(name string, ours, peer, target float64) Row {
	r := Against(name, ours, peer, target)
	r.Ratio = Figure(ours / peer)
	return r
}

// Missed is true of a target that was not measured, too.
func (r Row) Missed() bool { return r.Ratio < r.Target }

// Load returns a file's rows, and none if there is no file.
func Load(path string) (rows []Row, _ error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &rows); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, nil
}

// Save puts rows in the place of a file's earlier ones of that group, or else at its end.
func Save(path, group string, rows []Row) error {
	stored, err := Load(path)
	if err != nil {
		return err
	}
	replaced := func(r Row) bool { return r.Group == group }
	at := slices.IndexFunc(stored, replaced)
	if at < 0 {
		at = len(stored)
	}
	stored = slices.Insert(slices.DeleteFunc(stored, replaced), at, rows...)
	for i := range rows {
		stored[at+i].Group = group
	}
	var text bytes.Buffer
	if err := (table.Document{Value: stored}).Write(&text, table.JSON); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}
