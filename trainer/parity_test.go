//go:build real

package trainer_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"skillslate/kernels"
	"skillslate/results/store"
	"skillslate/trainer"
	"skillslate/trainer/hub"
	"skillslate/trainer/model"
	"skillslate/trainer/safetensors"
	"skillslate/trainer/sampler"
	"skillslate/trainer/tokenizer"
)

// Both sides compute in float32, but for the peer's gradients of Qwen3.5. A tensor's error is the length of its difference over its own, and each tensor is held apart.
const (
	logitTolerance    = 1e-5
	numberTolerance   = 1e-5 // of a loss or a norm
	gradientTolerance = 1e-4
	weightTolerance   = 1e-6 // after updates that are several hundredths of the weights
)

// Ours sums each product in one chain, so that a row's bits do not depend on its batch, and that rounds more than PyTorch's blocks.
// It shows over SmolLM2's 30 layers, where summing in blocks of 64 took the gradients' error from 3e-4 to 3e-5.
const deepNumberTolerance, deepGradientTolerance = 3e-5, 5e-4

const smallVocabulary = 203

var smallConfig = object{
	"vocab_size": smallVocabulary, "hidden_size": 72, "intermediate_size": 100, "num_hidden_layers": 3, "num_attention_heads": 6, "max_position_embeddings": 512,
}

var smallModels = []struct {
	name, dtype, shard string
	config             object
}{
	{"qwen2", "bfloat16", "1GB", object{"model_type": "qwen2", "num_key_value_heads": 2, "tie_word_embeddings": true}},
	{"qwen3", "float32", "100KB", object{
		"model_type": "qwen3", "num_key_value_heads": 3, "head_dim": 32, "attention_bias": true, "rope_parameters": object{"rope_type": "default", "rope_theta": 1e6},
	}},
	{"llama3", "float16", "100KB", object{
		"model_type": "llama", "num_key_value_heads": 1, "head_dim": 20, "attention_bias": true, "mlp_bias": true, "rms_norm_eps": 1e-2,
		"rope_parameters": object{
			"rope_type": "llama3", "rope_theta": 500.0, "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 64,
		},
	}},
	{"llama", "float32", "1GB", object{
		"model_type": "llama", "tie_word_embeddings": true, "rope_parameters": object{"rope_type": "linear", "rope_theta": 1e4, "factor": 2.0},
	}},
}

var (
	wholeAdapter   = object{"r": 5, "lora_alpha": 16, "target_modules": "all-linear"}
	partialAdapter = object{"r": 8, "lora_alpha": 12, "use_rslora": true, "target_modules": []string{"q_proj", "v_proj", "down_proj"}, "layers_to_transform": []int{0, 2}}
)

func TestRealParityWithPyTorch(t *testing.T) {
	p, passage := startPeer(t), randomPassage()
	for _, small := range smallModels {
		t.Run(small.name, func(t *testing.T) {
			p.testModel(t, p.write(t, nil, "make_model", sized(small.config), small.dtype, small.shard), passage)
		})
	}
	t.Run("qwen3.5", func(t *testing.T) { p.testQwen35(t, passage) })
	t.Run("SmolLM2", func(t *testing.T) {
		base, err := hub.Client{Getenv: os.Getenv}.Fetch(t.Context(), "HuggingFaceTB/SmolLM2-135M-Instruct")
		succeed(t, err)
		words, err := tokenizer.Load(os.DirFS(base))
		succeed(t, err)
		passage, err := words.Encode(conversation)
		succeed(t, err)
		lora := p.write(t, nil, "make_adapter", base, wholeAdapter)
		t.Run("full", subject{p, base, lora, passage}.testPasses)
		t.Run("lora", subject{p, lora, base, passage}.testPasses)
	})
}

// sized lays changes over smallConfig.
func sized(changes object) object {
	config := maps.Clone(smallConfig)
	maps.Copy(config, changes)
	return config
}

func (p peer) testModel(t *testing.T, base string, passage []int32) {
	lora, partial := p.write(t, nil, "make_adapter", base, wholeAdapter), p.write(t, nil, "make_adapter", base, partialAdapter)
	for name, s := range map[string]subject{"full": {p, base, lora, passage}, "lora": {p, lora, base, passage}, "partial": {p, partial, lora, passage}} {
		t.Run(name, s.testTraining)
	}
	t.Run("new adapter", subject{p, base, base, passage}.testNewAdapter)
}

const conversation = "<|im_start|>user\nHow do I count the lines of a file?<|im_end|>\n<|im_start|>assistant\n" +
	"You can use the wc command, which prints the number of lines, words and bytes in each file that you give it. " +
	"To count only the lines, add an option.<|im_end|>"

func randomPassage() []int32 {
	random, tokens := rand.New(rand.NewPCG(1, 2)), make([]int32, 7*passageUnits)
	for i := range tokens {
		tokens[i] = random.Int32N(smallVocabulary)
	}
	return tokens
}

// A subject is a folder that both sides load, another for its reference, and the passage that its rollouts are cut from.
type subject struct {
	peer
	dir, referenceDir string
	passage           []int32
}

func (s subject) testTraining(t *testing.T) {
	s.testPasses(t)
	t.Run("updates", s.testUpdates)
}

func (s subject) testPasses(t *testing.T) {
	frozen := loadOnCPU(t, s.dir, model.Options{})
	t.Run("logits", func(t *testing.T) { s.compareLogits(t, frozen, s.dir) })
	t.Run("greedy", func(t *testing.T) { s.compareGreedy(t, frozen) })
	policy, reference := loadOnCPU(t, s.dir, model.Options{Train: true}), loadOnCPU(t, s.referenceDir, model.Options{})
	t.Run("skillgate", func(t *testing.T) { s.compareGradients(t, "skillgate", skillGateLoss, policy, reference) })
	t.Run("sft", func(t *testing.T) { s.compareGradients(t, "sft", sftLoss, policy, reference) })
	// Short of memory, a batch takes several passes and each layer is computed again.
	policy.MaxRows, policy.MaxTape = len(s.passage)/3, 0
	t.Run("dpo", func(t *testing.T) { s.compareGradients(t, "dpo", dpoLoss, policy, reference) })
}

