package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"skillslate/sandbox"
	"skillslate/tasks"
)

// An inventory is what can be told of a suite without running it.
type inventory struct {
	ready   []*tasks.Task
	missing []string // what the suite and its other tasks lack
	toPull  []string // images of ready tasks that the engine lacks
}

func survey(ctx context.Context, suite *tasks.Suite, where *sandboxFlag) (found inventory) {
	for _, protocol := range slices.Sorted(maps.Keys(suite.Short)) {
		found.missing = append(found.missing, fmt.Sprintf("protocol %s: %s", protocol, suite.Short[protocol]))
	}
	found.missing = append(found.missing, suite.Missing...)
	passed := map[string]string{}
	for _, name := range where.passEnv {
		passed[name] = os.Getenv(name)
	}
	for _, task := range suite.Tasks() {
		lacks := task.Obstacles
		if lacks == nil {
			lacks = missingVariables(task, passed)
		}
		if found.missing = append(found.missing, about(task, lacks...)...); len(lacks) == 0 {
			found.ready = append(found.ready, task)
		}
	}
	var err error
	if found.toPull, err = absentImages(ctx, found.ready, where); err != nil {
		found.ready, found.missing = nil, append(found.missing, err.Error())
	}
	return found
}

func containersOf(task *tasks.Task) (containers []*sandbox.Container) {
	if driver, tells := task.Driver.(tasks.Equipped); tells {
		for _, spec := range driver.Specs() {
			containers = append(containers, spec.Container)
		}
	}
	return containers
}

func missingVariables(task *tasks.Task, passed map[string]string) (lacks []string) {
	for _, container := range containersOf(task) {
		for _, env := range append([]sandbox.Env{container.Env}, container.LaterEnv...) {
			if _, err := env.Resolve(passed); err != nil && !slices.Contains(lacks, err.Error()) {
				lacks = append(lacks, err.Error())
			}
		}
	}
	return lacks
}

// absentImages fails if a task needs an engine and there is none.
func absentImages(ctx context.Context, all []*tasks.Task, where *sandboxFlag) (lines []string, err error) {
	seen := map[string]bool{"": true}
	for _, task := range all {
		for _, container := range containersOf(task) {
			_, err := where.openDocker(ctx)
			has := seen[container.Image]
			if err == nil && !has {
				has, err = where.hasImage(ctx, container.Image)
			}
			if err != nil {
				return nil, err
			}
			if seen[container.Image] = true; !has {
				lines = append(lines, about(task, "the image "+container.Image+", which a run will try to pull")...)
			}
		}
	}
	return lines, nil
}
