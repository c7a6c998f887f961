// Package harbor reads and runs tasks in Harbor's format and in BenchFlow's, which is derived from it.
package harbor

import (
	"context"
	"time"

	"skillslate/sandbox"
)

// A Manifest is a task.toml, with its defaults filled in and its old spellings brought up to date.
type Manifest struct {
	SchemaVersion string         `json:"schema_version"`
	Source        string         `json:"source"`
	Task          *Package       `json:"task"`
	Metadata      map[string]any `json:"metadata"`
	Environment   Environment    `json:"environment"`
	Agent         Agent          `json:"agent"`
	Verifier      Verifier       `json:"verifier"`
	Solution      Solution       `json:"solution"`
	Artifacts     []Artifact     `json:"artifacts"`
	Steps         []Step         `json:"steps"`
	Strategy      string         `json:"multi_step_reward_strategy"`
}

// A Package says what a task is called and who wrote it.
type Package struct {
	Name        string              `json:"name"`
	Version     string              `json:"version"`
	Description string              `json:"description"`
	Authors     []map[string]string `json:"authors"`
	Keywords    []string            `json:"keywords"`
}

// Network is what can be reached. In a phase, an empty Mode leaves that to the environment.
type Network struct {
	Mode         string   `json:"network_mode"`
	AllowedHosts []string `json:"allowed_hosts"`
}

// The values of Network.Mode, Verifier.Mode and Manifest.Strategy.
const (
	public, noNetwork, allowList = "public", "no-network", "allowlist"
	shared, separate             = "shared", "separate"
	meanOfSteps, finalStep       = "mean", "final"
)

// mainService is the Compose service that the agent works in.
const mainService = "main"

// An Environment is a container.
type Environment struct {
	Network
	Image        string           `json:"docker_image"`
	BuildTimeout Seconds          `json:"build_timeout_sec"`
	OS           string           `json:"os"`
	CPUs         float64          `json:"cpus"`
	MemoryMB     int64            `json:"memory_mb"`
	StorageMB    int64            `json:"storage_mb"`
	GPUs         int              `json:"gpus"`
	GPUTypes     []string         `json:"gpu_types"`
	TPU          map[string]any   `json:"tpu"`
	MCPServers   []map[string]any `json:"mcp_servers"`
	Workdir      string           `json:"workdir"`
	Env          sandbox.Env      `json:"env"`
	SkillsDir    string           `json:"skills_dir"`
	Health       *Health          `json:"healthcheck"`
}

// Agent holds for the agent's phase.
type Agent struct {
	Network
	Timeout Seconds `json:"timeout_sec"` // zero for none
	User    string  `json:"user"`
}

// Verifier holds for the verifier's phase.
type Verifier struct {
	Network
	Timeout     Seconds      `json:"timeout_sec"`
	User        string       `json:"user"`
	Env         sandbox.Env  `json:"env"`
	Mode        string       `json:"environment_mode"`
	Environment *Environment `json:"environment"`
	Collect     []Hook       `json:"collect"`
}

// Solution holds for the reference solution.
type Solution struct {
	Env sandbox.Env `json:"env"`
}

// A Hook is a command that runs before artifacts are gathered.
type Hook struct {
	Command string  `json:"command"`
	Service string  `json:"service"`
	Timeout Seconds `json:"timeout_sec"`
	User    string  `json:"user"`
}

// An Artifact is a file or folder that a separate verifier receives.
type Artifact struct {
	Source      string   `json:"source"`
	Destination string   `json:"destination"`
	Exclude     []string `json:"exclude"`
	Service     string   `json:"service"`
}

// A Step is one instruction of several.
type Step struct {
	Name      string     `json:"name"`
	Agent     Agent      `json:"agent"`
	Verifier  Verifier   `json:"verifier"`
	MinReward Rewards    `json:"min_reward"`
	Health    *Health    `json:"healthcheck"`
	Artifacts []Artifact `json:"artifacts"`
}

// Health is a command that must succeed before the agent starts.
type Health struct {
	Command       string  `json:"command"`
	Interval      Seconds `json:"interval_sec"`
	Timeout       Seconds `json:"timeout_sec"`
	Retries       int     `json:"retries"`
	StartPeriod   Seconds `json:"start_period_sec"`
	StartInterval Seconds `json:"start_interval_sec"`
}

// await waits for the check to succeed, if there is one.
func (h *Health) await(ctx context.Context, box sandbox.Sandbox) error {
	if h == nil {
		return nil
	}
	return sandbox.Health{
		Script: h.Command, Timeout: h.Timeout.duration(), Interval: h.Interval.duration(), Retries: h.Retries,
		StartPeriod: h.StartPeriod.duration(), StartInterval: h.StartInterval.duration(),
	}.Await(ctx, box)
}

// Seconds is a length of time.
type Seconds float64

// forever stands for no limit, and is far from overflowing a Duration.
const forever Seconds = 365 * 24 * 3600

func (s Seconds) duration() time.Duration {
	return time.Duration(float64(min(s, forever)) * float64(time.Second))
}
