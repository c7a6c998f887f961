//go:build real

package trainer_test

import (
	"path/filepath"
	"testing"

	"skillslate/trainer/model"
)

// publishedQwen35 has the layout of the published models, their heads of attention, and as many recurrent heads as the smallest.
// With only two, float32 leaves its gradients up to 1e-3 from those in float64, in transformers too.
var publishedQwen35 = object{
	"model_type": "qwen3_5", "tie_word_embeddings": true,
	"vision_config": object{"depth": 1, "hidden_size": 8, "intermediate_size": 8, "num_heads": 1, "out_hidden_size": 72, "num_position_embeddings": 4},
	"text_config": sized(object{
		"num_hidden_layers": 4, "num_attention_heads": 2, "num_key_value_heads": 1, "tie_word_embeddings": true,
		"linear_num_key_heads": 8, "linear_num_value_heads": 16, "linear_key_head_dim": 16, "linear_value_head_dim": 16,
		"rope_parameters": object{
			"rope_type": "default", "rope_theta": 1e7, "partial_rotary_factor": 0.25, "mrope_interleaved": true, "mrope_section": []int{11, 11, 10},
		},
	}),
}

// oddQwen35 is the decoder alone, in sizes that are no multiple of anything, and ends in a recurrent layer.
var oddQwen35 = sized(object{
	"model_type": "qwen3_5_text", "layer_types": []string{"linear_attention", "full_attention", "linear_attention"},
	"num_key_value_heads": 2, "head_dim": 24, "attention_bias": true, "linear_conv_kernel_dim": 3,
	"linear_num_key_heads": 2, "linear_num_value_heads": 6, "linear_key_head_dim": 20, "linear_value_head_dim": 12,
})

func (p peer) testQwen35(t *testing.T, passage []int32) {
	published := p.write(t, nil, "make_model", publishedQwen35, "bfloat16", "200KB")
	lora := p.write(t, nil, "make_adapter", published, wholeAdapter)
	t.Run("full", subject{p, published, lora, passage}.testTraining)
	t.Run("lora", subject{p, lora, published, passage}.testPasses)
	t.Run("new adapter", subject{p, published, published, passage}.testNewAdapter)
	t.Run("odd", func(t *testing.T) {
		odd := p.write(t, nil, "make_model", oddQwen35, "float32", "1GB")
		subject{p, odd, p.write(t, nil, "make_adapter", odd, wholeAdapter), passage}.testPasses(t)
	})
	t.Run("adapter of the multimodal model", func(t *testing.T) {
		config, logits := object{"r": 4, "lora_alpha": 2, "target_modules": []string{"in_proj_qkv", "q_proj"}}, filepath.Join(t.TempDir(), "logits")
		adapter := p.write(t, nil, "make_multimodal_adapter", logits, published, config, passage)
		compareLogits(t, loadOnCPU(t, adapter, model.Options{}), passage, logits)
	})
}
