package docker

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/docker/cli/cli/config"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"
	imagespec "github.com/moby/docker-image-spec/specs-go/v1"

	"skillslate/sandbox"
)

//go:embed image/Dockerfile
var usualTools string

// A recipe says where an image comes from: a name, or else a build.
type recipe struct {
	name       string
	dir        string // the context; may be empty
	dockerfile string // its text; empty for that of file
	file       string // in dir
	target     string
	args       string // a JSON object, so that recipes compare
}

// An Image is one that a trial is about to use.
type Image struct {
	Name, ID string
	Built    bool // from a task's files, whose hash is in its Name
}

// A picture is what is known of an image that the engine has.
type picture struct {
	id string
	imagespec.DockerOCIImageConfig
}

func (e *Engine) recipeOf(c *sandbox.Container) recipe {
	switch {
	case c.Image != "":
		return recipe{name: c.Image}
	case c.Dockerfile != "" || c.Dir != "":
		return recipe{dir: c.Dir, dockerfile: c.Dockerfile, file: "Dockerfile"}
	case e.options.Image != "":
		return recipe{name: e.options.Image}
	}
	return recipe{dockerfile: usualTools}
}

// HasImage reports whether the engine has an image, without pulling it.
func (e *Engine) HasImage(ctx context.Context, name string) (bool, error) {
	_, err := e.inspect(ctx, name)
	if errdefs.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

func (e *Engine) inspect(ctx context.Context, name string) (picture, error) {
	ctx, cancel := context.WithTimeout(ctx, e.options.Patience)
	defer cancel()
	found, err := e.api.ImageInspect(ctx, name)
	if err != nil || found.Config == nil {
		return picture{id: found.ID}, err
	}
	return picture{found.ID, *found.Config}, nil
}

const defaultBuildTimeout = 10 * time.Minute

// image pulls or builds one, unless the engine has it.
func (e *Engine) image(ctx context.Context, r recipe, timeout time.Duration) (picture, error) {
	timeout = cmp.Or(timeout, defaultBuildTimeout)
	return e.images.get(ctx, r, func() (picture, error) {
		if r.name != "" {
			found, err := e.obtain(ctx, r.name, "pulling "+r.name, timeout, func(ctx context.Context) error { return e.pull(ctx, r.name) })
			if err != nil {
				return found, err
			}
			return found, e.options.Admit(Image{Name: r.name, ID: found.id})
		}
		hash := sha256.New()
		fmt.Fprintf(hash, "%q %q %q\n", r.file, r.target, r.args)
		if err := r.writeContext(hash, false); err != nil {
			return picture{}, fmt.Errorf("reading the build's context: %w", err)
		}
		tag := fmt.Sprintf("skillslate-task:%.12x", hash.Sum(nil))
		return e.builds.get(ctx, tag, func() (picture, error) {
			doing := "building the image of " + cmp.Or(r.dir, "the sandbox")
			found, err := e.obtain(ctx, tag, doing, timeout, func(ctx context.Context) error { return e.build(ctx, r, tag) })
			if err != nil {
				return found, err
			}
			return found, e.options.Admit(Image{Name: tag, ID: found.id, Built: true})
		})
	})
}

func (e *Engine) obtain(ctx context.Context, name, doing string, timeout time.Duration, do func(context.Context) error) (picture, error) {
	if found, err := e.inspect(ctx, name); !errdefs.IsNotFound(err) {
		return found, err
	}
	defer time.AfterFunc(5*time.Second, func() { e.options.Logf("%s", doing) }).Stop()
	limited, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("not done within %v", timeout))
	defer cancel()
	if err := do(limited); err != nil {
		return picture{}, fmt.Errorf("%s: %w", doing, cmp.Or(context.Cause(limited), err))
	}
	return e.inspect(ctx, name)
}

// pull uses the logins that `docker login` has kept.
func (e *Engine) pull(ctx context.Context, name string) error {
	named, err := reference.ParseNormalizedNamed(name)
	if err != nil {
		return err
	}
	server := reference.Domain(named)
	if server == "docker.io" {
		server = "https://index.docker.io/v1/"
	}
	login, _ := config.LoadDefaultConfigFile(io.Discard).GetAuthConfig(server) // public images need none
	encoded, err := registry.EncodeAuthConfig(registry.AuthConfig(login))
	if err != nil {
		return err
	}
	return follow(e.api.ImagePull(ctx, name, image.PullOptions{RegistryAuth: encoded}))
}

var colourCodes = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// follow reads the engine's progress to its end. An error there comes with the last of the output.
func follow(progress io.ReadCloser, err error) error {
	if err != nil {
		return err
	}
	defer progress.Close()
	var output tail
	for messages := json.NewDecoder(progress); ; {
		var message struct{ Stream, Error string }
		switch err := messages.Decode(&message); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case message.Error != "" && output.String() != "":
			return fmt.Errorf("%s, after: %s", message.Error, strings.Join(strings.Fields(output.String()), " "))
		case message.Error != "":
			return errors.New(message.Error)
		}
		fmt.Fprint(&output, colourCodes.ReplaceAllString(message.Stream, ""))
	}
}
