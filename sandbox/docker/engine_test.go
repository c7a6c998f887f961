//go:build real

package docker_test

import (
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/conc/pool"

	"skillslate/sandbox"
	"skillslate/sandbox/docker"
	"skillslate/sandbox/docker/dockertest"
)

func TestRealEngineWithDefaultSettings(t *testing.T) {
	t.Parallel()
	private := dockertest.NewPrivate(t)
	// These mostly wait, so they take none of the places of parallel tests.
	var running sync.WaitGroup
	for name, test := range map[string]func(*testing.T, *dockertest.Private){
		"NetworkByPhase": networkByPhase, "Sidecars": sidecars, "OverTCP": overTCP, "NoAnswer": noAnswer, "CleanDuringABuild": cleanDuringABuild,
	} {
		running.Go(func() { t.Run(name, func(t *testing.T) { test(t, private) }) })
	}
	running.Wait()
	t.Run("SixtyFourAtOnce", func(t *testing.T) { sixtyFourAtOnce(t, private) })
	if left := private.Holdings(); len(left) > 0 {
		t.Errorf("the engine still holds %v", left)
	}
}

func cleanDuringABuild(t *testing.T, private *dockertest.Private) {
	start := dockertest.Open(t, docker.Options{Host: private.Host}).Start
	_, err := start(t.Context(), sandbox.Spec{Container: &sandbox.Container{Dockerfile: "NO IMAGE YET", Online: true}})
	wantError(t, err, "building")
	_, err = dockertest.Open(t, docker.Options{Host: private.Host}).Clean(t.Context(), false)
	must(t, err)
	open(t, start, sandbox.Container{Image: busybox, Online: true}).want(waysOut(private), "1\n")
}

// containerOf returns the ID of a sandbox's container.
func containerOf(m machine) string {
	name, err := m.Get(m.t.Context(), "/etc/hostname")
	must(m.t, err)
	return strings.TrimSpace(name["."].Data)
}

// waysOut returns a script that prints 1 if it reaches the engine's own address, which lies beyond a trial's network.
func waysOut(private *dockertest.Private) string {
	address := private.Docker("network", "inspect", "bridge", "--format", "{{(index .IPAM.Config 0).Subnet}}")[0]
	return "ping -c 1 -W 1 " + netip.MustParsePrefix(address).Addr().Next().String() + " 2>&1 | grep -c 'bytes from'"
}

func networkByPhase(t *testing.T, private *dockertest.Private) {
	waysOut := waysOut(private)
	start := dockertest.Open(t, docker.Options{Host: private.Host}).Start
	m := open(t, start, sandbox.Container{Image: busybox, Switched: true})
	m.want(waysOut, "0\n")
	must(t, m.SetOnline(t.Context(), true))
	m.want(waysOut, "1\n")

	var address strings.Builder
	_, err := m.Exec(t.Context(), sandbox.Command{Script: "httpd -p 80; ip -o -4 address show scope global | awk -F'[ /]+' '{ print $4 }'", Stdout: &address})
	must(t, err)
	reach := "nc -w 1 " + strings.TrimSpace(address.String()) + " 80 2>/dev/null; echo $?"
	m.want(reach, "0\n")
	open(t, start, sandbox.Container{Image: busybox, Online: true}).want(waysOut+"; "+reach, "1\n1\n") // trials do not meet

	must(t, m.SetOnline(t.Context(), false))
	m.want(waysOut, "0\n")
	wantError(t, open(t, start, sandbox.Container{Image: busybox}).SetOnline(t.Context(), true), "started without it")
}

const project = `
services:
  main:
    depends_on: {web: {condition: service_healthy}}
    environment: ["GREETING=${GREETING}", "HOME_OF_HOST=${HOME:-unseen}"]
    volumes: [shared:/shared, ./note:/etc/note:ro]
  seed:
    image: busybox
    command: sh -c 'echo seeded > /shared/seed'
    volumes: [shared:/shared]
  web:
    build: {context: web, args: {PORT: 81}}
    depends_on: {seed: {condition: service_completed_successfully}}
    healthcheck: {test: "wget -qO- 127.0.0.1:81/page", interval: 500ms, retries: 100}
    ports: ["81:81"]
    volumes: [./pages:/www]
volumes: {shared: {}}
`

