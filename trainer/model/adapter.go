package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
)

// An adapter is LoRA, as PEFT's adapter_config.json has it.
type adapter struct {
	Kind       string  `json:"peft_type"`
	Task       string  `json:"task_type,omitempty"` // PEFT takes none, but not an empty one
	Base       string  `json:"base_model_name_or_path"`
	Revision   *string `json:"revision"`
	Rank       int     `json:"r"`
	Alpha      float64 `json:"lora_alpha"`
	Stabilised bool    `json:"use_rslora"`
	// These four are for PEFT. Here a projection is adapted if the weights file has its matrices.
	Targets  any `json:"target_modules"`
	Excluded any `json:"exclude_modules,omitempty"`
	Layers   any `json:"layers_to_transform,omitempty"`
	Class    any `json:"auto_mapping,omitempty"` // of the base, where there is no task

	has func(tensor string) bool // nil in a new adapter, which has all
}

// MaxRank is the highest rank of LoRA.
const MaxRank = 4096

func newAdapter(s *Source, rank int, alpha float64) *adapter {
	base, targets := s.base, []string{"q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"}
	if s.isHybrid() {
		targets = append(targets, "in_proj_qkv", "in_proj_z", "in_proj_b", "in_proj_a", "out_proj")
	}
	a := &adapter{Kind: "LORA", Task: "CAUSAL_LM", Base: base.ID, Rank: rank, Alpha: alpha, Targets: targets}
	if base.Revision != "" {
		a.Revision = &base.Revision
	}
	return a
}

// otherKinds are PEFT's settings that change what an adapter computes, and that are supported only when off.
var otherKinds = []string{
	"use_dora", "use_qalora", "use_bdlora", "lora_bias", "bias", "fan_in_fan_out", "rank_pattern", "alpha_pattern", "modules_to_save",
	"layer_replication", "trainable_token_indices", "target_parameters", "alora_invocation_tokens", "arrow_config",
}

func parseAdapter(data []byte) (*adapter, error) {
	a, all := &adapter{Rank: 8, Alpha: 8}, map[string]any{}
	if err := cmp.Or(json.Unmarshal(data, a), json.Unmarshal(data, &all)); err != nil {
		return nil, err
	}
	for _, setting := range otherKinds {
		if !slices.Contains([]string{"<nil>", "false", "none", "[]", "map[]"}, fmt.Sprint(all[setting])) {
			return nil, fmt.Errorf("%s is not supported; merge the adapter into its base with PEFT", setting)
		}
	}
	// These starts change the base's own weights, so the adapter is wrong without that change.
	if start, named := all["init_lora_weights"].(string); named && !slices.Contains([]string{"gaussian", "eva", "orthogonal"}, start) {
		return nil, fmt.Errorf("init_lora_weights %q is not supported; merge the adapter into its base with PEFT", start)
	}
	if a.Kind != "LORA" || a.Base == "" || a.Rank < 1 || a.Rank > MaxRank {
		return nil, fmt.Errorf("it needs a peft_type of LORA, a base_model_name_or_path, and an r from 1 to %d", MaxRank)
	}
	return a, nil
}

func adapterName(module, matrix string) string {
	return "base_model.model." + module + ".lora_" + matrix + ".weight"
}

// find reports whether a module is adapted, and returns the name that the adapter knows it by.
func (a *adapter) find(module string) (name string, adapted bool) {
	if a == nil || a.has == nil || a.has(adapterName(module, "A")) {
		return module, a != nil
	}
	return nested(module), a.has(adapterName(nested(module), "A"))
}

func (a *adapter) scale() float32 {
	if a.Stabilised {
		return float32(a.Alpha / math.Sqrt(float64(a.Rank)))
	}
	return float32(a.Alpha / float64(a.Rank))
}
