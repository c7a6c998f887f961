package harbor

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// agentSkillDirs are where tasks' Dockerfiles put skills for the agents that they know.
var agentSkillDirs = []string{
	tasks.SkillsRoot, "/root/.codex/skills", "/root/.opencode/skill", "/root/.opencode/skills", "/root/.goose/skills",
	"/root/.factory/skills", "/root/.agents/skills", "/root/.gemini/skills", "/etc/claude-code/.claude/skills",
}

// skillsFolder is environment/skills, or else a folder there named like the task's skills_dir.
func (p *plan) skillsFolder() string {
	if dir := path.Join(environmentDir, "skills"); p.Folder.has(dir) || p.machine.SkillsDir == "" {
		return dir
	}
	return path.Join(environmentDir, path.Base(p.machine.SkillsDir))
}

// loadSkills returns the task's own skills.
func (p *plan) loadSkills() (skills []*skill.Skill, err error) {
	mains, _ := fs.Glob(os.DirFS(string(p.Folder)), p.skillsFolder()+"/*/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]") // a pattern that is not one matches nothing
	for _, main := range mains {
		if _, _, err := p.Folder.read(main, maxUploadBytes); err != nil {
			return nil, err
		}
		s, err := skill.LoadFolder(filepath.Dir(p.Folder.path(main)))
		if err != nil {
			return nil, err
		}
		skills, p.ownSkills = append(skills, s), append(p.ownSkills, path.Base(path.Dir(main)))
	}
	return skills, nil
}

// A provenance is what an exported task's metadata keeps of its place in a suite, under [provenanceKey].
type provenance struct {
	Benchmark string   `json:"benchmark" toml:"benchmark"`
	Family    string   `json:"family" toml:"family"`
	Level     string   `json:"level" toml:"level"`
	SlateKey  string   `json:"slate_key" toml:"slate_key"`
	Slate     []listed `json:"slate" toml:"slate,inline,multiline"`
}

type listed struct {
	Skill    string          `json:"skill" toml:"skill"`
	Category record.Category `json:"category" toml:"category"`
}

const provenanceKey = "skillslate"

// place gives a task its slate. One that was exported has its own back; any other is offered its own skills, all as oracles.
func (p *plan) place(task *tasks.Task, own []*skill.Skill) error {
	if p.manifest.Metadata[provenanceKey] == nil {
		task.OwnSkills = own
		for _, s := range own {
			task.Slate.Entries = append(task.Slate.Entries, tasks.Entry{Skill: s, Category: record.Oracle})
		}
		return nil
	}
	var from provenance
	if err := decode(p.manifest.Metadata[provenanceKey], &from, true); err != nil {
		return fmt.Errorf("%s: metadata.%s: %w", p.Folder.path(manifestFile), provenanceKey, err)
	}
	task.Benchmark, task.Family, task.Level, task.Slate.Key = from.Benchmark, from.Family, from.Level, from.SlateKey
	for _, offer := range from.Slate {
		at := slices.IndexFunc(own, func(s *skill.Skill) bool { return s.ID == offer.Skill })
		if at < 0 {
			return fmt.Errorf("%s lists the skill %q, which the task does not have", p.Folder.path(manifestFile), offer.Skill)
		}
		if task.Slate.Entries = append(task.Slate.Entries, tasks.Entry{Skill: own[at], Category: offer.Category}); offer.Category == record.Oracle {
			task.OwnSkills = append(task.OwnSkills, own[at])
		}
	}
	return nil
}

// replaceScript takes the folders, the mount point, the task's skills, its skills_dir, and the number on offer.
// It prints any other skills that the skills_dir has.
const replaceScript = `for dir in %[1]s; do
	cd "$dir" 2>/dev/null || continue
	if [ %[5]d -gt 0 ] && [ . -ef %[2]s ]; then continue; fi
	rm -rf -- %[3]s
	if [ "$dir" = %[4]s ]; then ls -d -- */SKILL.md 2>/dev/null; fi
	if [ %[5]d -gt 0 ]; then ln -s %[2]s/* . 2>/dev/null; fi
done
true`

// replaceSkills swaps the image's copies of the task's skills for links to those on offer,
// so that a condition holds, a read is seen, and no folder tells which skill is the oracle.
func (t *trial) replaceSkills(ctx context.Context) error {
	declared := t.machine.SkillsDir
	if declared == "" && len(t.ownSkills) == 0 {
		return nil
	}
	dirs := slices.Clone(agentSkillDirs)
	if declared != "" {
		declared = within(t.box, declared)
		dirs = append(slices.DeleteFunc(dirs, func(dir string) bool { return dir == declared }), declared)
	}
	script := fmt.Sprintf(replaceScript, words(dirs...), tasks.SkillsRoot, words(t.ownSkills...), sandbox.Quote(declared), len(t.attempt.Offered))
	unlisted, err := t.box.asRoot(ctx, script)
	if err == nil && unlisted != "" {
		err = fmt.Errorf("%w: skills that are in the image's %s but not in environment/skills: %s", sandbox.ErrUnsupported, declared, strings.Fields(unlisted))
	}
	return err
}
