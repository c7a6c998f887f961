package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"skillslate/sandbox"
	"skillslate/sandbox/docker/wire"
)

// A box is one sandbox: a container, and any others of its Compose file.
type box struct {
	engine   *Engine
	spec     sandbox.Spec
	wants    *sandbox.Container // never nil
	env      []string           // its Env, resolved
	disk     int64              // its quota; zero for none
	info     sandbox.Info
	main     *machine
	services *services

	sidecars map[string]*machine
	visits   map[string]visit
	used     holdings // the Compose file's volumes and networks

	outside string   // the network; empty if there is none to give
	wired   []string // the containers that get it
	online  bool

	closed sync.Once
}

func (b *box) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	request := wire.Exec{
		Script: cmd.Script, Fresh: cmd.Fresh, Merged: sameWriter(cmd.Stdout, cmd.Stderr),
		Timeout: cmp.Or(cmd.Timeout, sandbox.DefaultTimeout), MaxOutput: cmp.Or(b.spec.Limits.Output, sandbox.DefaultLimits.Output),
	}
	c := call{Request: wire.Request{Exec: &request}, takes: request.Timeout, each: func(reply wire.Reply) {
		show(cmd.Stdout, reply.Stdout)
		show(cmd.Stderr, reply.Stderr)
	}}
	if cmd.Fresh {
		env, err := cmd.Env.Resolve(b.engine.options.Passed)
		if err != nil {
			return sandbox.Result{}, err
		}
		request.Env, request.User, request.Daemon, request.Stdin, c.input = env, cmd.User, cmd.Daemon, cmd.Stdin != nil, cmd.Stdin
	}
	last, err := b.main.link.do(ctx, c)
	result := sandbox.Result{ExitCode: last.ExitCode, Limit: sandbox.Limit(last.Limit), NewShell: last.NewShell, Opened: last.Opened}
	return result, errors.Join(err, b.services.failure())
}

func sameWriter(a, b io.Writer) bool { return a != nil && reflect.ValueOf(a).Comparable() && a == b }

func show(w io.Writer, data []byte) {
	if w != nil && len(data) > 0 {
		_, _ = w.Write(data) // a reader that has gone is no reason to end the command
	}
}

func (b *box) Put(ctx context.Context, dir string, files sandbox.Tree) error {
	return put(ctx, b.main.link, wire.Put{Dir: b.resolve(dir)}, files)
}

func (b *box) resolve(dir string) string {
	if path.IsAbs(dir) {
		return dir
	}
	return path.Join(b.info.Workdir, dir)
}

func put(ctx context.Context, to *link, request wire.Put, files sandbox.Tree) error {
	var contents []io.Reader
	var size int64
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		if !file.CopyableAs(name) {
			return fmt.Errorf("%s/%s: not a file, folder or link inside it", request.Dir, name)
		}
		entry := wire.File{Name: name, Mode: file.Mode | file.Perm(), ModTime: file.ModTime}
		if file.Mode.IsRegular() {
			entry.Size, contents = int64(len(file.Data)), append(contents, strings.NewReader(file.Data))
		} else {
			entry.Link = file.Data
		}
		request.Files, size = append(request.Files, entry), size+entry.Size
	}
	_, err := to.do(ctx, call{Request: wire.Request{Put: &request}, input: io.MultiReader(contents...), takes: time.Duration(size) * slowestCopy})
	return err
}

func (b *box) Get(ctx context.Context, dir string) (sandbox.Tree, error) {
	files := sandbox.Tree{}
	var contents strings.Builder
	_, err := b.main.link.do(ctx, call{Request: wire.Request{Get: b.resolve(dir)}, takes: wire.MaxGet * slowestCopy, each: func(reply wire.Reply) {
		contents.Write(reply.Stdout)
		if file := reply.File; file != nil {
			files[file.Name] = sandbox.File{Data: cmp.Or(file.Link, contents.String()), Mode: file.Mode, ModTime: file.ModTime}
			contents.Reset()
		}
	}})
	return files, err
}

func (b *box) Freeze(ctx context.Context) error {
	_, err := b.main.link.do(ctx, call{Request: wire.Request{Freeze: true}})
	return errors.Join(err, b.services.settle())
}

func (b *box) SetOnline(ctx context.Context, online bool) error {
	if online && !b.wants.Online && !b.wants.Switched {
		return fmt.Errorf("%w: the network, for a container that was started without it", sandbox.ErrUnsupported)
	}
	if online == b.online || b.outside == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, b.engine.options.Patience)
	defer cancel()
	var err error
	for _, id := range b.wired {
		if online {
			err = errors.Join(err, b.engine.api.NetworkConnect(ctx, b.outside, id, nil))
		} else {
			err = errors.Join(err, b.engine.api.NetworkDisconnect(ctx, b.outside, id, true))
		}
	}
	b.online = online
	return err
}

func (b *box) Info() sandbox.Info { return b.info }

// Close returns before the containers are gone.
func (b *box) Close() error {
	b.closed.Do(func() {
		b.engine.discard(b.used, append(slices.Collect(maps.Values(b.sidecars)), b.main)...)
	})
	return nil
}
