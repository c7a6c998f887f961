// Package cli has the harness's commands and flags. It is the only place that picks backends.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"skillslate/results/table"
)

// The exit statuses. An error that names none is bad usage or input.
const (
	statusFailed   = 1 // a gate or a check
	statusBadInput = 2
	statusNotRun   = 3 // some trials could not be run
)

// An exit ends the program with a status, and a message if it has an error.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

var errInterrupted = errors.New("interrupted")

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	log.SetOutput(io.Discard) // net/http logs what a server sends past the end of a reply, which may be a key
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		signal.Stop(signals) // a second one ends the program at once
		cancel(errInterrupted)
	}()

	root := rootCommand()
	root.SetArgs(args)

	err := root.ExecuteContext(ctx)
	ending, named := errors.AsType[exit](err)
	switch {
	case err == nil:
		return 0
	case named:
	case ctx.Err() != nil:
		ending = exit{statusNotRun, errInterrupted}
	default:
		ending = exit{statusBadInput, err}
	}
	if ending.err != nil {
		logf("harness: %v", ending.err)
	}
	return ending.status
}

func rootCommand() *cobra.Command {
	root := group("harness", "Measure whether an agent picks the right skill out of 16 and finishes its task, and train it to",
		evalCommand(), reportCommand(), initCommand(), baselineCommand(), compareCommand(), showCommand(), exportCommand(), replayCommand(),
		sftCommand(), trainCommand(), serveCommand(), auditCommand(), creditCommand(), doctorCommand(),
		group("tasks", "List, check and export a suite's tasks", tasksListCommand(), tasksCheckCommand(), tasksExportCommand()),
		slateCommand(), evolveCommand(),
		group("skills", "Check, search and measure a library of skills", skillsCheckCommand(), skillsSearchCommand(), skillsHelpfulnessCommand()),
		group("sandbox", "Try a sandbox, or remove what a killed run left", sandboxExecCommand(), sandboxCleanCommand()))
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(usageError)
	root.Version = version()
	root.SetVersionTemplate("harness {{.Version}}\n")
	addCompletions(root, choices())
	return root
}

// logf writes a line to stderr. Messages carry text from servers and files, which must not steer the terminal.
func logf(format string, args ...any) {
	fmt.Fprintln(stderr, table.Printable(fmt.Sprintf(format, args...)))
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// group makes a command that only holds others.
func group(name, about string, commands ...*cobra.Command) *cobra.Command {
	var names []string
	for _, command := range commands {
		names = append(names, command.Name())
	}
	cmd := &cobra.Command{
		Use: name, Short: about, Args: cobra.ArbitraryArgs,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}, // so that a mistyped command is what gets named
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				cmd.SetOut(os.Stderr)
				return exit{statusBadInput, cmd.Help()}
			}
			return fmt.Errorf("%s has no command %q: use %s", cmd.CommandPath(), args[0], strings.Join(names, ", "))
		},
	}
	cmd.AddCommand(commands...)
	return cmd
}

// operands accepts from least to most arguments, and any number from least if most is negative.
func operands(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return usageError(cmd, fmt.Errorf("usage: %s", cmd.UseLine()))
		}
		return nil
	}
}

// view is the flags of a command that prints a table.
type view struct {
	format table.Format
	wide   bool
}

func (v *view) register(cmd *cobra.Command, wideShows string) {
	v.format = table.Terminal
	cmd.Flags().Var(&v.format, "format", "table, markdown, csv, json or latex")
	if wideShows != "" {
		cmd.Flags().BoolVar(&v.wide, "wide", false, "also show "+wideShows)
	}
}
