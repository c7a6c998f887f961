package claw

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/sandbox"
	"skillslate/tasks"
)

//go:embed Dockerfile
var dockerfile string

// aliasHost gives the services the name by which the skills of the authors' pack know them.
const aliasHost = "echo '127.0.0.1 host.docker.internal' >>/etc/hosts"

// A driver is a [tasks.Driver].
type driver struct {
	id       string
	manifest *manifest
	options  Options
	python   bool // grader.py grades it, and not its components

	folders            []*folder
	graders            []string     // the task's grader.py, and those that it names
	files, graderFiles sandbox.Tree // from the workspace
}

// MarshalJSON has all that decides a result, for the task's digest.
func (d *driver) MarshalJSON() ([]byte, error) {
	decisive := object{"python": d.python, "image": cmp.Or(d.options.Image, dockerfile)}
	for _, f := range d.folders {
		decisive[f.name] = f.digest
	}
	if d.needsJudge() {
		decisive["judge"] = d.options.JudgeName
	}
	return json.Marshal(decisive)
}

var usesJudge = regexp.MustCompile(`\bjudge\.\w`)

func (d *driver) needsJudge() bool {
	if d.python {
		return slices.ContainsFunc(d.graders, func(name string) bool { return usesJudge.MatchString(d.source(name)) })
	}
	return slices.ContainsFunc(d.manifest.Components, func(c component) bool { return c.Check.Type == judged })
}

// tree is the part of the repository that the task uses.
func (d *driver) tree() sandbox.Tree {
	all := sandbox.Tree{}
	for _, f := range d.folders {
		maps.Copy(all, f.files)
	}
	return all
}

// serviceTree leaves out the graders, in case a service can be made to show a file.
func (d *driver) serviceTree() sandbox.Tree {
	files := d.tree()
	maps.DeleteFunc(files, func(name string, _ sandbox.File) bool {
		return strings.HasPrefix(name, packageFolder) || path.Base(name) == graderName || path.Base(name) == manifestName ||
			slices.ContainsFunc(d.manifest.GraderFiles, func(hidden string) bool {
				return strings.HasPrefix(name+"/", path.Join(d.home(), hidden)+"/")
			})
	})
	return files
}

// spec is that of a container with no network, and the size of Claw-Eval's own.
func (d *driver) spec(dir string) sandbox.Spec {
	container := &sandbox.Container{Image: d.options.Image, CPUs: 2}
	if container.Image == "" {
		container.Dockerfile = dockerfile
	}
	return sandbox.Spec{Workdir: dir, Container: container, Limits: sandbox.Limits{Memory: 4 << 30, Output: sandbox.DefaultLimits.Output}}
}

// serviceSpec insists on the key of the web's search, without which that finds nothing and says nothing.
func (d *driver) serviceSpec() sandbox.Spec {
	spec := d.spec(repositoryDir)
	if slices.ContainsFunc(d.manifest.Services, service.live) {
		spec.Container.Online, spec.Container.Env = true, sandbox.Env{"SERP_DEV_KEY": "${SERP_DEV_KEY}"}
	}
	return spec
}

// Specs implements [tasks.Equipped].
func (d *driver) Specs() []sandbox.Spec { return []sandbox.Spec{d.spec(workdir), d.serviceSpec()} }

// Begin implements [tasks.Driver].
func (d *driver) Begin(ctx context.Context, attempt *tasks.Attempt) (tasks.Grade, error) {
	gate := &gateway{endpoints: d.manifest.Endpoints}
	if services := d.manifest.Services; len(services) > 0 {
		box, err := openWith(ctx, attempt, d.serviceSpec(), d.serviceTree())
		if err != nil {
			return nil, err
		}
		gate.stage = &backstage{box, services}
		if err := gate.stage.start(ctx); err != nil {
			return nil, err
		}
	}
	calling, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	spec := d.spec(workdir)
	spec.Services = gate.handlers(calling)
	err := attempt.Open(ctx, spec)
	attempt.OnClose(func() error { hangUp(); return nil })
	if err == nil {
		err = attempt.Put(ctx, workdir, d.files)
	}
	if err == nil && gate.stage != nil {
		_, err = attempt.Exec(ctx, sandbox.Command{Script: aliasHost, Fresh: true}) // an image whose user may not write there goes without
	}
	return func(ctx context.Context, transcript []record.Message) (tasks.Verdict, error) {
		return d.grade(ctx, attempt, gate, transcript)
	}, err
}

// openWith starts a container that the agent cannot reach, with files in its working directory. It ends with the attempt.
func openWith(ctx context.Context, attempt *tasks.Attempt, spec sandbox.Spec, files sandbox.Tree) (sandbox.Sandbox, error) {
	box, err := attempt.Start(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("starting a container: %w", err)
	}
	attempt.OnClose(box.Close)
	return box, box.Put(ctx, spec.Workdir, files)
}

func (d *driver) grade(ctx context.Context, attempt *tasks.Attempt, gate *gateway, transcript []record.Message) (verdict tasks.Verdict, err error) {
	frozen := attempt.Freeze(ctx)
	calls, lost := gate.close()
	if err := errors.Join(frozen, lost); err != nil {
		return verdict, err
	}
	if d.python {
		verdict, err = d.runGrader(ctx, attempt, gate.stage, conduct{transcript, calls})
	} else {
		verdict, err = d.manifest.scoreComponents(ctx, d.options.Judge, conduct{transcript, calls})
	}
	if verdict.PassMark = passMark; !verdict.Passed() && verdict.Reason == "" {
		verdict.Reason = fmt.Sprintf("a score of %v is under %v", verdict.Reward, passMark)
	}
	return verdict, err
}
