// Package modeltest makes very small models with random weights.
package modeltest

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"skillslate/kernels"
	"skillslate/kernels/cpu"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/trainer/model"
	"skillslate/trainer/safetensors"
	"skillslate/trainer/tokenizer"
)

// Vocabulary is a little more than the tokenizer has, as in published models.
const Vocabulary = 280

// ChatML is a template that knows nothing of tools.
const ChatML = `{% for m in messages %}<|start|>{{ m.role }}
{{ m.content }}<|end|>
{% endfor %}{% if add_generation_prompt %}<|start|>assistant
{% endif %}`

// Hybrid is the changes that make a Qwen3.5, which has attention between two recurrent layers.
var Hybrid = map[string]any{
	"model_type": "qwen3_5_text", "full_attention_interval": 2, "partial_rotary_factor": 0.5,
	"linear_num_key_heads": 2, "linear_num_value_heads": 4, "linear_key_head_dim": 8, "linear_value_head_dim": 16,
}

// Must ends a test on an error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// CPU returns the tuned device, which ends with the test.
func CPU(t testing.TB) *cpu.Device {
	t.Helper()
	device := Must(cpu.New(cpu.Options{}))(t)
	t.Cleanup(device.Close)
	return device
}

// Files returns a model's folder but for its weights. changes are laid over its configuration.
func Files(t testing.TB, changes map[string]any) fstest.MapFS {
	t.Helper()
	config := map[string]any{
		"model_type": "llama", "vocab_size": Vocabulary, "hidden_size": 24, "intermediate_size": 40, "num_hidden_layers": 3,
		"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 8, "max_position_embeddings": 8192,
	}
	maps.Copy(config, changes)
	recipe := tokenizer.Recipe{Size: Vocabulary - 6, Pattern: ` ?\w+|[\s\S]`, Special: []string{"<|start|>", "<|end|>"}}
	texts := slices.Repeat([]string{"hello there, the assistant reads the skill"}, 4)
	return fstest.MapFS{
		model.ConfigFile:        {Data: []byte(record.JSON(config))},
		"tokenizer.json":        {Data: Must(tokenizer.Train(slices.Values(texts), recipe))(t)},
		"tokenizer_config.json": {Data: []byte(`{"eos_token": "<|end|>"}`)},
		"chat_template.jinja":   {Data: []byte(ChatML)},
	}
}

// Open returns the source of some files.
func Open(t testing.TB, files fstest.MapFS) *model.Source {
	t.Helper()
	return Must(model.Open(model.Folder{FS: files, ID: "test"}, nil))(t)
}

// Random returns a model, the same for the same options, none of whose trained values is 0 or 1.
func Random(t testing.TB, device kernels.Device, files fstest.MapFS, options model.Options) *model.Model {
	t.Helper()
	options.Random = true
	m := Must(Open(t, files).Load(device, options))(t)
	random := rand.New(rand.NewPCG(options.Seed, 1))
	for _, p := range m.Trained() {
		values := Values(t, device, p.Value)
		for i := range values {
			values[i] += float32(random.NormFloat64()) / 8
		}
		device.Write(p.Value, 0, values)
	}
	return m
}

// Values reads a whole tensor.
func Values(t testing.TB, device kernels.Device, tensor kernels.Tensor) []float32 {
	t.Helper()
	values := make([]float32, tensor.Rows*tensor.Cols)
	return Must(values, device.Read(values, tensor, 0))(t)
}

// Gradient returns all of a model's gradient, and clears it.
func Gradient(t testing.TB, m *model.Model) (all []float32) {
	t.Helper()
	for _, p := range m.Trained() {
		all = append(all, Values(t, m.Device, p.Grad)...)
		m.Device.Zero(p.Grad)
	}
	return all
}

// Gap is the largest difference of two lists, as a share of the first's largest value. It is NaN if that is 0.
func Gap(want, got []float32) float64 {
	var gap, size float32
	for i := range want {
		gap, size = max(gap, want[i]-got[i], got[i]-want[i]), max(size, want[i], -want[i])
	}
	return float64(gap / size)
}

// Save writes a model into a new folder.
func Save(t testing.TB, m *model.Model, as safetensors.Type) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "model")
	return Must(dir, store.WriteDir(dir, func(create store.Create) error { return m.Save(as, create) }))(t)
}
