package slates

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"skillslate/harness/policy"
	"skillslate/harness/policy/endpoint"
	"skillslate/results/store"
	"skillslate/tasks"
	"skillslate/tasks/search"
	"skillslate/tasks/skill"
)

const (
	embeddingBatch = 32
	// spareMatches are fetched beyond those wanted, to take the places of the task's own skills.
	spareMatches = 32
)

// retrieval ranks the library for a task: by BM25 or embeddings, and then its best by the reranker.
type retrieval struct {
	Options
	vectors map[string]blas32.Vector // of unit length, by text
	scores  *store.Memo[[]float64]
}

// open tries the reranker before it pays for the library's embeddings.
func (r *retrieval) open(ctx context.Context, cache string, pending []*tasks.Task) (err error) {
	if r.Reranker != nil {
		if r.scores, err = store.OpenMemo[[]float64](filepath.Join(cache, "rankings.jsonl")); err != nil {
			return err
		}
		if _, err := r.rerank(ctx, "This is a test.", r.Library.Skills[:1]); err != nil {
			return err
		}
	}
	if r.Embedder == nil {
		return nil
	}
	texts := summaries(r.Library.Skills)
	for _, task := range pending {
		texts = append(texts, r.query(task))
	}
	memo, err := store.OpenMemo[[]byte](filepath.Join(cache, "embeddings.jsonl"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, memo.Close()) }()
	if err := r.embedMissing(ctx, memo, texts); err != nil {
		return fmt.Errorf("the embedder: %w", err)
	}
	return r.loadVectors(memo, texts, cache)
}

func (r *retrieval) close() error {
	if r.scores == nil {
		return nil
	}
	return r.scores.Close()
}

func summaries(skills []*skill.Skill) []string {
	texts := make([]string, len(skills))
	for i, s := range skills {
		texts[i] = s.Summary()
	}
	return texts
}

func (r *retrieval) query(task *tasks.Task) string {
	return r.QueryPrefix + endpoint.Query(task.Prompt)
}

func (r *retrieval) embeddingOf(text string) any { return []string{r.Embedder.Name(), text} }

func (r *retrieval) embedMissing(ctx context.Context, memo *store.Memo[[]byte], texts []string) error {
	missing := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(texts))), func(text string) bool {
		_, known := memo.Get(r.embeddingOf(text))
		return known
	})
	if len(missing) > 0 {
		r.Logf("embedding %d texts with %s", len(missing), r.Embedder.Name())
	}
	return untilError(r.Jobs, slices.Collect(slices.Chunk(missing, embeddingBatch)), func(_ int, batch []string) error {
		vectors, err := r.Embedder.Embed(ctx, batch)
		for i := 0; err == nil && i < len(batch); i++ {
			var packed []byte
			if packed, err = packUnit(vectors[i]); err == nil {
				err = memo.Put(r.embeddingOf(batch[i]), packed)
			}
		}
		return err
	})
}

func asVector(values []float32) blas32.Vector {
	return blas32.Vector{N: len(values), Inc: 1, Data: values}
}

// packUnit scales a vector to length one, so that a product is a cosine, and returns its bytes.
func packUnit(values []float32) ([]byte, error) {
	norm := blas32.Nrm2(asVector(values))
	if norm == 0 || math.IsInf(float64(norm), 0) {
		return nil, policy.Refusef("it gave a vector of length %v; check that it is an embedding model", norm)
	}
	blas32.Scal(1/norm, asVector(values))
	return binary.Append(nil, binary.LittleEndian, values)
}

func (r *retrieval) loadVectors(memo *store.Memo[[]byte], texts []string, cache string) error {
	r.vectors = make(map[string]blas32.Vector, len(texts))
	for _, text := range texts {
		packed, _ := memo.Get(r.embeddingOf(text))
		values := make([]float32, len(packed)/4)
		if _, err := binary.Decode(packed, binary.LittleEndian, values); err != nil {
			return err
		}
		if r.vectors[text] = asVector(values); len(values) != r.vectors[texts[0]].N {
			return policy.Refusef("%s has given vectors of %d numbers and of %d, so two models have had that name; delete %s",
				r.Embedder.Name(), r.vectors[texts[0]].N, len(values), cache)
		}
	}
	return nil
}

// near returns the library's skills that are nearest to a task, best first.
func (r *retrieval) near(ctx context.Context, task *tasks.Task, leftOut func(*skill.Skill) bool) ([]*skill.Skill, error) {
	wanted := tasks.Nearby(r.Library)
	near := slices.DeleteFunc(r.matches(task, wanted+spareMatches), leftOut)
	if near = near[:min(wanted, len(near))]; r.Reranker == nil || len(near) == 0 {
		return near, nil
	}
	return r.rerank(ctx, endpoint.Query(task.Prompt), near)
}

func (r *retrieval) matches(task *tasks.Task, n int) []*skill.Skill {
	if r.Embedder == nil {
		return r.Library.Best(task.Prompt, n)
	}
	query, cosines := r.vectors[r.query(task)], make([]float64, len(r.Library.Skills))
	for i, s := range r.Library.Skills {
		cosines[i] = float64(blas32.Dot(query, r.vectors[s.Summary()]))
	}
	return best(r.Library.Skills, cosines, n)
}

func (r *retrieval) rerank(ctx context.Context, query string, skills []*skill.Skill) ([]*skill.Skill, error) {
	documents := summaries(skills)
	scores, err := r.scores.Do([]any{r.Reranker.Name(), query, documents}, func() ([]float64, error) { return r.Reranker.Rerank(ctx, query, documents) })
	if err != nil {
		return nil, fmt.Errorf("the reranker: %w", err)
	}
	return best(skills, scores, len(skills)), nil
}

func best(skills []*skill.Skill, scores []float64, n int) (top []*skill.Skill) {
	for _, hit := range search.Top(scores, n) {
		top = append(top, skills[hit.Text])
	}
	return top
}
