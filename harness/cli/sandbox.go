package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm"
)

const wasmSandbox = "wasm"

// sandboxFlag chooses where tool calls run.
type sandboxFlag struct{ kind string }

func (s *sandboxFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.kind, "sandbox", "auto", "auto or "+wasmSandbox)
}

// resolve returns the sandbox that the flag comes to, with its version.
func (s *sandboxFlag) resolve() (string, error) {
	if s.kind != "auto" && s.kind != wasmSandbox {
		return "", fmt.Errorf("no sandbox %q: use auto or %s", s.kind, wasmSandbox)
	}
	return wasmSandbox + " " + wasm.Version(), nil
}

// open returns a way to start sandboxes, which lasts as long as the program.
func (s *sandboxFlag) open(ctx context.Context) (sandbox.Start, error) {
	if _, err := s.resolve(); err != nil {
		return nil, err
	}
	if isWatched() { // otherwise stderr may be a script's own
		defer time.AfterFunc(2*time.Second, func() { logf("compiling the sandbox; later runs find it in the cache") }).Stop()
	}
	engine, err := wasm.NewEngine(ctx, wasm.CacheDir())
	if err != nil {
		return nil, exit{statusNotRun, err}
	}
	return engine.Start, nil
}

// The statuses of a script that a limit ended: those of timeout(1), and of a process that was killed.
const statusTimedOut, statusKilled = 124, 137

func sandboxExecCommand() *cobra.Command {
	var where sandboxFlag
	var seconds float64
	cmd := &cobra.Command{
		Use:     "exec SCRIPT",
		Short:   "Run a bash script in a new sandbox, passing on its streams and exit status",
		Example: `  harness sandbox exec 'seq 5 | jq -s add'` + "\n" + `  harness sandbox exec 'sort | uniq -c' < words.txt`,
		Args:    operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !(seconds > 0 && seconds <= 1e6) { //nolint:staticcheck // in this form, NaN fails too
				return errors.New("--timeout must be above 0, and at most a million seconds")
			}
			start, err := where.open(cmd.Context())
			if err != nil {
				return err
			}
			return execScript(cmd.Context(), start, args[0], time.Duration(seconds*float64(time.Second)))
		},
	}
	where.register(cmd)
	cmd.Flags().Float64Var(&seconds, "timeout", sandbox.DefaultTimeout.Seconds(), "time limit in `seconds`")
	return cmd
}

func execScript(ctx context.Context, start sandbox.Start, script string, timeout time.Duration) error {
	box, err := start(ctx, sandbox.Spec{Workdir: "/workspace", Limits: sandbox.DefaultLimits})
	if err != nil {
		return exit{statusNotRun, err}
	}
	// Nothing is left to tidy, and a script that waits on the terminal would not notice the context.
	defer context.AfterFunc(ctx, func() { os.Exit(statusNotRun) })()
	result, err := box.Exec(ctx, sandbox.Command{Script: script, Fresh: true, Timeout: timeout, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	switch err = errors.Join(err, box.Close()); {
	case err != nil:
		return exit{statusNotRun, err}
	case result.Limit == sandbox.TimeLimit:
		return exit{statusTimedOut, errors.New(result.Limit.Explain())}
	case result.Limit != "":
		return exit{statusKilled, errors.New(result.Limit.Explain())}
	}
	return exit{status: result.ExitCode}
}