func sidecars(t *testing.T, private *dockertest.Private) {
	waysOut := waysOut(private)
	dir := folder(t, sandbox.Tree{
		"compose.yaml": {Data: project}, "note": {Data: "note\n"}, "pages/page": {Data: "page\n"}, "Dockerfile": {Data: "FROM busybox\n"},
		"web/Dockerfile": {Data: "FROM busybox\nARG PORT\nENV PORT=$PORT\nCMD httpd -f -p $PORT -h /www\n"},
		"broken.yaml":    {Data: "services: {main: {depends_on: {db: {condition: service_healthy}}}, db: {image: busybox, command: sleep 99, healthcheck: {test: echo no db; false, interval: 100ms, retries: 1}}}"},
		"offline.yaml":   {Data: "services: {main: {network_mode: none}}"},
		"bridged.yaml":   {Data: "services: {main: {network_mode: bridge}}"},
	})
	start := dockertest.Open(t, docker.Options{Host: private.Host}).Start
	m := open(t, start, sandbox.Container{Dir: dir, Compose: "compose.yaml", ComposeEnv: map[string]string{"GREETING": "hello"}, Switched: true})
	m.want("wget -qO- web:81/page; cat /shared/seed /etc/note; echo $GREETING $HOME_OF_HOST; "+waysOut, "page\nseeded\nnote\nhello unseen\n0\n")
	must(t, m.SetOnline(t.Context(), true))
	m.want("wget -qO- web:81/page; "+waysOut, "page\n1\n")

	web, err := m.Sidecar(t.Context(), "web")
	must(t, err)
	machine{web, t}.wantFresh("echo $PORT > /www/port; "+waysOut, "1\n")
	if files, err := web.Get(t.Context(), "/www"); err != nil || files["port"].Data != "81\n" {
		t.Errorf("%v, %v", files, err)
	}
	must(t, m.Close()) // its health checks keep the engine busy
	_, err = start(t.Context(), sandbox.Spec{Container: &sandbox.Container{Dir: dir, Compose: "broken.yaml"}})
	wantError(t, err, "the service db is unhealthy: no db")
	open(t, start, sandbox.Container{Dir: dir, Compose: "offline.yaml", Online: true}).want(waysOut, "0\n")
	open(t, start, sandbox.Container{Dir: dir, Compose: "bridged.yaml", Online: true}).want(waysOut, "1\n")
}

// Between them they have more networks of their own than the engine has pools of addresses, and those that are online share one.
func sixtyFourAtOnce(t *testing.T, private *dockertest.Private) {
	start := dockertest.Open(t, docker.Options{Host: private.Host, Patience: 5 * time.Minute}).Start
	dir := folder(t, sandbox.Tree{"compose.yaml": {Data: "services: {main: {networks: [a, b, c, d]}}\nnetworks: {a: {}, b: {}, c: {}, d: {}}"}})
	starts := pool.NewWithResults[sandbox.Sandbox]().WithErrors()
	const composed, networksOfEach, online = 8, 4, 4
	for i := range 64 {
		c := &sandbox.Container{Image: busybox, Online: i < composed+online}
		if i < composed {
			c = &sandbox.Container{Image: busybox, Dir: dir, Compose: "compose.yaml"}
		}
		starts.Go(func() (sandbox.Sandbox, error) {
			return start(t.Context(), sandbox.Spec{Container: c, ReadOnly: map[string]sandbox.Tree{"/skills": {"n": {Data: "skill\n"}}}})
		})
	}
	boxes, err := starts.Wait()
	must(t, err)
	for _, box := range boxes {
		machine{box, t}.want("cat /skills/n", "skill\n")
	}
	if networks := private.Docker("network", "ls", "--quiet", "--filter", "type=custom"); len(networks) != composed*networksOfEach+1 {
		t.Errorf("%d networks", len(networks))
	}
}

func overTCP(t *testing.T, private *dockertest.Private) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	pipe := func(to, from net.Conn) {
		defer to.Close()
		_, _ = io.Copy(to, from)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if engine, err := net.Dial("unix", strings.TrimPrefix(private.Host, "unix://")); err == nil {
				go pipe(client, engine)
				go pipe(engine, client)
			}
		}
	}()
	m := open(t, dockertest.Open(t, docker.Options{Host: "tcp://" + listener.Addr().String()}).Start, sandbox.Container{Image: busybox})
	must(t, m.Put(t.Context(), "/in", sandbox.Tree{"big": {Data: strings.Repeat("x", 5<<20)}}))
	m.want("wc -c < /in/big", "5242880\n")
	mounts := private.Docker("inspect", "--format", "{{range .Mounts}}{{.Type}} {{end}}", containerOf(m))
	if kinds := strings.Join(mounts, ""); kinds == "" || strings.ReplaceAll(kinds, "volume", "") != "" {
		t.Errorf("mounts: %v", mounts)
	}
}

func noAnswer(t *testing.T, private *dockertest.Private) {
	m := open(t, dockertest.Open(t, docker.Options{Host: private.Host}).Start, sandbox.Container{Image: busybox})
	private.Docker("pause", containerOf(m))
	docker.SetPatience(m.Sandbox, 200*time.Millisecond)
	_, err := m.Exec(t.Context(), sandbox.Command{Script: "true", Timeout: time.Millisecond})
	wantError(t, err, "did not answer")
}
