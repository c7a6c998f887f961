package docker

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	compose "github.com/compose-spec/compose-go/v2/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
)

// apply lays a service of the Compose file over a plan.
func (p *project) apply(service compose.ServiceConfig, to *plan) error {
	config := &to.config
	config.Entrypoint, config.Cmd = []string(service.Entrypoint), []string(service.Command)
	config.User, config.WorkingDir, config.Hostname = service.User, service.WorkingDir, service.Hostname
	config.OpenStdin, config.Tty, config.Healthcheck = service.StdinOpen, service.Tty, healthOf(service.HealthCheck)
	for name, value := range service.Environment {
		if value != nil {
			config.Env = append(config.Env, name+"="+*value)
		}
	}
	to.host.Init, to.host.ExtraHosts = service.Init, service.ExtraHosts.AsList(":")
	to.host.CapDrop = service.CapDrop
	if service.Name != mainService && service.Restart != "" && service.Restart != "no" {
		to.host.RestartPolicy.Name = container.RestartPolicyOnFailure // so that none comes back with the engine
	}
	applyLimits(service, to)
	copies := p.mount(service, to)
	connect, err := p.wire(service, to)
	to.prepare = func(ctx context.Context, id string) error {
		return errors.Join(connect(ctx, id), p.copyIn(ctx, id, copies))
	}
	return err
}

func healthOf(check *compose.HealthCheckConfig) *container.HealthConfig {
	if check == nil {
		return nil
	} else if check.Disable {
		return &container.HealthConfig{Test: []string{"NONE"}}
	}
	return &container.HealthConfig{
		Test: check.Test, Retries: int(valueOf(check.Retries)), Timeout: time.Duration(valueOf(check.Timeout)),
		Interval: time.Duration(valueOf(check.Interval)), StartPeriod: time.Duration(valueOf(check.StartPeriod)),
	}
}

func valueOf[T any](optional *T) (value T) {
	if optional != nil {
		return *optional
	}
	return value
}

func applyLimits(service compose.ServiceConfig, to *plan) {
	to.limit(float64(service.CPUS), int64(service.MemLimit), service.PidsLimit)
	limits := valueOf(valueOf(service.Deploy).Resources.Limits)
	to.limit(float64(limits.NanoCPUs), int64(limits.MemoryBytes), limits.Pids)
	to.host.ShmSize = int64(service.ShmSize)
	for name, limit := range service.Ulimits {
		to.host.Ulimits = append(to.host.Ulimits, &container.Ulimit{Name: name, Soft: int64(limit.Soft + limit.Single), Hard: int64(limit.Hard + limit.Single)})
	}
}

// mount gives a service the trial's own volumes, and returns the binds that are to be copied in.
// A folder that is bound becomes a volume with a copy of it, which services share.
func (p *project) mount(service compose.ServiceConfig, to *plan) (copies []compose.ServiceVolumeConfig) {
	for _, entry := range service.Tmpfs {
		target, options, _ := strings.Cut(entry, ":")
		to.host.Tmpfs[target] = options
	}
	for _, volume := range service.Volumes {
		isBind := volume.Type == compose.VolumeTypeBind
		if volume.Type == compose.VolumeTypeTmpfs {
			to.host.Tmpfs[volume.Target] = "size=" + strconv.FormatInt(int64(valueOf(volume.Tmpfs).Size), 10)
			continue
		}
		info, err := os.Stat(volume.Source)
		if isBind && err == nil && !info.IsDir() {
			copies = append(copies, volume)
			continue
		}
		name := p.volumes[volume.Source]
		if name == "" || volume.Source == "" {
			name = newName()
			p.volumes[volume.Source], p.box.used.volumes = name, append(p.box.used.volumes, name)
			if isBind && !errors.Is(err, fs.ErrNotExist) {
				copies = append(copies, volume)
			}
		}
		mounted := p.box.engine.volume(name, volume.Target, volume.ReadOnly && !isBind) // the engine copies into no read-only volume
		mounted.VolumeOptions.NoCopy = isBind || valueOf(volume.Volume).NoCopy
		to.host.Mounts = append(to.host.Mounts, mounted)
	}
	return copies
}

func (p *project) copyIn(ctx context.Context, id string, binds []compose.ServiceVolumeConfig) error {
	if len(binds) == 0 {
		return nil
	}
	sent, written := io.Pipe()
	defer sent.Close()
	go func() {
		a := archiver{files: tar.NewWriter(written), withTimes: true}
		var err error
		for _, bind := range binds {
			err = errors.Join(err, a.add(bind.Source, strings.TrimPrefix(bind.Target, "/")))
		}
		written.CloseWithError(errors.Join(err, a.files.Close()))
	}()
	return p.box.engine.api.CopyToContainer(ctx, id, "/", sent, container.CopyToContainerOptions{})
}

// wire plans a service's first network, and returns what connects it to the rest.
func (p *project) wire(service compose.ServiceConfig, to *plan) (func(ctx context.Context, id string) error, error) {
	b := p.box
	endpoints, reachesOut := map[string]*network.EndpointSettings{}, false
	if other, shares := strings.CutPrefix(service.NetworkMode, compose.NetworkModeServicePrefix); shares {
		to.join("container:" + p.machine(other).id)
	}
	if service.NetworkMode == network.NetworkBridge { // the trial's own stands in for the engine's
		service.Networks = map[string]*compose.ServiceNetworkConfig{network.NetworkBridge: nil}
	}
	for name, joined := range service.Networks {
		if p.networks[name] == "" {
			made, err := b.engine.privateNetwork()
			if err != nil {
				return nil, err
			}
			p.networks[name], b.used.networks = made, append(b.used.networks, made)
		}
		endpoints[p.networks[name]] = &network.EndpointSettings{Aliases: slices.Concat(p.namesOf(service), valueOf(joined).Aliases)}
		reachesOut = reachesOut || !p.Networks[name].Internal
	}
	if names := slices.Sorted(maps.Keys(endpoints)); len(names) > 0 {
		to.join(names[0])
		to.network.EndpointsConfig = map[string]*network.EndpointSettings{names[0]: endpoints[names[0]]}
		delete(endpoints, names[0])
	}
	return func(ctx context.Context, id string) (err error) {
		if reachesOut && b.outside != "" {
			if b.wired = append(b.wired, id); b.online {
				endpoints[b.outside] = nil
			}
		}
		for name, endpoint := range endpoints {
			err = errors.Join(err, b.engine.api.NetworkConnect(ctx, name, id, endpoint))
		}
		return err
	}, nil
}

// namesOf returns those by which the other services know one.
func (p *project) namesOf(service compose.ServiceConfig) []string {
	names := []string{service.Name, service.ContainerName, service.Hostname}
	for _, other := range p.Services {
		for _, link := range other.Links {
			if name, alias, _ := strings.Cut(link, ":"); name == service.Name {
				names = append(names, alias)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
