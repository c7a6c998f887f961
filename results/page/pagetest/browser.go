// Package pagetest drives a report in headless Chromium, for tests and benchmarks.
package pagetest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/chromedp"

	"skillslate/results/record"
)

// Start starts a browser with an empty profile, and returns its tab.
func Start(ctx context.Context) (tab context.Context, stop func()) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	tab, stopTab := chromedp.NewContext(ctx)
	return tab, func() { stopTab(); stopBrowser(); cancel() }
}

// Open loads a page's file, and waits for its viewer to show a trial.
func Open(tab context.Context, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: path}
	return chromedp.Do(tab, chromedp.Navigate(address.String()), chromedp.WaitReady(chromedp.CSS("#panes article")))
}

// Choose sets a control as a user would, and returns the milliseconds until the result has been drawn.
func Choose(tab context.Context, selector, value string) (float64, error) {
	return chromedp.Run(tab, chromedp.Evaluate[float64](fmt.Sprintf(`new Promise((done) => {
		const started = performance.now(), control = document.querySelector(%s);
		control.value = %s;
		for (const name of ["input", "change"]) control.dispatchEvent(new Event(name));
		requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
	})`, record.JSON(selector), record.JSON(value)), chromedp.EvalAwaitPromise))
}
