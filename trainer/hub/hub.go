// Package hub fetches models from the Hugging Face Hub into the cache that huggingface_hub keeps.
package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"skillslate/trainer/textfile"
)

// Prefix marks a policy as a model on the hub: hf:ORG/NAME[@REVISION].
const Prefix = "hf:"

const (
	modelConfig    = "config.json"
	adapterConfig  = "adapter_config.json"
	tokenizerFile  = "tokenizer.json"
	shardIndex     = "model.safetensors.index.json"
	modelWeights   = "model" + weightsSuffix
	adapterWeights = "adapter_model" + weightsSuffix
	weightsSuffix  = ".safetensors"
	toolsTemplate  = "additional_chat_templates/tool_use.jinja"
)

// smallFiles come before any weights, so a snapshot that has its weights is whole.
var smallFiles = []string{
	modelConfig, adapterConfig, "generation_config.json", tokenizerFile, "tokenizer_config.json",
	"special_tokens_map.json", "chat_template.jinja", toolsTemplate, shardIndex,
}

// Client fetches models. Only Getenv is required.
type Client struct {
	Getenv func(string) string
	// Progress, if set, is told of each download that is about to start, and returns where to copy its bytes;
	// that is closed at the end. A download that resumes is announced again, with the bytes it has.
	Progress func(file string, have, size int64) io.WriteCloser
	// Accept, if set, sees the snapshot once its small files, the shard index among them, are there and before any
	// weights are fetched, so that an unsupported or too large model is refused first.
	Accept func(dir string) error
}

// Fetch returns the snapshot folder of the model or PEFT adapter ORG/NAME[@REVISION], downloading what the cache lacks.
// When the hub cannot say which commit the revision is, a complete cached snapshot stands in.
func (c Client) Fetch(ctx context.Context, name string) (dir string, err error) {
	r, err := c.open(name)
	if err == nil {
		dir, err = r.fetch(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("%s%s: %w", Prefix, name, err)
	}
	return dir, nil
}

func (r *repo) fetch(ctx context.Context) (string, error) {
	cached, complete := r.cached()
	if r.offline {
		if !complete {
			return "", fmt.Errorf("offline and not cached in %s: unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE to download it", r.cache)
		}
		return cached, r.accept(cached)
	}
	commit, err := r.resolve(ctx, complete)
	switch {
	case err == nil:
		return r.snapshot(commit), r.download(ctx, commit)
	case complete && ctx.Err() == nil && !errors.Is(err, errNoRevision):
		return cached, r.accept(cached)
	}
	return "", err
}

func (r *repo) accept(dir string) error {
	if r.Accept == nil {
		return nil
	}
	return r.Accept(dir)
}

// cached returns the snapshot that the revision last named, and whether it has all that a model needs.
func (r *repo) cached() (dir string, complete bool) {
	commit := r.knownCommit()
	if !isCommit(commit) {
		return "", false
	}
	dir = r.snapshot(commit)
	return dir, checkSmallFiles(dir) == nil && gatherWeights(dir, func(file string) error { return need(dir, file) }) == nil
}

// download completes a commit's snapshot. The ref moves last, so an interrupted update leaves the old snapshot in use.
func (r *repo) download(ctx context.Context, commit string) error {
	dir := r.snapshot(commit)
	get := func(file string) error {
		if err := r.get(ctx, commit, file); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		return nil
	}
	for _, file := range smallFiles {
		if err := get(file); err != nil && !errors.Is(err, errNoFile) {
			return err
		}
	}
	if err := checkSmallFiles(dir); err != nil {
		return err
	}
	if err := r.accept(dir); err != nil {
		return err
	}
	if err := gatherWeights(dir, get); err != nil {
		return err
	}
	return r.setRef(commit)
}

func checkSmallFiles(dir string) error {
	if exists(dir, adapterConfig) {
		return nil
	}
	return errors.Join(need(dir, modelConfig), need(dir, tokenizerFile))
}

func need(dir, file string) error {
	if !exists(dir, file) {
		return fmt.Errorf("%s: %w", file, errNoFile)
	}
	return nil
}

// gatherWeights calls get for each file of weights that the snapshot in dir needs.
func gatherWeights(dir string, get func(file string) error) error {
	single := modelWeights
	if exists(dir, adapterConfig) {
		single = adapterWeights
	}
	if err := get(single); !errors.Is(err, errNoFile) {
		return err
	}
	if single == adapterWeights || !exists(dir, shardIndex) {
		return fmt.Errorf("no safetensors weights (%s): choose a repository that has them, or convert this one", single)
	}
	index, err := textfile.Read(os.DirFS(dir), shardIndex)
	if err != nil {
		return err
	}
	shards, err := parseShards(index)
	if err != nil {
		return fmt.Errorf("%s: %w", shardIndex, err)
	}
	for _, shard := range shards {
		if err := get(shard); err != nil {
			return err
		}
	}
	return nil
}

// parseShards lists the files that a shard index names, each once.
func parseShards(data []byte) ([]string, error) {
	var index struct {
		WeightMap map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, err
	}
	shards := slices.Compact(slices.Sorted(maps.Values(index.WeightMap)))
	if len(shards) == 0 {
		return nil, errors.New("weight_map names no shard")
	}
	for _, shard := range shards {
		if !plainName(shard) || !strings.HasSuffix(shard, weightsSuffix) {
			return nil, fmt.Errorf("shard %.80q is not a safetensors file beside the index", shard)
		}
	}
	return shards, nil
}