func (s subject) compareLogits(t *testing.T, m *model.Model, dir string) {
	compareLogits(t, m, s.passage, s.write(t, nil, "logits", dir, s.passage))
}

// compareLogits holds a model's logits to those in the peer's file.
func compareLogits(t *testing.T, m *model.Model, tokens []int32, want string) {
	rows, all := make([]int32, len(tokens)), kernels.Range{Count: len(tokens)}
	for i := range rows {
		rows[i] = int32(i)
	}
	batch := model.Batch{Tokens: tokens, Positions: rows, Wanted: rows, Runs: []kernels.Run{{Queries: all, Keys: []kernels.Range{all}}}}
	batch.Segments = []kernels.Segment{{Rows: all, From: kernels.Fresh}}
	logits := m.Extend(m.NewCache(len(tokens)/kernels.PageRows+1, 1), batch, rows)
	compareTensors(t, m.Device, map[string]kernels.Tensor{"logits": logits}, want, logitTolerance)
}

func (s subject) compareGreedy(t *testing.T, m *model.Model) {
	request := sampler.Request{Prompt: s.passage, MaxTokens: len(s.passage) / 10}
	got, err := sampler.New(m).Generate(t.Context(), request)
	succeed(t, err)
	var want []int32
	if s.call(t, &want, "greedy", s.dir, request.Prompt, request.MaxTokens); !slices.Equal(got.Tokens, want) {
		t.Errorf("got  %v\nwant %v", got.Tokens, want)
	}
}

func (s subject) compareGradients(t *testing.T, name string, loss parityLoss, policy, reference *model.Model) {
	gradients := map[string]kernels.Tensor{}
	for _, p := range policy.Trained() {
		policy.Device.Zero(p.Grad)
		gradients[p.Name] = p.Grad
	}
	got, batch := loss(t, policy, reference, playedGroups(s.passage))
	var want float64
	ofLoss, ofGradients := numberTolerance, gradientTolerance
	if policy.Layers >= 30 {
		ofLoss, ofGradients = deepNumberTolerance, deepGradientTolerance
	}
	compareTensors(t, policy.Device, gradients, s.write(t, &want, "gradient", s.dir, s.referenceDir, name, batch), ofGradients)
	compareNumber(t, "the loss", got, want, ofLoss)
}

var parityOptimisation = trainer.Optimisation{Rate: 3e-3, Decay: 0.5}

// update makes one update for each rollout, and returns the gradients' files and norms. The peer is given these very gradients,
// since AdamW divides each value by its own size, and so turns the rounding of one that is near 0 into a whole step.
func (s subject) update(t *testing.T, m *model.Model) (files []string, norms []float64) {
	optimiser := trainer.NewOptimiser(m, parityOptimisation)
	var gradients []*model.Param
	for _, p := range m.Trained() {
		gradients = append(gradients, &model.Param{Name: p.Name, Value: p.Grad})
	}
	for i, r := range playedGroups(s.passage) {
		sftLoss(t, m, nil, []played{r})
		var data bytes.Buffer
		succeed(t, m.WriteTensors(&data, safetensors.F32, gradients))
		file := filepath.Join(t.TempDir(), "gradients")
		succeed(t, os.WriteFile(file, data.Bytes(), 0o644))
		norm, err := optimiser.Update(optimiser.Rate, i+1)
		succeed(t, err)
		files, norms = append(files, file), append(norms, norm)
	}
	if slices.Max(norms) <= 1 {
		t.Errorf("no norm of %v was clipped", norms)
	}
	return files, norms
}

func (s subject) testUpdates(t *testing.T) {
	m := loadOnCPU(t, s.dir, model.Options{Train: true, Reference: true})
	start, err := m.Frozen()
	succeed(t, err)
	files, norms := s.update(t, m)
	weights := map[string]kernels.Tensor{}
	for _, p := range m.Trained() {
		weights[p.Name] = p.Value
	}
	var want []float64
	compareTensors(t, m.Device, weights, s.write(t, &want, "update", s.dir, files, parityOptimisation.Rate, parityOptimisation.Decay), weightTolerance)
	for i, norm := range norms {
		compareNumber(t, "the norm", norm, want[i], numberTolerance)
	}
	t.Run("reference", func(t *testing.T) { s.compareLogits(t, start, s.dir) })
	t.Run("saved as F32", func(t *testing.T) { s.compareLogits(t, m, saveFolder(t, m, safetensors.F32)) })
	t.Run("saved as BF16", func(t *testing.T) {
		dir := saveFolder(t, m, safetensors.BF16)
		s.compareLogits(t, loadOnCPU(t, dir, model.Options{}), dir)
	})
}

func (s subject) testNewAdapter(t *testing.T) {
	m := loadOnCPU(t, s.dir, model.Options{Train: true, Rank: 4, Alpha: 8})
	s.compareLogits(t, m, s.dir)
	s.update(t, m)
	s.compareLogits(t, m, saveFolder(t, m, safetensors.F32))
}

func saveFolder(t *testing.T, m *model.Model, as safetensors.Type) string {
	dir := filepath.Join(t.TempDir(), "saved")
	succeed(t, store.WriteDir(dir, func(create store.Create) error { return m.Save(as, create) }))
	return dir
}
