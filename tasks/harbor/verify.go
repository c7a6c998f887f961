package harbor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"skillslate/sandbox"
)

// verify runs a stage's tests, in the agent's container or in one of their own.
func (t *trial) verify(ctx context.Context, s stage) (_ Rewards, err error) {
	if err := t.collect(ctx, s, true); err != nil {
		return nil, err
	}
	if err := t.box.Freeze(ctx); err != nil {
		return nil, fmt.Errorf("freezing the sandbox: %w", err)
	}
	if err := t.collect(ctx, s, false); err != nil {
		return nil, err
	}
	if s.separate == nil {
		return t.test(ctx, s, t.box)
	}
	spec := t.spec(*s.separate)
	spec.Container.Switched = s.Verifier.Network.Mode != s.separate.Mode
	started, err := t.attempt.Start(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("starting its sandbox: %w", err)
	}
	defer func() { err = errors.Join(err, started.Close()) }()
	apart, err := t.furnish(ctx, started, *s.separate)
	if err != nil {
		return nil, err
	}
	for _, artifact := range s.Artifacts {
		if err := t.carry(ctx, artifact, apart); err != nil {
			return nil, fmt.Errorf("the artifact %s: %w", artifact.Source, err)
		}
	}
	return t.test(ctx, s, apart)
}

func (t *trial) test(ctx context.Context, s stage, in *box) (Rewards, error) {
	failed := Rewards{mainReward: 0}
	if result, err := in.Exec(ctx, sandbox.Command{Script: t.clearing(s, in), Fresh: true, User: root}); err != nil {
		return nil, err
	} else if result.ExitCode != 0 {
		t.note(s, "the agent left no way to ready %s and /%s", verifierLogs, t.tests)
		return failed, nil
	}
	if s.separate == nil || !s.separate.hasTests {
		if err := t.upload(ctx, in, "/"+t.tests, t.testDirs(s)...); err != nil {
			return nil, err
		}
	}
	if err := in.connect(ctx, s.Verifier.Network.Mode); err != nil {
		return nil, err
	}
	ended, err := t.runLogged(ctx, asImageUser{in}, verifierLogs+"/test-stdout.txt", sandbox.Command{
		Script: t.testCommand, User: s.Verifier.User, Env: s.Verifier.Env, Timeout: s.Verifier.Timeout.duration(),
	})
	if err != nil {
		return nil, err
	}
	if ended.Limit != "" { // tests that hang or burst on the agent's work have failed it
		t.note(s, "the tests: %s", ended)
		return failed, nil
	}
	rewards, err := readRewards(ctx, in, t.benchFlow)
	if err != nil {
		return nil, fmt.Errorf("%w (%s)", err, ended)
	}
	reward, err := rewards.single()
	if reward < 1 {
		t.note(s, "the tests gave %v (%s)", reward, ended)
	}
	return rewards, err
}

// clearing is a script that removes what the agent may have planted: a reward, or files among the tests.
func (t *trial) clearing(s stage, in *box) string {
	script := []string{
		"{ [ -d /logs ] || rm -f /logs; }", emptied(verifierLogs),
		fmt.Sprintf("[ ! -e %s/reward.json ] && [ ! -e %[1]s/reward.txt ]", verifierLogs),
	}
	if s.separate != nil && s.separate.hasTests {
		script = append(script, fmt.Sprintf("{ chmod +x /%s/%s || true; }", t.tests, testScript))
	} else if !in.testsInImage {
		script = append(script, emptied("/"+t.tests))
	}
	if t.tests != "tests" { // BenchFlow's scripts may still use Harbor's path
		script = append(script, fmt.Sprintf("rm -rf /tests && ln -s /%s /tests", t.tests))
	}
	return strings.Join(script, " && ")
}

func (t *trial) service(ctx context.Context, name string) (sandbox.Sandbox, error) {
	if name == "" || name == mainService {
		return t.box, nil
	}
	return t.box.Sidecar(ctx, name)
}

// collect runs the hooks of the main service, or those of the sidecars. As in Harbor, one that fails is left for the tests to notice.
func (t *trial) collect(ctx context.Context, s stage, inMain bool) error {
	for _, hook := range s.Verifier.Collect {
		if inMain != (hook.Service == mainService) {
			continue
		}
		in, err := t.service(ctx, hook.Service)
		if err == nil {
			_, err = asImageUser{in}.Exec(ctx, sandbox.Command{Script: hook.Command, Fresh: true, User: hook.User, Timeout: hook.Timeout.duration()})
		}
		if err != nil {
			return fmt.Errorf("collecting from %s: %w", hook.Service, err)
		}
	}
	return nil
}

// carry copies an artifact, if it exists, to the same path in the verifier's container.
func (t *trial) carry(ctx context.Context, artifact Artifact, to *box) error {
	from, err := t.service(ctx, artifact.Service)
	if err != nil {
		return err
	}
	files, err := from.Get(ctx, within(from, artifact.Source))
	if files = files.Copyable(); err != nil || len(files) == 0 {
		return err
	}
	target := within(to, artifact.Source)
	if file, single := files["."]; single {
		if file.Mode.IsRegular() {
			err = to.Put(ctx, path.Dir(target), sandbox.Tree{path.Base(target): file})
		}
		return err
	}
	maps.DeleteFunc(files, func(name string, file sandbox.File) bool { return artifact.excludes(name) || leadsOut(name, file) })
	// The folder itself stays, since it may be the working directory.
	script := fmt.Sprintf("mkdir -p %s && chmod 777 %[1]s && cd %[1]s && rm -rf -- * .[!.]* ..?*", sandbox.Quote(target))
	if _, err := to.asRoot(ctx, script); err != nil {
		return err
	}
	return to.Put(ctx, target, files)
}

func within(b sandbox.Sandbox, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(b.Info().Workdir, name)
}

// leadsOut reports a link that would show the verifier its own files as the agent's work.
func leadsOut(name string, file sandbox.File) bool {
	return file.Mode.Type() == fs.ModeSymlink && (path.IsAbs(file.Data) || !filepath.IsLocal(path.Join(path.Dir(name), file.Data)))
}

// excludes matches as tar's --exclude does: against any run of the path's parts.
func (a Artifact) excludes(name string) bool {
	parts := strings.Split("./"+name, "/")
	return slices.ContainsFunc(a.Exclude, func(pattern string) bool {
		length := strings.Count(pattern, "/") + 1
		for i := 0; i+length <= len(parts); i++ {
			if matched, _ := path.Match(pattern, strings.Join(parts[i:i+length], "/")); matched && i+length > 1 {
				return true
			}
		}
		return false
	})
}
