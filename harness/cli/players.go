package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/eval"
	"skillslate/harness/policy"
	"skillslate/harness/policy/endpoint"
	"skillslate/harness/policy/scripted"
	"skillslate/results/record"
)

const lexical = "builtin:lexical"

var scriptedPolicies = map[string]policy.Policy{lexical: scripted.Lexical, "builtin:solution": scripted.Solution, "builtin:nop": scripted.Nop}

// playerFlags choose who plays, and how those that are models sample.
type playerFlags struct {
	shape           promptFlags
	context         contextFlag
	device          deviceFlags
	policies        []string
	router, baseURL string
	reranker        string
	temperature     float64
	temperatureSet  func() bool
}

var allPolicies = strings.Join(slices.Sorted(maps.Keys(scriptedPolicies)), ", ") + ", " + endpointModel + ", " + localPolicies

func (p *playerFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&p.policies, "policy", nil, allPolicies+"; may be repeated (default: the shipped models, or "+lexical+" on --suite builtin)")
	flags.StringVar(&p.router, "router", "", "chooses the skill under the router condition (default: an endpoint policy's own model, else "+lexical+")")
	flags.StringVar(&p.reranker, "reranker", "", "the `MODEL` that chooses the skill under the reranker condition, as "+endpointModel)
	flags.StringVar(&p.baseURL, "base-url", "", baseURLUsage)
	p.temperature = endpoint.DefaultTemperature
	flags.Var(within(&p.temperature, 0, 100), "temperature", "of a model")
	p.temperatureSet = func() bool { return flags.Changed("temperature") }
	p.shape.register(cmd)
	p.context.register(cmd)
	p.device.register(cmd)
}

func (p *playerFlags) options() (options endpoint.Options, err error) {
	if options.Logf = logf; p.temperatureSet() {
		options.Temperature = &p.temperature
	}
	options.TextTools, options.ExtraBody, err = p.shape.parse()
	err = cmp.Or(err, p.context.apply(&options, p.policies))
	return options, cmp.Or(err, p.device.check())
}

// A contestant is a player, and those of its parts that are models.
type contestant struct {
	eval.Player
	only             []eval.Condition // if it is not under all of the run's
	address          string
	routerName       string
	policyAt, routed *endpoint.Endpoint
	reranker         *endpoint.Retriever
	local            *localModel
	settings         map[string]string
}

// withoutAddress drops the part of a policy's name that may hold a key.
func withoutAddress(spec string) string {
	name := spec[:strings.IndexAny(spec+"@", "@#?")]
	if scheme, _, isURL := strings.Cut(name, "://"); isURL {
		return scheme + "://..."
	}
	return name
}

func (p *playerFlags) contestants(ctx context.Context) ([]*contestant, error) {
	options, err := p.options()
	if err != nil {
		return nil, err
	}
	reranker, err := newRetriever("--reranker", p.reranker, p.baseURL)
	if err != nil {
		return nil, err
	}
	var all []*contestant
	names := map[string]int{}
	for _, spec := range p.policies {
		c, err := p.contestant(ctx, spec, options)
		if err != nil {
			return nil, err
		}
		if c.reranker = reranker; reranker != nil {
			c.Reranker = reranker
		}
		all = append(all, c)
		names[c.Name]++
	}
	for i, c := range all {
		if names[c.Name] > 1 && c.address != "" {
			c.Name += "@" + c.address
		}
		if slices.ContainsFunc(all[:i], func(other *contestant) bool { return other.Name == c.Name }) {
			return nil, fmt.Errorf("--policy %s is given twice", c.Name)
		}
	}
	return all, nil
}

