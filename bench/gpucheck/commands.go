//go:build cuda

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// A shell runs the harness on the GPU in a folder of its own, until a command fails.
type shell struct {
	ctx    context.Context
	report io.Writer
	dir    string
	err    error
}

func (s *shell) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, bundled("harness"), append(strings.Fields(line), "--device", "cuda")...)
	cmd.Dir = s.dir
	return cmd
}

// run adds some flags for -small.
func (s *shell) run(line, tiny string) []byte {
	if *small {
		line += " " + tiny
	}
	if s.err != nil {
		return nil
	}
	var stderr bytes.Buffer
	cmd, start := s.command(line), time.Now()
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		s.err = fmt.Errorf("%s: %w\n%s", line, err, &stderr)
	}
	fmt.Fprintf(s.report, "- `%s` took %.1f s.\n", line, time.Since(start).Seconds())
	return stdout
}

func (s *shell) success(policy string) float64 {
	var board struct{ Rows [1]struct{ Success float64 } }
	stdout := s.run("eval --protocol 385 --condition mixed --format json --policy "+policy, "--shard 0/385 --max-turns 1 --max-tokens 3")
	if s.err == nil {
		s.err = json.Unmarshal(stdout, &board)
	}
	return 100 * board.Rows[0].Success
}

func shippedModel(ctx context.Context, w *section) error {
	dir, err := os.MkdirTemp("", "gpucheck")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := &shell{ctx: ctx, report: w, dir: dir}
	before := s.success("builtin:sft")
	s.run("train --method skillgate --out trained", "--steps 1 --prompts 1 --oversample 1 --group-size 2 --max-turns 1 --max-tokens 3")
	after := s.success("trained/model")
	s.run("sft --method bc --lora 8 --steps 2 --out tuned", "--steps 1 --batch 1")
	if s.err != nil {
		return s.err
	}
	fmt.Fprintf(w, "- Training took success from %.1f%% to %.1f%%.\n", before, after)
	if after-before < 10 && !*small {
		s.err = errors.New("training gained less than 10 points")
	}
	return errors.Join(s.err, s.serve("tuned/model"))
}

func (s *shell) serve(policy string) error {
	server := s.command("serve --listen 127.0.0.1:0 --policy " + policy)
	stderr, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return err
	}
	defer server.Wait()         //nolint:errcheck // it is killed
	defer server.Process.Kill() //nolint:errcheck // it may have ended
	said := ""
	for lines := bufio.NewScanner(stderr); lines.Scan(); said += lines.Text() {
		if url := regexp.MustCompile(`http://\S+/v1`).FindString(lines.Text()); url != "" {
			return s.ask(url, policy)
		}
	}
	return fmt.Errorf("serve did not start: %s", said)
}

func (s *shell) ask(url, policy string) error {
	question := fmt.Sprintf(`{"model": %q, "max_tokens": 3, "messages": [{"role": "user", "content": "Hello"}]}`, policy)
	answer, err := http.Post(url+"/chat/completions", "application/json", strings.NewReader(question))
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if fmt.Fprintf(s.report, "- `serve` answered %s.\n", answer.Status); answer.StatusCode != http.StatusOK {
		return errors.New("serve refused a request")
	}
	return nil
}
