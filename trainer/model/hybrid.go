package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"skillslate/kernels"
)

// Qwen3.5 is published with an encoder of images, and is here its text decoder alone.
const (
	multimodal, hybrid = "qwen3_5", "qwen3_5_text"

	// How the names of the decoder's tensors start, on its own and beside the encoder.
	plainPrefix, nestedPrefix = "model.", "model.language_model."
)

// nested returns the name that a tensor or a module has beside an encoder of images.
func nested(name string) string { return strings.Replace(name, plainPrefix, nestedPrefix, 1) }

// decoderConfig returns a config.json as it would be for the text decoder alone.
func decoderConfig(data []byte) ([]byte, error) {
	var whole struct {
		Architecture string                     `json:"model_type"`
		Tied         bool                       `json:"tie_word_embeddings"`
		Quantised    json.RawMessage            `json:"quantization_config"`
		Text         map[string]json.RawMessage `json:"text_config"`
	}
	if err := json.Unmarshal(data, &whole); err != nil || whole.Architecture != multimodal {
		return data, err
	}
	if whole.Text == nil {
		return nil, errors.New("it has no text_config")
	}
	whole.Text["model_type"], whole.Text["architectures"] = []byte(`"`+hybrid+`"`), []byte(`["Qwen3_5ForCausalLM"]`)
	if whole.Tied {
		whole.Text["tie_word_embeddings"] = []byte("true")
	}
	if whole.Quantised != nil {
		whole.Text["quantization_config"] = whole.Quantised
	}
	return json.Marshal(whole.Text)
}

// Hybrid is the settings of Qwen3.5's recurrent layers.
type Hybrid struct {
	LayerTypes      []string `json:"layer_types,omitempty"`
	Interval        int      `json:"full_attention_interval,omitempty"` // without LayerTypes, each so manieth layer attends
	DeltaKeyHeads   int      `json:"linear_num_key_heads,omitempty"`
	DeltaValueHeads int      `json:"linear_num_value_heads,omitempty"`
	DeltaKeySize    int      `json:"linear_key_head_dim,omitempty"`
	DeltaValueSize  int      `json:"linear_value_head_dim,omitempty"`
	Taps            int      `json:"linear_conv_kernel_dim,omitempty"`
}

const fullAttention, linearAttention = "full_attention", "linear_attention"

const maxTaps = 64

// isHybrid also means that attention has gates, and that norms are centred on zero.
func (c Config) isHybrid() bool { return c.Architecture == hybrid }

// IsRecurrent reports whether a layer is Gated DeltaNet, and not attention.
func (c Config) IsRecurrent(layer int) bool {
	if !c.isHybrid() {
		return false
	} else if c.LayerTypes == nil {
		return (layer+1)%c.Interval != 0
	}
	return c.LayerTypes[layer] == linearAttention
}

func (c Config) recurrentLayers() (count int) {
	for i := range c.Layers {
		if c.IsRecurrent(i) {
			count++
		}
	}
	return count
}

func (c Config) checkHybrid() error {
	switch {
	case !c.isHybrid():
		return nil
	case c.LayerTypes != nil && len(c.LayerTypes) != c.Layers:
		return fmt.Errorf("layer_types has %d layers, and num_hidden_layers is %d", len(c.LayerTypes), c.Layers)
	case c.DeltaValueHeads%max(c.DeltaKeyHeads, 1) != 0:
		return errors.New("linear_num_key_heads must divide linear_num_value_heads")
	}
	return cmp.Or(
		within("full_attention_interval", c.Interval, 1, maxDimension), within("linear_conv_kernel_dim", c.Taps, 2, maxTaps),
		within("linear_num_key_heads", c.DeltaKeyHeads, 1, maxHeads), within("linear_num_value_heads", c.DeltaValueHeads, 1, maxHeads),
		within("linear_key_head_dim", c.DeltaKeySize, 1, maxHeads), within("linear_value_head_dim", c.DeltaValueSize, 1, maxHeads))
}

func (c Config) deltaHeads() kernels.DeltaHeads {
	return kernels.DeltaHeads{Keys: c.DeltaKeyHeads, Values: c.DeltaValueHeads, KeySize: c.DeltaKeySize, ValueSize: c.DeltaValueSize}
}

func (c Config) deltaWidth() int { return c.DeltaValueHeads * c.DeltaValueSize }

// windowSize is how many values a sequence keeps for a layer's convolution.
func (c Config) windowSize() int { return (c.Taps - 1) * c.deltaHeads().Channels() }
