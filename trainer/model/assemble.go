package model

import (
	"fmt"

	"skillslate/kernels"
)

// An assembly is a model that is being laid out. Each parameter comes from supply, which is given one that has only its name and shape.
type assembly struct {
	*Model
	supply func(*Param) *Param
}

func assemble(source *Source, adapter *adapter, device kernels.Device, supply func(*Param) *Param) *Model {
	m := &Model{Config: source.Config, Device: device, traits: device.Traits(), source: source, adapter: adapter, ones: map[int]kernels.Tensor{}}
	a := assembly{m, supply}
	m.embedding = a.add(matrix("model.embed_tokens.weight", m.Vocabulary, m.Width))
	for i := range m.Layers {
		m.layers = append(m.layers, a.layer(i))
	}
	if m.norm, m.head = a.rmsNorm("model.norm", m.Width), m.embedding; !m.Tied {
		m.head = a.add(matrix("lm_head.weight", m.Vocabulary, m.Width))
	}
	return m
}

func shaped(name string, rows, cols int) Param {
	return Param{Name: name, Value: kernels.Tensor{Shape: kernels.Shape{Rows: rows, Cols: cols}}}
}

func matrix(name string, rows, cols int) Param {
	p := shaped(name, rows, cols)
	p.Value.Use = kernels.Weight
	return p
}

func (a assembly) add(wanted Param) *Param {
	p := a.supply(&wanted)
	a.params = append(a.params, p)
	return p
}

func (a assembly) rmsNorm(module string, size int) *Param {
	p := shaped(module+".weight", 1, size)
	p.centred = a.isHybrid()
	return a.add(p)
}

func (a assembly) linear(module string, out, in int, biased bool) (l linear) {
	if l.weight = a.add(matrix(module+".weight", out, in)); biased {
		l.bias = a.add(shaped(module+".bias", 1, out))
	}
	if module, adapted := a.adapter.find(module); adapted {
		down, up := matrix(adapterName(module, "A"), a.adapter.Rank, in), matrix(adapterName(module, "B"), out, a.adapter.Rank)
		down.adapter, up.adapter = true, true
		l.down, l.up = a.add(down), a.add(up)
	}
	return l
}

// layer adds parameters in an order that digests and new weights depend on.
func (a assembly) layer(i int) layer {
	at, mlpBias := fmt.Sprintf("model.layers.%d.", i), a.Architecture == "llama" && a.MLPBias
	l := layer{mixerNorm: a.rmsNorm(at+"input_layernorm", a.Width)}
	if a.IsRecurrent(i) {
		l.mixer, l.output = a.deltaNet(at + "linear_attn.")
	} else {
		l.mixer, l.output = a.attention(at + "self_attn.")
	}
	l.mlpNorm = a.rmsNorm(at+"post_attention_layernorm", a.Width)
	l.gate = a.linear(at+"mlp.gate_proj", a.InnerWidth, a.Width, mlpBias)
	l.up = a.linear(at+"mlp.up_proj", a.InnerWidth, a.Width, mlpBias)
	l.down = a.linear(at+"mlp.down_proj", a.Width, a.InnerWidth, mlpBias)
	if heads, attends := l.mixer.(*attention); attends && a.normsHeads() {
		heads.queryNorm, heads.keyNorm = a.rmsNorm(at+"self_attn.q_norm", a.HeadSize), a.rmsNorm(at+"self_attn.k_norm", a.HeadSize)
	}
	return l
}

func (a assembly) attention(at string) (mixer, linear) {
	isQwen2, asked := a.Architecture == "qwen2", a.queryWidth()
	if a.isHybrid() {
		asked *= 2
	}
	inBias, outBias := isQwen2 || a.AttentionBias, !isQwen2 && a.AttentionBias
	return &attention{
		query: a.linear(at+"q_proj", asked, a.Width, inBias),
		key:   a.linear(at+"k_proj", a.keyWidth(), a.Width, inBias),
		value: a.linear(at+"v_proj", a.keyWidth(), a.Width, inBias),
	}, a.linear(at+"o_proj", a.Width, a.queryWidth(), outBias)
}

func (a assembly) deltaNet(at string) (mixer, linear) {
	h := a.deltaHeads()
	return &deltaNet{
		mixed:   a.linear(at+"in_proj_qkv", h.Channels(), a.Width, false),
		gate:    a.linear(at+"in_proj_z", a.deltaWidth(), a.Width, false),
		write:   a.linear(at+"in_proj_b", h.Values, a.Width, false),
		step:    a.linear(at+"in_proj_a", h.Values, a.Width, false),
		taps:    a.add(shaped(at+"conv1d.weight", h.Channels(), a.Taps)),
		logRate: a.add(shaped(at+"A_log", 1, h.Values)),
		bias:    a.add(shaped(at+"dt_bias", 1, h.Values)),
		norm:    a.add(shaped(at+"norm.weight", 1, h.ValueSize)),
	}, a.linear(at+"out_proj", a.Width, a.deltaWidth(), false)
}
