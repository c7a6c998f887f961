package endpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

func retrieverAt(t *testing.T, handler http.HandlerFunc) *Retriever {
	listener := httptest.NewServer(handler)
	t.Cleanup(listener.Close)
	server, err := ParseServer("openai:m@"+listener.URL+"/v1/rerank#OPENAI_API_KEY", "", keyed("sk-0123456789"))
	if err != nil {
		t.Fatal(err)
	}
	return NewRetriever(server, t.Logf)
}

func TestOnlyTextsThatAreTooLongAreCut(t *testing.T) {
	r := retrieverAt(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path != "/v1/embeddings" {
			t.Errorf("a bad request to %s", r.URL)
		}
		var data []any
		for i, text := range request.Input {
			if len(text) > 300 {
				http.Error(w, `{"error": {"message": "input (301 tokens) is too large to process"}}`, http.StatusInternalServerError)
				return
			}
			data = append(data, map[string]any{"index": i, "embedding": []int{len(text)}})
		}
		fmt.Fprint(w, record.JSON(map[string]any{"data": data}))
	})
	vectors, err := r.Embed(t.Context(), []string{strings.Repeat("a", 300), strings.Repeat("é", 200), "short"})
	if fmt.Sprint(vectors) != "[[300] [300] [5]]" {
		t.Error(vectors, err)
	}
}

func TestATieGoesToTheEarlierSkill(t *testing.T) {
	r := retrieverAt(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `[{"index": 2, "score": -1}, {"index": 1, "score": -1}, {"index": 0, "score": -3}]`)
	})
	candidates := slices.Repeat([]tasks.Entry{{Skill: skill.New("a", "b", "", nil)}}, 3)
	if chosen, err := r.Route(t.Context(), "task", candidates); chosen != 1 {
		t.Error(chosen, err)
	}
}

func TestARefusalIsAdvisedWithoutTheKey(t *testing.T) {
	r := retrieverAt(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no reranking for "+r.Header.Get("Authorization"), http.StatusNotImplemented)
	})
	_, err := r.Rerank(t.Context(), "task", []string{"a"})
	if !errors.Is(err, policy.ErrRefused) || !strings.Contains(err.Error(), "--reranking") || strings.Contains(err.Error(), "0123456789") {
		t.Error(err)
	}
}

func TestAnAnswerMustCoverEachTextOnce(t *testing.T) {
	const first = `{"index": 0, "embedding": [1], "relevance_score": 1}`
	for _, items := range []string{"", first, first + "," + first, first + `,{"index": 1}`, first + `,{"index": 2, "embedding": [1], "score": 1}`} {
		var vectors embeddings
		var scores ranking
		answer := fmt.Appendf(nil, `{"data": [%s], "results": [%[1]s]}`, items)
		if err := errors.Join(json.Unmarshal(answer, &vectors), json.Unmarshal(answer, &scores)); err != nil || vectors.vectors(2) != nil || scores.scores(2) != nil {
			t.Errorf("%s is taken: %v", items, err)
		}
	}
}
