package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"skillslate/harness/author/slates"
	"skillslate/harness/policy"
	"skillslate/harness/policy/endpoint"
	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/skill"
)

type slateBuildFlags struct {
	suite   suiteFlags
	view    view
	options slates.Options
	writer  slates.Writer

	out, baseURL, extraBody, rewrite string
	writerSpec, embedder, reranker   string
	attempts                         []string
}

func slateBuildCommand() *cobra.Command {
	f := slateBuildFlags{
		options: slates.Options{Jobs: endpointJobs, Logf: logf},
		writer:  slates.Writer{Temperature: endpoint.DefaultTemperature, MaxTokens: 8192, Tries: 3},
	}
	cmd := &cobra.Command{
		Use: "build", Short: "Make a slate for each task of a suite, as plain files", Args: operands(0, 0),
		Example: `  harness slate build --suite ./tasks --skills ./library --writer openai:gpt-4.1 --out ./slates
  harness eval --suite ./tasks --slates ./slates --protocol all --policy openai:gpt-4.1`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.out == "" {
				return usageError(cmd, errors.New("name the folder for the slates with --out"))
			}
			return f.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.out, "out", "", "the slates' `DIR`; the same command resumes it, and changes no slate that is there")
	f.suite.register(cmd, builtin.Eval)
	flags.StringVar(&f.writerSpec, "writer", "", "the `MODEL` that writes the oracle and the misleading skills, as "+endpointModel)
	flags.StringVar(&f.embedder, "embedder", "", "the `MODEL` that finds the library's best fifty (default: BM25)")
	flags.StringVar(&f.options.QueryPrefix, "query-prefix", "", "`TEXT` to put before each task, for an embedder that wants an instruction")
	flags.StringVar(&f.reranker, "reranker", "", "the `MODEL` that picks the relevant five from those fifty")
	flags.StringVar(&f.baseURL, "base-url", "", baseURLUsage)
	flags.Uint64Var(&f.options.Seed, "seed", 0, "of the irrelevant skills")
	flags.StringVar(&f.rewrite, "rewrite", "", "misleading or oracle: write those anew though a task has its own; a new oracle gets new siblings")
	flags.StringArrayVar(&f.attempts, "attempts", nil, "a `RUN` under --condition no-skill, whose attempts an oracle is written from; may be repeated")
	flags.Var(within(&f.writer.Tries, 1, 100), "tries", "for each skill to pass the checks")
	flags.Var(within(&f.writer.Temperature, 0, 100), "temperature", "of the writer")
	flags.Var(within(&f.writer.MaxTokens, 1, 10_000_000), "max-tokens", "in one of the writer's replies")
	flags.StringVar(&f.extraBody, "extra-body", "", "a `JSON` object laid over each request to the writer; null takes a field out")
	flags.Var(within(&f.options.Jobs, 1, maxJobs), "jobs", "requests at once")
	f.view.register(cmd, "")
	return cmd
}

func (f *slateBuildFlags) checkFlags() error {
	f.options.RewriteOracle, f.options.RewriteMisleading = f.rewrite == "oracle", f.rewrite == "misleading"
	switch {
	case !slices.Contains([]string{"", "oracle", "misleading"}, f.rewrite):
		return fmt.Errorf("--rewrite is misleading or oracle, not %q", f.rewrite)
	case f.embedder+f.reranker != "" && f.suite.skills == "":
		return errors.New("--embedder and --reranker search a library: name one with --skills DIR")
	case f.options.QueryPrefix != "" && f.embedder == "":
		return errors.New("--query-prefix goes with --embedder")
	case f.attempts != nil && f.writerSpec == "":
		return errors.New("--attempts goes with --writer")
	}
	return nil
}

func (f *slateBuildFlags) chooseModels() (err error) {
	if f.options.Embedder, err = newRetriever("--embedder", f.embedder, f.baseURL); err != nil {
		return err
	}
	if f.options.Reranker, err = newRetriever("--reranker", f.reranker, f.baseURL); err != nil || f.writerSpec == "" {
		return err
	}
	server, err := parseServer("--writer", f.writerSpec, f.baseURL)
	if err != nil {
		return err
	}
	_, extra, err := promptFlags{tools: "api", extraBody: f.extraBody}.parse()
	f.writer.Name, f.writer.Endpoint = endpoint.Prefix+server.Model, endpoint.New(server, endpoint.Options{ExtraBody: extra, Logf: logf})
	f.options.Writer = &f.writer
	return err
}

// load gives the library to the build alone, so that the suite's tasks come with no more than their own skills.
func (f *slateBuildFlags) load() (_ []*tasks.Task, err error) {
	if f.suite.skills != "" {
		if f.options.Library, err = skill.Load(f.suite.skills); err != nil {
			return nil, err
		}
		f.suite.skills = ""
	}
	suite, err := f.suite.load("")
	if err != nil {
		return nil, err
	}
	if f.attempts != nil {
		if f.writer.Attempts, err = slates.LoadAttempts(f.attempts, suite.Tasks()); err != nil {
			return nil, fmt.Errorf("--attempts: %w", err)
		}
	}
	return suite.Tasks(), nil
}

func (f *slateBuildFlags) run(ctx context.Context) error {
	if err := f.checkFlags(); err != nil {
		return err
	}
	if err := f.chooseModels(); err != nil {
		return err
	}
	all, err := f.load()
	if err != nil {
		return err
	}
	build, err := slates.Begin(f.out, all, f.options)
	if err != nil {
		return err
	}
	if build.Library != nil {
		defer reportBroken(build.Library) // making slates can find more
	}
	outcomes, err := build.Run(ctx)
	switch err = errors.Join(err, build.Close()); {
	case err == nil:
		return printOutcomes(all, outcomes, f.view)
	case errors.Is(err, policy.ErrRefused):
		return err
	}
	return exit{statusNotRun, fmt.Errorf("%w; to go on, run the same command", err)}
}
