package claw

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks"
)

// snapshot runs env_snapshot_commands, and returns their results as graders expect them. They run on a copy of the
// workspace in a new container, where nothing else that the agent changed can reach them.
func (d *driver) snapshot(ctx context.Context, attempt *tasks.Attempt) (object, error) {
	results := object{}
	if len(d.manifest.SnapshotCommands) == 0 {
		return results, nil
	}
	left, err := attempt.Get(ctx, workdir)
	if err != nil {
		return nil, err
	}
	box, err := openWith(ctx, attempt, d.spec(workdir), overlay(left.Copyable(), d.graderFiles))
	if err == nil {
		_, err = tasks.MustRun(ctx, box, sandbox.Command{Script: unlink(d.graderFiles)})
	}
	if err != nil {
		return nil, err
	}
	for _, command := range d.manifest.SnapshotCommands {
		var stdout, stderr strings.Builder
		result, err := box.Exec(ctx, sandbox.Command{
			Script: d.isolatePython() + command, Fresh: true, Stdout: &stdout, Stderr: &stderr,
			Timeout: time.Duration(d.manifest.Environment.SnapshotSeconds) * time.Second,
		})
		if err != nil {
			return nil, err
		}
		if result.Limit != "" {
			results["cmd:"+command] = object{"exit_code": result.ExitCode, "stdout": "", "stderr": result.Limit.Explain()}
		} else {
			results["cmd:"+command] = object{"exit_code": result.ExitCode, "stdout": stdout.String(), "stderr": stderr.String()}
		}
	}
	return results, nil
}

// overlay lays the grader's files over the agent's, less any link or file that is in their way.
func overlay(agents, graders sandbox.Tree) sandbox.Tree {
	parents, files := parentsOf(graders), maps.Clone(graders)
	for name, file := range agents {
		inTheWay := parents[name]
		for dir := name; dir != "." && !inTheWay; dir = path.Dir(dir) {
			_, inTheWay = graders[dir]
		}
		if !inTheWay {
			files[name] = file
		}
	}
	return files
}

func parentsOf(files sandbox.Tree) map[string]bool {
	parents := map[string]bool{}
	for name := range files {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			parents[dir] = true
		}
	}
	return parents
}

// unlink is a script that removes any link to the grader's files or their folders, which would pass them off as the agent's work.
func unlink(graders sandbox.Tree) string {
	var targets strings.Builder
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(graders)), maps.Keys(parentsOf(graders))) {
		targets.WriteString(" " + sandbox.Quote(name))
	}
	return `find . -type l -print0 | while IFS= read -rd '' link; do
	for target in` + targets.String() + `; do if [ "$link" -ef "$target" ]; then rm -- "$link"; fi; done
done`
}

// isolatePython starts a script. It keeps Python from importing the agent's files, as a json.py beside a grader's
// script would be, while the agent's own programs run as they did for it.
func (d *driver) isolatePython() string {
	patterns := []string{"-c"}
	for _, name := range d.manifest.GraderFiles {
		for _, spelling := range []string{path.Join(workdir, name), path.Clean(name), "./" + path.Clean(name)} {
			patterns = append(patterns, sandbox.Quote(spelling), sandbox.Quote(spelling+"/")+"*")
		}
	}
	var functions strings.Builder
	for _, python := range []string{"python", "python3"} {
		fmt.Fprintf(&functions, "%[1]s() { case $1 in %[2]s) set -- -I \"$@\" ;; esac; command %[1]s \"$@\"; }\n", python, strings.Join(patterns, "|"))
	}
	return functions.String()
}
