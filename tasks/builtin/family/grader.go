package family

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/builtin/service"
)

// Want is a task's final state. Files of the world that it does not name must be as they were.
// The agent may leave scratch files, but not in the Exact folders.
type Want struct {
	Files  map[string]Check // by path in the working directory
	Exact  []string         // folders that may hold no file that is neither the world's nor named above
	Probes []Probe
	Office *service.State // a Clone of the world's, changed as it should be
}

// A Probe is a hidden test: a script that runs in the working directory, in a fresh shell, once the agent is done.
type Probe struct {
	Name   string
	Script string
	Stdout Check
}

const probeTimeout = 10 * time.Second

// A grader lives on the host. Nothing of it but a probe's script ever enters the sandbox.
type grader struct {
	Want   Want
	Office *service.State
	files  sandbox.Tree
}

func (g *grader) Begin() (map[string]http.Handler, tasks.Verify) {
	var office *service.State
	services := map[string]http.Handler{}
	if g.Office != nil {
		office = g.Office.Clone()
		services[service.Port] = office.Handler()
	}
	return services, func(ctx context.Context, box sandbox.Sandbox) (tasks.Verdict, error) {
		reason, err := g.mismatch(ctx, box, office)
		if reason != "" || err != nil {
			return tasks.Verdict{Reason: reason}, err
		}
		return tasks.Verdict{Reward: 1}, nil
	}
}

func (g *grader) mismatch(ctx context.Context, box sandbox.Sandbox, office *service.State) (string, error) {
	if office != nil {
		if reason := service.Mismatch(g.Office, g.Want.Office, office); reason != "" {
			return reason, nil
		}
	}
	final, err := box.Get(ctx, Workdir)
	if err != nil {
		return "", err
	}
	if reason := g.filesMismatch(final); reason != "" {
		return reason, nil
	}
	for _, probe := range g.Want.Probes {
		var stdout strings.Builder
		result, err := box.Exec(ctx, sandbox.Command{
			// The agent can write to the folders before these on the usual PATH.
			Script: "PATH=/usr/bin:/bin\n" + probe.Script, Fresh: true, Timeout: probeTimeout, Stdout: &stdout,
		})
		if err != nil {
			return "", err
		}
		reason := probe.Stdout.mismatch(sandbox.File{Data: stdout.String()})
		if result.Limit != "" {
			reason = result.Limit.Explain()
		}
		if reason != "" {
			return fmt.Sprintf("test %q: %s", probe.Name, reason), nil
		}
	}
	return "", nil
}

func (g *grader) checks() map[string]Check {
	checks := map[string]Check{}
	for name, file := range g.files {
		checks[name] = Same(file)
	}
	maps.Copy(checks, g.Want.Files)
	return checks
}

func (g *grader) filesMismatch(final sandbox.Tree) string {
	return treeMismatch(g.checks(), final, func(name string) bool {
		return slices.ContainsFunc(g.Want.Exact, func(dir string) bool { return strings.HasPrefix(name, dir+"/") })
	})
}

// treeMismatch holds files to their checks, and refuses other files wherever closed says so.
func treeMismatch(checks map[string]Check, files sandbox.Tree, closed func(name string) bool) string {
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		file, exists := files[name]
		if _, optional := checks[name].(presence); !exists && optional {
			continue
		}
		if !exists {
			return name + ": missing"
		}
		if reason := checks[name].mismatch(file); reason != "" {
			return name + ": " + reason
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if checks[name] == nil && !files[name].Mode.IsDir() && closed(name) {
			return name + ": should not be there"
		}
	}
	return ""
}
