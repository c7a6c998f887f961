package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A Container is a Linux machine made from an image. Its entry point runs beside the commands.
type Container struct {
	// The image is Image, pulled if the engine lacks it; else it is built from Dockerfile, or from the one in Dir.
	// With none of the three, it is the image with the usual tools.
	Image        string
	Dockerfile   string        // its text
	Dir          string        `json:"-"` // a folder of the host: the build's context, and all that Compose may read
	BuildTimeout time.Duration // zero for ten minutes

	Compose    string            // a Compose file in Dir, whose service "main" is laid over this container
	ComposeEnv map[string]string `json:"-"` // for its ${NAME}, beside the variables that the user passes

	User     string // of the persistent shell, and of commands that name none; empty for the image's
	Env      Env
	LaterEnv []Env // of commands to come, so that a variable that is missing stops a trial at its start

	CPUs      float64 // zero for no limit
	Processes int     // threads count; zero for 4,096

	Online   bool // it starts with the outside network
	Switched bool // SetOnline may give it the network later

	// KeepServers is for tests that call a server of the agent's. Freeze then spares the processes that
	// use the network or listen on a socket, and pauses the rest until the persistent shell's next command.
	KeepServers bool
}

// Env holds environment variables. A value that is wholly ${NAME} or ${NAME:-default} asks for one of the host's.
type Env map[string]string

var reference = regexp.MustCompile(`^\$\{([^}:]+)(:-(.*))?\}$`)

// Resolve returns the variables as NAME=VALUE, in order. Of the host's, it knows only those that the user passed.
func (e Env) Resolve(passed map[string]string) ([]string, error) {
	var variables []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		value := e[name]
		if asked := reference.FindStringSubmatch(value); asked != nil {
			var given bool
			if value, given = passed[asked[1]]; !given && asked[2] == "" {
				return nil, fmt.Errorf("%w: the task asks for the host's variable %s; allow it with --pass-env %[2]s", ErrUnsupported, asked[1])
			} else if !given {
				value = asked[3]
			}
		}
		variables = append(variables, name+"="+value)
	}
	return variables, nil
}

// A Health check is a script that succeeds once a sandbox is ready.
type Health struct {
	Script            string
	Timeout, Interval time.Duration
	Retries           int
	// Failures in the StartPeriod are not counted, and are StartInterval apart.
	StartPeriod, StartInterval time.Duration
}

// Await runs the check until it succeeds, or has failed Retries times.
func (h Health) Await(ctx context.Context, box Sandbox) error {
	counted := time.Now().Add(h.StartPeriod)
	for failures := 0; ; {
		starting := time.Now().Before(counted)
		var output strings.Builder
		result, err := box.Exec(ctx, Command{Script: h.Script, Fresh: true, Timeout: h.Timeout, Stdout: &output, Stderr: &output})
		if err != nil || result.ExitCode == 0 {
			return err
		}
		pause := h.Interval
		if starting {
			pause = h.StartInterval
		} else if failures++; failures >= h.Retries {
			said := cmp.Or(strings.TrimSpace(output.String()), "no output")
			return fmt.Errorf("the health check failed %d times, last with exit status %d: %.300s", failures, result.ExitCode, said)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
