// Package sandbox is the seam between an episode and the place where its tool calls run.
package sandbox

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
)

// A Sandbox is one trial's machine. It serves one call at a time.
// An error is always ours: whatever the agent causes is told in a Result.
type Sandbox interface {
	// Exec runs a bash script.
	Exec(ctx context.Context, cmd Command) (Result, error)
	// Put copies files into dir, as root.
	Put(ctx context.Context, dir string, files Tree) error
	// Get returns all that lies under dir, which is nothing if the agent removed it.
	// If dir is a file, the tree has it under the name ".".
	Get(ctx context.Context, dir string) (Tree, error)
	// Freeze ends the agent's processes, so that grading sees a state that holds still.
	Freeze(ctx context.Context) error
	// SetOnline gives or takes the outside network. It can be given only if the Container is Online or Switched.
	SetOnline(ctx context.Context, online bool) error
	// Sidecar returns another service of the Container's Compose file. It is closed with this sandbox.
	Sidecar(ctx context.Context, service string) (Sandbox, error)
	Info() Info
	Close() error
}

// Info is what is known of a sandbox only once it has started.
type Info struct {
	Backend   string // Wasm or Docker
	Workdir   string
	ImageUser string // as the image names it, or else 0; empty in wazero
}

// The backends' names.
const (
	Wasm   = "wasm"
	Docker = "docker"
)

// ErrUnsupported is wrapped by the error of a backend that cannot do what it is asked. To try again is of no use.
var ErrUnsupported = errors.New("unsupported")

// Start opens a new sandbox.
type Start func(ctx context.Context, spec Spec) (Sandbox, error)

// A Spec is what a sandbox starts with.
type Spec struct {
	Workdir   string                  // with a Container, empty for the image's own
	ReadOnly  map[string]Tree         // by mount point
	Services  map[string]http.Handler // by port on localhost; they get one request at a time
	Limits    Limits
	Container *Container // nil where bash and the usual tools will do, with no network, so that any backend can run it
}

// Limits bound what an agent can use. Sizes are in bytes.
// With a Container, Files does not apply, a Memory of zero is no limit, and Disk can only raise the engine's own limit.
type Limits struct {
	Memory int64 // of the shell and its commands together
	Disk   int64 // of all files together
	Files  int   // files, folders and links
	Output int64 // of one command, stdout and stderr together
}

// DefaultLimits are far above what the built-in tasks need.
var DefaultLimits = Limits{Memory: 1 << 30, Disk: 256 << 20, Files: 100_000, Output: 64 << 20}

// DefaultTimeout applies to a Command that names none.
const DefaultTimeout = 120 * time.Second

// Epoch is the time on every sandbox's clock as it starts.
var Epoch = time.Date(2026, time.March, 16, 9, 0, 0, 0, time.UTC)

// A Command is a script and its streams, any of which may be nil.
type Command struct {
	Script string
	// Fresh runs the script in a shell of its own, in the Spec's Workdir. Otherwise it runs in the
	// sandbox's persistent shell, which keeps its directory and variables and has no Stdin.
	Fresh bool
	// User, Env and Daemon are for a Fresh command. User is a name or a number, in place of the
	// Container's. What a Daemon leaves running is the task's own, and outlives Freeze.
	User           string
	Env            Env
	Daemon         bool
	Timeout        time.Duration
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Result tells how a command ended.
type Result struct {
	ExitCode int      // -1 when a limit ended the command
	Limit    Limit    // empty when none did
	NewShell bool     // the persistent shell ended, so the next command starts in Workdir
	Opened   []string // real paths of the files opened for reading, once each, in order; at least those of ReadOnly
}

// A Limit names what ended a command early.
type Limit string

// The limits that end a command.
const (
	TimeLimit   Limit = "time"
	MemoryLimit Limit = "memory"
	OutputLimit Limit = "output"
	DiskLimit   Limit = "disk" // in Docker; a full working directory only makes writes fail
	Crashed     Limit = "crash"
)

// Explain words the limit for the agent or the user whose command met it.
func (l Limit) Explain() string {
	if l == Crashed {
		return "the shell crashed"
	}
	return "the command was stopped at the " + string(l) + " limit"
}

// Quote makes s one literal word of a script.
func Quote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
