//go:build real

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"skillslate/results/page/pagetest"
	"skillslate/results/record"
	"skillslate/results/table"
)

// A visit is a page in a browser.
type visit struct {
	*testing.T
	tab context.Context
}

func (v visit) do(steps ...chromedp.Action[chromedp.Void]) {
	v.Helper()
	if err := chromedp.Do(v.tab, steps...); err != nil {
		v.Fatal(err)
	}
}

func (v visit) choose(selector, value string) {
	v.Helper()
	if _, err := pagetest.Choose(v.tab, selector, value); err != nil {
		v.Fatal(err)
	}
}

// expect evaluates JavaScript in which all(SELECTOR) lists elements, and texts(SELECTOR) their texts.
func (v visit) expect(expression string, want any) {
	v.Helper()
	got, err := chromedp.Run(v.tab, chromedp.Evaluate[string](`{
		const all = (selector) => [...document.querySelectorAll(selector)], texts = (selector) => all(selector).map((e) => e.textContent.trim());
		JSON.stringify(`+expression+`)}`))
	if err != nil || got != record.JSON(want) {
		v.Errorf("%s is %s, want %s (%v)", expression, got, record.JSON(want), err)
	}
}

func TestRealPageInChromium(t *testing.T) {
	dir := t.TempDir()
	file, trained := filepath.Join(dir, "page.html"), filepath.Join(dir, "trained")
	harness(t, "train", "--steps", "1", "--prompts", "1", "--group-size", "2", "--validate-every", "1", "--validation-tasks", "1", "--out", trained)
	harness(t, "report", awkwardRun(t, false), trained, "--html", file, "--price", "plain=2,10")

	tab, stop := pagetest.Start(t.Context())
	defer stop()
	v := visit{t, tab}
	var events sync.Map
	if err := chromedp.Listen(tab, func(event any) { events.Store(event, nil) }); err != nil {
		t.Fatal(err)
	}
	v.do(chromedp.EmulateViewport(1280, 800))
	if err := pagetest.Open(tab, file); err != nil {
		t.Fatal(err)
	}
	v.expect(`texts("h2")`, []string{"Leaderboard", "Differences", "Cost", "Selection", "Confusions", "Training", "Audit", "Transcripts", "Runs"})
	v.tables()
	v.viewer()
	v.looks()
	v.expect(`[all("img").length, all("script").length, window.ran ?? 0]`, []int{0, 1, 0})
	loads := 0
	for event := range events.Range {
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			t.Error(event.ExceptionDetails)
		case *network.EventRequestWillBeSent:
			if event.Type == network.ResourceTypeDocument {
				loads++
			} else if event.Request.URL != "data:," {
				t.Error("the page asked for", event.Request.URL)
			}
		}
	}
	if loads != 2 {
		t.Errorf("%d documents were loaded, for one visit and one reload", loads)
	}
}

func (v visit) tables() {
	const successes = `texts("#leaderboard .main").map(parseFloat)`
	v.expect(successes, []float64{100, 33.3})
	for _, want := range [][]float64{{100, 33.3}, {33.3, 100}} {
		v.do(chromedp.Click(chromedp.CSS("#leaderboard th:nth-child(2) button")))
		v.expect(successes, want)
	}
	v.expect(`texts("#leaderboard td")[0]`, table.Printable(markup)+" mixed")
	v.expect(`texts("#cost tbody tr:first-child td").slice(-2)`, []string{"3.00", "3.00"})

	const difference = `texts("#differences .sheet:not([hidden]) td:nth-child(2)").map(parseFloat)`
	v.expect(difference, []float64{66.7})
	v.choose("#differences select", "plain, mixed")
	v.expect(difference, []float64{-66.7})
	v.expect(`texts("#confusions .sheet:not([hidden]) td")`, []string{"right", table.Printable(markup), "66.7", "2", "3"})

	v.expect(`(() => {
		let link;
		HTMLAnchorElement.prototype.click = function () { link = this };
		all("figure button")[0].click();
		const saved = new DOMParser().parseFromString(decodeURIComponent(link.href.split(",")[1]), "image/svg+xml");
		return [link.download, saved.documentElement.getAttribute("aria-label")];
	})()`, []string{"success.svg", "Success"})
}

func (v visit) viewer() {
	const count, statuses = `texts("#count")[0]`, `texts("#panes article > p > b")`
	v.expect(statuses, []string{"passed", "passed"})
	v.expect(`texts("#panes article:first-child pre")[1]`, table.Printable(markup))
	v.expect(`all("#panes article").map((e) => e.offsetTop).reduce((a, b) => a - b)`, 0)
	for query, want := range map[string]string{"NEEDLE-two": "1 of 3 trials", `"no such" (`: "0 of 3 trials", "sesame": "0 of 3 trials", "<img =1+1": "3 of 3 trials"} {
		v.choose("#search", query)
		v.expect(count, want)
	}
	v.choose("#search", "needle")
	v.choose("#outcome", "Only the right passed")
	v.expect(count, "2 of 3 trials")
	v.do(chromedp.Click(chromedp.CSS("#pairs button:last-child")), chromedp.Reload(), chromedp.WaitReady(chromedp.CSS("#panes mark")))
	v.expect(statuses, []string{"failed", "passed"})
	v.expect(`[texts("#pairs [aria-current]")[0].startsWith("=1+1"), texts("#panes mark")]`, []any{true, []string{"needle", "needle"}})
}

func (v visit) looks() {
	const dark = `Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 128`
	v.expect(dark, false)
	prefersDark := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}
	if _, err := chromedp.Call(v.tab, emulation.SetEmulatedMedia, prefersDark); err != nil {
		v.Fatal(err)
	}
	v.expect(dark, true)
	v.do(chromedp.Click(chromedp.CSS("#theme")))
	v.expect(dark, false)
	v.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile))
	v.expect(`document.documentElement.scrollWidth`, 360)
}

func TestRealPeersReadExports(t *testing.T) {
	played, awkward := t.TempDir(), awkwardRun(t, true)
	harness(t, "eval", "--shard", "0/50", "--protocol", "all", "--policy", "builtin:skillgate", "--condition", "mixed", "--out", played)
	out, err := exec.CommandContext(t.Context(), os.Getenv("HARBOR_PYTHON"), "testdata/read_exports.py",
		exported(t, "atif", played), exported(t, "atif", awkward), exported(t, "parquet", awkward)).CombinedOutput()
	if want := "5 trajectories\n6 trajectories\n6 rows, 15 calls, rewards [1.0, 0.0, 0.0, 1.0, 1.0, None]\n"; err != nil || string(out) != want {
		t.Errorf("%v: %s", err, out)
	}
}
