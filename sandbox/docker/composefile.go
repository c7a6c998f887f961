package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/template"
	compose "github.com/compose-spec/compose-go/v2/types"
	"github.com/docker/docker/api/types/network"
	"go.yaml.in/yaml/v3"

	"skillslate/sandbox"
)

// mainService is the agent's.
const mainService = "main"

// Limits of a Compose file, whose loader takes minutes over one that is very deep or wide. An alias counts for all that it stands for.
const maxComposeBytes, maxComposeValues, maxComposeDepth = 64 << 10, 5000, 32

// The keys of a Compose file that are run, or that change no result. Any other is refused.
var (
	topKeys     = strings.Fields("name networks services version volumes")
	serviceKeys = strings.Fields(`build cap_drop command container_name cpus depends_on deploy entrypoint env_file environment expose
		extra_hosts healthcheck hostname image init labels links logging mem_limit mem_reservation network_mode networks pids_limit platform ports
		profiles pull_policy restart shm_size stdin_open stop_grace_period stop_signal tmpfs tty ulimits user volumes working_dir`)
	buildKeys    = strings.Fields("args cache_from context dockerfile dockerfile_inline labels no_cache pull tags target")
	deployKeys   = strings.Fields("resources restart_policy")
	resourceKeys = strings.Fields("cpus memory pids")
	networkKeys  = strings.Fields("driver internal labels name")
	volumeKeys   = strings.Fields("labels name")
)

// loadProject reads a Compose file. It sees no variable of the host's but those passed, and no file outside the container's Dir.
func loadProject(ctx context.Context, c *sandbox.Container, passed map[string]string) (*compose.Project, error) {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil, err
	}
	file := c.Compose
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	text, err := readInside(dir, file, maxComposeBytes)
	if err != nil {
		return nil, err
	}
	if err := checkKeys(text); err != nil {
		return nil, err
	}
	env, err := projectEnv(dir, passed, c.ComposeEnv)
	if err != nil {
		return nil, err
	}
	files := []compose.ConfigFile{{Filename: "base", Content: []byte("services: {" + mainService + ": {}}")}, {Filename: file, Content: []byte(text)}}
	project, err := loader.LoadWithContext(ctx, compose.ConfigDetails{WorkingDir: dir, ConfigFiles: files, Environment: env}, func(o *loader.Options) {
		o.SetProjectName("trial", true)
		o.SkipConsistencyCheck, o.SkipResolveEnvironment, o.SkipInclude, o.SkipExtends = true, true, true, true
		o.Interpolate.Substitute = substitute
	})
	if err != nil {
		return nil, err
	}
	for name, service := range project.Services {
		if err := checkService(dir, service); err != nil {
			return nil, fmt.Errorf("service %s: %w", name, err)
		}
	}
	return project.WithServicesEnvironmentResolved(true)
}

func projectEnv(dir string, passed, given map[string]string) (map[string]string, error) {
	env := map[string]string{}
	maps.Copy(env, passed)
	maps.Copy(env, given)
	file := filepath.Join(dir, ".env")
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return env, nil
	}
	if err := checkInside(dir, file); err != nil {
		return nil, err
	}
	defaults, err := dotenv.GetEnvFromFile(env, []string{file})
	if err == nil {
		maps.Copy(defaults, env)
	}
	return defaults, err
}

// substitute refuses a variable that has neither a value nor a default, where Compose would leave it blank.
func substitute(text string, lookUp template.Mapping) (string, error) {
	for name := range template.ExtractVariables(map[string]any{"": text}, template.DefaultPattern) {
		_, known := lookUp(name)
		if !known && !strings.Contains(text, "${"+name+":") && !strings.Contains(text, "${"+name+"-") && !strings.Contains(text, "${"+name+"+") {
			_, err := sandbox.Env{name: "${" + name + "}"}.Resolve(nil)
			return "", err
		}
	}
	return template.SubstituteWithOptions(text, lookUp, template.WithoutLogging)
}

