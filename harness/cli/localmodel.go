package cli

import (
	"cmp"
	"context"
	"fmt"

	"skillslate/harness/agent"
	"skillslate/harness/policy/local"
	"skillslate/trainer/model"
	"skillslate/trainer/sampler"
)

// A localModel is one that runs in this process.
type localModel struct {
	*model.Model
	source *model.Source
	policy local.Policy
}

// openModel reads all of a model but its weights.
func (f finder) openModel(spec string, shape promptFlags) (*localModel, error) {
	folder, err := f.folder(spec)
	if err != nil {
		return nil, err
	}
	l := &localModel{}
	if l.source, err = model.Open(folder, f.base); err != nil {
		return nil, err
	}
	format, err := local.NewFormat(l.source)
	if err != nil {
		return nil, err
	}
	l.policy.Format = *format
	return l, shape.apply(&l.policy.Format)
}

func (f finder) load(l *localModel) (err error) {
	if l.Model, err = l.source.Load(f.device, f.options); err == nil {
		l.policy.Sampler = sampler.New(l.Model)
	}
	return err
}

// loadPolicy returns a model that is ready to sample from.
func (d *deviceFlags) loadPolicy(ctx context.Context, spec string, shape promptFlags) (*localModel, error) {
	device, err := d.open()
	if err != nil {
		return nil, err
	}
	f := finder{ctx: ctx, device: device}
	l, err := f.openModel(spec, shape)
	if err != nil {
		return nil, err
	}
	if err := f.load(l); err != nil {
		return nil, err
	}
	d.samplers = append(d.samplers, l.policy.Sampler)
	sampler.Share(d.samplers)
	return l, nil
}

// fits refuses an episode whose opening alone fills the model's context.
func (l *localModel) fits(episode agent.Episode) error {
	tokens, err := l.policy.PromptTokens(episode.Opening(), episode.Setup().Tools)
	if err == nil && tokens >= l.source.Context {
		err = fmt.Errorf("the prompt of %s has %d tokens, and the model's context only %d", episode.Task.ID, tokens, l.source.Context)
	}
	return err
}

// settings are the model's entry in run.json.
func (l *localModel) settings(device deviceFlags) map[string]string {
	tools := "api"
	if l.policy.TextTools {
		tools = "text"
	}
	settings := map[string]string{"weights": l.Digest, "precision": cmp.Or(device.precision, "float32"), "tools": tools, "template_variables": string(l.policy.Variables)}
	if l.Device.Traits().Dedicated {
		settings["device"], settings["precision"] = "cuda", "bfloat16"
	}
	return settings
}
