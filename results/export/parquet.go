package export

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/parquet-go/parquet-go"

	"skillslate/results/record"
)

type row struct {
	Run       string   `parquet:"run,dict"`
	Suite     string   `parquet:"suite,dict"`
	Policy    string   `parquet:"policy,dict"`
	Condition string   `parquet:"condition,dict"`
	Benchmark string   `parquet:"benchmark,dict"`
	Task      string   `parquet:"task,dict"`
	Repeat    int      `parquet:"repeat"`
	Status    string   `parquet:"status,dict"`
	Reward    *float64 `parquet:"reward,optional"`
	Stop      string   `parquet:"stop,dict"`
	Detail    string   `parquet:"detail"`
	Turns     int      `parquet:"turns"`

	PromptTokens     int `parquet:"prompt_tokens"`
	CompletionTokens int `parquet:"completion_tokens"`
	SkillTokens      int `parquet:"skill_tokens"`
	PreloadTokens    int `parquet:"preload_tokens"`

	Parts     map[string]float64 `parquet:"parts"`
	Routed    *offer             `parquet:"routed,optional"`
	Step      *int               `parquet:"step,optional"`
	Group     *int               `parquet:"group,optional"`
	Advantage *float64           `parquet:"advantage,optional"`

	Slate    []offer   `parquet:"slate,list"`
	Reads    []read    `parquet:"reads,list"`
	Messages []message `parquet:"messages,list"`
}

type offer struct {
	Skill    string `parquet:"skill,dict"`
	Category string `parquet:"category,dict"`
}

type read struct {
	Skill    string `parquet:"skill,dict"`
	Category string `parquet:"category,dict"`
	Turn     int    `parquet:"turn"`
}

type message struct {
	Role      string `parquet:"role,dict"`
	Content   string `parquet:"content"`
	Reasoning string `parquet:"reasoning"`
	Calls     []call `parquet:"calls,list"`
	CallID    string `parquet:"call_id"`
}

type call struct {
	ID        string `parquet:"id"`
	Name      string `parquet:"name,dict"`
	Arguments string `parquet:"arguments"`
}

// rowsInGroup bounds the memory of the writer, and of a reader that streams.
const rowsInGroup = 2000

// longTexts have no least and greatest value stored, since those would be whole and uncompressed, in each page and in the footer.
var longTexts = []string{"messages.list.element.content", "messages.list.element.reasoning", "messages.list.element.calls.list.element.arguments"}

// Parquet writes a row for each trial.
func Parquet(ctx context.Context, w io.Writer, trials Selection) error {
	options := []parquet.WriterOption{parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(rowsInGroup)}
	for _, column := range longTexts {
		path := strings.Split(column, ".")
		options = append(options, parquet.SkipPageBounds(path...), parquet.SkipPageStatistics(path...))
	}
	writer := parquet.NewGenericWriter[row](w, options...)
	err := Each(ctx, trials, func(trial Trial) (row, error) { return newRow(trial), nil }, func(r row) error {
		_, err := writer.Write([]row{r})
		return err
	})
	if err != nil {
		return err
	}
	return writer.Close()
}

func newOffer(o record.Offer) offer { return offer{o.Skill, string(o.Category)} }

func newRow(t Trial) row {
	r := row{
		Run: filepath.Base(t.From.Dir), Suite: t.From.Run.Suite, Policy: t.Policy, Condition: t.Condition, Benchmark: t.Benchmark, Task: t.Task,
		Repeat: t.Repeat, Status: string(t.Status), Reward: t.Reward, Stop: string(t.Stop), Detail: t.Detail, Turns: t.Turns, Parts: t.Parts,
		PromptTokens: t.Tokens.Prompt, CompletionTokens: t.Tokens.Completion, SkillTokens: t.Tokens.Skills, PreloadTokens: t.Tokens.Preload,
	}
	if t.Routed != nil {
		r.Routed = new(newOffer(*t.Routed))
	}
	if t.Rollout != nil {
		if r.Step, r.Group = &t.Rollout.Step, &t.Rollout.Group; t.Rollout.Trained {
			r.Advantage = &t.Rollout.Advantage
		}
	}
	for _, o := range t.Slate {
		r.Slate = append(r.Slate, newOffer(o))
	}
	for _, opened := range t.Reads {
		r.Reads = append(r.Reads, read{opened.Skill, string(opened.Category), opened.Turn})
	}
	for _, m := range t.Messages {
		stored := message{Role: string(m.Role), Content: m.Content, Reasoning: m.Reasoning, CallID: m.CallID}
		for _, c := range m.Calls {
			stored.Calls = append(stored.Calls, call{c.ID, c.Name, c.Arguments})
		}
		r.Messages = append(r.Messages, stored)
	}
	return r
}
