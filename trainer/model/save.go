package model

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"

	"skillslate/results/store"
	"skillslate/trainer/safetensors"
	"skillslate/trainer/textfile"
)

// WeightsFile names the file of a saved folder that has the trained parameters.
func (m *Model) WeightsFile() string {
	if m.adapter != nil {
		return adapterWeightsFile
	}
	return weightsFile
}

// Save writes a folder that transformers loads or, for a model with an adapter, that PEFT does. It calls create for each file.
func (m *Model) Save(as safetensors.Type, create store.Create) error {
	text := func(name string, data []byte) error {
		return create(name, func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		})
	}
	for _, name := range companions {
		data, err := textfile.Read(m.source, name)
		if err == nil {
			err = text(name, data)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	name, config, err := m.savedConfig(as)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(config, "", "  ")
	if err == nil {
		err = text(name, append(data, '\n'))
	}
	if err == nil && m.adapter != nil {
		err = text(baseDigestFile, []byte(m.baseDigest+"\n"))
	}
	if err != nil {
		return err
	}
	return create(m.WeightsFile(), func(w io.Writer) error { return m.WriteTensors(w, as, m.Trained()) })
}

func (m *Model) savedConfig(as safetensors.Type) (name string, config any, err error) {
	if m.adapter != nil {
		return adapterConfigFile, m.adapter, nil
	}
	var fields map[string]json.RawMessage
	data, err := textfile.Read(m.source.base.FS, ConfigFile)
	if err == nil {
		data, err = decoderConfig(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &fields)
	}
	if err != nil {
		return "", nil, m.source.base.fault(ConfigFile, err)
	}
	// transformers rounds what it loads to this type, which would undo small updates.
	dtype := map[safetensors.Type]json.RawMessage{safetensors.F32: []byte(`"float32"`), safetensors.BF16: []byte(`"bfloat16"`)}[as]
	fields["dtype"], fields["torch_dtype"] = dtype, dtype
	return ConfigFile, fields, nil
}
