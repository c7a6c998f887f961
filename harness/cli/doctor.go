package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/eval"
	"skillslate/results/record"
	"skillslate/results/table"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
)

// The states of a part. Only one that was asked for, or that is there and does not work, has failed.
const (
	partWorks  = "ok"
	partAbsent = "absent"
	partFailed = "FAILED"
)

// A diagnosis is the state of one part of the set-up.
type diagnosis struct {
	Part   string `json:"part"`
	State  string `json:"state"`
	Detail string `json:"detail"`
}

func diagnose(part, detail string, err error) diagnosis {
	if err != nil {
		return diagnosis{part, partFailed, err.Error()}
	}
	return diagnosis{part, partWorks, detail}
}

type doctorFlags struct {
	players playerFlags
	sandbox sandboxFlag
	view    view
}

func doctorCommand() *cobra.Command {
	var f doctorFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the sandbox, the Docker engine, the GPU and a model's server",
		Long: `Doctor tries each part that a run may need, and exits with 1 if one fails. A machine with no Docker or GPU passes,
unless DOCKER_HOST, --sandbox docker or --device cuda asks for it. A --policy gets the probe that comes before a run.`,
		Example: `  harness doctor
  harness doctor --sandbox docker --policy openai:Qwen/Qwen3-8B --base-url http://localhost:8000/v1`,
		Args: operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	f.players.register(cmd)
	cmd.Flag("policy").Usage = "a model to try: " + endpointModel + ", " + localPolicies + "; may be repeated"
	f.sandbox.register(cmd)
	f.view.register(cmd, "")
	return cmd
}

func (f *doctorFlags) check() error {
	if len(f.players.policies) == 0 && f.players.router+f.players.reranker != "" {
		f.players.policies = []string{lexical} // they are tried with the policy that they serve
	}
	if _, err := f.players.options(); err != nil && !errors.Is(err, errNoGPU) { // which the table tells of
		return err
	}
	return f.sandbox.check()
}

func (f *doctorFlags) run(ctx context.Context) error {
	if err := f.check(); err != nil {
		return err
	}
	found := []diagnosis{{"harness", partWorks, version()}, f.wasm(ctx), f.docker(ctx), f.cpu(), f.gpu()}
	if len(f.players.policies) == 0 {
		found = append(found, diagnosis{"model", partAbsent, "name one with --policy"})
	}
	for _, spec := range f.players.policies {
		detail, err := f.probe(ctx, spec)
		found = append(found, diagnose(withoutAddress(spec), detail, err))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	grid := table.Grid{Head: []string{"part", "state", "detail"}, Labels: 3, Widths: []int{24, 6, 80}}
	for _, d := range found {
		grid.Rows = append(grid.Rows, []string{d.Part, d.State, d.Detail})
	}
	err := table.Document{Grids: []table.Grid{grid}, Value: map[string]any{"parts": found}}.Write(os.Stdout, f.view.format)
	if err == nil && slices.ContainsFunc(found, func(d diagnosis) bool { return d.State == partFailed }) {
		return exit{status: statusFailed}
	}
	return err
}

func (f *doctorFlags) wasm(ctx context.Context) diagnosis {
	engine, err := openWasm(ctx)
	if err == nil {
		err = tryScript(ctx, engine.Start)
	}
	return diagnose(sandbox.Wasm, "runs a script", err)
}

// docker starts a container only where it is asked to, since that may build an image.
func (f *doctorFlags) docker(ctx context.Context) diagnosis {
	engine, err := f.sandbox.openDocker(ctx)
	switch asked := f.sandbox.kind == sandbox.Docker; {
	case err != nil && !asked && os.Getenv("DOCKER_HOST") == "":
		return diagnosis{sandbox.Docker, partAbsent, "only tasks in outside formats need it: " + err.Error()}
	case err != nil:
		return diagnose(sandbox.Docker, "", err)
	case asked:
		return diagnose(sandbox.Docker, engine.String()+" runs a script", tryScript(ctx, engine.Start))
	}
	return diagnose(sandbox.Docker, engine.String()+" answers; --sandbox docker starts a container too", nil)
}

func tryScript(ctx context.Context, start sandbox.Start) error {
	box, err := start(ctx, sandbox.Spec{Workdir: "/workspace", Limits: sandbox.DefaultLimits})
	if err != nil {
		return err
	}
	var output strings.Builder
	_, err = box.Exec(ctx, sandbox.Command{Script: "echo $((6 * 7)) >answer && cat answer", Stdout: &output, Timeout: sandbox.DefaultTimeout})
	if err == nil && output.String() != "42\n" {
		err = fmt.Errorf("a script that should print 42 printed %q", output.String())
	}
	return errors.Join(err, box.Close())
}

func (f *doctorFlags) cpu() diagnosis {
	device, err := (&deviceFlags{kind: "cpu"}).open()
	return diagnose("cpu", fmt.Sprint(device), err)
}

// gpu relies on the backend's own check of its kernels as it starts.
func (f *doctorFlags) gpu() diagnosis {
	device, err := openCUDA()
	if errors.Is(err, errNoGPU) && f.players.device.kind != "cuda" {
		return diagnosis{"gpu", partAbsent, err.Error()}
	}
	return diagnose("gpu", fmt.Sprint(device), err)
}

// probe tries a policy as eval does, on the longest prompt of its default suite.
func (f *doctorFlags) probe(ctx context.Context, spec string) (string, error) {
	f.players.policies = []string{spec}
	contestants, err := f.players.contestants(ctx)
	if err != nil {
		return "", err
	}
	modelSuite, _ := needs(contestants)
	options, _ := builtin.Named(modelSuite)
	options.Split = builtin.Eval
	suite, err := builtin.Generate(options)
	if err != nil {
		return "", err
	}
	plan := eval.Plan{Shard: record.Shard{Count: 1}, Conditions: []eval.Condition{eval.Mixed, eval.Router}}
	if f.players.reranker != "" {
		plan.Conditions = append(plan.Conditions, eval.Reranker)
	}
	if plan.Tasks, err = suite.Plan(tasks.ProtocolAll, 1); err != nil {
		return "", err
	}
	c := contestants[0]
	_, err = c.probe(ctx, newRunner(suite), c.requests(plan))
	return "takes the longest prompt of " + suite.Name, err
}
