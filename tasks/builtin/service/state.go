// Package service is the office that built-in tasks work in: mail, calendar, tickets and CRM behind one REST API that keeps state.
package service

import (
	"fmt"
	"maps"
	"slices"
)

// A Record has values that are string, float64, bool or []string. An int is taken for a float64.
// A record in a State is never changed, only replaced.
type Record map[string]any

// Text returns a text field.
func (r Record) Text(field string) string { return r[field].(string) }

// Number returns a number field.
func (r Record) Number(field string) float64 { return r[field].(float64) }

// Flag returns a true-or-false field.
func (r Record) Flag(field string) bool { return r[field].(bool) }

// List returns a copy of a list field.
func (r Record) List(field string) []string { return slices.Clone(r[field].([]string)) }

// ID returns the record's id.
func (r Record) ID() string { return r.Text("id") }

// A Collection describes one kind of record.
type Collection struct {
	Path     string // such as "/tickets/issues"
	About    string
	Prefix   string // of ids
	Blank    Record // every field but id, with the value that it has when left out
	ReadOnly bool
}

type table struct {
	Collection
	Records []Record
	LastID  int
}

// A State is the contents of an office. Its methods panic at a field or id that does not exist,
// which is a fault in the family that calls them.
type State struct {
	Tables []table
}

// New returns an office with those collections, all empty.
func New(collections ...Collection) *State {
	s := &State{}
	for _, c := range collections {
		c.Blank = merged(nil, c.Blank)
		s.Tables = append(s.Tables, table{Collection: c, LastID: 1000})
	}
	return s
}

// Clone returns a state that can change without changing s.
func (s *State) Clone() *State {
	clone := &State{slices.Clone(s.Tables)}
	for i := range clone.Tables {
		clone.Tables[i].Records = slices.Clone(clone.Tables[i].Records)
	}
	return clone
}

func (s *State) table(c Collection) *table {
	return &s.Tables[slices.IndexFunc(s.Tables, func(t table) bool { return t.Path == c.Path })]
}

func (t *table) find(id string) int {
	return slices.IndexFunc(t.Records, func(r Record) bool { return r.ID() == id })
}

func merged(base, changes Record) Record {
	out := make(Record, len(base)+1)
	maps.Copy(out, base)
	for field, value := range changes {
		if _, known := base[field]; base != nil && !known {
			panic(fmt.Sprintf("no field %q", field))
		}
		switch v := value.(type) {
		case int:
			value = float64(v)
		case []string:
			value = append([]string{}, v...) // never nil, which JSON would show as null
		}
		out[field] = value
	}
	return out
}

func (t *table) add(fields Record) Record {
	t.LastID++
	record := merged(t.Blank, fields)
	record["id"] = fmt.Sprintf("%s-%d", t.Prefix, t.LastID)
	t.Records = append(t.Records, record)
	return record
}

// Add creates a record and returns it, with its id and its blank fields.
func (s *State) Add(c Collection, fields Record) Record { return s.table(c).add(fields) }

// Patch changes fields of a record.
func (s *State) Patch(c Collection, id string, changes Record) {
	t := s.table(c)
	i := t.find(id)
	t.Records[i] = merged(t.Records[i], changes)
}

// Delete removes a record.
func (s *State) Delete(c Collection, id string) {
	t := s.table(c)
	i := t.find(id)
	t.Records = slices.Delete(t.Records, i, i+1)
}

// Get returns a record.
func (s *State) Get(c Collection, id string) Record {
	t := s.table(c)
	return t.Records[t.find(id)]
}

// All returns a collection's records, oldest first.
func (s *State) All(c Collection) []Record { return slices.Clone(s.table(c).Records) }
