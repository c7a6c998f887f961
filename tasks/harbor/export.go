package harbor

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"skillslate/sandbox"
	"skillslate/tasks"
)

// exportedBase installs nothing where the base has it all, so that it also builds with no network.
const exportedBase = `FROM debian:bookworm-slim
RUN packages="bc bsdextrautils bzip2 curl file gawk gettext-base jq patch sqlite3 tree tzdata unzip xxd zip"; \
    dpkg -s $packages >/dev/null 2>&1 || { apt-get update && apt-get install -y --no-install-recommends $packages && rm -rf /var/lib/apt/lists/*; }
ENV LANG=C.UTF-8 TZ=UTC
`

const exportedDockerfile = exportedBase + `WORKDIR %s
ADD files.tar /
COPY skills ` + tasks.SkillsRoot + "\n"

// offline is for Compose to apply: Harbor's own no-network mode needs a sidecar, and a kernel that can filter.
const offline = "services:\n  main:\n    network_mode: none\n"

// A secret service is built from a folder of its own, which the agent's image has nothing of.
const (
	secretDir        = "service"
	secretCompose    = "  service:\n    build: ./" + secretDir + "\n    network_mode: service:main\n    init: true\n"
	secretDockerfile = exportedBase + "WORKDIR " + tasks.ServiceDir + "\nCOPY . .\nCMD [\"sh\", \"" + tasks.ServiceScript + "\"]\n"
)

const exportedTest = `#!/bin/bash
/bin/bash /tests/check.sh && reward=1 || reward=0
echo $reward >` + verifierLogs + "/reward.txt\n"

// Export returns the files of a Harbor folder that holds a built-in task, with its whole slate as the task's skills.
func Export(task *tasks.Task) (sandbox.Tree, error) {
	grader, portable := task.Grader.(tasks.Portable)
	if !portable {
		return nil, errors.New("only built-in tasks can be exported")
	}
	scripts := grader.Scripts()
	manifest, err := toml.Marshal(exportedManifest(task, scripts))
	if err != nil {
		return nil, err
	}
	files := sandbox.Tree{
		manifestFile:              {Data: string(manifest)},
		instructionFile:           {Data: strings.TrimSpace(task.Prompt+"\n\n"+task.Notes) + "\n"},
		"solution/" + solveScript: {Data: "#!/bin/bash\n" + task.Solution + "\n", Mode: 0o755},
		"tests/" + testScript:     {Data: exportedTest, Mode: 0o755},
		"tests/check.sh":          {Data: scripts.Test},
	}
	environment, err := exportedEnvironment(task, scripts)
	graft(files, environmentDir, environment)
	return files, err
}

func exportedManifest(task *tasks.Task, scripts tasks.Scripts) table {
	from := provenance{Benchmark: task.Benchmark, Family: task.Family, Level: task.Level, SlateKey: task.Slate.Key}
	for _, entry := range task.Slate.Entries {
		from.Slate = append(from.Slate, listed{entry.ID, entry.Category})
	}
	environment := table{"workdir": task.Workdir, "skills_dir": tasks.SkillsRoot, "memory_mb": sandbox.DefaultLimits.Memory >> 20}
	if scripts.Service != nil {
		environment["healthcheck"] = table{"command": scripts.Ready, "interval_sec": 0.2, "retries": 100}
	}
	return table{
		"schema_version": "1.3",
		"task":           table{"name": "skillslate/" + task.ID},
		"metadata":       table{"category": task.Benchmark, "difficulty": task.Level, provenanceKey: from},
		"agent":          table{"timeout_sec": task.Limits.Time.Seconds()},
		"environment":    environment,
	}
}

func exportedEnvironment(task *tasks.Task, scripts tasks.Scripts) (sandbox.Tree, error) {
	steps, packed := fmt.Sprintf(exportedDockerfile, task.Workdir), sandbox.Tree{}
	environment := sandbox.Tree{composeFile: {Data: offline}}
	graft(packed, task.Workdir[1:], task.Files)
	if task.Setup != "" {
		packed["tmp/"+setupScript] = sandbox.File{Data: task.Setup}
		steps += fmt.Sprintf("RUN bash /tmp/%s && rm /tmp/%[1]s\n", setupScript)
	}
	if scripts.Secret {
		graft(environment, secretDir, scripts.Service)
		environment[secretDir+"/"+dockerfile], environment[composeFile] = sandbox.File{Data: secretDockerfile}, sandbox.File{Data: offline + secretCompose}
	} else if scripts.Service != nil {
		graft(packed, tasks.ServiceDir[1:], scripts.Service)
		steps += fmt.Sprintf(`ENTRYPOINT ["sh", "-c", "(cd %s && exec ./%s) & exec \"$@\"", "sh"]`+"\n", tasks.ServiceDir, tasks.ServiceScript)
	}
	for _, entry := range task.Slate.Entries {
		files, err := entry.Files()
		if err != nil {
			return nil, fmt.Errorf("skill %s: %w", entry.ID, err)
		}
		graft(environment, path.Join("skills", entry.ID), files)
	}
	archive, err := pack(packed)
	environment[dockerfile], environment["files.tar"] = sandbox.File{Data: steps}, sandbox.File{Data: archive}
	return environment, err
}

func graft(onto sandbox.Tree, dir string, files sandbox.Tree) {
	for name, file := range files {
		onto[path.Join(dir, name)] = file
	}
}

// pack makes an archive, since some tasks turn on modes and times that a checkout of plain files would lose.
func pack(files sandbox.Tree) (string, error) {
	var out strings.Builder
	archive := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		header := &tar.Header{Name: name, Mode: int64(file.Perm()), ModTime: cmp.Or(file.ModTime, sandbox.Epoch)}
		switch file.Mode.Type() {
		case fs.ModeDir:
			header.Typeflag = tar.TypeDir
		case fs.ModeSymlink:
			header.Typeflag, header.Linkname = tar.TypeSymlink, file.Data
		default:
			header.Size = int64(len(file.Data))
		}
		if err := archive.WriteHeader(header); err != nil {
			return "", err
		}
		if _, err := archive.Write([]byte(file.Data[:header.Size])); err != nil {
			return "", err
		}
	}
	err := archive.Close()
	return out.String(), err
}
