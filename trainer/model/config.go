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
	Hybrid
	// Suite is the only suite whose wording the model knows, if it was trained from scratch on one.
	Suite string `json:"skillslate_suite,omitempty"`
}

// defaults are those of transformers, for each architecture that is supported.
var defaults = map[string]Config{
	"llama": {Context: 2048, Epsilon: 1e-6},
	"qwen2": {Context: 32768, Epsilon: 1e-6, KeyHeads: 32},
	"qwen3": {Context: 32768, Epsilon: 1e-6, KeyHeads: 32, HeadSize: 128},
	hybrid: {
		Context: 32768, Epsilon: 1e-6, KeyHeads: 4, HeadSize: 256,
		Hybrid: Hybrid{Interval: 4, DeltaKeyHeads: 16, DeltaValueHeads: 32, DeltaKeySize: 128, DeltaValueSize: 128, Taps: 4},
	},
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
	data, err := decoderConfig(data)
	if err = cmp.Or(err, json.Unmarshal(data, &given)); err != nil {
		return Config{}, err
	}
	c, supported := defaults[given.Architecture]
	known := func(kind string) bool {
		return kind == fullAttention || kind == linearAttention && given.Architecture == hybrid
	}
	switch {
	case !supported:
		return c, fmt.Errorf("the architecture %q is not supported; llama, qwen2, qwen3 and qwen3_5 are", given.Architecture)
	case cmp.Or(given.Activation, "silu") != "silu":
		return c, fmt.Errorf("the activation %q is not supported; silu is", given.Activation)
	case given.Quantised != nil:
		return c, errors.New("quantised weights are not supported; use the model that they were made from")
	case given.Sliding || slices.ContainsFunc(given.LayerTypes, func(kind string) bool { return !known(kind) }):
		return c, errors.New("sliding-window attention is not supported")
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, err
	}
	if given.RopeScaling != nil {
		c.Rope = *given.RopeScaling
	}
	c.Rope.Theta, c.Rope.Share = cmp.Or(c.Rope.Theta, given.RopeTheta, 10_000), cmp.Or(c.Rope.Share, given.RopeShare)
	if c.isHybrid() {
		c.Rope.Share = cmp.Or(c.Rope.Share, 0.25)
	} else {
		c.Hybrid = Hybrid{}
	}
	c.KeyHeads, c.HeadSize = cmp.Or(c.KeyHeads, c.QueryHeads), cmp.Or(c.HeadSize, c.Width/max(c.QueryHeads, 1))
	return c, cmp.Or(c.checkSizes(), c.checkRope(), c.checkHybrid())
}

func within(name string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d, and must be from %d to %d", name, value, least, most)
	}
	return nil
}

func (c Config) checkSizes() error {
	if err := cmp.Or(
		within("vocab_size", c.Vocabulary, 1, maxDimension), within("hidden_size", c.Width, 1, maxDimension),
		within("intermediate_size", c.InnerWidth, 1, maxDimension), within("num_hidden_layers", c.Layers, 1, maxLayers),
		within("num_attention_heads", c.QueryHeads, 1, maxHeads), within("num_key_value_heads", c.KeyHeads, 1, maxHeads),
		within("head_dim", c.HeadSize, 1, maxHeads), within("max_position_embeddings", c.Context, 1, maxDimension),
	); err != nil {
		return err
	}
	if c.QueryHeads%c.KeyHeads != 0 || c.HeadSize%2 != 0 || c.Epsilon <= 0 {
		return errors.New("num_key_value_heads must divide num_attention_heads, head_dim must be even and rms_norm_eps positive")
	}
	return nil
}

func (c Config) normsHeads() bool { return c.Architecture == "qwen3" || c.isHybrid() }

func (c Config) heads() kernels.Heads {
	return kernels.Heads{Queries: c.QueryHeads, Keys: c.KeyHeads, Size: c.HeadSize}
}

func (c Config) queryWidth() int { return c.QueryHeads * c.HeadSize }

func (c Config) keyWidth() int { return c.KeyHeads * c.HeadSize }
