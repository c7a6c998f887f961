package claw

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
)

const (
	graderName = "grader.py"
	judgePort  = "8099"
	// graderTimeout leaves room for several slow answers of a judge.
	graderTimeout = 30 * time.Minute
)

//go:embed grade.py
var gradeScript string

// runGrader runs the task's grader.py in a new container, with no network but the judge.
func (d *driver) runGrader(ctx context.Context, attempt *tasks.Attempt, stage *backstage, c conduct) (tasks.Verdict, error) {
	trace, err := d.trace(ctx, stage, c)
	if err != nil {
		return tasks.Verdict{}, err
	}
	snapshot, err := d.snapshot(ctx, attempt)
	if err != nil {
		return tasks.Verdict{}, fmt.Errorf("checking the workspace: %w", err)
	}
	grading, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	spec, files := d.spec(repositoryDir), d.tree()
	spec.Services = map[string]http.Handler{judgePort: d.options.Judge.serve(grading, abort)}
	files["grade.py"], files["trace.jsonl"] = sandbox.File{Data: gradeScript}, sandbox.File{Data: trace}
	box, err := openWith(ctx, attempt, spec, files)
	if err != nil {
		return tasks.Verdict{}, err
	}
	// The cause of a failure is at the end of a traceback.
	script := fmt.Sprintf("PYTHONPATH=src PYTHONUTF8=1 python grade.py %s trace.jsonl http://127.0.0.1:%s 2>log || { tail -c 280 log >&2; exit 1; }",
		sandbox.Quote(d.home()), judgePort)
	output, err := tasks.MustRun(grading, box, sandbox.Command{Script: script, Stdin: strings.NewReader(record.JSON(snapshot)), Timeout: graderTimeout})
	var parts map[string]float64
	if err = cmp.Or(context.Cause(grading), err); err == nil {
		err = json.Unmarshal([]byte(output), &parts)
	}
	if err != nil {
		return tasks.Verdict{}, fmt.Errorf("%s: %w", graderName, err)
	}
	verdict := tasks.Verdict{Reward: parts["score"], Parts: parts}
	delete(parts, "score")
	return verdict, nil
}
