package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/api/types/network"
)

const maxDockerfileBytes = 1 << 20

var (
	// The classic builder refuses most of these, and leaves the platform's arguments empty.
	needsBuildKit = regexp.MustCompile(`(?im)^\s*(#\s*syntax\s*=|(RUN|COPY|ADD)\s+(--\S+\s+)*--(mount|network|chmod|link|parents|exclude|checksum)\b|` +
		`(RUN|COPY)\b.*[^<]<<-?["']?[a-z_]|(ARG\s+|FROM\s.*\$\{?)(TARGET|BUILD)(PLATFORM|OS|ARCH|VARIANT)(\s|\}|$))`)
	baseImage  = regexp.MustCompile(`(?m)^FROM[ \t]+(?:--\S+[ \t]+)*(\S+)(?:[ \t]+(?i:AS)[ \t]+(\S+))?\s*$`)
	otherImage = regexp.MustCompile(`(?im)^\s*(?:#\s*syntax\s*=\s*|(?:COPY|RUN)\s+(?:--\S+\s+)*(?:--|--mount=\S*\b)from=)([^\s,]+)`)
)

// build uses the classic builder, which every engine has and which shows a failed step's output, if the Dockerfile allows.
func (e *Engine) build(ctx context.Context, r recipe, tag string) (err error) {
	options := build.ImageBuildOptions{Tags: []string{tag}, Dockerfile: inlineName, Target: r.target, Remove: true, ForceRemove: true}
	text := r.dockerfile
	if text == "" {
		options.Dockerfile = r.file
		if text, err = readInside(r.dir, filepath.Join(r.dir, r.file), maxDockerfileBytes); err != nil {
			return err
		}
	}
	if err := json.Unmarshal([]byte(cmp.Or(r.args, "{}")), &options.BuildArgs); err != nil {
		return err
	}
	if needsBuildKit.MatchString(text) {
		options.Version = build.BuilderBuildKit
		if _, err := e.bridge(ctx); errdefs.IsNotFound(err) {
			options.NetworkMode = network.NetworkNone // as the classic builder has it there
		}
	}
	// The classic builder lacks the user's logins, and BuildKit can pull nothing without a client's session.
	// A name that is not there is left for the builder to report, since its line may be one of a here-document.
	for _, name := range imagesNamed(text) {
		deadline, _ := ctx.Deadline()
		_, _ = e.image(ctx, recipe{name: name}, time.Until(deadline))
	}
	sent, files := io.Pipe()
	defer sent.Close()
	go func() { files.CloseWithError(r.writeContext(files, true)) }()
	response, err := e.api.ImageBuild(ctx, sent, options)
	if err = follow(response.Body, err); err != nil && options.Version != "" {
		return explainBuildKit(err)
	}
	return err
}

func explainBuildKit(err error) error {
	switch {
	case strings.Contains(err.Error(), "parse error"):
		return fmt.Errorf("%w (here-documents and RUN --mount need Docker 23 or later)", err)
	case strings.Contains(err.Error(), "no active session"):
		return fmt.Errorf("%w (fetch that image with `docker pull`, and run again)", err)
	}
	return err
}

// imagesNamed lists those that a Dockerfile starts from, copies from or is read by, but for any that a variable names.
func imagesNamed(dockerfile string) (names []string) {
	skipped := map[string]bool{"scratch": true}
	add := func(name string) {
		isStageNumber := strings.Trim(name, "0123456789") == ""
		if !skipped[strings.ToLower(name)] && !isStageNumber && !strings.Contains(name, "$") {
			names, skipped[name] = append(names, name), true
		}
	}
	for _, from := range baseImage.FindAllStringSubmatch(dockerfile, -1) {
		add(from[1])
		skipped[strings.ToLower(from[2])] = true
	}
	for _, other := range otherImage.FindAllStringSubmatch(dockerfile, -1) {
		add(other[1])
	}
	return names
}
