package harbor

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// obstacles name the features that we do not run, or failing those the files that are missing.
func (p *plan) obstacles() []string {
	features := slices.Concat(p.unsupported, p.machine.unsupported())
	for _, s := range p.stages {
		if s.separate != nil {
			features = append(features, s.separate.unsupported()...)
		}
		if s.Agent.Mode == allowList || s.Verifier.Network.Mode == allowList {
			features = append(features, hostAllowList)
		}
		if s.Agent.User != p.stages[0].Agent.User {
			features = append(features, "an agent whose user changes between steps")
		}
	}
	if slices.Sort(features); len(features) > 0 {
		return []string{"unsupported: " + strings.Join(slices.Compact(features), ", ")}
	}
	return p.missingFiles()
}

func (p *plan) missingFiles() (missing []string) {
	if p.machine.Image == "" && !p.builds(environmentDir) {
		missing = append(missing, fmt.Sprintf("it names no image, and there is no %s", p.Folder.path(path.Join(environmentDir, dockerfile))))
	}
	for _, dir := range p.usedDirs() {
		if err := p.Folder.holds(dir); err != nil {
			missing = append(missing, err.Error())
		}
	}
	for _, s := range p.stages {
		hasScript := func(dir string) bool { return p.Folder.has(path.Join(dir, testScript)) }
		needed := path.IsAbs(p.testCommand) && (s.separate == nil || !s.separate.hasTests)
		if needed && !slices.ContainsFunc(p.testDirs(s), hasScript) {
			missing = append(missing, "there is no "+p.Folder.path(path.Join(s.dir, p.tests, testScript)))
		}
	}
	return missing
}

// usedDirs are those that an image or an upload is made from.
func (p *plan) usedDirs() []string {
	dirs := []string{environmentDir}
	for _, s := range p.stages {
		dirs = append(append(dirs, p.testDirs(s)...), p.solutionDir(s), path.Join(s.dir, stepFiles))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

const hostAllowList = "a host allow-list"

func (m machine) unsupported() (features []string) {
	for feature, used := range map[string]bool{
		"Windows": m.OS != "linux", "GPUs": m.GPUs > 0, "a TPU": m.TPU != nil, "MCP servers": len(m.MCPServers) > 0, hostAllowList: m.Mode == allowList,
	} {
		if used {
			features = append(features, feature)
		}
	}
	return features
}
