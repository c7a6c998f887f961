package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/eval"
	"skillslate/results/table"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/trainer/shipped"
)

// choices are the values of flags that mean the same in every command.
func choices() map[string][]string {
	return map[string][]string{
		"format":    {string(table.Terminal), string(table.Markdown), string(table.CSV), string(table.JSON), string(table.LaTeX)},
		"protocol":  {tasks.Protocol385, tasks.Protocol280, tasks.ProtocolAll},
		"split":     {builtin.Eval, builtin.Validation, builtin.Train},
		"sandbox":   {autoSandbox, sandbox.Wasm, sandbox.Docker},
		"device":    deviceKinds,
		"precision": precisions,
		"tools":     {"api", "text"},
		"condition": eval.Names(eval.Conditions),
		"policy":    slices.Concat(slices.Sorted(maps.Keys(scriptedPolicies)), shipped.Names, []string{shipped.Follower}),
		"suite":     builtinSuites(),
	}
}

// addCompletions has the shell offer the values of flags, in a command and all under it. A command may have registered its own.
func addCompletions(cmd *cobra.Command, choices map[string][]string) {
	for name, values := range choices {
		if _, has := cmd.GetFlagCompletionFunc(name); !has && cmd.Flags().Lookup(name) != nil {
			offer(cmd, name, values)
		}
	}
	for _, child := range cmd.Commands() {
		addCompletions(child, choices)
	}
}

// offer completes a flag's value, or the last of a list of them. Where none fits, the shell offers paths.
func offer(cmd *cobra.Command, flag string, values []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, _ []string, typed string) (fitting []string, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		for _, value := range values {
			if strings.HasPrefix(earlier+value, typed) {
				fitting = append(fitting, earlier+value)
			}
		}
		return fitting, cobra.ShellCompDirectiveDefault
	}))
}
