package harbor

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks"
)

// The folders that every container has.
const agentLogs, verifierLogs, artifactLogs = "/logs/agent", "/logs/verifier", "/logs/artifacts"

const root = "0"

func (p *plan) spec(m machine) sandbox.Spec {
	container := &sandbox.Container{Image: m.Image, BuildTimeout: m.BuildTimeout.duration(), Env: m.Env, CPUs: m.CPUs, Online: m.Mode == public}
	if p.builds(m.dir) {
		container.Dir = p.Folder.path(m.dir)
	}
	if p.Folder.has(path.Join(m.dir, composeFile)) {
		container.Compose, container.ComposeEnv = composeFile, p.composeEnv(m)
	}
	return sandbox.Spec{
		Workdir: m.Workdir, Container: container,
		Limits: sandbox.Limits{Memory: m.MemoryMB << 20, Disk: min(m.StorageMB, maxMegabytes) << 20, Output: sandbox.DefaultLimits.Output},
	}
}

// agentSpec is of the container that the agent and any shared verifier work in.
func (p *plan) agentSpec(reference bool) sandbox.Spec {
	spec := p.spec(p.machine)
	container := spec.Container
	container.User, container.KeepServers = p.stages[0].Agent.User, true
	for _, s := range p.stages {
		container.LaterEnv = append(container.LaterEnv, s.Verifier.Env)
		if s.separate != nil {
			container.LaterEnv = append(container.LaterEnv, s.separate.Env)
		}
		container.Switched = container.Switched || s.Agent.Mode != p.machine.Mode || s.separate == nil && s.Verifier.Network.Mode != p.machine.Mode
	}
	if reference {
		container.LaterEnv = append(container.LaterEnv, p.manifest.Solution.Env)
	}
	return spec
}

// Specs implements [tasks.Equipped].
func (p *plan) Specs() []sandbox.Spec {
	specs := []sandbox.Spec{p.agentSpec(false)}
	for _, s := range p.stages {
		if s.separate != nil {
			specs = append(specs, p.spec(*s.separate))
		}
	}
	return specs
}

// composeEnv has the variables that Harbor gives a Compose file. In place of its folders on the host there are volumes.
func (p *plan) composeEnv(m machine) map[string]string {
	env := map[string]string{}
	for name, value := range m.Env {
		if !asksHost(value) {
			env[name] = value
		}
	}
	env["CONTEXT_DIR"], env["TEST_DIR"], env["NETWORK_MODE"] = ".", "/tests", map[bool]string{true: "bridge", false: "none"}[m.Mode == public]
	env["MAIN_IMAGE_NAME"], env["PREBUILT_IMAGE_NAME"] = m.Image, m.Image
	env["CPUS"], env["MEMORY"] = fmt.Sprint(m.CPUs), fmt.Sprintf("%dM", m.MemoryMB)
	for name, dir := range map[string]string{"AGENT_LOGS": agentLogs, "VERIFIER_LOGS": verifierLogs, "ARTIFACTS": artifactLogs} {
		env["ENV_"+name+"_PATH"], env["HOST_"+name+"_PATH"] = dir, path.Base(dir)+"-logs"
	}
	return env
}

func asksHost(value string) bool { return strings.HasPrefix(value, "${") }

// A box is a running machine.
type box struct {
	sandbox.Sandbox
	online bool
	// testsInImage means that the tests' folder was there before the agent was.
	testsInImage bool
}

// furnish gives a new container what Harbor's have.
func (p *plan) furnish(ctx context.Context, started sandbox.Sandbox, m machine) (*box, error) {
	if m.Image != "" && !m.hasTests && !p.builds(m.dir) {
		if err := p.uploadEnvironment(ctx, started, m.dir); err != nil {
			return nil, err
		}
	}
	b := &box{Sandbox: started, online: m.Mode == public}
	found, err := b.asRoot(ctx, fmt.Sprintf("mkdir -p %s && chmod 777 %[1]s && if [ -e /%s ]; then echo found; fi",
		words(agentLogs, verifierLogs, artifactLogs), p.tests))
	b.testsInImage = found != ""
	return b, err
}

// uploadEnvironment leaves out the task's skills, which only its condition may offer.
func (p *plan) uploadEnvironment(ctx context.Context, to sandbox.Sandbox, dir string) error {
	files, err := p.Folder.tree(dir)
	if err != nil || len(files) == 0 {
		return err
	}
	maps.DeleteFunc(files, func(name string, _ sandbox.File) bool {
		inside, isBelow := strings.CutPrefix(path.Join(dir, name), p.skillsFolder()+"/")
		top, _, _ := strings.Cut(inside, "/")
		return isBelow && slices.Contains(p.ownSkills, top)
	})
	return to.Put(ctx, to.Info().Workdir, files)
}

func (p *plan) upload(ctx context.Context, to sandbox.Sandbox, dir string, folders ...string) error {
	files, err := p.Folder.tree(folders...)
	if err != nil || len(files) == 0 {
		return err
	}
	return to.Put(ctx, dir, files)
}

func (b *box) asRoot(ctx context.Context, script string) (string, error) {
	return tasks.MustRun(ctx, b, sandbox.Command{Script: script, User: root})
}

// connect gives the box the network of a phase.
func (b *box) connect(ctx context.Context, mode string) error {
	if b.online == (mode == public) {
		return nil
	}
	b.online = !b.online
	return b.SetOnline(ctx, b.online)
}

// words quotes each of its arguments for a script.
func words(all ...string) string {
	quoted := make([]string, len(all))
	for i, word := range all {
		quoted[i] = sandbox.Quote(word)
	}
	return strings.Join(quoted, " ")
}

// emptied is a script that leaves an empty folder which all can write to, whatever was there. It may be a mount point.
func emptied(dir string) string {
	return fmt.Sprintf("{ rm -rf %s 2>/dev/null; mkdir -p %[1]s && chmod 777 %[1]s; }", sandbox.Quote(dir))
}
