package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"skillslate/results/record"
	"skillslate/trainer/model"
	"skillslate/trainer/model/modeltest"
)

// A ruleLine is what an outside program knows of a rollout. It shares no code with the built-in rules.
type ruleLine struct {
	Group    string
	Reward   float64
	LossMask []float64 `json:"loss_mask"`
	Reads    []struct {
		Category       string
		Call, Identity [2]int
	}

	advantage                    float64
	task, selector, ofSelections []float64
}

// creditRule is the command rule: SkillGate's as a program or, with an argument, a program that misbehaves.
func creditRule() {
	switch strings.Join(os.Args[1:], " ") {
	case "hang":
		time.Sleep(time.Hour)
	case "flood":
		for {
			fmt.Print("1111111111111111111111111111111111111111111111111111111111111111")
		}
	case "die":
		fmt.Fprintln(os.Stderr, os.Environ())
		os.Exit(7)
	}
	var batch []*ruleLine
	for decoder := json.NewDecoder(os.Stdin); decoder.More(); {
		batch = append(batch, &ruleLine{})
		if err := decoder.Decode(batch[len(batch)-1]); err != nil {
			panic(err)
		}
	}
	for _, r := range batch {
		r.credit(slices.DeleteFunc(slices.Clone(batch), func(other *ruleLine) bool { return other.Group != r.Group }))
	}
	var generated, task, selector float64
	for _, r := range batch {
		generated, task, selector = generated+total(r.LossMask), task+total(r.task), selector+total(r.selector)
	}
	for _, r := range batch {
		for i := range r.task {
			r.task[i], r.selector[i] = r.task[i]*generated/task, r.selector[i]*generated/max(selector, 1)
		}
		if _, err := os.Stat("broken"); err == nil && r == batch[1] {
			r.task = r.task[1:]
		}
		fmt.Println(record.JSON(map[string]any{"task_advantage": r.advantage, "task_weight": r.task, "selector_weight": r.selector, "selector_advantage": r.ofSelections}))
	}
}

func total(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
}

func (r *ruleLine) utility() float64 {
	if len(r.Reads) == 1 && r.Reads[0].Category == "oracle" {
		return 1
	}
	return 0
}

func (r *ruleLine) credit(group []*ruleLine) {
	var rewards, squares, utility, actions float64
	size := float64(len(group))
	for _, other := range group {
		rewards, utility, actions = rewards+other.Reward, utility+other.utility(), actions+float64(len(other.Reads))
	}
	for _, other := range group {
		gap := other.Reward - rewards/size
		squares += gap * gap
	}
	r.advantage = (r.Reward - rewards/size) / (math.Sqrt(squares/(size-1)) + 1e-6)
	r.task, r.selector, r.ofSelections = slices.Clone(r.LossMask), make([]float64, len(r.LossMask)), make([]float64, len(r.LossMask))
	for _, read := range r.Reads {
		for token := read.Identity[0]; token < read.Identity[1]; token++ {
			clear(r.task[read.Call[0]:read.Call[1]])
			if advantage := r.utility() - utility/actions; advantage != 0 {
				r.selector[token], r.ofSelections[token] = 1/float64(read.Identity[1]-read.Identity[0]), advantage
			}
		}
	}
}

func TestSkillGateAsAProgramTrainsToTheSameWeights(t *testing.T) {
	t.Parallel()
	weights := func(dir string) (all []float32) {
		source := modeltest.Must(model.Open(model.Folder{FS: os.DirFS(dir), ID: dir}, nil))(t)
		m := modeltest.Must(source.Load(modeltest.CPU(t), model.Options{Train: true}))(t)
		for _, p := range m.Trained() {
			all = append(all, modeltest.Values(t, m.Device, p.Value)...)
		}
		return all
	}
	trained := func(method string, stops ...string) []float32 {
		dir := t.TempDir()
		for _, steps := range stops {
			harness(t, "train", "--method", method, "--steps", steps, "--prompts", "2", "--group-size", "4", "--temperature", "0.6", "--out", dir)
		}
		return weights(filepath.Join(dir, "model"))
	}
	builtIn := trained("skillgate", "3")
	gap, moved := modeltest.Gap(builtIn, trained("exec:rule", "2", "3")), modeltest.Gap(builtIn, weights(startDir))
	if t.Logf("the two differ by %g, and training moved the weights by %g", gap, moved); moved == 0 || gap > moved/1000 {
		t.Fail()
	}
}
