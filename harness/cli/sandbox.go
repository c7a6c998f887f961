package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"skillslate/sandbox"
)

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
			if len(where.passEnv) > 0 && where.kind != sandbox.Docker {
				return errors.New("--pass-env needs --sandbox docker")
			}
			start, err := where.open(cmd.Context())
			if err != nil {
				return err
			}
			script := sandbox.Command{Script: args[0], Fresh: true, Timeout: time.Duration(seconds * float64(time.Second)), Env: sandbox.Env{}}
			for _, name := range where.passEnv {
				script.Env[name] = "${" + name + "}"
			}
			return execScript(cmd.Context(), start, script)
		},
	}
	where.register(cmd)
	cmd.Flags().Float64Var(&seconds, "timeout", sandbox.DefaultTimeout.Seconds(), "time limit in `seconds`")
	return cmd
}

func execScript(ctx context.Context, start sandbox.Start, script sandbox.Command) error {
	box, err := start(ctx, sandbox.Spec{Workdir: "/workspace", Limits: sandbox.DefaultLimits})
	if err != nil {
		return exit{statusNotRun, err}
	}
	if box.Info().Backend == sandbox.Wasm {
		// Nothing is left to tidy, and a script that waits on the terminal would not notice the context.
		defer context.AfterFunc(ctx, func() { os.Exit(statusNotRun) })()
	} else {
		signal.Ignore(syscall.SIGPIPE) // a reader that goes must not end the program before its containers
	}
	script.Stdin, script.Stdout, script.Stderr = os.Stdin, os.Stdout, os.Stderr
	result, err := box.Exec(ctx, script)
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

func sandboxCleanCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "clean", Short: "Remove the containers, volumes and networks that killed runs left in Docker", Args: operands(0, 0),
		Long:    "Clean removes the containers, volumes and networks that killed runs left in Docker. It spares runs under way, images, and all that is not ours.",
		Example: "  harness sandbox clean",
		RunE: func(cmd *cobra.Command, _ []string) error {
			engine, err := new(sandboxFlag).openDocker(cmd.Context())
			if err != nil {
				return exit{statusNotRun, err}
			}
			removed, err := engine.Clean(cmd.Context(), all)
			if err != nil {
				return exit{statusNotRun, err}
			}
			_, err = fmt.Printf("removed: containers %d, volumes %d, networks %d\n", removed.Containers, removed.Volumes, removed.Networks)
			return err
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "also those of runs that seem to be under way")
	return cmd
}
