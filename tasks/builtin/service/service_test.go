package service

import (
	"net/http/httptest"
	"strings"
	"testing"
)

var notes = Collection{Path: "/notes", Prefix: "N", Blank: Record{"text": "", "tags": []string{}, "size": 0}}

func office() *State {
	s := New(notes, People)
	s.Add(notes, Record{"text": "Call Ada", "tags": []string{"a", "b"}, "size": 2})
	s.Add(notes, Record{"text": "Pay"})
	return s
}

func send(s *State, request string) (int, string) {
	parts := append(strings.SplitN(request, " ", 3), "")
	recorder := httptest.NewRecorder()
	s.Handler().ServeHTTP(recorder, httptest.NewRequest(parts[0], parts[1], strings.NewReader(parts[2])))
	return recorder.Code, recorder.Body.String()
}

func TestAPI(t *testing.T) {
	s := office()
	for _, step := range []struct {
		request string
		status  int
		has     string
	}{
		{"GET /", 200, `"tags":"list of texts"`},
		{"GET /notes?tags=b&size=2.0&q=ada+call", 200, `"total":1`},
		{"GET /notes?text=none", 200, `"items":[]`},
		{"GET /notes?limit=5", 400, "it has size, tags, text"},
		{`POST /notes {"text": "New", "id": "mine"}`, 201, `{"id":"N-1003","size":0,"tags":[],"text":"New"}`},
		{`POST /notes {"tags": "a"}`, 422, "must be list of texts"},
		{`POST /notes {"tags": [1]}`, 422, "must be list of texts"},
		{`POST /notes text=a`, 400, "JSON object"},
		{`PATCH /notes/N-1002 {"colour": "red"}`, 422, "no field"},
		{`PATCH /notes/N-1002 {"size": 3}`, 200, `"size":3,"tags":[],"text":"Pay"`},
		{"DELETE /notes/N-1002", 200, "deleted"},
		{"GET /notes/N-1002", 404, "no record"},
		{"POST /directory/people {}", 405, "read-only"},
		{"GET /nothing", 404, "GET / lists"},
		{"GET /notes?q=" + strings.Repeat("a", maxQuery), 414, "at most 1024 bytes"},
		{`POST /notes {"text": "` + strings.Repeat("a", maxWritten) + `"}`, 507, "quota of 8 MiB"},
	} {
		if status, body := send(s, step.request); status != step.status || !strings.Contains(body, step.has) {
			t.Errorf("%.100s: %d %.500s", step.request, status, body)
		}
	}
}

func TestMismatch(t *testing.T) {
	start := office()
	want := start.Clone()
	want.Add(notes, Record{"text": Mentions{"due"}})
	want.Add(notes, Record{"text": Mentions{"due", "Friday"}})
	const right = `POST /notes {"text": "DUE on Friday"};POST /notes {"text": "due soon"}`
	for requests, reason := range map[string]string{
		right: "",
		right + `;PATCH /notes/N-1001 {"tags": ["b", "a"]};POST /notes {};DELETE /notes/N-1005`: "",
		right + `;PATCH /notes/N-1001 {"size": 1}`:                                              "/notes/N-1001: size is",
		right + `;DELETE /notes/N-1002`:                                                         "/notes/N-1002: was deleted",
		right + `;POST /notes {"text": "due"}`:                                                  "3 new records, want 2",
		right + `;PATCH /notes/N-1004 {"tags": ["extra"]}`:                                      "a new record",
	} {
		got := start.Clone()
		for request := range strings.SplitSeq(requests, ";") {
			send(got, request)
		}
		if found := Mismatch(start, want, got); !strings.Contains(found, reason) || (found == "") != (reason == "") {
			t.Errorf("%s\ngives %q, want %q", requests, found, reason)
		}
	}
}
