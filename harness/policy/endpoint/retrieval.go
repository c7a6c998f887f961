package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"unicode/utf8"

	"skillslate/tasks"
)

// A Retriever is an embedding model or a reranker. Texts that are too long for it are cut at the end, and it says so once.
type Retriever struct {
	client *client
	cut    sync.Once
}

// NewRetriever returns a retriever, without calling it.
func NewRetriever(server Server, logf func(format string, args ...any)) *Retriever {
	return &Retriever{client: newClient(server, Options{Logf: logf})}
}

// Name is the model's, without its server.
func (r *Retriever) Name() string { return Prefix + r.client.server.Model }

type embeddings struct {
	Data []struct {
		Index     int
		Embedding []float32
	}
}

// vectors returns them in the order of the texts, or nil unless each text has one.
func (e embeddings) vectors(texts int) [][]float32 {
	vectors := make([][]float32, texts)
	for _, item := range e.Data {
		if item.Index < 0 || item.Index >= texts || vectors[item.Index] != nil || len(item.Embedding) == 0 {
			return nil
		}
		vectors[item.Index] = item.Embedding
	}
	if len(e.Data) != texts {
		return nil
	}
	return vectors
}

// Embed returns a vector for each text.
func (r *Retriever) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := r.embed(ctx, texts)
	if !tooLong(err) {
		return vectors, r.advise(err)
	}
	if len(texts) == 1 {
		if texts = r.shortened(texts); texts == nil {
			return nil, r.advise(err)
		}
		return r.Embed(ctx, texts)
	}
	// In halves, so that no text is cut for the length of another.
	first, err := r.Embed(ctx, texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	second, err := r.Embed(ctx, texts[len(texts)/2:])
	return append(first, second...), err
}

func (r *Retriever) embed(ctx context.Context, texts []string) ([][]float32, error) {
	request := map[string]any{"model": r.client.server.Model, "input": texts}
	answer, _, err := post(ctx, r.client, api{"embeddings", "list of embeddings"}, request,
		func(e embeddings) bool { return e.vectors(len(texts)) != nil })
	return answer.vectors(len(texts)), err
}

// A ranking is under "results" for Cohere, Jina, vLLM and llama.cpp, and a bare list for SGLang.
type ranking []ranked

type ranked struct {
	Index     int
	Relevance *float64 `json:"relevance_score"`
	Score     *float64
}

func (r *ranking) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]ranked)(r))
	}
	return json.Unmarshal(data, &struct{ Results *[]ranked }{(*[]ranked)(r)})
}

// scores returns them in the order of the documents, or nil unless each document has one.
func (r ranking) scores(documents int) []float64 {
	if len(r) != documents {
		return nil
	}
	scores := make([]float64, documents)
	for i, item := range slices.SortedFunc(slices.Values(r), func(a, b ranked) int { return a.Index - b.Index }) {
		score := cmp.Or(item.Relevance, item.Score)
		if item.Index != i || score == nil {
			return nil
		}
		scores[i] = *score
	}
	return scores
}

// Rerank returns how well each document fits the query; higher is better.
func (r *Retriever) Rerank(ctx context.Context, query string, documents []string) ([]float64, error) {
	for texts := append([]string{query}, documents...); ; {
		request := map[string]any{"model": r.client.server.Model, "query": texts[0], "documents": texts[1:], "top_n": len(documents)}
		answer, _, err := post(ctx, r.client, api{"rerank", "ranking"}, request, func(a ranking) bool { return a.scores(len(documents)) != nil })
		if !tooLong(err) {
			return answer.scores(len(documents)), r.advise(err)
		}
		if texts = r.shortened(texts); texts == nil {
			return nil, r.advise(err)
		}
	}
}

// Query is as much of a task's prompt as a router or a retriever is shown.
func Query(prompt string) string { return fmt.Sprintf("%.*s", taskChars, prompt) }

// Route implements [policy.Router] for a reranker: the top score wins, and a tie goes to the earlier.
func (r *Retriever) Route(ctx context.Context, prompt string, candidates []tasks.Entry) (int, error) {
	documents := make([]string, len(candidates))
	for i, entry := range candidates {
		documents[i] = entry.Summary()
	}
	scores, err := r.Rerank(ctx, Query(prompt), documents)
	if err != nil {
		return 0, err
	}
	return slices.Index(scores, slices.Max(scores)), nil
}

func tooLong(err error) bool {
	failed, _ := errors.AsType[*failure](err)
	return failed != nil && (failed.overflow() || failed.status == http.StatusRequestEntityTooLarge)
}

// shortened cuts all texts to three quarters of the longest. It returns nil once too little would be left to go by.
func (r *Retriever) shortened(texts []string) (cut []string) {
	const fewestChars = 64
	longest := 0
	for _, text := range texts {
		longest = max(longest, utf8.RuneCountInString(text))
	}
	if longest <= fewestChars {
		return nil
	}
	r.cut.Do(func() { r.client.logf("some texts are too long for %s, so it gets only their beginnings", r.Name()) })
	for _, text := range texts {
		cut = append(cut, fmt.Sprintf("%.*s", longest*3/4, text))
	}
	return cut
}
