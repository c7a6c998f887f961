// Package endpoint is a policy, a router, an embedder or a reranker behind any OpenAI-compatible server.
package endpoint

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// Prefix starts the name of an endpoint's model.
const Prefix = "openai:"

const (
	defaultURL         = "https://api.openai.com/v1"
	defaultKeyVariable = "OPENAI_API_KEY"
)

// A Server is a model, where it is served, and the key that was given for that place.
type Server struct {
	Model       string
	url         *url.URL
	key         string
	keyVariable string    // empty if none was named
	throttle    *throttle // shared by the roles that one model plays
}

var (
	ownServer    = regexp.MustCompile(`^(.*?)@(\w+://.*)$`)
	bareHost     = regexp.MustCompile(`.@(localhost|.*[.:/])`) // a URL that lacks its scheme
	secretName   = regexp.MustCompile(`(?i)key|secret|password|auth|token$|^sig|^code$`)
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
	var err error
	s.url, err = url.Parse(strings.TrimSpace(address))
	switch {
	case s.Model == "":
		err = fmt.Errorf("name a model, as in %sMODEL", Prefix)
	case err != nil || s.url.Host == "" || s.url.Scheme != "http" && s.url.Scheme != "https" || bareHost.MatchString(s.Model):
		model, _, _ := strings.Cut(s.Model, "@")
		err = fmt.Errorf("the URL for %s must start with http:// or https://, as in http://localhost:8000/v1", model)
	case namesKey && s.Model == spec:
		err = fmt.Errorf("%s: a key's variable comes with the URL that it is for, as in %sMODEL@URL#VARIABLE", s.Model, Prefix)
	case namesKey && s.key == "" && !variableName.MatchString(variable):
		err = fmt.Errorf("%s: after # comes the name of an environment variable that holds the key, not the key", s.Model)
	case namesKey && s.key == "":
		err = fmt.Errorf("%s: the environment variable %s is not set", s.Model, variable)
	case s.key == "" && s.url.String() == defaultURL:
		err = fmt.Errorf("%s: set %s for OpenAI, or name another server with --base-url", s.Model, defaultKeyVariable)
	default:
		s.url.Path = apiSuffix.ReplaceAllString(s.url.Path, "")
	}
	return s, err
}

// Address is the server's URL, without a password or a query.
func (s Server) Address() string { return s.url.Scheme + "://" + s.url.Host + s.url.Path }

// IsOpenAI reports whether the server is the one that is used where none is named.
func (s Server) IsOpenAI() bool { return s.Address() == defaultURL }

// secrets returns the key, and whatever else in the URL or in a request's extra fields is named like one.
func (s Server) secrets(extraBody map[string]any) []string {
	password, _ := s.url.User.Password()
	secrets := append(secretsIn(extraBody), s.key, password)
	for name, values := range s.url.Query() {
		if secretName.MatchString(name) {
			secrets = append(secrets, values...)
		}
	}
	return secrets
}

func secretsIn(object map[string]any) (secrets []string) {
	for name, value := range object {
		if inner, ok := value.(map[string]any); ok {
			secrets = append(secrets, secretsIn(inner)...)
		} else if text, ok := value.(string); ok && secretName.MatchString(name) {
			secrets = append(secrets, text)
		}
	}
	return secrets
}

// redactor blanks out the secrets that pass a test.
func redactor(secrets []string, wanted func(secret string) bool) *strings.Replacer {
	var pairs []string
	for _, secret := range secrets {
		if wanted(secret) {
			for _, spelling := range []string{secret, url.QueryEscape(secret), strings.ReplaceAll(secret, "/", `\/`)} {
				pairs = append(pairs, spelling, "[redacted]")
			}
		}
	}
	return strings.NewReplacer(pairs...)
}

// mayBeSecret leaves out only the shortest placeholders, such as "x" and "EMPTY".
func mayBeSecret(key string) bool { return len(key) > 6 }

// isNoWord leaves out placeholders such as "anything" too, which a model may well write in a command of its own.
func isNoWord(key string) bool {
	return len(key) >= 12 || mayBeSecret(key) && strings.ContainsAny(key, "0123456789")
}
