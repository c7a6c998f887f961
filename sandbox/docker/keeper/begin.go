//go:build linux

package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"path"
	"time"

	"skillslate/sandbox/docker/wire"
)

func (k *keeper) begin(setup wire.Begin) (err error) {
	k.setup = setup
	if setup.Disk > 0 {
		go k.quota.watch(setup.Disk, time.Now())
	}
	if err := os.MkdirAll(setup.Workdir, 0o755); err != nil {
		return err
	}
	if err := nameLoopback(); err != nil {
		return err
	}
	for _, dir := range setup.Watch {
		if err := openWayTo(dir); err != nil {
			return err
		}
	}
	if k.reads, err = watch(setup.Watch); err != nil {
		return err
	}
	for _, port := range setup.Ports {
		listener, err := net.Listen("tcp4", "127.0.0.1:"+port)
		if err != nil {
			return err
		}
		go k.forward(listener, port)
	}
	if len(setup.Entry.Args) == 0 {
		return nil
	}
	return k.enter(setup.Entry)
}

// nameLoopback writes the hosts file, which the engine leaves empty in a container with no network.
func nameLoopback() error {
	const file = "/etc/hosts"
	if info, err := os.Stat(file); err == nil && info.Size() > 0 {
		return nil
	}
	name, err := os.Hostname()
	if err != nil {
		return err
	}
	return os.WriteFile(file, []byte("127.0.0.1\tlocalhost "+name+"\n::1\tip6-localhost ip6-loopback\n"), 0o644)
}

// openWayTo lets every user pass through the folders above dir, such as /root.
func openWayTo(dir string) error {
	for dir = path.Dir(dir); dir != "/"; dir = path.Dir(dir) {
		info, err := os.Stat(dir)
		if err == nil && info.Mode()&0o011 != 0o011 {
			err = os.Chmod(dir, info.Mode()|0o011)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// forward hands each connection to the host, which has the service.
func (k *keeper) forward(listener net.Listener, port string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			pause() // out of descriptors, until some client goes
			continue
		}
		go func() {
			defer client.Close()
			stream, err := k.host.OpenStream()
			if err != nil {
				return
			}
			go func() {
				defer stream.Close()
				fmt.Fprintln(stream, port)
				_, _ = io.Copy(stream, client)
			}()
			_, _ = io.Copy(client, stream)
		}()
	}
}

// enter starts the image's entry point.
func (k *keeper) enter(entry wire.Entry) error {
	who, err := k.accounts.find(entry.User)
	if err != nil {
		return err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	k.entry, err = k.children.start(launch{
		owner: task, program: entry.Args[0], args: entry.Args, dir: entry.Dir,
		who: who, env: k.setup.Env, streams: [3]*os.File{null, null, null},
	})
	return err
}
