package credit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// ExecPrefix starts the name of a method that is a user's own program.
const ExecPrefix = "exec:"

const (
	maxStderr = 1 << 20
	// pipeDelay is how long a process that the program left behind may hold its output open.
	pipeDelay = 5 * time.Second
)

// passed are the only variables that a program gets. A key's variable can have any name, so no list of those to withhold would do.
var passed = strings.Fields(`PATH HOME TMPDIR LANG LC_ALL XDG_CACHE_HOME LD_LIBRARY_PATH PYTHONPATH VIRTUAL_ENV CONDA_PREFIX
	SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA PATHEXT TEMP TMP`)

// A program is started anew for each batch, which it reads from its standard input.
type program struct {
	args, env []string
	files     []string
	timeout   time.Duration
}

// Exec returns the method that a command computes. The command is split into words as by a shell, but no shell runs it.
func Exec(command string, timeout time.Duration) (Method, error) {
	p := &program{timeout: timeout, env: []string{}}
	for _, name := range passed {
		if value, set := os.LookupEnv(name); set {
			p.env = append(p.env, name+"="+value)
		}
	}
	if err := p.parse(command); err != nil {
		return Method{}, fmt.Errorf("%s%s: %w", ExecPrefix, command, err)
	}
	return Method{program: p}, nil
}

func (p *program) parse(command string) (err error) {
	var words []*syntax.Word
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(command)) {
		if err != nil {
			return fmt.Errorf("give a program and its arguments, with no pipe or redirection: %w", err)
		}
		words = append(words, word)
	}
	if p.args, err = expand.Fields(&expand.Config{Env: expand.ListEnviron(p.env...), NoUnset: true}, words...); err != nil {
		return err
	}
	if len(p.args) == 0 {
		return errors.New("the command is missing")
	}
	path, err := exec.LookPath(p.args[0])
	for _, word := range p.args {
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
			p.files = append(p.files, word)
		}
	}
	if p.files == nil {
		p.files = []string{path}
	}
	return err
}

// Files lists those that hold a program's rule: the ones that its command names, or else the program on the PATH.
func (m Method) Files() []string {
	if m.program == nil {
		return nil
	}
	return m.program.files
}

// Apply is [Method.Assign] for any method, a program too.
func (m Method) Apply(ctx context.Context, batch []Rollout) ([]Credit, error) {
	if m.program == nil || len(batch) == 0 {
		return m.Assign(batch), nil
	}
	credits, err := m.program.run(ctx, batch)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, fmt.Errorf("the rule %s: %w", strings.Join(m.program.args, " "), err)
	}
	return credits, nil
}

func (p *program) run(ctx context.Context, batch []Rollout) ([]Credit, error) {
	batch = slices.Clone(batch)
	for i := range batch {
		batch[i].Reads = append([]Read{}, batch[i].Reads...) // a list even if empty, and never null
	}
	var input bytes.Buffer
	if err := Write(&input, batch); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	output, stdout := io.Pipe()
	cmd := exec.CommandContext(ctx, p.args[0], p.args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p.env, &input, stdout, &rationed{os.Stderr, maxStderr}, pipeDelay
	killChildrenToo(cmd)
	ended := make(chan error, 1)
	go func() { ended <- errors.Join(cmd.Run(), stdout.Close()) }()

	credits, bad := readCredits(output, batch)
	if bad != nil {
		cancel()
		output.Close()
	}
	switch failed := <-ended; {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("it had not ended after %v, which --rule-timeout sets", p.timeout)
	case bad != nil:
		return nil, bad
	case failed != nil && !errors.Is(failed, exec.ErrWaitDelay):
		return nil, failed
	case len(credits) < len(batch):
		return nil, fmt.Errorf("line %d of its output is missing: the batch has %d rollouts", len(credits)+1, len(batch))
	}
	return credits, nil
}

// A rationed writer drops what comes after its first bytes.
type rationed struct {
	to   io.Writer
	left int
}

func (r *rationed) Write(data []byte) (_ int, err error) {
	if r.left > 0 {
		_, err = r.to.Write(data[:min(len(data), r.left)])
		if r.left -= len(data); r.left <= 0 {
			fmt.Fprintln(r.to, "\nthe rest of the rule's standard error is left out")
		}
	}
	return len(data), err
}
