package hub

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"skillslate/trainer/textfile"
)

const (
	defaultStall = 30 * time.Second
	commitLength = 40
	maxNameBytes = 200
)

var namePattern = regexp.MustCompile(`^\w[\w.-]*$`)

func isName(text string) bool { return len(text) <= maxNameBytes && namePattern.MatchString(text) }

func isCommit(text string) bool {
	return len(text) == commitLength && strings.Trim(text, "0123456789abcdef") == ""
}

// repo is one revision of one repository, with the settings that huggingface_hub would read from the environment.
type repo struct {
	Client
	id, revision string
	cache        string // the root that all repositories share
	folder       string // this one's name under it
	endpoint     *url.URL
	token        string
	offline      bool
	stall        time.Duration // how long a server may stay silent
}

func (c Client) open(name string) (*repo, error) {
	id, revision, err := parseName(name)
	if err != nil {
		return nil, err
	}
	r := &repo{Client: c, id: id, revision: revision, folder: "models--" + strings.Replace(id, "/", "--", 1), stall: defaultStall}
	r.offline = isTrue(cmp.Or(c.Getenv("HF_HUB_OFFLINE"), c.Getenv("TRANSFORMERS_OFFLINE")))
	if seconds := c.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"); seconds != "" {
		stall, err := time.ParseDuration(seconds + "s")
		if err != nil || stall < 0 {
			return nil, fmt.Errorf("HF_HUB_DOWNLOAD_TIMEOUT is %q, not a number of seconds", seconds)
		}
		r.stall = cmp.Or(stall, defaultStall)
	}
	r.endpoint, err = url.Parse(strings.TrimRight(cmp.Or(c.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"))
	if err != nil || r.endpoint.Host == "" || (r.endpoint.Scheme != "https" && r.endpoint.Scheme != "http") {
		return nil, errors.New("HF_ENDPOINT is not an http or https address")
	}
	home := cmp.Or(c.Getenv("HF_HOME"), filepath.Join(cmp.Or(c.Getenv("XDG_CACHE_HOME"), "~/.cache"), "huggingface"))
	r.cache, err = c.expand(cmp.Or(c.Getenv("HF_HUB_CACHE"), c.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub")))
	if err != nil {
		return nil, fmt.Errorf("no folder for the cache (%w): set HF_HOME", err)
	}
	r.token, err = c.findToken(home)
	return r, err
}

func parseName(name string) (id, revision string, err error) {
	id, revision, named := strings.Cut(name, "@")
	if !named {
		revision = "main"
	}
	org, model, _ := strings.Cut(id, "/")
	// The cache separates the two with "--", so neither may hold it.
	if !isName(org) || !isName(model) || strings.Contains(id, "--") {
		return "", "", fmt.Errorf("not a model's name: write %sORG/NAME[@REVISION]", Prefix)
	}
	if _, err := filepath.Localize(revision); err != nil || revision == "." {
		return "", "", fmt.Errorf("%q is not a branch, tag or commit", revision)
	}
	return id, revision, nil
}

// plainName reports whether a name from a server is safe as one element of a path.
func plainName(name string) bool { return isName(name) && filepath.IsLocal(name) }

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

// expand replaces variables that are set and a leading tilde, as huggingface_hub does in its paths.
func (c Client) expand(path string) (string, error) {
	path = os.Expand(path, func(name string) string { return cmp.Or(c.Getenv(name), "$"+name) })
	if first, rest, _ := strings.Cut(filepath.ToSlash(path), "/"); first == "~" {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return path, nil
}

func (c Client) findToken(home string) (string, error) {
	if isTrue(c.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		return "", nil
	}
	token := strings.TrimSpace(cmp.Or(c.Getenv("HF_TOKEN"), c.Getenv("HUGGING_FACE_HUB_TOKEN")))
	if path, err := c.expand(cmp.Or(c.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token"))); token == "" && err == nil {
		stored, err := textfile.Read(os.DirFS(filepath.Dir(path)), filepath.Base(path))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("the stored token in %s: %w", filepath.Dir(path), err)
		}
		token = strings.TrimSpace(string(stored))
	}
	return token, nil
}
