package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"skillslate/kernels"
	"skillslate/results/store"
	"skillslate/trainer/hub"
	"skillslate/trainer/model"
	"skillslate/trainer/shipped"
)

var localPolicies = strings.Join(shipped.Names, ", ") + ", " + shipped.Follower + ", " + hub.Prefix + "ORG/NAME or a model's folder"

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
