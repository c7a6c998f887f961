package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"sync"

	"skillslate/results/store"
	"skillslate/sandbox/docker"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// imagesFile is in a run's folder, and has the ID that each image's name stood for when the run first used it.
const imagesFile = "images.json"

const maxImagesBytes = 64 << 20

// imagePins hold a resumed run to the images that it began with, since a task's digest has only their names.
type imagePins struct {
	dir func() string // the run's folder, which may be chosen late; empty for a command that has none

	mu  sync.Mutex
	ids map[string]string
}

func (p *imagePins) admit(image docker.Image) error {
	if p.dir() == "" {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	path := filepath.Join(p.dir(), imagesFile)
	if err := p.load(path); err != nil {
		return fmt.Errorf("%w: %s: %w; mend it or remove it", tasks.ErrCannotRun, path, err)
	}
	switch first := p.ids[image.Name]; {
	case first == image.ID:
		return nil
	case first == "":
		p.ids[image.Name] = image.ID
		return store.WriteWhole(path, p.write)
	case image.Built: // no two builds are alike, so a refusal would tie a run to one machine
		logf("warning: %s has been built again since this run began, and may have newer packages", image.Name)
		return nil
	default:
		return fmt.Errorf("%w: %s is not the image that this run began with. Put that back with `docker tag %s %[2]s`, use another --out, "+
			"or remove the name from %[4]s to go on with the new one", tasks.ErrCannotRun, image.Name, first, path)
	}
}

func (p *imagePins) load(path string) error {
	if p.ids != nil {
		return nil
	}
	var stored map[string]string
	text, err := skill.ReadText(path, maxImagesBytes)
	if err == nil {
		err = json.Unmarshal([]byte(text), &stored)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	p.ids = map[string]string{}
	maps.Copy(p.ids, stored)
	return nil
}

func (p *imagePins) write(file io.Writer) error {
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	return encoder.Encode(p.ids)
}
