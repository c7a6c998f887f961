package claw

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"skillslate/tasks/skill"
)

const (
	manifestName     = "task.yaml"
	maxManifestBytes = 128 << 10 // the parser takes time with the square of the number of keys
)

// A manifest is what a run needs of task.yaml.
type manifest struct {
	Category   string
	Difficulty string
	Tags       []string
	Prompt     struct {
		Text        string
		Attachments []string
	}
	Environment struct {
		Seconds         int `yaml:"timeout_seconds"`
		Turns           int `yaml:"max_turns"`
		SnapshotSeconds int `yaml:"env_snapshot_timeout"`
		Fixtures        []string
	}
	Services   []service
	Tools      []tool
	Endpoints  []endpoint    `yaml:"tool_endpoints"`
	Components []component   `yaml:"scoring_components"`
	Safety     []safetyCheck `yaml:"safety_checks"`

	Files            []string               `yaml:"sandbox_files"`
	GraderFiles      []string               `yaml:"sandbox_grader_files"`
	SnapshotCommands []string               `yaml:"env_snapshot_commands"`
	SnapshotFiles    []string               `yaml:"env_snapshot_files"`
	LocalFiles       []string               `yaml:"local_grader_files"`
	UserAgent        struct{ Enabled bool } `yaml:"user_agent"`
}

type service struct {
	Name, Command string
	Port          int
	Health        string `yaml:"health_check"`
	HealthMethod  string `yaml:"health_check_method"`
	Reset         string `yaml:"reset_endpoint"`
	Env           map[string]string
}

// live reports whether the service is one of those that search and fetch the real web.
func (s service) live() bool { return strings.Contains(s.Command, "web_real") }

type tool struct {
	Name, Description string
	Schema            struct{ Properties yaml.Node } `yaml:"input_schema"`
}

// An endpoint is where a tool is served.
type endpoint struct {
	Tool        string `yaml:"tool_name"`
	URL, Method string

	port, path string
}

func readManifest(name string) (*manifest, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxManifestBytes+1))
	if err != nil {
		return nil, err
	}
	return parseManifest(data)
}

// parseManifest takes scalars as they are written: a keyword 15:00 is that text, where YAML 1.1 has the number 900.
func parseManifest(data []byte) (*manifest, error) {
	if len(data) > maxManifestBytes {
		return nil, fmt.Errorf("over the limit of %d KiB", maxManifestBytes>>10)
	}
	text, err := skill.DecodeText(data)
	if err != nil {
		return nil, err
	}
	m := &manifest{}
	// The first two defaults are the protocol's, the third Claw-Eval's.
	m.Environment.Seconds, m.Environment.Turns, m.Environment.SnapshotSeconds = 600, 30, 10
	if err := yaml.Unmarshal([]byte(text), m); err != nil {
		return nil, err
	}
	if len(m.Files) == 0 {
		m.Files = m.Environment.Fixtures
	}
	return m, cmp.Or(m.checkBasics(), m.checkServices(), m.locateEndpoints(), m.checkWeights())
}

func (m *manifest) checkBasics() error {
	const day = 24 * 60 * 60
	limits := m.Environment
	switch {
	case strings.TrimSpace(m.Prompt.Text) == "":
		return errors.New("prompt.text is missing")
	case min(limits.Seconds, limits.Turns, limits.SnapshotSeconds) < 1 || max(limits.Seconds, limits.SnapshotSeconds) > day:
		return errors.New("environment: a limit must be at least 1, and a time at most a day")
	}
	for _, name := range slices.Concat(m.Files, m.GraderFiles) {
		if clean := path.Clean(name); !fs.ValidPath(clean) || clean == "." {
			return fmt.Errorf("the file %q is not inside the task's folder", name)
		}
	}
	return nil
}

func (m *manifest) checkServices() error {
	for i, s := range m.Services {
		if s.Name == "" || s.Command == "" || s.Health == "" || s.Port < 1 || s.Port > math.MaxUint16 {
			return fmt.Errorf("service %d needs a name, a command, a port and a health_check", i+1)
		}
		if slices.ContainsFunc(m.Services[:i], func(other service) bool { return other.Port == s.Port }) {
			return fmt.Errorf("two services have port %d", s.Port)
		}
	}
	return nil
}

func (m *manifest) locateEndpoints() error {
	for i := range m.Endpoints {
		e := &m.Endpoints[i]
		address, err := url.Parse(e.URL)
		if err != nil || address.Scheme != "http" || address.Hostname() != "localhost" && address.Hostname() != "127.0.0.1" ||
			!slices.ContainsFunc(m.Services, func(s service) bool { return strconv.Itoa(s.Port) == address.Port() }) {
			return fmt.Errorf("tool %s: %q is not http://localhost:PORT/... with the port of one of the task's services", e.Tool, e.URL)
		}
		e.Method = strings.ToUpper(cmp.Or(e.Method, http.MethodPost))
		e.port, e.path = address.Port(), strings.TrimRight(address.Path, "/")
		if slices.ContainsFunc(m.Endpoints[:i], func(other endpoint) bool {
			return other.port == e.port && other.path == e.path && other.Method == e.Method
		}) {
			return fmt.Errorf("two tools are at %s, so their calls could not be told apart", e.URL)
		}
	}
	return nil
}

func (m *manifest) checkWeights() error {
	total := 0.0
	for _, c := range m.Components {
		if total += c.Weight; c.Weight < 0 || math.IsNaN(total) || math.IsInf(total, 0) {
			return fmt.Errorf("component %s: %v is no weight", c.Name, c.Weight)
		}
	}
	if len(m.Components) > 0 && total == 0 {
		return errors.New("no scoring component has a weight")
	}
	return nil
}

// unsupported names the task's features that no run has.
func (m *manifest) unsupported() (features []string) {
	if m.UserAgent.Enabled {
		features = append(features, "a simulated user (user_agent)")
	}
	if slices.Contains(m.Tags, "multimodal") {
		features = append(features, "an agent that sees images and video (the tag multimodal)")
	}
	if len(m.SnapshotFiles) > 0 {
		features = append(features, "env_snapshot_files")
	}
	if len(m.LocalFiles) > 0 {
		features = append(features, "local_grader_files")
	}
	for _, c := range m.Components {
		if _, known := checks[c.Check.Type]; !known && c.Check.Type != judged {
			features = append(features, fmt.Sprintf("the check type %q", c.Check.Type))
		}
	}
	return features
}