// checkKeys reads every document of the file, since Compose merges them all.
func checkKeys(text string) error {
	room := maxComposeValues
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var top map[string]any
		err := documents.Decode(&top)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err := cmp.Or(err, checkDocument(top)); err != nil {
			return err
		}
		if room -= countValues(top, 1); room < 0 {
			return fmt.Errorf("%w: more than %d values, or %d levels", sandbox.ErrUnsupported, maxComposeValues, maxComposeDepth)
		}
	}
}

// countValues counts one that lies too deep as too many.
func countValues(value any, depth int) int {
	if depth > maxComposeDepth {
		return maxComposeValues
	}
	var inner []any
	switch value := value.(type) {
	case []any:
		inner = value
	case map[string]any:
		inner = slices.Collect(maps.Values(value))
	case map[any]any:
		inner = slices.Collect(maps.Values(value))
	}
	count := 1
	for _, item := range inner {
		count += countValues(item, depth+1)
	}
	return count
}

func checkDocument(top map[string]any) error {
	err := onlyKeys("", top, topKeys)
	for name, service := range table(top, "services") {
		where := "services." + name + "."
		resources := table(table(service, "deploy"), "resources")
		err = errors.Join(err, onlyKeys(where, service, serviceKeys),
			onlyKeys(where+"build.", table(service, "build"), buildKeys), onlyKeys(where+"deploy.", table(service, "deploy"), deployKeys),
			onlyKeys(where+"deploy.resources.reservations.", table(resources, "reservations"), resourceKeys))
		for key, joined := range table(service, "networks") {
			err = errors.Join(err, onlyKeys(where+"networks."+key+".", joined, []string{"aliases"}))
		}
	}
	for name, declared := range table(top, "networks") {
		err = errors.Join(err, onlyKeys("networks."+name+".", declared, networkKeys))
	}
	for name, volume := range table(top, "volumes") {
		err = errors.Join(err, onlyKeys("volumes."+name+".", volume, volumeKeys))
	}
	return err
}

// table returns the mapping under a key, if there is one.
func table(parent any, key string) map[string]any {
	entries, _ := parent.(map[string]any)
	child, _ := entries[key].(map[string]any)
	return child
}

func onlyKeys(where string, mapping any, allowed []string) error {
	entries, _ := mapping.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if entries[key] != false && !slices.Contains(allowed, key) && !strings.HasPrefix(key, "x-") {
			return fmt.Errorf("%w: %s%s", sandbox.ErrUnsupported, where, key)
		}
	}
	return nil
}

func checkService(dir string, service compose.ServiceConfig) (err error) {
	if mode := service.NetworkMode; !slices.Contains([]string{"", network.NetworkNone, network.NetworkBridge}, mode) && !strings.HasPrefix(mode, compose.NetworkModeServicePrefix) {
		return fmt.Errorf("%w: network_mode %s", sandbox.ErrUnsupported, mode)
	}
	if service.Name == mainService && len(service.CapDrop) > 0 {
		return fmt.Errorf("%w: cap_drop", sandbox.ErrUnsupported) // the keeper needs some
	}
	for _, file := range service.EnvFiles {
		if _, absent := os.Stat(file.Path); absent == nil {
			err = errors.Join(err, checkInside(dir, file.Path))
		}
	}
	if build := service.Build; build != nil {
		err = errors.Join(err, checkInside(dir, build.Context))
		if build.Dockerfile != "" && !filepath.IsLocal(build.Dockerfile) {
			err = errors.Join(err, fmt.Errorf("%w: the Dockerfile %s is outside its context", sandbox.ErrUnsupported, build.Dockerfile))
		}
	}
	for _, volume := range service.Volumes {
		switch volume.Type {
		case compose.VolumeTypeBind:
			err = errors.Join(err, checkInside(dir, volume.Source))
		case compose.VolumeTypeVolume, compose.VolumeTypeTmpfs:
		default:
			err = errors.Join(err, fmt.Errorf("%w: a volume of type %s", sandbox.ErrUnsupported, volume.Type))
		}
	}
	return err
}
