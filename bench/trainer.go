//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"

	"skillslate/bench/side"
	"skillslate/harness/agent"
	"skillslate/harness/policy/local"
	"skillslate/kernels/cpu"
	"skillslate/results/record"
	"skillslate/tasks/builtin"
	"skillslate/trainer/hub"
)

const modelName = "HuggingFaceTB/SmolLM2-135M-Instruct"

// sized returns a count, or a small part of it for -small.
func sized(count int) int {
	if *small {
		return max(count/32, 2)
	}
	return count
}

var modelDir = sync.OnceValue(func() string {
	dir, err := hub.Client{Getenv: os.Getenv}.Fetch(context.Background(), modelName)
	check(err)
	return dir
})

// miniPrompt is the first training task of builtin:mini, with its slate and the tools, as the model is shown it.
var miniPrompt = sync.OnceValue(func() []int32 {
	suite, err := builtin.Generate(builtin.Options{Split: builtin.Train, Terse: true})
	check(err)
	format, err := local.NewFormat(side.Job{Model: modelDir()}.Source())
	check(err)
	task := suite.Tasks()[0]
	episode := agent.Episode{Settings: agent.Settings{Prompt: agent.TersePrompt}, Task: task, Offer: agent.Offer{Skills: task.Slate.Shuffled(0)}}
	replies, err := format.Replies(append(episode.Opening(), record.Message{Role: record.Assistant}), agent.Tools, 0)
	check(err)
	return replies[0].Tokens[:replies[0].From]
})

// stretches cuts sequences from the prompt. Each is given a first token of its own, so that they share no prefix.
func stretches(count, length int) (sequences [][]int32) {
	for i := range count {
		sequences = append(sequences, append([]int32{int32(i)}, miniPrompt()[i*length+1:(i+1)*length]...))
	}
	return sequences
}

func newJob(steps, reply int, sequences [][]int32) side.Job {
	return side.Job{Model: modelDir(), Cores: runtime.GOMAXPROCS(0), Steps: steps, Sequences: sequences, Reply: reply, Prompts: 1}.WithPaperSettings()
}

func byUs(j side.Job, name string) outcome {
	self, err := os.Executable()
	check(err)
	return by(j, exec.Command(self, "-side", name))
}

func byPyTorch(j side.Job, name string) outcome {
	return by(j, exec.Command(python.path(), "bench/testdata/peer.py", name))
}

// An outcome has the peak of the process's memory too.
type outcome struct {
	side.Outcome
	megabytes float64
}

func by(j side.Job, cmd *exec.Cmd) outcome {
	o, err := j.By(cmd)
	check(err)
	return outcome{o, peakMegabytes(cmd)}
}

// doOurSide is all that its process does, so that the peak of memory is the job's own.
func doOurSide(name string) {
	device, err := cpu.New(cpu.Options{})
	check(err)
	side.Serve(func(j side.Job) side.Outcome {
		o := j.Do(name, device)
		if name == "product" {
			o.PeakFLOPS = device.PeakFLOPS()
		}
		return o
	})
}

func grpoStep(string) []row {
	prompt := miniPrompt()[:sized(len(miniPrompt()))]
	j := newJob(1, sized(32), [][]int32{prompt[:16], prompt})
	ours, peer := byUs(j, "grpo"), byPyTorch(j, "grpo")
	return []row{
		against(fmt.Sprintf("GRPO step, %d replies of %d to %d tokens, s; TRL", j.Group, j.Reply, len(prompt)), ours.Seconds[0], peer.Seconds[0], 3),
		against("GRPO step, MB; TRL", ours.megabytes, peer.megabytes, 2),
	}
}

func sftByBoth(j side.Job) (ours, peer outcome) {
	ours, peer = byUs(j, "sft"), byPyTorch(j, "sft")
	if math.Abs(ours.Loss-peer.Loss) > 1e-4*peer.Loss {
		log.Fatalf("the two sides did not do the same work: our loss is %v, and PyTorch's %v", ours.Loss, peer.Loss)
	}
	return ours, peer
}

func sftStep(string) []row {
	const count = 4
	length := sized(256)
	j := newJob(3, length/2, stretches(count, length))
	ours, peer := sftByBoth(j)
	return []row{
		against(fmt.Sprintf("SFT step of %d tokens, s; PyTorch", count*length), side.Median(ours.Seconds), side.Median(peer.Seconds), 1.5),
		against("SFT step, MB; PyTorch", ours.megabytes, peer.megabytes, 0),
	}
}

// matrixProduct has the shape of the SFT step's largest product in a layer. It takes the best try, as the peak does.
func matrixProduct(string) []row {
	j := side.Job{Cores: runtime.GOMAXPROCS(0), Steps: sized(100), Shape: [3]int{1024, 576, 1536}}
	ours, peer := byUs(j, "product"), byPyTorch(j, "product")
	speed := func(o outcome) float64 {
		return 2e-9 * float64(j.Shape[0]*j.Shape[1]*j.Shape[2]) / slices.Min(o.Seconds)
	}
	return []row{
		rateAgainst("matrix product, GFLOP/s; the peak", speed(ours), ours.PeakFLOPS/1e9, 0.85),
		rateAgainst("matrix product, GFLOP/s; PyTorch", speed(ours), speed(peer), 0),
	}
}
