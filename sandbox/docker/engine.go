// Package docker is the sandbox that runs real images, on the engine that the docker command would use.
//
// A container's first process is the keeper, a small static program that runs its commands. So a
// trial costs the engine one container and one connection, however many commands it runs.
package docker

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/docker/docker/client"

	"skillslate/sandbox"
)

// Options are the user's choices, all optional.
type Options struct {
	Host     string            // in place of DOCKER_HOST
	Image    string            // for tasks that name none, in place of the one with the usual tools
	Passed   map[string]string // the host's variables that tasks may ask for
	Patience time.Duration     // for an answer that is due; zero for a minute
	Disk     int64             // the bytes that a container may write, unless its Limits give more; zero for 16 GiB
	Admit    func(Image) error // is asked before an image's first use, from many trials at once
	Logf     func(format string, args ...any)
}

const defaultDisk = 16 << 30

// An Engine starts sandboxes. It is safe for concurrent use. Close removes all that it has made but images.
type Engine struct {
	options Options
	api     *client.Client
	arch    string
	version string
	run     string // labels all that it makes

	images  memo[recipe, picture]
	builds  memo[string, picture] // by tag
	outside memo[struct{}, string]
	depot   depot
	spares  spares
	warned  sync.Map // the engine's warnings that have been passed on

	turns   chan struct{} // for starting and removing containers
	work    sync.WaitGroup
	closing context.Context
	stop    context.CancelFunc
}

// atOnce containers are started or removed at a time. More only queue in the engine, where they cannot be called off.
const atOnce = 16

// Open connects to an engine.
func Open(ctx context.Context, options Options) (*Engine, error) {
	options.Patience, options.Disk = cmp.Or(options.Patience, time.Minute), cmp.Or(options.Disk, defaultDisk)
	if options.Admit == nil {
		options.Admit = func(Image) error { return nil }
	}
	if options.Logf == nil {
		options.Logf = func(string, ...any) {}
	}
	api, err := newClient(options.Host)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, options.Patience)
	defer cancel()
	version, err := api.ServerVersion(ctx)
	if err != nil {
		return nil, fmt.Errorf("no Docker engine answers; start one, or set DOCKER_HOST: %w", err)
	}
	if version.Os != "linux" || version.Arch != "amd64" && version.Arch != "arm64" {
		return nil, fmt.Errorf("%w: the Docker engine runs %s/%s, not Linux on amd64 or arm64", sandbox.ErrUnsupported, version.Os, version.Arch)
	}
	e := &Engine{options: options, api: api, arch: version.Arch, version: version.Version, run: newID(), turns: make(chan struct{}, atOnce)}
	e.spares.seen = map[shape]bool{}
	e.closing, e.stop = context.WithCancel(context.Background())
	return e, nil
}

func (e *Engine) String() string { return "Docker " + e.version + " on " + e.arch }

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// newName returns one for a volume or a network.
func newName() string { return "skillslate-" + newID() }

// firmly gives a call that makes or removes something the time to finish. Were it cut short,
// the engine might finish it after the last look for what to remove.
func (e *Engine) firmly() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), e.options.Patience)
}

// inTurn runs a job once the engine has room for it.
func (e *Engine) inTurn(ctx context.Context, job func() error) error {
	select {
	case e.turns <- struct{}{}:
		defer func() { <-e.turns }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return job()
}

// Close removes the engine's containers, volumes and networks. No Start may be under way.
func (e *Engine) Close() error {
	e.stop()
	e.work.Wait()
	defer e.api.Close()
	runs, err := e.list(context.Background(), runLabel+"="+e.run)
	if err == nil {
		_, err = e.remove(runs[e.run])
	}
	if err != nil {
		return fmt.Errorf("removing containers: %w; `harness sandbox clean` removes what is left", err)
	}
	return nil
}
