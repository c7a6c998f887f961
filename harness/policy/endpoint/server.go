// Package endpoint is a policy, a router, an embedder or a reranker behind any OpenAI-compatible server.
package endpoint

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Prefix starts the name of an endpoint's model.
const Prefix = "openai:"

const (
	defaultURL         = "https://api.openai.com/v1"
	defaultKeyVariable = "OPENAI_API_KEY"
	timeoutVariable    = "SKILLSLATE_REQUEST_TIMEOUT"
	defaultTimeout     = "300" // seconds, as in the protocol
	maxTimeout         = 86_400
)

// A Server is a model, where it is served, and the key that was given for that place.
type Server struct {
	Model       string
	url         *url.URL
	key         string
	keyVariable string        // empty if none was named
	timeout     time.Duration // of one attempt at a request
	throttle    *throttle     // shared by the roles that one model plays
}

var (
	ownServer    = regexp.MustCompile(`^(.*?)@(\w+://.*)$`)
	bareHost     = regexp.MustCompile(`.@(localhost|.*[.:/])`) // a URL that lacks its scheme
	apiSuffix    = regexp.MustCompile(`(/chat/completions|/embeddings|/rerank)?/*$`)
	variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
)

// ParseServer reads openai:MODEL[@URL[#KEY_VARIABLE]]. A model with a URL of its own gets no key but the one that it names.
// No error repeats a part that may hold a key.
func ParseServer(spec, baseURL string, getenv func(string) string) (Server, error) {
	spec, variable, namesKey := strings.Cut(strings.TrimPrefix(spec, Prefix), "#")
	s := Server{Model: spec, keyVariable: cmp.Or(variable, defaultKeyVariable), throttle: &throttle{}}
	address := cmp.Or(baseURL, getenv("OPENAI_BASE_URL"), defaultURL)
	if match := ownServer.FindStringSubmatch(spec); match != nil {
		s.Model, address, s.keyVariable = match[1], match[2], variable
	}
	s.key = strings.TrimSpace(getenv(s.keyVariable))
	seconds, _ := strconv.ParseFloat(cmp.Or(strings.TrimSpace(getenv(timeoutVariable)), defaultTimeout), 64) // zero is refused below
	s.timeout = time.Duration(seconds * float64(time.Second))
	var err error
	s.url, err = url.Parse(strings.TrimSpace(address))
	switch {
	case s.Model == "":
		err = fmt.Errorf("name a model, as in %sMODEL", Prefix)
	case err != nil || s.url.Host == "" || s.url.Scheme != "http" && s.url.Scheme != "https" || bareHost.MatchString(s.Model):
		err = fmt.Errorf("a model's URL must start with http:// or https://, as in %sMODEL@http://localhost:8000/v1", Prefix)
	case namesKey && s.Model == spec:
		err = fmt.Errorf("%s: a key's variable comes with the URL that it is for, as in %sMODEL@URL#VARIABLE", s.Model, Prefix)
	case namesKey && s.key == "" && !variableName.MatchString(variable):
		err = fmt.Errorf("%s: after # comes the name of an environment variable that holds the key, not the key", s.Model)
	case namesKey && s.key == "":
		err = fmt.Errorf("%s: the environment variable %s is not set", s.Model, variable)
	case s.key == "" && s.url.String() == defaultURL:
		err = fmt.Errorf("%s: set %s for OpenAI, or name another server with --base-url", s.Model, defaultKeyVariable)
	case strings.ContainsFunc(s.key, unicode.IsControl):
		err = fmt.Errorf("%s: %s must hold the key alone, on one line", s.Model, s.keyVariable)
	case !(seconds >= 1 && seconds <= maxTimeout):
		err = fmt.Errorf("%s must be a number of seconds from 1 to %d", timeoutVariable, maxTimeout)
	default:
		s.url.Path = apiSuffix.ReplaceAllString(s.url.Path, "")
	}
	return s, err
}

// Address is the server's URL, without a password or a query.
func (s Server) Address() string { return s.url.Scheme + "://" + s.url.Host + s.url.Path }

// IsOpenAI reports whether the server is the one that is used where none is named.
func (s Server) IsOpenAI() bool { return s.Address() == defaultURL }
