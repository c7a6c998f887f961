package service

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Port is where a sandbox finds the office.
const Port = "8080"

// Notes is what an agent is told of the office.
const Notes = "The office's mail, calendar, tickets and CRM have a REST API at http://localhost:" + Port +
	". GET / lists its collections and their fields."

// maxWritten bounds the bytes that an agent can store in one trial.
const maxWritten = 8 << 20

// maxQuery bounds the work of one search.
const maxQuery = 1024

var usage = []string{
	"GET /PATH lists records as {items, total}. ?FIELD=VALUE filters by a field, or by an element of a list; ?q=WORDS searches all text.",
	"GET /PATH/ID reads a record. POST /PATH creates one from a JSON object. PATCH /PATH/ID sets the fields given. DELETE /PATH/ID removes it.",
}

type api struct {
	state   *State
	written int
}

// Handler serves the state, and changes it.
func (s *State) Handler() http.Handler { return &api{state: s} }

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, answer := a.route(r)
	if err, failed := answer.(error); failed {
		answer = map[string]string{"error": err.Error()}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(answer) // records always encode, and the writer is in memory
}

func (a *api) route(r *http.Request) (status int, answer any) {
	path := strings.TrimSuffix(r.URL.Path, "/")
	if path == "" {
		return http.StatusOK, a.describe()
	}
	for i := range a.state.Tables {
		t := &a.state.Tables[i]
		id, isRecord := strings.CutPrefix(path, t.Path+"/")
		switch {
		case !isRecord && path != t.Path:
			continue
		case t.ReadOnly && r.Method != http.MethodGet:
			return http.StatusMethodNotAllowed, fmt.Errorf("%s is read-only", t.Path)
		case isRecord:
			return a.onRecord(r, t, id)
		case r.Method == http.MethodGet:
			return t.list(r.URL.Query())
		case r.Method == http.MethodPost:
			return a.withFields(r, t, func(fields Record) (int, any) { return http.StatusCreated, t.add(fields) })
		}
		return http.StatusMethodNotAllowed, fmt.Errorf("%s takes GET and POST", t.Path)
	}
	return http.StatusNotFound, fmt.Errorf("no collection at %s; GET / lists them", path)
}

func (a *api) onRecord(r *http.Request, t *table, id string) (status int, answer any) {
	i := t.find(id)
	switch {
	case i < 0:
		return http.StatusNotFound, fmt.Errorf("no record %s in %s", id, t.Path)
	case r.Method == http.MethodGet:
		return http.StatusOK, t.Records[i]
	case r.Method == http.MethodPatch:
		return a.withFields(r, t, func(fields Record) (int, any) {
			a.state.Patch(t.Collection, id, fields)
			return http.StatusOK, t.Records[i]
		})
	case r.Method == http.MethodDelete:
		a.state.Delete(t.Collection, id)
		return http.StatusOK, map[string]string{"deleted": id}
	}
	return http.StatusMethodNotAllowed, fmt.Errorf("a record of %s takes GET, PATCH and DELETE", t.Path)
}

func (a *api) describe() any {
	var collections []any
	for _, t := range a.state.Tables {
		fields := map[string]string{"id": "text"}
		for field, blank := range t.Blank {
			fields[field] = kindOf(blank)
		}
		collections = append(collections, map[string]any{"path": t.Path, "about": t.About, "fields": fields})
	}
	return map[string]any{"usage": usage, "collections": collections}
}

func kindOf(value any) string {
	switch value.(type) {
	case string:
		return "text"
	case float64:
		return "number"
	case bool:
		return "true or false"
	case []string:
		return "list of texts"
	}
	return "something else"
}

func (t *table) noField(field string) error {
	return fmt.Errorf("%s has no field %q; it has %s", t.Path, field, strings.Join(slices.Sorted(maps.Keys(t.Blank)), ", "))
}

// withFields calls apply with the request's body, if that holds only the collection's fields, each of its kind.
func (a *api) withFields(r *http.Request, t *table, apply func(Record) (int, any)) (status int, answer any) {
	var fields Record
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &fields)
	}
	if err != nil {
		return http.StatusBadRequest, fmt.Errorf("the body must be a JSON object: %w", err)
	}
	if a.written += len(body) + 256; a.written > maxWritten {
		return http.StatusInsufficientStorage, fmt.Errorf("over the quota of %d MiB", maxWritten>>20)
	}
	delete(fields, "id") // so that a record can be sent back whole
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		blank, known := t.Blank[field]
		if !known {
			return http.StatusUnprocessableEntity, t.noField(field)
		}
		if fields[field] = asTexts(fields[field]); kindOf(fields[field]) != kindOf(blank) {
			return http.StatusUnprocessableEntity, fmt.Errorf("%q must be %s", field, kindOf(blank))
		}
	}
	return apply(fields)
}

// asTexts turns a JSON array of strings into a list, and leaves all else as it is.
func asTexts(value any) any {
	items, ok := value.([]any)
	texts := make([]string, len(items))
	for i := 0; ok && i < len(items); i++ {
		texts[i], ok = items[i].(string)
	}
	if !ok {
		return value
	}
	return texts
}

func (t *table) list(query url.Values) (status int, answer any) {
	if len(query.Encode()) > maxQuery {
		return http.StatusRequestURITooLong, fmt.Errorf("a query has at most %d bytes", maxQuery)
	}
	items := slices.Clone(t.Records)
	for _, field := range slices.Sorted(maps.Keys(query)) {
		if _, known := t.Blank[field]; !known && field != "q" && field != "id" {
			return http.StatusBadRequest, t.noField(field)
		}
		for _, value := range query[field] {
			items = slices.DeleteFunc(items, func(r Record) bool { return !r.has(field, value) })
		}
	}
	return http.StatusOK, map[string]any{"items": append([]Record{}, items...), "total": len(items)}
}

func (r Record) has(field, wanted string) bool {
	if field == "q" {
		return Mentions(strings.Fields(wanted)).within(fmt.Sprint(slices.Collect(maps.Values(r))))
	}
	switch value := r[field].(type) {
	case []string:
		return slices.Contains(value, wanted)
	case float64:
		number, err := strconv.ParseFloat(wanted, 64)
		return err == nil && number == value
	default:
		return fmt.Sprint(value) == wanted
	}
}
