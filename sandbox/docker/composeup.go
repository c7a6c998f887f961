package docker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/graph"
	compose "github.com/compose-spec/compose-go/v2/types"
	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"

	"skillslate/sandbox"
	"skillslate/sandbox/docker/wire"
)

// A project is a Compose file on its way up.
type project struct {
	*compose.Project
	box      *box
	networks map[string]string // the engine's names, by the file's
	volumes  map[string]string
}

func (b *box) startProject(ctx context.Context) error {
	loaded, err := loadProject(ctx, b.wants, b.engine.options.Passed)
	if err != nil {
		return fmt.Errorf("%s: %w", b.wants.Compose, err)
	}
	p := &project{Project: loaded, box: b, networks: map[string]string{}, volumes: map[string]string{}}
	if p.onlyCutsNetwork() {
		return b.startAlone(ctx, p.recipe(p.Services[mainService]))
	}
	if err := b.findOutside(ctx); err != nil {
		return err
	}
	b.sidecars, b.visits, b.online = map[string]*machine{}, map[string]visit{}, b.wants.Online
	err = graph.InDependencyOrder(ctx, loaded, func(ctx context.Context, name string, service compose.ServiceConfig) error {
		if err := p.start(ctx, service); err != nil {
			return fmt.Errorf("service %s: %w", name, err)
		}
		return nil
	}, graph.WithMaxConcurrency(1))
	if err != nil {
		return err
	}
	for name := range loaded.Services {
		if err := b.await(ctx, name, p.machine(name).id, healthy); err != nil {
			return err
		}
	}
	return nil
}

// onlyCutsNetwork reports whether a container that was started ahead of need will do.
func (p *project) onlyCutsNetwork() bool {
	main := p.Services[mainService]
	var bare compose.ServiceConfig
	bare.Build, bare.Image, bare.NetworkMode = main.Build, main.Image, "none"
	have, _ := json.Marshal(main) // which, unlike a comparison, takes empty and nil alike
	want, _ := json.Marshal(bare)
	return len(p.Services) == 1 && bytes.Equal(have, want)
}

func (p *project) machine(service string) *machine {
	if service == mainService {
		return p.box.main
	}
	return cmp.Or(p.box.sidecars[service], &machine{})
}

func (p *project) start(ctx context.Context, service compose.ServiceConfig) error {
	b, e := p.box, p.box.engine
	image, err := e.image(ctx, p.recipe(service), b.wants.BuildTimeout)
	if err != nil {
		return err
	}
	if err := p.awaitDependencies(ctx, service); err != nil {
		return err
	}
	m, s, planned := b.main, shapeOf(b.spec, image.id), e.newPlan(image.id)
	if service.Name != mainService {
		m = &machine{}
		b.sidecars[service.Name] = m
	} else if planned, err = e.planMain(ctx, m, s); err != nil {
		return err
	}
	if err := p.apply(service, planned); err != nil {
		return err
	}
	if service.Name != mainService {
		return e.inTurn(ctx, func() error { return e.launch(m, planned) })
	}
	own := planned.config
	own.User, own.WorkingDir, own.Env = cmp.Or(own.User, image.User), cmp.Or(own.WorkingDir, image.WorkingDir), slices.Concat(image.Env, own.Env)
	if own.Entrypoint == nil {
		own.Entrypoint = image.Entrypoint
	}
	if err := e.inTurn(ctx, func() error { return e.launch(m, planned.withKeeper()) }); err != nil {
		return err
	}
	return b.begin(ctx, s, own)
}

