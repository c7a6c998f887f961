package claw

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks"
)

// repositoryDir is where the containers that are not the agent's have the repository.
const repositoryDir = "/claw"

const (
	// startTimeout stands in for each ready_timeout, which a machine with many trials at work would miss.
	startTimeout = 2 * time.Minute
	// curl waits as long as Claw-Eval's dispatcher, and prints the status on a last line.
	curl = `curl -sS --max-time 30 -w '\n%{http_code}'`
	// curlTimedOut is its exit status.
	curlTimedOut = 28
)

// The backstage is the container of a task's services. It serves one caller at a time.
type backstage struct {
	box      sandbox.Sandbox
	services []service
}

// start launches the services together, waits for each, and resets it.
func (b *backstage) start(ctx context.Context) error {
	var launch strings.Builder
	for _, s := range b.services {
		launch.WriteString(s.launch())
	}
	if _, err := b.box.Exec(ctx, sandbox.Command{Script: launch.String()}); err != nil {
		return err
	}
	for _, s := range b.services {
		if _, err := tasks.MustRun(ctx, b.box, sandbox.Command{Script: s.await(), Timeout: startTimeout}); err != nil {
			return fmt.Errorf("the service %s did not start: %w", s.Name, err)
		}
	}
	return nil
}

func (s service) launch() string {
	words := []string{"env", fmt.Sprint("PORT=", s.Port)}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		words = append(words, sandbox.Quote(name+"="+s.Env[name]))
	}
	return fmt.Sprintf("{ %s bash -c %s; touch /tmp/%[3]d.ended; } </dev/null >/tmp/%[3]d.log 2>&1 &\n",
		strings.Join(words, " "), sandbox.Quote(s.Command), s.Port)
}

// await is a script. As in Claw-Eval, any status under 500 means that the service is up.
func (s service) await() string {
	script := fmt.Sprintf(`until [[ $(%s -o /dev/null -H 'X-Health-Check: 1' -X %s %s 2>/dev/null) == ?[1-4]?? ]]; do
	if [ -e /tmp/%[4]d.ended ]; then tail -c 280 /tmp/%[4]d.log >&2; exit 1; fi
	sleep 0.1
done`, curl, sandbox.Quote(strings.ToUpper(cmp.Or(s.HealthMethod, http.MethodPost))), sandbox.Quote(s.Health), s.Port)
	if s.Reset != "" {
		script += fmt.Sprintf("\n%s --fail -X POST %s", curl, sandbox.Quote(s.Reset))
	}
	return script
}

// request makes a call as Claw-Eval's dispatcher does: one that is slow, or not answered in JSON, has the status 500.
func (b *backstage) request(ctx context.Context, method, url string, arguments json.RawMessage) (int, json.RawMessage, error) {
	var stdout bytes.Buffer
	var stderr strings.Builder
	result, err := b.box.Exec(ctx, sandbox.Command{
		Script: fmt.Sprintf("%s -H 'Content-Type: application/json' --data-binary @- -X %s %s", curl, sandbox.Quote(method), sandbox.Quote(url)),
		Fresh:  true, Stdin: bytes.NewReader(arguments), Stdout: &stdout, Stderr: &stderr,
	})
	switch {
	case err != nil:
		return 0, nil, fmt.Errorf("calling %s: %w", url, err)
	case result.ExitCode == curlTimedOut, result.Limit == sandbox.OutputLimit:
		return http.StatusInternalServerError, refusal("the service's answer was too slow or too long"), nil
	case result.ExitCode != 0:
		return 0, nil, fmt.Errorf("calling %s: exit status %d: %.300s", url, result.ExitCode, strings.TrimSpace(stderr.String()))
	}
	const lastLine = len("\n200")
	body := stdout.Next(max(stdout.Len()-lastLine, 0))
	status, err := strconv.Atoi(strings.TrimSpace(stdout.String()))
	if err != nil || !json.Valid(body) {
		return http.StatusInternalServerError, refusal("the service did not answer in JSON"), nil //nolint:nilerr // the agent's call can cause it
	}
	return status, body, nil
}

// audit returns a service's own account of the trial. Only one that can be reset keeps any.
func (b *backstage) audit(ctx context.Context, s service) (url string, account json.RawMessage, err error) {
	url = strings.TrimSuffix(s.Reset, "/reset") + "/audit"
	status, account, err := b.request(ctx, http.MethodGet, url, nil)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("%s: status %d: %.300s", url, status, account)
	}
	return url, account, err
}
