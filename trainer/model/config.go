package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"skillslate/kernels"
)

// A Config is what matters here of a config.json.
type Config struct {
	Architecture  string  `json:"model_type"`
	Vocabulary    int     `json:"vocab_size"`
	Width         int     `json:"hidden_size"`
	InnerWidth    int     `json:"intermediate_size"`
	Layers        int     `json:"num_hidden_layers"`
	QueryHeads    int     `json:"num_attention_heads"`
	KeyHeads      int     `json:"num_key_value_heads"`
	HeadSize      int     `json:"head_dim"`
	Context       int     `json:"max_position_embeddings"`
	Epsilon       float32 `json:"rms_norm_eps"`
	Tied          bool    `json:"tie_word_embeddings"`
	AttentionBias bool    `json:"attention_bias"`
	MLPBias       bool    `json:"mlp_bias"`
	Rope          Rope    `json:"rope_parameters"`
	// Suite is the only suite whose wording the model knows, if it was trained from scratch on one.
	Suite string `json:"skillslate_suite,omitempty"`
}

// defaults are those of transformers, for each architecture that is supported.
var defaults = map[string]Config{
	"llama": {Context: 2048, Epsilon: 1e-6},
	"qwen2": {Context: 32768, Epsilon: 1e-6, KeyHeads: 32},
	"qwen3": {Context: 32768, Epsilon: 1e-6, KeyHeads: 32, HeadSize: 128},
}

// Limits of a configuration, far above any published model's.
const (
	maxLayers    = 1 << 10
	maxHeads     = 1 << 10
	maxDimension = 1 << 24
)

func parseConfig(data []byte) (Config, error) {
	var given struct {
		Architecture string   `json:"model_type"`
		Activation   string   `json:"hidden_act"`
		Quantised    any      `json:"quantization_config"`
		Sliding      bool     `json:"use_sliding_window"`
		LayerTypes   []string `json:"layer_types"`
		RopeTheta    float64  `json:"rope_theta"`
		RopeScaling  *Rope    `json:"rope_scaling"`
		RopeShare    float64  `json:"partial_rotary_factor"`
	}
	if err := json.Unmarshal(data, &given); err != nil {
		return Config{}, err
	}
	c, supported := defaults[given.Architecture]
	switch {
	case !supported:
		return c, fmt.Errorf("the architecture %q is not supported; llama, qwen2 and qwen3 are", given.Architecture)
	case cmp.Or(given.Activation, "silu") != "silu":
		return c, fmt.Errorf("the activation %q is not supported; silu is", given.Activation)
	case given.Quantised != nil:
		return c, errors.New("quantised weights are not supported; use the model that they were made from")
	case given.Sliding || slices.ContainsFunc(given.LayerTypes, func(kind string) bool { return kind != "full_attention" }):
		return c, errors.New("sliding-window attention is not supported")
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, err
	}
	if given.RopeScaling != nil {
		c.Rope = *given.RopeScaling
	}
	c.Rope.Theta, c.Rope.Share = cmp.Or(c.Rope.Theta, given.RopeTheta, 10_000), cmp.Or(c.Rope.Share, given.RopeShare)
	c.KeyHeads, c.HeadSize = cmp.Or(c.KeyHeads, c.QueryHeads), cmp.Or(c.HeadSize, c.Width/max(c.QueryHeads, 1))
	return c, cmp.Or(c.checkSizes(), c.Rope.check())
}

func (c Config) checkSizes() error {
	for _, size := range []struct {
		name        string
		value, most int
	}{
		{"vocab_size", c.Vocabulary, maxDimension}, {"hidden_size", c.Width, maxDimension}, {"intermediate_size", c.InnerWidth, maxDimension},
		{"num_hidden_layers", c.Layers, maxLayers}, {"num_attention_heads", c.QueryHeads, maxHeads}, {"num_key_value_heads", c.KeyHeads, maxHeads},
		{"head_dim", c.HeadSize, maxHeads}, {"max_position_embeddings", c.Context, maxDimension},
	} {
		if size.value < 1 || size.value > size.most {
			return fmt.Errorf("%s is %d, and must be from 1 to %d", size.name, size.value, size.most)
		}
	}
	if c.QueryHeads%c.KeyHeads != 0 || c.HeadSize%2 != 0 || c.Epsilon <= 0 {
		return errors.New("num_key_value_heads must divide num_attention_heads, head_dim must be even and rms_norm_eps positive")
	}
	return nil
}

func (c Config) heads() kernels.Heads {
	return kernels.Heads{Queries: c.QueryHeads, Keys: c.KeyHeads, Size: c.HeadSize}
}

func (c Config) queryWidth() int { return c.QueryHeads * c.HeadSize }

func (c Config) keyWidth() int { return c.KeyHeads * c.HeadSize }
