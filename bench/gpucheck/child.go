//go:build cuda

package main

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"skillslate/bench/side"
	"skillslate/kernels"
	"skillslate/kernels/contract"
	"skillslate/kernels/cpu"
	"skillslate/kernels/cuda"
	"skillslate/results/table"
	"skillslate/trainer/model"
	"skillslate/trainer/sampler"
)

const (
	portable     = "portable-" // before a job's name
	profileLines = 30
)

// doOurSide is a process of its own, since a fault spoils the GPU for the one that met it.
func doOurSide(name string, j side.Job) (o side.Outcome) {
	name, isPortable := strings.CutPrefix(name, portable)
	start := time.Now()
	d, err := cuda.New(cuda.Options{Portable: isPortable, Exact: name == "kernels", Unchecked: name != "open" && name != "agreement"})
	side.Check(err)
	switch name {
	case "open":
		o.Notes = fmt.Sprintf("%s has compute capability %d.%d and %d multiprocessors. It opened in %.2f s, of which the self-check took %.2f.\n",
			d, d.Major, d.Minor, d.Processors, time.Since(start).Seconds(), d.SelfCheck.Seconds())
		o.Seconds = []float64{d.SelfCheck.Seconds()}
	case "kernels":
		side.Check(contract.Compare(d, kernels.Reference{}, contract.Size(j.Steps), contract.Tolerance))
		o.Notes = "Each kernel agrees with the reference.\n"
	case "agreement":
		o.Notes = agreement(j, d)
	default:
		var profiled string
		if name != "grpo" && name != "product" {
			j.Again = func(step func()) { profiled = profile(d, step) }
		}
		o = j.Do(name, d)
		o.Notes = fmt.Sprintf("Tensors took at most %.1f GB, and %.1f GB was allocated for them. %d graphs were replayed.\n%s",
			float64(d.Usage().Peak)/1e9, float64(d.Usage().Held)/1e9, d.Replays(), profiled)
	}
	o.Card, o.PeakFLOPS = d.Name, dataSheetPeak(d.Name)
	side.Check(d.Close())
	return o
}

// dataSheetPeak is NVIDIA's figure for dense bfloat16, or 0.
func dataSheetPeak(card string) float64 {
	for name, tflops := range map[string]float64{"H100 80GB HBM3": 989.4, "H200": 989.4, "H100 PCIe": 756, "A100": 312} {
		if strings.Contains(card, name) && !strings.Contains(card, "NVL") {
			return tflops * 1e12
		}
	}
	return 0
}

func profile(d *cuda.Device, step func()) string {
	timings, err := d.Profile(step)
	side.Check(err)
	total := 0.0
	for _, t := range timings {
		total += t.Seconds
	}
	grid := table.Grid{Head: []string{"kernel", "calls", "ms", "share", "TFLOPS"}, Labels: 1}
	for _, t := range timings[:min(len(timings), profileLines)] {
		row := []string{t.Name, fmt.Sprint(t.Calls), fmt.Sprintf("%.2f", 1e3*t.Seconds), fmt.Sprintf("%.1f%%", 100*t.Seconds/total), ""}
		if grid.Rows = append(grid.Rows, row); t.Operations > 0 {
			row[4] = fmt.Sprintf("%.0f", t.Operations/t.Seconds/1e12)
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\nLaunched one by one, the kernels take %.1f ms in all.\n\n", 1e3*total)
	side.Check(table.Document{Grids: []table.Grid{grid}}.Write(&text, table.Markdown))
	return text.String()
}

// tolerances are what bfloat16 explains in a model of a few layers. Qwen3.5 is the more sensitive to it, in transformers too.
func tolerances(c model.Config) (logProb, gradient float64) {
	if c.DeltaValueHeads > 0 {
		return 0.1, 0.08
	}
	return 0.05, 0.03
}

// agreement samples on the GPU, and holds its log-probabilities and each of its gradients to the CPU's on the same tokens.
func agreement(j side.Job, gpu *cuda.Device) string {
	host, err := cpu.New(cpu.Options{})
	side.Check(err)
	ours, standard := j.Load(gpu, model.Options{Train: true}), j.Load(host, model.Options{Train: true})
	s, prompts := sampler.New(ours), j.Rollouts(j.Sequences)
	results, sequences := side.Sample(s, prompts, j.Reply), make([]model.Sequence, len(prompts))
	s.Reset()
	for i, result := range results {
		sequences[i].Tokens = result.Tokens
		for at := range j.Reply {
			sequences[i].Targets = append(sequences[i].Targets, len(prompts[i])+at)
		}
	}
	logProbGap := 0.0
	for _, m := range []*model.Model{ours, standard} {
		side.Check(m.Accumulate(context.Background(), sequences, 1, func(i, target int, logProb float32) float64 {
			logProbGap = max(logProbGap, math.Abs(float64(logProb-results[i].LogProbs[target])))
			return float64(i%3) - 1
		}))
	}
	worst, gradientGap := largestGap(ours, standard)
	logProbTolerance, gradientTolerance := tolerances(standard.Config)
	note := fmt.Sprintf("Sampled log-probabilities are within %.4f of both devices' training passes, and each gradient within %.2f%% of the CPU's. The furthest is that of %s.\n",
		logProbGap, 100*gradientGap, worst)
	if agree := logProbGap < logProbTolerance && gradientGap < gradientTolerance; !agree {
		side.Check(fmt.Errorf("the devices disagree: %s", note))
	}
	return note
}

// largestGap is over the parameters' gradients. Those with one value for each head count as one, since any such sum may be near 0.
func largestGap(ours, standard *model.Model) (worst string, gap float64) {
	got, want := map[string][]float32{}, map[string][]float32{}
	for i, p := range standard.Trained() {
		name := p.Name
		if p.Grad.Rows*p.Grad.Cols == standard.DeltaValueHeads {
			name = "A_log and dt_bias"
		}
		got[name] = append(got[name], values(ours.Device, ours.Trained()[i].Grad)...)
		want[name] = append(want[name], values(standard.Device, p.Grad)...)
	}
	for name := range want {
		if off := distance(got[name], want[name]); off >= gap || math.IsNaN(off) {
			worst, gap = name, off
		}
	}
	return worst, gap
}

func values(d kernels.Device, t kernels.Tensor) []float32 {
	all := make([]float32, t.Rows*t.Cols)
	side.Check(d.Read(all, t, 0))
	return all
}

// distance is the norm of the difference, over that of what is wanted. It is 0 between zeros.
func distance(got, want []float32) float64 {
	difference, size := 0.0, math.SmallestNonzeroFloat64
	for i, w := range want {
		difference, size = difference+math.Pow(float64(got[i]-w), 2), size+math.Pow(float64(w), 2)
	}
	return math.Sqrt(difference / size)
}
