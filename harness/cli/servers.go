package cli

import (
	"fmt"
	"os"
	"strings"

	"skillslate/harness/policy/endpoint"
)

const (
	endpointModel = endpoint.Prefix + "MODEL[@URL[#KEY_VARIABLE]]"
	baseURLUsage  = "the `URL` of openai:MODEL, which gets OPENAI_API_KEY (default: OPENAI_BASE_URL, else OpenAI's)"
)

// parseServer reads the value of a flag that names an endpoint's model.
func parseServer(flag, spec, baseURL string) (endpoint.Server, error) {
	if !strings.HasPrefix(spec, endpoint.Prefix) {
		return endpoint.Server{}, fmt.Errorf("%s: no model %q: use %s", flag, withoutAddress(spec), endpointModel)
	}
	server, err := endpoint.ParseServer(spec, baseURL, os.Getenv)
	if err != nil {
		return server, fmt.Errorf("%s: %w", flag, err)
	}
	return server, nil
}

// newRetriever returns nil for a flag that was not given.
func newRetriever(flag, spec, baseURL string) (*endpoint.Retriever, error) {
	if spec == "" {
		return nil, nil
	}
	server, err := parseServer(flag, spec, baseURL)
	if err != nil {
		return nil, err
	}
	return endpoint.NewRetriever(server, logf), nil
}
