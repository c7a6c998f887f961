package model

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"maps"
	"slices"

	"skillslate/kernels"
	"skillslate/trainer/safetensors"
	"skillslate/trainer/textfile"
)

// pieceValues is about how many values are on the host at once, on their way to or from a file.
const pieceValues = 1 << 18

// An archive is a folder's open weight files.
type archive struct {
	folder Folder
	name   string           // of the file that lists them
	shards map[string]shard // by tensor
	open   []io.Closer
}

type shard struct {
	*safetensors.File
	name string
}

// openWeights opens a whole model's weights, in one file or in shards.
func openWeights(folder Folder) (*archive, error) {
	a, err := openArchive(folder, weightsFile, weightsFile)
	if !errors.Is(err, fs.ErrNotExist) {
		return a, err
	}
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	data, err := textfile.Read(folder.FS, shardsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has neither %s nor %s; weights in other formats cannot be read", folder.ID, weightsFile, shardsFile)
	} else if err == nil {
		err = json.Unmarshal(data, &index)
	}
	if err != nil {
		return nil, folder.fault(shardsFile, err)
	}
	return openArchive(folder, shardsFile, slices.Compact(slices.Sorted(maps.Values(index.Files)))...)
}

func openArchive(folder Folder, name string, files ...string) (*archive, error) {
	a := &archive{folder: folder, name: name, shards: map[string]shard{}}
	for _, file := range files {
		if err := a.add(file); err != nil {
			a.close()
			return nil, folder.fault(file, err)
		}
	}
	return a, nil
}

func (a *archive) add(name string) error {
	file, err := a.folder.FS.Open(name)
	if err != nil {
		return err
	}
	a.open = append(a.open, file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	reader, isFile := file.(io.ReaderAt)
	if !isFile || info.IsDir() {
		return errors.New("not a file")
	}
	opened, err := safetensors.Open(reader, info.Size())
	if err != nil {
		return fmt.Errorf("damaged: %w", err)
	}
	for tensor := range opened.Entries {
		a.shards[tensor] = shard{opened, name}
	}
	return nil
}

func (a *archive) close() {
	for _, file := range a.open {
		file.Close()
	}
}

func (a *archive) has(tensor string) bool { return a.shards[tensor].File != nil }

// nameOf returns a parameter's name in the files.
func (a *archive) nameOf(p *Param) string {
	if a.has(nested(p.Name)) {
		return nested(p.Name)
	}
	return p.Name
}

// find checks that the archive has a parameter in its shape, and returns how it is stored.
func (a *archive) find(p *Param) (safetensors.Type, error) {
	name := a.nameOf(p)
	if !a.has(name) {
		return "", a.folder.fault(a.name, fmt.Errorf("it has no tensor %s", p.Name))
	}
	s := a.shards[name]
	if shape := s.Entries[name].Shape; !slices.Equal(shape, p.dimensions()) {
		return "", a.folder.fault(s.name, fmt.Errorf("%s has the shape %v, and the configuration wants %v", name, shape, p.dimensions()))
	}
	return s.Entries[name].Type, nil
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// upload sets a parameter that find has accepted, and writes a checksum of each piece to sums.
func (a *archive) upload(device kernels.Device, p *Param, sums io.Writer) error {
	name := a.nameOf(p)
	s := a.shards[name]
	for first, values := range pieces(p.Value.Shape) {
		raw, err := s.Read(values, name, first*p.Value.Cols)
		if err != nil {
			return a.folder.fault(s.name, err)
		}
		device.Write(p.Value, first, values)
		if err := binary.Write(sums, binary.LittleEndian, crc32.Checksum(raw, castagnoli)); err != nil {
			return err
		}
	}
	return nil
}

// pieces yields the first row of each piece of a tensor, and room for its values.
func pieces(shape kernels.Shape) iter.Seq2[int, []float32] {
	return func(yield func(int, []float32) bool) {
		rows := min((pieceValues/shape.Cols/kernels.PageRows+1)*kernels.PageRows, shape.Rows)
		room := make([]float32, rows*shape.Cols)
		for first := 0; first < shape.Rows && yield(first, room[:min(rows, shape.Rows-first)*shape.Cols]); {
			first += rows
		}
	}
}

func (m *Model) download(t kernels.Tensor, emit func([]float32) error) error {
	for first, values := range pieces(t.Shape) {
		if err := m.Device.Read(values, t, first); err != nil {
			return err
		}
		if err := emit(values); err != nil {
			return err
		}
	}
	return nil
}

// Restore sets parameters from a file that [Model.WriteTensors] wrote.
func (m *Model) Restore(folder Folder, file string, params []*Param) error {
	a, err := openArchive(folder, file, file)
	if err != nil {
		return err
	}
	defer a.close()
	for i := 0; err == nil && i < len(params); i++ {
		if _, err = a.find(params[i]); err == nil {
			err = a.upload(m.Device, params[i], io.Discard)
		}
	}
	return err
}

// WriteTensors writes parameters as a safetensors file.
func (m *Model) WriteTensors(w io.Writer, as safetensors.Type, params []*Param) error {
	tensors := make([]safetensors.Tensor, len(params))
	for i, p := range params {
		tensors[i] = safetensors.Tensor{Name: p.Name, Shape: p.dimensions(), Values: func(emit func([]float32) error) error {
			return m.download(p.Value, emit)
		}}
	}
	return safetensors.Write(w, as, tensors)
}