// recipe prefers, for the main service, a task's prebuilt image to a build, and its Dockerfile to the name that the build is to get.
func (p *project) recipe(service compose.ServiceConfig) recipe {
	wants, build := p.box.wants, service.Build
	if service.Name == mainService {
		_, missing := os.Stat(filepath.Join(wants.Dir, "Dockerfile"))
		if build != nil && wants.Image != "" || build == nil && (service.Image == "" || wants.Image == "" && missing == nil) {
			return p.box.engine.recipeOf(wants)
		}
	}
	if build == nil {
		return recipe{name: service.Image}
	}
	args, _ := json.Marshal(build.Args) // strings alone
	return recipe{
		dir: build.Context, file: filepath.ToSlash(filepath.Clean(cmp.Or(build.Dockerfile, "Dockerfile"))),
		dockerfile: build.DockerfileInline, target: build.Target, args: string(args),
	}
}

func (p *project) awaitDependencies(ctx context.Context, service compose.ServiceConfig) error {
	for name, dependency := range service.DependsOn {
		ready := map[string]condition{compose.ServiceConditionHealthy: healthy, compose.ServiceConditionCompletedSuccessfully: completed}[dependency.Condition]
		if ready == nil {
			continue
		}
		if err := p.box.await(ctx, name, p.machine(name).id, ready); err != nil && dependency.Required {
			return err
		}
	}
	return nil
}

// A condition reports whether a container that has not failed is ready.
type condition func(*container.State) bool

func completed(state *container.State) bool { return !state.Running }

func healthy(state *container.State) bool {
	return !state.Running || state.Health == nil || state.Health.Status == container.Healthy
}

func (b *box) await(ctx context.Context, service, id string, ready condition) error {
	timeout := cmp.Or(b.wants.BuildTimeout, defaultBuildTimeout)
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); {
		found, err := b.engine.examine(ctx, id)
		if err != nil {
			return err
		}
		switch state := found.State; {
		case !state.Running && state.ExitCode != 0:
			return fmt.Errorf("the service %s ended with status %d", service, state.ExitCode)
		case !state.Restarting && ready(state):
			return nil
		case state.Health != nil && state.Health.Status == container.Unhealthy && len(state.Health.Log) > 0:
			return fmt.Errorf("the service %s is unhealthy: %.300s", service, strings.TrimSpace(state.Health.Log[len(state.Health.Log)-1].Output))
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
	return fmt.Errorf("the service %s was not ready within %v", service, timeout)
}

func (e *Engine) examine(ctx context.Context, id string) (container.InspectResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, e.options.Patience)
	defer cancel()
	return e.api.ContainerInspect(ctx, id)
}

// A visit is a keeper in a sidecar, beside the sidecar's own processes.
type visit struct{ *box }

func (visit) Close() error { return nil }

func (b *box) Sidecar(ctx context.Context, service string) (sandbox.Sandbox, error) {
	if v, ok := b.visits[service]; ok {
		return v, nil
	}
	m := b.sidecars[service]
	if m == nil {
		return nil, fmt.Errorf("%w: the task has no service %s", sandbox.ErrUnsupported, service)
	}
	v := visit{&box{engine: b.engine, wants: &sandbox.Container{}, main: m, services: &services{}}}
	if err := v.enter(ctx); err != nil {
		return nil, fmt.Errorf("service %s: %w", service, err)
	}
	b.visits[service] = v
	return v, nil
}

func (v visit) enter(ctx context.Context) error {
	api, m := v.engine.api, v.main
	ctx, cancel := context.WithTimeout(ctx, v.engine.options.Patience)
	defer cancel()
	found, err := api.ContainerInspect(ctx, m.id)
	if err != nil {
		return err
	}
	keeper, err := api.ContainerExecCreate(ctx, m.id, container.ExecOptions{
		Cmd: []string{wire.Program}, User: "0:0", AttachStdin: true, AttachStdout: true, AttachStderr: true,
	})
	if err != nil {
		return err
	}
	m.link, err = v.engine.connect(ctx, func() (types.HijackedResponse, error) {
		return api.ContainerExecAttach(ctx, keeper.ID, container.ExecAttachOptions{})
	})
	if err != nil {
		return err
	}
	return v.begin(ctx, shape{}, container.Config{User: found.Config.User, WorkingDir: found.Config.WorkingDir, Env: found.Config.Env})
}
