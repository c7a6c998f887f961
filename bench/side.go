//go:build linux

package main

import (
	"context"
	"encoding/json"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"skillslate/kernels"
	"skillslate/kernels/cpu"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/trainer"
	"skillslate/trainer/credit"
	"skillslate/trainer/model"
	"skillslate/trainer/sampler"
)

var ourSides = map[string]func(job, *cpu.Device) outcome{"grpo": job.grpo, "sft": job.sft, "product": job.product, "sampling": job.sampling}

// doOurSide is all that its process does, so that the peak of memory is the job's own.
func doOurSide(name string) {
	if ourSides[name] == nil {
		log.Fatalf("no job %q", name)
	}
	var j job
	check(json.NewDecoder(os.Stdin).Decode(&j))
	device, err := cpu.New(cpu.Options{})
	check(err)
	check(json.NewEncoder(os.Stdout).Encode(ourSides[name](j, device)))
}

func openModel(dir string) *model.Source {
	source, err := model.Open(model.Folder{FS: os.DirFS(dir), ID: dir}, nil)
	check(err)
	return source
}

func (j job) load(device *cpu.Device, options model.Options) *model.Model {
	m, err := openModel(j.Model).Load(device, options)
	check(err)
	return m
}

// timed warms up with step 0, and returns the seconds of each later step.
func (j job) timed(step func(n int)) (seconds []float64) {
	for n := range 1 + j.Steps {
		start := time.Now()
		step(n)
		seconds = append(seconds, time.Since(start).Seconds())
	}
	return seconds[1:]
}

func (j job) train(m *model.Model, objective trainer.Objective) (o outcome) {
	optimiser := trainer.NewOptimiser(m, trainer.Optimisation{Rate: j.Rate, Decay: j.Decay})
	o.Seconds = j.timed(func(n int) {
		step, _, err := objective.Gradient(context.Background(), store.Progress{Step: n, Updates: n, Groups: n})
		if check(err); step.Skipped != "" {
			log.Fatalf("a step was skipped: %s", step.Skipped)
		}
		_, err = optimiser.Update(j.Rate, n+1)
		if check(err); n == 0 {
			o.Loss = step.Loss
		}
	})
	return o
}

// sample continues each prompt by just so many tokens, from an empty cache.
func sample(s *sampler.Sampler, prompts [][]int32, tokens int) []sampler.Result {
	defer s.Reset()
	results := make([]sampler.Result, len(prompts))
	var requests sync.WaitGroup
	for i, prompt := range prompts {
		requests.Go(func() {
			var err error
			results[i], err = s.Generate(context.Background(), sampler.Request{Prompt: prompt, MaxTokens: tokens, Draw: kernels.Draw{Temperature: 1}, Seed: [2]uint64{uint64(i)}})
			check(err)
		})
	}
	requests.Wait()
	return results
}

func (j job) grpo(device *cpu.Device) outcome {
	m := j.load(device, model.Options{Train: true, Reference: true})
	reference, err := m.Frozen()
	check(err)
	method, err := credit.MethodNamed("outcome")
	check(err)
	s := sampler.New(m)
	play := func(_ context.Context, first, _ int) ([]trainer.Group, error) {
		var group trainer.Group
		prompt := j.Sequences[first]
		for i, result := range sample(s, slices.Repeat([][]int32{prompt}, j.Group), j.Reply) {
			reply := record.Message{Role: record.Assistant, Sampled: &record.Sampled{Tokens: result.Tokens, From: len(prompt), LogProbs: result.LogProbs}}
			group.Trials = append(group.Trials, record.Trial{Status: record.Failed, Reward: new(float64(i) / float64(j.Group)), Messages: []record.Message{reply}})
		}
		return []trainer.Group{group}, nil
	}
	loss := trainer.Loss{Beta: j.Beta, Temperature: 1}
	return j.train(m, &trainer.GRPO{Policy: m, Reference: reference, Method: method, Loss: loss, Prompts: 1, MostPrompts: 1, Play: play})
}

func (j job) sft(device *cpu.Device) outcome {
	var examples []trainer.Example
	for _, tokens := range j.Sequences {
		examples = append(examples, trainer.Example{Chosen: trainer.Sequences([]record.Sampled{{Tokens: tokens, From: len(tokens) - j.Reply}})})
	}
	m := j.load(device, model.Options{Train: true})
	return j.train(m, &trainer.Imitation{Model: m, Batches: trainer.Batches{Examples: examples, Size: len(examples), Order: trainer.Order{Count: len(examples)}}})
}

func (j job) product(device *cpu.Device) outcome {
	random := func(rows, cols int, use kernels.Use) kernels.Tensor {
		t, values := device.New(kernels.Shape{Rows: rows, Cols: cols, Use: use}), make([]float32, rows*cols)
		for i := range values {
			values[i] = float32(rand.NormFloat64())
		}
		device.Write(t, 0, values)
		return t
	}
	rows, inputs, outputs := j.Shape[0], j.Shape[1], j.Shape[2]
	y, x, w := random(rows, outputs, kernels.Plain), random(rows, inputs, kernels.Plain), random(outputs, inputs, kernels.Weight)
	return outcome{Seconds: j.timed(func(int) { device.Linear(y, x, w, false) }), PeakFLOPS: device.PeakFLOPS()}
}

// sampling takes off the time of the prompts, which give each sequence's first token.
func (j job) sampling(device *cpu.Device) outcome {
	s := sampler.New(j.load(device, model.Options{}))
	prompts := median(j.timed(func(int) { sample(s, j.Sequences, 1) }))
	whole := median(j.timed(func(int) { sample(s, j.Sequences, 1+j.Reply) }))
	return outcome{Seconds: []float64{whole - prompts}}
}
