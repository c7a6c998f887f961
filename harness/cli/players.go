package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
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

var scriptedPolicies = map[string]scripted.Policy{lexical: scripted.Lexical, "builtin:solution": scripted.Solution, "builtin:nop": scripted.Nop}

// playerFlags choose who plays, and shape the requests to those that are endpoints.
type playerFlags struct {
	policies                          []string
	router, baseURL, extraBody, tools string
	temperature                       float64
	temperatureSet                    func() bool
}

func (p *playerFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&p.policies, "policy", []string{lexical},
		"builtin:lexical, builtin:solution, builtin:nop or openai:MODEL[@URL[#KEY_VARIABLE]]; may be repeated")
	flags.StringVar(&p.router, "router", "", "chooses the skill under the router condition (default: an endpoint policy's own model, else "+lexical+")")
	flags.StringVar(&p.baseURL, "base-url", "", "the `URL` of openai:MODEL, which gets OPENAI_API_KEY (default: OPENAI_BASE_URL, else OpenAI's)")
	flags.Float64Var(&p.temperature, "temperature", endpoint.DefaultTemperature, "of an endpoint policy")
	flags.StringVar(&p.extraBody, "extra-body", "", "a `JSON` object laid over each request of a policy; null takes a field out")
	flags.StringVar(&p.tools, "tools", "api", "api sends the tools field; text describes the tools in the prompt")
	p.temperatureSet = func() bool { return flags.Changed("temperature") }
}

func (p *playerFlags) options() (endpoint.Options, error) {
	options := endpoint.Options{TextTools: p.tools == "text", Logf: logf}
	if p.tools != "api" && p.tools != "text" {
		return options, fmt.Errorf("--tools is api or text, not %q", p.tools)
	}
	if !(p.temperature >= 0 && p.temperature <= 100) { //nolint:staticcheck // in this form, NaN fails too
		return options, errors.New("--temperature must be from 0 to 100")
	}
	if p.temperatureSet() {
		options.Temperature = &p.temperature
	}
	if p.extraBody == "" {
		return options, nil
	}
	if err := json.Unmarshal([]byte(p.extraBody), &options.ExtraBody); err != nil {
		return options, fmt.Errorf("--extra-body must be a JSON object: %w", err)
	}
	for _, field := range []string{"model", "messages", "tools", "stream"} {
		if _, set := options.ExtraBody[field]; set {
			return options, fmt.Errorf("--extra-body cannot set %q", field)
		}
	}
	return options, nil
}

// A contestant is a player, and those of its parts that are behind servers.
type contestant struct {
	eval.Player
	address          string
	routerName       string
	policyAt, routed *endpoint.Endpoint
}

func (p *playerFlags) contestants() ([]*contestant, error) {
	options, err := p.options()
	if err != nil {
		return nil, err
	}
	var all []*contestant
	names := map[string]int{}
	for _, spec := range p.policies {
		c, err := p.contestant(spec, options)
		if err != nil {
			return nil, err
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

func (p *playerFlags) contestant(spec string, options endpoint.Options) (*contestant, error) {
	c := &contestant{Player: eval.Player{Name: spec, Router: scripted.LexicalRouter{}}, routerName: lexical}
	switch {
	case scriptedPolicies[spec] != nil:
		c.Policy = scriptedPolicies[spec]
	case strings.HasPrefix(spec, endpoint.Prefix):
		server, err := endpoint.ParseServer(spec, p.baseURL, os.Getenv)
		if err != nil {
			return nil, fmt.Errorf("--policy: %w", err)
		}
		c.Name, c.address, c.policyAt = endpoint.Prefix+server.Model, server.Address(), endpoint.New(server, options)
		if c.Policy = c.policyAt; p.router == "" {
			c.routed = endpoint.New(server, options.ForRouter())
			c.Router, c.routerName = c.routed, c.Name
		}
	default:
		name, _, _ := strings.Cut(spec, "@") // the rest may hold a key
		return nil, fmt.Errorf("no policy %q: use %s or %sMODEL", name, strings.Join(slices.Sorted(maps.Keys(scriptedPolicies)), ", "), endpoint.Prefix)
	}
	if p.router == "" || p.router == lexical {
		return c, nil
	}
	if !strings.HasPrefix(p.router, endpoint.Prefix) {
		name, _, _ := strings.Cut(p.router, "@")
		return nil, fmt.Errorf("no router %q: use %s or %sMODEL", name, lexical, endpoint.Prefix)
	}
	server, err := endpoint.ParseServer(p.router, p.baseURL, os.Getenv)
	if err != nil {
		return nil, fmt.Errorf("--router: %w", err)
	}
	c.routed = endpoint.New(server, endpoint.Options{Logf: logf})
	c.Router, c.routerName = c.routed, endpoint.Prefix+server.Model
	return c, nil
}

// probe tries the contestant's servers on the longest of its requests' openings, and returns its entry in run.json.
func (c *contestant) probe(ctx context.Context, runner *eval.Runner, requests []eval.Request) (record.Policy, error) {
	entry := record.Policy{Name: c.Name, Settings: map[string]string{}}
	var err error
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
	switch {
	case err == nil:
		return entry, nil
	case errors.Is(err, policy.ErrRefused):
		return entry, fmt.Errorf("%s: %w", c.Name, err)
	}
	return entry, exit{statusNotRun, fmt.Errorf("%s: %w", c.Name, err)}
}
