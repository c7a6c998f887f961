package model_test

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"skillslate/kernels"
	"skillslate/trainer/model"
	. "skillslate/trainer/model/modeltest" //nolint:revive,staticcheck // a test's own vocabulary
	"skillslate/trainer/safetensors"
)

func saved(t testing.TB, m *model.Model, as safetensors.Type) fstest.MapFS {
	dir, files := os.DirFS(Save(t, m, as)), fstest.MapFS{}
	for _, name := range Must(fs.Glob(dir, "*"))(t) {
		files[name] = &fstest.MapFile{Data: Must(fs.ReadFile(dir, name))(t)}
	}
	return files
}

func load(files, base fs.FS, options model.Options) (*model.Model, error) {
	source, err := model.Open(model.Folder{FS: files, ID: "own"}, func(id, _ string) (model.Folder, error) { return model.Folder{FS: base, ID: id}, nil })
	if err != nil {
		return nil, err
	}
	return source.Load(kernels.Reference{}, options)
}

func scores(t *testing.T, m *model.Model) []float32 {
	return slices.Concat(Must(m.LogProbs(t.Context(), forked, 1))(t)...)
}

func TestWhatIsSavedLoadsTheSame(t *testing.T) {
	for name, changes := range variants {
		whole := Random(t, kernels.Reference{}, Files(t, changes), model.Options{})
		files := saved(t, whole, safetensors.F32)
		again, rounded := Must(load(files, nil, model.Options{}))(t), Must(load(saved(t, whole, safetensors.BF16), nil, model.Options{Train: true}))(t)
		if gap := Gap(scores(t, whole), scores(t, rounded)); !slices.Equal(scores(t, whole), scores(t, again)) || gap == 0 || gap > 0.02 || again.Digest == rounded.Digest {
			t.Errorf("%s: not the same in float32, or %g apart in bfloat16", name, gap)
		}
		if frozen := Must(rounded.Frozen())(t); !slices.Equal(scores(t, frozen), scores(t, rounded)) {
			t.Errorf("%s: the reference is not the start", name)
		}

		adapted := Must(load(files, nil, model.Options{Train: true, Rank: 2, Alpha: 4}))(t)
		if !slices.Equal(scores(t, adapted), scores(t, whole)) {
			t.Errorf("%s: a new adapter changes the model", name)
		}
		Must(0, adapted.Accumulate(t.Context(), forked, 1, slope))(t)
		for _, p := range adapted.Trained() {
			adapted.Device.Add(p.Value, p.Grad, 1, 0.1)
		}
		again = Must(load(saved(t, adapted, safetensors.F32), files, model.Options{}))(t)
		if !slices.Equal(scores(t, again), scores(t, adapted)) || slices.Equal(scores(t, again), scores(t, whole)) {
			t.Errorf("%s: the adapter did not load as it was saved", name)
		}
	}
}

func TestAnAdapterWithNoTaskIsSavedAsPEFTReadsIt(t *testing.T) {
	const class = `"auto_mapping":{"base_model_class":"LlamaForCausalLM"}`
	whole := saved(t, Random(t, kernels.Reference{}, Files(t, nil), model.Options{}), safetensors.F32)
	adapter := saved(t, Must(load(whole, nil, model.Options{Rank: 2, Alpha: 2}))(t), safetensors.F32)
	config := adapter["adapter_config.json"]
	config.Data = bytes.Replace(config.Data, []byte(`"CAUSAL_LM"`), []byte("null,"+class), 1)
	again := saved(t, Must(load(adapter, whole, model.Options{}))(t), safetensors.F32)["adapter_config.json"].Data
	if text := strings.Join(strings.Fields(string(again)), ""); strings.Contains(text, `"task_type":""`) || !strings.Contains(text, class) {
		t.Errorf("%s", again)
	}
}

func TestShardsAndAByteOrderMarkLoad(t *testing.T) {
	whole := Random(t, kernels.Reference{}, Files(t, nil), model.Options{})
	files, index := saved(t, whole, safetensors.F32), []string(nil)
	delete(files, "model.safetensors")
	for i, name := range []string{"one.safetensors", "two.safetensors"} {
		var shard bytes.Buffer
		half := slices.Collect(slices.Chunk(whole.Trained(), len(whole.Trained())/2+1))[i]
		Must(0, whole.WriteTensors(&shard, safetensors.F32, half))(t)
		files[name], index = &fstest.MapFile{Data: shard.Bytes()}, append(index, `"`+half[0].Name+`": "`+name+`"`)
	}
	files["model.safetensors.index.json"] = &fstest.MapFile{Data: []byte("\ufeff{\"weight_map\":\r\n{" + strings.Join(index, ",") + "}}")}
	files["config.json"].Data = append([]byte("\ufeff"), files["config.json"].Data...)
	if !slices.Equal(scores(t, whole), scores(t, Must(load(files, nil, model.Options{}))(t))) {
		t.Error("the shards are not the model")
	}
}

