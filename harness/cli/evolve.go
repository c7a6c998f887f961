package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"skillslate/harness/evolve"
	"skillslate/harness/policy"
	"skillslate/harness/policy/endpoint"
	"skillslate/results/record"
	"skillslate/results/store"
)

const askedModels = endpointModel + ", hf:ORG/NAME or a model's folder"

func evolveCommand() *cobra.Command {
	return group("evolve", "Improve a skill's text behind a validation gate",
		evolveFeedbackCommand(), evolveAnswerCommand(), evolveDescriptionCommand(), evolveBodyCommand())
}

// evolveFlags are those that the evolve commands share.
type evolveFlags struct {
	options                  evolve.Options
	out, salt                string
	optimiser, optimiserBody string
	dryRun                   bool
	view                     view
}

// registerProposing adds the flags of a command that asks for edits.
func (f *evolveFlags) registerProposing(cmd *cobra.Command) {
	f.options = evolve.Defaults()
	f.options.Logf = logf
	flags := cmd.Flags()
	flags.StringVar(&f.optimiser, "optimizer", "", "the `MODEL` that proposes edits: "+askedModels+" (default: that of --policy, where there is one)")
	flags.Var(within(&f.options.MaxTokens, 1, 10_000_000), "optimizer-max-tokens", "in one of its replies")
	flags.StringVar(&f.optimiserBody, "optimizer-extra-body", "", "a `JSON` object laid over each request to it; null takes a field out")
	flags.StringVar(&f.out, "out", "", "the `DIR` for the new SKILL.md, its diff and the log; the same command resumes it (default: a new one under runs/)")
	flags.Var(within(&f.options.MaxChars, 1, 1_000_000), "max-chars", "that the text may have")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "of the order of training, and of sampling")
	f.view.register(cmd, "")
}

// register adds the flags of a command that runs the whole loop.
func (f *evolveFlags) register(cmd *cobra.Command) {
	f.registerProposing(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.salt, "salt", "0", "`TEXT` that decides the split into train, validation and test")
	flags.Var(within(&f.options.Epochs, 1, 1000), "epochs", "passes over the training part")
	flags.Var(within(&f.options.Batch, 1, 1_000_000), "batch", "training items in a step")
	flags.Var(within(&f.options.Steps, 1, 1_000_000), "steps", "to take at most (default: as many as the epochs make)")
	flags.Var(within(&f.options.MaxCalls, 1, 1_000_000_000), "max-calls", "predictions, trials and proposals in all, with the test's (default: no limit)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the counts and the calls that a run would make, and make none")
	cmd.MarkFlagsMutuallyExclusive("epochs", "steps")
}

// An asked model is one that is put single questions. One of at and local is set.
type asked struct {
	name  string
	model evolve.Model
	at    *endpoint.Endpoint
	local *localModel

	device *deviceFlags
}

// A modelSource finds the models that a command's flags name, and loads each local one once.
type modelSource struct {
	baseURL string
	device  *deviceFlags
	loaded  map[string]*localModel // by the name that a flag gives
}

func (s *modelSource) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.baseURL, "base-url", "", baseURLUsage)
	s.device = &deviceFlags{}
	s.device.register(cmd)
}

func (s *modelSource) open(ctx context.Context, flag, spec, extraBody string) (*asked, error) {
	shape := promptFlags{tools: "api", extraBody: extraBody}
	_, extra, err := shape.parse()
	if err != nil {
		return nil, fmt.Errorf("for %s: %w", flag, err)
	}
	if strings.HasPrefix(spec, endpoint.Prefix) {
		server, err := parseServer(flag, spec, s.baseURL)
		if err != nil {
			return nil, err
		}
		at := endpoint.New(server, endpoint.Options{ExtraBody: extra, Logf: logf})
		return &asked{name: endpoint.Prefix + server.Model, model: evolve.Remote(at), at: at}, nil
	}
	if s.loaded[spec] == nil {
		l, err := s.device.loadPolicy(ctx, spec, promptFlags{tools: "api"})
		if errors.Is(err, errNoModel) {
			return nil, fmt.Errorf("%s: no model %q: use %s", flag, withoutAddress(spec), askedModels)
		} else if err != nil {
			return nil, err
		}
		if s.loaded == nil {
			s.loaded = map[string]*localModel{}
		}
		s.loaded[spec] = l
	}
	own := *s.loaded[spec]
	err = shape.apply(&own.policy.Format)
	return &asked{name: spec, model: evolve.Local(own.policy), local: &own, device: s.device}, err
}

