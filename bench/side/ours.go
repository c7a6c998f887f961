package side

import (
	"context"
	"log"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"skillslate/kernels"
	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/trainer"
	"skillslate/trainer/credit"
	"skillslate/trainer/model"
	"skillslate/trainer/sampler"
)

// warmReply bounds the replies of GRPO's warm-up, as the peer's are.
const warmReply = 8

// Do is our side of a job.
func (j Job) Do(name string, device kernels.Device) Outcome {
	do := map[string]func(kernels.Device) Outcome{"grpo": j.grpo, "sft": j.sft, "product": j.product, "sampling": j.sampling, "reply": j.reply}[name]
	if do == nil {
		log.Fatalf("no job %q", name)
	}
	return do(device)
}

// timed warms up with step 0, and returns the seconds of each later step. It waits for the device by reading from it.
func (j Job) timed(device kernels.Device, step func(n int)) (seconds []float64) {
	probe := device.New(kernels.Shape{Rows: 1, Cols: 1})
	defer device.Free(probe)
	for n := range 1 + j.Steps {
		start := time.Now()
		step(n)
		Check(device.Read(make([]float32, 1), probe, 0))
		seconds = append(seconds, time.Since(start).Seconds())
	}
	if j.Again != nil {
		j.Again(func() { step(j.Steps) })
	}
	return seconds[1:]
}

func (j Job) train(m *model.Model, objective trainer.Objective) (o Outcome) {
	optimiser := trainer.NewOptimiser(m, trainer.Optimisation{Rate: j.Rate, Decay: j.Decay})
	o.Seconds = j.timed(m.Device, func(n int) {
		step, _, err := objective.Gradient(context.Background(), store.Progress{Step: n, Updates: n, Groups: n * j.Prompts})
		if Check(err); step.Skipped != "" || step.Reinforced != nil && step.Errors > 0 {
			log.Fatalf("a step was skipped, or left a rollout out: %s", step.Skipped)
		}
		norm, err := optimiser.Update(j.Rate, n+1)
		if Check(err); norm != norm {
			log.Fatal("the gradient is not a number")
		}
		if n == 0 {
			o.Loss = step.Loss
		}
	})
	return o
}

// Sample continues each prompt by just so many tokens.
func Sample(s *sampler.Sampler, prompts [][]int32, tokens int) []sampler.Result {
	results := make([]sampler.Result, len(prompts))
	var requests sync.WaitGroup
	for i, prompt := range prompts {
		requests.Go(func() {
			var err error
			results[i], err = s.Generate(context.Background(), sampler.Request{Prompt: prompt, MaxTokens: tokens, Draw: kernels.Draw{Temperature: 1}, Seed: [2]uint64{uint64(i)}})
			Check(err)
		})
	}
	requests.Wait()
	return results
}

// Rollouts returns the prompt of each rollout of some groups.
func (j Job) Rollouts(prompts [][]int32) (all [][]int32) {
	for _, prompt := range prompts {
		for i := range j.Group {
			all = append(all, slices.Concat(prompt, slices.Repeat([]int32{int32(i)}, j.Own)))
		}
	}
	return all
}

func (j Job) grpo(device kernels.Device) Outcome {
	m := j.Load(device, model.Options{Train: true, Reference: true})
	reference, err := m.Frozen()
	Check(err)
	method, err := credit.MethodNamed("outcome")
	Check(err)
	s := sampler.New(m)
	play := func(_ context.Context, first, count int) ([]trainer.Group, error) {
		defer s.Reset()
		groups, prompts, tokens := make([]trainer.Group, count), j.Rollouts(j.Sequences[first:first+count]), j.Reply
		if first == 0 && j.Config != nil && j.Steps > 0 {
			tokens = min(tokens, warmReply)
		}
		for i, result := range Sample(s, prompts, tokens) {
			textless := make([]int, len(result.LogProbs))
			reply := record.Message{Role: record.Assistant, Sampled: &record.Sampled{Tokens: result.Tokens, From: len(prompts[i]), LogProbs: result.LogProbs, Ends: textless}}
			trial := record.Trial{Status: record.Failed, Reward: new(float64(i%j.Group) / float64(j.Group)), Messages: []record.Message{reply}}
			groups[i/j.Group].Trials = append(groups[i/j.Group].Trials, trial)
		}
		return groups, nil
	}
	loss := trainer.Loss{Beta: j.Beta, Temperature: 1}
	return j.train(m, &trainer.GRPO{Policy: m, Reference: reference, Method: method, Loss: loss, Prompts: j.Prompts, MostPrompts: j.Prompts, Play: play})
}

func (j Job) sft(device kernels.Device) Outcome {
	var examples []trainer.Example
	for _, tokens := range j.Sequences {
		examples = append(examples, trainer.Example{Chosen: trainer.Sequences([]record.Sampled{{Tokens: tokens, From: len(tokens) - j.Reply}})})
	}
	m := j.Load(device, model.Options{Train: true})
	return j.train(m, &trainer.Imitation{Model: m, Batches: trainer.Batches{Examples: examples, Size: len(examples), Order: trainer.Order{Count: len(examples)}}})
}

func (j Job) product(device kernels.Device) Outcome {
	random := func(rows, cols int, use kernels.Use) kernels.Tensor {
		t, values := device.New(kernels.Shape{Rows: rows, Cols: cols, Type: device.Traits().Operands, Use: use}), make([]float32, rows*cols)
		for i := range values {
			values[i] = float32(rand.NormFloat64())
		}
		device.Write(t, 0, values)
		return t
	}
	rows, inputs, outputs := j.Shape[0], j.Shape[1], j.Shape[2]
	y, x, w := random(rows, outputs, kernels.Plain), random(rows, inputs, kernels.Plain), random(outputs, inputs, kernels.Weight)
	return Outcome{Seconds: j.timed(device, func(int) { device.Linear(y, x, w, false) })}
}

// sampling takes off the time of the prompts, which give each sequence's first token. Again gets a few steps of decoding alone.
func (j Job) sampling(device kernels.Device) Outcome {
	s, again := sampler.New(j.Load(device, model.Options{})), j.Again
	j.Again = nil
	fromEmpty := func(tokens int) float64 {
		return Median(j.timed(device, func(int) {
			s.Reset()
			Sample(s, j.Sequences, tokens)
		}))
	}
	prompts, whole := fromEmpty(1), fromEmpty(1+j.Reply)
	if again != nil {
		again(func() { Sample(s, j.Sequences, warmReply) })
	}
	return Outcome{Seconds: []float64{whole - prompts}}
}

// reply times the prompts and their continuations together, once and with no warm-up.
func (j Job) reply(device kernels.Device) Outcome {
	s := sampler.New(j.Load(device, model.Options{}))
	start := time.Now()
	Sample(s, j.Sequences, j.Reply)
	return Outcome{Seconds: []float64{time.Since(start).Seconds()}}
}
