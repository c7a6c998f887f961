//go:build cuda

// Gpucheck checks the CUDA backend on a GPU and times it beside PyTorch, within ten minutes. It goes on after a failure, and
// writes one report. `make gpu-bundle` puts it in a folder with all else that it needs but the driver, cuBLAS and PyTorch.
//
// Usage: gpucheck [FLAGS] [PART...], where a part is the start of a heading of the report.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"skillslate/bench/figures"
	"skillslate/bench/side"
)

var (
	small   = flag.Bool("small", false, "use tiny shapes, to see that all parts run, and judge no speed")
	out     = flag.String("out", "gpu-report.md", "the report's `FILE`")
	results = flag.String("results", "gpu-results.json", "the `FILE` whose rows of speed are replaced, as in bench/results.json")
	python  = flag.String("python", "python3", "has torch, transformers and peft; with none, there is no peer")
	peak    = flag.Float64("peak", 0, "the card's dense bfloat16 `TFLOPS` (default: its data sheet's, if it is a known one)")
	limit   = flag.Duration("limit", 10*time.Minute, "for all parts together")
	ourSide = flag.String("side", "", "be the child process that does this job, which is on standard input")
)

// A part writes its findings as Markdown. Its error is a failed check, or a missed target.
type part struct {
	name string
	run  func(context.Context, *section) error
}

// A section is what a part adds to the report, and to the results.
type section struct {
	io.Writer
	part string
	rows []figures.Row
}

// hold keeps a row under the names of the card and the part, and returns an error if it misses its target.
func (s *section) hold(o side.Outcome, r figures.Row) error {
	if *small {
		return nil
	}
	r.Name = fmt.Sprintf("%s, %s: %s", o.Card, s.part, r.Name)
	if s.rows = append(s.rows, r); r.Missed() {
		return fmt.Errorf("missed a target: the ratio is %s, and it should be %s (%s)", r.Ratio, r.Target, r.Name)
	}
	return nil
}

func main() {
	if flag.Parse(); *ourSide != "" {
		side.Serve(func(j side.Job) side.Outcome { return doOurSide(*ourSide, j) })
		return
	}
	parts := slices.DeleteFunc(slices.Concat(checks(), timings()), func(p part) bool {
		return flag.NArg() > 0 && !slices.ContainsFunc(flag.Args(), func(start string) bool { return strings.HasPrefix(p.name, start) })
	})
	if len(parts) == 0 {
		side.Check(fmt.Errorf("no part starts with any of %q", flag.Args()))
	}
	file, err := os.Create(*out)
	side.Check(err)
	failed := report(io.MultiWriter(os.Stdout, file), parts)
	if side.Check(file.Close()); failed {
		os.Exit(1)
	}
}

func report(w io.Writer, parts []part) (failed bool) {
	ctx, cancel := context.WithTimeout(context.Background(), *limit)
	defer cancel()
	summary := "\n## Summary\n\n"
	fmt.Fprintln(w, "# GPU check")
	for _, p := range parts {
		fmt.Fprintf(w, "\n## %s\n\n", p.name)
		own, cancel := context.WithTimeout(ctx, *limit/3) // so that one that hangs leaves time for the rest
		start, verdict := time.Now(), "passed"
		found := &section{Writer: w, part: p.name}
		err := p.run(own, found)
		if found.rows != nil {
			err = errors.Join(err, figures.Save(*results, "gpu: "+p.name, found.rows))
		}
		if err != nil {
			fmt.Fprintf(w, "\n```\n%v\n```\n", err)
			verdict, failed = "FAILED", true
		}
		cancel()
		summary += fmt.Sprintf("- %s: %s, in %.0f s\n", p.name, verdict, time.Since(start).Seconds())
	}
	fmt.Fprint(w, summary)
	return failed
}

// bundled returns the path of a file that lies beside this program.
func bundled(name string) string {
	self, err := os.Executable()
	side.Check(err)
	return filepath.Join(filepath.Dir(self), name)
}

func byUs(ctx context.Context, j side.Job, name string) (side.Outcome, error) {
	return j.By(exec.CommandContext(ctx, bundled("gpucheck"), "-side", name))
}

// sized returns a count, or another for -small.
func sized(usual, tiny int) int {
	if *small {
		return tiny
	}
	return usual
}
