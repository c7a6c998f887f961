package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/mount"

	"skillslate/sandbox/docker/wire"
	"skillslate/sandbox/internal/embedded"
)

//go:embed image/*.zst
var keepers embed.FS

// The depot gives trials read-only folders without a host mount or a privilege. A slot is a volume that a
// trial's container mounts read-only, and that a rack, a container with a keeper and nothing else, can write.
type depot struct {
	mu    sync.Mutex
	rack  *link // the newest
	free  []slot
	slots int
}

type slot struct {
	rack   *link
	volume string
}

func (s slot) dir() string { return "/slots/" + s.volume }

// The slots of a rack double as a run needs more, within these bounds.
const fewestSlots, mostSlots = 4, 32

// takeSlots also sees to it that a rack is running, which marks the run as alive and fills the keeper's volume.
func (e *Engine) takeSlots(ctx context.Context, count int) ([]slot, error) {
	d := &e.depot
	d.mu.Lock()
	defer d.mu.Unlock()
	d.free = slices.DeleteFunc(d.free, func(s slot) bool { return s.rack.IsClosed() })
	for d.rack == nil || d.rack.IsClosed() || len(d.free) < count {
		if err := e.addRack(ctx); err != nil {
			return nil, err
		}
	}
	taken := slices.Clone(d.free[:count])
	d.free = d.free[count:]
	return taken, nil
}

func (d *depot) giveBack(slots []slot) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.free = append(d.free, slots...)
}

func (e *Engine) addRack(ctx context.Context) error {
	name, err := e.keeperImage(ctx)
	if err != nil {
		return fmt.Errorf("importing the keeper's image: %w", err)
	}
	p := e.newPlan(name)
	p.config.Labels[rackLabel] = "true"
	p.host.CapDrop = []string{"ALL"}
	p.host.CapAdd = []string{"DAC_OVERRIDE"} // to empty a folder that a skill has made read-only
	p.host.Mounts[0].VolumeOptions.NoCopy = false
	slots := make([]slot, min(max(e.depot.slots, fewestSlots), mostSlots))
	for i := range slots {
		slots[i].volume = newName()
		p.host.Mounts = append(p.host.Mounts, e.volume(slots[i].volume, slots[i].dir(), false))
	}
	rack := &machine{}
	if err := e.launch(rack, p.withKeeper()); err != nil {
		return err
	}
	for i := range slots {
		slots[i].rack = rack.link
	}
	e.depot.rack, e.depot.free, e.depot.slots = rack.link, append(e.depot.free, slots...), e.depot.slots+len(slots)
	return nil
}

// volume mounts one, which the engine makes if need be.
func (e *Engine) volume(name, target string, readOnly bool) mount.Mount {
	return mount.Mount{
		Type: mount.TypeVolume, Source: name, Target: target, ReadOnly: readOnly,
		VolumeOptions: &mount.VolumeOptions{NoCopy: true, Labels: e.labels()},
	}
}

// keeperImage returns the name of an image that holds the keeper alone.
func (e *Engine) keeperImage(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, e.options.Patience)
	defer cancel()
	packed, err := keepers.ReadFile("image/keeper-" + e.arch + ".zst")
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("skillslate-keeper:%.8x", sha256.Sum256(packed))
	if _, err := e.api.ImageInspect(ctx, name); !errdefs.IsNotFound(err) {
		return name, err
	}
	program, err := embedded.Unpack(packed)
	if err != nil {
		return "", err
	}
	var layer bytes.Buffer
	files := tar.NewWriter(&layer)
	err = errors.Join(
		files.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: wire.Dir[1:], Mode: 0o755}),
		addFile(files, wire.Program[1:], 0o755, program), files.Close())
	if err != nil {
		return "", err
	}
	return name, follow(e.api.ImageImport(ctx, image.ImportSource{Source: &layer, SourceName: "-"}, name, image.ImportOptions{}))
}
