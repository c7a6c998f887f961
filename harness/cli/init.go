package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/author/starter"
	"skillslate/harness/policy/endpoint"
	"skillslate/sandbox"
	"skillslate/tasks/cases"
	"skillslate/tasks/skill"
)

type initFlags struct {
	out, policy, baseURL, extraBody string

	serverFlag string // for the commands that init suggests
}

func initCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use: "init DIR", Short: "Write starter cases and a CI job for a library of skills", Args: operands(1, 1),
		Long:    fmt.Sprintf("Init writes %s and %s for the library in DIR. It replaces no file.", starter.CasesFile, starter.JobFile),
		Example: "  harness init skills\n  harness init .claude/skills --policy openai:Qwen/Qwen3-8B --base-url http://localhost:8000/v1",
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", ".", "the `DIR` that gets the files: the root of your repository")
	flags.StringVar(&f.policy, "policy", lexical, "the agent that the job tests; "+endpointModel+" also drafts the cases")
	flags.StringVar(&f.baseURL, "base-url", "", baseURLUsage)
	flags.StringVar(&f.extraBody, "extra-body", "", "a `JSON` object laid over each request for a draft")
	return cmd
}

func (f *initFlags) run(ctx context.Context, dir string) error {
	for _, name := range []string{starter.CasesFile, starter.JobFile} {
		if _, err := os.Lstat(filepath.Join(f.out, name)); err == nil {
			return fmt.Errorf("%s is there already; move it, or name another --out", filepath.Join(f.out, name))
		}
	}
	drafter, err := f.drafter()
	if err != nil {
		return err
	}
	fromRoot, err := relativePath(f.out, dir)
	if err != nil {
		return err
	}
	job, err := starter.Job(fromRoot, f.policy, f.serverFlag)
	if err != nil {
		return err
	}
	text, err := starterCases(ctx, dir, drafter)
	if err == nil {
		err = os.MkdirAll(f.out, 0o755)
	}
	if err == nil {
		err = sandbox.Tree{starter.CasesFile: {Data: text}, starter.JobFile: {Data: job}}.Save(f.out)
	}
	if err == nil {
		logf("wrote %s and %s. Edit the cases; then, in their folder %q, record a baseline and commit all three:\n"+
			"  harness eval --suite %[1]s --skills %[4]s --policy %[5]s%[6]s --out runs/base\n  harness baseline runs/base --out baseline.json",
			starter.CasesFile, starter.JobFile, f.out, sandbox.Quote(fromRoot), sandbox.Quote(f.policy), f.serverFlag)
	}
	return err
}

// drafter is nil unless the policy is an endpoint's model, whose name it then strips of the address: that is not for a file to commit.
func (f *initFlags) drafter() (*starter.Drafter, error) {
	if !strings.HasPrefix(f.policy, endpoint.Prefix) {
		if f.baseURL != "" || f.extraBody != "" {
			return nil, fmt.Errorf("--base-url and --extra-body go with --policy %s", endpointModel)
		}
		return nil, nil
	}
	server, serverErr := parseServer("--policy", f.policy, f.baseURL)
	_, extra, err := promptFlags{tools: "api", extraBody: f.extraBody}.parse()
	if err := cmp.Or(serverErr, err); err != nil {
		return nil, err
	}
	if f.policy = endpoint.Prefix + server.Model; !server.IsOpenAI() {
		f.serverFlag = starter.OwnServer
	}
	return &starter.Drafter{Endpoint: endpoint.New(server, endpoint.Options{ExtraBody: extra, Logf: logf}), Jobs: endpointJobs, Logf: logf}, nil
}

func starterCases(ctx context.Context, dir string, drafter *starter.Drafter) (string, error) {
	library, err := skill.Load(dir)
	if err != nil {
		return "", err
	}
	offered, err := cases.Offered(library)
	if reportBroken(library); err != nil {
		return "", err
	}
	if len(offered) > starter.MaxSkills {
		return "", fmt.Errorf("%s has %d skills, and a cases file has room for the cases of %d", dir, len(offered), starter.MaxSkills)
	}
	if drafter == nil {
		return starter.Cases(starter.PlainOrigin, starter.Plain(offered))
	}
	logf("drafting cases for %d skills", len(offered))
	prompts, err := drafter.Draft(ctx, offered)
	if err != nil {
		return "", err
	}
	return starter.Cases(starter.DraftedOrigin, prompts)
}

func relativePath(from, to string) (string, error) {
	from, fromErr := filepath.Abs(from)
	to, toErr := filepath.Abs(to)
	relative, err := filepath.Rel(from, to)
	return filepath.ToSlash(relative), cmp.Or(fromErr, toErr, err)
}
