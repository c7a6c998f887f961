package docker

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"

	"skillslate/sandbox"
	"skillslate/sandbox/docker/wire"
)

// A machine is a container, with its keeper's link if it has one.
type machine struct {
	id    string
	link  *link
	slots []slot // in the order of their mount points
}

// A plan is what a container is made from.
type plan struct {
	config  container.Config
	host    container.HostConfig
	network network.NetworkingConfig
	prepare func(ctx context.Context, id string) error // before it starts; may be nil
}

const defaultProcesses = 4096

// newPlan has no network, no log and the keeper's volume.
func (e *Engine) newPlan(image string) *plan {
	return &plan{
		config: container.Config{Image: image, Labels: e.labels(), NetworkDisabled: true},
		host: container.HostConfig{
			NetworkMode: network.NetworkNone, LogConfig: container.LogConfig{Type: "none"},
			Mounts:    []mount.Mount{e.volume("skillslate-"+e.run, wire.Dir, true)},
			Resources: container.Resources{PidsLimit: new(int64(defaultProcesses))},
			Tmpfs:     map[string]string{},
		},
	}
}

func (p *plan) withKeeper() *plan {
	p.config.Entrypoint, p.config.Cmd, p.config.User, p.config.Tty = []string{wire.Program}, nil, "0:0", false
	p.config.OpenStdin, p.config.StdinOnce, p.config.AttachStdin = true, true, true
	p.host.Init, p.config.StopSignal = new(false), "SIGKILL" // it heeds no other
	return p
}

func (p *plan) hasKeeper() bool { return slices.Equal(p.config.Entrypoint, []string{wire.Program}) }

func (p *plan) join(name string) {
	p.config.NetworkDisabled, p.host.NetworkMode = false, container.NetworkMode(name)
}

// limit leaves as they are the limits that are given as zero.
func (p *plan) limit(cpus float64, memory, processes int64) {
	if cpus > 0 {
		// Unlike NanoCPUs, a quota may be more than the engine has.
		const period = 100_000
		p.host.CPUPeriod, p.host.CPUQuota = period, int64(cpus*period)
	}
	if memory > 0 {
		p.host.Memory, p.host.MemorySwap = memory, memory
	}
	if processes > 0 {
		p.host.PidsLimit = &processes
	}
}

// A shape is all that has to be known of a trial before its container starts.
type shape struct {
	image     string
	mounts    string // the read-only mount points, each ended by a NUL
	network   string // empty for none
	plain     bool   // the task has no Container
	workdir   string // if plain
	limits    sandbox.Limits
	cpus      float64
	processes int
}

func shapeOf(spec sandbox.Spec, image string) shape {
	s := shape{image: image, limits: spec.Limits}
	for _, dir := range slices.Sorted(maps.Keys(spec.ReadOnly)) {
		s.mounts += dir + "\x00"
	}
	if spec.Container == nil {
		s.plain, s.workdir, s.cpus, s.processes = true, path.Clean(spec.Workdir), 1, 1024
	} else {
		s.cpus, s.processes = spec.Container.CPUs, spec.Container.Processes
	}
	return s
}

func (s shape) mountPoints() []string {
	return strings.FieldsFunc(s.mounts, func(r rune) bool { return r == 0 })
}

// planMain takes the slots for a trial's container, and plans it.
func (e *Engine) planMain(ctx context.Context, m *machine, s shape) (p *plan, err error) {
	if m.slots, err = e.takeSlots(ctx, len(s.mountPoints())); err != nil {
		return nil, err
	}
	p = e.newPlan(s.image)
	for i, dir := range s.mountPoints() {
		p.host.Mounts = append(p.host.Mounts, e.volume(m.slots[i].volume, dir, true))
	}
	p.limit(s.cpus, s.limits.Memory, int64(s.processes))
	if s.network != "" {
		p.join(s.network)
	}
	if s.plain {
		quota := fmt.Sprintf("exec,size=%d,nr_inodes=%d", s.limits.Disk, s.limits.Files)
		if s.workdir != "/" {
			p.host.Tmpfs[s.workdir] = quota + ",mode=755"
		}
		p.host.Tmpfs["/tmp"] = quota
		p.host.SecurityOpt = []string{"no-new-privileges"} // a task's own image may count on sudo
	}
	return p, nil
}

// boot starts a container that a trial of the shape can use.
func (e *Engine) boot(ctx context.Context, s shape) (*machine, error) {
	m := &machine{}
	err := e.inTurn(ctx, func() error {
		p, err := e.planMain(ctx, m, s)
		if err != nil {
			return err
		}
		return e.launch(m, p.withKeeper())
	})
	if err != nil {
		e.discard(holdings{}, m)
		return nil, err
	}
	return m, nil
}

// launch makes and starts a container. Even with an error, m has what is to be removed.
func (e *Engine) launch(m *machine, p *plan) error {
	ctx, cancel := e.firmly()
	defer cancel()
	made, err := e.api.ContainerCreate(ctx, &p.config, &p.host, &p.network, nil, "")
	e.passOn(made.Warnings)
	if m.id = made.ID; err == nil && p.prepare != nil {
		err = p.prepare(ctx, m.id)
	}
	if err == nil && p.hasKeeper() {
		m.link, err = e.connect(ctx, func() (types.HijackedResponse, error) {
			return e.api.ContainerAttach(ctx, m.id, container.AttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
		})
	}
	if err != nil {
		return err
	}
	return e.api.ContainerStart(ctx, m.id, container.StartOptions{})
}

// passOn logs, once each, the warnings that bear on results: of a limit that the engine drops,
// as a rootless one may, and of an image that is for another processor.
func (e *Engine) passOn(warnings []string) {
	for _, warning := range warnings {
		matters := strings.Contains(warning, "discarded") || strings.Contains(warning, "platform")
		if _, said := e.warned.LoadOrStore(warning, true); matters && !said {
			e.options.Logf("warning: Docker says: %s", warning)
		}
	}
}

// discard removes machines, and then what they used, while trials go on. Close takes what it misses.
func (e *Engine) discard(used holdings, machines ...*machine) {
	e.work.Go(func() {
		for _, m := range machines {
			if m.id != "" {
				used.containers = append(used.containers, m.id)
			}
		}
		err := e.inTurn(e.closing, func() error {
			_, err := e.remove(used)
			return err
		})
		for _, m := range machines {
			if m.link != nil {
				m.link.Close()
			}
			if err == nil {
				e.depot.giveBack(m.slots)
			}
		}
	})
}
