package docker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/docker/docker/api/types/container"

	"skillslate/sandbox"
	"skillslate/sandbox/docker/wire"
)

// Start is a [sandbox.Start].
func (e *Engine) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	b := &box{engine: e, spec: spec, wants: cmp.Or(spec.Container, &sandbox.Container{}), main: &machine{}, services: &services{handlers: spec.Services}}
	b.disk = max(spec.Limits.Disk, e.options.Disk)
	if err := b.start(ctx); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *box) start(ctx context.Context) (err error) {
	for _, env := range b.wants.LaterEnv {
		if _, err := env.Resolve(b.engine.options.Passed); err != nil {
			return err
		}
	}
	if b.env, err = b.wants.Env.Resolve(b.engine.options.Passed); err != nil {
		return err
	}
	// A rack comes first: sidecars need its keeper, and without it Clean would take the network of a run that is still building.
	if _, err := b.engine.takeSlots(ctx, 0); err != nil {
		return err
	}
	if b.wants.Compose != "" {
		return b.startProject(ctx)
	}
	if err := b.findOutside(ctx); err != nil {
		return err
	}
	return b.startAlone(ctx, b.engine.recipeOf(b.wants))
}

func (b *box) findOutside(ctx context.Context) (err error) {
	if b.wants.Online || b.wants.Switched {
		if b.outside, err = b.engine.outsideNetwork(ctx); err != nil {
			return fmt.Errorf("making the network: %w", err)
		}
	}
	return nil
}

func (b *box) startAlone(ctx context.Context, r recipe) error {
	image, err := b.engine.image(ctx, r, b.wants.BuildTimeout)
	if err != nil {
		return err
	}
	s := shapeOf(b.spec, image.id)
	s.network = b.outside
	checked := image.Healthcheck != nil && len(image.Healthcheck.Test) > 1
	obtain := b.engine.machineFor
	if checked {
		obtain = b.engine.boot // a spare would fail its checks while it waits
	}
	m, err := obtain(ctx, s)
	if err != nil {
		return err
	}
	b.main, b.wired, b.online = m, []string{m.id}, true
	if err := b.SetOnline(ctx, b.wants.Online); err != nil {
		return err
	}
	if err := b.begin(ctx, s, container.Config{Entrypoint: image.Entrypoint, User: image.User, WorkingDir: image.WorkingDir, Env: image.Env}); err != nil || !checked {
		return err
	}
	return b.await(ctx, mainService, m.id, healthy)
}

// idle is the command that an entry point is given, unless a Compose file has another.
var idle = []string{"sh", "-c", "sleep infinity"}

// begin readies the main container, which would have run as own says but for the keeper.
func (b *box) begin(ctx context.Context, s shape, own container.Config) error {
	for i, dir := range s.mountPoints() {
		at := b.main.slots[i]
		if err := put(ctx, at.rack, wire.Put{Dir: at.dir(), Empty: true}, b.spec.ReadOnly[dir]); err != nil {
			return fmt.Errorf("filling %s: %w", dir, err)
		}
	}
	b.info = sandbox.Info{Backend: sandbox.Docker, Workdir: path.Clean(cmp.Or(b.spec.Workdir, own.WorkingDir, "/")), ImageUser: cmp.Or(own.User, "0")}
	setup := wire.Begin{
		Workdir: b.info.Workdir, User: cmp.Or(b.wants.User, own.User), Env: slices.Concat(own.Env, b.env),
		Watch: s.mountPoints(), Ports: slices.Collect(maps.Keys(b.spec.Services)), KeepServers: b.wants.KeepServers, Disk: b.disk,
		Entry: wire.Entry{Args: slices.Concat(own.Entrypoint, own.Cmd), Dir: own.WorkingDir, User: own.User},
	}
	if s.plain {
		setup.Entry = wire.Entry{}
	} else if len(own.Entrypoint) > 0 && len(own.Cmd) == 0 {
		setup.Entry.Args = append(setup.Entry.Args, idle...)
	}
	go b.services.serve(b.main.link)
	_, err := b.main.link.do(ctx, call{Request: wire.Request{Begin: &setup}})
	return err
}
