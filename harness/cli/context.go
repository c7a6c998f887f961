package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/agent"
	"skillslate/harness/policy/endpoint"
	"skillslate/results/record"
	"skillslate/results/store"
)

const textContext, imageContext = "text", "image"

// A contextFlag is --context: how a model is given an episode's history.
type contextFlag struct {
	image    bool
	training bool
}

func (c *contextFlag) register(cmd *cobra.Command) {
	usage := "text, or image: draw the history for an endpoint with vision"
	if c.training {
		usage = "only text, since the trainer has no vision encoder"
	}
	cmd.Flags().Var(c, "context", usage)
	offer(cmd, "context", []string{textContext, imageContext})
}

func (c *contextFlag) Set(name string) error {
	name = strings.ToLower(name)
	switch c.image = name == imageContext; {
	case !c.image && name != textContext:
		return errors.New("use text or image")
	case c.image && c.training:
		return errors.New("the trainer has no vision encoder, so it cannot learn from a drawn history; eval takes --context image, with a vision endpoint")
	}
	return nil
}

func (c *contextFlag) String() string {
	if c.image {
		return imageContext
	}
	return textContext
}

func (c *contextFlag) Type() string { return "kind" }

// apply has endpoints draw the history. It refuses any other policy.
func (c *contextFlag) apply(options *endpoint.Options, policies []string) error {
	if !c.image {
		return nil
	}
	for _, spec := range policies {
		if !strings.HasPrefix(spec, endpoint.Prefix) {
			return fmt.Errorf("--context image needs a vision model, as --policy %sMODEL; %s has no vision encoder", endpoint.Prefix, withoutAddress(spec))
		}
	}
	options.Fold = agent.Fold
	return nil
}

// writeImages is show --images.
func writeImages(dir string, trial record.Trial) error {
	images := agent.Images(trial)
	if images == nil {
		return fmt.Errorf("--images: %s was shown none; they come with eval --context image", trial.Key)
	}
	for i, image := range images {
		err := store.WriteWhole(filepath.Join(dir, fmt.Sprintf("turn-%02d.png", i+1)), func(w io.Writer) error {
			_, err := w.Write(image.PNG)
			return err
		})
		if err != nil {
			return err
		}
	}
	logf("wrote %d images into %s", len(images), dir)
	return nil
}
