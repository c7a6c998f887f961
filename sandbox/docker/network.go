package docker

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/network"

	"skillslate/sandbox"
)

// outsideNetwork returns the one network by which all of a run's containers reach the outside, but not each other.
// It returns none if the engine was started without networking.
func (e *Engine) outsideNetwork(ctx context.Context) (string, error) {
	return e.outside.get(ctx, struct{}{}, func() (string, error) {
		ctx, cancel := e.firmly()
		defer cancel()
		bridge, err := e.bridge(ctx)
		if errdefs.IsNotFound(err) {
			e.options.Logf("warning: tasks ask for the network, but this Docker engine gives its containers none")
			return "", nil
		} else if err != nil {
			return "", err
		}
		const mtu = "com.docker.network.driver.mtu"
		options := map[string]string{"com.docker.network.bridge.enable_icc": "false"}
		if size := bridge.Options[mtu]; size != "" {
			options[mtu] = size
		}
		return e.makeNetwork(ctx, network.CreateOptions{Options: options})
	})
}

// makeNetwork refuses an engine that drops a driver's option, as Podman does, since those keep trials apart.
func (e *Engine) makeNetwork(ctx context.Context, options network.CreateOptions) (string, error) {
	name := newName()
	options.Labels = e.labels()
	made, err := e.api.NetworkCreate(ctx, name, options)
	if err == nil && strings.Contains(made.Warning, "com.docker.network.") {
		err = fmt.Errorf("%w: this engine cannot isolate a trial's network: %s", sandbox.ErrUnsupported, made.Warning)
	}
	return name, err
}

// bridge returns the default network, which an engine that was started without networking does not find.
func (e *Engine) bridge(ctx context.Context) (network.Inspect, error) {
	return e.api.NetworkInspect(ctx, network.NetworkBridge, network.InspectOptions{})
}

// privateNetwork makes one for a trial's services, on which the host has no address. The engine's own pools
// last for some thirty networks, so it takes 32 addresses at random from a block that is reserved for tests.
func (e *Engine) privateNetwork() (name string, err error) {
	ctx, cancel := e.firmly()
	defer cancel()
	const tries = 20
	for range tries {
		name, err = e.makeNetwork(ctx, network.CreateOptions{
			Internal: true, Options: map[string]string{"com.docker.network.bridge.inhibit_ipv4": "true"},
			IPAM: &network.IPAM{Config: []network.IPAMConfig{{Subnet: fmt.Sprintf("198.19.%d.%d/27", rand.N(256), 32*rand.N(8))}}},
		})
		if err == nil || !strings.Contains(err.Error(), "overlap") {
			break
		}
	}
	return name, err
}