func (p *playerFlags) contestant(ctx context.Context, spec string, options endpoint.Options) (*contestant, error) {
	c := &contestant{Player: eval.Player{Name: spec, Router: scripted.LexicalRouter{}}, routerName: lexical, settings: map[string]string{}}
	switch {
	case scriptedPolicies[spec] != nil:
		c.Policy = scriptedPolicies[spec]
	case strings.HasPrefix(spec, endpoint.Prefix):
		server, err := parseServer("--policy", spec, p.baseURL)
		if err != nil {
			return nil, err
		}
		c.Name, c.address, c.policyAt = endpoint.Prefix+server.Model, server.Address(), endpoint.New(server, options)
		if c.Policy = c.policyAt; p.router == "" {
			c.routed = endpoint.New(server, options.ForRouter())
			c.Router, c.routerName = c.routed, c.Name
		}
	default:
		var err error
		if c.local, err = p.device.loadPolicy(ctx, spec, p.shape); errors.Is(err, errNoModel) {
			return nil, fmt.Errorf("no policy %q: use %s", withoutAddress(spec), allPolicies)
		} else if err != nil {
			return nil, err
		}
		c.local.policy.Draw.Temperature = float32(p.temperature)
		c.Policy, c.Cache, c.settings = c.local.policy, c.local.policy.Sampler, c.local.settings(p.device)
		c.settings["temperature"] = fmt.Sprint(p.temperature)
	}
	if p.router == "" || p.router == lexical {
		return c, nil
	}
	if !strings.HasPrefix(p.router, endpoint.Prefix) {
		return nil, fmt.Errorf("no router %q: use %s or %sMODEL", withoutAddress(p.router), lexical, endpoint.Prefix)
	}
	server, err := parseServer("--router", p.router, p.baseURL)
	if err != nil {
		return nil, err
	}
	c.routed = endpoint.New(server, endpoint.Options{Logf: logf})
	c.Router, c.routerName = c.routed, endpoint.Prefix+server.Model
	return c, nil
}

func (c *contestant) requests(plan eval.Plan) []eval.Request {
	if c.only != nil {
		plan.Conditions = c.only
	}
	return plan.Requests(&c.Player)
}

// probe tries the contestant's servers on the longest of its requests' openings, and returns its entry in run.json.
func (c *contestant) probe(ctx context.Context, runner *eval.Runner, requests []eval.Request) (record.Policy, error) {
	entry := record.Policy{Name: c.Name, Settings: c.settings}
	if c.only != nil {
		entry.Conditions = eval.Names(c.only)
	}
	var err error
	if c.local != nil {
		if err := c.local.fits(runner.LongestEpisode(requests)); err != nil {
			return entry, fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	if c.policyAt != nil {
		logf("probing %s at %s", c.Name, c.address)
		longest := runner.LongestEpisode(requests)
		err = c.policyAt.Probe(ctx, longest.Setup(), longest.Opening())
		entry.Settings = c.policyAt.Settings()
	}
	if at := slices.IndexFunc(requests, func(r eval.Request) bool { return r.Condition == eval.Router }); err == nil && at >= 0 {
		entry.Settings["router"] = c.routerName
		if c.routed != nil {
			err = c.routed.ProbeRouter(ctx, requests[at].Task.Prompt, requests[at].Task.Slate.Entries)
			entry.Settings["router_served_as"] = c.routed.Settings()["served_as"]
		}
	}
	if err == nil {
		err = c.probeReranker(ctx, requests, entry.Settings)
	}
	switch {
	case err == nil:
		return entry, nil
	case errors.Is(err, policy.ErrRefused):
		return entry, fmt.Errorf("%s: %w", c.Name, err)
	}
	return entry, exit{statusNotRun, fmt.Errorf("%s: %w", c.Name, err)}
}

// probeReranker tries the reranker if any request needs it, and then names it in the settings.
func (c *contestant) probeReranker(ctx context.Context, requests []eval.Request, settings map[string]string) error {
	if !slices.ContainsFunc(requests, func(r eval.Request) bool { return r.Condition == eval.Reranker }) {
		return nil
	}
	if c.reranker == nil {
		return policy.Refusef("the %s condition needs a model: name one with --reranker %s", eval.Reranker, endpointModel)
	}
	settings["reranker"] = c.reranker.Name()
	if _, err := c.reranker.Rerank(ctx, "This is a test.", []string{"test: Answers a test."}); err != nil {
		return fmt.Errorf("the reranker: %w", err)
	}
	return nil
}
