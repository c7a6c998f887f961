package model

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"skillslate/trainer/textfile"
)

// The files of a model's folder, and of an adapter's.
const (
	ConfigFile         = "config.json"
	weightsFile        = "model.safetensors"
	shardsFile         = "model.safetensors.index.json"
	adapterConfigFile  = "adapter_config.json"
	adapterWeightsFile = "adapter_model.safetensors"
	baseDigestFile     = "base_weights.txt" // ours, beside PEFT's
)

// tokenizerFiles belong together: an adapter has its own, or its base's.
var tokenizerFiles = []string{"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja", "additional_chat_templates/tool_use.jinja"}

// companions go with a model wherever it is saved.
var companions = append(slices.Clip(tokenizerFiles), "generation_config.json")

// A Folder has a model's files, or an adapter's.
type Folder struct {
	FS           fs.FS
	ID, Revision string // what finds it again, which is how messages and adapters name it
}

func (f Folder) fault(file string, err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	return fmt.Errorf("%s/%s: %w", f.ID, file, err)
}

// A Source is a model whose configuration has been read and checked, and whose weights have not.
// As a file system it is its folder, with the base's files showing through an adapter's.
type Source struct {
	Config
	own, base Folder
	adapter   *adapter
}

// Open reads a folder's configuration. If it is an adapter's, findBase is asked for the model that it adapts.
func Open(folder Folder, findBase func(id, revision string) (Folder, error)) (*Source, error) {
	s := &Source{own: folder, base: folder}
	data, err := textfile.Read(folder.FS, adapterConfigFile)
	if !errors.Is(err, fs.ErrNotExist) {
		if err == nil {
			s.adapter, err = parseAdapter(data)
		}
		if err == nil {
			s.base, err = findBase(s.adapter.Base, *cmp.Or(s.adapter.Revision, new("")))
		}
		if err != nil {
			return nil, folder.fault(adapterConfigFile, err)
		}
	}
	if data, err = textfile.Read(s.base.FS, ConfigFile); err == nil {
		s.Config, err = parseConfig(data)
	}
	if err != nil {
		return nil, s.base.fault(ConfigFile, err)
	}
	return s, nil
}

// Open implements [fs.FS].
func (s *Source) Open(name string) (fs.File, error) {
	file, err := s.own.FS.Open(name)
	if _, noTokenizer := fs.Stat(s.own.FS, tokenizerFiles[0]); errors.Is(err, fs.ErrNotExist) && (noTokenizer != nil || !slices.Contains(tokenizerFiles, name)) {
		return s.base.FS.Open(name)
	}
	return file, err
}

// ID names the model's folder.
func (s *Source) ID() string { return s.own.ID }

// Rank is that of the source's adapter, or 0 if it is a whole model.
func (s *Source) Rank() int {
	if s.adapter == nil {
		return 0
	}
	return s.adapter.Rank
}
