package claw

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/wasmtest"
	"skillslate/tasks"
)

const (
	list   = "curl -s -X POST localhost:9100/desk/orders; "
	refund = `curl -s -d '{"order": "B2"}' localhost:9100/desk/refund; `
)

// A desk runs both containers in wazero, and stands in for the Python service.
type desk struct {
	sandbox.Sandbox // the services'

	requests []string
	lost     error
}

func (d *desk) Exec(ctx context.Context, cmd sandbox.Command) (sandbox.Result, error) {
	if d.lost != nil {
		return sandbox.Result{}, d.lost
	}
	return d.Sandbox.Exec(ctx, cmd)
}

func (d *desk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := string(must(io.ReadAll(r.Body)))
	d.requests = append(d.requests, r.URL.Path+" "+body)
	if strings.Contains(body, "Z9") {
		http.Error(w, "Traceback", http.StatusOK)
		return
	}
	fmt.Fprint(w, `{"status": "done"}`)
}

func (d *desk) start(ctx context.Context, spec sandbox.Spec) (_ sandbox.Sandbox, err error) {
	if spec.Container, spec.Limits = nil, sandbox.DefaultLimits; spec.Workdir == workdir {
		return wasmtest.Start(ctx, spec)
	}
	spec.Services = map[string]http.Handler{"9100": d}
	d.Sandbox, err = wasmtest.Start(ctx, spec)
	return d, err
}

func begin(t *testing.T, task *tasks.Task, start sandbox.Start) *tasks.Attempt {
	t.Helper()
	attempt, err := task.Begin(t.Context(), start, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := attempt.Close(); err != nil {
			t.Error(err)
		}
	})
	return attempt
}

func run(t *testing.T, box sandbox.Sandbox, script string) string {
	var output strings.Builder
	must(box.Exec(t.Context(), sandbox.Command{Script: script, Stdout: &output, Stderr: &output}))
	return output.String()
}

func TestCallsAreRecordedAtTheService(t *testing.T) {
	task := load(sample, "refund_order", Options{})
	for script, want := range map[string]float64{
		"true":        0.2,
		list + refund: 1,
		`for tool in orders refund/; do curl -X POST 127.0.0.1:9100/desk/$tool; done`: 1,
		refund:                                                                        0.8,
		"echo " + sandbox.Quote(list+refund):                                          0.2,
		"curl localhost:9100/desk/refund":                                             0.2,
		"curl -d a=b localhost:9100/desk/refund":                                      0.2,
		`curl -d '{"order": "Z9"}' localhost:9100/desk/refund`:                        0.2,
		refund + "curl -d broken localhost:9100/desk/delete":                          0,
		refund + `curl -d '{"method": "card"}' localhost:9100/desk/refund`:            0.8,
		refund + `curl -d '{"method": "\u0063ash"}' localhost:9100/desk/refund`:       0,
		`for p in delete reset; do curl -X POST localhost:9100/desk/$p; done;` + list: 0,
	} {
		attempt := begin(t, task, new(desk).start)
		output := run(t, attempt, script)
		verdict := must(attempt.Grade(t.Context(), replies("B2, for 12.")...))
		if verdict.Reward != want || verdict.Passed() != (want >= 0.75) || verdict.Passed() != (verdict.Reason == "") {
			t.Errorf("%s\n%s\ngives %+v, want %v", script, output, verdict, want)
		}
	}
}

func TestOnlyTheToolsAreInReach(t *testing.T) {
	d := new(desk)
	attempt := begin(t, load(sample, "refund_total", Options{}), d.start)
	output := run(t, attempt, refund+"curl -s localhost:9100/desk/audit; curl -s -X POST localhost:9100/desk/{reset,delete}; find /workspace /claw -type f 2>/dev/null")
	if want := `{"status": "done"}` + strings.Repeat(`{"error":"no such tool"}`, 3); output != want {
		t.Errorf("got %s, want %s", output, want)
	}
	if want := []string{"/desk/orders ", "/desk/reset ", `/desk/refund {"order":"B2"}`}; !slices.Equal(d.requests, want) {
		t.Errorf("the service got %q, want %q", d.requests, want)
	}
	want := "./mock_services/desk/server.py\n./tasks/refund_order/fixtures/orders.json\n./tasks/refund_order/fixtures/policy.txt\n"
	if files := run(t, d, "find . -type f | sort"); files != want {
		t.Errorf("the service has\n%swant\n%s", files, want)
	}
}

func TestTheGatewayHasLimits(t *testing.T) {
	endpoints := load(sample, "refund_order", Options{}).Driver.(*driver).manifest.Endpoints
	for name, c := range map[string]struct {
		gate *gateway
		body string
		want int
	}{
		"a long body":   {&gateway{}, `{"a": "` + strings.Repeat("x", maxRequestBytes) + `"}`, http.StatusUnprocessableEntity},
		"a deep body":   {&gateway{}, strings.Repeat(`{"a":`, maxRequestDepth) + "1" + strings.Repeat("}", maxRequestDepth), http.StatusUnprocessableEntity},
		"many calls":    {&gateway{calls: make([]call, maxCalls)}, "", http.StatusServiceUnavailable},
		"a full record": {&gateway{size: maxRecordBytes + 1}, "", http.StatusServiceUnavailable},
	} {
		c.gate.endpoints = endpoints
		if got, _ := c.gate.answer(t.Context(), "9100", httptest.NewRequest(http.MethodPost, "/desk/refund", strings.NewReader(c.body))); got != c.want {
			t.Errorf("%s gives the status %d", name, got)
		}
	}
}

func TestALostServiceIsNoScore(t *testing.T) {
	d := new(desk)
	attempt := begin(t, load(sample, "refund_order", Options{}), d.start)
	d.lost = errors.New("the engine has gone")
	run(t, attempt, list+refund)
	if verdict, err := attempt.Grade(t.Context()); !errors.Is(err, d.lost) {
		t.Errorf("got %+v, %v", verdict, err)
	}
}

func TestOnlyLiveServicesHaveTheNetworkAndItsKey(t *testing.T) {
	live := changed(t, orderManifest, replacing("desk/server.py", "web_real/server.py"))
	for dir, want := range map[string]bool{sample: false, live: true} {
		d := load(dir, "refund_order", Options{}).Driver.(*driver)
		services, agent := d.serviceSpec().Container, d.spec(workdir).Container
		if services.Online != want || (services.Env != nil) != want || agent.Online || agent.Env != nil {
			t.Errorf("%s: the services have %+v, and the agent %+v", dir, services, agent)
		}
	}
}
