package docker

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/docker/cli/cli/config"
	contexts "github.com/docker/cli/cli/context/docker"
	"github.com/docker/cli/cli/context/store"
	"github.com/docker/docker/client"
)

// defaultContext stands for the default socket.
const defaultContext = "default"

// newClient finds the engine as the docker command does: at the host given, else at DOCKER_HOST, else by the context in use.
func newClient(host string) (*client.Client, error) {
	if host = cmp.Or(host, os.Getenv(client.EnvOverrideHost)); host == "" {
		name := cmp.Or(os.Getenv("DOCKER_CONTEXT"), config.LoadDefaultConfigFile(io.Discard).CurrentContext, defaultContext)
		if name != defaultContext {
			endpoint, err := endpointOf(name)
			if err != nil {
				return nil, fmt.Errorf("the Docker context %s: %w; choose another with `docker context use`, or set DOCKER_HOST", name, err)
			}
			return clientAt(endpoint)
		}
	}
	endpoint := contexts.Endpoint{EndpointMeta: contexts.EndpointMeta{Host: cmp.Or(host, client.DefaultDockerHost)}}
	return clientAt(endpoint, client.WithTLSClientConfigFromEnv())
}

func endpointOf(context string) (none contexts.Endpoint, err error) {
	types := store.NewConfig(nil, store.EndpointTypeGetter(contexts.DockerEndpoint, func() any { return &contexts.EndpointMeta{} }))
	kept := store.New(config.ContextStoreDir(), types)
	metadata, err := kept.GetMetadata(context)
	if err != nil {
		return none, err
	}
	address, err := contexts.EndpointFromContext(metadata)
	if err != nil {
		return none, err
	}
	return contexts.WithTLSData(kept, context, address)
}

func clientAt(endpoint contexts.Endpoint, first ...client.Opt) (api *client.Client, err error) {
	options, err := endpoint.ClientOpts()
	if err == nil {
		api, err = client.NewClientWithOpts(append(first, options...)...)
	}
	if err != nil {
		return nil, fmt.Errorf("the Docker engine at %s: %w", endpoint.Host, err)
	}
	return api, nil
}
