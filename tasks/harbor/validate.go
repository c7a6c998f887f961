package harbor

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// maxMegabytes is more than any machine has, and far from overflowing as bytes.
const maxMegabytes = 1 << 30

func (m *Manifest) validate() error {
	return cmp.Or(
		oneOf("multi_step_reward_strategy", m.Strategy, "", meanOfSteps, finalStep),
		m.Environment.validate(), m.Agent.validate(), m.Verifier.validate(), validateArtifacts(m.Artifacts), validateSteps(m.Steps))
}

func oneOf(key, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q: use %s", key, value, strings.TrimPrefix(strings.Join(allowed, ", "), ", "))
}

func (n Network) validate() error {
	if len(n.AllowedHosts) > 0 && n.Mode != allowList {
		return fmt.Errorf("allowed_hosts needs a network_mode of %q", allowList)
	}
	return oneOf("network_mode", n.Mode, "", public, noNetwork, allowList)
}

func (e *Environment) validate() error {
	switch {
	case e == nil:
		return nil
	case e.MemoryMB > maxMegabytes:
		return fmt.Errorf("memory_mb is over the limit of %d", maxMegabytes)
	}
	return cmp.Or(e.Network.validate(), oneOf("os", e.OS, "linux", "windows"), e.Health.validate())
}

func (h *Health) validate() error {
	if h != nil && h.Command == "" {
		return errors.New("a healthcheck has no command")
	}
	return nil
}

func (v Verifier) validate() error {
	switch {
	case v.Mode == shared && v.Environment != nil:
		return fmt.Errorf("a verifier whose environment_mode is %q cannot have an environment", shared)
	case v.Timeout == 0:
		return errors.New("a verifier's timeout_sec is 0")
	case slices.ContainsFunc(v.Collect, func(h Hook) bool { return h.Command == "" }):
		return errors.New("a verifier's collect has no command")
	}
	return cmp.Or(v.Network.validate(), oneOf("environment_mode", v.Mode, "", shared, separate), v.Environment.validate())
}

func validateArtifacts(artifacts []Artifact) error {
	for _, artifact := range artifacts {
		if artifact.Source == "" || slices.Contains(strings.Split(artifact.Source, "/"), "..") {
			return fmt.Errorf("an artifact's source, %q, must be a path with no parent (..) in it", artifact.Source)
		}
		for _, pattern := range artifact.Exclude {
			if _, err := path.Match(pattern, ""); err != nil {
				return fmt.Errorf("an artifact's exclude, %q: %w", pattern, err)
			}
		}
	}
	return nil
}

func validateSteps(steps []Step) error {
	seen := map[string]bool{}
	for _, step := range steps {
		name := strings.ToLower(step.Name)
		if strings.Trim(name, ". ") == "" || strings.ContainsAny(name, `/\`) || seen[name] {
			return fmt.Errorf("a step's name, %q, must be that of a folder of its own", step.Name)
		}
		seen[name] = true
		if err := cmp.Or(step.Agent.validate(), step.Verifier.validate(), step.Health.validate(), validateArtifacts(step.Artifacts)); err != nil {
			return fmt.Errorf("step %s: %w", step.Name, err)
		}
	}
	return nil
}
