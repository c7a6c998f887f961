package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"skillslate/results/record"
	"skillslate/results/table"
)

// stderr goes through the progress bar while there is one, so that lines appear above it.
var stderr = &switchedWriter{to: os.Stderr}

type switchedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (s *switchedWriter) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.to.Write(p)
}

func (s *switchedWriter) switchTo(w io.Writer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.to = w
}

func isWatched() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// logInterval is how often progress is told where there is no terminal for a bar.
const logInterval = 30 * time.Second

// progress shows trials as they end.
type progress struct {
	total                int
	done, passed, errors atomic.Int64
	logged               time.Time

	display *mpb.Progress
	bar     *mpb.Bar
}

func startProgress(total int) *progress {
	p := &progress{total: total, logged: time.Now()}
	if isWatched() {
		p.display = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(30))
		p.bar = p.display.AddBar(int64(total), mpb.BarRemoveOnComplete(), mpb.AppendDecorators(
			decor.Any(func(decor.Statistics) string { return p.summary() + ", left: " }), decor.AverageETA(decor.ET_STYLE_GO)))
		stderr.switchTo(p.display)
	}
	return p
}

func (p *progress) summary() string {
	return fmt.Sprintf("%d/%d trials, %d passed, %d errors", p.done.Load(), p.total, p.passed.Load(), p.errors.Load())
}

func (p *progress) add(trial record.Trial) {
	p.done.Add(1)
	switch trial.Status {
	case record.Passed:
		p.passed.Add(1)
	case record.Error:
		p.errors.Add(1)
	}
	if p.bar != nil {
		p.bar.Increment()
	} else if time.Since(p.logged) >= logInterval {
		p.logged = time.Now()
		logf("%s", p.summary())
	}
}

func (p *progress) stop() {
	if p.bar != nil {
		stderr.switchTo(os.Stderr)
		p.bar.Abort(true)
		p.display.Wait()
	}
}

// showDownload returns where to copy a file's bytes as they arrive, for them to be shown.
func showDownload(file string, have, size int64) io.WriteCloser {
	var options []mpb.ContainerOption
	if isWatched() {
		options = append(options, mpb.WithOutput(os.Stderr), mpb.WithWidth(30))
	} else {
		logf("fetching %s (%.1f MB)", file, float64(size)/1e6)
		options = append(options, mpb.WithOutput(nil))
	}
	display := mpb.New(options...)
	bar := display.AddBar(size, mpb.BarRemoveOnComplete(), mpb.PrependDecorators(decor.Name(table.Printable(file)+" ")),
		mpb.AppendDecorators(decor.CountersKiloByte("%.0f of %.0f, left: "), decor.AverageETA(decor.ET_STYLE_GO)))
	bar.SetCurrent(have)
	return download{display, bar}
}

type download struct {
	display *mpb.Progress
	bar     *mpb.Bar
}

func (d download) Write(p []byte) (int, error) {
	d.bar.IncrBy(len(p))
	return len(p), nil
}

func (d download) Close() error {
	d.bar.Abort(true)
	d.display.Wait()
	return nil
}
