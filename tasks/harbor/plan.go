package harbor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"skillslate/sandbox"
)

// The names in a task's folder.
const (
	manifestFile, documentFile, instructionFile = "task.toml", "task.md", "instruction.md"
	environmentDir, dockerfile, composeFile     = "environment", "Dockerfile", "docker-compose.yaml"
	testScript, solveScript, setupScript        = "test.sh", "solve.sh", "setup.sh"
	stepFiles                                   = "workdir"
)

// A plan is how a task is run: its manifest, with all that is inherited or implied worked out. It is the task's [tasks.Driver].
type plan struct {
	Folder folder // the task's digest is of this alone

	manifest  *Manifest
	benchFlow bool
	// The tests and the solution are in folders of these names, which land at the root of the container.
	tests, solution string
	testCommand     string
	machine         machine
	stages          []stage
	ownSkills       []string // the names of their folders
	unsupported     []string
}

// A machine is an environment and the folder that it is built from.
type machine struct {
	Environment
	dir string
	// hasTests means that the image brings the tests, so that none are uploaded.
	hasTests bool
}

// A stage is a step, or the whole of a task that has none, with what it inherits filled in.
type stage struct {
	Step
	dir      string // the step's own folder, or "." for the task's
	prompt   string
	separate *machine // the verifier's, if it has its own
}

func readPlan(f folder) (p *plan, err error) {
	p = &plan{Folder: f, tests: "tests", solution: "solution", benchFlow: !f.has(manifestFile) || isDocument(f)}
	var prompt string
	if p.benchFlow {
		prompt, err = p.readDocument()
	} else {
		p.manifest, err = parseFile(f, manifestFile, ParseManifest)
	}
	if err != nil {
		return nil, err
	}
	p.testCommand = cmp.Or(p.testCommand, path.Join("/", p.tests, testScript))
	p.machine = machine{Environment: p.manifest.Environment, dir: environmentDir}
	for _, step := range p.manifest.Steps {
		p.stages = append(p.stages, p.stage(step, path.Join("steps", step.Name)))
	}
	if p.stages == nil {
		p.stages = []stage{p.stage(Step{Verifier: Verifier{Timeout: p.manifest.Verifier.Timeout}}, ".")}
		if p.stages[0].prompt = prompt; p.benchFlow {
			return p, nil
		}
	}
	for i := range p.stages {
		if p.stages[i].prompt, err = parseFile(f, path.Join(p.stages[i].dir, instructionFile), parseInstruction); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// isDocument tells a BenchFlow task.md, which wins over a task.toml, from notes that have its name.
func isDocument(f folder) bool {
	is, _ := parseFile(f, documentFile, func(text string) (bool, error) { return frontMatter.MatchString(text), nil })
	return is
}

func (p *plan) readDocument() (prompt string, err error) {
	document, err := parseFile(p.Folder, documentFile, ParseDocument)
	if err != nil {
		return "", err
	}
	p.manifest, p.unsupported = document.Manifest, document.Unsupported
	if p.Folder.has("oracle") {
		p.solution = "oracle"
	}
	if p.Folder.has("verifier") || !p.Folder.has(p.tests) {
		p.tests = "verifier"
	}
	if strategies := path.Join(p.tests, "verifier.md"); p.Folder.has(strategies) {
		command, err := parseFile(p.Folder, strategies, strategyCommand)
		if err != nil {
			return "", err
		}
		p.testCommand = "cd /" + p.tests + " && " + command
	}
	if document.Prompt == "" && len(p.manifest.Steps) == 0 {
		return "", fmt.Errorf("%s has no prompt", p.Folder.path(documentFile))
	}
	return document.Prompt, nil
}

var canaryLines = regexp.MustCompile(`(?i)\A\s*([ \t]*(<!--.*canary.*-->|#.*canary.*)[ \t]*(\n|\z))+([ \t]*\n)*`)

func parseInstruction(text string) (string, error) {
	if text = strings.TrimRight(canaryLines.ReplaceAllString(text, ""), " \t\n"); text == "" {
		return "", errors.New("it is empty")
	}
	return text, nil
}

// stage lays a step over its task. As in Harbor, a step's verifier does not inherit its time limit.
func (p *plan) stage(step Step, dir string) stage {
	m, s := p.manifest, stage{Step: step, dir: dir}
	s.Agent.Timeout = cmp.Or(step.Agent.Timeout, m.Agent.Timeout, forever)
	s.Agent.User = cmp.Or(step.Agent.User, m.Agent.User)
	s.Agent.Mode = cmp.Or(step.Agent.Mode, m.Agent.Mode, m.Environment.Mode)
	s.Artifacts = slices.Concat([]Artifact{{Source: artifactLogs}}, m.Artifacts, step.Artifacts)
	s.Verifier.User = cmp.Or(step.Verifier.User, m.Verifier.User)
	s.Verifier.Collect = slices.Concat(m.Verifier.Collect, step.Verifier.Collect)
	s.Verifier.Env = overlay(m.Verifier.Env, step.Verifier.Env)
	baseline := m.Environment.Mode
	if cmp.Or(step.Verifier.impliedMode(), m.Verifier.impliedMode()) == separate {
		s.separate = p.verifierMachine(step.Verifier.Environment, dir)
		baseline = s.separate.Mode
	}
	s.Verifier.Network.Mode = cmp.Or(step.Verifier.Network.Mode, m.Verifier.Network.Mode, baseline)
	return s
}

func overlay(under, over sandbox.Env) sandbox.Env {
	env := sandbox.Env{}
	maps.Copy(env, under)
	maps.Copy(env, over)
	return env
}

func (v Verifier) impliedMode() string {
	if v.Environment != nil {
		return separate
	}
	return v.Mode
}

// verifierMachine takes the image that the step gives its tests, else the one that the task does, else the agent's.
func (p *plan) verifierMachine(own *Environment, dir string) *machine {
	task := p.manifest.Verifier.Environment
	m := &machine{Environment: *cmp.Or(own, task, &p.manifest.Environment), hasTests: true}
	for i, named := range []*Environment{own, task} {
		if m.dir, m.Image = path.Join([]string{dir, "."}[i], p.tests), ""; named != nil {
			m.Image = named.Image
		}
		if m.Image != "" || p.builds(m.dir) && (i > 0 || dir != ".") {
			return m
		}
	}
	m.dir, m.Image, m.hasTests = environmentDir, p.machine.Image, false
	return m
}

func (p *plan) builds(dir string) bool {
	return p.Folder.has(path.Join(dir, dockerfile)) || p.Folder.has(path.Join(dir, composeFile))
}

// testDirs are laid over one another, in order.
func (p *plan) testDirs(s stage) []string {
	return slices.Compact([]string{p.tests, path.Join(s.dir, p.tests)})
}

func (p *plan) solutionDir(s stage) string {
	if own := path.Join(s.dir, p.solution); p.Folder.has(own) {
		return own
	}
	return p.solution
}

func (p *plan) solved() bool {
	return !slices.ContainsFunc(p.stages, func(s stage) bool { return !p.Folder.has(path.Join(p.solutionDir(s), solveScript)) })
}