func TestBadModelsAreRefusedWithTheCause(t *testing.T) {
	whole := saved(t, Random(t, kernels.Reference{}, Files(t, nil), model.Options{}), safetensors.F32)
	adapter := saved(t, Must(load(whole, nil, model.Options{Rank: 2, Alpha: 2}))(t), safetensors.F32)
	weights := whole["model.safetensors"].Data
	with := func(files fstest.MapFS, name string, data []byte) fstest.MapFS {
		files = maps.Clone(files)
		if files[name] = (&fstest.MapFile{Data: data}); data == nil {
			delete(files, name)
		}
		return files
	}
	configured := func(key string, value any) fstest.MapFS {
		return with(whole, "config.json", Files(t, map[string]any{key: value})["config.json"].Data)
	}
	hybrid := func(key string, value any) fstest.MapFS {
		changes := maps.Clone(Hybrid)
		changes[key] = value
		return with(whole, "config.json", Files(t, changes)["config.json"].Data)
	}
	edited := func(name, from, to string) fstest.MapFS {
		return with(adapter, name, bytes.Replace(adapter[name].Data, []byte(from), []byte(to), 1))
	}
	for want, files := range map[string]fstest.MapFS{
		`own/config.json: the architecture "gpt2"`:     configured("model_type", "gpt2"),
		`RoPE of type "yarn"`:                          configured("rope_scaling", map[string]any{"type": "yarn", "factor": 4}),
		"sliding-window":                               configured("use_sliding_window", true),
		"quantised":                                    configured("quantization_config", map[string]any{}),
		"num_key_value_heads must divide":              configured("num_key_value_heads", 3),
		"it has no text_config":                        configured("model_type", "qwen3_5"),
		`the architecture "qwen3_5_moe"`:               configured("model_type", "qwen3_5_moe"),
		"layer_types has 1 layers":                     hybrid("layer_types", []string{"linear_attention"}),
		"full_attention_interval is 0":                 hybrid("full_attention_interval", 0),
		"linear_num_key_heads must divide":             hybrid("linear_num_key_heads", 3),
		"an even part of head_dim":                     hybrid("partial_rotary_factor", 0.4),
		"num_hidden_layers is 1025":                    configured("num_hidden_layers", 1025),
		"head_dim is 1026":                             configured("head_dim", 1026),
		"vocab_size is 16777217":                       configured("vocab_size", 1<<24+1),
		"linear_conv_kernel_dim is 65":                 hybrid("linear_conv_kernel_dim", 65),
		"an r from 1 to 4096":                          edited("adapter_config.json", `"r": 2`, `"r": 4097`),
		"hidden_size is -1":                            configured("hidden_size", -1),
		"it has no tensor model.layers.3.":             configured("num_hidden_layers", 4),
		"[40 24], and the configuration wants [41 24]": configured("intermediate_size", 41),
		"own/config.json: file does not exist":         with(whole, "config.json", nil),
		"neither model.safetensors nor":                with(whole, "model.safetensors", nil),
		"own/model.safetensors: damaged: it has 1":     with(whole, "model.safetensors", weights[:len(weights)-100]),
		"Git LFS": with(whole, "model.safetensors", []byte("version https://git-lfs.github.com/spec/v1\n")),
		"own/model.safetensors: lm_head.weight holds a ": with(whole, "model.safetensors", append(slices.Clone(weights[:len(weights)-2]), 0xff, 0xff)),
		"no longer has the weights":                      with(adapter, "base_weights.txt", []byte("0123")),
		"use_dora is not supported":                      edited("adapter_config.json", `"use_rslora": false`, `"use_dora": true`),
		"the configuration wants [3 24]":                 edited("adapter_config.json", `"r": 2`, `"r": 3`),
		"is not part of LoRA":                            edited("adapter_model.safetensors", "0.mlp.up_proj.lora_A", "0.mlp.up_proj.lora_X"),
	} {
		if _, err := load(files, whole, model.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestMemoryIsCheckedFromTheConfiguration(t *testing.T) {
	source := Open(t, Files(t, map[string]any{"vocab_size": 2_000_000})) // 96 million parameters, and the reference has 1 GiB
	if err := source.Fits(kernels.Reference{}, model.Options{Train: true, Rank: 8}); err != nil {
		t.Error(err)
	}
	if err := source.Fits(kernels.Reference{}, model.Options{Train: true}); err == nil || !strings.Contains(err.Error(), "needs 1.6 GB") || !strings.Contains(err.Error(), "LoRA") {
		t.Error(err)
	}
}

func FuzzLoad(f *testing.F) {
	tiny := map[string]any{"vocab_size": 24, "hidden_size": 2, "intermediate_size": 1, "num_hidden_layers": 1, "head_dim": 2}
	hybrid := maps.Clone(Hybrid)
	maps.Copy(hybrid, tiny)
	hybrid["partial_rotary_factor"] = 1
	for _, changes := range []map[string]any{tiny, hybrid} {
		files := saved(f, Random(f, kernels.Reference{}, Files(f, changes), model.Options{}), safetensors.BF16)
		f.Add(files["config.json"].Data, files["model.safetensors"].Data)
	}
	f.Fuzz(func(t *testing.T, config, weights []byte) {
		m, err := load(fstest.MapFS{"config.json": {Data: config}, "model.safetensors": {Data: weights}}, nil, model.Options{})
		if err != nil {
			return
		}
		if got, err := m.LogProbs(t.Context(), []model.Sequence{{Tokens: []int32{0, 0}, Targets: []int{1}}}, 1); err == nil && got[0][0] > 0 {
			t.Errorf("a log-probability of %v", got)
		}
	})
}
