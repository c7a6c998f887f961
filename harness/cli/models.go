package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/agent"
	"skillslate/harness/policy/local"
	"skillslate/kernels"
	"skillslate/kernels/cpu"
	"skillslate/results/store"
	"skillslate/trainer/hub"
	"skillslate/trainer/model"
	"skillslate/trainer/sampler"
	"skillslate/trainer/shipped"
)

var localPolicies = strings.Join(shipped.Names, ", ") + ", " + hub.Prefix + "ORG/NAME or a model's folder"

// deviceFlags choose where local models run.
type deviceFlags struct{ kind, precision string }

func (d *deviceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.kind, "device", "auto", "where a local model runs: auto or cpu")
	cmd.Flags().StringVar(&d.precision, "precision", "float32", "of products with frozen bfloat16 weights: float32, or bfloat16 on a chip with AVX512-BF16")
}

func (d *deviceFlags) check() error {
	switch {
	case d.kind == "cuda":
		return errors.New("--device cuda: this version runs models on the CPU only")
	case d.kind != "auto" && d.kind != "cpu":
		return fmt.Errorf("no device %q: use auto or cpu", d.kind)
	case d.precision != "float32" && d.precision != "bfloat16":
		return fmt.Errorf("--precision is float32 or bfloat16, not %q", d.precision)
	}
	return nil
}

// open returns a device that lasts as long as the program.
func (d *deviceFlags) open() (kernels.Device, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	return cpu.New(cpu.Options{BFloat16: d.precision == "bfloat16"})
}

// A finder finds models' folders, and fetches from the hub only what would load.
type finder struct {
	ctx     context.Context
	device  kernels.Device
	options model.Options
}

var errNoModel = errors.New("no such model")

func (f finder) folder(spec string) (model.Folder, error) {
	if folder, found := shipped.Folder(spec); found {
		return folder, nil
	}
	if name, onHub := strings.CutPrefix(spec, hub.Prefix); onHub {
		return f.fetch(name)
	}
	if info, err := os.Stat(spec); err != nil || !info.IsDir() {
		return model.Folder{}, errNoModel
	}
	if run, err := store.Open(spec); err == nil && run.Run.Training != nil {
		return model.Folder{}, fmt.Errorf("%s is a training run; its model is %s", spec, filepath.Join(spec, store.ModelDir))
	}
	path, err := filepath.Abs(spec) // an adapter must find its base from any working directory
	return model.Folder{FS: os.DirFS(spec), ID: path}, err
}

func (f finder) fetch(name string) (folder model.Folder, err error) {
	folder.ID, folder.Revision, _ = strings.Cut(name, "@")
	client := hub.Client{Getenv: os.Getenv, Progress: showDownload, Accept: func(dir string) error {
		folder.FS = os.DirFS(dir)
		if _, err := fs.Stat(folder.FS, model.ConfigFile); err != nil {
			return nil //nolint:nilerr // an adapter, whose base is checked when it is fetched
		}
		source, err := model.Open(folder, f.base)
		if err != nil {
			return err
		}
		return source.Fits(f.device, f.options)
	}}
	dir, err := client.Fetch(f.ctx, name)
	folder.FS = os.DirFS(dir)
	return folder, err
}

// base finds the model that an adapter names. As in PEFT, what is no folder is a name on the hub.
func (f finder) base(id, revision string) (model.Folder, error) {
	folder, err := f.folder(id)
	if errors.Is(err, errNoModel) && !filepath.IsAbs(id) {
		return f.fetch(strings.TrimSuffix(id+"@"+revision, "@"))
	} else if errors.Is(err, errNoModel) {
		return folder, fmt.Errorf("its base model %s is not there; set base_model_name_or_path to where it is now", id)
	}
	return folder, err
}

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
	return l, f.load(l)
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
	return map[string]string{"weights": l.Digest, "precision": device.precision, "tools": tools, "template_variables": string(l.policy.Variables)}
}

// promptFlags shape how a conversation is put to a model.
type promptFlags struct{ tools, extraBody string }

func (p *promptFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.extraBody, "extra-body", "",
		"a `JSON` object laid over each request; null takes a field out. A local model takes only its chat_template_kwargs")
	cmd.Flags().StringVar(&p.tools, "tools", "api", "api sends the tools field; text describes the tools in the prompt")
}

func (p promptFlags) parse() (textTools bool, extra map[string]any, err error) {
	if p.tools != "api" && p.tools != "text" {
		return false, nil, fmt.Errorf("--tools is api or text, not %q", p.tools)
	}
	if p.extraBody != "" {
		if err := json.Unmarshal([]byte(p.extraBody), &extra); err != nil {
			return false, nil, fmt.Errorf("--extra-body must be a JSON object: %w", err)
		}
	}
	for _, field := range []string{"model", "messages", "tools", "stream"} {
		if _, set := extra[field]; set {
			return false, nil, fmt.Errorf("--extra-body cannot set %q", field)
		}
	}
	return p.tools == "text", extra, nil
}

func (p promptFlags) apply(format *local.Format) error {
	textTools, extra, err := p.parse()
	format.TextTools = format.TextTools || textTools
	for field, value := range extra {
		if _, isObject := value.(map[string]any); field != "chat_template_kwargs" || !isObject && value != nil {
			return fmt.Errorf("--extra-body: a local model takes only chat_template_kwargs, as an object, and not this %q", field)
		}
		if format.Variables = nil; value != nil {
			format.Variables, err = json.Marshal(value)
		}
	}
	return err
}