// A probing waits for the probe of a model, and returns its entry in run.json.
type probing func() (record.Policy, error)

// probe starts to try an endpoint with a question that holds no data, so that a run's models are tried at once.
func (a *asked) probe(ctx context.Context, q evolve.Question) probing {
	wait := sync.OnceValues(func() (record.Policy, error) {
		if a.local != nil {
			return record.Policy{Name: a.name, Settings: a.local.settings(*a.device)}, nil
		}
		if err := a.at.ProbeAsk(ctx, q.Question); err != nil {
			return record.Policy{}, outage(fmt.Errorf("%s: %w", a.name, err), "")
		}
		return record.Policy{Name: a.name, Settings: a.at.AskSettings(q.Question)}, nil
	})
	if a.local == nil {
		go wait() //nolint:errcheck // whoever waits gets the error
	}
	return wait
}

// outage gives an error that trying again may mend its exit status, and some advice.
func outage(err error, advice string) error {
	if errors.Is(err, policy.ErrRefused) {
		return err
	}
	return exit{statusNotRun, fmt.Errorf("%w%s", err, advice)}
}

// describe loads and probes the optimiser, which without --optimizer is the policy with its --extra-body, and completes a run's record.
func (f *evolveFlags) describe(ctx context.Context, run *record.Run, models *modelSource, policySpec, policyBody string) error {
	spec, body := f.optimiser, f.optimiserBody
	if spec == "" {
		spec, body = policySpec, cmp.Or(body, policyBody)
	}
	if spec == "" || scriptedPolicies[spec] != nil {
		return errors.New("name the model that proposes edits with --optimizer: " + askedModels)
	}
	optimiser, err := models.open(ctx, "--optimizer", spec, body)
	if err != nil {
		return err
	}
	entry, err := optimiser.probe(ctx, f.options.Probe())()
	if errors.Is(err, policy.ErrRefused) {
		return fmt.Errorf("%w (the optimiser has its own --optimizer-max-tokens and --optimizer-extra-body)", err)
	}
	f.options.Optimiser, run.Format = optimiser.model, record.Format
	o, settings := f.options, run.Evolution.Settings
	noteModel(settings, "optimizer", entry)
	for name, value := range map[string]any{
		"optimizer-max-tokens": o.MaxTokens, "max-chars": o.MaxChars, "seed": o.Seed, "salt": f.salt,
		"epochs": o.Epochs, "batch": o.Batch, "steps": o.Steps, "max-calls": o.MaxCalls, "accept-ties": o.Ties,
	} {
		settings[name] = fmt.Sprint(value)
	}
	return err
}

// noteModel enters a model other than the policy in a run's settings.
func noteModel(settings map[string]string, role string, entry record.Policy) {
	settings[role] = entry.Name
	for name, value := range entry.Settings {
		settings[role+" "+name] = value
	}
}

// conduct opens or resumes the run's folder, does the work in it, and stores the result.
func (f *evolveFlags) conduct(run *record.Run, work func(*evolve.Session) (*evolve.Result, error)) (_ *store.Folder, err error) {
	if f.out == "" {
		if f.out, err = store.NewDir("runs", time.Now()); err != nil {
			return nil, err
		}
	}
	session, err := evolve.Begin(f.out, run, f.options)
	if err != nil {
		return nil, err
	}
	logf("evolving into %s", f.out)
	result, err := work(session)
	if err == nil {
		err = session.Finish(result.File, result.Evolved)
	}
	if err = errors.Join(err, session.Close()); err != nil {
		return nil, outage(err, "; to go on, run the same command with --out "+f.out)
	}
	return session.Folder.Folder, nil
}
