package docker

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/volume"
	"github.com/sourcegraph/conc/pool"
)

// The labels. A run is alive while one of its racks is, since a keeper ends with its connection.
const runLabel, rackLabel = "skillslate.run", "skillslate.rack"

func (e *Engine) labels() map[string]string { return map[string]string{runLabel: e.run} }

// Removed counts what was cleaned away.
type Removed struct{ Containers, Volumes, Networks int }

// Clean removes what killed runs have left, and with all set, what runs under way have too.
func (e *Engine) Clean(ctx context.Context, all bool) (Removed, error) {
	earlier, err := e.list(ctx, runLabel)
	if err != nil || len(earlier) == 0 {
		return Removed{}, err
	}
	// In this time the racks of a run that was just killed end, and those of a new one start.
	const settling = 2 * time.Second
	if err := sleep(ctx, settling); err != nil {
		return Removed{}, err
	}
	runs, err := e.list(ctx, runLabel)
	if err != nil {
		return Removed{}, err
	}
	var left holdings
	for run, held := range runs {
		if _, seen := earlier[run]; all || seen && !held.alive {
			left.containers = append(left.containers, held.containers...)
			left.volumes = append(left.volumes, held.volumes...)
			left.networks = append(left.networks, held.networks...)
		}
	}
	return e.remove(left)
}

// holdings are things in the engine, by name or ID.
type holdings struct {
	containers, volumes, networks []string
	alive                         bool
}

// list returns what has the label, by run.
func (e *Engine) list(ctx context.Context, label string) (map[string]holdings, error) {
	ctx, cancel := context.WithTimeout(ctx, e.options.Patience)
	defer cancel()
	having := filters.NewArgs(filters.Arg("label", label))
	containers, err := e.api.ContainerList(ctx, container.ListOptions{All: true, Filters: having})
	if err != nil {
		return nil, err
	}
	volumes, err := e.api.VolumeList(ctx, volume.ListOptions{Filters: having})
	if err != nil {
		return nil, err
	}
	networks, err := e.api.NetworkList(ctx, network.ListOptions{Filters: having})
	runs := map[string]holdings{}
	for _, c := range containers {
		held := runs[c.Labels[runLabel]]
		held.containers = append(held.containers, c.ID)
		held.alive = held.alive || c.Labels[rackLabel] != "" && c.State == container.StateRunning
		runs[c.Labels[runLabel]] = held
	}
	for _, v := range volumes.Volumes {
		held := runs[v.Labels[runLabel]]
		held.volumes = append(held.volumes, v.Name)
		runs[v.Labels[runLabel]] = held
	}
	for _, n := range networks {
		held := runs[n.Labels[runLabel]]
		held.networks = append(held.networks, n.ID)
		runs[n.Labels[runLabel]] = held
	}
	return runs, err
}

func (e *Engine) remove(h holdings) (removed Removed, err error) {
	if removed.Containers, err = e.removeEach(h.containers, e.removeContainer); err != nil {
		return removed, err
	}
	if removed.Volumes, err = e.removeEach(h.volumes, func(ctx context.Context, name string) error { return e.api.VolumeRemove(ctx, name, false) }); err != nil {
		return removed, err
	}
	removed.Networks, err = e.removeEach(h.networks, e.api.NetworkRemove)
	return removed, err
}

func (e *Engine) removeEach(ids []string, remove func(context.Context, string) error) (int, error) {
	var count atomic.Int64
	jobs := pool.New().WithMaxGoroutines(atOnce).WithErrors().WithFirstError()
	for _, id := range ids {
		jobs.Go(func() error {
			ctx, cancel := e.firmly()
			defer cancel()
			if err := remove(ctx, id); err != nil && !errdefs.IsNotFound(err) {
				return err
			}
			count.Add(1)
			return nil
		})
	}
	err := jobs.Wait()
	return int(count.Load()), err
}

func (e *Engine) removeContainer(ctx context.Context, id string) error {
	// A conflict means that the engine is busy with it: removing it for a run that was killed, say.
	// And a removal can fail within the engine while that is still noting the container's end.
	const mostFaults = 10
	for faults := 0; ; {
		err := e.api.ContainerRemove(ctx, id, container.RemoveOptions{Force: true, RemoveVolumes: true})
		if errdefs.IsInternal(err) {
			faults++
		} else if !errdefs.IsConflict(err) {
			return err
		}
		if faults == mostFaults || sleep(ctx, pollInterval) != nil {
			return err
		}
	}
}

const pollInterval = 100 * time.Millisecond

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
